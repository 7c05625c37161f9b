package testreport

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

func isGoTest(head []byte) bool {
	for line := range bytes.Lines(head) {
		if line[0] == '{' && bytes.Contains(line[:min(len(line), 1000)], []byte(`"Action":`)) {
			return true
		}
	}
	return false
}

// goEvent is one line of go test -json.
type goEvent struct {
	Action, Package, Test, Output, ImportPath, FailedBuild string
	Elapsed                                                float64
}

// isGoFraming says whether a line only announces what another event says. Half of a stream's lines do.
// The pattern cannot match inside a string, where its quotes would be escaped.
func isGoFraming(line []byte) bool {
	_, output, _ := bytes.Cut(line, []byte(`Output":"`))
	return bytes.HasSuffix(output, []byte("\"}\n")) &&
		(bytes.HasPrefix(output, []byte("=== RUN ")) || bytes.HasPrefix(output, []byte("--- PASS: ")) ||
			bytes.HasPrefix(output, []byte("=== PAUSE ")) || bytes.HasPrefix(output, []byte("=== CONT ")))
}

// decode replaces the event with a line's, and says whether that is one.
func (event *goEvent) decode(line []byte) bool {
	*event = goEvent{}
	return json.Unmarshal(line, event, lenient) == nil && event.Action != ""
}

// goPackage follows one package through the stream, in which packages interleave.
type goPackage struct {
	group *Group
	// running holds the output of each test that has not ended.
	running map[string]*excerpt
	output  excerpt
	// silent is a failed test that printed nothing, as long as only its parents have ended since.
	silent *Case
	// crashedIn is the test that took the current invocation down.
	crashedIn string
	// open and failed are about the current invocation.
	open, failed bool
	// retried is nil in the first invocation. Later it holds the tests seen, to tell -count from a retry.
	retried map[string]bool
}

type goReader struct {
	*parser
	packages map[string]*goPackage
	// builds holds compiler output by import path, and under "" the lines that are not JSON.
	builds map[string]*excerpt
	// buildFailed holds from a failed build until a package reports it.
	buildFailed bool
	echo        *goEcho
}

func (p *parser) readGoTest(echo *goEcho) error {
	p.report.Format = "gotest-json"
	r := goReader{parser: p, echo: echo, packages: map[string]*goPackage{}, builds: map[string]*excerpt{}}
	event := &goEvent{}
	err := p.eachLine(func(line []byte) {
		if !echo.wantsFraming() && isGoFraming(line) {
			return
		}
		if event.decode(line) {
			echo.event(event, line)
			r.apply(event)
		} else {
			echo.print(line)
			r.stray(string(line))
		}
	})
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(r.packages)) {
		if pkg := r.packages[name]; pkg.open && r.abandon(pkg) {
			r.endPackage(pkg, Failed, "")
		} else if pkg.open {
			p.report.Truncated = fmt.Sprintf("the stream ends before the result of package %q", name)
		}
	}
	if echo.flush(); r.buildFailed {
		p.alarm("a build failed")
	}
	return nil
}

func (r *goReader) apply(event *goEvent) {
	switch {
	case event.Action == "build-output":
		r.build(event.ImportPath).write(event.Output)
	case event.Action == "build-fail":
		r.buildFailed = true
	case event.Test == "":
		r.applyToPackage(r.pkg(event.Package), event)
	default:
		r.applyToTest(r.pkg(event.Package), event)
	}
}

func (r *goReader) build(importPath string) *excerpt {
	if r.builds[importPath] == nil {
		r.builds[importPath] = &excerpt{}
	}
	return r.builds[importPath]
}

func (r *goReader) pkg(name string) *goPackage {
	pkg := r.packages[name]
	if pkg == nil {
		pkg = &goPackage{group: r.group(Group{Class: plain(name), Runner: GoTest}), running: map[string]*excerpt{}}
		r.packages[name] = pkg
	}
	return pkg
}

func (r *goReader) applyToTest(pkg *goPackage, event *goEvent) {
	status := goStatus(event.Action)
	if pkg.running[event.Test] == nil {
		if status == Absent && event.Action != "run" {
			pkg.output.write(event.Output) // Such as a panic after the test has ended.
			return
		}
		pkg.running[event.Test], pkg.open = &excerpt{}, true
		if len(pkg.running) > r.casesLeft || len(r.packages) > maxCases {
			r.overflow()
		}
	}
	pkg.running[event.Test].write(event.Output)
	if status != Absent {
		r.end(pkg, event.Test, Case{Status: status, Duration: seconds(event.Elapsed)})
	}
}

func (r *goReader) end(pkg *goPackage, name string, c Case) {
	c.Group, c.Name = pkg.group, plain(name)
	if pkg.retried != nil {
		c.Retry, pkg.retried[c.Name] = !pkg.retried[c.Name], true
	}
	if c.Status.Failing() {
		c.Failure, pkg.failed = r.goFailure(pkg, pkg.running[name].String()), true
	}
	if c.Status == Errored && !strings.HasPrefix(c.Failure.Message, "panic: ") {
		c.Failure.Message = "the test never ended"
	}
	if c.Status == Errored || c.Status == Failed && hasGoPanic(c.Failure.Trace) {
		pkg.crashedIn = cmp.Or(pkg.crashedIn, c.Name)
	}
	pkg.placePanic(c)
	r.add(c)
	delete(pkg.running, name)
}

// hasGoPanic says whether the runtime printed a panic. What a test logs is indented.
func hasGoPanic(output string) bool {
	return plaintext.Holds("\n"+output, "\npanic: ", "\nfatal error: ") && strings.Contains(output, "\ngoroutine ")
}

// placePanic gives a subtest the panic that go test prints under its top-level test.
func (pkg *goPackage) placePanic(c Case) {
	isParent := pkg.silent != nil && strings.HasPrefix(pkg.silent.Name, c.Name+"/")
	switch {
	case c.Failure == nil:
		pkg.silent = nil
	case isParent && strings.HasPrefix(c.Failure.Message, "panic: "):
		*pkg.silent.Failure, *c.Failure = *c.Failure, Failure{}
		pkg.silent = nil
	case !isParent && c.Failure.Message == "":
		pkg.silent = new(c)
	}
}

// goFailure puts the package before a bare file name, which is how the testing package gives it.
func (r *goReader) goFailure(pkg *goPackage, output string) *Failure {
	failure := r.failure(pkg.group, "", output)
	if failure.File != "" && !strings.Contains(failure.File, "/") {
		failure.File = path.Join(pkg.group.Class, failure.File)
	}
	return failure
}

func (r *goReader) applyToPackage(pkg *goPackage, event *goEvent) {
	pkg.output.write(event.Output)
	r.report.Replayed = r.report.Replayed || strings.HasPrefix(event.Output, "ok") && strings.Contains(event.Output, "\t(cached)")
	status := goStatus(event.Action)
	if event.Action == "start" {
		if pkg.open { // The earlier invocation was killed.
			r.endPackage(pkg, Failed, "the package never ended")
		}
		pkg.open = true
	}
	if status == Absent {
		return
	}
	r.report.Duration += seconds(event.Elapsed)
	compilerOutput := ""
	if event.FailedBuild != "" {
		compilerOutput = r.build(event.FailedBuild).String()
		r.buildFailed = false
	}
	r.endPackage(pkg, status, compilerOutput)
}

func (r *goReader) endPackage(pkg *goPackage, status Status, cause string) {
	if r.abandon(pkg); status == Failed && !pkg.failed {
		failure := r.goFailure(pkg, cause+pkg.output.String())
		failure.Message = cmp.Or(failure.Message, "the package failed outside any test")
		r.add(Case{Group: pkg.group, Name: "[package]", Status: Errored, Synthetic: true, Failure: failure})
	}
	if pkg.crashedIn != "" {
		r.alarm("the tests of %s crashed in %s, so any after it never ran", pkg.group.Class, pkg.crashedIn)
	}
	pkg.open, pkg.failed, pkg.crashedIn, pkg.retried = false, false, "", map[string]bool{}
	pkg.output.reset()
}

// abandon records the tests that never ended, and says whether there were any.
func (r *goReader) abandon(pkg *goPackage) (found bool) {
	for _, name := range slices.Sorted(maps.Keys(pkg.running)) {
		// A benchmark that passes has no closing event.
		if strings.HasPrefix(name, "Benchmark") && !strings.Contains(pkg.running[name].String(), "\npanic: ") {
			delete(pkg.running, name)
			continue
		}
		r.end(pkg, name, Case{Status: Errored})
		found = true
	}
	return found
}

// stray reads a line that is not an event. Before Go 1.24, a failed build was told only in such lines.
func (r *goReader) stray(line string) {
	text := strings.TrimSpace(line)
	switch fields := strings.Fields(text); {
	case plaintext.StartsWith(text, `{"Time"`, `{"Action"`, `{"ImportPath"`) || plaintext.StartsWith(text, "{") && line[len(line)-1] != '\n':
		r.report.Truncated = "an event is cut short; the runner may have been stopped while writing it"
	case len(fields) == 4 && fields[0] == "FAIL" && fields[3] == "failed]":
		r.endPackage(r.pkg(fields[1]), Failed, r.build("").String()+fields[2][1:]+" failed\n")
		r.build("").reset()
	default:
		r.build("").write(line)
	}
}

func goStatus(action string) Status {
	switch action {
	case "pass":
		return Passed
	case "fail":
		return Failed
	case "skip":
		return Skipped
	}
	return Absent
}
