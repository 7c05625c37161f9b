package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core/testhistory"
)

func (a *app) testsRunCommand() *cobra.Command {
	var request testhistory.ExecuteRequest
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND...",
		Short: "Run tests, retry their failures, and record it all",
		Long: "Asks go test, pytest, Jest, Vitest or Playwright for its report, records the run, and runs the failed tests again.\n" +
			"Where the history makes a pass alone doubtful, the whole command is repeated, and its last run decides.\n" +
			"It exits 0 if every failure passed on a retry or is quarantined on the base branch, 1 if not or if the runner fails for another reason,\n" +
			"such as a broken build, a crash or finding no tests, and 3 if it succeeds without running one, or leaves out an earlier failure.\n" +
			"Any other runner needs --report, and is repeated whole, only if --retries is given.",
		Example: "  qa-orch tests run -- go test -race ./...\n  qa-orch tests run --report target/surefire-reports -- mvn test",
		RunE: func(cmd *cobra.Command, line []string) error {
			request.Scope, request.Line, request.BlockOptions.Runner = a.testsScope(cmd), line, request.ImportRequest.Runner
			request.Stdin, request.Stdout, request.Stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
			if cmd.Flags().Changed("retries") {
				request.WholeRetries = request.Retries
			}
			if a.json { // Only one of the two can have standard output for its JSON.
				request.Stdout = request.Stderr
			} else if slices.Contains(line, "-json") {
				cmd.SetOut(request.Stderr)
			}
			if names := request.Withheld(); len(names) > 0 { // A test that needs one may skip itself without a word.
				fmt.Fprintf(request.Stderr, "qa-orch: the tests do not get %s; name any that they need with --pass-env\n", strings.Join(names, ", "))
			}
			block, err := a.history().Execute(cmd.Context(), request)
			if block == nil {
				return err
			}
			return cmp.Or(show(a, cmd, block, nil, printFailures), err, testsExit(block))
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().IntVar(&request.Retries, "retries", 2, "run a failed test again up to this many `times`")
	cmd.Flags().StringArrayVar(&request.Paths, "report", nil, "a `file`, folder or glob that the command writes its report to by itself")
	cmd.Flags().StringSliceVar(&request.PassEnv, "pass-env", nil, "give the tests this forge's token or provider's key, by its variable's `name`")
	originFlags(cmd, &request.ImportRequest)
	return cmd
}
