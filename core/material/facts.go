package material

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// ruleExtras are the rules, as packets show them beside the change.
func (b *Binding) ruleExtras() (extras []pack.Extra) {
	paths := b.reviewablePaths()
	for _, rule := range b.Context.Rules {
		lines := []string{fmt.Sprintf("%s %s, for %s", cmp.Or(rule.Kind, report.Raise), rule.ID, strings.Join(slices.Concat(rule.Language, rule.Paths), " "))}
		for _, line := range [][2]string{{"When: ", rule.Condition}, {"", rule.Text}, {"Why: ", rule.Rationale}} {
			if line[1] != "" {
				lines = append(lines, line[0]+line[1])
			}
		}
		selects := config.Selects(rule)
		extras = append(extras, pack.Extra{
			Title: "the team's rules: \"raise\" names a concern and \"guard\" a known false alarm, and neither settles a case",
			Text:  strings.Join(lines, "\n"),
			Paths: slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !selects(path, cmp.Or(b.Scripts[path], language.Of(path))) }),
		})
	}
	return extras
}

// factExtras are the signals and test results, likewise. A re-review leaves out the signals in the lines that it does not read.
func (b *Binding) factExtras(read *evidence.Change) (extras []pack.Extra) {
	paths := b.reviewablePaths()
	for _, fact := range b.facts() {
		if b.Carry != nil && fact.at.StartLine > 0 && !read.Touches(fact.at) {
			continue
		}
		extra := pack.Extra{Title: fact.title, Text: fact.record.Ref + " " + fact.text, Ref: fact.record.Ref, Optional: true}
		if _, changed := slices.BinarySearch(paths, fact.record.Path); changed {
			extra.Paths = []string{fact.record.Path}
		}
		extras = append(extras, extra)
	}
	return extras
}

// fact is a signal or a test result, as a report can cite it.
type fact struct {
	record      evidence.Record
	title, text string
	// at is a signal's place.
	at report.Location
}

func (b *Binding) facts() (facts []fact) {
	add := func(title string, kind evidence.RecordKind, ref, path, text string) {
		facts = append(facts, fact{record: evidence.Record{Ref: ref, Kind: kind, Path: path, SHA256: digest.Bytes(text)}, title: title, text: text})
	}
	for _, signal := range b.ActiveSignals() {
		add("signals: leads from rule checks, not findings", evidence.ClaimRecord, "signal:"+signal.ID, signal.Path, describeSignal(signal))
		facts[len(facts)-1].at = report.Location{Path: signal.Path, Side: signal.Side, StartLine: signal.Line, EndLine: signal.EndLine}
	}
	if b.Tests == nil {
		return facts
	}
	const title = "recorded test runs, not verified by git"
	for _, run := range b.Tests.Runs {
		add(title, evidence.RuntimeRecord, "test:"+run.ID, "", describeRun(run))
	}
	for _, result := range b.Tests.Results {
		kind := result.Kind
		if kind == "flaky" && result.Failing {
			kind = "flaky failure"
		}
		add(title, evidence.RuntimeRecord, "test:"+result.ID, result.File,
			strings.TrimSuffix(fmt.Sprintf("%s of %s: %s", kind, result.Name, result.Message), ": "))
	}
	for _, file := range cmp.Or(b.Tests.Coverage, &review.LineCoverage{}).Files {
		add("added lines that no test ran, by a coverage report that git has not verified", evidence.RuntimeRecord, "test:"+file.ID, file.Path, file.Path+": "+file.Ranges())
	}
	return facts
}

func describeRun(run review.TestRun) string {
	return fmt.Sprintf("run of %s %s: %d of %d tests failed", strings.TrimSpace(run.Cycle+" "+run.Environment), run.Outcome, run.Failed, run.Tests)
}

func describeSignal(s review.RecordedSignal) string {
	at := s.Path
	if s.Line > 0 {
		at = fmt.Sprintf("%s:%s:%d", cmp.Or(s.Side, report.Head), s.Path, s.Line)
	}
	return fmt.Sprintf("%s %s at %s: %s", s.Level, s.RuleID, at, strings.TrimSpace(s.Message))
}
