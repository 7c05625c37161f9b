package export_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/export"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// subject is what an export is made from.
type subject struct {
	*review.Review
	Hunks []evidence.DiffHunk
}

func (s subject) as(t testing.TB, format string) string {
	t.Helper()
	var out strings.Builder
	if err := export.Write(&out, format, s.Review, s.Hunks); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// sample is a completed review, written for these tests, of the change in sample.diff.
func sample(t testing.TB) subject {
	r := decode[*review.Review](t, readFile(t, "testdata/sample.json"))
	hunks := slices.Clone(r.Context.Hunks)
	for i, match := range regexp.MustCompile(`(?m)^@@.*\n((?:[-+ ].*\n)+)`).FindAllStringSubmatch(readFile(t, "testdata/sample.diff"), -1) {
		hunks[i].Text = match[1]
	}
	return subject{r, hunks}
}

// withoutModel strips a review of all that a model gave it.
func (s subject) withoutModel(outcome review.Outcome) subject {
	s.Review = &review.Review{
		RunID: s.RunID, Outcome: outcome, Evidence: s.Evidence, Groups: s.Groups, RouteReason: s.RouteReason,
		Change: s.Change, Context: s.Context, Signals: s.Signals,
		Coverage: review.Coverage{ReviewableHunks: s.Coverage.ReviewableHunks},
	}
	return s
}

// variants has a review for each outcome and each kind of evidence.
func variants(t testing.TB) map[string]subject {
	partial := sample(t)
	partial.Outcome, partial.StopReason = review.Partial, "omission_auditor timed out"
	partial.Findings, partial.Decisions, partial.Resolved, partial.Summary, partial.DecidedBy = nil, nil, nil, "", ""
	partial.Settle(nil, nil, nil, nil)
	partial.Change.Files[4].Excluded, partial.Change.Files[4].Unreadable = "", "oversized"
	partial.Coverage.AttestedHunks = 3
	partial.Coverage.Unattested = review.Scope{Hunks: []report.HunkRange{{First: 3, Last: 3}}, Paths: []string{"docs/refunds.md"}}

	empty := sample(t).withoutModel(review.NothingToReview)
	empty.Change.Files, empty.Signals, empty.Hunks, empty.Coverage = nil, nil, []evidence.DiffHunk{}, review.Coverage{}

	declared := sample(t)
	declared.Evidence, declared.Change, declared.Hunks, declared.Findings = review.HostDeclared, nil, nil, declared.Findings[:1]

	checked := sample(t).withoutModel(review.ChecksOnly)
	checked.UncheckedLanguages = []string{"c", "php"}

	return map[string]subject{
		"completed": sample(t), "partial": partial, "nothing_to_review": empty, "host_declared": declared,
		"checks_only": checked,
		"in_progress": sample(t).withoutModel(review.InProgress),
		"blocked":     {Review: &review.Review{RunID: "qar-1", Outcome: review.Blocked, Evidence: review.NoEvidence, StopReason: "no access"}},
	}
}

// large is a review of a change to many files, each with two hunks of 25 lines. Every tenth has a signal.
func large(t testing.TB, files int) subject {
	s := sample(t)
	signal, text := s.Signals[0], s.Hunks[2].Text
	for n := len(s.Change.Files); n < files; n++ {
		f := evidence.File{Path: fmt.Sprintf("services/s%d/part%d/file%d.go", n%12, n%60, n), Status: report.Modified}
		if n%25 == 0 {
			f.Excluded = "generated"
		} else {
			f.Hunks, f.Additions, f.Deletions = 2, 14, 12
		}
		for h := range f.Hunks {
			s.Hunks = append(s.Hunks, evidence.DiffHunk{
				Index: len(s.Hunks), Path: f.Path, OldStart: 1 + 50*h, OldCount: 18, NewStart: 1 + 51*h, NewCount: 19, Text: text,
			})
		}
		if n%10 == 1 {
			signal.Path, signal.Fingerprint = f.Path, digest.Bytes(f.Path)
			s.Signals = append(s.Signals, signal)
		}
		s.Change.Files = append(s.Change.Files, f)
	}
	s.Context.Hunks = s.Hunks
	s.Coverage.ReviewableHunks, s.Coverage.AttestedHunks = len(s.Hunks), len(s.Hunks)
	return s
}
