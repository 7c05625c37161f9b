package cli

import "github.com/spf13/cobra"

func (a *app) repoCommand() *cobra.Command {
	return group("repo", "Report facts about a commit")
}
