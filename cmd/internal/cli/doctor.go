package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core/install/doctor"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/executor/builtin"
)

const tryUsage = "send the saved model one tiny job, which holds none of your code"

func (a *app) doctorCommand() *cobra.Command {
	var try bool
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Check the installation, and say how to fix what fails",
		Example: "  qa-orch doctor --try",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			checks := append(doctor.Checks(a.service, a.repository), builtin.DoctorCheck(a.service.Settings.PolicyPath, try))
			report := doctor.Run(cmd.Context(), checks)
			return cmp.Or(show(a, cmd, report, nil, printDiagnosis), exitFailed.when(!report.OK))
		},
	}
	cmd.Flags().BoolVar(&try, "try", false, tryUsage)
	return cmd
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
