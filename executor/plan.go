package executor

import (
	"context"

	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/routing"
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
	if p.material = p.material.For(p.material.Terms.Groups(p.route)); s.NoCache {
		p.material = p.material.Uncarried()
	}
	packed, err := p.material.Plan(ctx)
	if err != nil {
		return nil, err
	}
	general := request.Route.Profile == "" && request.Route.Bundle == ""
	for i, part := range packed.Slices {
		p.slices = append(p.slices, &slice{Slice: part, number: i, oneView: general})
	}
	return p, p.setGroups(general)
}

// setGroups gives each profile of the route its reviewer. On the default route the first answers for all.
func (p *plan) setGroups(general bool) error {
	profiles, err := p.material.Profiles()
	if err != nil {
		return err
	}
	groups := p.material.Terms.Groups(p.route)
	p.groups = make([][]*reviewer, len(groups))
	for i, group := range groups {
		for _, id := range group {
			profile, err := profiles.Lookup(id)
			switch {
			case err != nil:
				return err
			case general && len(p.groups[i]) > 0:
				p.groups[i][0].joined = append(p.groups[i][0].joined, profile)
			default:
				mustAttest := i <= routing.LastReviewGroup(groups) && (profile.ReportsFindings() || len(groups) == 1)
				p.groups[i] = append(p.groups[i], &reviewer{Profile: profile, stage: PrimaryReview, general: general, mustAttest: mustAttest})
			}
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
