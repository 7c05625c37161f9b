package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core/profiles/authoring"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

func (a *app) profileNewCommand() *cobra.Command {
	var id string
	cmd := &cobra.Command{
		Use:     "new DIR",
		Short:   "Start a profile in Go, as a small project that builds offline",
		Example: "  qa-orch profile new my_reviewer",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			project, err := authoring.New(args[0], id)
			return show(a, cmd, project, err, func(p *terminal.Printer, project authoring.Project) {
				p.Printf("Wrote the profile %v in %s. Edit checklist.md and main.go there, then:\n", terminal.Bold.Of(project.ID), project.Folder)
				p.Printf("  qa-orch profile test %[1]s\n  qa-orch profile build %[1]s\n  qa-orch profile install %s\n", project.Folder, project.Module)
			})
		},
	}
	cmd.Flags().StringVar(&id, "id", "", "the profile's `id` (default: the folder's name)")
	return cmd
}

func (a *app) profileBuildCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:     "build [DIR]",
		Short:   "Build a Go profile into one .wasm file",
		Example: "  qa-orch profile build my_reviewer",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			built, err := authoring.Build(cmd.Context(), a.service.Catalog, givenOrHere(args), output)
			return show(a, cmd, built, err, func(p *terminal.Printer, built authoring.Built) {
				printProfiles(p, "Built", built.Profiles)
				p.Printf("Install it with: qa-orch profile install %s\n", built.Path)
			})
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `file` to write (default: DIR/DIR.wasm)")
	return cmd
}

func (a *app) profileTestCommand() *cobra.Command {
	var options authoring.TestOptions
	cmd := &cobra.Command{
		Use:   "test [DIR-or-FILE]",
		Short: "Run a profile on its fixtures, in the sandbox",
		Long: `Run a profile on its fixtures, in the sandbox. A Go project is built first.

In the testdata folder, each NAME.diff must give the signals in NAME.signals,
and each report NAME.json the diagnostics in NAME.diagnostics.`,
		Example: "  qa-orch profile test my_reviewer\n  qa-orch profile test migration_reviewer.wasm --update",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Target = givenOrHere(args)
			cases, err := authoring.Test(cmd.Context(), a.service.Catalog, options)
			if err != nil {
				return err
			}
			err = a.print(cmd, map[string][]authoring.Case{"cases": cases}, func(p *terminal.Printer) { printFixtures(p, cases) })
			return cmp.Or(err, exitFailed.when(slices.ContainsFunc(cases, func(c authoring.Case) bool { return !c.Passed })))
		},
	}
	cmd.Flags().BoolVar(&options.Update, "update", false, "write each result as the expected one")
	return cmd
}

func givenOrHere(args []string) string { return cmp.Or(append(args, ".")...) }

func printFixtures(p *terminal.Printer, cases []authoring.Case) {
	for _, c := range cases {
		verdict := terminal.Green.Of("ok  ")
		if !c.Passed {
			verdict = terminal.Red.Of("FAIL")
		}
		p.Printf("%v %s\n", verdict, c.Fixture)
		p.Block("     ", c.Error)
		for _, line := range c.Missing {
			p.Printf("     missing:    %s\n", line)
		}
		for _, line := range c.Unexpected {
			p.Printf("     unexpected: %s\n", line)
		}
	}
}
