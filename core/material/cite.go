package material

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/lookup"
)

// citation is a record, with its text where the server has it.
type citation struct {
	record evidence.Record
	text   string
}

// Citations resolves the refs of one review.
type Citations struct {
	// change is nil for a host's own evidence.
	change  *evidence.Change
	lookups *lookup.Reader
	// listed holds, by ref, what git cannot look up: a host's own evidence, or requirements, signals and test results.
	listed map[string]citation
}

// Citations opens the evidence for citing. A repository that is gone fails here, once.
func (m *Material) Citations(ctx context.Context) (*Citations, error) {
	return m.citations.Get(func() (c *Citations, err error) {
		c = &Citations{listed: m.listed()}
		if m.Handle != nil {
			c.change, err = m.Change(ctx)
			c.lookups = lookup.New(c.change)
		}
		return c, err
	})
}

// Lookups serves a reviewer's requests for code.
func (m *Material) Lookups(ctx context.Context) (*lookup.Reader, error) {
	if _, err := m.Change(ctx); err != nil {
		return nil, err
	}
	c, err := m.Citations(ctx)
	if err != nil {
		return nil, err
	}
	return c.lookups, nil
}

func (b *Binding) listed() map[string]citation {
	all := map[string]citation{}
	if b.Handle == nil {
		for _, ref := range b.Context.EvidenceRefs {
			all[ref] = citation{record: evidence.Record{Ref: ref}}
		}
		for _, record := range b.Context.Registry {
			all[record.Ref] = citation{record: record}
		}
	}
	for _, requirement := range b.Requirements {
		record := requirement.Record()
		all[record.Ref] = citation{record, unverifiedText(requirement.Text)}
	}
	for _, fact := range b.facts() {
		all[fact.record.Ref] = citation{fact.record, unverifiedText(fact.text)}
	}
	return all
}

// Resolve returns the record that a ref names, and the text of a requirement, signal or test result.
func (c *Citations) Resolve(ctx context.Context, ref string) (evidence.Record, string, error) {
	if found, isListed := c.listed[ref]; isListed {
		return found.record, found.text, nil
	}
	kind, _, _ := strings.Cut(ref, ":")
	if c.change != nil && kind != "req" && kind != "signal" && kind != "test" {
		record, err := c.change.Cite(ctx, ref)
		return record, "", err
	}
	known := slices.DeleteFunc(slices.Sorted(maps.Keys(c.listed)), func(other string) bool {
		return c.change != nil && !strings.HasPrefix(other, kind)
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
