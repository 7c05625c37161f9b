package mcp

import (
	"cmp"
	"context"
	"errors"

	"github.com/mark3labs/mcp-go/server"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// history is the test history as the tools ask it: through a clone, or on the team's server.
type history interface {
	Failing(context.Context, testhistory.FailingRequest) (*testhistory.Failures, error)
	Show(context.Context, testhistory.ShowRequest) (*testhistory.Failures, error)
	Flaky(context.Context, testhistory.FlakyRequest) (testhistory.Flaky, error)
	TestHistory(context.Context, testhistory.TestRequest) (testhistory.TestHistory, error)
	Runs(context.Context, testhistory.RunsRequest) (testhistory.Runs, error)
	Cycles(context.Context, testhistory.CyclesRequest) (testhistory.Cycles, error)
	Compare(context.Context, testhistory.CompareRequest) (testhistory.Comparison, error)
	Health(context.Context, testhistory.WindowScope) (testhistory.Health, error)
	Mark(context.Context, testhistory.MarkRequest) (testhistory.Marked, error)
}

// scoper fills in what a call leaves out of its scope.
type scoper func(context.Context, *testhistory.Scope) error

func historyTools(h history, fill scoper, allowWrites bool) []server.ServerTool {
	failing := func(ctx context.Context, request testhistory.FailingRequest) (*testhistory.Failures, error) {
		request.Dir = request.Repository
		return h.Failing(ctx, request)
	}
	tools := []server.ServerTool{
		tool("failing_tests",
			"Start here when tests are red. The failures of the checked-out code in all its runs, or of report files: new ones first, "+
				"each with its message and whether it is flaky, and commands to rerun them. gate is the verdict. new is null without a baseline.",
			reads, within(fill, failing)),
		tool("flaky_tests",
			"Flaky tests with the reasons, and broken ones (failed their lane's last three runs). history: P, F or . for each run, oldest first.",
			reads, within(fill, h.Flaky)),
		tool("test_history",
			"One test's results, oldest first, and the commits between its last pass and first failure. An ambiguous name gives candidates.",
			reads, within(fill, h.TestHistory)),
		tool("get_run", "One test run's summary and failures, as failing_tests gives them.", reads, within(fill, h.Show)),
		tool("list_runs", "A cycle's test runs, newest first.", reads, within(fill, h.Runs)),
		tool("list_cycles", "The project's cycles (named test jobs), each with its latest run.", reads, within(fill, h.Cycles)),
		tool("compare_runs",
			"What changed between two test runs: regression, fix, status_change, added, removed or slower.",
			reads, within(fill, h.Compare)),
		tool("project_health",
			"A cycle's pass rate, share of green runs, flaky and skipped shares and duration trend, with a score from 0 to 100 and its weights.",
			reads, within(fill, h.Health)),
	}
	if allowWrites {
		tools = append(tools, tool("mark_failure_cause",
			"Record why a test failed. Failures whose message differs only in numbers, paths or quoted text inherit the cause.",
			writesOnce, within(fill, h.Mark)))
	}
	return tools
}

func within[In, Out any, Scoped testhistory.Scoped[In]](fill scoper, call func(context.Context, In) (Out, error)) func(context.Context, In) (Out, error) {
	return func(ctx context.Context, request In) (out Out, err error) {
		scope := Scoped(&request).Where()
		if err := fill(ctx, scope); err != nil {
			return out, err
		}
		scope.PageBytes = page.MaxBytes
		return call(ctx, request)
	}
}

// inRepository makes the server's repository the default of a call.
func (o Options) inRepository(ctx context.Context, scope *testhistory.Scope) error {
	repository, err := o.repository(ctx, scope.Repository)
	if err != nil && (scope.Project == "" || !errors.Is(err, fault.ErrBad)) { // A project's name does without a choice of root.
		return err
	}
	scope.Repository = cmp.Or(repository, scope.Repository)
	return nil
}
