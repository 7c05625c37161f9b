package executor

import (
	"context"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// place makes a candidate of a reviewer's unverified note, so that the verifier decides it.
// It stands on the first changed line that the note cites, or else on the first cited one. A note that names no file stays a note.
func (t *reviewTask) place(ctx context.Context, note report.Note) (report.Candidate, bool) {
	change, err := t.material.Change(ctx)
	if err != nil || !t.reviewer.ReportsFindings() || t.reviewer.DetailsSchema != nil {
		return report.Candidate{}, false
	}
	for _, ref := range note.EvidenceRefs {
		cited, isSource := evidence.ParseSourceRef(ref)
		if !isSource && !strings.HasPrefix(ref, "diff:") {
			continue
		}
		if at, found := firstLine(ctx, change, cited); found {
			return report.Candidate{
				Title: plaintext.Clip(note.Text, 100), Description: note.Text, Confidence: "low", EvidenceRefs: note.EvidenceRefs,
				Locations: []report.Location{at}, FailureCondition: "Not established by the reviewer.", FlipCondition: note.Text,
			}, true
		}
	}
	return report.Candidate{}, false
}

func firstLine(ctx context.Context, change *evidence.Change, cited report.Location) (report.Location, bool) {
	for _, hunk := range change.HunksOf(cited.Path) {
		for line := range hunk.Lines() {
			at := report.Location{Path: cited.Path, Side: report.Head, StartLine: line.New, Quote: line.Text}
			if line.Op == '-' {
				at.Side, at.StartLine = report.Base, line.Old
			}
			within := cited.StartLine == 0 || (at.Side == cited.Side && cited.StartLine <= at.StartLine && at.StartLine <= cited.LastLine())
			if line.Op != ' ' && within && strings.TrimSpace(line.Text) != "" {
				return at, true
			}
		}
	}
	source, err := change.Read(ctx, cited.Side, cited.Path)
	if err != nil || cited.StartLine < 1 || cited.StartLine > len(source.Lines()) {
		return cited, false
	}
	cited.EndLine, cited.Quote = 0, source.Lines()[cited.StartLine-1]
	return cited, strings.TrimSpace(cited.Quote) != ""
}
