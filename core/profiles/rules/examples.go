package rules

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/fix"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/match"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/validators"
)

// Tested is how one rule did on its examples.
type Tested struct {
	RuleID   string   `json:"rule_id"`
	Examples int      `json:"examples"`
	Failures []string `json:"failures,omitempty"`
}

// Test runs the examples that are written in the rules.
func Test(ctx context.Context, c *catalog.Catalog, choice Choice) (results []Tested, err error) {
	rules, _, err := choice.load(ctx, c)
	if err != nil {
		return nil, err
	}
	for _, rule := range rules {
		result := Tested{RuleID: rule.ID}
		if rule.Examples != nil {
			result.Examples = len(rule.Examples.Fires) + len(rule.Examples.Quiet)
			if result.Failures, err = tryExamples(ctx, c, rule); err != nil {
				return nil, err
			}
		}
		result.Failures = append(result.Failures, config.FutileGlobs([]report.Rule{rule})...)
		applies := func(name string) bool {
			return match.Applies(rule, report.File{Path: name, Language: language.Of(name)})
		}
		if named := namedByExtension(rule.Paths); len(named) > 0 && !slices.ContainsFunc(named, applies) {
			result.Failures = append(result.Failures, "can never fire, as its paths name no file of its language")
		}
		results = append(results, result)
	}
	if !slices.ContainsFunc(results, func(r Tested) bool { return r.Examples+len(r.Failures) > 0 }) {
		return nil, fault.Errorf("no rule has examples, so nothing was tested; give one `examples: {fires: [CODE], quiet: [CODE]}`")
	}
	return results, nil
}

// An outcome is what a rule made of one example, as each of its languages.
type outcome struct {
	fires, parses bool
	// firesParsed is for a language in which it parses: one language's comment is another's broken code.
	firesParsed bool
	fixed       []string
	withheld    string
}

func tryExamples(ctx context.Context, c *catalog.Catalog, rule report.Rule) (failures []string, err error) {
	examples := *rule.Examples
	outcomes, err := outcomesOf(ctx, c, rule, slices.Concat(examples.Fires, examples.Quiet))
	if err != nil {
		return nil, err
	}
	for i, code := range examples.Fires {
		switch o := outcomes[i]; {
		case !o.fires && !o.parses:
			failures = append(failures, "does not parse:\n"+code)
		case !o.fires:
			failures = append(failures, "does not fire on:\n"+code)
		case len(examples.Fixed) == 0 && o.withheld != "":
			failures = append(failures, "cannot fix:\n"+code+o.withheld)
		case i < len(examples.Fixed) && !slices.Contains(o.fixed, strings.TrimSpace(examples.Fixed[i])):
			failures = append(failures, fmt.Sprintf("fixes it as:\n%s%s\nand not as:\n%s", o.fixed[0], o.withheld, examples.Fixed[i]))
		}
	}
	for i, code := range examples.Quiet {
		if o := outcomes[len(examples.Fires)+i]; o.firesParsed || o.fires && !o.parses {
			failures = append(failures, "fires on:\n"+code)
		} else if !o.parses {
			failures = append(failures, "does not parse:\n"+code)
		}
	}
	return failures, nil
}

func outcomesOf(ctx context.Context, c *catalog.Catalog, rule report.Rule, examples []string) ([]outcome, error) {
	names := fileNames(rule)
	files := newHeld(nil)
	texts := files.texts[report.Head]
	for i, code := range examples {
		for _, name := range names {
			path, text := fmt.Sprint(i, "/", name), opening(name, code)+strings.TrimSuffix(code, "\n")+"\n"
			texts[path], files.unmasked[path] = secret.MaskFile(name, text), text
		}
	}
	rule.Paths = []string{"**"}
	signals, err := run(ctx, c, []report.Rule{rule}, files)
	outcomes := make([]outcome, len(examples))
	for i, code := range examples {
		for _, name := range names {
			path := fmt.Sprint(i, "/", name)
			outcomes[i].add(path, texts[path], opening(name, code), signals)
		}
	}
	return outcomes, err
}

func (o *outcome) add(path, text, opening string, signals []report.Signal) {
	fires, parses := false, true
	draft := fix.NewDraft(path, text)
	withheld := ""
	for _, s := range signals {
		switch {
		case s.Path != path:
		case s.RuleID == validators.Unparsed:
			parses = false
		default:
			if next, err := draft.With(s.Fix, s); err == nil { // Otherwise `qa-orch fix` leaves it for the next review.
				draft = next
			}
			if fires = true; strings.Contains(s.Message, "(no fix: ") {
				withheld = "\n" + s.Message[strings.LastIndex(s.Message, "(no fix: "):]
			}
		}
	}
	o.firesParsed = o.firesParsed || fires && parses
	if o.fires, o.parses = o.fires || fires, o.parses || parses; fires {
		o.fixed = append(o.fixed, strings.TrimSpace(strings.TrimPrefix(draft.Text(), opening)))
		o.withheld = cmp.Or(o.withheld, withheld)
	}
}

// fileNames has one for each language that an example may be in.
func fileNames(rule report.Rule) (names []string) {
	languages := rule.Language
	if len(languages) == 0 && rule.Match == nil {
		return []string{"example.txt"}
	} else if len(languages) == 0 {
		if names = namedByExtension(rule.Paths); len(names) > 0 {
			return names
		}
		languages = config.ReadsIn(rule)
	}
	for _, name := range languages {
		names = append(names, language.Named(name).Example())
	}
	if slices.Contains(rule.Language, "typescript") {
		names = append(names, "example.tsx")
	}
	return names
}

// namedByExtension has a file for each extension that the globs end in. It has none if they admit others.
func namedByExtension(globs []string) (names []string) {
	for _, glob := range globs {
		if strings.HasPrefix(glob, "!") {
			continue
		}
		for extension := range strings.SplitSeq(strings.Trim(path.Ext(glob), ".{}"), ",") {
			name := "example." + extension
			if language.Of(name) == "" {
				return nil
			} else if language.For(name).IsParsed() {
				names = append(names, name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// opening is what a piece of code needs before it to be a file.
func opening(name, code string) string {
	if language.For(name).Syntax.Tags && !strings.Contains(code, "<?") {
		return "<?php\n"
	}
	return ""
}
