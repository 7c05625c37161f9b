package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core/export"
	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

func (a *app) testsCommand() *cobra.Command {
	cmd := group("tests", "Record test runs and ask about their history",
		a.testsRunCommand(), a.testsImportCommand(), a.testsFailingCommand(), a.testsShowCommand(), a.testsFlakyCommand(), a.testsHistoryCommand(),
		a.testsCompareCommand(), a.testsHealthCommand(), a.testsRunsCommand(), a.testsCyclesCommand(), a.testsMarkCommand(),
		a.testsExportCommand(), a.testsPruneCommand(),
	)
	cmd.PersistentFlags().String("project", "", "the project's `name` (default: the repository's origin, else its folder)")
	return cmd
}

func (a *app) history() *testhistory.Client { return a.service.History() }

func (a *app) testsScope(cmd *cobra.Command) testhistory.Scope {
	return testhistory.Scope{Repository: a.repository, Project: cmd.Flag("project").Value.String(), PageBytes: page.MaxBytes}
}

// historyQuery runs a command that only asks and prints. Its arguments go into the fields, in order.
func historyQuery[Request, Answer any, Scoped testhistory.Scoped[Request]](a *app, request Scoped,
	ask func(*testhistory.Client, context.Context, Request) (Answer, error), text func(*terminal.Printer, Answer), fields ...*string,
) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		*request.Where() = a.testsScope(cmd)
		for i, arg := range args {
			*fields[i] = arg
		}
		answer, err := ask(a.history(), cmd.Context(), *request)
		return show(a, cmd, answer, err, text)
	}
}

func cycleFlag(cmd *cobra.Command, scope *testhistory.CycleScope) {
	cmd.Flags().StringVar(&scope.Cycle, "cycle", "", "the test job's `name`, where the project has several")
}

func windowFlags(cmd *cobra.Command, scope *testhistory.WindowScope) {
	cycleFlag(cmd, &scope.CycleScope)
	cmd.Flags().IntVar(&scope.Window, "window", 0, "how many of the latest `runs` to look at (default: 20, and the default branch's latest 20)")
}

func pagingFlags(cmd *cobra.Command, paging *testhistory.Paging) {
	cmd.Flags().StringVar(&paging.Cursor, "cursor", "", "continue a list from this `cursor`")
	cmd.Flags().BoolVar(&paging.All, "all", false, "list everything, not one page")
}

func runnerFlag(cmd *cobra.Command, runner *testreport.Runner) {
	cmd.Flags().StringVar((*string)(runner), "runner", "", fmt.Sprintf("the `runner` to write rerun commands for, one of %v", testreport.Runners()))
}

func baseBranchFlag(cmd *cobra.Command, branch *string) {
	cmd.Flags().StringVar(branch, "base-branch", "", "the `branch` that the work is to be merged into (default: the CI's, else the repository's default one)")
}

// gridFormat is the --format of a command whose answer can be a grid of tests by runs.
type gridFormat string

func (f *gridFormat) addFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(f), "format", "text", "the `format`: text, json, markdown or html")
}

// prepare says whether a grid is wanted. A page of HTML holds every test.
func (f gridFormat) prepare(a *app, scope *testhistory.Scope, paging *testhistory.Paging) (bool, error) {
	switch {
	case f == "text" || f == "json":
		a.json = a.json || f == "json"
		return false, nil
	case f != "markdown" && f != "md" && f != "html":
		return false, fault.Errorf("unknown format %q; give text, json, markdown or html", string(f))
	case a.json:
		return false, fault.Errorf("--json and --format %s ask for different things; give one", f)
	}
	scope.PageBytes, paging.All = 0, paging.All || f == "html"
	return true, nil
}

func (f gridFormat) write(cmd *cobra.Command, grid *export.TestGrid) error {
	if f == "html" {
		return grid.HTML(cmd.OutOrStdout())
	}
	return grid.Markdown(cmd.OutOrStdout())
}

// testsExit is the exit code of a failure block, if there is one.
func testsExit(block *testhistory.Failures) error {
	if block == nil {
		return nil
	}
	return cmp.Or(exitFailed.when(block.Gate == testhistory.Failed), exitIncomplete.when(block.Gate != testhistory.Passed))
}

func (a *app) testsFailingCommand() *cobra.Command {
	var request testhistory.FailingRequest
	var format gridFormat
	cmd := &cobra.Command{
		Use:   "failing [REPORT...]",
		Short: "Show what fails, what is new or flaky, and how to run it again",
		Long: "Shows what fails in the checked-out code, from all of its runs in every environment. Given reports, it judges them against the history and stores nothing.\n" +
			"It exits 0 if the tests passed, the base branch's quarantine aside, 1 if they failed, and 3 if results are missing or only of an older commit.",
		Example: "  qa-orch tests failing\n  go test -json ./... | qa-orch tests failing -",
		RunE: func(cmd *cobra.Command, paths []string) (err error) {
			request.Scope, request.Stdin, request.ExitCode = a.testsScope(cmd), cmd.InOrStdin(), givenExitCode(cmd)
			request.Paths = append(request.Paths, paths...)
			if request.Grid, err = format.prepare(a, &request.Scope, &request.Paging); err != nil {
				return err
			}
			block, err := a.history().Failing(cmd.Context(), request)
			if err == nil && request.Grid {
				return cmp.Or(format.write(cmd, export.FailingGrid(block)), testsExit(block))
			}
			return cmp.Or(show(a, cmd, block, err, printFailures), testsExit(block))
		},
	}
	cycleFlag(cmd, &request.CycleScope)
	cmd.Flags().StringVar(&request.Branch, "branch", "", "the `branch` (default: the current one)")
	cmd.Flags().StringVar(&request.Commit, "commit", "", "the state of this `commit`")
	cmd.Flags().StringVar(&request.Environment, "environment", "", "only this `environment`")
	cmd.Flags().StringArrayVar(&request.Paths, "paths", nil, "a `report` to judge, the same as an argument")
	baseBranchFlag(cmd, &request.BaseBranch)
	format.addFlag(cmd)
	retryFlags(cmd, &request.RepeatsAreRetries)
	runnerFlag(cmd, &request.Runner)
	pagingFlags(cmd, &request.Paging)
	return cmd
}

func (a *app) testsShowCommand() *cobra.Command {
	var request testhistory.ShowRequest
	cmd := &cobra.Command{
		Use:     "show RUN [TEST]",
		Short:   "Show a run and its failures, or one failure with its trace",
		Example: "  qa-orch tests show 3f9a1c\n  qa-orch tests show 3f9a1c TestRefund",
		Args:    cobra.RangeArgs(1, 2),
		RunE:    historyQuery(a, &request, (*testhistory.Client).Show, printFailures, &request.RunID, &request.Test),
	}
	cmd.Flags().BoolVar(&request.Traces, "trace", false, "show the trace of each failure")
	runnerFlag(cmd, &request.Runner)
	pagingFlags(cmd, &request.Paging)
	return cmd
}

func (a *app) testsFlakyCommand() *cobra.Command {
	var request testhistory.FlakyRequest
	var format gridFormat
	cmd := &cobra.Command{
		Use:     "flaky",
		Short:   "List the flaky tests and the broken ones",
		Example: "  qa-orch tests flaky --window 50",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			request.Scope = a.testsScope(cmd)
			if request.Grid, err = format.prepare(a, &request.Scope, &request.Paging); err != nil {
				return err
			}
			result, err := a.history().Flaky(cmd.Context(), request)
			if err == nil && request.Grid {
				return format.write(cmd, export.FlakyGrid(result))
			}
			return show(a, cmd, result, err, printFlaky)
		},
	}
	cmd.Flags().BoolVar(&request.Suggest, "suggest", false, "print quarantine entries for the flaky tests, and name those that are no longer needed")
	baseBranchFlag(cmd, &request.BaseBranch)
	format.addFlag(cmd)
	windowFlags(cmd, &request.WindowScope)
	pagingFlags(cmd, &request.Paging)
	return cmd
}

func (a *app) testsHistoryCommand() *cobra.Command {
	var request testhistory.TestRequest
	cmd := &cobra.Command{
		Use:     "history TEST",
		Short:   "Show a test's results, and the commits that may have broken it",
		Example: "  qa-orch tests history TestRefund --branch main",
		Args:    cobra.ExactArgs(1),
		RunE:    historyQuery(a, &request, (*testhistory.Client).TestHistory, printTestHistory, &request.Test),
	}
	cycleFlag(cmd, &request.CycleScope)
	cmd.Flags().StringVar(&request.Branch, "branch", "", "only this `branch`")
	pagingFlags(cmd, &request.Paging)
	return cmd
}

func (a *app) testsCompareCommand() *cobra.Command {
	var request testhistory.CompareRequest
	cmd := &cobra.Command{
		Use:     "compare BASELINE CURRENT",
		Short:   "List what changed between two runs",
		Example: "  qa-orch tests compare 3f9a1c 77b0e2",
		Args:    cobra.ExactArgs(2),
		RunE:    historyQuery(a, &request, (*testhistory.Client).Compare, printTestChanges, &request.BaselineID, &request.CurrentID),
	}
	pagingFlags(cmd, &request.Paging)
	return cmd
}

func (a *app) testsHealthCommand() *cobra.Command {
	var request testhistory.WindowScope
	cmd := &cobra.Command{
		Use:     "health",
		Short:   "Score a cycle's latest runs",
		Example: "  qa-orch tests health --cycle e2e",
		Args:    cobra.NoArgs,
		RunE:    historyQuery(a, &request, (*testhistory.Client).Health, printHealth),
	}
	windowFlags(cmd, &request)
	return cmd
}

func (a *app) testsRunsCommand() *cobra.Command {
	var request testhistory.RunsRequest
	cmd := &cobra.Command{
		Use:     "runs",
		Short:   "List runs, newest first",
		Example: "  qa-orch tests runs --branch main --limit 5",
		Args:    cobra.NoArgs,
		RunE:    historyQuery(a, &request, (*testhistory.Client).Runs, printTestRuns),
	}
	cycleFlag(cmd, &request.CycleScope)
	cmd.Flags().StringVar(&request.Branch, "branch", "", "only this `branch`")
	cmd.Flags().IntVar(&request.Limit, "limit", 0, "list this many `runs`, 50 at most (default 20)")
	pagingFlags(cmd, &request.Paging)
	return cmd
}

func (a *app) testsCyclesCommand() *cobra.Command {
	var request testhistory.CyclesRequest
	cmd := &cobra.Command{
		Use:     "cycles",
		Short:   "List the project's test jobs, each with its latest run",
		Example: "  qa-orch tests cycles",
		Args:    cobra.NoArgs,
		RunE:    historyQuery(a, &request, (*testhistory.Client).Cycles, printCycles),
	}
	pagingFlags(cmd, &request.Paging)
	return cmd
}
