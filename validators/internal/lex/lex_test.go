package lex

import (
	"strings"
	"testing"
)

type example struct {
	syntax     *Syntax
	text, code string
}

var files = []example{
	{&Go, `a("//\"") // b`, `a("~~~~")     `},
	{&Go, "a(`\\`, '\"') /* b\nc */ d", "a(`~`, '~')     \n     d"},
	{&JavaScript, "`a${f(`}`)}b`", "`~${f(`~`)}~`"},
	{&JavaScript, `x = /[/"]/.test(a / b / c)`, `x = /~~~~/.test(a / b / c)`},
	{&JavaScript, `<p>It's {x} or y()</p>`, `<p>It's {x} ~~ ~~~</p>`},
	{&JavaScript, "a = 'open\nb", "a = '~~~~\nb"},
	{&Python, `f"{{a}}{b['c']}" "{d}" # e`, `f"~~~~~{b['~']}" "~~~"    `},
	{&Python, "if'{a}': '''b'\n'''", "if'~~~': '''~~\n'''"},
	{&Ruby, `"a#{b}" '#{c}' # d`, `"~#{b}" '~~~~'    `},
	{&Ruby, "f(<<~A, b)\n c#{d}\n A\ne", "f(<<~A, b)\n~~#{d}\n~~\ne"},
	{&Ruby, "%w(a (b)) + x % (y) << Z", "%w(~~~~~) + x % (y) << Z"},
	{&Ruby, "=begin\na\n=end\nsplit /'/", "      \n \n    \nsplit /~/"},
	{&ERB, `it's <%= a("b") %> c`, `~~~~~<%= a("~") %>~~`},
	{&Kotlin, `"a$b ${c}"`, `"~$b~${c}"`},
	{&Swift, `"a\(b("c"))\n"`, `"~\(b("~"))~~"`},
	{&Shell, `echo $# "a$(b 'c')" \' # d`, `echo $# "~$(b '~')" \'    `},
	{&Shell, "cat << 'A'\n$(b)\nA\nc <<< D\ne", "cat << 'A'\n~~~~\n~\nc <<< D\ne"},
	{&Config, `name: it's a#b # c`, `name: it's a#b    `},
}

var fragments = []example{
	{&Go, "a\n*/ b", " \n   b"},
	{&Java, " * a\nb", "    \n "},
	{&Go, "a\nb`)\nc", "~\n~`)\nc"},
	{&Go, "a := `\nb", "a := `\n~"},
	{&JavaScript, "a = sql`\nb", "a = sql`\n~"},
	{&JavaScript, "a ${b}\n`;\nc", "~~${b}\n`;\nc"},
	{&Python, "a.\n\"\"\"\nb", "~~\n\"\"\"\nb"},
	{&Python, "def a():\n\"\"\"\nb", "def a():\n\"\"\"\n~"},
	{&Python, "a\n\"\"\"b\"\"\"\nc", "a\n\"\"\"~\"\"\"\nc"},
	{&Ruby, "it's\nb", "it'~\nb"},
}

func TestFile(t *testing.T) {
	for _, e := range files {
		if got := e.syntax.File(e.text).Code; got != e.code {
			t.Errorf("text %q\n got %q\nwant %q", e.text, got, e.code)
		}
	}
}

func TestFragment(t *testing.T) {
	for _, e := range fragments {
		if got := e.syntax.Fragment(e.text).Code; got != e.code {
			t.Errorf("text %q\n got %q\nwant %q", e.text, got, e.code)
		}
	}
}

func FuzzLex(f *testing.F) {
	for _, e := range append(files, fragments...) {
		f.Add(e.text)
	}
	f.Add(strings.Repeat("`${", 1000))
	f.Fuzz(func(t *testing.T, text string) {
		for _, syntax := range []*Syntax{&Go, &JavaScript, &Python, &Ruby, &ERB, &Java, &Kotlin, &Swift, &Shell, &Config, &XML, &Markdown} {
			checkSource(t, syntax.File(text))
			checkSource(t, syntax.Fragment(text))
		}
	})
}

func checkSource(t *testing.T, s Source) {
	for i := range len(s.Text) {
		if c := s.Code[i]; c != s.Text[i] && (s.Text[i] == '\n' || c != ' ' && c != Filler) {
			t.Fatalf("%q became %q", s.Text, s.Code)
		}
	}
	at := 0
	for _, literal := range s.Literals {
		offsets := []int{literal.Start, literal.Body.Start}
		for _, hole := range literal.Holes {
			offsets = append(offsets, hole.Start, hole.End)
		}
		for _, offset := range append(offsets, literal.Body.End, literal.End) {
			if offset < at || offset > len(s.Text) {
				t.Fatalf("the strings of %q are out of order: %v", s.Text, s.Literals)
			}
			at = offset
		}
	}
}
