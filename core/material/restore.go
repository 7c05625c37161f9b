package material

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Restored is the material of a review file.
type Restored struct {
	*Material
	// NotRerun names the modules whose checks could not be run again, as this machine lacks them.
	NotRerun []string
	// MissingModules are those that the review must have run, and that the file does not list.
	MissingModules []string
	// MissingRules are those of the repository that match the change, and that the file lacks or words otherwise.
	MissingRules []string
}

// Restore gathers the material of a review file again, from a range that has its commits. It takes from the file only what
// git and the modules at hand cannot tell: a host's own context, requirements, rules, linters' signals and test results.
func (s Sources) Restore(ctx context.Context, r *review.Review, commits *evidence.Range) (*Restored, error) {
	set, err := s.Catalog.Pinned(nil)
	if err != nil {
		return nil, err
	}
	g := &gathering{Material: s.Reopen(Binding{Format: r.SchemaVersion, Tests: r.Tests, Since: r.Since}, workflow.Terms{Carried: r.Earlier})}
	g.Terms.Kept.Scope = r.Coverage.Carried
	restored := &Restored{Material: g.Material}
	if r.Evidence == review.HostDeclared {
		_ = g.declare(*r.Context) // Its faults are the caller's to report.
	} else if err := g.repin(ctx, r, commits, restored); err != nil {
		return nil, err
	}
	g.setTerms(set)
	g.Terms.Observers = append(g.Terms.Observers, r.Observers...)
	g.Sites, err = g.SitesOf(ctx, append(carriedCandidates(r.Earlier), review.Candidates(r.Reports)...))
	return restored, err
}

// diffAsReviewed compares the commits under the settings that a review obeyed. Those of format 1 are not judged again: its release refused less.
func diffAsReviewed(ctx context.Context, commits *evidence.Range, r *review.Review) (*evidence.Change, Settings, error) {
	from := cmp.Or(r.Context.SettingsSHA, commits.BaseSHA)
	if r.SchemaVersion > 1 {
		return diffUnderSettings(ctx, commits, from)
	}
	text, err := commits.ReadAt(ctx, from, config.RepositoryFile)
	if err != nil {
		return nil, Settings{}, err
	}
	settings := config.ParseAccepted(text)
	change, err := commits.Diff(ctx, settings.Exclude)
	return change, Settings{Repository: settings}, err
}

// ChangeOf pins the change of a review file again, in the repository that holds dir.
func (s Sources) ChangeOf(ctx context.Context, r *review.Review, dir string) (*evidence.Change, error) {
	if r.Change == nil || r.Context == nil {
		return nil, fault.Errorf("review %s is of no git change", r.RunID)
	}
	commits, err := evidence.Locate(ctx, s.DataDir, dir, r.Change.Pin)
	if err != nil {
		return nil, err
	}
	commits.Format1 = r.SchemaVersion == 1
	change, _, err := diffAsReviewed(ctx, commits, r)
	if err == nil && change.DiffSHA256 != r.Change.DiffSHA256 {
		return nil, fault.Errorf("review %s is not of the change between its commits; 'qa-orch verify' says more", r.RunID)
	}
	return change, err
}

func (g *gathering) repin(ctx context.Context, r *review.Review, commits *evidence.Range, restored *Restored) error {
	change, settings, err := diffAsReviewed(ctx, commits, r)
	if err != nil {
		return err
	}
	if err := g.bind(ctx, change); err != nil {
		return err
	}
	g.Context, g.Requested, g.RequestedFor = new(change.Context(nil, r.Context.Rules)), r.RequestDismissals, r.RequestDismissed
	if err := g.takeDismissals(ctx, change, settings); err != nil {
		return err
	}
	for _, record := range r.Context.Registry {
		if locator, found := strings.CutPrefix(record.Ref, "req:"); found {
			requirement := evidence.Requirement{Locator: locator}
			stated := requirement.Record()
			stated.SHA256 = record.SHA256 // The file does not hold the text.
			g.Requirements, g.Context.Registry = append(g.Requirements, requirement), append(g.Context.Registry, stated)
		}
	}
	g.Context.PacketSHA256 = evidence.PacketDigest(g.Context.Registry)
	for _, rule := range config.MatchingRules(settings.Rules, g.languages) {
		if g.lacksRule(rule) {
			restored.MissingRules = append(restored.MissingRules, rule.ID)
		}
	}
	if r.RunID == "" { // A context or a packet has no signals.
		return nil
	}
	if _, err := g.digestPassages(ctx, change); err != nil {
		return err
	}
	return g.recheck(ctx, r, change, settings, restored)
}

// recheck runs the checks again where the modules are those of the review, and otherwise takes the file's signals as they are.
func (g *gathering) recheck(ctx context.Context, r *review.Review, change *evidence.Change, settings Settings, restored *Restored) error {
	var imported, checked []report.Signal
	for _, signal := range slices.Concat(r.DismissedSignals, r.Signals) {
		if signal.Imported {
			imported = append(imported, signal.Signal)
		} else {
			checked = append(checked, signal.Signal)
		}
	}
	set, lacking, omitted := g.sources.Catalog.Same(r.Modules, settings.Profiles)
	// Format 1 does not tell a linter's signals from a check's, and its fingerprints are of lines that only its own masker gives.
	if restored.NotRerun = lacking; r.SchemaVersion < 2 {
		if lacking == nil {
			restored.NotRerun = []string{"the built-in module"}
		}
		g.Signals = slices.Concat(r.DismissedSignals, r.Signals)
		for i, signal := range g.Signals {
			g.Signals[i].DismissedReason = g.Dismissed[signal.Fingerprint]
		}
		return nil
	}
	if restored.MissingModules = omitted; restored.NotRerun != nil {
		return g.identify(ctx, change, imported, checked)
	}
	g.settings = settings.Repository
	return g.collectSignals(ctx, change, ChangeRequest{}, set, imported...)
}
