package material

import (
	"slices"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/pack"
)

// Binding is what a review is about. It is fixed when the review starts, and stored once.
type Binding struct {
	// Format is that of the review's file. A binding that has none is of format 1.
	Format   int            `json:"format,omitempty"`
	TaskType string         `json:"task_type"`
	Advice   routing.Advice `json:"advice"`
	// Intent is the author's text, masked. Guidelines is the repository's setting.
	Intent     string          `json:"intent,omitempty"`
	Guidelines pack.Guidelines `json:"guidelines,omitzero"`
	// Handle is nil unless the change was pinned with git.
	Handle *evidence.Handle `json:"handle,omitempty"`
	Files  []evidence.File  `json:"files,omitempty"`
	// CodeSHA256 is that of [review.Change].
	CodeSHA256 string `json:"code_sha256,omitempty"`
	// Scripts has the language of each file that only its first line tells.
	Scripts map[string]string `json:"scripts,omitempty"`
	// Context is nil for a session with no evidence.
	Context           *evidence.Context       `json:"context,omitempty"`
	Requirements      []evidence.Requirement  `json:"requirements,omitempty"`
	Signals           []review.RecordedSignal `json:"signals,omitempty"`
	Tests             *review.Tests           `json:"tests,omitempty"`
	Dismissed         review.Dismissals       `json:"dismissed,omitempty"`
	DismissedFindings []review.Dismissed      `json:"dismissed_findings,omitempty"`
	Since             string                  `json:"since,omitempty"`
	NoEarlier         bool                    `json:"no_earlier,omitempty"`
	Resolved          []review.Finding        `json:"resolved,omitempty"`
	Cleared           []review.Finding        `json:"cleared,omitempty"`
	// Pending, Requested and RequestedFor are the review's PendingDismissals, RequestDismissals and RequestDismissed.
	Pending      review.Dismissals  `json:"pending_dismissals,omitempty"`
	Requested    review.Dismissals  `json:"request_dismissals,omitempty"`
	RequestedFor []review.Dismissed `json:"request_dismissed,omitempty"`
	// Passages has the digests of what there is to read, as review.Read does. Carry is nil where all of it has to be.
	Passages map[string]string `json:"passages,omitempty"`
	Carry    *Carry            `json:"carry,omitempty"`
	// Withdrawn is what has been taken out since the earlier review, and is in no hunk.
	Withdrawn []Withdrawal `json:"withdrawn,omitempty"`
	// Mended says that the change is one passage, of which an earlier review read another version.
	Mended bool `json:"mended,omitempty"`
	// Sites are those of the earlier findings that still stand.
	Sites review.Sites `json:"sites,omitempty"`
	// Unchecked are the earlier findings whose code cannot be looked at.
	Unchecked []review.Finding `json:"unchecked,omitempty"`
	// Contradicted has the refs of the requirements that the earlier review found so.
	Contradicted []string `json:"contradicted,omitempty"`
	// Caveats say where silence may not mean a clean result, such as a linter that crashed.
	Caveats []string `json:"caveats,omitempty"`
	// FailedChecks are the errors of the modules whose checks did not finish.
	FailedChecks []string        `json:"failed_checks,omitempty"`
	Modules      []review.Module `json:"modules"`
	SliceBytes   int             `json:"slice_bytes,omitempty"`
	Slices       int             `json:"slices,omitempty"`
}

// Project is the repository's project, as test history names it.
func (b *Binding) Project() store.Project { return store.ProjectOf(b.Origin()) }

// Origin is what names the repository's project. It is empty where there is no evidence.
func (b *Binding) Origin() string {
	switch {
	case b.Handle != nil:
		return b.Handle.Home
	case b.Context != nil:
		return b.Context.Repository
	}
	return ""
}

// Supervised says that the reviewer is given whole slices, as by an executor, and is no host that reads in pages.
func (b *Binding) Supervised() bool { return b.SliceBytes > 0 }

func (b *Binding) reviewablePaths() []string { return reviewablePaths(b.Files) }

func reviewablePaths(files []evidence.File) []string {
	return lists.Map(lists.Where(files, evidence.File.Reviewable), func(file evidence.File) string { return file.Path })
}

// NothingToReview says why a pinned change needs no reviewer, or is empty where it does.
func (b *Binding) NothingToReview() string {
	switch {
	case b.Handle == nil || len(b.Handle.Skipped) > 0 && b.Format > 1 || slices.ContainsFunc(b.Files, func(f evidence.File) bool { return f.Excluded == "" }):
		return ""
	case len(b.Files) > 0:
		return "every changed path is excluded"
	case len(b.Handle.Paths) > 0:
		return "the change is empty within the given paths"
	default:
		return "the change is empty"
	}
}

// ActiveSignals are those that the repository has not dismissed.
func (b *Binding) ActiveSignals() []review.RecordedSignal {
	return slices.DeleteFunc(append([]review.RecordedSignal{}, b.Signals...), func(s review.RecordedSignal) bool { return s.DismissedReason != "" })
}
