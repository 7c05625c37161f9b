package cli

import "github.com/spf13/cobra"

func (a *app) setupCommand() *cobra.Command {
	return group("setup", "Choose an executor and models")
}
