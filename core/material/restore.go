package material

import (
	"context"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Restore gathers the material of a review file again, from a range that has its commits.
// It takes from the file only what git cannot tell: a host's own context, requirements, rules, signals and test results.
func (s Sources) Restore(ctx context.Context, r *review.Review, commits *evidence.Range) (*Material, error) {
	set, err := s.Catalog.Pinned(nil)
	if err != nil {
		return nil, err
	}
	g := &gathering{Material: s.Reopen(Binding{Tests: r.Tests}, workflow.Terms{})}
	if r.Evidence == review.HostDeclared {
		_ = g.declare(*r.Context) // Its faults are the caller's to report.
	} else if err := g.repin(ctx, r, commits); err != nil {
		return nil, err
	}
	g.setTerms(set)
	g.Terms.Observers = append(g.Terms.Observers, r.Observers...)
	return g.Material, nil
}

func (g *gathering) repin(ctx context.Context, r *review.Review, commits *evidence.Range) error {
	change, settings, err := diffUnderSettings(ctx, commits)
	if err != nil {
		return err
	}
	g.change.Set(change)
	g.Terms.Evidence, g.Handle, g.Files = review.GitVerified, new(change.Handle()), change.Files
	g.Context, g.Dismissed = new(change.Context(nil, r.Context.Rules)), dismissals(settings)
	for _, record := range r.Context.Registry {
		if locator, found := strings.CutPrefix(record.Ref, "req:"); found {
			requirement := evidence.Requirement{Locator: locator}
			stated := requirement.Record()
			stated.SHA256 = record.SHA256 // The file does not hold the text.
			g.Requirements, g.Context.Registry = append(g.Requirements, requirement), append(g.Context.Registry, stated)
		}
	}
	g.Context.PacketSHA256 = evidence.PacketDigest(g.Context.Registry)
	var signals []report.Signal
	for _, signal := range slices.Concat(r.DismissedSignals, r.Signals) {
		signals = append(signals, signal.Signal)
	}
	g.identify(change, signals)
	return nil
}
