package fix

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/match"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/sdk/tree"
)

// rewrite applies all the fixes of one rule, and gives the last reason why one was left out.
func rewrite(t *testing.T, path, pattern, template, code string) (fixed string, refused error) {
	matcher, err := match.Compile(report.Match{Pattern: pattern}, match.Dialect(nil, report.File{Path: path, Language: language.Of(path)}), syntax.Root)
	if errors.Is(err, match.ErrNoTree) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	text := strings.TrimPrefix(code, "\ufeff")
	data, _ := syntax.Compact(language.Of(path), path, text)
	judge, draft := Judge{Read: func(context.Context, string) (string, error) { return code, nil }}, NewDraft(path, code)
	for _, found := range matcher.Find(match.NewIndex(tree.Read(data, text))) {
		edits, err := found.Fix(template)
		if err == nil {
			edits[0].Path = path
			edits, err = judge.Settle(t.Context(), edits)
		}
		signal := sdk.SignalAt(found.Node, "r", report.Warning, "m")
		signal.Path = path
		if next, together := draft.With(edits, signal); err != nil || together != nil {
			refused = errors.Join(err, together)
		} else {
			draft = next
		}
	}
	return draft.Text(), refused
}

// Each row is an extension, a pattern, a fix, some code, what becomes of it, and perhaps why not more.
func TestRewrites(t *testing.T) {
	for _, row := range [][6]string{
		{"js", `show($A)`, "`${$A}`.trim()", "const a = b\nshow(c)\n", "const a = b\nshow(c)\n", "around it"},
		{"js", `each($A, $F)`, `[$A].forEach($F)`, "const a = b\neach(c, f)\n", "const a = b\neach(c, f)\n", "around it"},
		{"js", `wrap($A)`, `[$A]`, "const a = b\nwrap(c)\n", "const a = b\nwrap(c)\n", "around it"},
		{"js", `each($A, $F)`, `[$A].forEach($F)`, "const a = b;\neach(c, f)\n", "const a = b;\n[c].forEach(f)\n"},
		{"py", `set([$$$A])`, `{$$$A}`, "b = f\"ids: {set([1, 2])}\"\n", "b = f\"ids: {({1, 2})}\"\n"},
		{"py", `str($A)`, `f"{$A}"`, "a = str({x for x in xs})\n", "a = f\"{({x for x in xs})}\"\n"},
		{"py", `str($A)`, `f"{$A}"`, "e = str(n := 5)\ns = str(lambda: 1)\nt = str(a + b)\n", "e = f\"{(n := 5)}\"\ns = f\"{(lambda: 1)}\"\nt = f\"{a + b}\"\n"},
		// Layout.
		{"go", `f($A, $$$B)`, `g($$$B, $A)`, "x := f(1, 2,\r\n3) // c\r\n", "x := g(2,\r\n3, 1) // c\r\n"},
		{"go", `f()`, "g()\n\nh()\n", "{\r\n\tf()\r\n}", "{\r\n\tg()\r\n\r\n\th()\r\n}"},
		{"go", `f()`, "if a {\n  g()\n}", "{\n\tf()\n}", "{\n\tif a {\n\t\tg()\n\t}\n}"},
		{"go", `f($$$A)`, "g($$$A)", "f()", "g()"},
		{"py", `f($A)`, "g($A)", "\ufefff('é'); f(2)\n", "\ufeffg('é'); g(2)\n"},
		{"py", `f()`, "", "\ufefff()\ng()\n", "\ufeffg()\n"},
		{"py", "if x:\n  $$$B", "if x:\n  with l:\n    $$$B", "def f():\n  if x:\n    y()\n\n    z()\n", "def f():\n  if x:\n    with l:\n      y()\n\n      z()\n"},
		{"py", "with old():\n  $$$B", "$$$B", "with old():\n  y()\n  if z:\n    w()\n", "y()\nif z:\n  w()\n"},
		{"py", "with old():\n  $$$B", "$$$B", "with old():\n  y('''a\n  b''')\n", "", "is read"},
		{"py", `f($$$A)`, "g($$$A)", "if a:\n  f(\n    b,  # c\n    '''d\n''',\n  )\n", "if a:\n  g(\n    b,  # c\n    '''d\n''',\n  )\n"},
		{"py", `f($$$A)`, "g(x, $$$A)", "f(\n  a,\n  b)\n", "g(x, a,\n  b)\n"},
		{"py", `def $F(self)`, "async def $F(self)", "def a(self):\n  b()\n", "async def a(self):\n  b()\n"},
		{"js", `var $A = $B`, `let $A = $B`, "var a = 1;", "let a = 1;"},
		{"js", `f($A)`, `g($A) // was f`, "x = f(1)\ny()\n", "x = g(1) // was f\ny()\n"},
		{"js", `f($A)`, `g($A) // was f`, "f(1); y()\n", "", "code around it"},
		{"js", `f($A)`, `g($A`, "f(1)\n", "", "no longer parse"},

		// Deletions.
		{"go", `f()`, "", "a()\n\tf()\nb()\n", "a()\nb()\n"},
		{"js", `log()`, "", "if (a)\n  log()\nsave()\n", "", "code around it"},
		{"js", `log()`, "", "if (a) b()\nelse log()\nsave()\n", "", "code around it"},
		{"js", `log()`, "", "x = log()\nsave()\n", "", "code around it"},
		{"js", `log()`, "", "if (a) {\n  log();\n}\nlog()\n", "if (a) {\n}\n"},
		{"c", `log()`, "", "void f() {\n  while (a)\n    log();\n  save();\n}\n", "", "code around it"},
		{"py", `log()`, "", "if a:\n  log()\n  # c\nsave()\n", "", "no longer parse"},
		{"py", `log()`, "", "if a:\n  log()\n  save()\n", "if a:\n  save()\n"},
		{"py", `log()`, "", "if a:\n  log()\n  log()\nsave()\n", "if a:\n  log()\nsave()\n", "no longer parse"},
		{"js", `log()`, "", "x = [a, log(), b]\nf(log(), 2)\nf(2, log())\nf(log())\n", "", "by its place"},
		{"php", `log()`, "", "<?php f(log(), 2); [log(), 2];\n", "", "by its place"},
		{"kt", `log()`, "", "val x = f(log(), 2)\n", "", "by its place"},
		{"go", `log()`, "", "f(log(), []int{log(), 2})\n", "", "by its place"},
		{"rb", `log()`, "", "puts log()\n", "", "by its place"},
		{"js", `debug: $V`, "", "f({a, debug: 1, b}, () => { c() })\n", "f({a, b}, () => { c() })\n"},

		// A newline that brackets held may end a statement without them.
		{"kt", `$X.setA($A)`, `$X.a = $A`, "fun f() {\n  x.setA(b\n    - c)\n  x.setA(g(\n    b))\n}\n", "fun f() {\n  x.a = (b\n    - c)\n  x.a = g(\n    b)\n}\n"},
		{"kt", `$A.plus($B)`, `$A + $B`, "val t = a.plus(b\n  * c)\nval u = g(a.plus(b\n  * c))\n", "val t = a + (b\n  * c)\nval u = g(a + b\n  * c)\n"},
		{"kt", `$X.a = $A`, `$X.setA($A)`, "fun f() {\n  x.a = b\n    - c\n}\n", "", "is read"},
		{"rb", `set($A)`, `x = $A`, "set(b\n  .c)\n", "x = (b\n  .c)\n"},
		{"js", `done($A)`, `return $A`, "function f() { done(b\n  + c) }\n", "function f() { return (b\n  + c) }\n"},
		{"py", `f($$$A)`, "f($$$A, t=1)", "f(); f(a,); f(a)\n", "f(t=1); f(a, t=1); f(a, t=1)\n"},
		{"py", `f($$$A)`, "g(c, $$$A)", "f(); f(a)\n", "g(c); g(c, a)\n"},

		// Precedence.
		{"py", `double($A)`, `$A * 2`, "double(a + b), double(a * b), double(c)\n", "(a + b) * 2, a * b * 2, c * 2\n"},
		{"py", `add($A, $B)`, `$A + $B`, "x * add(a * b, c - d)\n", "x * (a * b + (c - d))\n"},
		{"py", `none($A)`, `$A is None`, "x = none(a < b)\ny = none(c) == d\n", "x = (a < b) is None\ny = (c is None) == d\n"},
		{"py", `return $A`, `return f($A)`, "return a, b\n", "return f((a, b))\n"},
		{"py", `f($A)`, `$A`, "x = f(a +\n  b)\n", "x = (a +\n  b)\n"},
		{"py", `f($A)`, `g("$A is", f'{$A}')`, "f(a + b)\n", "g(\"a + b is\", f'{a + b}')\n"},
		{"py", `_($A)`, `f$A`, "_('a')\n", "f'a'\n"},
		{"py", `f()`, "g()\nh()", "if a: f()\n", "", "code around it"},
		{"js", `not($C)`, `!$C`, "not(a && b); not(a.b()); not(c).d\n", "!(a && b); !a.b(); (!c).d\n"},
		{"js", `String($X)`, `$X.toString()`, "x = [String(1), String(await a), String(a ? b : c), String('a')]\n", "x = [(1).toString(), (await a).toString(), (a ? b : c).toString(), 'a'.toString()]\n"},
		{"js", `neg($A)`, `-$A`, "x = neg(-a)\n", "x = -(-a)\n"},
		{"js", `box($A)`, `{v: $A}`, "f(a => box(a), box(b))\n", "f(a => ({v: a}), {v: b})\n"},
		{"js", `both($A, $B)`, `$A, $B`, "f(both(a, b))\n", "f(a, b)\n"},
		{"js", `f()`, `g(); h()`, "f();\nif (a) f();\n", "g(); h();\nif (a) f();\n", "code around it"},
		{"js", `pow($A, $B)`, `$A ** $B`, "x = [pow(-a, -b), -pow(a, b)]\n", "x = [(-a) ** (-b), -(a ** b)]\n"},
		{"js", `$A || $B`, `$A ?? $B`, "x = a && b || c\n", "x = (a && b) ?? c\n"},
		{"js", `each($A)`, `$A.forEach(f)`, "g()\neach([1])\n", "", "code around it"},
		{"rs", `eq($A, $B)`, `$A == $B`, "fn f() { eq(a < b, c); }\n", "fn f() { (a < b) == c; }\n"},
		{"ts", `<any>$A`, `$A as any`, "x = <any>a + 1\n", "x = (a as any) + 1\n"},
		{"go", `sub($A, $B)`, `$A - $B`, "x = -sub(a-b, c-d)\n", "x = -(a-b - (c-d))\n"},
		{"go", `get($P)`, `$P.v`, "x = get(*p)\n", "x = (*p).v\n"},
		{"c", `SQ($A)`, `$A * $A`, "int x = 1 / SQ(a + 1);\n", "int x = 1 / ((a + 1) * (a + 1));\n"},
		{"java", `Objects.hash($A)`, `$A.hashCode()`, "class A { int x = Objects.hash((B) b); }\n", "class A { int x = ((B) b).hashCode(); }\n"},
		{"kt", `isEmpty($A)`, `$A.size == 0`, "val x = !isEmpty(a + b)\n", "val x = !((a + b).size == 0)\n"},
		{"php", `is_null($A)`, `$A === null`, "<?php $x = !is_null($a ?? $b);\n", "<?php $x = !(($a ?? $b) === null);\n"},
		{"rb", `blank($A)`, `$A.empty?`, "blank(a + b)\nblank(c.d 1)\n", "(a + b).empty?\n(c.d 1).empty?\n"},
		{"rs", `len($A)`, `$A.len()`, "fn f() { len(&a); }\n", "fn f() { (&a).len(); }\n"},

		{"kt", `$A.isEmpty()`, `$A.none()`, "val x = !a!!.b[0].isEmpty() && !-c.isEmpty()\n", "val x = !a!!.b[0].none() && !-c.none()\n"},

		// Grammars that are laxer than their languages.
		{"c", `id($A)`, `$A`, "int x = a/id(*p) + b / id(*p);\n", "int x = a/(*p) + b / *p;\n"},
		{"rs", `id($A)`, `$A`, "fn f() { g(a/id(*p), id(s.f)(1), id(s.f)); }\n", "fn f() { g(a/(*p), (s.f)(1), s.f); }\n"},
		{"rb", `id($A)`, `$A`, "puts id({a: 1})\nputs 1, id({a: 1})\nreturn id({a: 1})\n", "puts ({a: 1})\nputs 1, {a: 1}\nreturn {a: 1}\n"},
		{"js", `id($A)`, `$A`, "x = 1;id(a?.b).c = 1;id(a?.b).c++\n", "x = 1;(a?.b).c = 1;(a?.b).c++\n"},
		{"js", `or($A, $B)`, `$A ?? $B`, "x = [or(f, () => {}), or(a, b = 2), or(c, yield d)]\n", "x = [f ?? (() => {}), a ?? (b = 2), c ?? (yield d)]\n"},
		{"js", `noop()`, `() => {}`, "x = [f || noop(), noop().name, a ? noop() : b]\n", "x = [f || (() => {}), (() => {}).name, a ? (() => {}) : b]\n"},
		{"js", `pow($A, $B)`, `$A ** $B`, "x = pow(await a, await b)\n", "x = (await a) ** (await b)\n"},
		{"js", `make($A)`, `new $A()`, "x = [make(a?.b.c), make(a.b)]\n", "x = [new (a?.b.c)(), new a.b()]\n"},
		{"ts", `cast($A)`, `$A as T`, "x = [cast(a ?? b), cast(a + b), cast(c)(), cast(d)?.e]\n", "x = [(a ?? b) as T, (a + b) as T, (c as T)(), (d as T)?.e]\n"},
		{"ts", `must($A)`, `$A!`, "x = [must(a ?? b), must(await c), must(d.e)]\n", "x = [(a ?? b)!, (await c)!, d.e!]\n"},
		{"ts", `wait($A)`, `await $A`, "x = wait(a as T)\n", "x = await (a as T)\n"},
		{"rs", `eq($A, $B)`, `$A == $B`, "fn f() -> bool { let x = eq(if a { 1 } else { 2 }, b); eq(match a {}, b) }\n", "fn f() -> bool { let x = (if a { 1 } else { 2 }) == b; (match a {}) == b }\n"},
		{"ts", `$A as any`, `$A as T`, "x = a ?? b as any\n", "x = a ?? b as T\n"},
		{"rs", `size($A)`, `$A as usize`, "fn f() { [size(a).pow(2), 1 + size(b) < c, size(d) > e]; }\n", "fn f() { [(a as usize).pow(2), 1 + (b as usize) < c, (d as usize) > e]; }\n"},
		{"kt", `cast($A)`, `$A as T`, "val x = f(cast(a)?.b, cast(c)!!)\n", "val x = f((a as T)?.b, (c as T)!!)\n"},
		{"java", `isB($A)`, `$A instanceof B`, "class A { String x = isB(b) + c; }\n", "class A { String x = (b instanceof B) + c; }\n"},
		{"php", `pick($A, $B)`, `$A ?: $B`, "<?php $x = [pick($a ? 1 : 2, $b), pick($c ?: 1, $d)];\n", "<?php $x = [($a ? 1 : 2) ?: $b, ($c ?: 1) ?: $d];\n"},
		{"js", `var $A = $B`, `let $A = $B`, "if (x) var a = 1; else var b = 2;\nfor (var i = 0;;) var c = 3;\n", "if (x) var a = 1; else var b = 2;\nfor (let i = 0;;) var c = 3;\n", "no longer parse"},
		{"java", `f($A);`, `var r = g($A);`, "class A { void m() { while (a) f(1); f(2); } }\n", "class A { void m() { while (a) f(1); var r = g(2); } }\n", "no longer parse"},

		{"js", `id($A)`, `$A`, "x = [id(a?.b).c, id(a?.b), id(a?.b) + 1]\n", "x = [(a?.b).c, a?.b, a?.b + 1]\n"},
		{"js", `id($A)`, `$A`, "g()\nid(a?.b).c\n", "", "is read"},
		{"js", `$A.f()`, `$A[0]`, "x = a?.b.f().c\n", "x = a?.b[0].c\n"},
		{"ts", `lt($A, $B)`, `$A < $B`, "x = lt(a, b < c)\n", "x = a < (b < c)\n"},
		{"js", `box($A)`, `{v: $A}`, "l: box(a);\n", "l: ({v: a});\n"},

		// Where brackets would only be clutter.
		{"js", `$A == $B`, `$A === $B`, "if (typeof a == 'b' && c.d() == -1) x = e + 1 == f ? g : h\n", "if (typeof a === 'b' && c.d() === -1) x = e + 1 === f ? g : h\n"},
		{"js", `f($A)`, `await g({k: $A})`, "f(() => 1);\nx = f(a ? b : c)\n", "await g({k: () => 1});\nx = await g({k: a ? b : c})\n"},
		{"js", `if (!$A) $B`, `while ($A) $B`, "if (!a) {}\nif (!b) { c() }\n", "while (a) {}\nwhile (b) { c() }\n"},
		{"py", `$A != None`, `$A is not None`, "if a != None and b:\n  c()\n", "if a is not None and b:\n  c()\n"},
		{"py", `$A.has_key($B)`, `$B in $A`, "if a.has_key(b) or c:\n  x = a.has_key(f'{b}')\n", "if b in a or c:\n  x = f'{b}' in a\n"},
		{"java", `inc($A)`, `$A++`, "class A { void m() { inc(a); for (;; inc(b)) {} } }\n", "class A { void m() { a++; for (;; b++) {} } }\n"},
		{"java", `inc($A)`, `$A++`, "class A { Runnable r = () -> inc(a); }\n", "class A { Runnable r = () -> a++; }\n"},
		{"go", `f()`, `func() { g() }()`, "func h() { defer f() }\n", "func h() { defer func() { g() }() }\n"},
		{"js", `f($A, $B)`, `$A ?? $B`, "x = f(a < 0, b > 2) || c\n", "x = ((a < 0) ?? (b > 2)) || c\n"},
		{"rb", `$A.nil?`, `$A == nil`, "b if a.nil?\n", "b if a == nil\n"},
		{"rb", `f { $$$B }`, "while a\n  $$$B\nend", "f { b unless c }\n", "while a\n  b unless c\nend\n"},
		{"rs", `$A.is_empty()`, `$A.len() == 0`, "fn f() { g(|p| p.is_empty()); }\n", "fn f() { g(|p| p.len() == 0); }\n"},
		{"go", `new($T)`, `&$T{}`, "x = U{a: new(T)}\n", "x = U{a: &T{}}\n"},
		{"go", `inc($A)`, `$A += 1`, "func f() {\n\tinc(a.b[0])\n\tg()\n}\n", "func f() {\n\ta.b[0] += 1\n\tg()\n}\n"},
		{"rb", `set($A)`, `x = $A`, "def f\n  set(a ? b : c)\n  g\nend\n", "def f\n  x = a ? b : c\n  g\nend\n"},
		{"kt", `set($A)`, `x = $A`, "fun f() {\n  set(a ?: b)\n  g()\n}\n", "fun f() {\n  x = a ?: b\n  g()\n}\n"},
		{"rs", `$A.len() == 0`, `$A.is_empty()`, "fn f() { if a.b()?.len() == 0 && c {} }\n", "fn f() { if a.b()?.is_empty() && c {} }\n"},

		// A string that takes only some expressions.
		{"php", `f($A)`, `"a{$A}"`, "<?php [f($b), f($c->d()), f(g(1)), f(B), f($e + 1)];\n", "<?php [\"a{$b}\", \"a{$c->d()}\", f(g(1)), f(B), f($e + 1)];\n", "is read"},
		{"php", `f($A)`, `"a$A"`, "<?php [f($b), f($c->d), f($c->d()), f($c->d->e)];\n", "<?php [\"a$b\", \"a$c->d\", f($c->d()), f($c->d->e)];\n", "is read"},
		{"php", `f($A)`, `g('$A')`, "<?php f($a + 1);\n", "<?php g('$a + 1');\n"},
		{"js", `f($A)`, "g({$A}, `${$A}`, '{$A}')", "f(a)\n", "g({a}, `${a}`, '{a}')\n"},

		// Code that the pattern does not account for.
		{"py", "$A < $B", "$B > $A", "a < b < c\n", "", "account"},
		{"py", "def f(): $$$B", "def g(): $$$B", "async def f(): pass\n", "", `"async"`},
		{"py", "f($A)", "g($A)", "f(a,)\n", "g(a)\n"},
		{"py", "if $A:\n  if $B:\n    $$$C", "if $A and $B:\n  $$$C", "if a or b:\n  if c:\n    d()\n    e()\n", "if (a or b) and c:\n  d()\n  e()\n"},
		{"py", "if $A:\n  if $B:\n    $$$C", "if $A and $B:\n  $$$C", "if a:\n  if b:\n    c()\n  else:\n    d()\n", "", "else"},
		{"py", "if $A:\n  if $B:\n    $$$C", "if $A and $B:\n  $$$C", "if a:\n  if b:\n    c()\nelse:\n  d()\n", "", "else"},
		{"js", "if ($A) { if ($B) { $$$C } }", "if ($A && $B) { $$$C }", "if (a) { if (b) { c() } else { d() } }\n", "", "else"},
		{"js", "if ($A) { if ($B) { $$$C } }", "if ($A && $B) { $$$C }", "if (a) { if (b) { c() } } else { d() }\n", "", "else"},
		{"js", "if (DEBUG) { $$$ }", "", "if (DEBUG) { a() } else { b() }\n", "", "else"},
		{"js", "if ($A) { return $B }", "return $B", "if (a) { return b; }\n", "return b\n"},
		{"js", "var $A = $B", "const $A = $B", "var a = 1, b\n", "", "account"},
		{"js", "f($$$A, last)", "g($$$A)", "f(a, /* c */ last)\n", "", "/* c */"},
		{"rb", "$A.count == 0", "$A.empty?", "a.count { |x| x } == 0\na.count(3) == 0\na.count() == 0\n", "a.count { |x| x } == 0\na.count(3) == 0\na.empty?\n", "account"},
		{"rb", "$A.count", "$A.size", "a.count { |x| x }\na.count()\n", "a.count { |x| x }\na.size\n", "account"},
		{"java", "new Thread($A).run()", "new Thread($A).start()", "class A { void f() { new Thread(r) { }.run(); } }\n", "", "account"},
		{"rs", "fn old() { $$$ }", "", "#[test]\nfn old() { a(); }\nfn b() {}\n", "", "#[test]"},

		// What a grammar lets pass, or reads another way.
		{"js", "Object.assign({}, $A)", "{...$A}", "Object.assign({}, a);\nb = Object.assign({}, a)\n", "({...a});\nb = {...a}\n"},
		{"js", "log()", "", "await log()\n", "", "no longer parse"},
		{"js", "run($$$A)", "go($$$A, 1)", "run(a // c\n)\n", "", "no longer parse"},
		{"py", "f($$$A)", "f($$$A, t=1)", "f(t=2)\n", "", "no longer parse"},
		{"py", "f($A, $B)", "f($B, $A)", "f(a, b=1)\n", "", "no longer parse"},
		{"js", "function $F() { $$$B }", "const $F = () => { $$$B }", "export default function a() { b }\nexport function c() { d }\n", "export default function a() { b }\nexport const c = () => { d }\n", "no longer parse"},
		{"ts", "var $$$A", "const $$$A", "var a;\nvar b = 1;\ndeclare var c: T;\n", "var a;\nconst b = 1;\ndeclare const c: T;\n", "no longer parse"},
		{"js", "user.$B", "user?.$B", "user.a = 1;\nuser.b += 1;\nuser.c++;\nx[user.d] = user.e;\n", "user.a = 1;\nuser.b += 1;\nuser.c++;\nx[user?.d] = user?.e;\n", "no longer parse"},
		{"js", "function $F($$$P) {}", "function $F($$$P, z) {}", "function a(...b) {}\nfunction c([...d]) {}\n", "function a(...b) {}\nfunction c([...d], z) {}\n", "no longer parse"},
		{"java", "void $F($$$P) {}", "void $F($$$P, Z z) {}", "class A { void a(B... b) {} }\n", "", "no longer parse"},
		{"php", "function $F($$$P) {}", "function $F($$$P, $z) {}", "<?php function a(...$b) {}\n", "", "no longer parse"},
		{"py", "def $F($$$P): pass", "def $F($$$P, z): pass", "def a(**k: T): pass\ndef b(c=1): pass\ndef d(e=1, *f): pass\n", "def a(**k: T): pass\ndef b(c=1): pass\ndef d(e=1, *f, z): pass\n", "no longer parse"},
		{"py", "try: $B\nexcept $E: pass", "with suppress($E): $B", "try: a()\nexcept A as e: pass\n", "", "no longer parse"},
		{"py", "try: $B\nexcept $E: pass", "try: $B\nexcept ($E, B): pass", "try: a()\nexcept A as e: pass\n", "", "no longer parse"},
		{"py", "with $A: $B", "with l as m, $A: $B", "with a as b: c()\n", "with l as m, a as b: c()\n"},
		{"py", "$X = $X + $Y", "$X += $Y", "b = a = a + 1\nc = c + 1\n", "b = a = a + 1\nc += 1\n", "no longer parse"},
		{"py", "$X = 1", "$X: int = 1", "b = a = 1\n", "", "no longer parse"},
		{"py", "empty($A)", "not $A", "x = empty(*a)\n", "", "no longer parse"},
		{"py", "show($A)", `print("$A =")`, "show(row[\"b\"])\n", "", "is read"},
		{"py", "show($A)", `print("$A =")`, "show(x == \"\")\n", "", "is read"},
		{"py", "join($A)", "$A.join()", "x = join(*a)\n", "", "no longer parse"},
		{"py", "either($A, $B)", "$A or $B", "x = [*either(a, b), c]\n", "x = [*(a or b), c]\n"},
		{"py", "str($A)", `f"{$A}"`, "x = str(a[\"b\"])\n", "", "no longer parse"},
		{"py", "bool($A)", "$A", "x = bool(y := 1)\n", "x = (y := 1)\n"},
		{"rb", "puts $$$A", "log($$$A)", "puts a + 1, b\n", "log(a + 1, b)\n"},
		{"rb", "puts $A", "", "puts <<~A\n  b\nA\n", "", "code around it"},
		{"rs", "show($A)", `println!("{}", $A, $A * 2)`, "fn f() { show(a + b); }\n", "fn f() { println!(\"{}\", a + b, (a + b) * 2); }\n"},

		// A list's items outside a list.
		{"js", "return id($$$A)", "return $$$A", "function f() { return id(// c\n a) }\nfunction g() { return id(a) }\n", "function f() { return id(// c\n a) }\nfunction g() { return a }\n", "is read"},
		{"py", "str($$$A)", "$$$A", "x = str(\n  a,\n)\ny = str(a, b)\nz = str(a + b) * 2\n", "x = str(\n  a,\n)\ny = str(a, b)\nz = (a + b) * 2\n", "is read"},
		{"py", "str($$$A)", "$$$A", "f(1, str())\n", "", "outside a list"},
		{"rb", "puts $$$A", "x = $$$A", "puts a, b\n", "", "is read"},
		{"js", "$A.concat($$$B)", "[$$$B, ...$A]", "x = a.concat(2, /* two */); y = a.concat(2, 3,)\n", "x = a.concat(2, /* two */); y = [2, 3, ...a]\n", "no longer parse"},
		{"py", "$D[$K]", "$D.get($K)", "x = d[k,]\n", "", "account"},
		{"js", "[$A]", "of($A)", "x = [a,,]\n", "", "account"},
		{"py", "return $A", "return f($A)", "return a,\n", "return f((a,))\n"},

		// A match that is written to.
		{"py", "e[$K]", "get($K)", "del a, e[1]\nwith a as e[1]: pass\nfor a, (b, e[1]) in c: pass\n", "", "no longer parse"},
		{"py", "e[$K]", "get($K)", "a[e[1]], e[2].b = e[3]\n", "a[get(1)], get(2).b = get(3)\n"},
		{"js", "e.TZ", "env()", "(e.TZ) = 1; e.TZ++; delete e.TZ; [e.TZ = 1] = a; for (e.TZ of a);\n", "", "no longer parse"},
		{"js", "e.TZ", "env()", "({[e.TZ]: a = e.TZ} = b)\n", "({[env()]: a = env()} = b)\n"},
		{"java", "$A.n", "$A.getN()", "class A { void f() { a.n++; --a.n; } }\n", "", "no longer parse"},
		{"go", "$A.n", "$A.N()", "func f() { a.n++; b, a.n = 1, 2; g(&a.n) }\n", "", "no longer parse"},
		{"php", "$A[$K]", "get($A, $K)", "<?php unset($a[1]); isset($a[1]); foreach ($b as $k => $a[1]) {}\n", "", "no longer parse"},
		{"c", "inc($A)", "$A++", "void f() { inc(*p); inc(g()); }\n", "void f() { (*p)++; inc(g()); }\n", "no longer parse"},

		// Order, and what may be a statement.
		{"java", "$A.getX()", "$A.x", "class A { int f() { a.getX(); return switch (b) { default -> a.getX(); }; } }\n", "class A { int f() { a.getX(); return switch (b) { default -> a.x; }; } }\n", "no longer parse"},
		{"go", "$A.X()", "$A.x", "func f() { a.X(); defer a.X() }\n", "", "no longer parse"},
		{"rb", "f($$$A)", "g($$$A, c)", "f(&b)\nf(a: 1)\nf(*a)\n", "f(&b)\nf(a: 1)\ng(*a, c)\n", "no longer parse"},
		{"php", "f($$$A)", "g($$$A, 1)", "<?php f(...$a); f(a: 1); f(A);\n", "<?php f(...$a); f(a: 1); g(A, 1);\n", "no longer parse"},
		{"kt", "$A.equals($B)", "$A == $B", "val a = x.equals(y) { z }\n", "", "around it"},

		{"py", "$D[$$$K]", "$D.get($$$K)", "x = d[1, 2], d[1,], d[1]\n", "x = d[1, 2], d[1,], d.get(1)\n", "is read"},
		{"js", "[$$$A]", "of($$$A)", "x = [a,,b]\n", "", "account"},
		{"js", "f($$$A)", "f($$$A, 1)", "f(a, /* b */)\n", "", "no longer parse"},
		{"js", "isNaN", "Number.isNaN", "function f(isNaN) {}\n", "", "around it"},
		{"js", "const $A = require($B)", "import $A from $B", "function f() { const a = require('a') }\n", "", "no longer parse"},
		{"js", "for ($X of $A) { $$$B }", "$A.map($X => { $$$B })", "for (x of a) { break }\n", "", "no longer parse"},
		{"js", "for ($X of $A) {}", "$A.map(f)", "for (x of a) {}\n// c\nfor (x of [1]) {}\n", "a.map(f)\n// c\nfor (x of [1]) {}\n", "one statement"},
		{"ts", "$A.x", "get($A)", "(a.x as T) = 1\n", "", "no longer parse"},
		{"rb", "f($$$A)", "[$$$A]", "f(1, &b)\n", "", "no longer parse"},
		{"php", "$A[0]", "first($A)", "<?php $b = &$a[0];\n", "", "no longer parse"},
		{"rs", "$A[0]", "first($A)", "fn f() { g(&mut a[0]); }\n", "", "around it"},

		// Code in markup.
		{"vue", `f($A)`, `$A * 2`, "<p>f(1)</p>\n<script generic=\"A<B>\">\nx = f(a + b)\n</script>\n", "<p>f(1)</p>\n<script generic=\"A<B>\">\nx = (a + b) * 2\n</script>\n"},
		{"erb", `raw($A)`, `h($A)`, "<% if a %>raw(1)<%= raw(b) -%><%# raw(c) %><% end %>\n", "<% if a %>raw(1)<%= h(b) -%><%# raw(c) %><% end %>\n"},

		// Several on a line.
		{"py", `f($A)`, `g($A)`, "x = f(f(1)) + f(2)\n", "x = g(f(1)) + g(2)\n", "another fix"},
		{"js", `f()`, ``, "f();f();g()\n", "g()\n"},
	} {
		t.Run(row[0], func(t *testing.T) {
			want := row[4]
			if want == "" {
				want = row[3]
			}
			got, refused := rewrite(t, "a."+row[0], row[1], row[2], row[3])
			if got != want || (refused == nil) != (row[5] == "") || !strings.Contains(fmt.Sprint(refused), row[5]) {
				t.Errorf("%s to %s: got %q and %v, want %q", row[1], row[2], got, refused, want)
			}
		})
	}
}

func TestAFixMayNotBreakData(t *testing.T) {
	for _, row := range [][4]string{
		{"a.yaml", "a:\n  b: 1\n  c: 2\n", "  b: [1]", "b: 1"},
		{"a.yml", "a: !Ref x\nb: 1\n---\nb: 2\n", "b: '1'", "b: '1"},
		{"a.yml", "a: 1\nb: 1\n", "c: 1", "a: 2"},
		{"a.json", "\ufeff{ // c\r\n\"a\": 1,\r\n\"b\": 2}\r\n", `"a": 3,`, `"a": 3`},
		{"a.json", "{\n\"a\": 1\n}\n", `"a": 3`, `"a": 3,`},
		{"a.toml", "\ufeffa = 1\nb = 2\n", "b = 'x'", "b = x"},
	} {
		judge := Judge{Read: func(context.Context, string) (string, error) { return row[1], nil }}
		for i, text := range row[2:] {
			if _, err := judge.Settle(t.Context(), []report.Edit{{Path: row[0], StartLine: 2, Text: text}}); (err != nil) != (i == 1) {
				t.Errorf("%s in %q: got %v", text, row[1], err)
			}
		}
	}
}

// Each row is a file, its text, and a sound and a broken second line.
func TestAFixMayNotHoldWhatOnlyAGrammarAccepts(t *testing.T) {
	for _, row := range [][4]string{
		{"a.rb", "def f(end: 1)\n  1\nend\n", "  r.end + r&.end", "  2\nend"},
		{"a.rb", "def f\n  1\nend\n", "  2\nrescue A\n  3", "  2\nelsif a"},
		{"a.tsx", "const a = (\n<p>1</p>\n)\n", "<><A.B c={1}>1</A.B></>", "<b>1</p>"},
		{"a.jsx", "const a = (\n<p>1</p>\n)\n", "<b>1</b>", "<>1</p>"},
		{"a.js", "function f() {\n  g()\n}\n", "  g(async () => await h())", "  await g()"},
		{"a.ts", "class A {\n  f() {}\n}\n", "  static async f() { await g() }", "  async f() { g(() => await h()) }"},
		{"a.js", "f()\ng()\n", "await g()", "```js\nh()\n```"},
		{"a.sh", "f\ng\n", "h", "```\nh\n```"},
		{"a.md", "f\ng\n", "```\nh\n```", "g"},
		{"a.py", "def f():\n  g()\n", "  g()\n  return 1", "  g()\nreturn 1"},
		{"a.py", "def f():\n  g()\n", "  yield 1", "  g()\nyield 1"},
		{"a.py", "for a in b:\n  g()\n", "  if a: break", "  g()\ncontinue"},
		{"a.py", "def f():\n  g()\n", "  async def h(): await g()", "  await g()"},
	} {
		if _, err := syntax.Compact("ruby", "a.rb", ""); err != nil {
			t.Skip(err)
		}
		judge := Judge{Read: func(context.Context, string) (string, error) { return row[1], nil }}
		for i, text := range row[2:] {
			if _, err := judge.Settle(t.Context(), []report.Edit{{Path: row[0], StartLine: 2, Text: text}}); (err != nil) != (i == 1) {
				t.Errorf("%q in %q: got %v", text, row[1], err)
			}
		}
	}
}

func TestEditsOfWholeLines(t *testing.T) {
	const code = "def f(a, b):\n    s = '''\n  x:\n'''\n    return g(a) + g(b)\n"
	judge, draft := Judge{Read: func(context.Context, string) (string, error) { return code, nil }}, NewDraft("a.py", code)
	for _, row := range [][2]string{
		{"    return g(a) + g(b)", "as it is"},
		{"      return 1", "no longer parse"},
		{"  return 1", "no longer parse"},
		{"\treturn 1", "no longer parse"},
		{"    return '[elided: 300 bytes]'", "not shown"},
		{"    return h(a) + g(b)", "<nil>"},
		{"    return g(a) + g(-b)", "<nil>"},
		{"    return k(a) + g(b)", "another fix"},
	} {
		edits, err := judge.Settle(t.Context(), []report.Edit{{Path: "a.py", StartLine: 5, Text: row[0]}})
		if next, together := draft.With(edits, report.Signal{}); together == nil {
			draft = next
		} else {
			err = together
		}
		if !strings.Contains(fmt.Sprint(err), row[1]) {
			t.Errorf("%q: got %v, want %q", row[0], err, row[1])
		}
	}
	if !strings.HasSuffix(draft.Text(), "    return h(a) + g(-b)\n") {
		t.Errorf("got %q", draft.Text())
	}
}
