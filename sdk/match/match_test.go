package match_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/match"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/sdk/tree"
)

// find takes a pattern, or a match in JSON.
func find(t *testing.T, language, pattern, code string) ([]match.Found, error) {
	m := report.Match{Pattern: pattern}
	if strings.HasPrefix(pattern, `{"`) {
		if m = (report.Match{}); json.Unmarshal([]byte(pattern), &m) != nil {
			t.Fatalf("%s is not JSON", pattern)
		}
	}
	matcher, err := match.Compile(m, language, syntax.Root)
	if errors.Is(err, match.ErrNoTree) {
		t.Skip(err)
	} else if err != nil {
		return nil, err
	}
	root, err := syntax.Root(language, code)
	if err != nil {
		return nil, err
	}
	found := matcher.Find(match.NewIndex(root))
	if len(found) > 0 && !matcher.MayMatch(code) {
		t.Errorf("%s matches in %q, which MayMatch turns away", pattern, code)
	}
	return found, nil
}

// Each row is a language, a pattern, some code, and the matches in it.
func TestFind(t *testing.T) {
	for _, row := range [][]string{
		{"go", `fmt.Println($A)`, "fmt.Println(1)\nfmt.Println(1, 2)\n// fmt.Println(3)", "fmt.Println(1)"},
		{"python", `db.execute($A + $B)`, "db.execute(  # why\n a + b)\ndb.execute(a # c\n + b  # d\n)", "db.execute(  # why\n a + b)", "db.execute(a # c\n + b  # d\n)"},
		{"go", `f($A, $B)`, "f(/* a */ 1, 2)\nf(1 /* a */, /* b */ 2 /* c */)\nf(1, /* b */)", "f(/* a */ 1, 2)", "f(1 /* a */, /* b */ 2 /* c */)"},
		{"java", `$A.b().c()`, "class A { void f() { a // x\n.b() // y\n.c(); } }", "a // x\n.b() // y\n.c()"},
		{"javascript", `f($$$, 1)`, "f(a, /* b */ 1 /* c */)", "f(a, /* b */ 1 /* c */)"},
		{"javascript", `f($A /* ok */)`, "f(1 /* ok */); f(2); f(3 /* no */)", "f(1 /* ok */)"},
		{"typescript", `catch ($E) {}`, "try { a() } catch (e) { /* Best effort. */ }"},
		{"go", `time.Month`, "var a time.Month = time.Month(1)", "time.Month", "time.Month"},
		{"typescript", `import $$$ from $M`, "import a from 'a'\nimport {b} from \"b\"", "import a from 'a'", `import {b} from "b"`},
		{"kotlin", `try { $$$ }`, "fun f() { try { a() } catch (e: E) { } }", "try { a() } catch (e: E) { }"},
		{"java", `try { $$$ }`, "class A { void f() { try { a(); } catch (E e) { } } }", "try { a(); } catch (E e) { }"},
		{"ruby", `catch($A) { $$$ }`, "catch(:done) { a }", "catch(:done) { a }"},
		{"kotlin", `$A.b()`, "val x = !a.b()\n", "a.b()"},
		{"ruby", `$A << $B`, "a<<b\nc>>d\ne = <<F\ng<<h\nF\n@i<<'j'", "a<<b", "@i<<'j'"},
		{"php", `$A = trim($A)`, "<?php $a = trim($a); $a = trim($b); $c[ 1 ] = trim($c[1]);", "$a = trim($a)", "$c[ 1 ] = trim($c[1])"},
		{"go", `$S = append($S, $$$)`, "c.buf = append(c.buf, p)\nc.buf = append(c.old, p)", "c.buf = append(c.buf, p)"},
		{"python", `$S.split("\n")`, `a.split("\n"); a.split(",\n")`, `a.split("\n")`},
		{"python", `$A or $A`, `"a\n" or "b\n"; "a\n" or "a\n"`, `"a\n" or "a\n"`},
		{"python", `f"{$X:.2f}"`, `f"{a:.0%}"; f"{b:.2f}"`, `f"{b:.2f}"`},
		{"go", `defer $F`, "defer a.b()\ngo c()", "defer a.b()"},
		{"go", `switch $X { $$$ }`, "switch a {\ncase 1:\ndefault:\n}", "switch a {\ncase 1:\ndefault:\n}"},
		{"go", `func $F(ctx context.Context, $$$) error { $$$ }`, "func a(ctx context.Context, n int) error { return nil }\nfunc b(n int) error { return nil }",
			"func a(ctx context.Context, n int) error { return nil }"},
		{"go", `map[string]any`, "package a\r\n/* a\r\nb */ var m map[string]any\r\n", "map[string]any"},
		{"go", `$A == $A`, "_ = f(a, b) == f(a,\nb)\n_ = a == b", "f(a, b) == f(a,\nb)"},
		{"python", `$A or $A`, "a == '[masked]' or a == '[masked]'\nf('[masked:jwt]') or f('[masked:jwt]')\nb or b", "b or b"},
		{"python", `f("$A costs $5")`, `f("$A costs $5"); f("a costs $5")`, `f("$A costs $5")`},
		{"python", `f($$$, last=$X)`, "f(1, 2, last=3); f(1)", "f(1, 2, last=3)"},
		{"python", `{"pattern": "g()", "inside": {"kind": "for_statement"}}`, "g()\nfor a in b:\n    if a:\n        x = g( )", "g( )"},
		{"python", `{"pattern": "f($A)", "constraints": {"A": {"kind": "string"}}}`, "f(1); f('a')", "f('a')"},
		{"python", `{"pattern": "$F.read()", "follows": {"pattern": "$F.close()"}}`, "[a.close(), b.read(), a.read()]", "a.read()"},
		{"python", `def $F(self)`, "def a(self): b()\ndef c(): d()", "def a(self): b()"},
		{"javascript", `function $F($A)`, "function a(b) { c() }", "function a(b) { c() }"},
		{"javascript", `$el.html($X)`, "$el.html(a); el.html(b)", "$el.html(a)"},
		{"javascript", `<img src={$S} />`, "<p><img src={a} /></p>", "<img src={a} />"},
		{"typescript", `constructor($$$) { $$$ }`, "class A { constructor(a) { b() } }", "constructor(a) { b() }"},
		{"java", `super($$$);`, "class A { A() { super(1, 2); super.f(); } }", "super(1, 2);"},
		{"java", `this($A)`, "class A { A() { this(1); } A(int a) { super(a); } }", "this(1);"},
		{"java", `System.exit($N)`, "class A { void f() { System.exit(1); } }", "System.exit(1)"},
		{"java", `public void $F() { $$$ }`, "class A { public void f() { g(); } }", "public void f() { g(); }"},
		{"kotlin", `$A!!`, "fun f() { g(a!!) }", "a!!"},
		{"c", `system($C)`, "int f() { return system(a); }", "system(a)"},
		{"c", `if ($C) { $$$ }`, "void f() { if (a) { b(); c(); } }", "if (a) { b(); c(); }"},
		{"cpp", `std::move($A)`, "void f() { g(std::move(a)); }", "std::move(a)"},
		{"php", `eval($_POST[$K])`, "<?php eval($_POST['a']); eval($other['a']);", "eval($_POST['a'])"},
		{"php", `$DB->query($SQL . $X)`, "<p><?php $db->query('a' . $b); ?></p>", "$db->query('a' . $b)"},
		{"ruby", `$M.find_by($$$)`, "User.find_by(id: 1)", "User.find_by(id: 1)"},
		{"python", `@app.route($$$)`, "@app.route('/')\n@other\ndef f(): app.route(1)", "@app.route('/')"},
		{"python", "@cache\ndef $F(): $$$B", "@cache\ndef f(): g()", "@cache\ndef f(): g()"},
		{"python", `except $E: pass`, "try: a()\nexcept A: pass\nexcept B: b()", "except A: pass"},
		{"typescript", `@Input()`, "class A { @Input() a; @Output() b }", "@Input()"},
		{"typescript", `catch ($E) {}`, "try { a() } catch (e) {}", "catch (e) {}"},
		{"java", `@Autowired`, "class A { @Autowired B b; @Inject C c; }", "@Autowired"},
		{"java", `@Autowired private $T $N;`, "class A { @Autowired private B b; }", "@Autowired private B b;"},
		{"java", `public static $T $N = $V`, "class A { public static int n = 1; }", "public static int n = 1;"},
		{"java", `catch (Exception $E) { $$$ }`, "class A { void f() { try {} catch (Exception e) { g(); } } }", "catch (Exception e) { g(); }"},
		{"kotlin", `@Suppress($$$)`, "class A {\n@Suppress(\"a\") fun f() {}\n}\n", `@Suppress("a")`},
		{"kotlin", `catch ($E: Exception) { }`, "fun f() { try { a() } catch (e: Exception) { } }", "catch (e: Exception) { }"},
		{"cpp", `catch (...) { $$$ }`, "void f() { try {} catch (...) { g(); } }", "catch (...) { g(); }"},
		{"php", `catch (Exception $E) {}`, "<?php try {} catch (Exception $e) {}", "catch (Exception $e) {}"},
		{"php", `#[Route($$$)]`, "<?php #[Route('/')] function f() {}", "#[Route('/')]"},
		{"ruby", `rescue Exception => $E`, "def f\n a\nrescue Exception => e\n b\nend", "rescue Exception => e\n b"},
		{"php", `$A = $F($$$)`, "<?php $a = g(1); $b->c = $h(); $d = 1;", "$a = g(1)", "$b->c = $h()"},
		{"php", `$A .= $A`, "<?php $a .= $a; $a .= $b;", "$a .= $a"},
		{"php", `global $A`, "<?php global $db;", "global $db;"},
		{"php", `function $F($T $A): $R { $$$ }`, "<?php function f(int $a): A { g(); }", "function f(int $a): A { g(); }"},
		{"php", `public int $X = $V;`, "<?php class A { public int $y = 1; }", "public int $y = 1;"},
		// A variable in a statement's place stands for any statement.
		{"java", `if ($A) $B`, "class A { void f() { if (a) { b(); } if (c) return; } }", "if (a) { b(); }", "if (c) return;"},
		{"java", `if ($A) $B else $C`, "class A { void f() { if (a) {} else return; if (c) d(); } }", "if (a) {} else return;"},
		{"java", `if ($A) $B;`, "class A { void f() { if (a) {} if (c) d(); } }", "if (c) d();"},
		{"php", `while ($A) $B`, "<?php while ($a) { b(); } while ($c) break;", "while ($a) { b(); }", "while ($c) break;"},
		{"php", `if ($A) $B else $C`, "<?php if ($a) { b(); } else return;", "if ($a) { b(); } else return;"},
		{"cpp", `do $A while ($B);`, "void f() { do { a(); } while (b); }", "do { a(); } while (b);"},
		{"c", `if ($A) { $$$ return $B; }`, "int f() { if (a) { b(); c(); return 1; } if (d) { e(); } }", "if (a) { b(); c(); return 1; }"},
		{"c", "if ($A) {\n  $$$\n  free($B);\n}", "int f() { if (a) { int b; free(c); } }", "if (a) { int b; free(c); }"},
		{"c", "$A =\n  $B", "int g() { a = 1; }", "a = 1"},
		{"java", "if ($A)\n  $B", "class A { void f() { if (a) return; } }", "if (a) return;"},
		{"c", "f(\n  $$$\n)", "int g() { f(1, 2); }", "f(1, 2)"},
		{"c", `case $A: $$$`, "void f() { switch (a) { case 1: { b(); } case 2: c(); break; default: return; } }", "case 1: { b(); }", "case 2: c(); break;"},
		{"c", `default: $$$`, "void f() { switch (a) { default: return; } }", "default: return;"},
		// Code that can be read in several ways.
		{"c", `$A * $B`, "void f() { T *p; g(a * b); }", "a * b"},
		{"c", `$T *$A = $B * 2`, "void f() { T *p = a * 2; }", "T *p = a * 2;"},
		{"cpp", `$A && $A`, "bool f() { return a && a || b && c; }", "a && a"},
		{"cpp", `$A&$B`, "void f() { T &r = a & b; }", "a & b"},
		{"javascript", `{ secure: false }`, "f({ secure: false }, { secure: true })", "{ secure: false }"},
		{"typescript", `{ $K: $V }`, "f({ a: 1 })", "{ a: 1 }"},
		{"typescript", `{ $A, $B }`, "f({ a, b })", "{ a, b }"},
		{"typescript", `secure: false`, "f({ a, secure: false })", "secure: false"},
		{"typescript", `Array<$T>`, "let a: Array<B>", "Array<B>"},
		{"javascript", `default: $$$`, "switch (a) { default: b(); break }", "default: b(); break"},
		{"javascript", `case $A: $$$`, "switch (a) { case 1: b(); break }", "case 1: b(); break"},
		{"go", `Skip: true`, "var a = T{B: 1, Skip: true}", "Skip: true"},
		{"go", `*testing.B`, "func f(b *testing.B) {}", "*testing.B"},
		{"python", `"verify": $V`, `a = {"verify": False}`, `"verify": False`},
		{"ruby", `verify: $V`, `get(a, verify: false)`, `verify: false`},
		{"ruby", `when $A`, "case a\nwhen 1 then b\nend", "when 1 then b"},
		{"ruby", `elsif $A`, "if a\nelsif b then c\nend", "elsif b then c"},
		{"rust", `verify: $V`, "fn f() { T { verify: false }; }", "verify: false"},
		{"rust", `Vec<$T>`, "fn f(a: Vec<u8>) {}", "Vec<u8>"},
		{"java", `List<$T>`, "class A { List<B> b; }", "List<B>"},
		{"java", `Map.Entry`, "class A { Map.Entry b; }", "Map.Entry"},
		{"java", `case $A: $$$`, "class A { void f() { switch (a) { case 1: b(); break; } } }", "case 1: b(); break;"},
		{"java", `throws $E`, "class A extends B { void f() throws C {} }", "throws C"},
		{"java", `extends $B`, "class A extends B {}", "extends B"},
		{"rust", `$A.unwrap()`, "fn f() { a.unwrap(); }", "a.unwrap()"},
	} {
		t.Run(row[0], func(t *testing.T) {
			found, err := find(t, row[0], row[1], row[2])
			var got []string
			for _, f := range found {
				got = append(got, f.Text())
			}
			if !slices.Equal(got, row[3:]) {
				t.Errorf("%s: got %q and %v, want %q", row[1], got, err, row[3:])
			}
		})
	}
}

func TestMatchingEndsWhenItsStepsAreSpent(t *testing.T) {
	root, err := syntax.Root("go", "package p\n\nfunc f() {\n"+strings.Repeat("\tg(1)\n", 100)+"}\n")
	if err != nil {
		t.Fatal(err)
	}
	for steps, want := range map[int]int{10: 10, 1000: 100} {
		matcher, err := match.Compile(report.Match{Kind: "call_expression"}, "go", syntax.Root)
		if err != nil {
			t.Fatal(err)
		}
		matcher.Steps = new(steps)
		if found := matcher.Find(match.NewIndex(root)); len(found) != want || (*matcher.Steps < 0) != (want < 100) {
			t.Errorf("%d steps gave %d matches, and left %d", steps, len(found), *matcher.Steps)
		}
	}
}

func TestAFixLeavesACommentOnItsHeader(t *testing.T) {
	for _, row := range [][]string{
		{"python", "for $K in $D.keys():\n    $$$B", "for $K in $D:\n    $$$B", "for k in d.keys():  # why\n    a()\n    b()\n", "for k in d:  # why\n    a()\n    b()\n"},
		{"javascript", "if ($A == null) {\n  $$$B\n}", "if (!$A) {\n  $$$B\n}", "if (a == null) { // why\n  b()\n}\n", "if (!a) { // why\n  b()\n}\n"},
	} {
		found, err := find(t, row[0], row[1], row[3])
		if err != nil || len(found) != 1 {
			t.Fatal(row[0], found, err)
		}
		if edits, err := found[0].Fix(row[2]); err != nil || edits[0].Text != row[4] {
			t.Errorf("%s: %+v, %v", row[0], edits, err)
		}
	}
}

// Read as a method of that name, each of these would match nothing.
func TestKeywordIsNoName(t *testing.T) {
	for _, row := range [][2]string{
		{"javascript", `for ($$$) { $$$ }`}, {"cpp", `for ($$$) { $$$ }`}, {"cpp", `else { $$$ }`},
		{"java", `for ($$$) { $$$ }`}, {"java", `catch ($$$) { $$$ }`}, {"java", `finally $A`}, {"kotlin", `catch ($$$) { $$$ }`},
	} {
		if _, err := find(t, row[0], row[1], ""); !strings.Contains(fmt.Sprint(err), "write each part") {
			t.Errorf("%s: got %v", row, err)
		}
	}
}

func TestMistakes(t *testing.T) {
	for pattern, want := range map[string]string{
		`f($A`:                        "match/pattern: in go, it is not one whole",
		"f()\ng()":                    "more than one statement",
		`$$$`:                         "only a list",
		`{"has": {}}`:                 "match/has: is empty",
		`{"any": [{"regex": "("}]}`:   "match/any/0/regex",
		`{"kind": "a", "field": "b"}`: "field belongs",
		`{"pattern": "f()", "selector": "block"}`:                   "no node of the kind",
		`{"pattern": "f($A)", "constraints": {"B": {"kind": "a"}}}`: "variable B",
	} {
		if _, err := find(t, "go", pattern, ""); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", pattern, err, want)
		}
	}
}

// Whatever the text, a tree's nodes nest in order, and no pattern causes a panic.
func FuzzGoTree(f *testing.F) {
	for _, code := range []string{"for ; ; i++ {\n}", "package a\nimport . `b`\n", "x := `a\r\nb` /* c */", "switch x := y.(type) { case int: // c\n}", "a: b: ;", "f(\"", "}; func g() {"} {
		f.Add(code)
	}
	f.Fuzz(func(t *testing.T, code string) {
		root, _ := syntax.Root("go", code)
		root.Walk(func(n tree.Node) bool {
			parent, previous := n.Parent(), n.Previous()
			if n.Start() > n.End() || parent.Exists() && (n.Start() < parent.Start() || n.End() > parent.End()) ||
				previous.Exists() && (previous.End() > n.Start() || previous.Next() != n) || n.Named() && !slices.Contains(syntax.Kinds("go"), n.Kind()) ||
				n.Field() != "" && !slices.Contains(syntax.Fields("go"), n.Field()) {
				t.Errorf("%s at %d-%d is out of place", n.Kind(), n.Start(), n.End())
			}
			return true
		})
		_, _ = find(t, "go", "("+code+")", code)
	})
}
