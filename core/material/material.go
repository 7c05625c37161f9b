// Package material gathers what a review is about: the pinned change, its signals and test results, and what must be covered.
package material

import (
	"cmp"
	"context"
	"slices"

	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/pack"
)

// Sources are where a review's snapshots and modules are kept.
type Sources struct {
	DataDir string
	Catalog *catalog.Catalog
}

// Reopen returns the material of a stored binding. It touches nothing until a call needs it.
func (s Sources) Reopen(binding Binding, terms workflow.Terms) *Material {
	return &Material{Binding: binding, Terms: terms, sources: s}
}

// Material is a binding with the means to read its evidence.
// It is safe for concurrent use.
type Material struct {
	Binding
	Terms workflow.Terms

	sources Sources
	// What follows is made when it is first needed, so a session can be read without its repository.
	profiles  lazy.Value[*catalog.Set]
	change    lazy.Value[*evidence.Change]
	plan      lazy.Value[*pack.Plan]
	whole     lazy.Value[[]pack.Section]
	uncarried lazy.Value[*Material]
	citations lazy.Value[*Citations]
}

// Profiles are those that the review started with.
func (m *Material) Profiles() (*catalog.Set, error) {
	return m.profiles.Get(func() (*catalog.Set, error) { return m.sources.Catalog.Pinned(m.Modules) })
}

// Change is the pinned change.
func (m *Material) Change(ctx context.Context) (*evidence.Change, error) {
	return m.change.Get(func() (*evidence.Change, error) {
		if m.Handle == nil {
			return nil, fault.Errorf("the server holds no text for a session whose evidence is %s; "+
				"read your own sources, or start a session with change", m.Terms.Evidence)
		}
		return evidence.Reopen(ctx, m.sources.DataDir, *m.Handle)
	})
}

// Plan is the change, packed and cut into slices.
func (m *Material) Plan(ctx context.Context) (*pack.Plan, error) {
	return m.plan.Get(func() (*pack.Plan, error) {
		change, err := m.Change(ctx)
		if err != nil {
			return nil, err
		}
		return m.pack(ctx, change, m.factExtras)
	})
}

func (m *Material) pack(ctx context.Context, change *evidence.Change, facts func(*evidence.Change) []pack.Extra) (*pack.Plan, error) {
	if m.Carry != nil {
		change = change.Narrowed(m.Carry.Fresh)
	}
	return pack.Build(ctx, change, pack.Options{
		SliceBytes: m.SliceBytes, Paged: m.SliceBytes == 0, Requirements: m.Requirements,
		Extras: slices.Concat(m.carryExtras(), m.ruleExtras(), m.withdrawnExtras(ctx, change)),
		Later:  func() []pack.Extra { return facts(change) }, Intent: m.Intent, Guidelines: m.Guidelines, Lean: m.Carry != nil || m.Mended,
	})
}

// WholePacket is the change as one packet, for a host that reads it in pages.
func (m *Material) WholePacket(ctx context.Context) ([]pack.Section, error) {
	return m.whole.Get(func() ([]pack.Section, error) {
		plan, err := m.Plan(ctx)
		if err != nil {
			return nil, err
		}
		return plan.Whole.Packet(pack.View{}).Sections, nil
	})
}

// Choose completes a user's choice of route with the general reviewer, and checks it.
func (m *Material) Choose(route routing.Route) (routing.Route, error) {
	if route.Profile == "" && route.Bundle == "" {
		route.Profile = routing.General
	}
	if faults := m.Terms.CheckRoute(route); len(faults) > 0 {
		return route, fault.Errorf("%s", faults[0].Message)
	}
	return route, nil
}

// Lineage is the change's. Format 1 recorded none, so there it has only the commit: the head, or the one under a snapshot that still opens.
func (m *Material) Lineage(ctx context.Context) evidence.Lineage {
	if m.Handle == nil {
		return evidence.Lineage{}
	}
	lineage := m.Handle.Lineage
	if lineage.Commit == "" && m.Handle.Snapshot {
		if change, err := m.Change(ctx); err == nil {
			work, _ := change.Work(ctx)
			lineage.Commit = work.Commit
		}
	}
	lineage.Commit = cmp.Or(lineage.Commit, m.Handle.HeadSHA)
	return lineage
}
