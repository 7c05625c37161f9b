package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core/inspect"
	"github.com/qa-orch/qa-orch/evidence/base/memo"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/evidence/inventory"
	"github.com/qa-orch/qa-orch/evidence/weaktests"
)

func (a *app) repoCommand() *cobra.Command {
	var revision string
	cmd := group("repo", "Report facts about a commit", a.repoProfileCommand(&revision), a.auditTestsCommand(&revision))
	cmd.PersistentFlags().StringVar(&revision, "commit", "HEAD", "the `commit` to read; uncommitted work is never read")
	return cmd
}

func (a *app) repoProfileCommand(revision *string) *cobra.Command {
	var noCache bool
	cmd := &cobra.Command{
		Use:     "profile",
		Short:   "Show a commit's languages, test frameworks, test commands and tests",
		Example: "  qa-orch repo profile\n  qa-orch repo profile --commit v1.2.0 --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if noCache {
				memo.Stop()
			}
			profile, err := inspect.ProfileRepository(cmd.Context(), a.service.Sessions.Sources, a.repository, *revision)
			return show(a, cmd, profile, err, printRepoProfile)
		},
	}
	cmd.Flags().BoolVar(&noCache, "no-cache", false, "neither read nor write the cache")
	return cmd
}

func printRepoProfile(p *terminal.Printer, profile *inventory.Inventory) {
	p.Printf("Commit %.12s: %s\n", profile.Commit, terminal.Count(profile.Files, "file"))
	if unread := profile.Unread; unread.Count() > 0 {
		p.Printf("Not read: %d excluded, %d unreadable, %d not fetched\n", unread.Excluded, unread.Unreadable, unread.Missing)
	}
	rows := [][]any{terminal.Header("LANGUAGE", "FILES", "LINES", "TEST FILES", "TESTS")}
	for _, language := range profile.Languages {
		rows = append(rows, []any{language.Name, language.Files, language.Lines, language.TestFiles, language.Tests})
	}
	p.Printf("\n")
	p.Table("", rows)

	frameworks := plaintext.Join(", ", profile.Frameworks, func(f inventory.Framework) string { return f.Name })
	p.Printf("\n%v %s\n\n%v", terminal.Bold.Of("Test frameworks:"), cmp.Or(frameworks, "none found"), terminal.Bold.Of("Test commands:"))
	if len(profile.Commands) == 0 {
		p.Printf(" none found")
	}
	p.Printf("\n")
	rows = nil
	places := map[string]int{}
	for _, command := range profile.Commands {
		places[command.Source+command.Command]++
	}
	for _, command := range profile.Commands {
		place, count := strings.TrimSuffix(fmt.Sprint(command.Path, ":", command.Line), ":0"), places[command.Source+command.Command]
		if count > 1 {
			place += fmt.Sprintf(" and %d more", count-1)
		}
		if count > 0 {
			rows = append(rows, []any{terminal.Dim.Of(command.Source), place, command.Command})
		}
		delete(places, command.Source+command.Command)
	}
	p.Table("  ", rows)
}

func (a *app) auditTestsCommand(revision *string) *cobra.Command {
	return &cobra.Command{
		Use:   "audit-tests [PATH...]",
		Short: "Look for tests that assert nothing, wait, skip, depend on chance or repeat another",
		Long: `Look for weak tests in a commit's Python, JavaScript, TypeScript, Ruby and Go.
What it finds are signals to look at, not findings, so the exit code stays 0.`,
		Example: "  qa-orch repo audit-tests\n  qa-orch repo audit-tests tests/api --json",
		RunE: func(cmd *cobra.Command, paths []string) error {
			result, err := inspect.WeakTests(cmd.Context(), a.service.Sessions.Sources, a.repository, *revision, paths)
			return show(a, cmd, result, err, printAudit)
		},
	}
}

func printAudit(p *terminal.Printer, result *weaktests.Report) {
	for _, signal := range result.Signals {
		p.Printf("%s:%d: %v %s%v\n", signal.Path, signal.Line, terminal.Yellow.Of(signal.RuleID+":"), signal.Message,
			terminal.Dim.Of(strings.TrimSuffix(" ("+signal.Test+")", " ()")))
	}
	counts := map[string]int{}
	for _, file := range result.Unaudited {
		counts[file.Reason]++
	}
	for _, file := range result.Unaudited {
		if others := counts[file.Reason] - 1; others > 0 {
			p.Printf("Not audited: %s and %d more (%s)\n", file.Path, others, file.Reason)
		} else if others == 0 {
			p.Printf("Not audited: %s (%s)\n", file.Path, file.Reason)
		}
		counts[file.Reason] = 0
	}
	p.Printf("Commit %.12s: %s from %s in %s\n", result.Commit,
		terminal.Count(len(result.Signals), "signal"), terminal.Count(result.Tests, "test"), terminal.Count(result.Files, "file"))
}
