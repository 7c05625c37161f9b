// Package rules is the loop of a rule's author: see a tree, try rules on a commit, and run their examples.
package rules

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/validators"
)

// Choice says which rules are tried. By default they are those of the working tree's
// .qa-orch.yaml, with the rulesets that it requires and those that are installed.
type Choice struct {
	Repository string
	// Ruleset is a file whose rules are tried in their place.
	Ruleset string
	// Match is a pattern to try in their place, in Language if that is given.
	Match, Language string
	// IDs, if any, are the only rules to try.
	IDs []string

	// lacking names the required files that are not at hand, and may be rulesets.
	lacking error
}

// load returns the chosen rules that give signals, and the globs that the repository excludes.
func (choice *Choice) load(ctx context.Context, c *catalog.Catalog) (rules []report.Rule, exclude []string, err error) {
	root, settings, err := workingSettings(ctx, choice.Repository)
	switch {
	case choice.Match != "":
		rules, err = adHoc(choice.Match, choice.Language)
	case choice.Language != "":
		err = fault.Errorf("--language belongs to --match; choose among the rules with --rule")
	case choice.Ruleset != "":
		rules, err = config.ReadRuleset(choice.Ruleset)
	case err == nil:
		settings.Profiles, choice.lacking = c.RulesetsAtHand(root, settings.Profiles)
		rules, err = c.WorkingRules(root, settings)
	}
	if err != nil {
		return nil, nil, err
	}
	var ids []string
	rules = slices.DeleteFunc(rules, func(rule report.Rule) bool { return rule.Pattern == "" && rule.Match == nil })
	for _, rule := range rules {
		ids = append(ids, rule.ID)
	}
	if len(rules) == 0 {
		return nil, nil, cmp.Or(choice.lacking, fault.Errorf("%s has no rule with a match or a pattern; add one, or name a ruleset with --rules", cmp.Or(choice.Ruleset, config.RepositoryFile)))
	}
	for _, id := range choice.IDs {
		if !slices.Contains(ids, id) {
			return nil, nil, cmp.Or(choice.lacking, fault.Errorf("no rule with a match or a pattern has the id %.100q; the nearest is %q", id, fault.Nearest(id, ids, 1)[0]))
		}
	}
	return slices.DeleteFunc(rules, func(rule report.Rule) bool { return len(choice.IDs) > 0 && !slices.Contains(choice.IDs, rule.ID) }), settings.Exclude, nil
}

func workingSettings(ctx context.Context, dir string) (root string, settings config.Repository, err error) {
	repo, err := git.Open(ctx, dir)
	if err != nil || repo.WorkTree == "" {
		return "", settings, err
	}
	settings, err = config.ReadRepository(repo.WorkTree)
	return repo.WorkTree, settings, err
}

func adHoc(pattern, language string) ([]report.Rule, error) {
	rule := report.Rule{ID: "match", Text: "Matches " + pattern, Level: report.Notice, Match: &report.Match{Pattern: pattern}}
	if language != "" {
		rule.Language = []string{language}
	}
	rules := []report.Rule{rule}
	return rules, config.CheckRules(rules)
}

// held is some files, as a module gets them and as they are.
type held struct {
	texts
	unmasked map[string]string
	// change, if they have one, alone knows whether they can take a fix.
	change *evidence.Change
}

type texts = catalog.Texts

func newHeld(change *evidence.Change) held {
	return held{texts{report.Head: {}}, map[string]string{}, change}
}

func (h held) Unmasked(_ context.Context, _ report.Side, path string) (string, error) {
	return h.unmasked[path], nil
}

func (h held) Editable(ctx context.Context, path string) (string, error) {
	if h.change == nil {
		return h.texts.Editable(ctx, path)
	}
	return h.change.Editable(ctx, path)
}

// run gives all the matches of the rules in some files, in the sandbox, as if each were new.
func run(ctx context.Context, c *catalog.Catalog, rules []report.Rule, files held) ([]report.Signal, error) {
	set, err := c.Pinned(nil)
	if err != nil {
		return nil, err
	}
	in := catalog.Input{Rules: slices.Clone(rules), Settings: validators.OnlyRules(), Source: files}
	texts := files.texts[report.Head]
	for i := range in.Rules {
		in.Rules[i].Examples = nil
	}
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		file := sdk.NewFile(path, texts[path])
		file.HeadText, file.Language = "", language.ForText(path, texts[path]).Name
		in.Files = append(in.Files, file)
	}
	signals, errs := set.Check(ctx, in)
	return signals, errors.Join(errs...)
}
