package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core/export"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/mcp"
)

func (a *app) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the tools to a coding agent over stdio",
		Example: `  qa-orch mcp install claude
  qa-orch mcp --toolsets history --allow-writes`,
	}
	a.serveMCP(cmd)
	cmd.AddCommand(a.mcpInstallCommand(), &cobra.Command{
		Use:     "instructions",
		Short:   "Print the rules that a host is given",
		Example: "  qa-orch mcp instructions >> AGENTS.md",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if a.json {
				return export.WriteJSON(cmd.OutOrStdout(), struct {
					Instructions string `json:"instructions"`
				}{mcp.Instructions()})
			}
			_, err := io.WriteString(cmd.OutOrStdout(), mcp.Instructions())
			return err
		},
	})
	return cmd
}

// serveMCP makes cmd run the server.
func (a *app) serveMCP(cmd *cobra.Command) {
	var options mcp.Options
	cmd.Flags().BoolVar(&options.AllowWrites, "allow-writes", false, "let an agent mark the causes of test failures")
	cmd.Flags().BoolVar(&options.AllowRun, "allow-run", false, "let an agent prove a finding, by running its test in the sandbox")
	cmd.Flags().StringSliceVar(&options.Toolsets, "toolsets", []string{"review", "history"}, "the `sets` of tools to offer")
	cmd.Args = noUnknownCommand
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if terminal.Is(cmd.InOrStdin()) {
			cmd.PrintErrln("qa-orch is serving MCP on stdin. For the commands, press Ctrl-C and run 'qa-orch --help'.")
		}
		options.Version, options.Repository = version(), a.repository
		return mcp.Serve(cmd.Context(), a.service, options, cmd.InOrStdin(), cmd.OutOrStdout())
	}
}
