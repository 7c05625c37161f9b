package testhistory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// book is a project with the headers of all its runs, within a transaction.
type book struct {
	*records
	order
	name     string
	checkout *Checkout
	statesOf map[string]runs
}

// read answers a request from the book of its project.
func read[Reply any](ctx context.Context, s *Service, scope Scope, answer func(*book) (Reply, error)) (reply Reply, err error) {
	err = s.view(ctx, scope.Project, func(db *records) (err error) {
		shelf := db.shelf()
		if !db.tx.Changed() {
			db.knownMarks = shelf.marks
		}
		if scope.Checkout != nil && scope.Checkout.Ancestors != "" {
			reply, err = answer(db.book(scope, shelf.imports))
		} else {
			reply, err = answer(db.bookIn(scope, shelf.order()))
		}
		return err
	})
	return reply, err
}

// readCycle answers a request from the runs of its cycle, of which there is at least one.
func readCycle[Reply any](ctx context.Context, s *Service, scope CycleScope, answer func(*book, runs) (Reply, error)) (Reply, error) {
	return read(ctx, s, scope.Scope, func(b *book) (reply Reply, err error) {
		cycle, err := b.cycle(scope.Cycle)
		if err != nil {
			return reply, err
		}
		return answer(b, cycle)
	})
}

// order is a project's imports as runs, apart from any transaction.
type order struct {
	lineage *lineage
	// recent lists the runs by their times, and all by their commits.
	recent, all runs
}

func orderOf(imports []*Header, at *Checkout) *order {
	o := &order{lineage: newLineage(imports)}
	o.lineage.add(at.Commit, at.Ancestors)
	type key struct{ cycle, branch, environment, code, id string }
	pipelineOf := func(h *Header) key { return key{h.Cycle, h.Branch, h.Environment, h.code(), h.pipeline()} }
	for _, pipeline := range lists.GroupBy(imports, pipelineOf) {
		for _, parts := range lists.GroupBy(pipeline, (*Header).runID) {
			latest := slices.MaxFunc(parts, byTime)
			o.recent = append(o.recent, &run{Header: latest, ID: latest.runID(), imports: parts, sisters: pipeline})
		}
	}
	slices.SortFunc(o.recent, func(x, y *run) int { return byTime(x.Header, y.Header) })
	for i, r := range o.recent {
		if r.number, r.position = i, r.CreatedAt.UnixNano(); r.Commit != "" {
			r.position = o.lineage.place(node(r.Commit))
		}
	}
	o.all = slices.Clone(o.recent)
	o.all.sortByCommit()
	return o
}

func (db *records) book(scope Scope, imports []*Header) *book {
	return db.bookIn(scope, orderOf(imports, cmp.Or(scope.Checkout, &Checkout{})))
}

func (db *records) bookIn(scope Scope, o *order) *book {
	own := make([]run, len(o.recent))
	b := &book{records: db, name: scope.Project, checkout: cmp.Or(scope.Checkout, &Checkout{NoClone: true}), statesOf: map[string]runs{}}
	b.order = order{o.lineage, make(runs, len(own)), make(runs, len(own))}
	for i, r := range o.recent {
		own[i] = *r
		own[i].db, b.recent[i], b.all[i] = db, &own[i], &own[o.all[i].number]
	}
	return b
}

// states returns a cycle's runs, folded by lane and code.
func (b *book) states(cycle string) runs {
	if b.statesOf[cycle] == nil {
		b.statesOf[cycle] = b.all.inCycle(cycle).states((*run).place)
	}
	return b.statesOf[cycle]
}

func (b *book) requireRuns() error {
	if len(b.all) == 0 {
		return fault.Errorf("no test run is recorded for %s; record one with `qa-orch tests import REPORT`", b.name)
	}
	return nil
}

// cycle returns the runs of the named cycle, or of the only one.
func (b *book) cycle(name string) (runs, error) {
	if err := b.requireRuns(); err != nil {
		return nil, err
	}
	cycles := b.recent.names(cycleOf)
	// A cycle that only a contributor has made must not put a question to other branches.
	if own := b.recent.where(func(r *run) bool { return !r.Untrusted || r.Branch == b.checkout.Branch }).names(cycleOf); len(own) == 1 {
		name = cmp.Or(name, own[0])
	}
	if name == "" && len(cycles) > 1 {
		return nil, fault.Errorf("the project has several cycles; name one of: %s", strings.Join(lists.First(cycles, maxItems), ", "))
	}
	return b.all.having("cycle", name, cycleOf)
}

// run finds a run by its id, or by a start that only one id has.
func (b *book) run(id string) (*run, error) {
	if err := b.requireRuns(); err != nil {
		return nil, err
	}
	found := b.all.where(func(r *run) bool { return len(id) >= 4 && strings.HasPrefix(r.ID, id) })
	if len(found.names(idOf)) != 1 {
		return nil, unknown("run", id, b.recent.names(idOf))
	}
	return found[max(0, slices.IndexFunc(found, func(r *run) bool { return !r.Untrusted }))], nil
}
