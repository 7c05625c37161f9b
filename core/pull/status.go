package pull

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/export"
	"github.com/qa-orch/qa-orch/core/internal/forge"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// Requests with the same head share one status, so each verdict starts with its request's number.
const (
	verdictOf = "#%d: %s"
	// heldBack starts the verdict of a clean request whose status is red for another's sake.
	heldBack = "Passes, but "

	maxDescription = 130
)

func (p *pull) setVerdict(ctx context.Context, state forge.State, text, link string) error {
	return p.forge.SetStatus(ctx, p.at, forge.Name, state, plaintext.Clip(fmt.Sprintf(verdictOf, p.Site.Number, text), maxDescription), link)
}

func (p *post) setStatus(ctx context.Context) error {
	states := map[review.ExitCode]forge.State{review.Clean: forge.Success, review.Failed: forge.Failure, review.Incomplete: forge.Broken}
	own := *p.review
	own.Tests = nil // They have a status of their own.
	state, text := states[own.ExitCode(p.Threshold)], export.Headline(&own)
	if state == forge.Success {
		if other, err := p.failingTwin(ctx); err != nil {
			return err
		} else if other > 0 {
			state, text = forge.Failure, fmt.Sprintf(heldBack+"#%d has the same commit and does not; mend or close it, and run this again", other)
		}
	}
	return p.setVerdict(ctx, state, text, p.link("/reviews/"+p.review.RunID))
}

// link is a page of the project on the team's server, where that has it, and otherwise the CI job's.
func (p *post) link(page string) string {
	if project := p.service.Team.ProjectPage(p.review.Context.Repository); project != "" && !p.review.LacksServer() {
		return project + page
	}
	return p.Site.Job
}

// testsState is the test gate's verdict on the head, or empty where no run of it is at hand.
// A closed request has none: it is reviewed against its merge base, which may lack the target's quarantine.
func (p *post) testsState() forge.State {
	if !p.at.Open || p.review.Tests == nil || len(p.review.Tests.Runs) == 0 {
		return ""
	}
	states := map[testhistory.Outcome]forge.State{testhistory.Passed: forge.Success, testhistory.Failed: forge.Failure}
	state := cmp.Or(states[testhistory.Outcome(p.review.Tests.Runs[0].Verdict())], forge.Broken) // The worst is first.
	if state != forge.Failure && p.review.LacksServer() {
		return "" // Another job's failure may be on the server.
	}
	return state
}

// setTestsStatus lets an earlier job's verdict stand where this one has none.
func (p *post) setTestsStatus(ctx context.Context) error {
	state := p.testsState()
	if state == "" {
		return nil
	}
	return p.forge.SetStatus(ctx, p.at, forge.TestsName, state, plaintext.Clip(export.TestRuns(p.review.Tests.Runs), maxDescription), p.link("/commit?id="+p.at.Head))
}

// failingTwin is another open request with the same head whose last verdict was red, or 0.
func (p *pull) failingTwin(ctx context.Context) (int, error) {
	statuses, err := p.forge.Statuses(ctx, p.at)
	if err != nil {
		return 0, err
	}
	slices.SortFunc(statuses, func(a, b forge.Status) int { return cmp.Compare(b.ID, a.ID) })
	seen := map[int]bool{p.Site.Number: true}
	for _, status := range statuses {
		site := p.Site
		if _, err := fmt.Sscanf(status.Description, verdictOf, &site.Number, new(string)); err != nil || seen[site.Number] {
			continue
		}
		if seen[site.Number] = true; !status.Red || strings.HasPrefix(status.Description, fmt.Sprintf(verdictOf, site.Number, heldBack)) {
			continue
		}
		other, err := connect(site)
		if err != nil {
			return 0, err
		}
		if twin, err := other.Request(ctx); err != nil && !forge.Is(err, http.StatusNotFound) {
			return 0, err
		} else if twin.Open && twin.Head == p.at.Head {
			return site.Number, nil
		}
	}
	return 0, nil
}
