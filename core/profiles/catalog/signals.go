package catalog

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/fix"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const longestRuleID = 200

// checkSignals gives each signal its defaults, and holds it against what was sent.
func checkSignals(request sdk.Request, signals []report.Signal) error {
	lastLines := lastLinesOf(request)
	for i := range signals {
		s := &signals[i]
		s.Level, s.Side, s.Message = cmp.Or(s.Level, report.Warning), cmp.Or(s.Side, report.Head), shorten(s.Message)
		switch last, sent := lastLines[version{s.Side, s.Path}]; {
		case !sent:
			return fmt.Errorf("gave a signal in %q, which is not one of the files that it was sent", s.Path)
		case s.Line < 0 || s.Line > last || s.EndLine > last:
			return fmt.Errorf("gave a signal on line %d of %q, of which it was sent nothing past line %d", max(s.Line, cmp.Or(s.EndLine, s.Line)), s.Path, last)
		case !isRange(s):
			return fmt.Errorf("gave a signal in %q from %d:%d to %d:%d, which is no range", s.Path, s.Line, s.Column, s.EndLine, s.EndColumn)
		case len(s.RuleID) > longestRuleID:
			return fmt.Errorf("gave a rule_id of more than %d bytes", longestRuleID)
		}
		for _, edit := range s.Fix {
			if lastLines[version{report.Head, edit.Path}] == 0 {
				return fmt.Errorf("gave a fix for %q, which is not one of the files that it was sent", edit.Path)
			}
		}
	}
	return nil
}

func isRange(s *report.Signal) bool {
	endLine := cmp.Or(s.EndLine, s.Line)
	return min(s.Column, s.EndColumn) >= 0 && endLine >= s.Line && (s.Line > 0 || endLine+s.Column+s.EndColumn == 0) &&
		(endLine > s.Line || s.EndColumn == 0 || s.EndColumn >= s.Column)
}

// lastLinesOf is the last line that a module is shown of each file, by its new path. Line 1 may always stand for the file.
func lastLinesOf(request sdk.Request) map[version]int {
	lookedUp, last := map[version]string{}, map[version]int{}
	for _, answer := range request.Lookups {
		if v, isFile := fileOf(answer.Ref); isFile && answer.Error == "" {
			lookedUp[v] = answer.Text
		}
	}
	for _, file := range request.Files {
		head := strings.Count(cmp.Or(file.HeadText, lookedUp[headOf(file)]), "\n") + 1
		base := strings.Count(lookedUp[baseOf(file)], "\n") + 1
		if len(file.Hunks) > 0 {
			hunk := file.Hunks[len(file.Hunks)-1]
			lines := strings.Count(hunk.Text, "\n") + 1
			head, base = max(head, hunk.NewStart+lines-1), max(base, hunk.OldStart+lines-1)
		}
		last[version{report.Head, file.Path}], last[version{report.Base, file.Path}] = head, base
	}
	return last
}

// settleFixes leaves each signal with a fix that holds, or with the reason why it has none.
func (c *check) settleFixes(ctx context.Context, signals []report.Signal) {
	judge := fix.Judge{Read: c.Source.Editable}
	for i, s := range signals {
		signals[i].Suggest(judge.Settle(ctx, s.Fix))
	}
}
