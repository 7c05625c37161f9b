package pack

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

const (
	// longTest and longType are the lengths past which a test and a type are folded.
	longTest, longType = 12, 25
	// loopLines is how far above an edit its loop may start, and be shown from there.
	loopLines = 30
	// shortGap is the most lines that are not worth a fold.
	shortGap = 2
)

// margins say how much comes with an edit.
type margins struct {
	// window is the lines on each side in a folded function, or in code that was not parsed.
	window int
	// whole is the length past which a function is folded.
	whole int
	// echoes is the most that one edit adds of the far lines that share its variables.
	echoes int
}

func marginsOf(options Options) margins {
	if options.Lean {
		return margins{window: 4, whole: longType, echoes: 6}
	}
	return margins{window: 5, whole: 50, echoes: 15}
}

// edit is a run of removed and added lines. Either span may be empty.
type edit struct {
	removed, added syntax.Span
	// firstRemoved is the first removed line that is not blank.
	firstRemoved string
}

func editsOf(hunk evidence.DiffHunk) []edit {
	var edits []edit
	base, head, open := max(hunk.OldStart, 1), HeadSpan(hunk).Start, false
	for line := range strings.Lines(hunk.Text) {
		if line[0] == ' ' {
			base, head, open = base+1, head+1, false
			continue
		}
		if !open {
			edits = append(edits, edit{removed: syntax.Span{Start: base, End: base - 1}, added: syntax.Span{Start: head, End: head - 1}})
			open = true
		}
		if e := &edits[len(edits)-1]; line[0] == '+' {
			e.added.End, head = head, head+1
		} else if e.removed.End, base = base, base+1; syntax.Indent(e.firstRemoved) < 0 {
			e.firstRemoved = line[1:]
		}
	}
	return edits
}

// codeOn is some lines without their comments, and without those that are then blank.
func codeOn(f *names.File, span syntax.Span) (kept []byte) {
	for number := span.Start; number <= min(span.End, f.Lines().Count()); number++ {
		line, code := f.Lines().Line(number), strings.TrimRight(f.Code().Line(number), " \t\r\n")
		for i := range len(code) {
			if code[i] != ' ' || line[i] == ' ' && (i == 0 || code[i-1] != ' ' || f.Language.Family == "python") {
				kept = append(kept, line[i])
			}
		}
		if code != "" {
			kept = append(kept, '\n')
		}
	}
	return kept
}

// withToggled extends an edit over the unchanged lines after it that it has put into a comment, or taken out of one.
func (l *layout) withToggled(e edit) edit {
	for base, head := e.removed.End+1, e.added.End+1; base <= l.Base.Lines().Count() && head <= l.Head.Lines().Count(); base, head = base+1, head+1 {
		line := l.Head.Lines().Line(head)
		isToggled := (syntax.Indent(l.Base.Code().Line(base)) < 0) != (syntax.Indent(l.Head.Code().Line(head)) < 0)
		if line != l.Base.Lines().Line(base) || !isToggled && syntax.Indent(l.Head.Code().Line(head)) >= 0 {
			break
		} else if isToggled {
			e.removed.End, e.added.End = base, head
		}
	}
	return e
}

// widen takes in what encloses an edit to code.
func (l *layout) widen(b *block, e edit) {
	if l.Head.Language.Family != "" {
		l.Enclosing = slices.Compact(append(l.Enclosing, l.enclosing(e)...))
	}
	if l.Head.Outline().Unparsed != "" {
		if !isProse(l.File.Path) || l.Head.Language.Name == "cmake" {
			l.addWindow(b, e)
		}
		return
	}
	if len(l.enclosing(e)) == 0 && l.Head.Outline().At(e.added.Start).Kind == syntax.Value { // It is too long to show, and may hold code.
		l.addWindow(b, e)
	}
	for _, symbol := range l.enclosing(e) {
		span := names.Trimmed(symbol)
		if span.Start < b.Start {
			b.Start, b.name = span.Start, symbol.FullName()
		}
		if b.End = max(b.End, span.End); span.Len() <= l.wholeLines(symbol) {
			l.wanted = l.wanted.Add(span)
		} else {
			l.fold(symbol, e)
		}
	}
}

// wholeLines is the length up to which a declaration is shown whole.
func (l *layout) wholeLines(symbol syntax.Symbol) int {
	switch {
	case l.Head.Test:
		return longTest
	case symbol.Kind == syntax.Type:
		return longType
	}
	return l.margins.whole
}

func (l *layout) addWindow(b *block, e edit) {
	if l.Head.Test {
		return
	}
	window := l.Head.Lines().Around(e.added, l.margins.window)
	b.Start, b.End, l.wanted = min(b.Start, window.Start), max(b.End, window.End), l.wanted.Add(window)
}

func isProse(file string) bool {
	name := path.Base(file)
	return slices.Contains([]string{".md", ".rst", ".txt", ".adoc"}, path.Ext(name)) || name == strings.ToUpper(name) && name != "BUILD" // As AUTHORS is.
}

// fold keeps of a long function its header, the lines near an edit, the heads of the blocks around that, and the far lines that share its variables.
func (l *layout) fold(function syntax.Symbol, e edit) {
	l.wanted = l.wanted.Add(names.Definition{File: l.Head, Symbol: function}.Header())
	if !slices.Contains(l.folded, function) {
		l.folded = append(l.folded, function)
	}
	if l.Head.Test || function.Kind == syntax.Type {
		return
	}
	near := syntax.Span{Start: max(e.added.Start-l.margins.window, function.Line), End: min(e.added.End+l.margins.window, function.End)}
	l.wanted = l.wanted.Add(near)
	code := l.Head.Code()
	depth := max(syntax.Indent(e.firstRemoved), syntax.Indent(code.Line(min(e.added.Start, function.End))))
	for number := min(e.added.Start, function.End) - 1; number > function.Line; number-- {
		if width := syntax.Indent(code.Line(number)); width > 0 && width < depth {
			head := syntax.Span{Start: number, End: number}
			if e.added.Start-number <= loopLines && opensLoop(code.Line(number)) {
				head.End = e.added.Start - 1 // What comes before it in a turn decides whether the edit runs.
			}
			depth, l.wanted = width, l.wanted.Add(head)
		}
	}
	var words []string
	for _, use := range slices.Concat(l.Head.UsesOn(e.added), l.Base.UsesOn(e.removed)) {
		isValue := use.Access != names.Call && (use.Next() == "" || len(l.Head.Importing(use.Name)) == 0)
		if isValue && len(words) < 50 && !slices.Contains(words, use.Name) {
			words = append(words, use.Name)
		}
	}
	l.wanted = l.Head.Echoes(l.wanted, syntax.Span{Start: function.Line, End: function.End}, words, 1, l.margins.echoes)
}

func opensLoop(line string) bool {
	line = strings.TrimSpace(line)
	return slices.Contains([]string{"for", "foreach", "while", "do", "loop"}, line[:lex.WordLength(line)])
}

// declareFolds names the functions of which some lines were left out.
func (l *layout) declareFolds() {
	for _, function := range l.folded {
		if body := (syntax.Span{Start: function.Line, End: function.End}); !l.Shown.Has(body) {
			ref := fmt.Sprintf("head:%s:%d-%d", l.File.Path, function.Start, function.End)
			l.omissions = append(l.omissions, Omission{Of: l.File.Path, What: "the rest of " + function.FullName(), Reason: "folded", Lookup: ref})
		}
	}
}

// enclosing also places lines that were only removed: inside a symbol, as its last lines, or as its decorators.
func (l *layout) enclosing(e edit) []syntax.Symbol {
	if e.added.Len() > 0 {
		return l.Head.Outline().Enclosing(e.added)
	}
	gap := syntax.Span{Start: e.added.End, End: e.added.Start}
	return slices.DeleteFunc(l.Head.Outline().Enclosing(gap), func(symbol syntax.Symbol) bool {
		lostEnd := symbol.End == gap.Start && syntax.Indent(e.firstRemoved) > syntax.Indent(l.Head.Lines().Line(symbol.Line))
		removed := strings.TrimSpace(e.firstRemoved)
		lostDecorator := symbol.Start == gap.End && (strings.HasPrefix(removed, "@") || strings.HasPrefix(removed, "#["))
		return !symbol.Contains(gap) && !lostEnd && !lostDecorator
	})
}
