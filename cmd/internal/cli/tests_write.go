package cli

import (
	"bufio"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

func retryFlags(cmd *cobra.Command, repeatsAreRetries *bool) {
	cmd.Flags().Int("exit-code", 0, "the runner's exit `code`; with 0, repeats of a test are retries")
	cmd.Flags().BoolVar(repeatsAreRetries, "repeats-are-retries", false, "take a test that the reports repeat for one that was retried")
}

// givenExitCode is nil where the flag was left out.
func givenExitCode(cmd *cobra.Command) *int {
	if code, err := cmd.Flags().GetInt("exit-code"); err == nil && cmd.Flags().Changed("exit-code") {
		return &code
	}
	return nil
}

// hasInput says whether anything comes on standard input. It does not wait for a terminal.
func hasInput(cmd *cobra.Command) bool {
	if file, isFile := cmd.InOrStdin().(*os.File); isFile {
		if info, err := file.Stat(); err != nil || info.Mode()&os.ModeCharDevice != 0 {
			return false
		}
	}
	buffered := bufio.NewReader(cmd.InOrStdin())
	cmd.SetIn(buffered)
	_, err := buffered.Peek(1)
	return err == nil
}

func (a *app) testsImportCommand() *cobra.Command {
	var request testhistory.ImportRequest
	cmd := &cobra.Command{
		Use:   "import [REPORT...]",
		Short: "Record a run from its reports, or merge exported history",
		Long: "Reads JUnit XML, go test -json, TRX, NUnit, xUnit.net, CTRF, TAP and the JSON of Jest, Vitest, Playwright, Mocha and Cucumber,\n" +
			"from files, folders, globs, zips or - for standard input.\n" +
			"What the flags leave out comes from the CI's variables, else from git.\n" +
			"It exits 0 when all was stored, whatever the tests did. With an unreadable file it stores the rest and exits 2.",
		Example: "  pytest --junitxml=report.xml; qa-orch tests import report.xml --exit-code $?\n  go test -json ./... | qa-orch tests import -",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				if paths = []string{"-"}; !hasInput(cmd) {
					return fault.Errorf("name the reports to import, or pipe one in")
				}
			}
			request.Scope, request.Paths, request.Stdin, request.ExitCode = a.testsScope(cmd), paths, cmd.InOrStdin(), givenExitCode(cmd)
			imported, err := a.history().Import(cmd.Context(), request)
			err = show(a, cmd, imported, err, printImported)
			if err != nil || len(imported.Unreadable) == 0 {
				return err
			}
			stderr := terminal.New(cmd.ErrOrStderr())
			for _, file := range imported.Unreadable {
				stderr.Printf("qa-orch: %s: %s\n", file.File, file.Reason)
			}
			return exitBadInput
		},
	}
	originFlags(cmd, &request)
	cmd.Flags().TimeVar(&request.Time, "time", time.Time{}, []string{time.RFC3339, time.DateTime, time.DateOnly}, "when the tests ran (default: now)")
	retryFlags(cmd, &request.RepeatsAreRetries)
	return cmd
}

func originFlags(cmd *cobra.Command, request *testhistory.ImportRequest) {
	flags := cmd.Flags()
	flags.StringVar(&request.Cycle, "cycle", testhistory.DefaultCycle, "the test job's `name`")
	flags.StringVar(&request.Commit, "commit", "", "the `commit` that was tested")
	flags.StringVar(&request.Branch, "branch", "", "the `branch` that was tested")
	baseBranchFlag(cmd, &request.BaseBranch)
	flags.StringVar(&request.Environment, "environment", "", "a `name` for where the tests ran, such as linux-py3.12")
	flags.StringVar(&request.Key, "run-key", "", "imports with one `key`, commit, cycle and environment are one run (default: the CI's run and attempt)")
	flags.StringVar(&request.Job, "job", "", "the CI job's `name`: no job's pass undoes another's failure")
	flags.IntVar(&request.Attempt, "attempt", 0, "the `number` of this attempt at the job: a higher one replaces a lower")
	flags.StringVar(&request.Shard, "shard", "", "which `part` of the run this is, such as 2/4")
	flags.BoolVar(&request.Partial, "partial", false, "only some of the tests were run, so the others were not removed")
	runnerFlag(cmd, &request.Runner)
}

func (a *app) testsMarkCommand() *cobra.Command {
	var request testhistory.MarkRequest
	cmd := &cobra.Command{
		Use:     "mark --message TEXT --cause CAUSE",
		Short:   "Record the cause of a failure, and of later ones like it",
		Example: `  qa-orch tests mark --message "dial tcp 10.0.0.7:5432: refused" --cause environment --note "the database starts late"`,
		Args:    cobra.NoArgs,
		RunE: historyQuery(a, &request, (*testhistory.Client).Mark, func(p *terminal.Printer, marked testhistory.Marked) {
			p.Printf("Marked as %s: %s\n", marked.Cause.Cause, marked.Signature)
			p.Printf("It matches %s in the latest runs.\n", terminal.Count(marked.Matches, "failure"))
		}),
	}
	cycleFlag(cmd, &request.CycleScope)
	cmd.Flags().StringVar(&request.Message, "message", "", "the failure's `text`, as it was shown")
	cmd.Flags().StringVar(&request.Cause, "cause", "", "the `cause`: "+strings.Join(testhistory.Causes(), ", "))
	cmd.Flags().StringVar(&request.Note, "note", "", "a `text` to show with it")
	cmd.MarkFlagsRequiredTogether("message", "cause")
	cmd.MarkFlagsOneRequired("message", "cause")
	return cmd
}

func (a *app) testsExportCommand() *cobra.Command {
	var scope testhistory.CycleScope
	var output string
	cmd := &cobra.Command{
		Use:     "export",
		Short:   "Write the runs and causes to one file, which import merges",
		Example: "  qa-orch tests export --output test-history.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if scope.Scope = a.testsScope(cmd); output == "" || output == "-" {
				_, err = a.history().Export(cmd.Context(), scope, cmd.OutOrStdout())
				return err
			}
			written, err := a.history().ExportFile(cmd.Context(), scope, output)
			return show(a, cmd, written, err, func(p *terminal.Printer, written testhistory.Merged) {
				p.Printf("Wrote %s and %s to %s.\n", terminal.Count(written.Runs, "run"), terminal.Count(written.Causes, "cause"), output)
			})
		},
	}
	cmd.Flags().StringVar(&scope.Cycle, "cycle", "", "only the test job of this `name`")
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `file` to write (default: standard output)")
	return cmd
}

func (a *app) testsPruneCommand() *cobra.Command {
	var request testhistory.PruneRequest
	cmd := &cobra.Command{
		Use:     "prune",
		Short:   "Remove old runs",
		Long:    "Removes the runs that are older than --older-than and not among the latest --keep of their cycle, or of its default branch. Give either or both.",
		Example: "  qa-orch tests prune --keep 200\n  qa-orch tests prune --older-than 90d --dry-run",
		Args:    cobra.NoArgs,
		RunE: historyQuery(a, &request, (*testhistory.Client).Prune, func(p *terminal.Printer, pruned testhistory.Pruned) {
			format := "Removed %s and kept %d.\n"
			if pruned.DryRun {
				format = "Would remove %s and keep %d.\n"
			}
			p.Printf(format, terminal.Count(pruned.Removed, "run"), pruned.Kept)
		}),
	}
	cmd.Flags().StringVar(&request.Cycle, "cycle", "", "only the test job of this `name`")
	cmd.Flags().Var(retain(&request.OlderThan), "older-than", "only runs older than this, such as 90d or 12h")
	request.Keep = cmd.Flags().Int("keep", 0, "keep this many of each cycle's latest `runs`, and as many of its default branch's")
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "only count")
	cmd.MarkFlagsOneRequired("older-than", "keep")
	return cmd
}
