package cli

import "github.com/spf13/cobra"

func (a *app) benchmarkCommand() *cobra.Command {
	return group("benchmark", "Measure review quality")
}
