package core

import (
	"context"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/input"
)

// resolve returns the record that a ref names, and its text where the server has it.
func (m *Material) resolve(ctx context.Context, ref string) (evidence.Record, string, error) {
	if m.Handle == nil {
		if i := slices.IndexFunc(m.Context.Registry, func(r evidence.Record) bool { return r.Ref == ref }); i >= 0 {
			return m.Context.Registry[i], "", nil
		}
		if slices.Contains(m.Context.EvidenceRefs, ref) {
			return evidence.Record{Ref: ref}, "", nil
		}
		return evidence.Record{}, "", unknownRef(ref, m.Context.EvidenceRefs)
	}
	var known []string
	switch kind, _, _ := strings.Cut(ref, ":"); kind {
	case "req":
		for _, requirement := range m.Requirements {
			if record := requirement.Record(); record.Ref == ref {
				return record, unverifiedText(requirement.Text), nil
			}
		}
		known = m.Terms.Requirements
	case "signal", "test":
		for _, fact := range m.facts() {
			if fact.record.Ref == ref {
				return fact.record, unverifiedText(fact.text), nil
			}
			if strings.HasPrefix(fact.record.Ref, kind) {
				known = append(known, fact.record.Ref)
			}
		}
	default:
		change, err := m.Change(ctx)
		if err != nil {
			return evidence.Record{}, "", err
		}
		return change.Cite(ctx, ref)
	}
	return evidence.Record{}, "", unknownRef(ref, known)
}

// unverifiedText puts text that is not git's behind a gutter, so that no line of it can pose as the tool's.
func unverifiedText(text string) string {
	return "Not verified by git:\n|" + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n|")
}

func unknownRef(ref string, known []string) error {
	if len(known) == 0 {
		return input.Errorf("%.200q is not evidence of this review, which has none of that kind; cite something else", ref)
	}
	return input.Errorf("%.200q is not evidence of this review; the nearest are %s", ref, strings.Join(input.Nearest(ref, known, 3), ", "))
}
