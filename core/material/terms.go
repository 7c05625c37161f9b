package material

import (
	"slices"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
)

// setTerms works out what the review has to cover, and the advice on how.
func (g *gathering) setTerms(set *catalog.Set) {
	var installed, unreadable []string
	paths := g.reviewablePaths()
	for _, profile := range set.Profiles() {
		g.Terms.Profiles = append(g.Terms.Profiles, profile.ID)
		if !profile.ReportsFindings() {
			g.Terms.Observers = append(g.Terms.Observers, profile.ID)
		}
		if !profile.BuiltIn && slices.ContainsFunc(paths, profile.Matches) {
			installed = append(installed, profile.ID)
		}
	}
	g.Advice = routing.Advise(g.TaskType, g.Files, installed)
	if g.Context == nil {
		return
	}
	g.Terms.Hunks, g.Terms.Requirements = len(g.Context.Hunks), RequirementRefs(*g.Context)
	if g.Terms.Evidence == review.HostDeclared && g.Context.Hunks == nil {
		g.Terms.Obstacles = append(g.Terms.Obstacles, "review_context has no diff_hunks, so coverage cannot be counted")
		return
	}
	for _, file := range g.Files {
		if file.Reviewable() && file.Hunks == 0 {
			g.Terms.HunklessPaths = append(g.Terms.HunklessPaths, file.Path)
		} else if file.Excluded == "" && file.Unreadable != "" {
			unreadable = append(unreadable, file.Path+" ("+file.Unreadable+")")
		}
		if file.HidesCode {
			g.Terms.UnshownPaths = append(g.Terms.UnshownPaths, file.Path)
		}
	}
	if g.Handle != nil && len(g.Handle.Skipped) > 0 && g.Format > 1 {
		g.Terms.Obstacles = append(g.Terms.Obstacles, "nobody looked at the work in the nested repository "+workflow.Some(g.Handle.Skipped)+
			"; review it there with -C, then commit it as a submodule or have git ignore it")
	}
	if len(unreadable) > 0 {
		g.Terms.Obstacles = append(g.Terms.Obstacles,
			"nobody can review "+workflow.Some(unreadable)+", unless the base's "+config.RepositoryFile+" excludes it")
	}
}

// RequirementRefs lists the refs of a context's requirements.
func RequirementRefs(c evidence.Context) []string { return evidence.RefsOf(requirementRecords(c)) }

func requirementRecords(c evidence.Context) []evidence.Record {
	return slices.DeleteFunc(slices.Clone(c.Registry), func(r evidence.Record) bool { return r.Kind != evidence.RequirementRecord })
}
