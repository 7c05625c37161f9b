package executor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/session"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// run takes one planned review through the service's workflow, as an MCP host would.
type run struct {
	*plan
	pool    *pool
	session session.Session
	// records are those of what the reports cite, until the service has them.
	records []evidence.Record
	final   *review.FinalReport
	// unplaced sums those of the parts.
	unplaced int
}

func newRun(p *plan, identity Identity) *run {
	return &run{plan: p, pool: &pool{
		Supervisor: p.Supervisor, identity: identity, material: p.material, throttle: newThrottle(p.Jobs, p.JobTimeout),
		checkpoints: &checkpoints{
			store: p.Service.Store, project: p.material.Project(), maxBytes: maxCheckpointBytes, shared: p.Service.SharedCheckpoints(p.material),
		},
		tally: tally{tell: p.Progress, progress: Progress{Slices: len(p.slices)}},
	}}
}

func (r *run) review(ctx context.Context, jobs int) (result *review.Review, err error) {
	if r.session, err = r.Service.Begin(ctx, r.material); err != nil {
		return nil, err
	}
	// What has been paid for is recorded even after ctx has ended.
	recording := context.WithoutCancel(ctx)
	if r.material.NothingToReview() == "" {
		stopRenewing := r.keepAlive(recording)
		r.pool.tally.update(func(p *Progress) { p.Total = jobs })
		err = r.work(ctx)
		if r.session.Step != workflow.AwaitingOutcome {
			err = r.advance(ctx, workflow.Advance{}, err) // The service refused a step.
		}
		if r.session.Step == workflow.AwaitingOutcome {
			err = cmp.Or(r.finish(recording), r.pool.checkpoints.prune(recording))
		}
		stopRenewing()
		r.pool.tally.update(func(p *Progress) { p.Ended = true })
		if err != nil {
			return nil, fmt.Errorf("recording review %s: %w", r.session.ID, err)
		}
	}
	result, err = r.Service.Sessions.Review(recording, r.session.ID)
	return result, cmp.Or(err, ctx.Err())
}

// work goes through the steps until the last is done or one fails.
func (r *run) work(ctx context.Context) error {
	if err := r.advance(ctx, workflow.Advance{Route: r.route}, nil); err != nil {
		return err
	}
	for i, group := range r.groups {
		reports, failure := r.runReviewers(ctx, group, r.slices)
		call := workflow.Advance{Reports: reports, AcceptGaps: true}
		if i == len(r.groups)-1 {
			call.Risk = new(r.risk())
		}
		if err := r.advance(ctx, call, failure); err != nil {
			return err
		}
	}
	if r.session.Step == workflow.DeepReview {
		risky := r.riskySlices()
		r.pool.tally.update(func(p *Progress) { p.Total += len(risky) })
		deep := &reviewer{stage: DeepReview}
		deep.ID, deep.BuiltIn = workflow.Host, true
		reports, failure := r.runReviewers(ctx, []*reviewer{deep}, risky)
		if err := r.advance(ctx, workflow.Advance{Reports: reports}, failure); err != nil {
			return err
		}
	}
	failure := r.verify(ctx)
	if failure == nil && r.unplaced > 0 {
		failure = fmt.Errorf("%s could not be placed in the code, and got no verdict; read the unverified notes, or review again", terminal.Count(r.unplaced, "candidate"))
	}
	return r.advance(ctx, workflow.Advance{}, failure)
}

// advance completes the current step or, given a failure, stops the review there and returns that failure.
func (r *run) advance(ctx context.Context, call workflow.Advance, failure error) error {
	ctx = context.WithoutCancel(ctx)
	if failure != nil {
		call = workflow.Advance{Reports: call.Reports, Status: review.Partial, StopReason: failure.Error()}
	}
	call.Step, call.Supervised = r.session.Step, true
	// No ticker runs while the machine sleeps, so the lease may have run out all the same.
	if time.Until(r.session.ExpiresAt) < r.Service.Settings.Lease()/2 {
		if _, err := r.Service.Renew(ctx, core.RenewRequest{RunID: r.session.ID}); err != nil {
			return err
		}
	}
	advanced, err := r.Service.AdvanceVetted(ctx, r.session, call, r.records)
	if err == nil {
		r.session, r.records = advanced, nil
	}
	return cmp.Or(err, failure)
}

// keepAlive renews the lease until stop is called, so that others see the session as live.
func (r *run) keepAlive(ctx context.Context) (stop func()) {
	request := core.RenewRequest{RunID: r.session.ID}
	ticker, stopped := time.NewTicker(r.Service.Settings.Lease()/3), make(chan struct{})
	var renewer sync.WaitGroup
	renewer.Go(func() {
		for {
			select {
			case <-ticker.C:
				_, _ = r.Service.Renew(ctx, request) // The next advance renews too, and reports a failure.
			case <-stopped:
				return
			}
		}
	})
	return func() {
		ticker.Stop()
		close(stopped)
		renewer.Wait()
	}
}

// runReviewers runs one group behind its barrier, and returns the good reports even beside a failure.
func (r *run) runReviewers(ctx context.Context, reviewers []*reviewer, on []*slice) (reports []report.Report, failure error) {
	tasks := r.reviewTasks(reviewers, on)
	failure = ask(ctx, r, tasks)
	for _, reviewer := range reviewers {
		first := len(reports)
		var read []pack.Part
		for _, t := range tasks {
			if t.reviewer != reviewer || t.result == nil {
				continue
			}
			if t.refusal != "" {
				failure = cmp.Or(failure, fmt.Errorf("%s could not review: %.500s", r.pool.describe(t.label()), t.refusal))
			}
			for _, own := range t.result.reports {
				own.ReviewedPaths = t.result.paths
				reports = append(reports, own)
			}
			read, r.records = append(read, t.result.hunks...), append(r.records, t.result.records...)
			t.slice.parts, r.unplaced = append(t.slice.parts, t.result), r.unplaced+t.result.unplaced
		}
		// A hunk that is split over slices counts only if all of it was read.
		for i := first; i < min(len(reports), first+len(reviewer.profiles())); i++ {
			reports[i].ReviewedHunks = report.Ranges(pack.WholeHunks(read))
		}
	}
	return reports, failure
}

func (r *run) finish(ctx context.Context) error {
	outcome := review.Partial
	if slices.Contains(r.session.AllowedOutcomes(), review.Completed) {
		outcome = review.Completed
	}
	model := r.Models[Synthesis]
	_, err := r.Service.Finish(ctx, core.FinishRequest{
		RunID:  r.session.ID,
		Finish: workflow.Finish{Outcome: outcome, Report: r.final},
		Execution: session.Execution{
			DecidedBy: strings.TrimSpace(r.pool.identity.Name + " " + model.Name),
			Attempts:  r.pool.tally.inOrder(),
			Reused:    r.pool.tally.progress.Reused,
		},
	})
	return err
}
