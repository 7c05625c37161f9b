package executor

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// plan is a review before its first call: the change in slices, and the profiles in groups.
type plan struct {
	Supervisor
	material *material.Material
	route    routing.Route
	groups   [][]*reviewer
	slices   []*slice
}

func (s Supervisor) plan(ctx context.Context, request Request) (*plan, error) {
	s, err := s.withDefaults()
	if err != nil {
		return nil, err
	}
	p := &plan{Supervisor: s}
	if p.material, err = s.Service.Gatherer().Gather(ctx, material.Request{Change: &request.Change, SliceBytes: s.SliceBytes}); err != nil {
		return nil, err
	}
	if p.route, err = p.material.Choose(request.Route); err != nil {
		return nil, err
	}
	packed, err := p.material.Plan(ctx)
	if err != nil {
		return nil, err
	}
	for i, part := range packed.Slices {
		p.slices = append(p.slices, &slice{Slice: part, number: i})
	}
	return p, p.setGroups()
}

func (p *plan) setGroups() error {
	profiles, err := p.material.Profiles()
	if err != nil {
		return err
	}
	groups := p.material.Terms.Groups(p.route)
	p.groups = make([][]*reviewer, len(groups))
	for i, group := range groups {
		for _, id := range group {
			profile, err := profiles.Lookup(id)
			if err != nil {
				return err
			}
			r := newReviewer(PrimaryReview, profile)
			r.mustAttest = i <= routing.LastReviewGroup(groups) && (profile.ReportsFindings() || len(groups) == 1)
			p.groups[i] = append(p.groups[i], r)
		}
	}
	return nil
}

// reviewTasks puts a slice's jobs next to each other, while the provider has their common start cached.
func (p *plan) reviewTasks(reviewers []*reviewer, slices []*slice) (tasks []*reviewTask) {
	for _, s := range slices {
		for _, r := range reviewers {
			tasks = append(tasks, &reviewTask{material: p.material, slice: s, reviewer: r})
		}
	}
	return tasks
}

// Estimate is the least that a review asks of a model, if nothing is reused. Earlier reports
// lengthen later prompts, and candidates, risks and retries add jobs.
type Estimate struct {
	Compared    string     `json:"compared"`
	Groups      [][]string `json:"execution_groups"`
	Hunks       int        `json:"reviewable_hunks"`
	Slices      int        `json:"slices"`
	Jobs        int        `json:"jobs"`
	PromptBytes int64      `json:"prompt_bytes"`
	// MaxPromptBytes is the supervisor's cap.
	MaxPromptBytes int64    `json:"max_prompt_bytes"`
	Prompts        []Prompt `json:"prompts"`
	// NothingToReview says why there are no jobs, if there are none.
	NothingToReview string `json:"nothing_to_review,omitempty"`
}

// Prompt is the size of one job.
type Prompt struct {
	Stage   Stage  `json:"stage"`
	Profile string `json:"profile"`
	Slice   int    `json:"slice"`
	Bytes   int    `json:"prompt_bytes"`
}

// Check refuses a review that cannot stay under its cap.
func (e Estimate) Check() error {
	if e.PromptBytes <= e.MaxPromptBytes {
		return nil
	}
	const headroom = 1.5 // For earlier reports, synthesis and retries.
	return fault.Errorf("this review needs at least %d prompt bytes, and the limit is %d; "+
		"allow it with --max-prompt-bytes %.0f, or narrow it with --paths or --profile",
		e.PromptBytes, e.MaxPromptBytes, float64(e.PromptBytes)*headroom)
}

func (p *plan) estimate(ctx context.Context) (Estimate, error) {
	var tasks []task
	for _, group := range p.groups {
		for _, t := range p.reviewTasks(group, p.slices) {
			tasks = append(tasks, t)
		}
	}
	for _, t := range p.synthesisTasks(nil, nil) {
		tasks = append(tasks, t)
	}
	e := Estimate{
		Compared: p.material.Handle.Compared, Groups: p.material.Terms.Groups(p.route), Hunks: p.material.Terms.Hunks,
		Slices: len(p.slices), Jobs: len(tasks), MaxPromptBytes: p.MaxPromptBytes, Prompts: make([]Prompt, len(tasks)),
		NothingToReview: p.material.NothingToReview(),
	}
	var builders errgroup.Group
	builders.SetLimit(runtime.GOMAXPROCS(0))
	for i, t := range tasks {
		builders.Go(func() error {
			job, err := t.job(ctx)
			e.Prompts[i] = Prompt{job.Stage, job.Profile, t.label().slice, len(job.Prompt)}
			return err
		})
	}
	err := builders.Wait()
	for _, prompt := range e.Prompts {
		e.PromptBytes += int64(prompt.Bytes)
	}
	return e, err
}
