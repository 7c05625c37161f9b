package core

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/glob"
	"github.com/qa-orch/qa-orch/evidence/pack"
)

// ruleExtras are the rules, as packets show them beside the change.
func (m *Material) ruleExtras() (extras []pack.Extra) {
	paths := m.reviewablePaths()
	for _, rule := range m.Context.Rules {
		globs, _ := glob.Compile(rule.Paths) // The ruleset was checked when it was read.
		extras = append(extras, pack.Extra{
			Title: "the team's rules",
			Text: fmt.Sprintf("%s %s, for %s\nWhen: %s\n%s\nWhy: %s",
				rule.Kind, rule.ID, strings.Join(rule.Paths, " "), rule.Condition, rule.Text, rule.Rationale),
			Paths: slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !globs.Match(path) }),
		})
	}
	return extras
}

// factExtras are the signals and test results, likewise.
func (m *Material) factExtras() (extras []pack.Extra) {
	paths := m.reviewablePaths()
	for _, fact := range m.facts() {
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
}

func (m *Material) facts() (facts []fact) {
	add := func(title string, kind evidence.RecordKind, ref, path, text string) {
		facts = append(facts, fact{evidence.Record{Ref: ref, Kind: kind, Path: path, SHA256: digest.Bytes(text)}, title, text})
	}
	for _, signal := range m.activeSignals() {
		add("signals: leads from rule checks, not findings", evidence.ClaimRecord, "signal:"+signal.ID, signal.Path, describeSignal(signal))
	}
	if m.Tests == nil {
		return facts
	}
	const title = "recorded test runs, not verified by git"
	for _, run := range m.Tests.Runs {
		add(title, evidence.RuntimeRecord, "test:"+run.ID, "", describeRun(run))
	}
	for _, result := range m.Tests.Results {
		add(title, evidence.RuntimeRecord, "test:"+result.ID, result.File,
			strings.TrimSuffix(fmt.Sprintf("%s of %s: %s", result.Kind, result.Name, result.Message), ": "))
	}
	return facts
}

func describeRun(run review.TestRun) string {
	return fmt.Sprintf("run of %s %s: %d of %d tests failed", strings.TrimSpace(run.Cycle+" "+run.Environment), run.Outcome, run.Failed, run.Tests)
}
