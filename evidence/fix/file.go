package fix

import (
	"fmt"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/sdk/tree"
)

// A file is a text on which edits are tried.
type file struct {
	path, text string
	// starts holds the offset of each line, and then the end of the text.
	starts []int
	whole  func() parsed
	// recent spares a second parse of the way in which an edit was written.
	recent [3]parsed
}

func newFile(path, text string) *file {
	f := &file{path: path, text: text, starts: []int{0}}
	for line := range strings.Lines(text) {
		f.starts = append(f.starts, f.starts[len(f.starts)-1]+len(line))
	}
	f.whole = sync.OnceValue(func() parsed { return f.parse(text) })
	return f
}

func (f *file) span(edit report.Edit) (start, end int) {
	return f.starts[edit.StartLine-1], f.starts[edit.LastLine()]
}

// parsed has no root where the language has no parser.
type parsed struct {
	root  tree.Node
	flaws int
}

func (f *file) parse(text string) (p parsed) {
	for _, known := range f.recent {
		if known.root.Exists() && known.root.Source() == text {
			return known
		}
	}
	defer func() { f.recent = [...]parsed{p, f.recent[0], f.recent[1]} }()
	row := language.ForText(f.path, f.text)
	if data, err := syntax.Compact(row.Name, f.path, text); err == nil {
		p.root = tree.Read(data, text)
	}
	p.flaws = flaws(row, strings.TrimPrefix(text, "\ufeff"), p.root)
	return p
}

// accepts refuses a new text that parses worse than the file's.
func (f *file) accepts(fixed string) error {
	s := narrowed(f.text, fixed, len(f.text), len(f.text))
	before, after, was := f.around(s.start, s.end)
	if now := before + s.text + after; f.parse(now).flaws > was.flaws || syntax.Breaks(f.path, before+f.text[s.start:s.end]+after, now) {
		return fmt.Errorf("%s would no longer parse", f.path)
	}
	return nil
}

// around is the file before and after a range, less the statements that are far from it, and all three as they parse.
// To parse the whole file for each of its fixes would take time in the square of its size.
func (f *file) around(start, end int) (before, after string, was parsed) {
	if whole := f.whole(); whole.root.Exists() {
		var kept strings.Builder
		done, cutBefore := 0, 0
		whole.root.Walk(func(n tree.Node) bool {
			previous, next := n.Previous(), n.Next()
			isFar := isItem(previous) && isItem(n) && isItem(next) && (next.End() < start || previous.Start() > end) &&
				f.indentAt(n.Start()) == f.indentAt(next.Start())
			if isFar {
				kept.WriteString(f.text[done:n.Start()])
				if done = next.Start(); done < start {
					cutBefore = done - kept.Len()
				}
			}
			return !isFar
		})
		short := kept.String() + f.text[done:]
		if was = f.parse(short); was.flaws == 0 {
			return short[:start-cutBefore], short[end-cutBefore:], was
		}
	}
	return f.text[:start], f.text[end:], f.whole()
}

// indentAt is the space before an offset, and the byte before that, which at the start of a line is its ending.
func (f *file) indentAt(offset int) string {
	return f.text[max(len(strings.TrimRight(f.text[:offset], " \t"))-1, 0):offset]
}

func isItem(n tree.Node) bool { return n.Exists() && n.Named() && n.Field() == "" }
