package lex_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

type example struct {
	extension, text, code string
}

func syntaxOf(extension string) *lex.Syntax { return &language.For("a." + extension).Syntax }

var files = []example{
	{"go", `a("//\"") // b`, `a("~~~~")     `},
	{"go", "a(`\\`, '\"') /* b\nc */ d", "a(`~`, '~')     \n     d"},
	{"js", "`a${f(`}`)}b`", "`~${f(`~`)}~`"},
	{"js", `x = /[/"]/.test(a / b / c)`, `x = /~~~~/.test(a / b / c)`},
	{"js", `<p>It's {x} or y()</p>`, `<p>~~~~ {x} ~~ ~~~</p>`},
	{"js", "a = 'open\nb", "a = '~~~~\nb"},
	{"py", `f"{{a}}{b['c']}" "{d}" # e`, `f"~~~~~{b['~']}" "~~~"    `},
	{"py", "if'{a}': '''b'\n'''", "if'~~~': '''~~\n'''"},
	{"rb", `"a#{b}" '#{c}' # d`, `"~#{b}" '~~~~'    `},
	{"rb", "f(<<~A, b)\n c#{d}\n A\ne", "f(<<~A, b)\n~~#{d}\n~~\ne"},
	{"rb", "a = <<b\nc()\nb\nd <<e\nf\ne", "a = <<b\n~~~\n~\nd <<e\nf\ne"},
	{"rb", "%w(a (b)) + x % (y) << Z", "%w(~~~~~) + x % (y) << Z"},
	{"rb", "=begin\na\n=end\nsplit /'/", "      \n \n    \nsplit /~/"},
	{"erb", `a <%% b %> <%= c %>`, `~~~~~~~~~~~<%= c %>`},
	{"erb", `it's <%= a("b") %> c`, `~~~~~<%= a("~") %>~~`},
	{"kt", `"a$b ${c}"`, `"~$b~${c}"`},
	{"swift", `"a\(b("c"))\n"`, `"~\(b("~"))~~"`},
	{"sh", `echo $# "a$(b 'c')" \' # d`, `echo $# "~$(b '~')" \'    `},
	{"sh", "cat << 'A'\n$(b)\nA\nc <<< D\ne", "cat << 'A'\n~~~~\n~\nc <<< D\ne"},
	{"yml", `name: it's a#b # c`, `name: it's a#b    `},
	{"js", "a(`src/*`)\nb()", "a(`~~~~~`)\nb()"},
	{"cc", `a(1'000, L'"', R"(")")`, `a(1'000, L'~', R"(~)")`},
	{"rs", `a::<'b>('\'', r#"c"d"#) // e`, `a::<'b>('~~', r#"~~~"#)     `},
	{"cs", `a($"b{c()}", @"\")`, `a($"~{c()}", @"~")`},
	{"php", "a(\"b{$c->d()} $e\", <<<F\n'g\nF);\n?>h'<?php i", "a(\"~{$c->d()}~$e\", <<<F\n~~\n~);\n?>~~<?php i"},
	{"js", "`${a.replace(/'/g, b)}`\nc", "`${a.replace(/~/g, b)}`\nc"},
	{"js", `a++ / b() / c! / d() / e`, `a++ / b() / c! / d() / e`},
	{"js", "if (a) /`/.b([.../`/.c], (d) /2, !/`/.e)", `if (a) /~/.b([.../~/.c], (d) /2, !/~/.e)`},
	{"jsx", "<p>src/* {a} http://b {c}</p>\nd(e/*f*/)", "<p>~~~~~ {a} ~~~~~~~~ {c}</p>\nd(e     )"},
	{"jsx", "<b>`</b>\na(() => `</b>\n`)", "<b>~</b>\na(() => `~~~~\n`)"},
	{"jsx", `<p>No "{a()}" or '{b}' here</p>; c("{d}", () => "{e}")`, `<p>~~ ~{a()}~ ~~ ~{b}~ ~~~~</p>; c("~~~", () => "~~~")`},
	{"jsx", `<p a="{b}">{c} for "{d()}" in {e}</p>`, `<p a="~~~">{c} ~~~ ~{d()}~ ~~ {e}</p>`},
	{"vue", `<p>No "{{ a() }}"</p>`, `<p>~~ ~{{ a() }}~</p>`},
	{"jsx", "<p>Press ` now</p>\na()", "<p>~~~~~ ~ ~~~</p>\na()"},
	{"py", `f"{a:%b '%y # {b['c']}}" + d()`, `f"{a~~~~~~~~~~{b['~']}}" + d()`},
	{"py", `f"{a[1:'b']:#x}{(lambda: 'c')}"`, `f"{a[1:'~']~~~}{(lambda: '~')}"`},
	{"erb", "<% a # b\nc # d %>e<%# f\ng %>", "<% a    \nc     %>~<%   \n  %>"},
	{"py", `f"{a:'>9}" + b()`, `f"{a~~~~}" + b()`},
	{"py", `f"{a!r:{b}d}{c != d}"`, `f"{a~~~{b}~}{c != d}"`},
	{"js", `if (a(")")) /b"/.c(d); while (e)/f/.g(); for (;;) /(h)/.i()`, `if (a("~")) /~~/.c(d); while (e)/~/.g(); for (;;) /~~~/.i()`},
	{"js", `a.if(b) /c/ d; if (e) f(g) /h/ i`, `a.if(b) /c/ d; if (e) f(g) /h/ i`},
	{"rb", `if (a) / b() / c`, `if (a) / b() / c`},
	{"html", `<p id="a" onclick="b('c')">d's {e}<style>f{}</style><script>g("h")</script>`, `<~ ~~="~" ~~~~~~~="b('~')">~~~ ~~~<~~~~~>~~~</~~~~~><~~~~~~>g("~")</~~~~~~>`},
	{"vue", "<p>\n<<<<<<< a\nb\n>>>>>>> c\n</p>", "<p>\n<<<<<<< ~\n~\n>>>>>>> ~\n</p>"},
	{"astro", "---\na('b')\n---\n<p>c {d(<i>it's</i>)}</p><script>e()</script>", "---\na('~')\n~~~\n<p>~ {d(<i>~~~~</i>)}</p><script>e()</script>"},
	{"jsx", "<p>see // {a()}</p> // <p>{b()}</p>", "<p>~~~ ~~ {a()}</p>                "},
	{"yml", `run: a > "b #${c}"`, `run: a > "~~~~~~~"`},
	{"py", `rf'\{a}\{{' t'{b}'`, `rf'~{a}~~~' t'{b}'`},
	{"rb", `a(/"#{b}/, $', ?", ?#, c ?"d":e)`, `a(/~#{b}/, $', ?", ?#, c ?"~":e)`},
	{"rb", "a = /\n\"\n/x\nb", "a = /\n~\n/x\nb"},
	{"php", "a(<<<B\n'\n B, c());\n#[D] // e ?>f<?php g", "a(<<<B\n~\n~~, c());\n#[D]      ?>~<?php g"},
	{"kt", `/* /* */ a */ """b"""" + c`, `              """~~""" + c`},
	{"kt", "`when`(a); fun `it's b`()", "`when`(a); fun `~~~~~~`()"},
	{"rb", "a(/b\n'/x, c)", "a(/~\n~/x, c)"},
	{"gradle", "/* /* */ '''a\n'/*''' b", "         '''~\n~~~''' b"},
	{"dart", `'${a}/*' r'\' b`, `'${a}~~' r'~' b`},
	{"swift", `#""/*\#(a)\"# + b`, `#"~~~\#(a)~"# + b`},
	{"cs", `$@"""\{a}" + $"""{b}" """ + $$"""{c}{{d}}"""`, `$@"~~~{a}" + $"""{b}~~""" + $$"""~~~{{d}~"""`},
	{"rs", `r##""#/*"## + a`, `r##"~~~~"## + a`},
	{"cc", `R"a()"/*)a" ERR"b" c`, `R"a(~~~~)a" ERR"~" c`},
	{"cc", `PRIxPTR"(a" b u8R"(")" LR"(")"`, `PRIxPTR"~~" b u8R"(~)" LR"(~)"`},
	{"rs", `for"\"" a br"\" b`, `for"~~" a br"~" b`},
	{"cs", `""""a""" b"""" + c`, `""""~~~~~~"""" + c`},
	{"js", `a.default / b() / c`, `a.default / b() / c`},
	{"rb", "a # b\n__END__\nc", "a    \n       \n "},
	{"vue", `<p @click="a('b')" c="d" v-if="e" :f="g">{{ h }}`, `<p @click="a('~')" c="~" v-if="e" :f="g">{{ h }}`},
	{"svelte", `<script>a="{"</script><p b="c {d()}">{#if e}f{/if}`, `<script>a="~"</script><p b="~~{d()}">{#if e}~{/if}`},
	{"tsx", "a(<>b {c && <D<E> f='\\' /* g */ h={<i/>} />}\n`j`</>, k())", "a(<>~ {c && <D<E> f='~'         h={<i/>} />}\n~~~</>, k())"},
	{"tsx", "a = <T,>(b) => c < d; let e: <T>(f) => g; h = <T extends U>(i) => j", "a = <T,>(b) => c < d; let e: <T>(f) => g; h = <T extends U>(i) => j"},
	{"ts", "a = <keyof B>c('</keyof>')", "a = <keyof B>c('~~~~~~~~')"},
	{"vue", "<!-- a() --><b>c()</b><template lang='pug'>d()</template>", "            <b>~~~</b><template lang='~~~'>d()</template>"},
	{"vue", `<template lang="pug">p(:a="b()" c="d")</template>`, `<template lang="~~~">p(:a="b()" c="~")</template>`},
	{"vue", `<script lang="tsx">a = <p>b() {c()}</p></script>{d()}`, `<script lang="~~~">a = <p>~~~ {c()}</p></script>~~~~~`},
	{"php", "a() /* \"\n<?php b() ?>c", "~~~~~~~~\n<?php b() ?>~"},
	{"c", "// a \\\r\nb()\nc()", "       \n   \nc()"},
	{"scala", `s"$${a} $$b $$${c}"`, `s"~~~~~~~~~~~~${c}"`},
	{"scala", `s"a${b}" + "${c}" + 'd + e('"')`, `s"~${b}" + "~~~~" + 'd + e('~')`},
	{"sh", `a $'b\'c' "${d:-"it's"}" e\ #f;# g`, `a $'~~~~' "~~~~~~~~~~~~" e\ #f;   `},
	{"sh", "a \"`b \"it's\"`\" c", "a \"`b \"~~~~\"`\" c"},
	{"sh", "a \"$(cat <<B\nit's)\nB\n# it's\n)\" c", "a \"$(cat <<B\n~~~~~\n~\n      \n)\" c"},
	{"sh", "a <<b <<\\C\n'\nb\n$(d)\nC\n$((1<<N))\ne", "a <<b <<\\C\n~\n~\n~~~~\n~\n$((1<<N))\ne"},
	{"yml", "- run: |\n    a \"b\n\n    #c\" d <<E\n    it's\n    E\n    'f\n  name: it's\n- g", "- run: |\n    a \"~\n\n    ~~\" d <<E\n    ~~~~\n    ~\n    '~\n  name: it's\n- g"},
	{"yml", "a:\n - |-\n  'b\n  c' d\n - e run: | it's\n - f: |\n    'g\n    h", "a:\n - |-\n  '~\n  ~' d\n - e run: | it's\n - f: |\n    '~\n    h"},
	{"dockerfile", "RUN a 'b \\\n c' && d", "RUN a '~~~\n~~' && d"},
	{"py", "'a\\\r\nb' + c", "'~~~\n~' + c"},
	{"rb", "a(:/, [:%, :/], b:/,/, c ? d :/e/); def /(f) = g / h", "a(:/, [:%, :/], b:/~/, c ? d :/~/); def /(f) = g / h"},
	{"rb", "a(<<~`B`)\n c\nB\nd", "a(<<~`B`)\n~~\n~\nd"},
	{"rb", "a = n /2 + b()\nc = @in /2 + d() / 1.5 /e() / $f /g() / h", "a = n /2 + b()\nc = @in /2 + d() / 1.5 /e() / $f /g() / h"},
	{"rb", "a = :/; b() / c", "a = :/; b() / c"},
	{"mk", "a:\n\t@# b", "a:\n\t@   "},
	{"php", "a(`b() $c`, <<<d\n'\nd);", "a(`~~~~$c`, <<<d\n~\n~);"},
	{"py", "f'''{a # it's\n:#x}''' + b", "f'''{a       \n~~~}''' + b"},
	{"js", `for (a of /"/.b) c()`, `for (a of /~/.b) c()`},
	{"kt", `$$"""${a} $${b /* " */}"""`, `$$"""~~~~~$${b        }"""`},
	{"swift", `a = /"/; b(c / d / e)`, `a = /~/; b(c / d / e)`},
	{"ex", `[?", ?#, a?("b")]`, `[?", ?#, a?("~")]`},
	{"zig", "a = \\\\b/*\"\nc()", "a = \\\\~~~~\nc()"},
	{"ex", `"a#{b}" <> ~r/#"/ <> ~S(#{c}) # d`, `"~#{b}" <> ~r/~~/ <> ~S(~~~~)    `},
	{"js", "#!/bin/a b's\nc()", "            \nc()"},
	{"rs", "#![a]", "#![a]"},
	{"php", "a->__halt_compiler(); __HALT_COMPILER(); b\nc", "a->__halt_compiler();                     \n "},
	{"php", `"$a->b->c"`, `"$a->b~~~"`},
	{"php", `"$a?->b?c"`, `"$a?->b~~"`},
	{"php", "<h1>total (net)</h1>", "~~~~~~~~~~~~~~~~~~~~"},
	{"rb", "def `(a) = b", "def `(a) = b"},
	{"groovy", `a =~ /'${b}\//; c / d / $/e/"/$`, `a =~ /~${b}~~/; c / d / $/~~~/$`},
	{"toml", "a = '''\n#b\n''' # c", "a = '''\n~~\n'''    "},
	{"pl", "=pod\na\n=cut\nb", "    \n \n    \nb"},
	{"r", "a#b\n'c\nd' e", "a  \n'~\n~' e"},
	{"ex", "\"a\nb\" <> ~S\"#{c}\"", "\"~\n~\" <> ~S\"~~~~\""},
	{"sh", `"$(case a in b) c "'";; (d) e;; esac) f" g "$(h case) i"`, `"$(case a in b) c "~";; (d) e;; esac)~~" g "$(h case)~~"`},
	{"sh", "a <<B-C <<'D E'\nb\nB-C\nc\nD E\nd", "a <<B-C <<'D E'\n~\n~~~\n~\n~~~\nd"},
	{"dockerfile", "COPY <<A /b\n$(c)\nA\nRUN cat <<A\nd\nA", "COPY <<A /b\n~~~~\n~\nRUN cat <<A\n~\n~"},
	{"dockerfile", "RUN --a=b <<A\nc 'd\ne'\nA\nRUN <<A bash\nf # g\nA", "RUN --a=b <<A\nc '~\n~'\n~\nRUN <<A bash\nf    \n~"},
	{"yml", "script: &a >- # b\n  c 'd\n  e' f\ndescription: |\n  g\nh: i", "script: &a >-    \n  c '~\n  ~' f\ndescription: |\n  ~\nh: i"},
	{"yml", "a: \"b\n  c\" # d\ne: 'f''g'", "a: \"~\n~~~\"    \ne: '~~~~'"},
	{"yml", `run: "a \"b\" # c\nd"`, `run: "a \"~~"    \nd"`},
	{"yml", `- {a: "b", cmd: [c, 'd ''e'''], f: "g"}`, `- {a: "~", cmd: [c, 'd ''~~''], f: "~"}`},
	{"sh", "a <<B\nc `d`\nB", "a <<B\n~~`d`\n~"},
	{"c", "# error a isn't \\\r\n b /* c\n*/ d\ne()", "# ~~~~~ ~ ~~~~~ \\\r\n ~     \n   ~\ne()"},
	{"c", "#warning \"a/*\"\n#pragma mark - b\n#pragma omp c(d)\n#define e(error) #error f", "#~~~~~~~ \"~~~\"\n#~~~~~~ ~~~~ ~ ~\n#pragma omp c(d)\n#define e(error) #error f"},
	{"m", "#import <a/*b.h> // c\n#include D\n#if e < f", "#import <~~~~~~>     \n#include D\n#if e < f"},
	{"c", "#if 0 // a\nb'\n#ifdef c\n#else\n#endif\n# else\nd\n#endif", "#if 0     \n  \n        \n     \n      \n# else\nd\n#endif"},
	{"c", "#if 0 || a\nb\n#endif", "#if 0 || a\nb\n#endif"},
	{"cc", `R"-=(")-=" + 'RIFF' + 1'000'000`, `R"-=(~)-=" + '~~~~' + 1'000'000`},
	{"cs", "#region a's /* \\\nb\n#if false\nc\n#endif", "#~~~~~~ ~~~ ~~ \\\nb\n#if false\n \n#endif"},
	{"cs", `$"{a,5:b 'c}{d!.e(f: g)}{(h ? i : j)}"`, `$"{a,5~~~~~}{d!.e(f: g)}{(h ? i : j)}"`},
	{"kt", `$$"""$a $$b $$$c""" + $$$"$$d $$$e"`, `$$"""~~~$$b~~$$c""" + $$$"~~~~$$$e"`},
	{"rb", `"#@a #@@b #$c #d \#@e #@" '#@f'`, `"#@a~#@@b~#$c~~~~~~~~~~~" '~~~'`},
	{"rb", "a(%(#@b), /#$c/, <<D)\n#@e\nD", "a(%(#@b), /#$c/, <<D)\n#@e\n~"},
	{"rb", `a(%q'b"', %r#c'#, %Q~#{d}'~, e%x^f)`, `a(%q'~~', %r#~~#, %Q~#{d}~~, e%x^f)`},
	{"groovy", `"$a.b.c. d" + $/$e f/$`, `"$a.b.c~~~" + $/$e~~/$`},
	{"py", `f"\N{BULLET}{a}"`, `f"~~~~~~~~~~{a}"`},
	{"zig", `@"a"(@"b c")`, `@"a"(@"~~~")`},
	// What never closes hides no later line.
	{"c", "#if 0\na", "#if 0\na"},
	{"go", "/* a\nb */ c /* d\ne", "    \n     c     \ne"},
	{"sh", "a 'b\nc 'd'\ne", "a '~\nc '~'\ne"},
	{"sh", "a <<B\nc 'd'", "a <<B\nc '~'"},
	{"py", "a = '''b\nc", "a = '''~\nc"},
	{"js", "`a${b\nc(`d`)", "`~${b\nc(`~`)"},
	{"jsx", "a = <b c>\nd()", "a = <b c>\nd()"},
	{"vue", "<!-- a\n<p @b=\"c\">", "      \n<p @b=\"c\">"},
	{"rb", "<<A\n<<B\n<<C\n<<D\n%w(\n=begin\na", "<<A\n<<B\n<<C\n<<D\n%w(\n      \na"},
}

var fragments = []example{
	{"go", "a\n*/ b", " \n   b"},
	{"java", " * a\nb", "    \n "},
	{"go", "a\nb`)\nc", "~\n~`)\nc"},
	{"go", "a := `\nb", "a := `\n~"},
	{"js", "a = sql`\nb", "a = sql`\n~"},
	{"js", "a ${b}\n`;\nc", "~~${b}\n`;\nc"},
	{"py", "a.\n\"\"\"\nb", "~~\n\"\"\"\nb"},
	{"py", "def a():\n\"\"\"\nb", "def a():\n\"\"\"\n~"},
	{"py", "a\n\"\"\"b\"\"\"\nc", "a\n\"\"\"~\"\"\"\nc"},
	{"jsx", "</a>\n<b>src/*</b>\nc()", "</a>\n<b>~~~~~</b>\nc()"},
	{"vue", "  @click=\"a('b')\">", "  @click=\"a('~')\">"},
	{"rb", "it's\nb", "it'~\nb"},
}

func TestFile(t *testing.T) {
	for _, e := range files {
		if got := syntaxOf(e.extension).File(e.text).Code; got != e.code {
			t.Errorf("text %q\n got %q\nwant %q", e.text, got, e.code)
		}
	}
}

func TestFragment(t *testing.T) {
	for _, e := range fragments {
		if got := syntaxOf(e.extension).Fragment(e.text).Code; got != e.code {
			t.Errorf("text %q\n got %q\nwant %q", e.text, got, e.code)
		}
	}
}

func TestCommands(t *testing.T) {
	const text = "script:\n- a # no\n- 'b'\n- - c\nname: no\nsteps:\n  - run: d\n      e\n    env: {f: no, cmd: [g]}\n  - no\n  - \"run\":\n      |\n      h\n"
	var got []string
	for _, command := range syntaxOf("yml").File(text).Commands {
		got = append(got, command.Key+"="+strings.Join(strings.Fields(text[command.Start:command.End]), " "))
	}
	if want := []string{"script=a", "script=b", "script=c", "run=d e", "cmd=g", "run=h"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWordsSkipCommentsAndStrings(t *testing.T) {
	for extension, text := range map[string]string{
		"go":  "one(`no\nno`, '\"', \"no\\\"no\") /* no */ two // no\n9no",
		"py":  "one('no', \"\"\"no\nno\"\"\") # no\ntwo",
		"rs":  "one<'two> // no",
		"ts":  "one(`${two}`, 'no')",
		"jsx": "\ufeffone(`no/*`)\ntwo",
	} {
		var words []string
		for _, word := range lex.Words(syntaxOf(extension).File(text).Code) {
			words = append(words, word)
		}
		if !slices.Equal(words, []string{"one", "two"}) {
			t.Errorf("%s: got %q", extension, words)
		}
	}
}

func FuzzLex(f *testing.F) {
	for _, e := range append(files, fragments...) {
		f.Add(e.text)
	}
	f.Add(strings.Repeat("`${", 1000))
	f.Fuzz(func(t *testing.T, text string) {
		for _, extension := range []string{"cc", "dart", "rs", "php", "cs", "go", "js", "tsx", "py", "rb", "erb", "java", "kt", "swift", "sh", "yml", "dockerfile", "groovy", "pl", "xml", "md", "vue", "svelte", "astro", "html", "scala", "zig", "ex"} {
			checkSource(t, syntaxOf(extension).File(text))
			checkSource(t, syntaxOf(extension).Fragment(text))
		}
	})
}

func checkSource(t *testing.T, s lex.Source) {
	for i := range len(s.Text) {
		if c := s.Code[i]; c != s.Text[i] && (s.Text[i] == '\n' || c != ' ' && c != lex.Filler) {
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
