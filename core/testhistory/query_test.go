package testhistory

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestBaselineOnABranch(t *testing.T) {
	f := newFixture(t)
	equal(t, f.push("a:P b:F").Failed, 1)
	equal(t, newness(f.failing()), "b:null")
	earlier := f.failing().Run.ID
	fork := f.repo.Commit(nil)
	f.push("a:F b:P") // Main moves on, and is no baseline for the branch.
	f.repo.Git("switch", "-q", "-c", "topic", fork)
	f.repo.Commit(testkit.Files{"topic": ""})
	f.push("a:F b:F")
	last := f.push("a:F b:F")
	equal(t, newness(f.failing())+" "+*f.failing().BaselineID, "a:true b:false "+earlier)

	f.record("a:F b:F", Origin{Commit: fork, Branch: "main", Environment: "windows"})
	equal(t, *f.failing().BaselineID, earlier)
	atFork := f.record("a:P b:P", Origin{Commit: fork, Branch: "main"})
	f.repo.Git("branch", "-f", "main", "topic")
	equal(t, *must(f.Show(t.Context(), ShowRequest{Scope: f.scope(), RunID: last.ID})).BaselineID, atFork.ID)
}

func TestBaselineWhereGitCannotTell(t *testing.T) {
	f := newFixture(t)
	f.record("a:F b:P", Origin{Commit: "c1", Branch: "main"})
	f.record("", Origin{Commit: "c2", Branch: "main"})
	f.record("a:F b:F", Origin{Commit: "c3", Branch: "topic"})
	equal(t, newness(must(f.Failing(t.Context(), FailingRequest{CycleScope: f.cycle(), Branch: "topic"}))), "b:true a:false")
}

func TestWhatIsFlaky(t *testing.T) {
	f := newFixture(t)
	for _, results := range []string{
		"fixed:P twice:F broken:F absent:F deleted:F", "fixed:F twice:P broken:P absent:F deleted:F", "fixed:F twice:F broken:F deleted:F",
		"fixed:P twice:P broken:P", "fixed:P twice:S broken:F", "fixed:P twice:P broken:F", "fixed:P twice:F broken:F absent:F",
	} {
		f.push(results)
	}
	equal(t, f.unreliable(), "twice FPFP.PF recovered_twice; broken FPFPFFF failed_last_three_runs")
	var words []string
	for _, test := range f.failing().Tests {
		words = append(words, fmt.Sprint(test.Name, " ", test.Flaky, test.FailingRuns))
	}
	equal(t, words, []string{"twice true 1", "absent false 1", "broken false 3"})
	short := f.window()
	short.Window = 3
	equal(t, must(f.Flaky(t.Context(), FlakyRequest{WindowScope: short})).FlakyTotal, 0)
	f.record("fixed:P", Origin{Partial: true})
	equal(t, f.unreliable(), "twice FPFP.PF. recovered_twice; broken FPFPFFF. failed_last_three_runs")
}

func TestOnePlatformFailingIsNotFlaky(t *testing.T) {
	f := newFixture(t)
	for range 2 {
		f.repo.Commit(nil)
		f.mustImport(ImportRequest{Paths: []string{faults + "21-matrix-b*"}, Origin: Origin{Environment: "windows"}})
		f.mustImport(ImportRequest{Paths: []string{faults + "21-matrix-a*"}, Origin: Origin{Environment: "linux"}})
	}
	equal(t, f.unreliable(), "")
	equal(t, f.failing().Run.Environment, "windows")
}

func TestShardLabelsSplitNoHistory(t *testing.T) {
	f := newFixture(t)
	a, b := f.mustImport(ImportRequest{Paths: []string{faults + "22-shard-a*"}}), f.mustImport(ImportRequest{Paths: []string{faults + "22-shard-b*"}})
	equal(t, f.unreliable(), "test_ripen FP "+SameCode)
	comparison := must(f.Compare(t.Context(), CompareRequest{Scope: f.scope(), BaselineID: a.ID, CurrentID: b.ID}))
	equal(t, fmt.Sprint(comparison.Counts, comparison.NotRun), "map[fix:1] 1")
}

func TestUncommittedWorkIsOtherCode(t *testing.T) {
	f := newFixture(t)
	for i, result := range []string{"a:F", "a:P", "a:F", "a:P"} {
		f.repo.Write(testkit.Files{"README": strings.Repeat("edit\n", i) + "mill\n"})
		equal(t, f.record(result, Origin{}).Uncommitted, i > 0)
	}
	equal(t, f.unreliable(), "")
	f.repo.Write(testkit.Files{"out/report.xml": "<testsuite>"})
	f.record("a:F", Origin{})
	equal(t, f.unreliable(), "a FPFPF "+SameCode)
}

func TestReportsAreJudgedWithoutBeingStored(t *testing.T) {
	f := newFixture(t)
	request := FailingRequest{CycleScope: f.cycle(), Paths: []string{f.junit("unseen:F a:F b:F")}}
	equal(t, newness(must(f.Failing(t.Context(), request))), "a:null b:null unseen:null")
	f.push("a:F b:P")
	f.repo.Commit(nil)
	equal(t, newness(must(f.Failing(t.Context(), request))), "b:true unseen:true a:false")
	equal(t, f.runCount(), 1)
	f.mustImport(ImportRequest{Paths: request.Paths})
	equal(t, newness(must(f.Failing(t.Context(), request))), "b:true unseen:true a:false")
}

func TestQuarantine(t *testing.T) {
	f := newFixture(t)
	f.repo.Commit(testkit.Files{".qa-orch.yaml": `quarantine:
  - {tests: "*test_mill::net_*", reason: the lab's network}
  - {tests: "a[1]", reason: rounding}
  - {tests: "TestGrade/large*", reason: bruises}
`})
	gate := func(results string, origin Origin) Outcome {
		f.repo.Commit(nil)
		f.record(results, origin)
		return f.failing().Gate
	}
	equal(t, gate("net_a/b:F a[1]:F b:P", Origin{ExitCode: new(1)}), Passed)
	equal(t, f.failing().Run.Outcome, Failed)
	equal(t, f.failing().Tests[0].QuarantineReason, "rounding")
	equal(t, gate("net_a:F b:F", Origin{}), Failed)
	equal(t, gate("net_a:F", Origin{Shard: "1/2"}), Incomplete)
	equal(t, gate("b:P", Origin{ExitCode: new(1)}), Failed)
	f.repo.Commit(nil)
	f.mustImport(ImportRequest{Paths: []string{faults + "16-*"}})
	equal(t, f.failing().Gate, Passed)
}

func TestCausesFollowTheSignature(t *testing.T) {
	f := newFixture(t)
	f.push(`a:F:cannot~open~/tmp/x1/db~after~30ms b:F:cannot~open~C:\y\db~after~2.5ms c:F:other`)
	equal(t, f.failing().Groups, []CauseGroup{{"cannot open /tmp/x1/db after 30ms", 2}})
	equal(t, must(f.Mark(t.Context(), MarkRequest{f.cycle(), "cannot open /a after 1ms", "environment", "disk"})).Matches, 2)
	f.push("c:F:other d:F:cannot~open~/b~after~9ms")
	tests := f.failing().Tests
	equal(t, *tests[0].Cause+" "+tests[0].CauseNote, "environment disk")
	equal(t, tests[1].Cause, nil)
	equal(t, signature(`can't add 'a' to "b" at 0xc000 (id 550e8400-e29b-41d4, deadbeef, -3)`), "can't add _ to _ at _ (id _, _, _)")
	equal(t, signature("fault at 0xdeadbeef, 0XFF"), "fault at _, _")
}

func TestFiveFailuresTakeFewTokens(t *testing.T) {
	f := newFixture(t)
	f.push("a:P")
	f.repo.Commit(nil)
	var report strings.Builder
	report.WriteString(`<testsuite name="pytest">`)
	for _, name := range []string{"refund", "partial_refund", "invoice_total", "expired_card", "currency"} {
		report.WriteString(`<testcase classname="tests.test_billing.TestCheckout" name="test_` + name + `"><failure message="AssertionError: assert ` + name +
			` == Decimal('19.99'), the total is off">` + strings.Repeat("a long trace\n", 500) + "tests/test_billing.py:120: AssertionError</failure></testcase>")
	}
	f.mustImport(ImportRequest{Paths: []string{f.file(report.String() + "</testsuite>")}})
	if answer := page.Marshal(f.failing()); len(answer) >= 2500 || strings.Contains(string(answer), "long trace") {
		t.Errorf("%d bytes: %s", len(answer), answer)
	}
}

func TestPagesHoldEveryFailureOnce(t *testing.T) {
	f := newFixture(t)
	var results strings.Builder
	for i := range 60 {
		fmt.Fprintf(&results, "test_%d_%s:F:%s ", i, strings.Repeat("é", i/58*6000), strings.Repeat("梨", i/50*400))
	}
	f.push(results.String())
	seen, request := map[string]bool{}, FailingRequest{CycleScope: f.cycle()}
	for more := true; more; more = request.Cursor != "" {
		block := must(f.Failing(t.Context(), request))
		if size := len(page.Marshal(block)); size > page.MaxBytes || len(block.Tests) > maxItems || !block.Truncated || block.Failing != 60 {
			t.Fatalf("a page has %d tests in %d bytes", len(block.Tests), size)
		}
		for _, test := range block.Tests {
			equal(t, seen[test.Name], false)
			seen[test.Name] = true
		}
		request.Cursor = block.NextCursor
	}
	equal(t, len(seen), 60)
}

func TestHistoryOfATest(t *testing.T) {
	f := newFixture(t)
	f.push("turn:P:1 turn_back:P")
	f.repo.Git("switch", "-q", "-c", "topic")
	untested := f.repo.Commit(nil)
	broke := f.push("turn:F:jammed")
	f.push("turn:F:jammed")
	ask := func(name string) (TestHistory, error) {
		return f.TestHistory(t.Context(), TestRequest{CycleScope: f.cycle(), Test: name})
	}
	for _, name := range []string{"turn", "tests.test_mill::turn", "tests/test_mill.py::turn", "test_mill.turn"} {
		h := must(ask(name))
		equal(t, fmt.Sprintln(h.Total, h.Points[0].Duration, h.Points[2].Message, h.FirstFailure.RunID), "3 1 jammed "+broke.ID+"\n")
		equal(t, h.Commits, []Commit{{broke.Commit, "change"}, {untested, "change"}})
	}
	equal(t, must(ask("TUR")).Candidates, []string{"tests.test_mill::turn", "tests.test_mill::turn_back"})
	if _, err := ask("trun"); !errors.Is(err, fault.ErrBad) || !strings.Contains(err.Error(), `nearest are "turn"`) {
		t.Errorf("got %v", err)
	}
}

func TestAShortenedNameStillNamesOneTest(t *testing.T) {
	f := newFixture(t)
	long := strings.Repeat("é", 2*maxText)
	f.push(long + "1:F:jammed " + long + "2:F:stalled")
	ask := func(name string) TestHistory {
		return must(f.TestHistory(t.Context(), TestRequest{CycleScope: f.cycle(), Test: name}))
	}
	var messages []string
	for _, name := range ask("é").Candidates {
		equal(t, len([]rune(name)), maxText)
		for _, point := range ask(name).Points {
			messages = append(messages, point.Message)
		}
	}
	equal(t, messages, []string{"jammed", "stalled"})
}

func TestCompare(t *testing.T) {
	f := newFixture(t)
	before := f.push("same:P:1 regression:P fix:F status_change:F removed:P slower:P:1 quick:P:0.01")
	after := f.record("same:P:1.5 regression:F fix:P status_change:S added:P slower:P:2 quick:P:0.1", Origin{Cycle: "nightly"})
	var kinds []string
	for _, change := range must(f.Compare(t.Context(), CompareRequest{Scope: f.scope(), BaselineID: before.ID, CurrentID: after.ID[:6]})).Changes {
		equal(t, change.Kind, change.Name)
		kinds = append(kinds, change.Kind)
	}
	equal(t, kinds, changeKinds)
}

func TestABuildThatWorksAgainIsAFix(t *testing.T) {
	f := newFixture(t)
	before, after := f.mustImport(ImportRequest{Paths: []string{faults + "13-*"}}), f.push("a:P")
	equal(t, must(f.Compare(t.Context(), CompareRequest{Scope: f.scope(), BaselineID: before.ID, CurrentID: after.ID})).Counts[Fix], 1)
	equal(t, must(f.Compare(t.Context(), CompareRequest{Scope: f.scope(), BaselineID: after.ID, CurrentID: before.ID})).NotRun, 1)
}

func TestAnotherBranchNeverAnswersForTheCurrentOne(t *testing.T) {
	f := newFixture(t)
	onMain := f.push("a:P")
	f.repo.Git("switch", "-q", "-c", "topic")
	equal(t, f.failing().Run.ID, onMain.ID) // It is still the same commit.
	f.repo.Commit(nil)
	equal(t, f.failing().Gate, Incomplete)
	f.repo.Git("switch", "-q", "--orphan", "unrelated")
	f.repo.Commit(testkit.Files{"other": ""})
	if _, err := f.Failing(t.Context(), FailingRequest{CycleScope: f.cycle()}); !errors.Is(err, fault.ErrBad) {
		t.Errorf("got %v", err)
	}
}

func TestADetachedCheckoutGetsTheLatestRunAndIsToldSo(t *testing.T) {
	f := newFixture(t)
	equal(t, f.runCount(), 0)
	f.repo.Git("switch", "-q", "--detach")
	imported := f.record("a:F", Origin{Commit: "c0ffee", Branch: "topic"})
	if block := f.failing(); block.Run.ID != imported.ID || len(block.Notes) != 1 {
		t.Errorf("got %+v", block)
	}
}

func TestHealth(t *testing.T) {
	f := newFixture(t)
	f.record("", Origin{})
	equal(t, must(f.Health(t.Context(), f.window())).Score, 0)
	f.record("a:F b:P:2 c:S", Origin{})
	f.record("a:P b:P:3 c:S", Origin{})
	h := must(f.Health(t.Context(), f.window()))
	equal(t, h.Measures, Measures[float64]{PassRate: 0.75, GreenShare: 0.333, FlakyShare: 0.5, DurationTrend: 0.5, SkippedShare: 0.333})
	equal(t, h.Score, 41) // 22.5 + 10 + 0 + 5 + 3.3
}

func TestHealthLeavesOutPartialRuns(t *testing.T) {
	f := newFixture(t)
	f.record("a:F", Origin{Partial: true})
	if _, err := f.Health(t.Context(), f.window()); !errors.Is(err, fault.ErrBad) {
		t.Errorf("got %v", err)
	}
	f.push("a:F b:P")
	f.record("a:F", Origin{Shard: "1/2"})
	f.record("a:P", Origin{Partial: true})
	h := must(f.Health(t.Context(), WindowScope{f.cycle(), 2}))
	equal(t, h.Outcomes, []Outcome{Failed})
	equal(t, h.Measures, Measures[float64]{PassRate: 0.5, FlakyShare: 1})
}

func TestForReview(t *testing.T) {
	f := newFixture(t)
	ask := func(selection evidence.Selection) string {
		selection.Repository = f.repo.Dir
		change := must(must(evidence.Resolve(t.Context(), f.dataDir, selection)).Diff(t.Context(), nil))
		return describeTests(must(f.ForReview(t.Context(), f.repo.Dir, change)))
	}
	equal(t, ask(evidence.Selection{}), "nothing")
	f.record("shaky:F a:P old:F", Origin{})
	f.record("shaky:P a:P old:F", Origin{})
	f.repo.Git("switch", "-q", "-c", "topic")
	f.repo.Commit(testkit.Files{"mill.py": "a = 1\n"})
	equal(t, ask(evidence.Selection{}), "nothing")
	f.record("shaky:P a:F old:F", Origin{})
	f.repo.Write(testkit.Files{"report.xml": "<testsuite/>"})
	equal(t, ask(evidence.Selection{}), "failed: a new_failure, old failure")

	f.repo.Write(testkit.Files{"tests/test_mill.py": "b = 1\n"})
	equal(t, ask(evidence.Selection{}), "nothing")
	f.repo.Git("add", "tests")
	f.repo.Write(testkit.Files{"mill.py": "a = 2\n"})
	f.record("shaky:P a:P", Origin{})
	equal(t, ask(evidence.Selection{}), "passed: shaky flaky")
	equal(t, ask(evidence.Selection{Staged: true}), "nothing")

	f.repo.Commit(nil)
	must(f.Import(t.Context(), ImportRequest{Scope: Scope{Repository: f.repo.Dir, Project: "mill"}, Paths: []string{f.junit("named:F")}}))
	equal(t, ask(evidence.Selection{}), "failed: named failure")
}

func describeTests(tests *review.Tests) string {
	if tests == nil {
		return "nothing"
	}
	var results []string
	for _, result := range tests.Results {
		results = append(results, strings.TrimPrefix(result.Name, "tests.test_mill::")+" "+result.Kind)
	}
	return cmp.Or(tests.Runs[0].Gate, tests.Runs[0].Outcome) + ": " + strings.Join(results, ", ")
}

// Unless they are retries, repeats give the worst status in any order, and never a flaky test.
func TestRepeatsNeverHideAFailure(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		merged, worst := newResults(), testreport.Absent
		for _, status := range rapid.SliceOfN(rapid.ByteRange(1, 4), 1, 6).Draw(t, "statuses") {
			merged.absorb(0, attempt{mark: status}, ambiguous)
			worst = max(worst, testreport.Status(status))
		}
		if merged.Marks.status(0) != worst || merged.Marks[0]&retried != 0 {
			t.Fatalf("got the mark %b, want %s", merged.Marks[0], worst)
		}
	})
}

func TestACauseOutlastsAChangeOfMasker(t *testing.T) {
	long := strings.Repeat(" and so on", 40)
	for _, c := range []struct {
		marked, later string
		want          bool
	}{
		{"order 9b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d not found", "order [masked] not found", true},
		{"request req_8fK2mQ9xLp4Z failed", "request [masked] failed", true},
		{"GET https://x.com/a?key=Ab3dE9fG gave 500", "GET https:[masked] gave 502", true},
		{"no route to postgres://u:pw@db:5432 now", "no route to postgres://u:[masked:url-password]@db:5432 now", true},
		{"refused: user=app password=postgres", "refused: user=app password=[masked]", true},
		{"refused: key=[masked:generic-secret]", "refused: key=[masked]", true},
		{"refused: name=[masked]", "refused: name=Vikash", true},
		{cut("request req_8fK2mQ9xLp4Z" + long), cut("request [masked]" + long), true},
		{"order 17 not found", "user [masked] not found", false},
		{"order was not found", "order [masked] not found", false},
		{"order 17 not found", "order total not found", false},
		{"refused: port=80", "refused: password=[masked]", false},
		{"order 17 not found", "[masked]", false},
	} {
		causeOf := causeFinder(map[string]Cause{signature(c.marked): {Signature: signature(c.marked), Cause: "other"}}, signatures{})
		if got := causeOf(c.later).Cause != ""; got != c.want {
			t.Errorf("%q inherits from %q: %t", c.later, c.marked, got)
		}
	}
}

func TestAStoredMessageIsMaskedAgain(t *testing.T) {
	f := newFixture(t)
	f.push("a:F:refused")
	must(0, f.local.update(t.Context(), must(f.Client.open(t.Context(), new(f.scope()))).name, func(db *records) error {
		db.setJSON(failuresPart+db.headers()[0].ID, map[int]failure{0: {Message: "refused password=hunter22"}})
		return nil
	}))
	equal(t, f.failing().Tests[0].Message, "refused password=[masked]")
}

func TestOnePullRequestMakesNoOtherBreakFlaky(t *testing.T) {
	for name, onRequest := range map[string]func(*fixture){
		"fixed twice":       func(f *fixture) { f.push("a:F"); f.push("a:P"); f.push("a:F"); f.push("a:P") },
		"passed on a rerun": func(f *fixture) { f.push("a:F"); f.record("a:P", Origin{}) },
		"passed on a retry": func(f *fixture) { f.repo.Commit(nil); f.record("a:F a:P", Origin{ExitCode: new(0)}) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			request := func(branch string) {
				f.repo.Git("switch", "-qc", branch)
				f.repo.Commit(testkit.Files{branch: ""})
				onRequest(f)
				f.repo.Git("switch", "-q", "main")
			}
			history := func() TestHistory {
				return must(f.TestHistory(t.Context(), TestRequest{CycleScope: f.cycle(), Test: "a"}))
			}
			f.push("a:P")
			request("first")
			equal(t, history().Flaky, true)
			broke := f.push("a:F")
			equal(t, []any{f.failing().Tests[0].Flaky, history().Flaky, f.unreliable(), f.review()}, []any{false, false, "", "failed: a new_failure"})
			request("second")
			equal(t, f.failing().Tests[0].Flaky, true)
			equal(t, history().Commits, []Commit{{broke.Commit, "change"}})
		})
	}
}

func TestMarkingAgainKeepsTheNote(t *testing.T) {
	f := newFixture(t)
	f.push("a:F:jammed")
	for _, c := range []struct{ cause, note, want string }{{"other", "disk", "disk"}, {"flaky", "", "disk"}, {"flaky", "lab", "lab"}, {"flaky", " ", ""}} {
		must(f.Mark(t.Context(), MarkRequest{f.cycle(), "jammed", c.cause, c.note}))
		test := f.failing().Tests[0]
		equal(t, *test.Cause+" "+test.CauseNote, c.cause+" "+c.want)
	}
}
