package testhistory

import (
	"cmp"
	"slices"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// finding is a failure with what the whole list is sorted and counted by.
type finding struct {
	failure
	state       *run
	test        int
	id          identity
	isNew       *bool
	quarantined string
}

func (f finding) isKnownNew() bool { return f.isNew != nil && *f.isNew }

// isFlaky takes how many runs in a row the test has failed.
func (f finding) isFlaky(w *window, failed int) bool {
	return failed < brokenAfter && !f.PassedAlone && len(w.track(f.test).reasons) > 0
}

// findings lists a state's failures. A package or suite that failed cannot be quarantined: its tests never ran.
func (r *run) findings(base baseline, quarantine quarantine) (findings []finding) {
	marks, ids := r.marks(), r.db.tests(r.Cycle)
	blocked := map[identity]bool{} // The Go tests that have a failed subtest outside the quarantine.
	for test, failure := range r.failures() {
		if !marks.fails(test) {
			continue
		}
		f := finding{failure: failure, state: r, test: test, id: ids[test], isNew: base.isNew(test, failure.Synthetic)}
		if slices.ContainsFunc(base, func(s *run) bool { return slices.Contains(s.imports, f.from) }) {
			f.isNew = nil // With no earlier commit, the baseline is of the state's own runs.
		}
		if f.isOwn() {
			f.quarantined = quarantine.reason(f.id, f.File)
		}
		if f.quarantined == "" && !f.Inherited && len(quarantine) > 0 {
			for parent := range f.id.parents {
				blocked[parent] = true
			}
		}
		findings = append(findings, f)
	}
	for i, f := range findings {
		if f.Inherited && len(quarantine) > 0 && !blocked[f.id] {
			findings[i].quarantined = cmp.Or(f.quarantined, "its failed subtests are quarantined")
		}
	}
	return findings
}

// sortFindings puts the new ones first, and those that only follow from another last.
func sortFindings(findings []finding) {
	slices.SortStableFunc(findings, func(a, b finding) int {
		return cmp.Or(falseFirst(b.isKnownNew(), a.isKnownNew()), falseFirst(a.quarantined != "", b.quarantined != ""),
			falseFirst(a.Inherited, b.Inherited), cmp.Compare(a.id, b.id))
	})
}

func keepNamed(findings []finding, name string) ([]finding, error) {
	if name == "" {
		return findings, nil
	}
	if len(findings) == 0 {
		return nil, fault.Errorf("no test failed in this run, so there is none called %q", cut(name))
	}
	matches, err := findTests(lists.Map(findings, func(f finding) identity { return f.id }), name)
	return lists.Map(matches, func(i int) finding { return findings[i] }), err
}
