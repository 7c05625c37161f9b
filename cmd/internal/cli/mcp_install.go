package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core/install"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

func (a *app) mcpInstallCommand() *cobra.Command {
	var request install.Request
	cmd := &cobra.Command{
		Use:   "install HOST [-- SERVER FLAGS]",
		Short: "Register the server with a coding agent",
		Long:  "Register the server with a coding agent.\nHOST is one of " + strings.Join(install.Names(), ", ") + ".",
		Example: `  qa-orch mcp install claude
  qa-orch mcp install cursor --scope project --dry-run
  qa-orch mcp install codex -- --allow-writes`,
		ValidArgs: install.Names(),
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash != 1 && (dash >= 0 || len(args) != 1) {
				return fmt.Errorf("name one host: %s", strings.Join(install.Names(), ", "))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Host, request.Repository = args[0], a.repository
			if cmd.ArgsLenAtDash() >= 0 {
				request.ServerFlags = args[1:]
			}
			if server := cmd.Parent(); server.ParseFlags(request.ServerFlags) != nil || server.Flags().NArg() > 0 {
				return fault.Errorf("the server would not start with %q; see 'qa-orch mcp --help' for its flags", request.ServerFlags)
			}
			done, err := install.Install(cmd.Context(), request)
			return show(a, cmd, done, err, printInstallation)
		},
	}
	cmd.Flags().StringVar((*string)(&request.Scope), "scope", "", "whose settings to change: user or project (default: user; project for vscode)")
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "show what would be done, and change nothing")
	return cmd
}

func printInstallation(p *terminal.Printer, done *install.Installation) {
	switch {
	case done.Action == install.Unchanged:
		p.Printf("%s already has qa-orch. Nothing was changed.\n", done.Host)
	case done.DryRun:
		p.Printf("Would %s the qa-orch server in %s. Nothing was changed.\n", done.Action, done.Host)
	default:
		p.Printf("%v Restart it, and ask it to review your change with qa-orch.\n", terminal.Green.Of(done.Host+" now has qa-orch."))
	}
	rows := [][]any{{"File", done.File}, {"Server", done.Server.Command + " " + strings.Join(done.Server.Args, " ")}}
	for _, name := range slices.Sorted(maps.Keys(done.Server.Env)) {
		rows = append(rows, []any{"With", name + "=" + done.Server.Env[name]})
	}
	if done.HostCommand != nil {
		rows = append(rows, []any{"Through", strings.Join(done.HostCommand, " ")})
	}
	p.Table("  ", rows)
}
