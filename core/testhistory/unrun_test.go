package testhistory

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// goReport writes a report from words such as "a.TestOne:pass", of a package, a test and its action.
func (f *fixture) goReport(results string) string {
	var report strings.Builder
	for result := range strings.FieldsSeq(results) {
		pkg, rest, _ := strings.Cut(result, ".")
		test, action, _ := strings.Cut(rest, ":")
		fmt.Fprintf(&report, `{"Action":"run","Package":"mill/%s","Test":%q}`+"\n"+`{"Action":%q,"Package":"mill/%[1]s","Test":%[2]q}`+"\n", pkg, test, action)
		fmt.Fprintf(&report, `{"Action":%q,"Package":"mill/%s"}`+"\n", action, pkg)
	}
	return f.file(report.String())
}

// jestReport writes a report of one file from parts such as "mill/turns:passed", of a block, a title and its status.
func (f *fixture) jestReport(results string) string {
	var tests []string
	for result := range strings.SplitSeq(results, ",") {
		block, rest, _ := strings.Cut(result, "/")
		title, status, _ := strings.Cut(rest, ":")
		tests = append(tests, fmt.Sprintf(`{"ancestorTitles":[%q],"title":%q,"status":%q}`, block, title, status))
	}
	return f.file(fmt.Sprintf(`{"numTotalTestSuites":1,"success":%t,"wasInterrupted":false,"testResults":[{"name":"mill.test.js","assertionResults":[%s]}]}`,
		!strings.Contains(results, ":failed"), strings.Join(tests, ",")))
}

// classReport writes pytest's report from words such as "A.x:F", of a class, a method and its result. "-" skips the module.
func (f *fixture) classReport(results string) string {
	var report strings.Builder
	for result := range strings.FieldsSeq(results) {
		class, rest, _ := strings.Cut(result, ".")
		name, status, _ := strings.Cut(rest, ":")
		if class = "tests.test_mill." + class; result == "-" {
			class, name, status = "", "tests.test_mill", "S"
		}
		fmt.Fprintf(&report, `<testcase classname=%q name=%q>%s</testcase>`, class, name, map[string]string{"F": "<failure/>", "S": "<skipped/>"}[status])
	}
	return f.file(`<testsuite name="pytest"><testcase classname="tests.test_other" name="c"/>` + report.String() + "</testsuite>")
}

func TestANewBranchAnswersForTheFailuresOfItsCommit(t *testing.T) {
	f := newFixtureIn(t, testkit.NewRepo(t, testkit.Files{"tests/test_mill.py": "def a(): pass\ndef b(): pass\n"}))
	f.record("a:P b:F", Origin{})
	f.repo.Git("switch", "-c", "topic")
	f.record("a:P", Origin{})
	equal(t, f.failing().Gate, Incomplete)
	f.record("a:P b:P", Origin{})
	equal(t, f.failing().Gate, Passed)
}

func TestABrokenTestThatIsLeftOutStopsTheGateUntilItIsGone(t *testing.T) {
	type suite struct {
		file, source, broken string
		report               func(*fixture, string) string
	}
	python := suite{"tests/test_mill.py", "def a(): pass\ndef b(): pass\n", "a:P b:F", (*fixture).junit}
	table := suite{python.file, python.source, "a:P b[1]:P b[2]:F", python.report}
	golang := suite{"b/b_test.go", "package b\nfunc TestB(t *testing.T) {}\n", "a.TestA:pass b.TestB:fail", (*fixture).goReport}
	subtest := suite{golang.file, golang.source, "a.TestA:pass b.TestB/one:fail b.TestB:fail", golang.report}
	const classB = "class B:\n  def x(self): pass\n"
	classes := suite{python.file, "class A:\n  def x(self): pass\n" + classB, "A.x:F B.x:P", (*fixture).classReport}
	jest := suite{"mill.test.js", "describe('mill', () => { it('turns', f); it('grinds corn', f) })\n", "mill/turns:passed,mill/grinds corn:failed", (*fixture).jestReport}
	for name, c := range map[string]struct {
		suite
		edited, results string
		want            Outcome
	}{
		"left out":             {python, "", "a:P", Incomplete},
		"edited and left out":  {python, "def a(): pass\ndef b(): return\n", "a:P", Incomplete},
		"mended":               {python, "", "b:P", Passed},
		"skipped":              {python, "", "a:P b:S", Passed},
		"deleted":              {python, "def a(b): pass\n", "a:P", Passed},
		"commented out":        {python, "def a(): pass\n# def b(): pass\n", "a:P", Passed},
		"renamed":              {python, "def a(): pass\ndef b_too(): pass\n", "a:P b_too:P", Passed},
		"table left out":       {table, "", "a:P", Incomplete},
		"case deleted":         {table, "", "a:P b[1]:P", Passed},
		"package left out":     {golang, "", "a.TestA:pass", Incomplete},
		"package emptied":      {golang, "package b\n", "a.TestA:pass", Passed},
		"module renamed":       {golang, "", "a.TestA:pass v2/b.TestB:pass", Passed},
		"never built":          {golang, "//go:build ignore\n\n" + golang.source, "a.TestA:pass", Passed},
		"behind a build tag":   {golang, "//go:build slow\n\n" + golang.source, "a.TestA:pass", Incomplete},
		"parent skipped":       {subtest, "", "a.TestA:pass b.TestB:skip", Passed},
		"module skipped":       {classes, "", "-", Passed},
		"class left out":       {classes, "", "B.x:P", Incomplete},
		"method deleted":       {classes, "class A: pass\n" + classB, "B.x:P", Passed},
		"class made a base":    {classes, "", "B.x:P C.x:P", Passed},
		"renamed and skipped":  {jest, "it('turns', f); it.skip('grinds corn', f)\n", "mill/turns:passed,wheel/grinds corn:pending", Passed},
		"another test skipped": {jest, "", "mill/turns:passed,/idles:pending", Incomplete},
		"filtered":             {jest, "", "mill/turns:passed,mill/grinds corn:pending", Incomplete},
		"skipped in the file":  {jest, "it('turns', f); it.skip('grinds corn', f)\n", "mill/turns:passed,mill/grinds corn:pending", Passed},
		"title deleted":        {jest, "it('turns', () => f('corn'))\n", "mill/turns:passed", Passed},
		"block renamed":        {jest, "", "wheel/turns:passed,wheel/grinds corn:passed", Passed},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixtureIn(t, testkit.NewRepo(t, testkit.Files{c.file: c.source, "go.mod": "module mill\n"}))
			f.mustImport(ImportRequest{Paths: []string{c.report(f, c.broken)}})
			f.repo.Git("switch", "-c", "topic")
			for range 2 {
				f.repo.Commit(testkit.Files{c.file: cmp.Or(c.edited, c.source)})
				f.mustImport(ImportRequest{Paths: []string{c.report(f, c.results)}})
				block := f.failing()
				equal(t, block.Gate, c.want)
				equal(t, len(block.Unrun), 0)
				equal(t, strings.Contains(fmt.Sprint(block.Run.Problems), "build tags), or skip, delete or quarantine it"), c.want == Incomplete)
				change := must(must(evidence.Resolve(t.Context(), f.dataDir, evidence.Selection{Repository: f.repo.Dir, Commit: "HEAD"})).Diff(t.Context(), nil))
				equal(t, must(f.ForReview(t.Context(), f.repo.Dir, change)).Runs[0].Outcome, string(c.want))
			}
		})
	}
}

func TestALeftOutTestThatIsNotThisRunsToAnswerForStopsNothing(t *testing.T) {
	for name, then := range map[string]func(*fixture){
		"another job's": func(f *fixture) {
			f.repo.Git("switch", "-c", "topic")
			f.repo.Commit(nil)
			f.record("a:P", Origin{Job: "unit"})
		},
		"moved to another cycle": func(f *fixture) {
			f.repo.Commit(nil)
			f.record("b:P", Origin{Cycle: "slow"})
			f.record("a:P", Origin{})
		},
		"skipped before": func(f *fixture) {
			f.push("a:P b:S")
			f.push("a:P")
		},
		"made a table before": func(f *fixture) {
			f.push("a:P b[1]:P")
			f.push("a:P")
		},
		"quarantined": func(f *fixture) {
			f.repo.Commit(testkit.Files{".qa-orch.yaml": "quarantine: [{tests: b, reason: It jams.}]\n"})
			f.record("a:P", Origin{})
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixtureIn(t, testkit.NewRepo(t, testkit.Files{"tests/test_mill.py": "def a(): pass\ndef b(): pass\n"}))
			f.record("a:P b:F", Origin{Job: "nightly"})
			then(f)
			equal(t, must(f.Failing(t.Context(), FailingRequest{CycleScope: CycleScope{f.scope(), DefaultCycle}})).Gate, Passed)
		})
	}
}

// run has Execute take a report.
func (f *fixture) run(report string, origin Origin) *Failures {
	request := ExecuteRequest{Line: []string{"sh", "-c", `cat "$0" > "$0.xml"`, report}, Stdout: io.Discard, Stderr: io.Discard}
	request.Scope, request.Paths, request.Origin = f.scope(), []string{report + ".xml"}, origin
	return must(f.Execute(f.t.Context(), request))
}

func TestARunThatIsMeantToBeWholeAnswersForWhatItLeftOut(t *testing.T) {
	unit := Origin{Job: "unit", Key: "2"}
	for name, c := range map[string]struct {
		before  []string
		results string
		origin  Origin
		want    string
	}{
		"in CI":              {[]string{"unit"}, "a:P", unit, "incomplete true false"},
		"by hand":            {[]string{""}, "a:P c:P", Origin{}, "incomplete true false"},
		"a subset by hand":   {[]string{""}, "a:P", Origin{}, "passed false true"},
		"before another job": {[]string{"unit", "slow"}, "a:P", unit, "passed false true"},
		"before its twin":    {[]string{"unit", "unit"}, "a:P", unit, "passed false true"},
		"partial":            {[]string{"unit"}, "a:P", Origin{Job: "unit", Partial: true}, "passed false false"},
		"a shard":            {[]string{"unit"}, "a:P", Origin{Job: "unit", Shard: "1/2"}, "passed false false"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixtureIn(t, testkit.NewRepo(t, testkit.Files{"tests/test_mill.py": "def a(): pass\ndef b(): pass\ndef c(): pass\n"}))
			for i, job := range c.before {
				f.record([]string{"a:P b:F c:P", "d:P"}[i], Origin{Job: job, Key: "1"})
			}
			f.repo.Commit(nil)
			block := f.run(f.junit(c.results), c.origin)
			names := func(lines []string) bool { return strings.Contains(fmt.Sprint(lines), "test_mill::b") }
			equal(t, fmt.Sprint(block.Gate, " ", names(block.Run.Problems), names(block.Notes)), c.want)
		})
	}
}
