package core

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// MaxRequirementBytes bounds the requirements of one review, all together.
const MaxRequirementBytes = 1 << 20

// ChangeRequest chooses a change, and what to review it against.
type ChangeRequest struct {
	evidence.Selection
	Requirements []evidence.Requirement `json:"requirements,omitempty" doc:"The task's own words."`
	Rules        string                 `json:"rules,omitempty" doc:"A ruleset file."`
	Signals      []string               `json:"signals,omitempty" doc:"SARIF files from linters."`
	Since        string                 `json:"since,omitempty" doc:"An earlier review: a run id, a file or \"last\"."`

	// RequirementFiles are those from which the caller read Requirements.
	RequirementFiles []string `json:"-"`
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
	for _, name := range slices.Concat(c.RequirementFiles, c.Signals, []string{c.Rules, c.sinceFile()}) {
		if name != "" {
			files = append(files, c.file(name))
		}
	}
	return change.CheckLocalFiles(ctx, c.Repository, files)
}

// StartRequest says what a review is about: a change, a host's own context, or neither.
type StartRequest struct {
	TaskType string            `json:"task_type,omitempty" enum:"ordinary_review,widget_review,epic_analysis,requirements_analysis,qa_planning,autotest_implementation,other"`
	Change   *ChangeRequest    `json:"change,omitempty" doc:"{} is the current branch's work, committed or not."`
	Context  *evidence.Context `json:"review_context,omitempty" doc:"Only where the server cannot see the repository."`

	// SliceBytes is a hard bound on each slice, for a reviewer who gets it whole. Zero is for one who reads in pages.
	SliceBytes int `json:"-"`
}

// Prepare gathers the material of a review: it pins, checks, packs and routes. No session is stored.
func (s *Service) Prepare(ctx context.Context, request StartRequest) (*Material, error) {
	return s.gather(ctx, request, true)
}

// gather packs the change only for a model.
func (s *Service) gather(ctx context.Context, request StartRequest, forModel bool) (*Material, error) {
	if request.Change != nil && request.Context != nil {
		return nil, fault.List{{Pointer: "/review_context", Message: "is taken only in place of change; leave one of them out"}}
	}
	set, err := s.Catalog.Current()
	if err != nil {
		return nil, err
	}
	m := &Material{service: s, Terms: workflow.Terms{Evidence: review.NoEvidence}, Binding: Binding{
		TaskType: cmp.Or(request.TaskType, "ordinary_review"), Modules: set.Modules(), SliceBytes: request.SliceBytes,
	}}
	m.profiles.Set(set)
	switch {
	case request.Change != nil:
		err = m.pin(ctx, *request.Change, set, forModel)
	case request.Context != nil:
		err = m.declare(*request.Context)
	}
	if err != nil {
		return nil, err
	}
	m.setTerms(set)
	return m, nil
}

func (m *Material) declare(declared evidence.Context) error {
	m.Terms.Evidence, m.Context = review.HostDeclared, &declared
	hunks, lines := map[string]int{}, map[string]int{}
	for _, hunk := range declared.Hunks {
		hunks[hunk.Path]++
		lines[hunk.Path] += max(hunk.OldCount, hunk.NewCount)
	}
	for _, path := range declared.ChangedFiles {
		// The host says neither how a file changed nor by how much, so its hunks stand in for the advice.
		m.Files = append(m.Files, evidence.File{Path: path, Status: report.Modified, Hunks: hunks[path], Additions: lines[path]})
	}
	registered := map[string]bool{}
	for _, record := range declared.Registry {
		registered[record.Ref] = true
	}
	m.Terms.Unregistered = slices.DeleteFunc(slices.Clone(declared.EvidenceRefs), func(ref string) bool { return registered[ref] })
	return declared.Validate("/review_context").Err()
}
