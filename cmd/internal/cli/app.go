// Package cli holds the commands. Each parses flags, calls a service and prints the result.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	_ "github.com/qa-orch/qa-orch/cmd/internal/startup" // Acts before the libraries start.
	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/export"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/memo"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

// exitCode ends a command that has already printed its result.
type exitCode int

const (
	exitFailed     exitCode = 1 // A finding, an error-level signal, or a failed gate or verification.
	exitBadInput   exitCode = 2
	exitIncomplete exitCode = 3 // A partial or blocked result, or a failure of the tool.
	exitCancelled  exitCode = 130
)

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// when is the code as an error, or nil where the condition does not hold.
func (c exitCode) when(condition bool) error {
	if condition {
		return c
	}
	return nil
}

// app is what every command shares. The service is set before a command runs.
type app struct {
	service    *core.Service
	repository string
	json       bool
}

// Main runs the command line and exits.
func Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // A second Ctrl-C ends the process at once.
	os.Exit(int(run(ctx)))
}

func run(ctx context.Context) exitCode {
	var a app
	cmd, err := a.rootCommand().ExecuteContextC(ctx)
	if a.service != nil {
		err = cmp.Or(err, a.service.Close())
	} else if err != nil && !errors.Is(err, fault.ErrBad) {
		err = fault.Errorf("%w\nRun '%s --help' for usage", err, cmd.CommandPath())
	}
	var code exitCode
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		code, err = exitCancelled, errors.New("cancelled")
	case errors.As(err, &code):
		return code
	case errors.Is(err, fault.ErrBad):
		code = exitBadInput
	default:
		code = exitIncomplete
	}
	terminal.New(os.Stderr).Block("", "qa-orch: "+err.Error())
	return code
}

// open checks the flags and then opens the service, so that run can tell a usage error by its absence.
func (a *app) open(cmd *cobra.Command, _ []string) error {
	if err := cmp.Or(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
		return err
	}
	settings, err := config.FromEnv()
	if err != nil {
		return err
	}
	config.MaskTokens()
	memo.Use(filepath.Join(settings.CacheDir, "results"))
	if a.service = core.Open(settings); a.service.Team != nil {
		stderr := cmd.ErrOrStderr() // Taken now, as --quiet must not hide that the server was left out.
		a.service.Team.Notify = func(text string) { terminal.New(stderr).Block("", "qa-orch: "+text) }
	}
	return nil
}

// print writes value as JSON under --json, and otherwise lets text describe it.
func (a *app) print(cmd *cobra.Command, value any, text func(*terminal.Printer)) error {
	if a.json {
		return export.WriteJSON(cmd.OutOrStdout(), value)
	}
	printer := terminal.New(cmd.OutOrStdout())
	text(printer)
	return printer.Err()
}

// show prints the reply to a call, unless the call failed.
func show[Reply any](a *app, cmd *cobra.Command, reply Reply, err error, text func(*terminal.Printer, Reply)) error {
	if err != nil {
		return err
	}
	return a.print(cmd, reply, func(p *terminal.Printer) { text(p, reply) })
}

// group makes a command that only holds others. An unknown subcommand is an error, not a help page.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:   name,
		Short: short,
		Args:  noUnknownCommand,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(commands...)
	return cmd
}

func noUnknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	names := lists.Map(cmd.Commands(), (*cobra.Command).Name)
	return fmt.Errorf("unknown command %q; the nearest is %q", args[0], fault.Nearest(args[0], names, 1)[0])
}
