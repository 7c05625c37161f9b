package material

import (
	"cmp"
	"context"
	"slices"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Gatherer makes the material of new reviews.
type Gatherer struct {
	Sources
	Tests interface {
		ForReview(ctx context.Context, dir string, change *evidence.Change) (*review.Tests, error)
	}
	Reviews interface {
		// Named returns the stored review that a run id, or its start, names.
		Named(ctx context.Context, name string) (*review.Review, error)
		// Last returns the baseline of the latest review that continues takes, or nil.
		Last(ctx context.Context, repository, dir string, continues func(evidence.Lineage) bool) (*review.Baseline, error)
	}
	// LocalAnswers counts the answers that this machine gave in place of the team's server.
	LocalAnswers func() int64
}

// Gather pins, checks, packs and routes.
func (g Gatherer) Gather(ctx context.Context, request Request) (*Material, error) {
	return g.gather(ctx, request, true)
}

// GatherUnpacked is Gather for a review that asks no model.
func (g Gatherer) GatherUnpacked(ctx context.Context, request ChangeRequest) (*Material, error) {
	return g.gather(ctx, Request{Change: &request}, false)
}

// gathering is one material in the making.
type gathering struct {
	*Material
	from Gatherer
	// settings are the repository's, for a pinned change.
	settings config.Repository
	// languages are those of the reviewable files, by path.
	languages map[string]string
	// lineless are the earlier findings whose faulty line is gone, whatever has taken its place.
	lineless []review.Finding
	// isOfIndex says that the working tree may hold code which this review does not see.
	isOfIndex bool
}

func (g Gatherer) gather(ctx context.Context, request Request, forModel bool) (*Material, error) {
	if request.Change != nil && request.Context != nil {
		return nil, fault.List{{Pointer: "/review_context", Message: "is taken only in place of change; leave one of them out"}}
	}
	binding := Binding{Format: review.SchemaVersion, TaskType: cmp.Or(request.TaskType, "ordinary_review"), SliceBytes: request.SliceBytes}
	m := &gathering{Material: g.Reopen(binding, workflow.Terms{Evidence: review.NoEvidence}), from: g}
	var err error
	switch {
	case request.Change != nil:
		err = m.pin(ctx, *request.Change, forModel)
	case request.Context != nil:
		err = m.declare(*request.Context)
	}
	if err != nil {
		return nil, err
	}
	set, err := m.profiles.Get(g.Catalog.Current) // A pinned change has its repository's own.
	if err != nil {
		return nil, err
	}
	m.Modules = set.Modules()
	m.setTerms(set)
	return m.Material, nil
}

func (g *gathering) declare(declared evidence.Context) error {
	g.Terms.Evidence, g.Context = review.HostDeclared, &declared
	hunks, lines := map[string]int{}, map[string]int{}
	for _, hunk := range declared.Hunks {
		hunks[hunk.Path]++
		lines[hunk.Path] += max(hunk.OldCount, hunk.NewCount)
	}
	for _, path := range declared.ChangedFiles {
		// The host says neither how a file changed nor by how much, so its hunks stand in for the advice.
		g.Files = append(g.Files, evidence.File{Path: path, Status: report.Modified, Hunks: hunks[path], Additions: lines[path]})
	}
	registered := lists.Set(evidence.RefsOf(declared.Registry))
	g.Terms.Unregistered = slices.DeleteFunc(slices.Clone(declared.EvidenceRefs), func(ref string) bool { return registered[ref] })
	return declared.Validate("/review_context").Err()
}
