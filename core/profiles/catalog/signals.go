package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/secret"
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
		for e := range s.Fix {
			if s.Fix[e].Original = ""; lastLines[version{report.Head, s.Fix[e].Path}] == 0 {
				return fmt.Errorf("gave a fix for %q, which is not one of the files that it was sent", s.Fix[e].Path)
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

// settleFixes requires that each fix applies, and binds it to the lines that it replaces.
// It drops one that would write a mask in a secret's place, or that holds a secret.
func (c *check) settleFixes(ctx context.Context, signals []report.Signal) error {
	var paths []string
	for _, s := range signals {
		for _, edit := range s.Fix {
			paths = append(paths, edit.Path)
		}
	}
	if paths == nil {
		return nil
	}
	texts, err := c.Source.Texts(ctx, report.Head, slices.Compact(slices.Sorted(slices.Values(paths))))
	if err != nil {
		return err
	}
	lines := map[string][]string{}
	for path, text := range texts {
		lines[path] = slices.Collect(strings.Lines(text))
	}
	for i, s := range signals {
		slices.SortStableFunc(s.Fix, func(a, b report.Edit) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.StartLine-b.StartLine) })
		for e, edit := range s.Fix {
			overlaps := e > 0 && s.Fix[e-1].Path == edit.Path && s.Fix[e-1].LastLine() >= edit.StartLine
			if edit.StartLine < 1 || edit.LastLine() > len(lines[edit.Path]) || overlaps {
				return c.module.blame(ctx, sdk.OpCheck, fmt.Errorf("gave a fix for lines %d-%d of %q, which are not there or are edited twice", edit.StartLine, edit.LastLine(), edit.Path))
			}
			s.Fix[e].Original = strings.Join(lines[edit.Path][edit.StartLine-1:edit.LastLine()], "")
			if markers().MatchString(s.Fix[e].Original + secret.Mask(edit.Text)) {
				signals[i].Fix = nil
			}
		}
	}
	return nil
}
