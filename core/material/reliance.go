package material

import (
	"context"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/neighbors"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
)

var (
	identifier = lazy.Regexp(`[\pL_][\pL\pN_]*`)
	// assignment has the mark of a member, if any, and the name that is written.
	assignment = lazy.Regexp(`([.@>]?)([\pL_][\pL\pN_]*)(?:\[[^\]]*\]|: [^=(]+)? *(?:(?:[-+*/:]|[|&?]{1,2})?=(?:[^=>~]|$)|\+\+|--)`)
)

// name is a word of one file or, with no path, of all. With no word, it stands for the file's top level.
type name struct{ path, word string }

// losses are what the edits since a review have taken out.
type losses struct {
	// unbound are the names that are no longer declared, written or imported where they were.
	unbound map[name]bool
	// shrunk are the declarations that are left with less code, and mentioned all that they spelt.
	shrunk, mentioned map[name]bool
}

func isProgram(path string) bool { return language.For(path).Family != "" && !language.IsTest(path) }

func wordsOf(lines ...string) []string {
	return identifier().FindAllString(strings.Join(lines, "\n"), -1)
}

// codeOf leaves out comments and bare punctuation, and trims the rest.
func codeOf(lines []string) []string {
	return lists.Where(lists.Map(lines, strings.TrimSpace), evidence.IsCode)
}

// add notes the names that an edit no longer binds and, as any of it may have been a guard, the place that it leaves with less code.
func (l losses) add(before *evidence.Source, outline syntax.Outline, edit evidence.Edit) {
	path, kept := before.Path, lists.Set(wordsOf(codeOf(edit.Added)...))
	isShrunk := isProgram(path) && shrinks(edit)
	for i, line := range edit.Removed {
		number := edit.Old + i
		around := outline.Enclosing(syntax.Span{Start: number, End: number})
		for _, bound := range boundBy(path, line, number, outline, len(around) == 0) {
			if !kept[bound.word] {
				l.unbound[bound] = true
			}
		}
		if !isShrunk || !evidence.IsCode(strings.TrimSpace(line)) {
			continue
		}
		if len(around) == 0 {
			l.shrunk[name{path: path}] = true
		}
		for _, symbol := range around {
			if own := (name{path, symbol.FullName()}); !l.shrunk[own] {
				l.shrunk[own], l.shrunk[name{word: symbol.Name}] = true, true
				for _, word := range wordsOf(before.Lines()[symbol.Start-1 : min(symbol.End, len(before.Lines()))]...) {
					l.mentioned[name{word: word}] = true
				}
			}
		}
	}
}

// boundBy lists what a line declares or writes. At the top level, any other line may import what it spells.
// A plain word counts only in its own file, and a plain local not at all.
func boundBy(path, line string, number int, outline syntax.Outline, isTopLevel bool) (bound []name) {
	bind := func(word string, isShared bool) {
		if neighbors.IsDistinctive(word) {
			bound = append(bound, name{word: word})
		} else if isShared && !neighbors.IsKeyword(word) && language.For(path).Family != "" {
			bound = append(bound, name{path, word})
		}
	}
	for _, symbols := range [][]syntax.Symbol{outline.Symbols, outline.Details} {
		for _, symbol := range symbols {
			if symbol.Line == number {
				bind(symbol.Name, true)
			}
		}
	}
	for _, code := range codeOf([]string{line}) {
		for _, written := range assignment().FindAllStringSubmatch(code, -1) {
			bind(written[2], isTopLevel || written[1] != "")
		}
		if bound == nil && isTopLevel {
			for _, word := range wordsOf(code) {
				bind(word, true)
			}
		}
	}
	return bound
}

// shrinks says that an edit leaves fewer lines of code, or fewer conditions.
func shrinks(edit evidence.Edit) bool {
	was, is := codeOf(edit.Removed), codeOf(edit.Added)
	return len(is) < len(was) || len(lists.Where(is, condition().MatchString)) < len(lists.Where(was, condition().MatchString))
}

// bearOn says that a passage spells an unbound name or, in a program, lies in a shrunk declaration, names one, or is named by one.
func (l losses) bearOn(ctx context.Context, change *evidence.Change, passage evidence.Passage) bool {
	hunk := change.Hunks[passage.Hunk]
	if len(l.unbound)+len(l.shrunk) == 0 || evidence.IsDocument(hunk.Path) {
		return false
	}
	part, runs := hunk.Part(passage.From, passage.To), isProgram(hunk.Path)
	if slices.ContainsFunc(wordsOf(part.Text), func(word string) bool {
		return l.unbound[name{hunk.Path, word}] || l.unbound[name{word: word}] || runs && l.shrunk[name{word: word}]
	}) {
		return true
	}
	source, err := change.Read(ctx, report.Head, hunk.Path)
	if err != nil || len(l.shrunk) == 0 || !runs {
		return false
	}
	around := syntax.ParseOnce(hunk.Path, source.Text, syntax.Options{}).Enclosing(spanOf(headsOf([]evidence.DiffHunk{part})[0]))
	return len(around) == 0 && l.shrunk[name{path: hunk.Path}] || slices.ContainsFunc(around, func(s syntax.Symbol) bool { return l.mentioned[name{word: s.Name}] })
}
