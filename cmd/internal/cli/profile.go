package cli

import "github.com/spf13/cobra"

func (a *app) profileCommand() *cobra.Command {
	return group("profile", "Write and install reviewer profiles")
}
