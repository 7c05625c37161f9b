package material

import (
	"context"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
)

var (
	identifier = lazy.Regexp(`[\pL_][\pL\pN_]*`)
	importLine = lazy.Regexp(`^(?:(?:import|from) |using [\w.]+;|use \w+(?:::|\\)|"[^"]*"$)`)
)

// losses are the places that have lost code since it was read. Any of that may have been a guard.
type losses struct {
	// names are those of the declarations, and words all that they mention.
	names, words map[string]bool
	// files have lost code outside any declaration.
	files map[string]bool
}

func isProgram(path string) bool { return language.For(path).Family != "" && !language.IsTest(path) }

// lossesIn looks for the edits since an earlier head that leave fewer lines of code, or fewer conditions.
func (g *gathering) lossesIn(ctx context.Context, change *evidence.Change, head string, paths []string) (losses, error) {
	lost, since := losses{map[string]bool{}, map[string]bool{}, map[string]bool{}}, change.Since(ctx, g.sources.DataDir, head)
	for _, path := range lists.Where(paths, isProgram) {
		edits, err := since(path)
		if err != nil {
			return lost, err
		}
		numbers := slices.Concat(lists.Map(edits.Hunks, lostLines)...)
		if len(numbers) == 0 {
			continue
		}
		lines, outline := strings.Split(edits.Before, "\n"), syntax.Parse(path, edits.Before, syntax.Options{})
		for _, number := range numbers {
			around := outline.Enclosing(syntax.Span{Start: number, End: number})
			lost.files[path] = lost.files[path] || len(around) == 0
			for _, symbol := range around {
				if !lost.names[path+":"+symbol.FullName()] {
					for _, word := range identifier().FindAllString(strings.Join(lines[symbol.Start-1:min(symbol.End, len(lines))], "\n"), -1) {
						lost.words[word] = true
					}
				}
				lost.names[symbol.Name], lost.names[path+":"+symbol.FullName()] = true, true
			}
		}
	}
	return lost, nil
}

// lostLines numbers the lines of each run of edits that takes out more than it puts in.
func lostLines(hunk evidence.DiffHunk) (lost []int) {
	var removed []int
	var lines, conditions int
	for _, line := range append(slices.Collect(hunk.Lines()), evidence.HunkLine{Op: ' '}) {
		if line.Op == ' ' {
			if lines < 0 || conditions < 0 {
				lost = append(lost, removed...)
			}
			removed, lines, conditions = nil, 0, 0
		} else if text := strings.TrimSpace(line.Text); evidence.IsCode(text) && !importLine().MatchString(text) {
			gain := 1
			if line.Op == '-' {
				gain, removed = -1, append(removed, line.Old)
			}
			if lines += gain; condition().MatchString(text) {
				conditions += gain
			}
		}
	}
	return lost
}

// bearOn says that a passage lies in such a place, names one, or is named by one.
func (l losses) bearOn(ctx context.Context, change *evidence.Change, passage evidence.Passage) bool {
	hunk := change.Hunks[passage.Hunk]
	if len(l.files) == 0 || !isProgram(hunk.Path) {
		return false
	}
	source, err := change.Read(ctx, report.Head, hunk.Path)
	if err != nil || l.files[hunk.Path] {
		return err == nil
	}
	part := hunk.Part(passage.From, passage.To)
	outline := syntax.ParseOnce(hunk.Path, source.Text, syntax.Options{})
	return slices.ContainsFunc(identifier().FindAllString(part.Text, -1), func(word string) bool { return l.names[word] }) ||
		slices.ContainsFunc(outline.Enclosing(spanOf(headsOf([]evidence.DiffHunk{part})[0])), func(s syntax.Symbol) bool { return l.words[s.Name] })
}
