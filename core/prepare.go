package core

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/core/catalog"
	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/history"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/input"
	"github.com/qa-orch/qa-orch/evidence/secret"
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
	m, err := s.gather(ctx, request)
	if err != nil || m.Handle == nil {
		return m, err
	}
	plan, err := m.Plan(ctx)
	if err != nil {
		return nil, err
	}
	m.Context.NeighborSetSHA256, m.Slices = plan.Neighbors.SHA256, len(plan.Slices)
	return m, nil
}

// gather is Prepare without the packing, which only a model needs.
func (s *Service) gather(ctx context.Context, request StartRequest) (*Material, error) {
	if request.Change != nil && request.Context != nil {
		return nil, input.Faults{{Pointer: "/review_context", Message: "is taken only in place of change; leave one of them out"}}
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
		err = m.pin(ctx, *request.Change, set)
	case request.Context != nil:
		err = m.declare(*request.Context)
	}
	if err != nil {
		return nil, err
	}
	m.setTerms(set)
	return m, nil
}

// Pin pins a change, under the settings of its base commit, which it returns too.
func (s *Service) Pin(ctx context.Context, selection evidence.Selection) (*evidence.Change, config.Repository, error) {
	commits, err := evidence.Resolve(ctx, s.Settings.DataDir, selection)
	if err != nil {
		return nil, config.Repository{}, err
	}
	return diffUnderSettings(ctx, commits)
}

func (m *Material) pin(ctx context.Context, request ChangeRequest, set *catalog.Set) error {
	m.service.Catalog.Warm()
	if err := m.setRequirements(request.Requirements); err != nil {
		return err
	}
	change, settings, err := m.service.Pin(ctx, request.Selection)
	if err != nil {
		return err
	}
	if err := request.checkFiles(ctx, change); err != nil {
		return err
	}
	m.change.Set(change)
	m.Terms.Evidence, m.Handle, m.Files = review.GitVerified, new(change.Handle()), change.Files
	rules, err := m.matchingRules(request, settings.Rules)
	if err != nil {
		return err
	}
	m.Context = new(change.Context(m.Requirements, rules))
	if err := m.obey(settings, set); err != nil {
		return err
	}
	if request.Since != "" {
		if err := m.carryOver(ctx, change, request); err != nil {
			return err
		}
	}
	if m.Tests, err = history.New(m.service.Store, m.service.Settings).ForReview(ctx, request.Repository, change); err != nil {
		return err
	}
	return m.collectSignals(ctx, change, request, set)
}

func (m *Material) setRequirements(requirements []evidence.Requirement) error {
	var faults input.Faults
	size, seen := 0, map[string]bool{}
	for i, r := range requirements {
		if seen[r.Locator] {
			faults.Add(input.Pointer("/change/requirements", i, "locator"), "%.80q names two requirements; give each its own locator", r.Locator)
		}
		if strings.TrimSpace(r.Text) == "" || !utf8.ValidString(r.Text) || strings.ContainsRune(r.Text, 0) {
			faults.Add(input.Pointer("/change/requirements", i, "text"), "%.80s is empty or not text; state the task in UTF-8", r.Locator)
		}
		size, seen[r.Locator] = size+len(r.Locator)+len(r.Text), true
	}
	if size > MaxRequirementBytes {
		faults.Add("/change/requirements", "hold %d bytes, and the limit is 1 MiB; give only the parts that bear on this change", size)
	}
	if len(faults) > 0 {
		return faults
	}
	for _, r := range requirements {
		m.Requirements = append(m.Requirements, evidence.Requirement{Locator: secret.Mask(r.Locator), Text: secret.Mask(r.Text)})
	}
	return nil
}

func (m *Material) matchingRules(request ChangeRequest, rules []report.Rule) ([]report.Rule, error) {
	if request.Rules != "" {
		given, err := config.ReadRuleset(request.file(request.Rules))
		if err != nil {
			return nil, err
		}
		if rules, err = config.MergeRules(rules, given); err != nil {
			return nil, err
		}
	}
	rules = config.MatchingRules(rules, m.reviewablePaths())
	for i, rule := range rules {
		rules[i].Condition, rules[i].Text, rules[i].Rationale = secret.Mask(rule.Condition), secret.Mask(rule.Text), secret.Mask(rule.Rationale)
	}
	return rules, nil
}

// obey takes over the repository's required profiles and its dismissals.
func (m *Material) obey(settings config.Repository, set *catalog.Set) error {
	required, err := set.Require(settings.Profiles)
	for _, profile := range required {
		if slices.ContainsFunc(m.reviewablePaths(), profile.Matches) {
			m.Terms.Required = append(m.Terms.Required, profile.ID)
		}
	}
	m.Dismissed = dismissals(settings)
	return err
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
