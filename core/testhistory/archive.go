package testhistory

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

const (
	// archiveVersion 1 had one entry for each run. It is read as it is.
	archiveVersion = 2
	archiveFault   = "the exported history is "
)

// Archive is exported history: one JSON document.
type Archive struct {
	Version int            `json:"qa_orch_test_history"`
	Project string         `json:"project"`
	Cycles  []ArchiveCycle `json:"cycles"`
}

// ArchiveCycle is a cycle's imports, whose results are numbered by its tests.
type ArchiveCycle struct {
	Name    string     `json:"name"`
	Tests   []identity `json:"tests"`
	Entries []Entry    `json:"runs"`
	Causes  []Cause    `json:"causes"`
}

// Merged counts the runs and causes that were exported, or that an import added or changed.
type Merged struct {
	Runs   int `json:"runs"`
	Causes int `json:"causes"`
}

// Export returns the runs and causes of a cycle, or with none named of the whole project.
func (s *Service) Export(ctx context.Context, scope CycleScope) (*Archive, error) {
	return read(ctx, s, scope.Scope, func(b *book) (*Archive, error) {
		if err := b.requireRuns(); err != nil {
			return nil, err
		}
		a := &Archive{Version: archiveVersion, Project: b.name}
		chosen, err := b.recent.having("cycle", scope.Cycle, cycleOf)
		for _, name := range chosen.names(cycleOf) {
			causes := slices.SortedFunc(maps.Values(b.causes(name)), func(a, b Cause) int { return cmp.Compare(a.Signature, b.Signature) })
			cycle := ArchiveCycle{Name: name, Tests: b.tests(name), Causes: causes}
			for _, r := range chosen.inCycle(name) {
				for _, h := range r.imports {
					cycle.Entries = append(cycle.Entries, Entry{*h, b.files(h), b.results(h)})
				}
			}
			a.Cycles = append(a.Cycles, cycle)
		}
		return a, err
	})
}

// Headers lists those of every import.
func (a *Archive) Headers() (headers []*Header) {
	for _, cycle := range cmp.Or(a, &Archive{}).Cycles {
		for i := range cycle.Entries {
			headers = append(headers, &cycle.Entries[i].Header)
		}
	}
	return headers
}

func (a *Archive) count() (all Merged) {
	for _, cycle := range a.Cycles {
		all.Runs += len(lists.GroupBy(cycle.Entries, func(e Entry) string { return e.Header.runID() }))
		all.Causes += len(cycle.Causes)
	}
	return all
}

func (a *Archive) isValid() bool {
	return a != nil && a.Version <= archiveVersion && !slices.ContainsFunc(a.Cycles, func(cycle ArchiveCycle) bool {
		return !areValid(cycle.Tests) || len(lists.Set(cycle.Tests)) < len(cycle.Tests) ||
			slices.ContainsFunc(cycle.Causes, func(c Cause) bool { return c.Cycle != cycle.Name || !slices.Contains(Causes(), c.Cause) }) ||
			slices.ContainsFunc(cycle.Entries, func(e Entry) bool {
				return e.Header.check() != nil || e.Header.Cycle != cycle.Name || !e.Results.isValid(len(cycle.Tests))
			})
	})
}

func (in *intake) mergeArchives(archives []*Archive) *Merged {
	merged, changed := &Merged{}, map[string]bool{}
	for _, a := range archives {
		for _, cycle := range a.Cycles {
			numbers := sync.OnceValue(func() []int { return in.enrol(cycle.Name, rosterOf(cycle.Tests)) })
			for _, entry := range cycle.Entries {
				if stored, isNew := in.add(entry, numbers); isNew {
					changed[stored.runID()] = true
				}
			}
			merged.Causes += in.mergeCauses(cycle)
		}
	}
	merged.Runs = len(changed)
	return merged
}

// mergeCauses keeps the later of two causes for one signature.
func (db *records) mergeCauses(cycle ArchiveCycle) (changed int) {
	ours := db.causes(cycle.Name)
	for _, cause := range cycle.Causes {
		if cause.MarkedAt.After(ours[cause.Signature].MarkedAt) {
			db.saveCause(cause)
			changed++
		}
	}
	return changed
}
