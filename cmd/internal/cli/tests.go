package cli

import "github.com/spf13/cobra"

func (a *app) testsCommand() *cobra.Command {
	return group("tests", "Record test runs and ask about their history")
}
