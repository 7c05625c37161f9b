package cli

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/install/doctor"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/executor/builtin"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "doctor",
		Short:   "Check the installation, and say how to fix what fails",
		Example: "  qa-orch doctor",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			checks := append(doctor.Checks(a.service, a.repository), doctor.Check{Name: "executor", Run: a.checkExecutor})
			report := doctor.Run(cmd.Context(), checks)
			if err := a.print(cmd, report, func(p *terminal.Printer) { printDiagnosis(p, report) }); err != nil || report.OK {
				return err
			}
			return exitFailed
		},
	}
}

// checkExecutor starts the saved executor as a review would, and stops short of calling a model.
func (a *app) checkExecutor(ctx context.Context) (string, error) {
	policy, err := config.LoadPolicy(a.service.Settings.PolicyPath)
	if err != nil {
		return "", errors.New("cannot tell which one is saved; fix the policy first")
	}
	choice, err := builtin.Choose(policy, builtin.Options{})
	if err != nil {
		return "", err
	}
	if choice.Name == "" {
		found := slices.DeleteFunc([]string{"codex", "claude"}, func(name string) bool { _, err := exec.LookPath(name); return err != nil })
		return "none saved, so 'review' runs only rule checks; choose one with 'qa-orch setup' (on PATH: " +
			cmp.Or(strings.Join(found, ", "), "neither codex nor claude") + ")", nil
	}
	runner, err := choice.Open()
	if err == nil {
		_, err = runner.Identify(ctx)
	}
	return choice.Name + " is set up; no model was called, so its login is untried", err
}

func printDiagnosis(p *terminal.Printer, report doctor.Report) {
	styles := map[doctor.Status]terminal.Style{doctor.OK: terminal.Green, doctor.Warning: terminal.Yellow, doctor.Failed: terminal.Red}
	var rows [][]any
	for _, check := range report.Checks {
		status, name := styles[check.Status].Of(check.Status), check.Name
		for line := range strings.SplitSeq(strings.TrimSpace(check.Detail), "\n") {
			rows = append(rows, []any{status, name, line})
			status, name = terminal.Styled{}, ""
		}
	}
	p.Table("", rows)
}
