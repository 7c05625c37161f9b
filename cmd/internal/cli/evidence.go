package cli

import "github.com/spf13/cobra"

func (a *app) evidenceCommand() *cobra.Command {
	return group("evidence", "Run the evidence steps one at a time")
}
