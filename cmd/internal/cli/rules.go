package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core/profiles/rules"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/sdk/report"
)

func (a *app) rulesCommand() *cobra.Command {
	return group("rules", "Write and try the team's rules", a.rulesScanCommand(), a.rulesTestCommand(), a.rulesTreeCommand())
}

func addRuleChoice(cmd *cobra.Command, choice *rules.Choice) {
	cmd.Flags().StringVar(&choice.Ruleset, "rules", "", "take this ruleset `file` (default: the working tree's .qa-orch.yaml)")
	cmd.Flags().StringArrayVar(&choice.IDs, "rule", nil, "take only the rule with this `id`; may be repeated")
}

func (a *app) rulesScanCommand() *cobra.Command {
	var request rules.ScanRequest
	cmd := &cobra.Command{
		Use:     "scan [PATH...]",
		Short:   "Try rules on every file, changed or not",
		Example: "  qa-orch rules scan\n  qa-orch rules scan --match '$DB.execute($SQL + $X)' --language python src/",
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("match") && request.Match == "" {
				return fault.Errorf("--match is empty; give a code pattern, or leave the flag out to try the repository's rules")
			}
			request.Repository, request.DataDir, request.Paths = a.repository, a.service.Settings.DataDir, args
			scanned, err := rules.Scan(cmd.Context(), a.service.Catalog, request)
			switch err := show(a, cmd, scanned, err, printScanned); {
			case err != nil:
				return err
			case slices.ContainsFunc(scanned.Matches, func(m rules.Hit) bool { return m.Level == report.Error }):
				return exitFailed
			case len(scanned.Failures) > 0:
				return exitIncomplete
			}
			return nil
		},
	}
	addRuleChoice(cmd, &request.Choice)
	cmd.Flags().StringVar(&request.Commit, "commit", "", "scan this `commit` (default: the working tree)")
	cmd.Flags().StringVar(&request.Match, "match", "", "try this code `pattern`, and no rule")
	cmd.Flags().StringVar(&request.Language, "language", "", "the `language` of --match (default: all in which it reads)")
	cmd.MarkFlagsMutuallyExclusive("match", "rules")
	return cmd
}

func printScanned(p *terminal.Printer, s *rules.Scanned) {
	for _, m := range s.Matches {
		place := fmt.Sprintf("%s:%d:", m.Path, m.Line)
		if m.Column > 0 { // A line with a masked value has none.
			place += fmt.Sprint(m.Column, ":")
		}
		p.Printf("%v %s: %s [%s]\n    %s\n", terminal.Bold.Of(place), m.Level, m.Message, m.RuleID, m.Code)
		for _, edit := range m.Fix {
			p.Block("    fix: ", strings.TrimSpace(edit.Text))
		}
	}
	matching := slices.CompactFunc(slices.Clone(s.Matches), func(a, b rules.Hit) bool { return a.Path == b.Path })
	p.Printf("%s in %s, of %d scanned.\n", strings.Replace(terminal.Count(len(s.Matches)+s.Unlisted, "match"), "matchs", "matches", 1), terminal.Count(len(matching), "file"), s.Files)
	if skipped := s.Skipped; skipped.Count() > 0 {
		p.Printf("Not scanned: %d excluded, %d unreadable, %d not fetched.\n", skipped.Excluded, skipped.Unreadable, skipped.Missing)
	}
	if len(s.Unparsed) > 0 {
		p.Printf("Code that did not parse can hide a match in %s, such as %s.\n", terminal.Count(len(s.Unparsed), "file"), s.Unparsed[0])
	}
	for _, warning := range s.Warnings {
		p.Printf("Warning: %s\n", warning)
	}
	for _, failure := range s.Failures {
		p.Printf("%v %s\n", terminal.Red.Of("Incomplete:"), failure)
	}
}

func (a *app) rulesTestCommand() *cobra.Command {
	var choice rules.Choice
	cmd := &cobra.Command{
		Use:     "test [FILE]",
		Short:   "Run the examples that are written in rules",
		Example: "  qa-orch rules test\n  qa-orch rules test team-rules.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if choice.Repository = a.repository; len(args) > 0 {
				choice.Ruleset = args[0]
			}
			results, err := rules.Test(cmd.Context(), a.service.Catalog, choice)
			failed := slices.ContainsFunc(results, func(r rules.Tested) bool { return len(r.Failures) > 0 })
			return cmp.Or(show(a, cmd, testedRules{results}, err, printTested), exitFailed.when(failed))
		},
	}
	addRuleChoice(cmd, &choice)
	return cmd
}

type testedRules struct {
	Rules []rules.Tested `json:"rules"`
}

func printTested(p *terminal.Printer, tested testedRules) {
	for _, rule := range tested.Rules {
		var verdict any = "none"
		if len(rule.Failures) > 0 {
			verdict = terminal.Red.Of("FAIL")
		} else if rule.Examples > 0 {
			verdict = terminal.Green.Of("ok  ")
		}
		p.Printf("%v %s (%s)\n", verdict, rule.RuleID, terminal.Count(rule.Examples, "example"))
		for _, failure := range rule.Failures {
			p.Block("     ", failure)
		}
	}
}

func (a *app) rulesTreeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "tree LANGUAGE CODE",
		Short:   "Show the kinds and fields of some code's syntax tree",
		Example: "  qa-orch rules tree python 'db.execute(sql + name)'",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			root, err := rules.Tree(args[0], args[1])
			return show(a, cmd, root, err, func(p *terminal.Printer, root rules.Node) { printNode(p, "", root) })
		},
	}
}

func printNode(p *terminal.Printer, indent string, n rules.Node) {
	field, text := "", ""
	if n.Field != "" {
		field = n.Field + ": "
	}
	if n.Children == nil {
		text = fmt.Sprintf(" %q", n.Text)
	}
	p.Printf(indent+"%s%v%s\n", field, terminal.Bold.Of(n.Kind), text)
	for _, child := range n.Children {
		printNode(p, indent+"  ", child)
	}
}
