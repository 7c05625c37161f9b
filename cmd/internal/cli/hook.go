package cli

import (
	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core/install"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

func (a *app) hookCommand() *cobra.Command {
	return group("hook", "Check what is staged before each commit", &cobra.Command{
		Use:   "install [-- REVIEW FLAGS]",
		Short: "Write the repository's pre-commit hook",
		Long:  "Write the repository's pre-commit hook. It runs the rule checks, and asks no model unless the flags name an executor.",
		Example: `  qa-orch hook install
  qa-orch hook install -- --executor claude --fail-on medium`,
		RunE: func(cmd *cobra.Command, flags []string) error {
			if err := new(app).reviewCommand().ParseFlags(flags); err != nil || len(flags) > 0 && cmd.ArgsLenAtDash() != 0 {
				return fault.Errorf("%q are not flags of 'qa-orch review'; give only those, after --", flags)
			}
			hook, err := install.AddHook(cmd.Context(), a.repository, flags)
			return show(a, cmd, hook, err, func(p *terminal.Printer, hook install.Hook) {
				p.Printf("Wrote %s, which runs:\n  %s\n", hook.File, hook.Command)
			})
		},
	}, &cobra.Command{
		Use:     "uninstall",
		Short:   "Remove that hook",
		Example: "  qa-orch hook uninstall",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			hook, err := install.RemoveHook(cmd.Context(), a.repository)
			return show(a, cmd, hook, err, func(p *terminal.Printer, hook install.Hook) { p.Printf("There is now no %s.\n", hook.File) })
		},
	})
}
