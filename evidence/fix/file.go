package fix

import (
	"fmt"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/lex"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/sdk/tree"
)

// A file is a text on which edits are tried.
type file struct {
	path, text string
	// starts holds the offset of each line, and then the end of the text.
	starts []int
	whole  func() parsed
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
	row := language.For(f.path)
	if row.Offside {
		p.flaws = misindented(row.Syntax.File(strings.TrimPrefix(text, "\ufeff")))
	}
	if data, err := syntax.Compact(row.Name, f.path, text); err == nil {
		p.root = tree.Read(data, text)
		p.root.Walk(func(n tree.Node) bool {
			if n.Kind() == tree.Error || n.Start() == n.End() && !n.Named() && n.Kind() != "" { // The parser made up that token.
				p.flaws++
			}
			return true
		})
	}
	return p
}

// misindented counts the lines that break the rules of indentation, which a grammar lets pass.
func misindented(source lex.Source) (count int) {
	code := []byte(source.Code)
	for _, literal := range source.Literals {
		copy(code[literal.Start:], strings.Repeat("s", literal.End-literal.Start))
	}
	indents, depth, last := []string{""}, 0, byte(0)
	for line := range strings.Lines(string(code) + "\nend") {
		text := strings.TrimSpace(line)
		if text == "" {
			continue
		}
		if indent := line[:strings.Index(line, text)]; depth <= 0 && last != '\\' {
			if top := indents[len(indents)-1]; last == ':' && len(indent) > len(top) && strings.HasPrefix(indent, top) {
				indents = append(indents, indent)
			} else if strings.IndexByte(":+-/%=&|^<>", last) >= 0 {
				count++
			}
			for len(indents[len(indents)-1]) > len(indent) {
				indents = indents[:len(indents)-1]
			}
			if indents[len(indents)-1] != indent {
				count++
			}
		}
		for _, pair := range []string{"()", "[]", "{}"} {
			depth += strings.Count(text, pair[:1]) - strings.Count(text, pair[1:])
		}
		last = text[len(text)-1]
	}
	return count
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
			if n.Start() <= end && start <= n.End() {
				return true
			}
			if previous, next := n.Previous(), n.Next(); isItem(previous) && isItem(n) && isItem(next) && (next.End() < start || previous.Start() > end) {
				kept.WriteString(f.text[done:n.Start()])
				if done = next.Start(); done < start {
					cutBefore = done - kept.Len()
				}
			}
			return false
		})
		short := kept.String() + f.text[done:]
		if was = f.parse(short); was.flaws == 0 {
			return short[:start-cutBefore], short[end-cutBefore:], was
		}
	}
	return f.text[:start], f.text[end:], f.whole()
}

func isItem(n tree.Node) bool { return n.Exists() && n.Named() && n.Field() == "" }
