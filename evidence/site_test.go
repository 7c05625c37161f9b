package evidence_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func added(t *testing.T, path, text string) *evidence.Change {
	repo := testkit.NewRepo(t, nil, testkit.Files{path: text})
	commits, err := evidence.Resolve(t.Context(), t.TempDir(), evidence.Selection{Repository: repo.Dir, Commit: "HEAD"})
	if err != nil {
		t.Fatal(err)
	}
	change, err := commits.Diff(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return change
}

// marked finds the site of the lines that follow the mark ».
func marked(t *testing.T, path, text string, lines int) (report.Location, evidence.Site) {
	before, after, _ := strings.Cut(text, "»")
	at := report.Location{Path: path, StartLine: strings.Count(before, "\n") + 1, Quote: strings.Join(strings.Split(after, "\n")[:lines], "\n")}
	sites, err := added(t, path, before+after).Sites(t.Context(), []report.Location{at})
	if err != nil || len(sites[0].Keys) == 0 {
		t.Fatal(sites, err)
	}
	return at, sites[0]
}

func TestASiteIsALineInItsDeclaration(t *testing.T) {
	const (
		goFile = "func (s *Shop) Pay(n int) {\n»\tsplit(n)\n\tsend()\n}\n"
		getter = "class A:\n  @property\n  def f(s):\n%s    a()\n  @f.deleter\n  def f(s):\n%s    b()\n"
		java   = "class A {\n  int f(int a,\n      int b) {\n%s    a();\n  }\n  int f(int a,\n      String b) {\n%s    b();\n  }\n}\n"
		line   = "»    wipe(a)\n"
		key    = "»-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n"
	)
	for name, c := range map[string]struct {
		path, first, second string
		lines               int
		same                bool
	}{
		"with the next line":     {"a.go", goFile, goFile, 2, true},
		"with its header":        {"a.go", goFile, "»" + strings.Replace(goFile, "»", "", 1), 2, true},
		"moved and nested":       {"a.go", goFile, "// Pay.\r\nfunc (s *Shop) Pay(\r\n\tn int,\r\n) {\r\n\tif n > 0 {\r\n»\t\tsplit(n)\r\n\t}\r\n}\r\n", 1, true},
		"in another method":      {"a.go", goFile, strings.Replace(goFile, "Pay", "Refund", 1), 1, false},
		"with a new parameter":   {"a.go", goFile, strings.Replace(goFile, "n int", "n, m int", 1), 1, true},
		"in its deleter":         {"a.py", fmt.Sprintf(getter, line, ""), fmt.Sprintf(getter, "", line), 1, false},
		"in an overload":         {"A.java", fmt.Sprintf(java, line, ""), fmt.Sprintf(java, "", line), 1, false},
		"also in an overload":    {"A.java", fmt.Sprintf(java, line, ""), fmt.Sprintf(java, line, "    wipe(a)\n"), 1, true},
		"in a reflowed overload": {"A.java", fmt.Sprintf(java, line, ""), strings.ReplaceAll(fmt.Sprintf(java, line, ""), ",\n     ", ","), 1, true},
		"in another class":       {"a.php", "class A\n{\n  function f()\n  {\n»    g();\n", "class B\n{\n  function f()\n  {\n»    g();\n", 1, false},
		"under another's label":  {"a.c", "void a() {\nout:\n»  free(p);\n", "void b() {\nout:\n»  free(p);\n", 1, false},
		"under another's public": {"a.cc", "class A {\npublic:\n  void f() {\n»    g();\n", "class B {\npublic:\n  void f() {\n»    g();\n", 1, false},
		"in another routine":     {"a.sql", "CREATE FUNCTION a() AS $$\nBEGIN\n»  DELETE FROM t;\n", "CREATE FUNCTION b() AS $$\nBEGIN\n»  DELETE FROM t;\n", 1, false},
		"in another flat one":    {"a.sql", "create or alter proc a as\n»delete from t;\n", "create or alter proc b as\n»delete from t;\n", 1, false},
		"below a new routine":    {"a.sql", "create proc a as\n»delete from t;\n", "create proc b as\ndelete from t;\ncreate proc a as\n»delete from t;\n", 1, true},
		"under another key":      {"a.yaml", "a:\n»  b: c\n", "d:\n»  b: c\n", 1, false},
		"in another table":       {"a.toml", "[dev]\n»a = 1\n[prod]\n", "[dev]\n[prod]\n»a = 1\n", 1, false},
		"below a new table":      {"a.toml", "[dev]\n»a = 1\n", "[prod]\na = 1\n[dev] # Ours.\nb = [\n  [1]\n]\n»a = 1\n", 1, true},
		"in another element":     {"a.toml", "[[s]]\nname = 'a'\n»b = 1\n", "[[s]]\nname = 'c'\n»b = 1\n", 1, false},
		"in another's subtable":  {"a.toml", "[[s]]\nname = 'a'\n[s.env]\n»b = 1\n", "[[s]]\nname = 'c'\n[s.env]\n»b = 1\n", 1, false},
		"in another section":     {"a.ini", "[dev] ; Ours.\r\n»a = 1\r\n", "[prod] ; Ours.\r\n»a = 1\r\n", 1, false},
		"for other files":        {".editorconfig", "[*]\n»a = 1\n", "[*.go]\n»a = 1\n", 1, false},
		"below a shell's test":   {"a.sh", "[ -f a ]\n»run\n", "[ -f b ]\n»run\n", 1, true},
		"in another stage":       {"Dockerfile", "FROM x AS a\n»USER root\n", "FROM x AS b\n»USER root\n", 1, false},
		"in the last stage":      {"Dockerfile", "FROM x AS a\n»USER root\nFROM y\n", "FROM x AS a\nFROM y\n»USER root\n", 1, false},
		"on a newer image":       {"Dockerfile", "FROM x:1 AS a\n»USER root\n", "from --platform=p x:2 as a\n»USER root\n", 1, true},
		"in another test":        {"a.js", "it('a', () => {\n»  g()\n", "it('b', () => {\n»  g()\n", 1, false},
		"beside a new twin":      {"a.go", goFile, strings.Replace(goFile, "send()", "split(n)", 1), 1, false},
		"with another secret":    {".env", "»PASSWORD=one\n", "»PASSWORD=two\n", 1, false},
		"with another key":       {"a.txt", key, strings.Replace(key, "AAAA", "BBBB", 1), 1, false},
	} {
		_, first := marked(t, c.path, c.first, 1)
		if _, second := marked(t, c.path, c.second, c.lines); (first.Keys[0] == second.Keys[0]) != c.same {
			t.Errorf("%s: the sites are %v and %v", name, first, second)
		}
	}
}

func TestAMatchOfSeveralLinesGoesByThemAll(t *testing.T) {
	key := func(query, after string) string {
		text := "db.execute(\n" + query + "\n)\n" + after
		sites, err := added(t, "a.py", text).Sites(t.Context(), []report.Location{{Path: "a.py", StartLine: 1, EndLine: 3}})
		must(t, err)
		return sites[0].Keys[0]
	}
	if dismissed := key("a + B", ""); dismissed == key("a + user", "") || dismissed != key("    a + B", "more()\n") {
		t.Error("the site does not go by the text of the match")
	}
}

func TestACredentialFileGoesByItsContent(t *testing.T) {
	key := func(text string) string {
		sites, err := added(t, "a.p12", text).Sites(t.Context(), []report.Location{{Path: "a.p12"}})
		must(t, err)
		return sites[0].Keys[0]
	}
	if key("\x00fake") == key("\x00real") {
		t.Error("another key has the same site")
	}
}

func TestAFindingDoesNotMoveToALookalike(t *testing.T) {
	const (
		twice  = "def pay(n):\n    a()\n    go(n)\n    b()\n    c()\n»    go(n)\n    d()\n"
		beside = "def pay(n):\n»    go(n)\n    go(n)\n    b()\n"
		apart  = "def pay(n):\n    go(n)\ndef refund(n):\n»    go(n)\n"
	)
	for name, c := range map[string]struct {
		before, after string
		want          int
	}{
		"mended":                     {twice, "def pay(n):\n    a()\n    go(n)\n    b()\n    c()\n    stop(n)\n    d()\n", 0},
		"mended beside its twin":     {beside, "def pay(n):\n    stop(n)\n    go(n)\n    b()\n", 0},
		"its function is removed":    {apart, "def pay(n):\n    go(n)\n", 0},
		"mended apart from its twin": {apart, "def pay(n):\n    go(n)\ndef refund(n):\n    stop(n)\n", 0},
		"extracted":                  {apart, "def pay(n):\n    go(n)\ndef refund(n):\n    undo(n)\ndef undo(n):\n    go(n)\n", 6},
		"its function is renamed":    {apart, "def pay(n):\n    go(n)\ndef repay(n):\n    go(n)\n", 4},
		"only the twin is mended":    {twice, "def pay(n):\n    a()\n    stop(n)\n    b()\n    c()\n    go(n)\n    d()\n", 6},
		"the twin takes its place":   {twice, "\n\n\ndef pay(n):\n    a()\n    go(n)\n    b()\n    c()\n    go(n)\n    d()\n", 9},
		"moved in its function":      {twice, "def pay(n):\n    a()\n    go(n)\n    b()\n    c()\n    d()\n    e()\n    go(n)\n", 8},
		"either may be the one":      {twice, "def pay(n):\n    w()\n    x()\n    go(n)\n    y()\n    z()\n", 4},
	} {
		at, site := marked(t, "a.py", c.before, 1)
		now, stands, err := added(t, "a.py", c.after).FindQuote(t.Context(), at, site)
		if err != nil || stands != (c.want > 0) || stands && now.StartLine != c.want {
			t.Errorf("%s: %v, %v, %v", name, now, stands, err)
		}
	}
}

func TestAFindingStandsAsLongAsItsFaultyLine(t *testing.T) {
	at, site := marked(t, "a.py", "def pay(n):\n»    x = 1 / n\n    send(x)\n", 2)
	for text, want := range map[string]int{
		"def pay(n):\n    log()\n    x = 1/n  # noqa\n    post(x)\n":          3,
		"def renamed(n):\n    x = 1 / n\n    send(x)\n":                       2,
		"def pay(n):\n    x = 0\ndef other(n):\n    x = 1 / n\n    send(x)\n": 4,
		"def pay(n):\n    y = 0\ndef other(n):\n    send(x)\n":                0,
	} {
		now, stands, err := added(t, "a.py", text).FindQuote(t.Context(), at, site)
		if err != nil || stands != (want > 0) || stands && now.StartLine != want {
			t.Errorf("in %q: %v, %v, %v", text, now, stands, err)
		}
	}
}

func TestTwoKeysThatStartAlikeHaveTwoSites(t *testing.T) {
	keyOf := func(rest string) string {
		text := "-----BEGIN OPENSSH " + "PRIVATE KEY-----\nb3BlbnNzaC1rZXktdjEAAAAABG5vbmU\n" + rest + "\n-----END OPENSSH PRIVATE KEY-----\n"
		sites, err := added(t, "k.txt", text).Sites(t.Context(), []report.Location{at("k.txt", 2, 0, "")})
		must(t, err)
		return sites[0].Keys[0]
	}
	if keyOf("QyNTUxOQAAACB1") == keyOf("QyNTUxOQAAACB2") {
		t.Error("a dismissal of one would waive the other")
	}
}

func TestAFindingStandsHoweverItsLineWasMasked(t *testing.T) {
	change := added(t, "a.py", "import os\nos.system(\"mysql -pSup3rS3cret shop | psql postgres://app:s3cr3tpw@db/shop\")\n")
	for quote, want := range map[string]bool{
		`os.system("mysql -pSup3rS3cret shop | psql postgres://app:[masked:url-password]@db/shop")`: true,
		`os.system("mysql -pSup3rS3cret [masked] | psql postgres://app:s3cr3tpw@db/shop")`:          true,
		`os.system("[masked]")`: true,
		`os.popen("[masked]")`:  false,
		`[masked]`:              false,
	} {
		now, stands, err := change.FindQuote(t.Context(), at("a.py", 2, 0, quote), evidence.Site{})
		if err != nil || stands != want || stands && (now.StartLine != 2 || strings.Contains(now.Quote, "Sup3r")) {
			t.Errorf("%s: %v, %v, %v", quote, now, stands, err)
		}
	}
}

func TestAFindingStandsUntilItsCodeIsWhollyGone(t *testing.T) {
	const long, similar = "def f(u):\n»    log(1)\n    x = u.a\n    w = 2\n    run(x)\n", "def f(u):\n    os.system(v)\n»    os.system(u)\n"
	const divides = "def f(x):\n    w = 100 / v\n»    y = 100 / x\n"
	for _, c := range []struct {
		before      string
		lines       int
		after, want string
	}{
		{long, 4, "def f(u):\n    x = u.a\n    w = 2\n    run(x)\n", "    x = u.a\n    w = 2\n    run(x)"},
		{long, 4, "def f(u):\n    w = 2\n", ""},
		{similar, 1, "def f(u):\n    os.system(v)\n    rc = os.system(u)\n", "    rc = os.system(u)"},
		{similar, 1, "def f(u):\n    os.system(v)\n", ""},
		{divides, 1, "import a\ndef f(count):\n    w = 100 / v\n    ratio = 100 / count\n", "    ratio = 100 / count"},
		{divides, 1, "def f(x):\n    w = 100 / v\n", ""},
		{divides, 1, "def f(x):\n    w = 100 / v\ndef g(count):\n    ratio = 100 / count\n", ""},
		{"def f(x):\n»    run(x)\n", 1, "def f(line):\n    run(line)\n", "    run(line)"},
		{similar, 1, "def g(w):\n    os.system(w)\n", ""},
	} {
		at, site := marked(t, "a.py", c.before, c.lines)
		now, stands, err := added(t, "a.py", c.after).FindQuote(t.Context(), at, site)
		if err != nil || stands != (c.want != "") || stands && now.Quote != c.want {
			t.Errorf("in %q: %v, %v, %v", c.after, now, stands, err)
		}
	}
}

func TestAFindingFollowsItsLineToAnotherFile(t *testing.T) {
	const faulty, clean = "def pay(n):\n    go(n)\n", "def pay(n):\n    pass\n"
	change := func(a, b, c string) *evidence.Change {
		repo := testkit.NewRepo(t, testkit.Files{"a.py": "x = 1\n", "b.py": "x = 1\n", "c.py": "x = 1\n"}, testkit.Files{"a.py": a, "b.py": b, "c.py": c})
		commits, err := evidence.Resolve(t.Context(), t.TempDir(), evidence.Selection{Repository: repo.Dir, Commit: "HEAD"})
		must(t, err)
		change, err := commits.Diff(t.Context(), nil)
		must(t, err)
		return change
	}
	at := report.Location{Path: "a.py", StartLine: 2, Quote: "    go(n)"}
	sites, err := change(faulty, faulty, clean).Sites(t.Context(), []report.Location{at})
	must(t, err)
	for want, later := range map[string]*evidence.Change{
		"":     change(clean, faulty, clean),
		"b.py": change(clean, faulty+"    go(n)\n", clean),
		"c.py": change(clean, faulty, "def other(n):\n  go( n )  # moved\n"),
	} {
		if now, stands, err := later.FindQuote(t.Context(), at, sites[0]); err != nil || stands != (want != "") || stands && now.Path != want {
			t.Errorf("want %q: %v, %v, %v", want, now, stands, err)
		}
	}
}
