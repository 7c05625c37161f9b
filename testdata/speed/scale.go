//go:build linux

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/testdata/reportgen"
)

// timing is one command or tool at one size.
type timing struct {
	name string
	sample
}

// growth times the commands and the tools at the usual size and at ten times that.
func (l *lab) growth(only *regexp.Regexp) {
	fmt.Println("| Command or tool | Usual | Ten times | Time grows | Processor time grows |\n|---|---|---|---|---|")
	compare := func(suffix string, usual, large []timing) {
		for i, t := range usual {
			fmt.Printf("| `%s`%s | %s | %s | %.1f× | %.1f× |\n", t.name, suffix, t.sample, large[i].sample,
				float64(large[i].wall)/float64(t.wall), float64(large[i].busy)/float64(max(t.busy, 1)))
		}
	}
	if only.MatchString("commands") || only.MatchString("tools") {
		compare("", l.everything(1, only), l.everything(10, only))
	}
	if only.MatchString("findings") {
		usual := l.withFindings(5000, 3)
		compare(", ten times the files", usual, l.withFindings(50_000, 3))
		compare(", ten times the findings", usual, l.withFindings(5000, 30))
	}
}

// everything works on 500 changed files among 5,000, 100,000 test cases and 1,000 stored reviews, each times scale.
func (l *lab) everything(scale int, only *regexp.Regexp) (timings []timing) {
	l.dir = l.generate(5000*scale, 500*scale)
	data := l.folder()
	server := serve(l.qaOrch(data, "mcp", "--allow-writes"))
	defer server.close()
	server.fill(1000 * scale)
	timings = append(timings, l.imports(data, "JUnit", reportgen.Run.JUnit, scale))
	if only.MatchString("commands") {
		timings = append(timings, l.imports(data, "go", reportgen.Run.GoTest, scale))
		timings = append(timings, l.everyCommand(data, server, scale)...)
	}
	if only.MatchString("tools") {
		timings = append(timings, server.everyTool()...)
	}
	return timings
}

// imports records three runs in a cycle.
func (l *lab) imports(data, cycle string, format func(reportgen.Run, io.Writer) error, scale int) timing {
	var samples []sample
	for number := range 3 {
		file := l.writeReport(func(w io.Writer) error { return format(reportgen.Run{Tests: 100_000 * scale, Number: number + 1}, w) })
		samples = append(samples, measure(l.qaOrch(data, "tests", "import", file, "--cycle", cycle)))
		check(os.Remove(file))
	}
	return timing{"tests import (" + cycle + ")", median(samples)}
}

func (l *lab) everyCommand(data string, server *server, scale int) (timings []timing) {
	file, ids, failing := filepath.Join(data, "review.json"), server.runIDs(), server.firstFailing()
	measure(l.qaOrch(data, "review", "--commit", "HEAD", "--output", file))
	fill := strings.NewReplacer("FILE", file, "RUN", ids[0], "EARLIER", ids[1], "MODEL", must(os.Executable()),
		"TEST", failing.FullName, "MESSAGE", failing.Message, "REPORT", l.writeReport(reportgen.Run{Tests: 100_000 * scale}.JUnit))
	for _, command := range []string{
		"review --commit HEAD", "review --uncommitted", "review --commit HEAD --dry-run --max-prompt-bytes 999999999",
		"review --commit HEAD --max-prompt-bytes 999999999 --no-cache --executor command -- MODEL model 0s",
		"verify FILE", "reviews list", "reviews show last", "reviews show last --format html", "reviews show last --format sarif", "reviews prune",
		"evidence pack --commit HEAD", "evidence discover --commit HEAD", "repo profile --no-cache", "repo audit-tests", "profile list",
		"tests failing --cycle JUnit", "tests flaky --cycle JUnit", "tests health --cycle JUnit", "tests runs --cycle JUnit", "tests cycles",
		"tests failing --cycle JUnit --format html", "tests flaky --cycle JUnit --suggest", "tests history --cycle JUnit TEST",
		"tests mark --cycle JUnit --cause flaky --message MESSAGE", "tests run --cycle run --report FILE.xml -- cp REPORT FILE.xml",
		"tests export --output FILE.history", "tests show RUN", "tests compare EARLIER RUN", "tests prune --keep 1 --dry-run",
		"evidence read --commit HEAD def:price1of30 uses:price1of30", "evidence read --commit HEAD log:area0/part0/file0.go:3-8",
		"evidence read --commit HEAD files:*.go", "rules scan --language python --match price1of30($A)", "config show", "doctor",
	} {
		check(os.RemoveAll(filepath.Join(data, "cache", "results"))) // Kept results would hide how the work grows.
		name := strings.NewReplacer(" --commit HEAD", "", " --max-prompt-bytes 999999999", "", " -- MODEL model 0s", "", ".history", "").Replace(command)
		timings = append(timings, timing{name, measure(l.qaOrch(data, lists.Map(strings.Fields(command), fill.Replace)...))})
	}
	return timings
}

// generate makes a repository of Go, Python and TypeScript files that call each other. Its last commit edits some of them.
func (l *lab) generate(files, changed int) string {
	dir := l.folder()
	git(dir, "init", "--quiet", "--initial-branch", "main")
	cmd := exec.Command("git", "-C", dir, "fast-import", "--quiet")
	pipe := must(cmd.StdinPipe())
	check(cmd.Start())
	stream := bufio.NewWriter(pipe)
	for version, step := range []int{1, files / changed} {
		fmt.Fprint(stream, "commit refs/heads/main\ncommitter T <t@example.com> 0 +0000\ndata 0\n")
		for i := 0; i < files; i += step {
			path, text := sourceFile(i, version)
			fmt.Fprintf(stream, "M 100644 inline %s\ndata %d\n%s\n", path, len(text), text)
		}
	}
	check(stream.Flush())
	check(pipe.Close())
	check(cmd.Wait())
	git(dir, "reset", "--quiet", "--hard")
	return dir
}

func sourceFile(i, version int) (path, text string) {
	language := []struct{ extension, opening, function string }{
		{".go", "package shop\n", "\nfunc %s(total int) int {\n\tif total > %d {\n\t\treturn %s(total - 1)\n\t}\n\treturn total\n}\n"},
		{".py", "import shop\n", "\ndef %s(total):\n    if total > %d:\n        return %s(total - 1)\n    return total\n"},
		{".ts", "", "\nexport function %s(total: number) {\n  if (total > %d) {\n    return %s(total - 1);\n  }\n  return total;\n}\n"},
	}[i%3]
	var source strings.Builder
	source.WriteString(language.opening)
	for f := range 20 {
		fmt.Fprintf(&source, language.function, fmt.Sprintf("price%dof%d", f, i), f+version*max(0, 1-f%7), fmt.Sprintf("price%dof%d", f, i+3))
	}
	return fmt.Sprintf("area%d/part%d/file%d%s", i/1000, i/50, i, language.extension), source.String()
}
