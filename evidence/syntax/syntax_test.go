package syntax_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func samples(t testing.TB) (paths []string, texts map[string]string) {
	t.Helper()
	paths, _ = filepath.Glob("testdata/sample*.*")
	texts = map[string]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(data)
	}
	return paths, texts
}

func needParsers(t *testing.T) {
	t.Helper()
	if syntax.Parse("a.py", "", syntax.Options{}).Unparsed == syntax.NoCgo {
		t.Skip("tree-sitter needs cgo")
	}
}

func describe(symbols []syntax.Symbol) string {
	var text strings.Builder
	for _, symbol := range symbols {
		fmt.Fprintf(&text, "%d-%d %s %s\n", symbol.Start, symbol.End, symbol.Kind, symbol.FullName())
	}
	return text.String()
}

func TestOutlines(t *testing.T) {
	needParsers(t)
	paths, texts := samples(t)
	var all strings.Builder
	for _, path := range paths {
		want := describe(syntax.Parse(path, texts[path], syntax.Options{}).Symbols)
		fmt.Fprintf(&all, "# %s\n%s", filepath.Base(path), want)
		if details := syntax.Parse(path, texts[path], syntax.Options{}).Details; details != nil {
			fmt.Fprintf(&all, "## details\n%s", describe(details))
		}
		saved := "\ufeff" + strings.ReplaceAll(texts[path], "\n", "\r\n")
		if got := describe(syntax.Parse(path, saved, syntax.Options{Tests: true}).Symbols); got != want {
			t.Errorf("%s with a BOM and CRLF:\n%s\nwant:\n%s", path, got, want)
		}
	}
	testkit.Golden(t, "testdata/outlines.txt", all.String())
}

func TestEnclosing(t *testing.T) {
	needParsers(t)
	nested := func(padding int) string {
		return "def outer():\n    @cached\n    def inner():\n        return 1\n" + strings.Repeat("    step()\n", padding)
	}
	_, texts := samples(t)
	for _, test := range []struct {
		name, text  string
		first, last int
		want        string
	}{
		{"a short function is shown around its inner one", nested(1), 4, 4, "1-5 function outer\n"},
		{"an inner function stands in for a long one", nested(200), 4, 4, "2-4 function inner\n"},
		{"a long function is shown for its own lines", nested(200), 4, 5, "1-204 function outer\n"},
		{"a method, without its class", texts[filepath.FromSlash("testdata/sample.py")], 14, 14, "9-16 function Cart.total\n"},
		{"nothing around an import", texts[filepath.FromSlash("testdata/sample.py")], 1, 1, ""},
	} {
		if got := describe(syntax.Parse("a.py", test.text, syntax.Options{}).Enclosing(syntax.Span{Start: test.first, End: test.last})); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestAtFindsTheInnermostDeclaration(t *testing.T) {
	outline := syntax.Parse("a.cs", "class A {\n  void B() {\n  }\n\n}\n\n", syntax.Options{})
	for line, want := range []string{1: "A", 2: "A.B", 3: "A.B", 4: "A", 5: "A", 6: ""} {
		if got := outline.At(line).FullName(); got != want {
			t.Errorf("line %d is in %q, want %q", line, got, want)
		}
	}
}

func TestMembersThatAGrammarHides(t *testing.T) {
	needParsers(t)
	for _, c := range []struct{ path, text, want string }{
		{"a.ts", "interface A {\n  (a: 1): void\n  // b\n  <T>(a: T): T\n}\nclass B<T = {}> {\n  c = () => 1\n}\n", "7-7 function B.c"},
		{"a.ts", "export type * from './a'\nclass B {\n  c = () => 1\n}\n", "3-3 function B.c"},
		{"a.rb", "class A\n  attr_accessor :b, :c\nend\n", "2-2 field A.c"},
		{"a.ts", "enum A {\n  B,\n  C,\n}\n", "3-3 field A.C"},
		{"a.ts", "class A {\n  constructor(b: B, private readonly c?: C) {}\n}\n", "constructor\n2-2 field A.c\n"},
		{"a.php", "<?php class A {\n  function __construct(private int $b) {}\n}\n", "2-2 field A.b"},
		{"a.php", "<?php enum A: int {\n  case B = 1;\n  function c() { return 1; }\n  final public const array D = [self::B];\n}\nconst E = 1;\n", "4-4 field A.D"},
		{"A.java", "record A(int b) {\n  void c(int d) {}\n}\n", "function A.c\n1-1 field A.b\n"},
		{"a.c", "#define A \"/etc/*\"\nvoid b() {\n}\n/* c */\nint d;\n", "2-3 function b"},
		{"a.cpp", "/*/ a */\n#define A 1 // in b/*\nvoid b() {\n}\n/* c //*/\nint d;\n", "3-4 function b"},
		{"a.rb", "def a(b, c)\n  b<<c\n  b<<'d' <<2\n  c\nend\ndef e\nend\n", "6-7 function e"},
		{"a.rb", "class <<self\n  A = <<b\r\n(\r\nb\r\n  def c\n  end\nend\n", "5-6 function c"},
		{"a.h", "#define A 1 // in b/\nint b;\n", "2-2 value b"},
		{"a.c", "struct a { int b, *c; };\n", "1-1 field a.c"},
		{"a.c", "typedef struct { int a; } b, *c;\n", "1-1 type c"},
		{"a.py", "a, b = 1, 2\n", "1-1 value b"},
		{"a.js", "const { a, b } = c\n", "1-1 value b"},
	} {
		outline := syntax.Parse(c.path, c.text, syntax.Options{})
		if got := describe(append(outline.Symbols, outline.Details...)); outline.Unparsed != "" || !strings.Contains(got, c.want) {
			t.Errorf("%q lacks %s (%s):\n%s", c.text, c.want, outline.Unparsed, got)
		}
	}
}

func TestACallWithABlockDeclaresNothing(t *testing.T) {
	needParsers(t)
	for _, c := range []struct{ path, text, want string }{
		{"a.cc", "TEST_F(A, B) {\n}\n", "1-2 block TEST_F A, B\n"},
		{"a.c", "BEGIN(a) {\n}\nEND\n\nBEGIN(b) {\n}\n", "1-2 block BEGIN a\n5-6 block BEGIN b\n"},
		{"a.c", "static METHOD(a) {\n}\nint\nSHA1(void) {\n}\n", "1-2 block METHOD a\n3-5 function SHA1\n"},
		{"a.h", "int a() {\n  each(b, c) {\n  }\n  foreach (B *b, c) {\n  }\n}\n", "1-6 function a\n"},
		{"a.cc", "struct A {\n  A() : b(1) {}\n  operator int() {}\n  NO_COPY(A);\n};\nA::A(int) {}\n", "1-5 type A\n2-2 function A.A\n3-3 function A.operator int()\n6-6 function A.A\n"},
		{"a.gradle", "apply plugin: 'a'\nb(1)\nconfigure(c) {\n}\nd(1)\nvoid e() {\n}\n", "3-4 block configure c\n5-7 function e\n"},
		{"a.swift", "run(port: 80) {\n}\nif ready() {\n}\nclass A {\n  init() {}\n}\n", "1-2 block run port: 80\n3-4 block ready\n5-7 type A\n6-6 function A.init\n"},
		{"a.scala", "class A {\n  'b; c(1)\n  test(\"d\") {\n  }\n}\n", "1-5 type A\n3-4 block test \"d\"\n"},
		{"a.cs", "await A(b);\nb.C();\nb.Get(\"/\", () => {\n});\n", "3-4 block Get \"/\"\n"},
		{"a.java", "enum A {\n  B(1)\n}\n", "1-3 type A\n2-2 field A.B\n"},
		{"a.js", "b(1)\nmount({\n})\n+;\n", "2-3 block mount\n"},
		{"a.js", "class A {\n  static #b = make(1);\n}\n+;\n", "1-3 type A\n2-2 field A.b\n"},
		{"a.html", "<script type=\"text/x-template\">\nb() {\n</script>\n<script>\nfunction c() {}\n</script>\n", "5-5 function c\n"},
		{"a.php", "<?xml version=\"1.0\"?>\n<a><?php b(); ?></a>\n<?php c(1); function d() {\n} +; ?>\n", "3-4 function d\n"},
		{"a.js", "a({\n  'b:c': () => {\n  },\n  'd': () => {\n  },\n})\n", "2-3 block 'b:c'\n4-5 function d\n"},
		{"a.dart", "main() {\n}\n", "1-2 function main\n"},
		{"a.ex", "def a do\nend\n", "1-2 function a\n"},
		{"a.cs", "class A {\n  T Load<T, U>(int a) where T : new() {\n  }\n}\n", "1-4 type A\n2-3 function A.Load\n"},
	} {
		outline := syntax.Parse(c.path, c.text, syntax.Options{})
		if got := describe(append(outline.Symbols, outline.Details...)); got != c.want {
			t.Errorf("%q:\n%s\nwant:\n%s", c.text, got, c.want)
		}
	}
}

func TestAComponentsScriptsAreParsed(t *testing.T) {
	needParsers(t)
	for script, want := range map[string]string{
		"const a = ref(1)\nonMounted(() => {\n  b()\n})":           "2-2 value a\n3-5 block onMounted\n",
		"export default {\n  methods: {\n    a() {\n    }\n  }\n}": "4-5 function a\n",
		"const a = <T>b\nfunction c() {}":                          "2-2 value a\n3-3 function c\n",
		"const a = <p>it's</p>\nfunction c() {}":                   "2-2 value a\n3-3 function c\n",
	} {
		for _, path := range []string{"a.vue", "a.svelte"} {
			if got := describe(syntax.Parse(path, "<script>\n"+script+"\n</script>\n<p>{d()}</p>\n", syntax.Options{}).Symbols); got != want {
				t.Errorf("%s with %q:\n%s\nwant:\n%s", path, script, got, want)
			}
		}
	}
}

func TestBreaks(t *testing.T) {
	needParsers(t)
	const macros = "UNUSED static CALL int f(void) {\n  EACH(a) { g(); }\n}\n"
	for _, c := range []struct {
		path, before, after string
		want                bool
	}{
		{"a.go", "package a\nvar b = 1\n", "package a\nvar b = 2\n", false},
		{"a.go", "package a\nvar b = 1\n", "package a\nvar b = \n", true},
		{"a.py", "if a:\n    b()\n", "if a\n    b()\n", true},
		{"a.c", "int a = 1;\n", "int a = 1\n", true},
		{"a.c", macros, strings.Replace(macros, "g()", `g("(")`, 1), false},
		{"a.c", macros, strings.Replace(macros, "g()", "g(", 1), true},
		{"a.swift", "func a() {}\n", "func a() {\n", true},
		{"a.md", "a", "a :(", false},
	} {
		if syntax.Breaks(c.path, c.before, c.after) != c.want {
			t.Errorf("Breaks is not %t for %s as %q", c.want, c.path, c.after)
		}
	}
}

func TestWindowsSayWhy(t *testing.T) {
	needParsers(t)
	for _, test := range []struct {
		path, text string
		want       syntax.Reason
	}{
		{"a.swift", "func a() {}\n", syntax.NoParser},
		{"a.c", "int a() {\n", syntax.Broken},
		{"a.py", "def a(:\n", syntax.Broken},
		{"a.go", "package a\nfunc (\n", syntax.Broken},
		{"a.js", strings.Repeat("({[<", 50_000), syntax.Broken},
		{"a.rb", strings.Repeat("a = 1\n", 200_000), syntax.TooLarge},
	} {
		if chunks, reason := syntax.Chunks(test.path, test.text, 80); reason != test.want || chunks[0].Kind != syntax.Window {
			t.Errorf("%s: got %q and a %s, want %q and a window", test.path, reason, chunks[0].Kind, test.want)
		}
	}
}

func checkChunks(t interface{ Fatalf(string, ...any) }, path, text string, maxLines int) {
	chunks, _ := syntax.Chunks(path, text, maxLines)
	var joined strings.Builder
	next := 1
	for _, chunk := range chunks {
		if chunk.Start != next || chunk.Len() != syntax.NewLines(chunk.Text).Count() || chunk.Text == "" || chunk.SHA256 != digest.Bytes(chunk.Text) {
			t.Fatalf("after line %d comes %+v", next-1, chunk)
		}
		joined.WriteString(chunk.Text)
		next = chunk.End + 1
	}
	if joined.String() != text {
		t.Fatalf("joined chunks are %q, want %q", joined.String(), text)
	}
}

func TestChunksJoinToTheFile(t *testing.T) {
	paths, texts := samples(t)
	rapid.Check(t, func(t *rapid.T) {
		path := rapid.SampledFrom(paths).Draw(t, "path")
		lines := slices.Collect(strings.Lines(texts[path]))
		for range rapid.IntRange(0, 3).Draw(t, "edits") {
			i := rapid.IntRange(0, len(lines)-1).Draw(t, "line")
			lines[i] = rapid.SampledFrom([]string{"", "\n\n", "\r\n", "\xff", lines[i] + lines[i], strings.TrimSuffix(lines[i], "\n")}).Draw(t, "text")
		}
		checkChunks(t, path, strings.Join(lines, ""), rapid.IntRange(1, 30).Draw(t, "maxLines"))
	})
}

func FuzzChunks(f *testing.F) {
	paths, texts := samples(f)
	for i, path := range paths {
		f.Add(uint(i), texts[path])
	}
	f.Fuzz(func(t *testing.T, i uint, text string) {
		path := paths[i%uint(len(paths))]
		checkChunks(t, path, text, 10)
		syntax.Parse(path, text, syntax.Options{Tests: true})
	})
}

func TestSpansAreASetOfLines(t *testing.T) {
	span := rapid.Custom(func(t *rapid.T) syntax.Span {
		start := rapid.IntRange(1, 30).Draw(t, "start")
		return syntax.Span{Start: start, End: start + rapid.IntRange(0, 6).Draw(t, "more")}
	})
	rapid.Check(t, func(t *rapid.T) {
		var set syntax.Spans
		held := map[int]bool{}
		for _, added := range rapid.SliceOf(span).Draw(t, "spans") {
			var fresh, missing []int
			for _, part := range set.Missing(added) {
				for line := part.Start; line <= part.End; line++ {
					missing = append(missing, line)
				}
			}
			for line := added.Start; line <= added.End; line++ {
				if !held[line] {
					fresh, held[line] = append(fresh, line), true
				}
			}
			if !slices.Equal(missing, fresh) || set.Has(added) != (fresh == nil) {
				t.Fatalf("%v lacks %v of %v, want %v", set, missing, added, fresh)
			}
			set = set.Add(added)
		}
	})
}
