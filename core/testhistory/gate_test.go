package testhistory

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// gate describes what `tests failing` says, such as "failed a:true".
func (f *fixture) gate() string {
	block := f.failing()
	return strings.TrimSpace(string(block.Gate) + " " + newness(block))
}

func (f *fixture) head() string { return f.repo.Git("rev-parse", "HEAD") }

// in sets the variables of a CI service, given as NAME=VALUE words, on top of those that are set.
func (f *fixture) in(variables string) {
	if f.env == nil {
		f.env = map[string]string{}
	}
	for variable := range strings.FieldsSeq(variables) {
		name, value, _ := strings.Cut(variable, "=")
		f.env[name] = value
	}
}

func (f *fixture) inGitHub(branch, event string) {
	f.env = nil
	f.in("GITHUB_ACTIONS=true GITHUB_RUN_ID=1 GITHUB_RUN_ATTEMPT=1 GITHUB_JOB=test GITHUB_REF_NAME=" + branch + " GITHUB_SHA=" + f.head())
	f.env["GITHUB_EVENT_PATH"] = f.file(event)
}

func TestAPartialRerunClearsOnlyWhatItRan(t *testing.T) {
	for _, isCI := range []bool{false, true} {
		f := newFixture(t)
		if isCI {
			f.inGitHub("main", "{}")
		}
		f.record("a:F b:F c:P", Origin{ExitCode: new(1)})
		f.record("a:P b:S", Origin{Partial: true, ExitCode: new(0)})
		equal(t, f.gate(), "failed b:null")
		equal(t, f.review(), "failed: a flaky, b failure")
		f.record("b:P", Origin{Partial: true})
		equal(t, f.gate(), "passed")
	}
}

func (f *fixture) review() string {
	change := must(must(evidence.Resolve(f.t.Context(), f.dataDir, evidence.Selection{Repository: f.repo.Dir, Commit: "HEAD"})).Diff(f.t.Context(), nil))
	return describeTests(must(f.ForReview(f.t.Context(), f.repo.Dir, change)))
}

func TestAPartialRunOfNewCodeDoesNotVouchForWhatFailedBefore(t *testing.T) {
	f := newFixture(t)
	f.push("a:F b:F")
	f.repo.Write(testkit.Files{"README": "mended\n"})
	f.record("a:P", Origin{Partial: true})
	equal(t, f.failing().Run.Problems, []string{"the run is partial, and left out 1 test that failed before: tests.test_mill::b"})
	equal(t, f.gate(), "incomplete")
}

func TestOutsideGitARerunAmendsTheLatestRun(t *testing.T) {
	f := newFixture(t)
	f.repo.Dir = t.TempDir()
	f.record("a:F b:F", Origin{})
	f.record("a:P", Origin{Partial: true})
	equal(t, f.gate(), "failed b:null")
	f.record("a:P", Origin{})
	equal(t, f.gate(), "passed")
}

func TestOnlyRunsOfHeadAnswerForIt(t *testing.T) {
	f := newFixture(t)
	parent := f.head()
	f.record("a:P", Origin{})
	f.repo.Commit(nil)
	if block := f.failing(); block.Gate != Incomplete || !strings.Contains(block.Run.Problems[0], parent[:12]) {
		t.Errorf("with only an older run: %+v", block)
	}
	f.record("a:F", Origin{})
	f.record("a:P slow:P", Origin{Commit: parent})
	equal(t, f.gate(), "failed a:true")
}

func TestEditsThatAreGoneVouchForNothing(t *testing.T) {
	f := newFixture(t)
	f.repo.Write(testkit.Files{"README": "mended\n"})
	f.record("a:P", Origin{})
	equal(t, f.gate(), "passed")
	f.repo.Git("checkout", "README")
	equal(t, f.gate(), "incomplete")
	f.record("a:P", Origin{})
	f.repo.Write(testkit.Files{"README": "untested\n"})
	equal(t, f.gate(), "incomplete")
}

func TestEveryEnvironmentCounts(t *testing.T) {
	f := newFixture(t)
	f.record("a:F", Origin{Environment: "linux"})
	f.record("a:P", Origin{Environment: "windows"})
	block := f.failing()
	equal(t, fmt.Sprintln(block.Gate, block.Tests[0].Environment, block.Environments[0].Outcome, block.Environments[1].Outcome), "failed linux failed passed\n")
	f.repo.Commit(nil)
	f.record("a:P", Origin{Environment: "linux"})
	equal(t, fmt.Sprint(f.gate(), f.failing().Run.Problems), "incomplete[no run is recorded in windows, which tested the commit before]")
	f.record("a:P", Origin{Environment: "windows"})
	f.repo.Commit(nil)
	f.record("a:P", Origin{})
	equal(t, f.gate(), "passed") // A developer's own run does not wait for CI.
}

func TestRetryingOneJobLeavesTheOther(t *testing.T) {
	for service, names := range map[string][2]string{
		"BUILDKITE=true BUILDKITE_BUILD_ID=7":    {"BUILDKITE_LABEL", "BUILDKITE_RETRY_COUNT"},
		"TF_BUILD=True BUILD_BUILDID=7":          {"SYSTEM_PHASENAME", "SYSTEM_JOBATTEMPT"},
		"GITLAB_CI=true CI_PIPELINE_ID=7":        {"CI_JOB_NAME", "CI_JOB_ID"},
		"BUILDKITE=true BUILDKITE_BUILD_ID=none": {"UNNAMED", "BUILDKITE_RETRY_COUNT"},
	} {
		f, shared := newFixture(t), "shared:"
		if names[0] == "UNNAMED" {
			shared = "ignored:S:"
		}
		job := func(name string, attempt int, results string) {
			f.in(fmt.Sprintf("%s %s=%s %s=%d", service, names[0], name, names[1], attempt))
			f.record(results, Origin{})
		}
		job("B", 2, "b:P "+shared+"P") // It arrives first.
		job("A", 1, "a:F "+shared+"F")
		job("B", 1, "b:F "+shared+"P")
		equal(t, strings.Count(f.gate(), ":"), map[bool]int{true: 1, false: 2}[names[0] == "UNNAMED"])
		equal(t, f.failing().Tests[0].Name+" "+f.failing().PassedOnRetry.Names[0], "a tests.test_mill::b")
	}
}

func TestRetryingOneLegOfAMatrixLeavesTheOther(t *testing.T) {
	f := newFixture(t)
	f.inGitHub("main", "{}")
	for _, results := range []string{"a:F b:P", "a:P b:F", "a:P b:P"} {
		f.record(results, Origin{})
	}
	for i, want := range []Outcome{Failed, Passed} {
		f.in(fmt.Sprint("GITHUB_RUN_ATTEMPT=", i+2))
		f.record("a:P b:P", Origin{})
		equal(t, f.failing().Gate, want)
	}
}

func TestAFailedRerunIsNoLegOfAMatrix(t *testing.T) {
	f := newFixture(t)
	f.inGitHub("main", "{}")
	f.record("a:P b:F", Origin{})
	f.record("b:F", Origin{Partial: true})
	f.in("GITHUB_RUN_ATTEMPT=2")
	f.record("a:P b:P", Origin{})
	equal(t, f.gate(), "passed")
}

func TestRerunningTheFailedShardTurnsTheCommitGreen(t *testing.T) {
	f := newFixture(t)
	f.inGitHub("main", "{}")
	f.record("a:P", Origin{Shard: "1/3"})
	f.record("b:F", Origin{Shard: "2/3", ExitCode: new(1)})
	f.record("", Origin{Shard: "3/3", ExitCode: new(137)})
	f.in("GITHUB_RUN_ATTEMPT=2")
	f.record("b:P", Origin{Shard: "2/3"})
	equal(t, f.gate(), "failed")
	equal(t, f.record("c:P", Origin{Shard: "3/3"}).Outcome, Passed)
	equal(t, f.gate()+"; "+f.unreliable(), "passed; b FP "+SameCode)
	equal(t, f.failing().Run.Tests, 3)
}

func TestOneShardsPassLeavesAnothersFailure(t *testing.T) {
	f := newFixture(t)
	job := func(id, node int, results, want string) {
		f.in(fmt.Sprintf("GITLAB_CI=true CI_PIPELINE_ID=7 CI_JOB_NAME=e2e CI_JOB_ID=%d CI_NODE_INDEX=%d", id, node))
		f.record(results, Origin{})
		equal(t, string(f.failing().Gate), want)
	}
	job(1, 1, "setup:F a:P", "failed")
	job(2, 2, "setup:P b:P", "failed")
	job(3, 3, "setup:F c:P", "failed")
	job(4, 3, "setup:P c:P", "failed")
	job(5, 1, "setup:P a:P", "passed")
}

func TestNoJobAnswersForOneThatRanNothing(t *testing.T) {
	f := newFixture(t)
	f.record("a:S", Origin{Job: "a"})
	equal(t, f.failing().Run.Problems, []string{"every test was skipped"})
	f.record("a:P", Origin{Job: "a"})
	f.record("", Origin{Job: "b"})
	equal(t, fmt.Sprint(f.gate(), f.failing().Run.Problems), `incomplete[the job "b" ran no test]`)
	f.mustImport(ImportRequest{Paths: []string{"missing.xml"}, Origin: Origin{Job: "b", ExitCode: new(1)}})
	equal(t, f.gate(), "failed")
	f.record("b:P", Origin{Job: "b"})
	equal(t, f.gate(), "passed")
	f.repo.Commit(nil)
	f.record("a:P", Origin{Job: "a"})
	equal(t, fmt.Sprint(f.gate(), f.failing().Run.Problems), "incomplete[no run is recorded in the job b, which tested the commit before]")
	f.record("b:P", Origin{Job: "renamed"})
	equal(t, f.gate(), "passed")
}

func TestACommitThatSkippedEveryTestClearsNothing(t *testing.T) {
	f := newFixture(t)
	for _, results := range []string{"a:P b:P", "a:F b:P", "a:S b:S"} {
		f.record(results, Origin{})
		f.repo.Commit(nil)
	}
	f.record("b:P", Origin{Partial: true})
	equal(t, f.gate(), "incomplete")
	f.repo.Commit(nil)
	f.record("a:F b:P", Origin{})
	equal(t, *f.failing().Tests[0].New, false)
	request := BranchRequest{CycleScope: f.cycle(), Branch: "main"}
	must(f.Client.open(t.Context(), &request.Scope))
	standing := must(f.local.Standing(t.Context(), request))
	equal(t, standing[0].RedSince.Commit, strings.TrimSpace(f.repo.Git("rev-parse", "HEAD~3")))
}

func TestAParallelJobThatNeverReportsIsMissed(t *testing.T) {
	f := newFixture(t)
	for node, want := range []string{"incomplete", "passed"} {
		f.in(fmt.Sprint("CIRCLECI=true CIRCLE_WORKFLOW_ID=7 CIRCLE_JOB=unit CIRCLE_NODE_TOTAL=2 CIRCLE_NODE_INDEX=", node))
		f.record(fmt.Sprint("t", node, ":P"), Origin{})
		equal(t, f.gate(), want)
	}
	f = newFixture(t) // With no count, the commit before tells, on the base branch too.
	f.record("a:P", Origin{Key: "1", Job: "unit"})
	f.record("b:P", Origin{Key: "1", Job: "unit"})
	f.repo.Git("checkout", "-b", "topic")
	f.repo.Commit(nil)
	f.record("a:P", Origin{Key: "2", Job: "unit"})
	equal(t, f.gate(), "incomplete")
	f.record("b:P", Origin{Key: "2", Job: "unit"})
	equal(t, f.gate(), "passed")
}

func TestAQuarantineDoesNotExcuseTheTestsThatAStopLeftOut(t *testing.T) {
	f := newFixture(t)
	f.repo.Commit(testkit.Files{".qa-orch.yaml": "quarantine: [{tests: b, reason: slow}]"})
	f.push("a:P b:P c:P d:P e:P")
	f.push("a:P b:F")
	equal(t, f.failing().Gate, Incomplete)
	equal(t, f.review(), "incomplete: b quarantined_failure")
	f.push("a:P b:P c:P d:P e:P")
	f.push("b:F c:P e:P")
	equal(t, f.failing().Gate, Passed)
	equal(t, f.review(), "passed: b quarantined_failure")
}

func TestAReviewHasTheGatesDoubts(t *testing.T) {
	f := newFixture(t)
	f.push("a:S")
	equal(t, f.review(), "incomplete: ")
	f.push("a:F b:P")
	f.repo.Commit(nil)
	f.record("b:P", Origin{Partial: true})
	equal(t, f.review(), "incomplete: ")
}

func TestPruningTurnsNoCommitGreen(t *testing.T) {
	f := newFixture(t)
	f.push("a:F")
	f.push("a:F")
	f.record("a:P", Origin{Environment: "windows"})
	equal(t, must(f.Prune(t.Context(), PruneRequest{CycleScope: f.cycle(), Keep: new(1)})), Pruned{Removed: 1, Kept: 2})
	equal(t, f.failing().Gate, Failed)
}

func TestABuildThatFailedOnceIsClearedByItsRerun(t *testing.T) {
	f := newFixture(t)
	stream := func(events string) []string { return []string{f.file(strings.ReplaceAll(events, "'", `"`))} }
	f.mustImport(ImportRequest{Paths: stream("{'Action':'fail','Package':'p'}\n{'Action':'fail','Package':'q'}\n")})
	f.mustImport(ImportRequest{Paths: stream("{'Action':'pass','Package':'p','Test':'TestA'}\n{'Action':'pass','Package':'p'}\n"), Origin: Origin{Partial: true}})
	equal(t, fullNames(f.failing()), []string{"q::[package]"})
}

const quarantineAll = "quarantine: [{tests: '*', reason: all}]\n"

func TestTheQuarantineComesFromTheBase(t *testing.T) {
	f := newFixture(t)
	f.repo.Git("switch", "-q", "-c", "topic")
	f.repo.Commit(testkit.Files{config.RepositoryFile: quarantineAll})
	f.record("a:F", Origin{})
	equal(t, f.gate(), "failed a:null")
	equal(t, strings.Contains(f.failing().Notes[0], "that of main"), true)
	f.repo.Git("switch", "-q", "--detach")
	equal(t, f.gate(), "failed a:null")
	f.repo.Git("branch", "-f", "main", "topic")
	equal(t, f.gate(), "passed a:null")
	f.repo.Git("branch", "-D", "main")
	f.inGitHub("topic", `{"repository": {"default_branch": "main"}}`)
	equal(t, f.gate(), "failed a:null")
	equal(t, strings.Contains(f.failing().Notes[0], "git fetch"), true)
}

func TestQuarantineEntriesAreSuggestedAndExpire(t *testing.T) {
	f := newFixture(t)
	f.local.now = func() time.Time { return time.Date(2030, 5, 2, 0, 0, 0, 0, time.UTC) }
	f.repo.Commit(testkit.Files{config.RepositoryFile: `quarantine:
  - {tests: old, reason: r, expires: 2030-05-01}
  - {tests: today, reason: r, expires: 2030-05-02}
  - {tests: mended, reason: r}
`})
	f.record("old:F today:F mended:P shaky[*]:P shaky[1]:F", Origin{})
	f.record("old:F today:F mended:P shaky[*]:F shaky[1]:F", Origin{})
	equal(t, f.failing().Notes, []string{`the quarantine of "old" expired on 2030-05-01`})
	advice := must(f.Flaky(t.Context(), FlakyRequest{WindowScope: f.window(), Suggest: true})).Advice
	equal(t, advice.Remove, []Needless{{"old", "it expired on 2030-05-01"}, {"mended", "no test that it matches has failed in the last 2 runs"}})
	f.repo.Write(testkit.Files{config.RepositoryFile: advice.YAML()})
	for _, test := range f.failing().Tests {
		equal(t, test.Quarantined, test.Name == "shaky[*]")
	}
}

func TestASuggestedEntryExcusesNoNamesake(t *testing.T) {
	f := newFixture(t)
	run := func(login, admin string) {
		f.mustImport(ImportRequest{Paths: []string{f.file(`<testsuite name="pytest">
<testcase classname="test_login" name="test_login">` + login + `</testcase>
<testcase classname="test_admin" name="test_login">` + admin + `</testcase></testsuite>`)}})
	}
	const failure = `<failure message="no"/>`
	run("", "")
	run(failure, "")
	advice := must(f.Flaky(t.Context(), FlakyRequest{WindowScope: f.window(), Suggest: true})).Advice
	f.repo.Commit(testkit.Files{config.RepositoryFile: advice.YAML()})
	run(failure, failure)
	excused := map[string]bool{}
	for _, test := range f.failing().Tests {
		excused[test.FullName] = test.Quarantined
	}
	equal(t, excused, map[string]bool{"test_login": true, "test_admin::test_login": false})
}

func TestAQuarantineHidesNoCrash(t *testing.T) {
	f := newFixture(t)
	f.repo.Commit(testkit.Files{config.RepositoryFile: quarantineAll})
	f.record("a:P b:P c:P", Origin{})
	f.repo.Commit(nil)
	f.record("a:F", Origin{ExitCode: new(139)})
	block := f.failing()
	equal(t, fmt.Sprint(block.Gate, block.Run.Problems, *block.NeverRan),
		"failed[the runner crashed with exit code 139 (SIGSEGV)] {2 [tests.test_mill::b tests.test_mill::c]}")
	f.record("a:P", Origin{Partial: true})
	equal(t, f.gate(), "failed")
	f.record("a:F b:P c:P", Origin{ExitCode: new(1)})
	equal(t, f.gate(), "passed a:true")
	f.mustImport(ImportRequest{Paths: []string{faults + "13-*"}})
	equal(t, f.failing().Gate, Failed)
}

func TestAQuarantineHidesNoFixturesTeardown(t *testing.T) {
	for phase, want := range map[string]Outcome{"setup": Passed, "teardown": Failed} {
		f := newFixture(t)
		f.repo.Commit(testkit.Files{config.RepositoryFile: quarantineAll})
		f.mustImport(ImportRequest{Paths: []string{f.file(`<testsuite><testcase name="last"><error message="failed on ` + phase + ` with leak"/></testcase></testsuite>`)}})
		equal(t, f.failing().Gate, want)
	}
}

func TestTheBaselineIsEachTestsLastKnownResult(t *testing.T) {
	for _, origin := range []Origin{{Partial: true}, {Shard: "1/2"}} {
		f := newFixture(t)
		f.push("old:F a:P b:P")
		f.repo.Commit(nil)
		f.record("a:P", origin)
		f.repo.Git("switch", "-q", "-c", "topic")
		f.push("old:F a:F b:F added:F")
		equal(t, f.gate(), "failed a:true added:true b:true old:false")
	}
}

func TestTheSameBrokenEditIsStillNew(t *testing.T) {
	f := newFixture(t)
	f.push("a:P")
	f.repo.Write(testkit.Files{"README": "broken\n"})
	for range 2 {
		f.record("a:F", Origin{})
		equal(t, f.gate(), "failed a:true")
	}
}

func TestCommitsOrderTheHistory(t *testing.T) {
	f := newFixture(t)
	var commits []string
	for range 6 {
		commits = append(commits, f.repo.Commit(nil))
	}
	for _, i := range []int{0, 3, 1, 4, 2, 5} {
		f.record("a:"+"FFFPPP"[i:i+1], Origin{Commit: commits[i]})
	}
	equal(t, f.unreliable(), "")
	equal(t, must(f.TestHistory(t.Context(), TestRequest{CycleScope: f.cycle(), Test: "a"})).FirstFailure.Commit, commits[0])
}

func TestWhatTestsLeaveBehindIsNoEdit(t *testing.T) {
	f := newFixture(t)
	for i, result := range []string{"a:P", "a:F", "a:P"} {
		text := fmt.Sprint(i)
		f.repo.Write(testkit.Files{"coverage.out": text, ".coverage": text, "htmlcov/a.js": text, "tmp/app.db": text, "data/app.db": text})
		f.record(result, Origin{})
	}
	equal(t, f.unreliable(), "a PFP "+SameCode)
	for _, input := range []string{"testdata/input.txt", "tests/data/rates.json", "app/templates/a.html"} {
		f.repo.Write(testkit.Files{input: "1"})
		equal(t, f.record("a:P", Origin{}).Uncommitted, true)
		f.repo.Git("clean", "-qf", input)
	}
}

func TestAForksMainIsALaneOfItsOwn(t *testing.T) {
	f := newFixture(t)
	base := f.push("a:P").Commit
	f.repo.Git("switch", "-q", "--detach")
	head := f.repo.Commit(testkit.Files{config.RepositoryFile: quarantineAll})
	f.inGitHub("7/merge", `{"pull_request": {"head": {"sha": "`+head+`", "repo": {"full_name": "ann/mill"}}, "base": {"sha": "`+base+`", "repo": {"full_name": "our/mill"}}}}`)
	f.in("GITHUB_HEAD_REF=main GITHUB_BASE_REF=main")
	equal(t, f.record("a:F", Origin{}).Branch+" "+f.gate(), "ann:main failed a:true")
	f.env = nil
	equal(t, must(f.Failing(t.Context(), FailingRequest{CycleScope: f.cycle(), Branch: "main"})).Gate, Passed)
	for _, variables := range []string{
		"GITLAB_CI=true CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=main CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main",
		"TF_BUILD=True SYSTEM_PULLREQUEST_SOURCEBRANCH=main SYSTEM_PULLREQUEST_TARGETBRANCH=dev SYSTEM_PULLREQUEST_ISFORK=True",
		"JENKINS_URL=x CHANGE_BRANCH=main CHANGE_TARGET=main CHANGE_FORK=fork",
	} {
		clear(f.env)
		f.in(variables)
		equal(t, readCI(f.getenv).lane(""), "fork:main")
	}
}

func TestAMergeQueuesShallowCheckoutHasTheEventsBase(t *testing.T) {
	f := newFixture(t)
	f.repo.Git("remote", "add", "origin", "https://forge.test/our/mill")
	base := f.push("a:P old:F")
	f.repo.Git("switch", "-q", "-c", "queue")
	f.repo.Commit(nil)
	f.repo.Commit(nil)
	shallow := filepath.Join(t.TempDir(), "shallow")
	f.repo.Git("clone", "-q", "--depth=1", "file://"+filepath.ToSlash(f.repo.Dir), shallow)
	f.repo.Git("switch", "-q", "main")
	f.push("a:F old:P")
	f.repo.Dir = shallow
	f.repo.Git("remote", "set-url", "origin", "https://forge.test/our/mill")
	f.inGitHub("gh-readonly-queue/main/pr-7", `{"merge_group": {"base_sha": "`+base.Commit+`", "base_ref": "refs/heads/main"}}`)
	f.record("a:F old:F", Origin{})
	equal(t, f.gate()+" "+*f.failing().BaselineID, "failed a:true old:false "+base.ID)
}

func TestHistoryOutlivesAChangeOfOrigin(t *testing.T) {
	f := newFixture(t)
	f.push("a:P")
	for i, change := range []string{"add origin https://forge.test/our/mill", "set-url origin git@forge.test:our/quern", "remove origin"} {
		f.repo.Git(strings.Fields("remote " + change)...)
		equal(t, f.runCount(), i+1)
		f.push("a:P")
	}
	other := newFixture(t)
	other.repo.Commit(testkit.Files{"another": "repository"})
	other.repo.Git("remote", "add", "origin", "https://forge.test/their/loom")
	f.repo.Git("remote", "add", "origin", "https://forge.test/our/mill")
	f.push("a:P")
	if err := errors.Join(os.RemoveAll(f.repo.Dir), os.Rename(other.repo.Dir, f.repo.Dir)); err != nil {
		t.Fatal(err)
	}
	equal(t, f.runCount(), 0)
}

func TestAKnownFlakeIsCalledOneEverywhere(t *testing.T) {
	f := newFixture(t)
	f.push("a:F")
	f.record("a:P", Origin{})
	f.push("a:F")
	equal(t, f.review(), "failed: a flaky")
	equal(t, must(f.TestHistory(t.Context(), TestRequest{CycleScope: f.cycle(), Test: "a"})).Reasons, []string{SameCode})
}

func TestNamesakesInDifferentFilesStayApart(t *testing.T) {
	f := newFixture(t)
	f.repo.Commit(testkit.Files{"cart/index.test.js": ""})
	var files []string
	for file, status := range map[string]string{"cart": "failed", "admin": "passed", "shop": "passed"} {
		files = append(files, fmt.Sprintf(`{"name": "/ci/%s/index.test.js", "assertionResults": [{"title": "opens", "status": %q}]}`, file, status))
	}
	run := f.mustImport(ImportRequest{Paths: []string{f.file(`{"success": false, "testResults": [` + strings.Join(files, ",") + "]}")}})
	equal(t, fmt.Sprint(run.Tests, fullNames(f.failing())), "3 [cart/index.test.js::opens]")
}

func TestOwners(t *testing.T) {
	owners := codeOwners{parseOwners("* @all # of us\n/docs/* @top\nsrc/ @a @b\nsrc/gen/\nmy\\ dir @spaced\n[QA] @qa\n*_test.go\n"), func(s *Selector) string { return s.File }}
	want := map[string]string{"x": "@all", "docs/a": "@top", "docs/a/b": "@all", "src/x/a_test.go": "@a @b @qa", "src/gen/a": "", "my dir/a": "@spaced"}
	for file := range maps.Keys(want) {
		test := &Selector{}
		test.File = file
		equal(t, file+" "+strings.Join(owners.of(test), " "), file+" "+want[file])
	}
	f := newFixture(t)
	f.repo.Commit(testkit.Files{".github/CODEOWNERS": "/tests/ @millers\n", "tests/test_mill.py": ""})
	f.record("a:F", Origin{})
	equal(t, f.failing().Tests[0].Owners, []string{"@millers"})
}

func TestARunByHandDoesNotOverruleCI(t *testing.T) {
	for _, c := range []struct {
		name, ci, byHand string
		origin           Origin
		want             string
	}{
		{"a typo", "a:P", "", Origin{ExitCode: new(4)}, "passed"},
		{"a listing", "a:P", "", Origin{ExitCode: new(0)}, "passed"},
		{"a lack", "a:P", "a:F", Origin{}, "passed"},
		{"a lone pass", "a:F", "a:P", Origin{Partial: true}, "failed"},
		{"another environment", "a:P", "a:F", Origin{Environment: "mac"}, "failed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t)
			f.inGitHub("main", "{}")
			f.record(c.ci, Origin{})
			f.env = nil
			f.record(c.byHand, c.origin)
			if c.byHand == "a:F" {
				equal(t, f.failing().Gate, Failed)
			}
			outcome, _, _ := strings.Cut(f.review(), ":")
			equal(t, strings.Fields(outcome)[0], c.want)
			request := BranchRequest{CycleScope: f.cycle(), Branch: "main"}
			must(f.Client.open(t.Context(), &request.Scope))
			standing := must(f.local.Standing(t.Context(), request))
			equal(t, standing[0].Outcome, Outcome(c.want))
			f.inGitHub("main", "{}")
			equal(t, f.failing().Gate, Outcome(c.want))
		})
	}
}

func TestAReviewGoesByCIsCyclesAndNamesWhyOneFailed(t *testing.T) {
	f := newFixture(t)
	f.record("a:F", Origin{})
	f.record("a:P", Origin{Cycle: "unit", Job: "test", ExitCode: new(4)})
	change := must(must(evidence.Resolve(t.Context(), f.dataDir, evidence.Selection{Repository: f.repo.Dir, Commit: "HEAD"})).Diff(t.Context(), nil))
	runs := must(f.ForReview(t.Context(), f.repo.Dir, change)).Runs
	equal(t, len(runs), 1)
	equal(t, runs[0].Problem, "the runner exited with 4, though no test failed")
}

func TestATestOfDiscardedEditsIsNotMissed(t *testing.T) {
	f := newFixture(t)
	f.repo.Write(testkit.Files{"README": "tried\n"})
	f.record("a:P scratch:P", Origin{})
	f.repo.Git("checkout", "README")
	f.record("a:P", Origin{ExitCode: new(139)})
	equal(t, f.failing().NeverRan, nil)
}

func TestAFewTestsDoNotSpeakForACommit(t *testing.T) {
	f := newFixture(t)
	f.push("a:P b:P c:P d:P")
	f.repo.Commit(nil)
	f.record("a:P", Origin{Partial: true})
	equal(t, f.gate(), "incomplete")
	f.record("a:P b:S", Origin{})
	equal(t, f.failing().Run.Problems, []string{"it ran only 1 where its baseline ran 4 tests"})
	f.record("a:P b:P c:P", Origin{})
	equal(t, f.gate(), "passed")
	equal(t, len(f.failing().Run.Problems), 0)
}

func TestAReviewIsToldOfAFlakeThatWasLetThrough(t *testing.T) {
	f := newFixture(t)
	f.record("a:F a:P b:P", Origin{ExitCode: new(0)})
	change := must(must(evidence.Resolve(t.Context(), f.dataDir, evidence.Selection{Repository: f.repo.Dir, Commit: "HEAD"})).Diff(t.Context(), nil))
	got := must(f.ForReview(t.Context(), f.repo.Dir, change))
	equal(t, got.Runs[0].PassedOnRetry, 1)
	equal(t, got.Results[0].Kind+" "+got.Results[0].Name, "flaky tests.test_mill::a")
}

func TestAGoTestIsNotInTheFileThatIsNamedAsItsPackage(t *testing.T) {
	group := testreport.Group{Class: "github.com/google/uuid"}
	for _, failedIn := range []string{"stub_test.go", ""} {
		equal(t, newPathIndex([]string{"uuid.go"}).holding(group, failedIn), "")
	}
	equal(t, newPathIndex([]string{"uuid.go", "uuid.md", "stub_test.go"}).holding(group, "stub_test.go"), "stub_test.go")
}
