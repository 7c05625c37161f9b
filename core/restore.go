package core

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Restore gathers the material of a review file again, from a range that has its commits.
// It takes from the file only what git cannot tell: a host's own context, requirements, rules, signals and test results.
func (s *Service) Restore(ctx context.Context, r *review.Review, commits *evidence.Range) (*Material, error) {
	set, err := s.Catalog.Pinned(nil)
	if err != nil {
		return nil, err
	}
	m := &Material{service: s, Binding: Binding{Tests: r.Tests}}
	if r.Evidence == review.HostDeclared {
		_ = m.declare(*r.Context) // Its faults are the caller's to report.
	} else if err := m.repin(ctx, r, commits); err != nil {
		return nil, err
	}
	m.setTerms(set)
	m.Terms.Observers = append(m.Terms.Observers, r.Observers...)
	return m, nil
}

func (m *Material) repin(ctx context.Context, r *review.Review, commits *evidence.Range) error {
	change, settings, err := diffUnderSettings(ctx, commits)
	if err != nil {
		return err
	}
	m.change.Set(change)
	m.Terms.Evidence, m.Handle, m.Files = review.GitVerified, new(change.Handle()), change.Files
	m.Context, m.Dismissed = new(change.Context(nil, r.Context.Rules)), dismissals(settings)
	for _, record := range r.Context.Registry {
		if locator, found := strings.CutPrefix(record.Ref, "req:"); found {
			requirement := evidence.Requirement{Locator: locator}
			stated := requirement.Record()
			stated.SHA256 = record.SHA256 // The file does not hold the text.
			m.Requirements, m.Context.Registry = append(m.Requirements, requirement), append(m.Context.Registry, stated)
		}
	}
	m.Context.PacketSHA256 = evidence.PacketDigest(m.Context.Registry)
	var signals []report.Signal
	for _, signal := range slices.Concat(r.DismissedSignals, r.Signals) {
		signals = append(signals, signal.Signal)
	}
	m.identify(change, signals)
	return nil
}

// diffUnderSettings compares the commits under the settings of the base, which it returns too.
func diffUnderSettings(ctx context.Context, commits *evidence.Range) (*evidence.Change, config.Repository, error) {
	var settings config.Repository
	text, err := commits.ReadBase(ctx, config.RepositoryFile)
	if err == nil && text != nil {
		settings, err = config.ParseRepository(fmt.Sprintf("%s (at the base, %.12s)", config.RepositoryFile, commits.BaseSHA), text)
	}
	if err != nil {
		return nil, settings, err
	}
	change, err := commits.Diff(ctx, settings.Exclude)
	return change, settings, err
}

// dismissals gives the repository's reason for each fingerprint that it waives.
func dismissals(settings config.Repository) map[string]string {
	reasons := map[string]string{}
	for _, dismissal := range settings.Dismissed {
		reasons[strings.ToLower(dismissal.Fingerprint)] = dismissal.Reason
	}
	return reasons
}

// Record returns the record that a ref names.
func (m *Material) Record(ctx context.Context, ref string) (evidence.Record, error) {
	record, _, err := m.resolve(ctx, ref)
	return record, err
}

// Records lists the records of all that has been cited so far.
func (v *Vetting) Records() []evidence.Record { return v.records }

// Assemble returns the review that follows from a session's reports and verdicts.
func (m *Material) Assemble(session workflow.Session) *review.Review {
	return m.review(run{Session: session})
}
