package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

// testResult colours an outcome, a status or a kind of change.
func testResult[Word ~string](word Word) terminal.Styled {
	switch word {
	case "passed", testhistory.Fix:
		return terminal.Green.Of(word)
	case "failed", "errored", testhistory.Regression:
		return terminal.Red.Of(word)
	}
	return terminal.Yellow.Of(word)
}

func testedCode(commit string, uncommitted bool) string {
	if uncommitted {
		return fmt.Sprintf("%.8s+edits", commit)
	}
	return fmt.Sprintf("%.8s", commit)
}

func testTime(seconds float64) time.Duration {
	if seconds < 10 {
		return time.Duration(seconds * float64(time.Second)).Round(time.Millisecond)
	}
	return time.Duration(seconds * float64(time.Second)).Round(time.Second)
}

// sparkline draws each value as a bar, from zero to the largest.
func sparkline(values []float64) string {
	bars := []rune("▁▂▃▄▅▆▇█")
	line, top := make([]rune, len(values)), slices.Max(append(values, 1e-9))
	for i, value := range values {
		line[i] = bars[int(value/top*float64(len(bars)-1)+0.5)]
	}
	return string(line)
}

// printStrip prints a string of P, F and dots in colour.
func printStrip(p *terminal.Printer, strip string) {
	for _, result := range strip {
		p.Printf("%v", map[rune]terminal.Style{'P': terminal.Green, 'F': terminal.Red, '.': terminal.Dim}[result].Of(string(result)))
	}
}

// printTrend prints results above their durations, oldest first.
func printTrend[Result ~string](p *terminal.Printer, results []Result, durations []float64) {
	var strip strings.Builder
	for _, result := range results {
		strip.WriteString(cmp.Or(map[Result]string{"passed": "P", "failed": "F", "errored": "F"}[result], "."))
	}
	p.Printf("  results    ")
	printStrip(p, strip.String())
	p.Printf("  %v\n  durations  %s  %v\n", terminal.Dim.Of("oldest first"), sparkline(durations),
		terminal.Dim.Of(fmt.Sprintf("%v to %v", testTime(slices.Min(durations)), testTime(slices.Max(durations)))))
}

func printMoreTests(p *terminal.Printer, cursor string) {
	if cursor != "" {
		p.Printf("%v\n", terminal.Dim.Of("There is more: add --all, or --cursor "+cursor+"."))
	}
}

func printRunSummary(p *terminal.Printer, run testhistory.RunSummary) {
	name := plaintext.JoinGiven(" ", "Run", run.ID)
	if run.Runs > 1 {
		name += fmt.Sprintf(" with %d earlier", run.Runs-1)
	}
	p.Printf("%v %v: %d passed, %d failed, %d skipped in %v\n", terminal.Bold.Of(name), testResult(run.Outcome),
		run.Passed, run.Failed, run.Skipped, testTime(run.Duration))
	p.Printf("%v\n", terminal.Dim.Of(plaintext.JoinGiven(", ", "cycle "+run.Cycle, plaintext.JoinGiven(" at ", run.Branch, testedCode(run.Commit, run.Uncommitted)),
		run.Environment, run.CreatedAt.Local().Format(time.DateTime))))
}

func printImported(p *terminal.Printer, imported testhistory.Imported) {
	if merged := imported.Merged; merged != nil {
		p.Printf("Merged %s and %s.\n", terminal.Count(merged.Runs, "run"), terminal.Count(merged.Causes, "cause"))
	}
	if imported.RunSummary == nil {
		return
	}
	printRunSummary(p, *imported.RunSummary)
	if len(imported.Unreadable) == 0 { // Those are told on standard error.
		printRunProblems(p, imported.Problems)
	}
	if imported.Unchanged {
		p.Printf("This was imported before, so nothing changed.\n")
	} else if imported.Failed > 0 {
		p.Printf("See the failures with: qa-orch tests show %s\n", imported.ID)
	}
}

func printRunProblems(p *terminal.Printer, problems []string) {
	for _, problem := range problems {
		p.Printf("%v %s\n", terminal.Yellow.Of("!"), problem)
	}
}

func printFailures(p *terminal.Printer, block *testhistory.Failures) {
	for _, state := range block.States() {
		printRunSummary(p, state)
		printRunProblems(p, state.Problems)
	}
	printRunProblems(p, block.Samples())
	switch {
	case block.Failing == 0:
	case block.BaselineID == nil:
		p.Printf("\n%d failing. There is no baseline to tell which are new.\n", block.Failing)
	default:
		p.Printf("\n%d failing, %d new since run %s.\n", block.Failing, *block.NewFailures, *block.BaselineID)
	}
	for _, group := range block.Groups {
		p.Printf("  %d fail alike: %s\n", group.Count, group.Message)
	}
	for _, test := range block.Tests {
		printFailingTest(p, test)
	}
	printMoreTests(p, block.NextCursor)
	if len(block.Commands) > 0 {
		p.Printf("\n%v\n", terminal.Bold.Of("Rerun"))
		p.Block("  ", strings.Join(block.Commands, "\n"))
	}
	printRunProblems(p, block.Notes)
	if block.Failing > 0 && block.Gate == testhistory.Passed {
		p.Printf("Every failure is quarantined.\n")
	}
}

func printFailingTest(p *terminal.Printer, test testhistory.FailingTest) {
	p.Printf("\n%v %v", testResult(test.Status), terminal.Bold.Of(test.FullName))
	if test.Environment != "" {
		p.Printf("  in %s", test.Environment)
	}
	if test.New != nil && *test.New {
		p.Printf("  %v", terminal.Red.Of("new"))
	}
	switch {
	case test.Flaky:
		p.Printf("  %v", terminal.Yellow.Of("flaky"))
	case test.OrderDependent:
		p.Printf("  %v", terminal.Yellow.Of("order-dependent"))
	case test.Broken():
		p.Printf("  %v", terminal.Yellow.Of(fmt.Sprintf("broken for %d runs", test.FailingRuns)))
	}
	if len(test.History) > 1 {
		p.Printf("  ")
		printStrip(p, test.History)
	}
	p.Printf("\n")
	where := test.Place()
	p.Block("  ", plaintext.JoinGiven(": ", where, strings.TrimPrefix(test.Message, where+": ")))
	if test.RunID != "" {
		p.Printf("  in run %s\n", test.RunID)
	}
	if len(test.Owners) > 0 {
		p.Printf("  owners: %s\n", strings.Join(test.Owners, " "))
	}
	if test.Cause != nil {
		p.Printf("  cause: %s\n", plaintext.JoinGiven(", ", *test.Cause, test.CauseNote))
	}
	if test.Quarantined {
		p.Printf("  quarantined: %s\n", test.QuarantineReason)
	}
	if test.Ambiguous {
		p.Printf("  %v\n", terminal.Dim.Of("Several cases have this name. If they are retries, import with --repeats-are-retries."))
	}
	p.Block("  | ", test.Trace)
}

func printFlaky(p *terminal.Printer, result testhistory.Flaky) {
	if result.Advice != nil {
		p.Block("", result.Advice.YAML())
		return
	}
	p.Printf("%d flaky and %d broken in the last %s of cycle %s.\n", result.FlakyTotal, result.BrokenTotal, terminal.Count(result.Window, "run"), result.Cycle)
	for i, tests := range [][]testhistory.FlakyTest{result.Flaky, result.Broken} {
		if len(tests) > 0 {
			p.Printf("\n%v\n", terminal.Bold.Of([]string{"Flaky", "Broken"}[i]))
		}
		for _, test := range tests {
			why := plaintext.JoinGiven(", ", test.Why(), strings.Join(test.Owners, " "))
			if test.Quarantined {
				why += ", quarantined"
			}
			p.Printf("  ")
			printStrip(p, test.History)
			p.Printf("  %s  %v\n", test.FullName, terminal.Dim.Of(why))
		}
	}
	printMoreTests(p, result.NextCursor)
}

func printTestHistory(p *terminal.Printer, result testhistory.TestHistory) {
	if result.Ambiguous {
		p.Printf("%d tests fit that name. Give one in full:\n", result.Total)
		for _, candidate := range result.Candidates {
			p.Printf("  %s\n", candidate)
		}
		printMoreTests(p, result.NextCursor)
		return
	}
	p.Printf("%v is in %s.\n", terminal.Bold.Of(result.Test.FullName), terminal.Count(result.Total, "run"))
	if result.Flaky {
		p.Printf("It is %v: %s.\n", terminal.Yellow.Of("flaky"), testhistory.FlakyTest{Reasons: result.Reasons}.Why())
	}
	if len(result.Points) == 0 {
		return
	}
	var statuses []string
	var durations []float64
	rows := [][]any{terminal.Header("RUN", "STATUS", "BRANCH", "COMMIT", "ENVIRONMENT", "TOOK", "MESSAGE")}
	for _, point := range result.Points {
		statuses, durations = append(statuses, point.Status), append(durations, point.Duration)
		status := testResult(point.Status)
		if point.Retried {
			status = testResult(point.Status + " on retry")
		}
		rows = append(rows, []any{point.RunID, status, point.Branch, testedCode(point.Commit, point.Uncommitted), point.Environment, testTime(point.Duration), point.Message})
	}
	printTrend(p, statuses, durations)
	p.Printf("\n")
	p.Table("", rows)
	printMoreTests(p, result.NextCursor)
	if result.Break != nil && result.LastPass != nil {
		p.Printf("\nIt passed in run %s, and then failed in run %s.\n", result.LastPass.RunID, result.FirstFailure.RunID)
		for _, commit := range result.Commits {
			p.Printf("  %v %s\n", terminal.Yellow.Of(testedCode(commit.ID, false)), commit.Subject)
		}
		if result.MoreCommits {
			p.Printf("  and more: git log %.12s..%.12s\n", result.LastPass.Commit, result.FirstFailure.Commit)
		}
		if result.Flaky && len(result.Commits) > 0 {
			p.Printf("Commits seldom explain a flaky test's failure.\n")
		}
	}
}

func printTestChanges(p *terminal.Printer, result testhistory.Comparison) {
	p.Printf("%s from run %s (%v) to run %s (%v).\n", terminal.Count(result.Total, "change"),
		result.Baseline.ID, testResult(result.Baseline.Outcome), result.Current.ID, testResult(result.Current.Outcome))
	var rows [][]any
	for _, change := range result.Changes {
		how := change.From + " to " + change.To
		if change.Kind == testhistory.Slower {
			how = fmt.Sprintf("%v to %v", testTime(change.FromDuration), testTime(change.ToDuration))
		}
		rows = append(rows, []any{testResult(change.Kind), terminal.Dim.Of(how), change.FullName})
	}
	p.Table("  ", rows)
	printMoreTests(p, result.NextCursor)
	if result.NotRun > 0 {
		p.Printf("The current run is partial, and lacks %s of the baseline.\n", terminal.Count(result.NotRun, "test"))
	}
}

func printHealth(p *terminal.Printer, health testhistory.Health) {
	p.Printf("%v for the last %s of cycle %s.\n", terminal.Bold.Of(fmt.Sprintf("%d of 100", health.Score)), terminal.Count(health.Runs, "run"), health.Cycle)
	printTrend(p, health.Outcomes, health.Durations)
	p.Printf("\n")
	rows := [][]any{terminal.Header("MEASURE", "VALUE", "POINTS")}
	for i, name := range []string{"pass rate", "green runs", "flaky tests", "duration trend", "skipped"} {
		weight := health.Weights.List()[i]
		rows = append(rows, []any{name, fmt.Sprintf("%.1f%%", 100*health.List()[i]), fmt.Sprintf("%.1f of %d", health.Parts.List()[i]*float64(weight), weight)})
	}
	p.Table("  ", rows)
}

func testRunHeader() []any {
	return terminal.Header("RUN", "OUTCOME", "TESTS", "FAILED", "TOOK", "BRANCH", "COMMIT", "ENVIRONMENT", "WHEN")
}

func testRunRow(run testhistory.RunSummary) []any {
	return []any{
		run.ID, testResult(run.Outcome), run.Tests, run.Failed, testTime(run.Duration),
		run.Branch, testedCode(run.Commit, run.Uncommitted), run.Environment, run.CreatedAt.Local().Format(time.DateTime),
	}
}

func printTestRuns(p *terminal.Printer, result testhistory.Runs) {
	if len(result.Runs) == 0 {
		p.Printf("No test run is recorded. Record one with: qa-orch tests import REPORT\n")
		return
	}
	rows := [][]any{testRunHeader()}
	for _, run := range result.Runs {
		rows = append(rows, testRunRow(run))
	}
	p.Table("", rows)
	printMoreTests(p, result.NextCursor)
}

func printCycles(p *terminal.Printer, result testhistory.Cycles) {
	if len(result.Cycles) == 0 {
		p.Printf("No test run is recorded for %s. Record one with: qa-orch tests import REPORT\n", result.Project)
		return
	}
	rows := [][]any{append(terminal.Header("CYCLE", "RUNS"), testRunHeader()...)}
	for _, cycle := range result.Cycles {
		rows = append(rows, append([]any{cycle.Name, cycle.Runs}, testRunRow(cycle.Latest)...))
	}
	p.Table("", rows)
	printMoreTests(p, result.NextCursor)
}
