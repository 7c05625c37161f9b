package export_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/sdk/report"
)

type githubReview struct {
	CommitID string `json:"commit_id"`
	Body     string
	Comments []struct {
		Path, Side, Body string
		Line             int
		StartLine        int `json:"start_line"`
	}
}

func TestGitHubGetsCommentsOnlyWhereItAcceptsThem(t *testing.T) {
	const refund = "billing/refund.go"
	for name, c := range map[string]struct {
		at   report.Location
		edit func(subject)
		want string
	}{
		"one line has no start":   {at: report.Location{Path: refund, StartLine: 18, EndLine: 18}, want: refund + " RIGHT 0-18"},
		"a whole hunk":            {at: report.Location{Path: refund, StartLine: 9, EndLine: 27}, want: refund + " RIGHT 9-27"},
		"a deleted file":          {at: report.Location{Path: "billing/limits.go", StartLine: 4, Side: report.Base}, want: "billing/limits.go LEFT 0-4"},
		"before the hunk":         {at: report.Location{Path: refund, StartLine: 8}},
		"past the hunk's end":     {at: report.Location{Path: refund, StartLine: 27, EndLine: 28}},
		"past the base's end":     {at: report.Location{Path: refund, StartLine: 27, Side: report.Base}},
		"an unchanged file":       {at: report.Location{Path: "billing/store.go", StartLine: 9}},
		"uncommitted work":        {at: report.Location{Path: refund, StartLine: 18}, edit: func(s subject) { s.Change.Snapshot = true }},
		"hunks that a host chose": {at: report.Location{Path: refund, StartLine: 18}, edit: func(s subject) { s.Evidence = review.HostDeclared }},
		"a file past the 3,000th": {at: report.Location{Path: refund, StartLine: 18}, edit: func(s subject) {
			s.Change.Files = append(make([]evidence.File, 3000), s.Change.Files...)
		}},
		"a huge diff": {at: report.Location{Path: refund, StartLine: 18}, edit: func(s subject) { s.Change.Files[2].Additions = 20000 }},
		"a renamed file goes by its new name": {
			at:   report.Location{Path: "old.go", StartLine: 18, Side: report.Base},
			edit: func(s subject) { s.Change.Files[2].OldPath = "old.go" }, want: refund + " LEFT 0-18",
		},
		"across two hunks": {
			at: report.Location{Path: refund, StartLine: 27, EndLine: 40},
			edit: func(s subject) {
				s.Context.Hunks = append(s.Context.Hunks, evidence.DiffHunk{Path: refund, NewStart: 40, NewCount: 7})
			},
		},
	} {
		s := subject{Review: sample(t).Review}
		s.Findings, s.Signals = s.Findings[:1], nil
		s.Findings[0].Locations = []report.Location{c.at}
		if c.edit != nil {
			c.edit(s)
		}
		payload := decode[githubReview](t, s.as(t, "github"))
		var got string
		if len(payload.Comments) > 0 {
			comment := payload.Comments[0]
			got = fmt.Sprintf("%s %s %d-%d", comment.Path, comment.Side, comment.StartLine, comment.Line)
		}
		if inBody := strings.Contains(payload.Body, s.Findings[0].Fingerprint); got != c.want || inBody != (c.want == "") {
			t.Errorf("%s: the comment is %q, want %q; in the body: %v", name, got, c.want, inBody)
		}
		if s.Change.Snapshot && payload.CommitID != "" {
			t.Errorf("%s: a snapshot's id is no commit", name)
		}
	}
}

func TestGitHubBodiesKeepToTheLimitAndCountTheRest(t *testing.T) {
	s := sample(t)
	s.Summary = strings.Repeat("<é", 100_000)
	s.Findings, s.Signals = slices.Repeat(s.Findings[:1], 400), nil
	s.Findings[0].Description = strings.Repeat("x", 70_000)
	payload := decode[githubReview](t, s.as(t, "github"))
	for _, comment := range payload.Comments {
		if len(comment.Body) > 65536 {
			t.Errorf("a comment has %d bytes", len(comment.Body))
		}
	}
	if !strings.Contains(payload.Comments[0].Body, "xxx") {
		t.Error("the finding with a long description was left out")
	}
	shown := len(payload.Comments) + strings.Count(payload.Body, s.Findings[0].Fingerprint)
	if want := fmt.Sprintf("size limit: %d findings", 400-shown); len(payload.Body) > 65536 || !strings.Contains(payload.Body, want) {
		t.Errorf("the body has %d bytes, and should say %q: ...%s", len(payload.Body), want, payload.Body[len(payload.Body)-300:])
	}
}
