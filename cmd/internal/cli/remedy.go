package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/remedy"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

const reviewFlagUsage = "the `review`: a run id, a file, or \"last\" for this branch's"

func (a *app) dismissCommand() *cobra.Command {
	var request remedy.DismissRequest
	cmd := &cobra.Command{
		Use:   "dismiss ID... --reason TEXT",
		Short: "Waive findings or signals in " + config.RepositoryFile,
		Long: `Waive findings or signals in .qa-orch.yaml, whose comments and layout are kept.

A review obeys the settings of its base, so a dismissal counts once it is merged.
An ID is one of the review's, or a whole fingerprint from any review.`,
		Example: `  qa-orch dismiss 3f2a9c1e --reason "The caller holds the lock."`,
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, ids []string) error {
			request.Dir, request.IDs = a.repository, ids
			result, err := remedy.Dismiss(cmd.Context(), a.service, request)
			return show(a, cmd, result, err, func(p *terminal.Printer, result remedy.Waived) {
				for _, s := range result.Already {
					p.Printf("%s is in %s already.\n", s.ID, config.RepositoryFile)
				}
				for _, s := range result.Added {
					p.Printf("Dismissed %s\n", strings.TrimSpace(s.ID+" "+s.Title))
				}
				if len(result.Added) > 0 {
					p.Printf("Commit %s. A dismissal counts once it is merged.\n", config.RepositoryFile)
				}
			})
		},
	}
	cmd.Flags().StringVar(&request.Reason, "reason", "", "why it needs no fix, in a line of `text`")
	cmd.Flags().StringVar(&request.Review, "review", "last", reviewFlagUsage)
	_ = cmd.MarkFlagRequired("reason")
	return cmd
}

func (a *app) fixCommand() *cobra.Command {
	var request remedy.FixRequest
	cmd := &cobra.Command{
		Use:   "fix [ID...]",
		Short: "Show a review's suggested fixes, and apply those named",
		Long: `Show a review's suggested fixes, and apply those named to the working tree.

A fix follows lines that have moved. It is refused where they have changed: the others are still applied, and the exit code is 2.`,
		Example: `  qa-orch fix
  qa-orch fix 3f2a9c1e`,
		RunE: func(cmd *cobra.Command, ids []string) error {
			if request.Dir, request.IDs = a.repository, ids; request.All && len(ids) > 0 {
				return fault.Errorf("--all and ids disagree; give one of them")
			}
			fixes, err := remedy.Fixes(cmd.Context(), a.service, request)
			if err != nil {
				return err
			}
			chosen := request.All || len(ids) > 0
			err = a.print(cmd, struct {
				Fixes []remedy.Fix `json:"fixes"`
			}{fixes}, func(p *terminal.Printer) { printFixes(p, fixes, chosen) })
			failed := func(fix remedy.Fix) bool { return !fix.Applied && (fix.Refuted == "" || !request.All) }
			if i := slices.IndexFunc(fixes, failed); err == nil && chosen && i >= 0 {
				return fault.Errorf("the fix of %s was not applied: %s; unless you have applied it already, review again or edit by hand", fixes[i].ID, fixes[i].Refused)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&request.All, "all", false, "apply every fix that no proof has refuted")
	cmd.Flags().StringVar(&request.Review, "review", "last", reviewFlagUsage)
	return cmd
}

func printFixes(p *terminal.Printer, fixes []remedy.Fix, chosen bool) {
	lines := func(style terminal.Style, sign, text string) {
		for line := range strings.Lines(text) {
			p.Printf("  %v\n", style.Of(sign+strings.TrimRight(line, "\r\n")))
		}
	}
	unlisted := 0
	for _, fix := range fixes {
		unlisted += fix.Unlisted
		p.Printf("%v %s\n", terminal.Bold.Of(fix.ID), fix.Title)
		for _, edit := range fix.Edits {
			p.Printf("  %v %s:%d\n", terminal.Blue.Of("-->"), edit.Path, edit.StartLine)
			lines(terminal.Red, "-", edit.Original)
			lines(terminal.Green, "+", edit.Text)
		}
		switch {
		case fix.Applied:
			p.Printf("  %v\n", terminal.Green.Of("Applied."))
		case fix.Refused != "":
			p.Printf("  %v %s.\n", terminal.Yellow.Of("Does not apply:"), fix.Refused)
		case fix.Refuted != "":
			p.Printf("  %v %s. To apply it all the same, name it.\n", terminal.Yellow.Of("Left out of --all:"), fix.Refuted)
		}
		p.Printf("\n")
	}
	switch {
	case len(fixes) == 0:
		p.Printf("No open finding of the review has a suggested fix.\n")
	case !chosen:
		p.Printf("Nothing was changed. 'qa-orch fix ID' applies one, and --all every one.\n")
	case slices.ContainsFunc(fixes, func(fix remedy.Fix) bool { return fix.Applied }):
		p.Printf("Nothing was committed. Review again with --since last (and --prove, for a proven finding), or push and run the pull request's review.\n")
	}
	if unlisted > 0 {
		p.Printf("The review only counted %d more, past its limit for a rule in a file. To fix those too, review and fix again.\n", unlisted)
	}
}
