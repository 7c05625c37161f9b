package catalog

import (
	"cmp"
	"regexp"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// BehindMasks gives the matches of the rules' patterns that no module can find, as it sees only a marker there.
// A rule against a team's own kind of token has no others.
func BehindMasks(rules []report.Rule, source *evidence.Source) (signals []report.Signal) {
	for _, rule := range rules {
		if !source.Masked() || rule.Kind != report.Raise || rule.Pattern == "" || !config.Selects(rule)(source.Path, language.ForText(source.Path, source.Text).Name) {
			continue
		}
		pattern, err := regexp.Compile(rule.Pattern)
		if err != nil { // The module reports it.
			continue
		}
		for _, line := range source.MaskedMatches(pattern) {
			signals = append(signals, report.Signal{
				RuleID: rule.ID, Level: cmp.Or(rule.Level, report.Warning), Path: source.Path, Line: line, Side: report.Head, Message: rule.Text,
			})
		}
	}
	return signals
}
