package testhistory

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestReportsThatBrokeOtherTools(t *testing.T) {
	for _, c := range []struct {
		file    string
		request ImportRequest
		// want is the outcome, the tests, the failed ones, the first message and the flaky ones.
		want string
	}{
		{file: "02-*", want: `failed 2 1 "label is blank" ""`},
		{file: "04-*", want: `failed 2 1 "want ripe, got green" ""`},
		{file: "07-*", request: ImportRequest{RepeatsAreRetries: true}, want: `failed 2 1 "basket is empty" ""`},
		{file: "08-*", request: ImportRequest{RepeatsAreRetries: true}, want: `passed 2 0 "" "test_ship P passed_on_retry"`},
		{file: "08-*", request: ImportRequest{Origin: Origin{ExitCode: new(0)}}, want: `passed 2 0 "" "test_ship P passed_on_retry"`},
		{file: "09-*", want: `failed 2 1 "too heavy for one crate" ""`},
		{file: "11-*", request: ImportRequest{RepeatsAreRetries: true}, want: `failed 2 1 "wrong branch cut" ""`},
		{file: "13-*", want: `failed 3 1 "undefined: litresPerBushel" ""`},
		{file: "16-*", request: ImportRequest{Origin: Origin{ExitCode: new(0)}}, want: `failed 3 2 "graded A, want C" ""`},
		{file: "19-*", want: `incomplete 0 0 "" ""`},
		{file: "{06,19}-*", want: `incomplete 3 0 "" ""`},
		{file: "06-*", request: ImportRequest{Origin: Origin{ExitCode: new(137)}}, want: `failed 3 0 "" ""`},
	} {
		f := newFixture(t)
		c.request.Paths = []string{faults + c.file}
		run := f.mustImport(c.request)
		first := append(f.failing().Tests, FailingTest{})[0]
		equal(t, c.file+fmt.Sprintf(" %s %d %d %q %q", run.Outcome, run.Tests, run.Failed, first.Message, f.unreliable()), c.file+" "+c.want)
	}
}

func TestPublicReportsAfterMerging(t *testing.T) {
	folder := testkit.Shared(t, "reports/public")
	for file, want := range map[string]string{
		"gotestsum/go-test-json-flaky-rerun.out":                 "passed 6 3",
		"gotestsum/go-test-setup-failed.out":                     "failed 2 0",
		"github-test-reporter/ctrf-report.json":                  "failed 10 3",
		"action-junit-report/marathon_junit_report.xml":          "passed 1 1",
		"junit-plugin/TEST-io.olamy.AlwaysFailTest.xml":          "failed 1 0",
		"smart-tests-cli/playwright.xml":                         "failed 93 0",
		"test-reporter/pulsar-test-report.xml":                   "failed 670 0",
		"test-reporter/empty-jest-junit.xml":                     "empty 0 0",
		"publish-unit-test-result-action/no-cases-but-tests.xml": "failed 0 0",
	} {
		f := newFixture(t)
		run := f.mustImport(ImportRequest{Paths: []string{filepath.Join(folder, file)}})
		equal(t, fmt.Sprint(file, " ", run.Outcome, " ", run.Tests, " ", strings.Count(f.unreliable(), PassedOnRetry)), file+" "+want)
	}
}

func TestRepeatingTheLatestImportChangesNothing(t *testing.T) {
	f := newFixture(t)
	request := ImportRequest{Paths: []string{f.junit("a:F:1.5")}}
	first, again := f.mustImport(request), f.mustImport(request)
	equal(t, again.RunSummary, first.RunSummary)
	equal(t, again.Unchanged, true)
	f.repo.Commit(nil)
	f.mustImport(request)
	equal(t, f.runCount(), 2)
}

func TestTheSameImportsGetTheSameIDsInEveryStore(t *testing.T) {
	here := newFixture(t)
	there := newFixtureIn(t, here.repo)
	passed, failed := here.junit("a:P"), here.junit("a:F")
	for _, report := range []string{passed, failed, passed} {
		request := ImportRequest{Paths: []string{report}}
		equal(t, there.mustImport(request).ID, here.mustImport(request).ID)
	}
	equal(t, *there.mustImport(ImportRequest{Paths: []string{here.export()}}).Merged, Merged{})
	equal(t, there.runCount(), 3)
}

func TestAnUploadThatIsSentAgainAfterAnotherIsTheSameRun(t *testing.T) {
	f := newFixture(t)
	upload := Upload{Scope: f.scope()}
	upload.Recording = must(f.receive(t.Context(), &upload.Scope, ImportRequest{}, testreport.Sources{Paths: []string{f.junit("a:P")}})).recording()
	first := must(f.Backend.Import(t.Context(), upload))
	f.record("a:F", Origin{})
	again := must(f.Backend.Import(t.Context(), upload))
	equal(t, fmt.Sprintln(again.ID, again.Unchanged, f.runCount()), first.ID+" true 2\n")
}

// The digests are those that format 1 holds for these imports.
func TestAnImportOfAnEarlierReleaseIsKnownAgain(t *testing.T) {
	f := newFixture(t)
	paths := []string{f.file(`<testsuite><testcase name="a"><failure/></testcase></testsuite>`)}
	for digest, origin := range map[string]Origin{
		"3338397d26a241a0": {},
		"a9428830363d8be8": {ExitCode: new(0)},
		"68f0a7c468610b07": {ExitCode: new(1), Shard: "1/2"},
		"9ea1b8a067719ede": {Partial: true, Time: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)},
	} {
		a := must(f.receive(t.Context(), new(f.scope()), ImportRequest{Origin: origin}, testreport.Sources{Paths: paths}))
		equal(t, a.recording().Header.Digest, digest)
	}
}

func TestAnotherExitCodeIsAnotherRun(t *testing.T) {
	f := newFixture(t)
	paths := []string{f.junit("a:F")}
	for _, code := range []int{137, 1, 1} {
		f.mustImport(ImportRequest{Paths: paths, Origin: Origin{ExitCode: &code}})
	}
	equal(t, f.runCount(), 2)
}

func TestJobsWithNoKeyMayImportInTurn(t *testing.T) {
	f := newFixture(t)
	first, second := []string{f.junit("a:P"), f.junit("b:P")}, []string{f.junit("c:P"), f.junit("d:P")}
	for i, reports := range [][]string{first, second, second} {
		for j, job := range []string{"unit", "api"} {
			run := f.mustImport(ImportRequest{Paths: reports[j : j+1], Origin: Origin{Job: job, Shard: fmt.Sprint(min(i+1, 2), "/2")}})
			equal(t, fmt.Sprint(run.Outcome == Incomplete, run.Unchanged), fmt.Sprint(i == 0, i == 2))
		}
	}
	equal(t, f.runCount(), 2)
}

func TestRepeatingDatedImportsChangesNothing(t *testing.T) {
	f := newFixture(t)
	passed, failed := f.junit("a:P"), f.junit("a:F")
	for round := range 2 {
		for day, report := range []string{passed, failed, passed} {
			origin := Origin{Time: time.Date(2020, 1, 1+day, 0, 0, 0, 0, time.UTC)}
			equal(t, f.mustImport(ImportRequest{Paths: []string{report}, Origin: origin}).Unchanged, round == 1)
		}
	}
	equal(t, f.runCount(), 3)
}

func TestShardsJoin(t *testing.T) {
	for _, key := range []string{"build-7", ""} {
		f := newFixture(t)
		shard := func(part, report string) Imported {
			return f.mustImport(ImportRequest{Paths: []string{report}, Origin: Origin{Key: key, Shard: part, ExitCode: new(0)}})
		}
		first, second := f.junit("a:P:1"), f.junit("b:P:2")
		equal(t, shard("1/2", first).Outcome, Incomplete)
		equal(t, f.failing().Gate, Incomplete)
		run := shard("2/2", second)
		equal(t, fmt.Sprint(run.Outcome, " ", run.Tests, run.Duration, shard("2/2", second).Unchanged, f.runCount()), "passed 2 3 true 1")
	}
}

func TestAFileCountsOnceUnderAKey(t *testing.T) {
	f := newFixture(t)
	a, b := f.junit("a:F"), f.junit("b:P:2")
	f.mustImport(ImportRequest{Paths: []string{a}, Origin: Origin{Key: "k", ExitCode: new(1)}})
	run := f.mustImport(ImportRequest{Paths: []string{a, b}, Origin: Origin{Key: "k", ExitCode: new(0)}})
	equal(t, fmt.Sprint(run.Outcome, " ", run.Tests, run.Duration, f.failing().Tests[0].Ambiguous), "failed 2 2 false")
}

func TestShardsImportedAtOnceAreAllKept(t *testing.T) {
	f := newFixture(t)
	var imports sync.WaitGroup
	for i := range 6 {
		request := ImportRequest{Paths: []string{f.junit(fmt.Sprintf("t%d:P", i))}, Origin: Origin{Key: "k", Shard: fmt.Sprintf("%d/6", i+1)}}
		imports.Go(func() { f.mustImport(request) })
	}
	imports.Wait()
	run := f.failing().Run
	equal(t, fmt.Sprint(run.Outcome, " ", run.Tests), "passed 6")
}

func TestAPullRequestIsRecordedAtItsHead(t *testing.T) {
	f := newFixture(t)
	f.env = map[string]string{
		"GITHUB_ACTIONS": "true", "GITHUB_SHA": "merge", "GITHUB_REF_NAME": "7/merge", "GITHUB_HEAD_REF": "topic", "GITHUB_BASE_REF": "main",
		"GITHUB_RUN_ID": "1", "GITHUB_RUN_ATTEMPT": "1", "RUNNER_OS": "Linux", "GITHUB_EVENT_PATH": f.file(`{"pull_request": {"head": {"sha": "head"}}}`),
	}
	f.record("a:F", Origin{})
	run := f.record("b:P", Origin{})
	equal(t, fmt.Sprintln(run.Commit, run.Branch, run.Environment, run.Tests), "head topic linux 2\n")
	f.env["GITHUB_RUN_ATTEMPT"] = "2"
	f.record("a:P", Origin{})
	equal(t, f.unreliable(), "a FP "+SameCode)
}

func TestClonesAndWorkTreesShareAProject(t *testing.T) {
	for _, origin := range []string{"git@GitHub.com:Mill/Wheel.git", "https://github.com/mill/wheel/", "ssh://git@github.com:22/mill/wheel.git"} {
		equal(t, store.ProjectName(origin), "github.com/mill/wheel")
	}
	f := newFixture(t)
	f.record("a:P", Origin{})
	tree, clone := filepath.Join(t.TempDir(), "tree"), filepath.Join(t.TempDir(), "clone")
	f.repo.Git("worktree", "add", "-q", tree)
	f.repo.Git("clone", "-q", ".", clone)
	for scope, want := range map[Scope]int{{Repository: tree}: 1, {Repository: clone}: 1, {Repository: t.TempDir()}: 0, {Repository: tree, Project: "x"}: 0} {
		equal(t, must(f.Cycles(t.Context(), CyclesRequest{Scope: scope})).Total, want)
	}
}

func TestSecretsAreMaskedBeforeTheyAreStored(t *testing.T) {
	f := newFixture(t)
	token := "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
	f.mustImport(ImportRequest{Paths: []string{f.file(`<testsuite><testcase name="a"><failure message="` +
		strings.Repeat("x ", 140) + token + `">sent ` + token + `</failure></testcase></testsuite>`)}})
	f.repo.Commit(nil)
	f.record("sends["+token+"]:F sends["+token[:39]+"x]:P", Origin{ExitCode: new(0)})
	if block := f.failing(); block.Run.Tests != 2 || block.Failing != 1 || len(block.Commands) > 0 {
		t.Errorf("two tests with secrets in their names gave %+v", block)
	}
	var exported bytes.Buffer
	must(f.Export(t.Context(), f.cycle(), &exported))
	if text := exported.String(); strings.Contains(text, token[:10]) || !strings.Contains(text, "sent [masked") {
		t.Errorf("the store holds %s", text)
	}
}

func TestBadRequestsStoreNothing(t *testing.T) {
	f := newFixture(t)
	for _, request := range []ImportRequest{
		{Origin: Origin{Shard: "5/4"}}, {Origin: Origin{Shard: "2"}}, {Runner: "nose"}, {Origin: Origin{Cycle: strings.Repeat("c", 201)}},
	} {
		request.Scope, request.Paths = f.scope(), []string{f.junit("a:P")}
		if _, err := f.Import(t.Context(), request); !errors.Is(err, fault.ErrBad) {
			t.Errorf("%+v gave %v", request, err)
		}
	}
	equal(t, must(f.Cycles(t.Context(), CyclesRequest{Scope: f.scope()})).Total, 0)
}

func (f *fixture) export() string {
	path := filepath.Join(f.t.TempDir(), "history.json")
	must(f.ExportFile(f.t.Context(), f.cycle(), path))
	return path
}

func TestExportedHistoryMerges(t *testing.T) {
	ci := newFixture(t)
	ci.push("a:P b:F:boom")
	ci.push("a:F:bang b:F:boom")
	must(ci.Mark(t.Context(), MarkRequest{CycleScope: ci.cycle(), Message: "boom", Cause: "test_bug"}))
	laptop := newFixtureIn(t, ci.repo)
	laptop.record("z:P b:P", Origin{Branch: "other"}) // So the two number their tests differently.
	request := ImportRequest{Paths: []string{ci.export()}}
	equal(t, *laptop.mustImport(request).Merged, Merged{Runs: 2, Causes: 1})
	equal(t, *laptop.mustImport(request).Merged, Merged{})
	got := laptop.failing()
	equal(t, newness(got)+" "+*got.Tests[1].Cause, "a:true b:false test_bug")
	equal(t, got.Run, ci.failing().Run)
}

func TestShardsFromSeveralMachinesMerge(t *testing.T) {
	first := newFixture(t)
	second := newFixtureIn(t, first.repo)
	first.record("a:P:1", Origin{Key: "k", Shard: "1/2"})
	second.record("b:P:2", Origin{Key: "k", Shard: "2/2"})
	second.mustImport(ImportRequest{Paths: []string{first.export()}})
	first.mustImport(ImportRequest{Paths: []string{second.export()}})
	for _, f := range []*fixture{first, second} {
		run := f.failing().Run
		equal(t, fmt.Sprint(run.Outcome, " ", run.Tests, run.Duration), "passed 2 3")
	}
}

// TestEachExportFormatStillOpens reads files that must never be regenerated.
func TestEachExportFormatStillOpens(t *testing.T) {
	for format := 1; format <= archiveVersion; format++ {
		f := newFixture(t)
		f.mustImport(ImportRequest{Paths: []string{fmt.Sprintf("testdata/export-v%d.json", format)}})
		block := f.failing()
		equal(t, newness(block)+" "+block.Tests[0].Message+" "+*block.Tests[0].Cause, "test_path:true path has a backslash product_bug")
	}
}

func FuzzExportedHistory(f *testing.F) {
	text := string(must(os.ReadFile("testdata/export-v1.json")))
	for _, seed := range []string{text, text[:len(text)/2], strings.Replace(text, ":1,", ":2,", 1), strings.Replace(text, `"millis":[`, `"millis":[1,`, 1)} {
		f.Add(seed)
	}
	fixture := newFixture(f)
	f.Fuzz(func(t *testing.T, text string) {
		scope := Scope{Repository: os.TempDir(), Project: shortDigest(text)}
		imported, err := fixture.Import(t.Context(), ImportRequest{Scope: scope, Paths: []string{"-"}, Stdin: strings.NewReader(text)})
		if err != nil || imported.Merged == nil {
			if err == nil && strings.HasPrefix(text, archiveStart) && (imported.RunSummary != nil || len(imported.Unreadable) != 1) {
				t.Fatalf("a damaged export gave %+v", imported)
			}
			return
		}
		for _, cycle := range must(fixture.Cycles(t.Context(), CyclesRequest{Scope: scope})).Cycles {
			must(fixture.Show(t.Context(), ShowRequest{Scope: scope, RunID: cycle.Latest.ID}))
		}
	})
}

func TestPruneKeepsWhatTheRestNeed(t *testing.T) {
	f := newFixture(t)
	f.record("gone:F a:P", Origin{Time: time.Now().Add(-72 * time.Hour)})
	f.push("a:P b:F:old")
	f.push("a:F:new b:F:old")
	prune := func(request PruneRequest) Pruned {
		request.CycleScope = f.cycle()
		return must(f.Prune(t.Context(), request))
	}
	if _, err := f.Prune(t.Context(), PruneRequest{CycleScope: f.cycle()}); err == nil {
		t.Error("a request with neither an age nor a number was taken")
	}
	equal(t, prune(PruneRequest{Keep: new(0), DryRun: true}), Pruned{3, 0, true})
	equal(t, prune(PruneRequest{Keep: new(1), DryRun: true}), Pruned{2, 1, true})
	equal(t, prune(PruneRequest{OlderThan: time.Hour, Keep: new(3)}), Pruned{0, 3, false})
	equal(t, prune(PruneRequest{OlderThan: time.Hour}), Pruned{1, 2, false})
	equal(t, newness(f.failing())+" "+f.failing().Tests[0].Message, "a:true b:false new")
	if text := must(os.ReadFile(f.export())); bytes.Contains(text, []byte("gone")) {
		t.Errorf("a pruned test is still in %s", text)
	}
}
