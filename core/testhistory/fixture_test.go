package testhistory

import (
	"fmt"
	"html"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/core/store/badger"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

const faults = "testreport/testdata/faults/"

// fixture is an empty history of a repository with one commit.
type fixture struct {
	*Client
	t       testing.TB
	repo    *testkit.Repo
	env     map[string]string
	imports int
}

func newFixture(t testing.TB) *fixture {
	return newFixtureIn(t, testkit.NewRepo(t, testkit.Files{"README": "mill\n"}))
}

func newFixtureIn(t testing.TB, repo *testkit.Repo) *fixture {
	f := &fixture{t: t, repo: repo}
	f.open(t.TempDir())
	return f
}

func (f *fixture) open(dataDir string) {
	s := badger.Open(filepath.Join(dataDir, "store"))
	f.t.Cleanup(func() { _ = s.Close() })
	f.Client = New(s, config.Defaults(dataDir))
	f.Backend = overJSON{f.local}
	f.getenv = func(name string) string { return f.env[name] }
}

func (f *fixture) scope() Scope        { return Scope{Repository: f.repo.Dir, PageBytes: page.MaxBytes} }
func (f *fixture) cycle() CycleScope   { return CycleScope{Scope: f.scope()} }
func (f *fixture) window() WindowScope { return WindowScope{CycleScope: f.cycle()} }

// must returns the value of a call that may not fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f *fixture) mustImport(request ImportRequest) Imported {
	request.Scope = f.scope()
	return must(f.Import(f.t.Context(), request))
}

// junit writes a report from words such as "a:P b:F c:S", each with an optional third part: a message or a time.
func (f *fixture) junit(results string) string {
	f.imports++
	var report strings.Builder
	fmt.Fprintf(&report, `<testsuite name="pytest" id="%d">`, f.imports)
	for result := range strings.FieldsSeq(results) {
		parts := append(strings.SplitN(html.EscapeString(result), ":", 3), "")
		fmt.Fprintf(&report, `<testcase classname="tests.test_mill" name="%s" time="%s">%s</testcase>`, parts[0], parts[2],
			map[string]string{"F": `<failure message="` + strings.ReplaceAll(parts[2], "~", " ") + `"/>`, "S": "<skipped/>"}[parts[1]])
	}
	return f.file(report.String() + "</testsuite>")
}

func (f *fixture) file(text string) string {
	path := filepath.Join(f.t.TempDir(), "report.xml")
	testkit.WriteFile(f.t, path, text)
	return path
}

// record imports results, as junit takes them.
func (f *fixture) record(results string, origin Origin) Imported {
	return f.mustImport(ImportRequest{Paths: []string{f.junit(results)}, Origin: origin})
}

// push makes a commit and records its results.
func (f *fixture) push(results string) Imported {
	f.repo.Commit(nil)
	return f.record(results, Origin{})
}

func (f *fixture) failing() *Failures {
	return must(f.Failing(f.t.Context(), FailingRequest{CycleScope: f.cycle()}))
}

// unreliable describes the flaky and the broken tests.
func (f *fixture) unreliable() string {
	result := must(f.Flaky(f.t.Context(), FlakyRequest{WindowScope: f.window()}))
	var lines []string
	for _, test := range append(result.Flaky, result.Broken...) {
		lines = append(lines, fmt.Sprint(test.Name, " ", test.History, " ", strings.Join(test.Reasons, ",")))
	}
	return strings.Join(lines, "; ")
}

func (f *fixture) runCount() int {
	return must(f.Runs(f.t.Context(), RunsRequest{CycleScope: f.cycle()})).Total
}

// newness describes a block's failures, such as "a:true b:false".
func newness(block *Failures) string {
	var words []string
	for _, test := range block.Tests {
		if test.New == nil {
			words = append(words, test.Name+":null")
		} else {
			words = append(words, fmt.Sprint(test.Name, ":", *test.New))
		}
	}
	return strings.Join(words, " ")
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}
