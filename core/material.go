package core

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/pack"
)

// Binding is what a review is about. It is fixed when the review starts, and stored once.
type Binding struct {
	TaskType string         `json:"task_type"`
	Advice   routing.Advice `json:"advice"`
	// Handle is nil unless the change was pinned with git.
	Handle *evidence.Handle `json:"handle,omitempty"`
	Files  []evidence.File  `json:"files,omitempty"`
	// Context is nil for a session with no evidence.
	Context      *evidence.Context      `json:"context,omitempty"`
	Requirements []evidence.Requirement `json:"requirements,omitempty"`
	Signals      []review.Signal        `json:"signals,omitempty"`
	Tests        *review.Tests          `json:"tests,omitempty"`
	// Dismissed gives the repository's reason for each waived fingerprint.
	Dismissed map[string]string `json:"dismissed,omitempty"`
	Since     string            `json:"since,omitempty"`
	Resolved  []review.Finding  `json:"resolved,omitempty"`
	// Unchecked are the earlier findings whose code cannot be looked at.
	Unchecked []review.Finding `json:"unchecked,omitempty"`
	// Caveats say where silence may not mean a clean result, such as a linter that crashed.
	Caveats []string `json:"caveats,omitempty"`
	// FailedChecks are the errors of the modules whose checks did not finish.
	FailedChecks []string        `json:"failed_checks,omitempty"`
	Modules      []review.Module `json:"modules"`
	SliceBytes   int             `json:"slice_bytes,omitempty"`
	Slices       int             `json:"slices,omitempty"`
}

// Material is a binding with the means to read its evidence and to check reports against it.
// It is safe for concurrent use.
type Material struct {
	Binding
	Terms workflow.Terms

	service *Service
	// What follows is made when it is first needed, so a session can be read without its repository.
	profiles  lazy.Value[*catalog.Set]
	change    lazy.Value[*evidence.Change]
	plan      lazy.Value[*pack.Plan]
	whole     lazy.Value[[]pack.Section]
	citations lazy.Value[map[string]citation]
}

// Profiles are those that the review started with.
func (m *Material) Profiles() (*catalog.Set, error) {
	return m.profiles.Get(func() (*catalog.Set, error) { return m.service.Catalog.Pinned(m.Modules) })
}

// Change is the pinned change.
func (m *Material) Change(ctx context.Context) (*evidence.Change, error) {
	return m.change.Get(func() (*evidence.Change, error) {
		if m.Handle == nil {
			return nil, fault.Errorf("the server holds no text for a session whose evidence is %s; "+
				"read your own sources, or start a session with change", m.Terms.Evidence)
		}
		return evidence.Reopen(ctx, m.service.Settings.DataDir, *m.Handle)
	})
}

// Plan is the change, packed and cut into slices.
func (m *Material) Plan(ctx context.Context) (*pack.Plan, error) {
	return m.plan.Get(func() (*pack.Plan, error) {
		change, err := m.Change(ctx)
		if err != nil {
			return nil, err
		}
		return m.pack(ctx, change, m.factExtras)
	})
}

func (m *Material) pack(ctx context.Context, change *evidence.Change, facts func() []pack.Extra) (*pack.Plan, error) {
	return pack.Build(ctx, change, pack.Options{
		SliceBytes: m.SliceBytes, Paged: m.SliceBytes == 0, Requirements: m.Requirements, Extras: m.ruleExtras(), Later: facts,
	})
}

// materialCache keeps the materials of recent sessions, which saves running git on each call.
type materialCache struct {
	mu     sync.Mutex
	recent []cachedMaterial // The latest is last.
}

type cachedMaterial struct {
	runID    string
	material *Material
}

// cachedFiles bounds the cache's memory. Each session counts as its files, and as a hundred more for its neighbours.
const cachedFiles = 8000

func (c *materialCache) take(runID string) *Material {
	i := slices.IndexFunc(c.recent, func(e cachedMaterial) bool { return e.runID == runID })
	if i < 0 {
		return nil
	}
	material := c.recent[i].material
	c.recent = slices.Delete(c.recent, i, i+1)
	return material
}

// get returns the session's material. Where there is none, it keeps and returns fresh, which may be nil.
func (c *materialCache) get(runID string, fresh *Material) *Material {
	c.mu.Lock()
	defer c.mu.Unlock()
	material := c.take(runID)
	if material == nil {
		if material = fresh; fresh == nil {
			return nil
		}
	}
	room := cachedFiles - len(material.Files)
	for i, e := range slices.Backward(c.recent) {
		if room -= len(e.material.Files) + 100; room < 0 {
			c.recent = slices.Delete(c.recent, 0, i+1)
			break
		}
	}
	c.recent = append(c.recent, cachedMaterial{runID, material})
	return material
}

func (c *materialCache) forget(runID string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.take(runID)
}

// load reads a session and its material.
func (s *Service) load(ctx context.Context, runID string) (r run, m *Material, err error) {
	err = s.Store.View(ctx, func(tx *store.Tx) error {
		if r, err = getRun(tx, runID, s.now()); err != nil {
			return err
		}
		if m = s.materials.get(runID, nil); m != nil {
			return nil
		}
		binding, err := store.GetJSON[Binding](tx, bindingKey(runID))
		if err != nil {
			return fmt.Errorf("reading the evidence of %s: %w", runID, err)
		}
		m = s.materials.get(runID, &Material{Binding: binding, Terms: r.Terms, service: s})
		return nil
	})
	return r, m, err
}
