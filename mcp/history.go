package mcp

import (
	"cmp"
	"context"
	"errors"

	"github.com/mark3labs/mcp-go/server"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

func historyTools(service *core.Service, options Options) []server.ServerTool {
	h := testhistory.New(service.Store, service.Settings)
	failing := func(ctx context.Context, request testhistory.FailingRequest) (*testhistory.Failures, error) {
		request.Dir = request.Repository
		return h.Failing(ctx, request)
	}
	tools := []server.ServerTool{
		tool("failing_tests",
			"Start here when tests are red. The failures of the checked-out code in all its runs, or of report files: new ones first, "+
				"each with its message and whether it is flaky, and commands to rerun them. gate is the verdict. new is null without a baseline.",
			reads, within(options, failing)),
		tool("flaky_tests",
			"Flaky tests with the reasons, and broken ones (failed their lane's last three runs). history: P, F or . for each run, oldest first.",
			reads, within(options, h.Flaky)),
		tool("test_history",
			"One test's results, oldest first, and the commits between its last pass and first failure. An ambiguous name gives candidates.",
			reads, within(options, h.TestHistory)),
		tool("get_run", "One test run's summary and failures, as failing_tests gives them.", reads, within(options, h.Show)),
		tool("list_runs", "A cycle's test runs, newest first.", reads, within(options, h.Runs)),
		tool("list_cycles", "The project's cycles (named test jobs), each with its latest run.", reads, within(options, h.Cycles)),
		tool("compare_runs",
			"What changed between two test runs: regression, fix, status_change, added, removed or slower.",
			reads, within(options, h.Compare)),
		tool("project_health",
			"A cycle's pass rate, share of green runs, flaky and skipped shares and duration trend, with a score from 0 to 100 and its weights.",
			reads, within(options, h.Health)),
	}
	if options.AllowWrites {
		tools = append(tools, tool("mark_failure_cause",
			"Record why a test failed. Failures whose message differs only in numbers, paths or quoted text inherit the cause.",
			writesOnce, within(options, h.Mark)))
	}
	return tools
}

// within makes the server's repository the default of a call.
func within[In, Out any, Scoped testhistory.Scoped[In]](options Options, call func(context.Context, In) (Out, error)) func(context.Context, In) (Out, error) {
	return func(ctx context.Context, request In) (out Out, err error) {
		scope := Scoped(&request).Where()
		repository, err := options.repository(ctx, scope.Repository)
		if err != nil && (scope.Project == "" || !errors.Is(err, fault.ErrBad)) { // A project's name does without a choice of root.
			return out, err
		}
		scope.Repository, scope.PageBytes = cmp.Or(repository, scope.Repository), page.MaxBytes
		return call(ctx, request)
	}
}
