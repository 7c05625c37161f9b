package fix

import (
	"fmt"
	"slices"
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
	row := language.For(f.path)
	if row.Offside {
		p.flaws = misindented(row.Syntax.File(strings.TrimPrefix(text, "\ufeff")))
	}
	if data, err := syntax.Compact(row.Name, f.path, text); err == nil {
		p.root = tree.Read(data, text)
		p.root.Walk(func(n tree.Node) bool {
			isMadeUp := n.Start() == n.End() && !n.Named() && n.Kind() != ""
			if n.Kind() == tree.Error || isMadeUp || n.Field() == "operator" && mixes(n, row.Unmixed) {
				p.flaws++
			}
			return true
		})
	}
	return p
}

// mixes says whether an operator's expression is the bare operand of one that it may not meet.
func mixes(operator tree.Node, unmixed [][2]string) bool {
	inner, operand := operator.Text(), operator.Parent()
	if len(unmixed) == 0 || !operand.Parent().Exists() || !operand.Parent().Child("operator").Exists() {
		return false
	}
	if operand.Kind() == "unary_expression" && operand.Field() == "left" {
		inner = "prefix"
	}
	outer := operand.Parent().Child("operator").Text()
	return slices.ContainsFunc(unmixed, func(pair [2]string) bool {
		a, b := strings.Fields(pair[0]), strings.Fields(pair[1])
		return slices.Contains(a, inner) && slices.Contains(b, outer) || slices.Contains(b, inner) && slices.Contains(a, outer)
	})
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
		if indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]; depth <= 0 && last != '\\' {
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
