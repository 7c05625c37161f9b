package material

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// matchMovedIn runs each rule on the whole of the files that a rename brings under it. To other rules their text is old.
func matchMovedIn(ctx context.Context, change *evidence.Change, set *catalog.Set, rules []report.Rule, files []report.File) ([]report.Signal, []error) {
	files = slices.DeleteFunc(slices.Clone(files), func(f report.File) bool { return f.Status != report.Renamed })
	if len(files) == 0 {
		return nil, nil
	}
	var in catalog.Input
	entered := map[string][]string{}
	for _, rule := range rules {
		selects, isEntered := config.Selects(rule), false
		for _, f := range files {
			was := language.Of(f.OldPath)
			if was == language.Of(f.Path) { // A script keeps the language that its first line gives it.
				was = f.Language
			}
			if (rule.Match != nil || rule.Pattern != "") && f.Language != sdk.Credential && selects(f.Path, f.Language) && !selects(f.OldPath, was) {
				entered[f.Path], isEntered = append(entered[f.Path], rule.ID), true
			}
		}
		if isEntered {
			in.Rules = append(in.Rules, rule)
		}
	}
	sources, err := change.ReadMany(ctx, report.Head, slices.Collect(maps.Keys(entered)))
	if err != nil {
		return nil, []error{err}
	}
	for _, f := range files {
		if source := sources[f.Path]; source != nil && source.Text != "" {
			f.Hunks = allAdded(source)
			in.Files = append(in.Files, f)
		}
	}
	in.Source = catalog.SourceOf(change)
	signals, failures := set.BuiltIn().Check(ctx, in)
	return slices.DeleteFunc(signals, func(s report.Signal) bool { return !slices.Contains(entered[s.Path], s.RuleID) }), failures
}

// allAdded is a file's text as if the change had written it.
func allAdded(source *evidence.Source) []report.Hunk {
	return []report.Hunk{{NewStart: 1, Text: "+" + strings.ReplaceAll(strings.TrimSuffix(source.CheckText(), "\n"), "\n", "\n+") + "\n"}}
}
