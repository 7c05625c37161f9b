package core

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
func (m *Material) setTerms(set *catalog.Set) {
	var installed, unreadable []string
	paths := m.reviewablePaths()
	for _, profile := range set.Profiles() {
		m.Terms.Profiles = append(m.Terms.Profiles, profile.ID)
		if !profile.ReportsFindings() {
			m.Terms.Observers = append(m.Terms.Observers, profile.ID)
		}
		if !profile.BuiltIn && slices.ContainsFunc(paths, profile.Matches) {
			installed = append(installed, profile.ID)
		}
	}
	m.Advice = routing.Advise(m.TaskType, m.Files, installed)
	if m.Context == nil {
		return
	}
	m.Terms.Hunks, m.Terms.Requirements = len(m.Context.Hunks), RequirementRefs(*m.Context)
	if m.Terms.Evidence == review.HostDeclared && m.Context.Hunks == nil {
		m.Advice.Narrow = false
		m.Terms.Obstacles = append(m.Terms.Obstacles, "review_context has no diff_hunks, so coverage cannot be counted")
		return
	}
	for _, file := range m.Files {
		if file.Reviewable() && file.Hunks == 0 {
			m.Terms.HunklessPaths = append(m.Terms.HunklessPaths, file.Path)
		} else if file.Excluded == "" && file.Unreadable != "" {
			unreadable = append(unreadable, file.Path+" ("+file.Unreadable+")")
		}
	}
	if len(unreadable) > 0 {
		m.Terms.Obstacles = append(m.Terms.Obstacles,
			"nobody can review "+workflow.Some(unreadable)+", unless the base's "+config.RepositoryFile+" excludes it")
	}
}

// RequirementRefs lists the refs of a context's requirements.
func RequirementRefs(c evidence.Context) (refs []string) {
	for _, record := range c.Registry {
		if record.Kind == evidence.RequirementRecord {
			refs = append(refs, record.Ref)
		}
	}
	return refs
}

func (m *Material) reviewablePaths() (paths []string) {
	for _, file := range m.Files {
		if file.Reviewable() {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// NothingToReview says why a pinned change needs no reviewer, or is empty where it does.
func (m *Material) NothingToReview() string {
	switch {
	case m.Handle == nil || slices.ContainsFunc(m.Files, func(f evidence.File) bool { return f.Excluded == "" }):
		return ""
	case len(m.Files) > 0:
		return "every changed path is excluded"
	case len(m.Handle.Paths) > 0:
		return "the change is empty within the given paths"
	default:
		return "the change is empty"
	}
}
