package core

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// citation is a record, with its text where the server has it.
type citation struct {
	record evidence.Record
	text   string
}

// listed holds, by ref, the evidence that git cannot look up: a host's own, or requirements, signals and test results.
func (m *Material) listed() map[string]citation {
	all, _ := m.citations.Get(func() (map[string]citation, error) {
		all := map[string]citation{}
		if m.Handle == nil {
			for _, ref := range m.Context.EvidenceRefs {
				all[ref] = citation{record: evidence.Record{Ref: ref}}
			}
			for _, record := range m.Context.Registry {
				all[record.Ref] = citation{record: record}
			}
		}
		for _, requirement := range m.Requirements {
			record := requirement.Record()
			all[record.Ref] = citation{record, unverifiedText(requirement.Text)}
		}
		for _, fact := range m.facts() {
			all[fact.record.Ref] = citation{fact.record, unverifiedText(fact.text)}
		}
		return all, nil
	})
	return all
}

// resolve returns the record that a ref names, and its text where the server has it.
func (m *Material) resolve(ctx context.Context, ref string) (evidence.Record, string, error) {
	if found, isListed := m.listed()[ref]; isListed {
		return found.record, found.text, nil
	}
	kind, _, _ := strings.Cut(ref, ":")
	if m.Handle != nil && kind != "req" && kind != "signal" && kind != "test" {
		change, err := m.Change(ctx)
		if err != nil {
			return evidence.Record{}, "", err
		}
		return change.Cite(ctx, ref)
	}
	known := slices.DeleteFunc(slices.Sorted(maps.Keys(m.listed())), func(other string) bool {
		return m.Handle != nil && !strings.HasPrefix(other, kind)
	})
	return evidence.Record{}, "", unknownRef(ref, known)
}

// unverifiedText puts text that is not git's behind a gutter, so that no line of it can pose as the tool's.
func unverifiedText(text string) string {
	return "Not verified by git:\n|" + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n|")
}

func unknownRef(ref string, known []string) error {
	if len(known) == 0 {
		return fault.Errorf("%.200q is not evidence of this review, which has none of that kind; cite something else", ref)
	}
	return fault.Errorf("%.200q is not evidence of this review; the nearest are %s", ref, strings.Join(fault.Nearest(ref, known, 3), ", "))
}
