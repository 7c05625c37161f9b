package cli

import "github.com/spf13/cobra"

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:               "qa-orch",
		Short:             "Make AI code review checkable",
		Version:           version(),
		PersistentPreRunE: a.open,
		SilenceErrors:     true,
		SilenceUsage:      true,
	}
	root.PersistentFlags().StringVarP(&a.repository, "repository", "C", "", "a `folder` in the repository (default: the current one)")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print JSON")
	a.serveMCP(root)
	root.AddCommand(
		a.reviewCommand(),
		a.reviewsCommand(),
		a.mcpCommand(),
		a.verifyCommand(),
		a.testsCommand(),
		a.profileCommand(),
		a.evidenceCommand(),
		a.repoCommand(),
		a.benchmarkCommand(),
		a.setupCommand(),
		a.configCommand(),
		a.doctorCommand(),
	)
	return root
}
