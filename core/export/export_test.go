package export_test

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/qa-orch/qa-orch/core/export"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestGoldenFiles(t *testing.T) {
	for format, name := range map[string]string{
		"markdown": "review.md", "sarif": "review.sarif", "rdjson": "rdjson.json",
		"github": "github.json", "github-annotations": "annotations.txt", "gitlab": "gitlab.json",
	} {
		testkit.Golden(t, "testdata/golden/"+name, sample(t).as(t, format))
	}
	for name, s := range variants(t) {
		testkit.Golden(t, "testdata/golden/text/"+name+".txt", s.as(t, "text"))
	}
	testkit.Golden(t, "testdata/golden/text/large.txt", func() string {
		s := large(t, 5000).withoutModel(review.ChecksOnly)
		s.Signals = nil
		return s.as(t, "text")
	}())
}

func TestJSONIsTheReviewItself(t *testing.T) {
	s := sample(t)
	again := subject{Review: decode[*review.Review](t, s.as(t, "json"))}
	if diff := cmp.Diff(readFile(t, "testdata/golden/review.md"), again.as(t, "markdown")); diff != "" {
		t.Error(diff)
	}
}

func TestEveryFormatCarriesTheFingerprints(t *testing.T) {
	s := sample(t)
	for _, format := range export.Formats() {
		out := s.as(t, format)
		for _, fingerprint := range []string{s.Findings[0].Fingerprint, s.Findings[2].Fingerprint, s.Signals[0].Fingerprint} {
			if !strings.Contains(out, fingerprint) {
				t.Errorf("%s lacks the fingerprint %s", format, fingerprint)
			}
		}
	}
}

func TestEveryFormatOwnsUpToAnIncompleteReview(t *testing.T) {
	warnings := map[string]string{
		"partial": "omission_auditor timed out", "blocked": "no model reported",
		"checks_only": "No model read this change", "in_progress": "has not finished",
	}
	for name, s := range variants(t) {
		for _, format := range slices.DeleteFunc(export.Formats(), func(f string) bool { return f == "json" }) {
			out := s.as(t, format)
			for outcome, warning := range warnings {
				if strings.Contains(out, warning) != (outcome == name) {
					t.Errorf("%s as %s is wrong about %q", name, format, warning)
				}
			}
		}
	}
}

func TestAnUnverifiedRequirementIsNoCleanHeadline(t *testing.T) {
	s := sample(t)
	s.Findings, s.Signals, s.Unverified, s.Reports = nil, nil, nil, nil
	s.Criteria = []review.Criterion{{Ref: "req:T", Outcome: "unverified", Rationale: "Nobody assessed it."}}
	if out := s.as(t, "text"); !strings.Contains(out, "Review completed: 1 unverified requirement") {
		t.Error(out)
	}
}

func TestAReviewSaysWhatItsVerdictRestsOn(t *testing.T) {
	for want, change := range map[string]func(s subject, f review.Finding){
		"Review completed: no findings; 1 dismissed": func(s subject, f review.Finding) { s.DismissedFindings = []review.Finding{f} },
		"no earlier review of this repository":       func(s subject, _ review.Finding) { s.NoEarlier = true },
		"The test that reproduced it now passes": func(s subject, f review.Finding) {
			f.Label, f.Proof = "open", &review.Proof{Status: review.Reproduced}
			s.Earlier = []review.Finding{f}
			f.Proof = &review.Proof{Status: review.NotReproduced}
			s.Findings = []review.Finding{f}
		},
	} {
		s := sample(t)
		finding := s.Findings[0]
		s.Findings, s.Signals, s.Unverified, s.Reports, s.Criteria, s.CoverageGaps, s.Tests = nil, nil, nil, nil, nil, nil, nil
		s.DismissedFindings, s.DismissedSignals = nil, nil
		if change(s, finding); !strings.Contains(s.as(t, "text"), want) {
			t.Errorf("%q is not in:\n%s", want, s.as(t, "text"))
		}
	}
}

func TestWhatIsOpenLeadsTheHeadlineAndIsInEveryFormat(t *testing.T) {
	for headline, c := range map[string]struct {
		change func(s subject, f review.Finding)
		want   string
	}{
		"1 unverified candidate": {want: "Repeated refunds", change: func(s subject, f review.Finding) {
			f.Doubted, f.Severity = true, ""
			s.Doubts = []review.Finding{f}
		}},
		"1 high finding": {want: "Repeated refunds", change: func(s subject, f review.Finding) { s.Unsettled = []review.Finding{f} }},
		"1 contradicted requirement": {want: "Nothing is refunded", change: func(s subject, _ review.Finding) {
			s.Criteria = []review.Criterion{{Ref: "req:T", Outcome: "contradicted", Rationale: "Nothing is refunded", EvidenceRefs: []string{"head:billing/refund.go:18"}}}
		}},
	} {
		s := sample(t)
		finding := s.Findings[0]
		s.Findings, s.Signals, s.Unverified, s.Reports, s.Criteria = nil, nil, nil, nil, nil
		c.change(s, finding)
		for _, format := range export.Formats() {
			out, hasHeadline := s.as(t, format), slices.Contains([]string{"text", "markdown", "html", "github", "github-annotations"}, format)
			if !strings.Contains(out, c.want) || strings.Contains(out, "no findings") || hasHeadline && !strings.Contains(out, "Review completed: "+headline) {
				t.Errorf("%s with %s:\n%.2000s", format, headline, out)
			}
		}
		if out := s.as(t, "github-annotations"); !strings.Contains(out, "file=billing/refund.go,line=18,") {
			t.Errorf("%s is not at its place:\n%s", headline, out)
		}
	}
}

func TestRemovedCodeIsPlacedOnTheHead(t *testing.T) {
	for _, c := range []struct {
		path string
		line int
		want string
	}{
		{"billing/refund.go", 18, "file=billing/refund.go,line=18,"},
		{"billing/refund.go", 40, "file=billing/refund.go,line=41,"},
		{"billing/limits.go", 4, "file=billing/limits.go,line=1,"},
		{"docs/refund.md", 1, "file=docs/refunds.md,line=1,"},
	} {
		s := sample(t)
		s.Findings, s.Signals = s.Findings[:1], nil
		s.Findings[0].Locations = []report.Location{{Path: c.path, StartLine: c.line, Side: report.Base}}
		if out := s.as(t, "github-annotations"); !strings.Contains(out, c.want) {
			t.Errorf("want %s in\n%s", c.want, out)
		}
	}
}

func TestTextAccountsForEveryPathInFewLines(t *testing.T) {
	row := regexp.MustCompile(`(?m)^  (?:(\d+) files|added|excluded +binary +\S+(?: \((\d+) files\))?)`)
	rapid.Check(t, func(rt *rapid.T) {
		files := map[string]evidence.File{}
		width := rapid.IntRange(1, 80).Draw(rt, "width")
		for n := range rapid.IntRange(1, 300).Draw(rt, "files") {
			f := evidence.File{Status: report.Added, Excluded: rapid.SampledFrom([]string{"", "", "binary"}).Draw(rt, "excluded")}
			for _, folder := range rapid.SliceOfN(rapid.IntRange(0, width), 0, 3).Draw(rt, "folders") {
				f.Path += fmt.Sprint("d", folder, "/")
			}
			f.Path += fmt.Sprint("f", n)
			files[f.Path] = f
		}
		change := &review.Change{}
		for _, path := range slices.Sorted(maps.Keys(files)) {
			change.Files = append(change.Files, files[path])
		}
		out := subject{Review: &review.Review{Outcome: review.ChecksOnly, Change: change}}.as(t, "text")
		rows, total := row.FindAllStringSubmatch(out, -1), 0
		for _, match := range rows {
			count, _ := strconv.Atoi(match[1] + match[2])
			total += max(count, 1)
		}
		if total != len(files) || len(rows) > 80 {
			rt.Fatalf("%d rows account for %d of %d files:\n%s", len(rows), total, len(files), out)
		}
	})
}

func TestAnUnknownFormatIsBadInput(t *testing.T) {
	err := export.Write(io.Discard, "serif", sample(t).Review, nil)
	if !errors.Is(err, fault.ErrBad) || !strings.Contains(err.Error(), `the nearest is "sarif"`) {
		t.Errorf("got %v", err)
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	for _, format := range export.Formats() {
		if err := export.Write(writer, format, sample(t).Review, nil); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: got %v", format, err)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, files := range []int{500, 5000} {
		s := large(b, files)
		for _, format := range export.Formats() {
			b.Run(fmt.Sprint(format, "/", files), func(b *testing.B) {
				for b.Loop() {
					if err := export.Write(io.Discard, format, s.Review, s.Hunks); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
