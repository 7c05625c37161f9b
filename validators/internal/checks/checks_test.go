package checks

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// An example is a change on which one check must fire, or must stay quiet.
type example struct {
	id    string
	fires bool
	text  string
	file  report.File
}

// examples reads testdata. A section is named "CHECK fires PATH" or "CHECK quiet PATH", and blank
// lines part its examples. "misses" is "quiet" for a real fault that the manual says is not seen.
// One that starts with @@ is a hunk from line 50, or with "top @@" from line 1; any other is a new file.
func examples(t testing.TB) []example {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil {
		t.Fatal(err)
	}
	invisible := strings.NewReplacer("<RLO>", "\u202e", "<LRI>", "\u2066", "<PDI>", "\u2069", "<CR>", "\r", "<MARK>", "<<<<<<<", "<ENDMARK>", ">>>>>>>", "<MASKED:", "[masked:")
	var all []example
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, section := range archive.Files {
			name := strings.Fields(section.Name)
			for text := range strings.SplitSeq(strings.TrimRight(invisible.Replace(string(section.Data)), "\n"), "\n\n") {
				all = append(all, example{name[0], name[1] == "fires", text, change(name[2], text+"\n")})
			}
		}
	}
	return all
}

func change(path, text string) report.File {
	file := sdk.NewFile(path, text)
	file.HeadText, file.Language, file.Test = "", language.Of(path), language.IsTest(path)
	if hunks := strings.Split(text, "@@\n"); hunks[0] == "" || hunks[0] == "top " {
		file.Status, file.Hunks = report.Modified, nil
		for i, hunk := range hunks[1:] {
			file.Hunks = append(file.Hunks, report.Hunk{OldStart: 50 * (i + 1), NewStart: 50 * (i + 1), Text: hunk})
		}
		if hunks[0] != "" {
			file.Hunks[0].OldStart, file.Hunks[0].NewStart = 1, 1
		}
	}
	if text == "(a credential file)\n" {
		file.Language, file.Hunks = sdk.Credential, nil
	}
	return file
}

// File runs the checks as the host would, which serves the file's HeadText. Without one, its tree is of what the hunks show.
func File(file report.File, rules []report.Rule) []report.Signal {
	whole, isWhole := cmp.Or(file.HeadText, shownText(file)), file.HeadText != ""
	file.HeadText = ""
	signals, err := Check(&sdk.Call{Rules: rules, Resolve: func(ref string) (sdk.Answer, bool) {
		kind, rest, _ := strings.Cut(ref, ":")
		name, path, answer := file.Language, file.Path, sdk.Answer{Text: whole}
		if kind == "parse" {
			path = ""
			name, answer.Text, _ = strings.Cut(rest, ":")
		}
		if kind == "base" {
			return sdk.Answer{Error: "the example has no base"}, true
		}
		if kind != "head" {
			answer.Tree = parse(name, path, answer.Text, &answer.Error)
		} else if !isWhole {
			answer.Error = "the example has only hunks"
		}
		return answer, true
	}}, file)
	if err != nil {
		panic(err)
	}
	return signals
}

func parse(language, path, text string, failure *string) string {
	tree, err := syntax.Compact(language, path, text)
	if err != nil {
		*failure = err.Error()
	}
	return tree
}

func shownText(file report.File) string {
	var lines []string
	for _, hunk := range file.Hunks {
		for line := range sdk.Lines(hunk) {
			if line.Mark != '-' {
				lines = append(append(lines, make([]string, max(line.Number-1-len(lines), 0))...), line.Text+"\n")
			}
		}
	}
	for i := range lines {
		lines[i] = cmp.Or(lines[i], "\n")
	}
	return strings.Join(lines, "")
}

func count(id string, signals []report.Signal) int {
	return len(slices.DeleteFunc(signals, func(signal report.Signal) bool { return signal.RuleID != id }))
}

func TestExamples(t *testing.T) {
	for _, e := range examples(t) {
		want := map[bool]int{true: 1}[e.fires]
		if got := count(e.id, File(e.file, nil)); got != want {
			t.Errorf("%s gave %d signals, want %d, in %s:\n%s", e.id, got, want, e.file.Path, e.text)
		}
		crlf := e.file
		crlf.Hunks = slices.Clone(crlf.Hunks)
		for i := range crlf.Hunks {
			crlf.Hunks[i].Text = strings.ReplaceAll(crlf.Hunks[i].Text, "\n", "\r\n")
		}
		if !reflect.DeepEqual(File(crlf, nil), File(e.file, nil)) {
			t.Errorf("CRLF changes the signals of:\n%s", e.text)
		}
	}
}

func TestEveryCheckHasExamplesOfBothKinds(t *testing.T) {
	missing := map[string]bool{}
	for _, c := range allChecks() {
		missing[c.id+" fires"], missing[c.id+" quiet"] = true, true
	}
	for _, e := range examples(t) {
		name := e.id + map[bool]string{true: " fires", false: " quiet"}[e.fires]
		if _, known := missing[name]; !known {
			t.Errorf("an example names %s, which is no check", e.id)
		}
		missing[name] = false
	}
	for name, isMissing := range missing {
		if isMissing {
			t.Errorf("no example in which %s", name)
		}
	}
}

// A pattern that no example needs is either untested or dead.
func TestEveryPatternIsNeeded(t *testing.T) {
	all := examples(t)
	triggers()
	for _, c := range allChecks() {
		for i := range c.patterns {
			p := &c.patterns[i]
			in := p.in
			p.in = 0
			if !slices.ContainsFunc(all, func(e example) bool { return e.id == c.id && e.fires && count(c.id, File(e.file, nil)) == 0 }) {
				t.Errorf("%s: no example needs the pattern on %q", c.id, p.on)
			}
			p.in = in
		}
	}
}

func TestCommentsAndStringsAreNoSignal(t *testing.T) {
	wrappers := map[string][]string{
		"go":         {"/*\n%s\n*/", "var s = `\n%s\n`"},
		"python":     {"'''\n%s\n'''"},
		"ruby":       {"=begin\n%s\n=end", "s = <<~'TEXT'\n%s\nTEXT"},
		"typescript": {"/*\n%s\n*/"},
		"java":       {"/*\n%s\n*/", "String s = \"\"\"\n%s\n\"\"\";"},
		"shell":      {"cat <<'TEXT'\n%s\nTEXT"},
	}
	// These are about the text itself, or about what a string holds.
	seesText := []string{"secret", "possible-secret", "bidi-control", "sql-from-string", "credential-file"}
	for _, e := range examples(t) {
		if !e.fires || e.file.Status != report.Added || slices.Contains(seesText, e.id) || strings.Contains(e.text, "`") ||
			strings.HasSuffix(e.file.Path, ".erb") {
			continue
		}
		for _, wrapper := range wrappers[e.file.Language] {
			text := fmt.Sprintf(wrapper, e.text)
			if count(e.id, File(change(e.file.Path, text), nil)) > 0 {
				t.Errorf("%s fires on:\n%s", e.id, text)
			}
		}
	}
}

func TestWholeFileSettlesWhereAHunkStarts(t *testing.T) {
	file := change("app.py", "@@\n to stop here:\n+breakpoint()\n and so on\n")
	if signals := File(file, nil); len(signals) != 1 || signals[0].Line != 51 {
		t.Fatalf("with no quote in view the hunk should count as code, got %v", signals)
	}
	const hunk = "to stop here:\nbreakpoint()\nand so on\n"
	file.HeadText = `"""` + strings.Repeat("\n", 49) + hunk + "\"\"\"\nbreakpoint()\n"
	if signals := File(file, nil); len(signals) != 0 {
		t.Errorf("in a docstring, and on a line that was not added: %v", signals)
	}
	file.HeadText = strings.Repeat("\n", 49) + hunk
	if signals := File(file, nil); len(signals) != 1 || signals[0].Line != 51 {
		t.Errorf("in code: %v", signals)
	}
}

func TestLineAndLevel(t *testing.T) {
	for _, tc := range []struct {
		path, text string
		side       report.Side
		line       int
		level      report.Level
	}{
		{"a.py", "@@\n try:\n     go()\n except Exception:\n-    raise\n+    pass\n", report.Head, 53, report.Warning},
		{"a.py", "try:\n    file.close()\nexcept Exception:\n    pass\n", report.Head, 3, report.Notice},
		{"a.py", "@@\n-x = pickle.load(f)\n+y = pickle.load(f)\n", report.Head, 50, report.Notice},
		{"a.py", "@@\n-x = json.load(f)\n+x = pickle.load(f)\n", report.Head, 50, report.Warning},
		{"a.py", "@@\n-key = '[masked:jwt]'\n+key = '[masked:jwt]'\n", report.Head, 50, report.Warning},
		{"a.py", "x = pickle.load(f)  # nosec\n", report.Head, 1, report.Notice},
		{"a.py", "breakpoint()  # noqa: T100\n", report.Head, 1, report.Error},
		{"test_a.py", "class B(A):\n    def test_a(self):\n        pytest.skip('not for B')\n", report.Head, 3, report.Notice},
		{"a.js", "try {\n  return native();\n} catch {}\nreturn polyfill();\n", report.Head, 3, report.Notice},
		{"a.js", "function f() {\n  try {\n    return load();\n  } catch {}\n}\n", report.Head, 4, report.Warning},
		{"test_a.py", "@@\n-    tax = cart.tax()\n-    assert tax == 1\n", report.Base, 51, report.Notice},
		{"a.js", "alert(\"\ufffd\u0094\\\"); debugger;\n", report.Head, 1, report.Error}, // Shift-JIS.
		{"a.js", "alert(\"caf\ufffd\\\"\"); debugger;\n", report.Head, 1, report.Error},  // Latin-1.
		{"a.py", "\"\"\"\ufffd\\\"\"\"\nbreakpoint()\n\"\"\"x\"\"\"\n", report.Head, 2, report.Error},
		{"a.html", "<p>\ndebugger;\u202a</p>\n<script>\ndebugger;\n</script>\n", report.Head, 4, report.Error},
		{"a.js", strings.Repeat("a();", 300) + "debugger;\n", report.Head, 1, report.Error},
		{".github/workflows/a.yml", "- run: echo " + strings.Repeat("pad ", 9000) + "${{ github.event.issue.title }}\n", report.Head, 1, report.Error},
		{".github/workflows/a.yml", "- run: echo ${{ github.event.issue.title }} #" + strings.Repeat(" ", 9000) + "\n", report.Head, 1, report.Error},
		{"a_test.go", "@@\n \tgot := f()\n+\t_ = got\n-\tassert.Equal(t, 1, got)\n }\n", report.Base, 51, report.Warning},
		{"a.go", "x := 1\nkey := \"[masked:github-token]\"\n", report.Head, 2, report.Error},
		{"a_test.go", "key := \"[masked:github-token]\"\n", report.Head, 1, report.Error},
		{"a_test.go", "key := \"[masked:private-key]\"\n", report.Head, 1, report.Warning},
		{".env", "(a credential file)\n", "", 0, report.Error},
		{".env.development", "(a credential file)\n", "", 0, report.Warning},
		{"examples/server/.env", "(a credential file)\n", "", 0, report.Warning},
		{"certs/ca.pem", "(a credential file)\n", "", 0, report.Warning},
		{"certs/privkey.pem", "(a credential file)\n", "", 0, report.Error},
		{"testdata/server.key", "(a credential file)\n", "", 0, report.Warning},
	} {
		signals := File(change(tc.path, tc.text), nil)
		if len(signals) != 1 || signals[0].Side != tc.side || signals[0].Line != tc.line || signals[0].Level != tc.level {
			t.Errorf("%s: got %v, want one %s on %s line %d", tc.path, signals, tc.level, tc.side, tc.line)
		}
	}
}

func TestAHabitWarnsThreeTimesInAFile(t *testing.T) {
	var levels []report.Level
	for _, signal := range File(change("a.rb", strings.Repeat("save rescue nil\n", 4)), nil) {
		levels = append(levels, signal.Level)
	}
	if want := []report.Level{report.Warning, report.Warning, report.Warning, report.Notice}; !slices.Equal(levels, want) {
		t.Errorf("got %v, want %v", levels, want)
	}
}

func TestDocsListEveryCheck(t *testing.T) {
	var table strings.Builder
	table.WriteString("<!-- The first table is generated by go test ./validators/internal/checks -update. -->\n\n# The built-in checks\n\n" +
		"[checks.md](checks.md) says how they decide.\n\n| Check | Level | Files | Message |\n|---|---|---|---|\n")
	for _, c := range allChecks() {
		fmt.Fprintf(&table, "| `%s` | %s | %s | %s |\n", c.id, c.level, filesOf(c), c.message)
	}
	page := filepath.Join(testkit.Root(), "docs", "reference", "check-list.md")
	written, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	_, sections, _ := strings.Cut(string(written), "\n## ")
	testkit.Golden(t, page, table.String()+"\n## "+sections)
}

func filesOf(c *check) string {
	var in languages
	for _, p := range c.patterns {
		in |= p.in
	}
	if in == 0 && c.scope == onlyTests {
		in = programs
	}
	if c == &scriptInjection {
		in = workflow
	}
	var names []string
	for i, name := range []string{"Go", "Python", "Ruby", "TS/JS", "Java", "Kotlin", "Swift", "shell", "Docker, Make", "YAML", "workflows", "XML", "C, C++", "PHP"} {
		if in&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	if in == 0 || in == anyFile {
		names = []string{"all"}
	}
	return strings.Join(names, ", ") + []string{everywhere: "", outsideTests: "; not tests", onlyTests: "; only tests", milderInTests: "; a warning in tests",
		keysMilderInTests: "; for a private key, a warning in tests"}[c.scope]
}

func FuzzFile(f *testing.F) {
	for _, e := range examples(f) {
		f.Add(e.file.Path, e.text)
	}
	f.Fuzz(func(t *testing.T, path, text string) {
		// A hunk may start or end anywhere in the code.
		for _, part := range []string{text, text[:len(text)/2], text[len(text)/2:]} {
			for _, start := range []int{1, 50} {
				file := change(path, "+"+part)
				file.Hunks = sdk.NewFile(path, part).Hunks
				file.Hunks[0].NewStart = start
				for _, signal := range File(file, nil) {
					if signal.Line < start || signal.Line > start+strings.Count(part, "\n") {
						t.Errorf("%v lies outside the hunk", signal)
					}
				}
			}
		}
	})
}

func TestAHunkThatStartsAtAStringsEndHidesNoCode(t *testing.T) {
	file := change("a.py", "@@\n \"\"\"\n+breakpoint()\n")
	file.HeadText = `"""` + strings.Repeat("Text.\n", 49) + "\"\"\"\nbreakpoint()\n"
	if signals := File(file, nil); len(signals) != 1 || signals[0].Line != 51 {
		t.Errorf("got %v, want one signal on line 51", signals)
	}
}

func TestAnEditedVariableThatAnOldScriptPastesIsAnInjection(t *testing.T) {
	const added = "  T: ${{ github.event.issue.title }}\n"
	for step, fires := range map[string]bool{
		`run: echo "${{ env.T }}"`: true, `run: echo "$T" "${{ env.TT }}"`: false, `name: ${{ env.T }}`: false,
		"run: echo ${{ env.T }}\n    env:\n      T: fixed": false,
	} {
		file := change(".github/workflows/a.yml", "top @@\n env:\n-  T: fixed\n+"+added)
		file.HeadText = "env:\n" + added + "steps:\n" + strings.Repeat("  - run: make\n", 9) + "  - " + step + "\n"
		if got := File(file, nil); (len(got) > 0) != fires || fires && (len(got) != 1 || got[0].Line != 2 || got[0].RuleID != "workflow-script-injection") {
			t.Errorf("%s: got %+v", step, got)
		}
	}
}
