package material

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
)

// MaxRequirementBytes bounds the requirements of one review, all together.
const MaxRequirementBytes = 1 << 20

// ChangeRequest chooses a change, and what to review it against.
type ChangeRequest struct {
	evidence.Selection
	Requirements []evidence.Requirement `json:"requirements,omitempty" doc:"The task's own words."`
	Intent       string                 `json:"intent,omitempty" doc:"A pull request's title and text."`
	Rules        string                 `json:"rules,omitempty" doc:"A ruleset file."`
	Signals      []string               `json:"signals,omitempty" doc:"SARIF files from linters."`
	Coverage     []string               `json:"coverage,omitempty" doc:"LCOV, Cobertura or Go cover files."`
	Since        string                 `json:"since,omitempty" doc:"An earlier review: a run id, a file or \"last\"."`

	// Baseline takes the place of Since, for a caller that keeps the earlier review's state itself.
	Baseline *review.Baseline `json:"-"`
	// Dismissed are laid over the repository's dismissals. DismissedFindings are those for which they were given.
	Dismissed         review.Dismissals  `json:"-"`
	DismissedFindings []review.Dismissed `json:"-"`
	// RequirementFiles are those from which the caller read Requirements.
	RequirementFiles []string `json:"-"`
	// IntentFile is that from which the caller read Intent.
	IntentFile string `json:"-"`
	// Folder is where the names of those files start. The default is Repository.
	Folder string `json:"-"`
}

func (c ChangeRequest) file(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(cmp.Or(c.Folder, c.Repository), name)
}

// checkFiles holds the files that the request names against the read gate, as their text would reach a reviewer or an error.
func (c ChangeRequest) checkFiles(ctx context.Context, change *evidence.Change) error {
	var files []string
	for _, name := range slices.Concat(c.RequirementFiles, c.Signals, c.Coverage, []string{c.IntentFile, c.Rules, c.sinceFile()}) {
		if name != "" {
			files = append(files, c.file(name))
		}
	}
	return change.CheckLocalFiles(ctx, c.Repository, files)
}

// Request says what a review is about: a change, a host's own context, or neither.
type Request struct {
	TaskType string            `json:"task_type,omitempty" enum:"ordinary_review,widget_review,epic_analysis,requirements_analysis,qa_planning,autotest_implementation,other"`
	Change   *ChangeRequest    `json:"change,omitempty" doc:"{} is the current branch's work, committed or not."`
	Context  *evidence.Context `json:"review_context,omitempty" doc:"Only where the server cannot see the repository."`

	// SliceBytes is a hard bound on each slice, for a reviewer who gets it whole. Zero is for one who reads in pages.
	SliceBytes int `json:"-"`
}

// sinceFile is Since where that names a file, and not a stored review.
func (c ChangeRequest) sinceFile() string {
	if c.Since == "last" || (strings.HasPrefix(c.Since, "qar-") && !strings.ContainsAny(c.Since, `./\`)) {
		return ""
	}
	return c.Since
}
