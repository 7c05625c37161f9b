package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/qa-orch/qa-orch/core/proof"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/session"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// maxRepairs is how often a model gets the output of a test that showed nothing.
const maxRepairs = 2

// Prove has the model write a test for each open finding of a stored review, or for the named ones, and runs it in the site's sandbox.
// Without names, a finding that has been reproduced on this head is left as it is, and one that was closed has its test run again.
//
// The proofs are stored as they come. Where a job fails, the review is returned beside the error.
func (s Supervisor) Prove(ctx context.Context, site *proof.Site, runID string, names ...string) (*review.Review, error) {
	s, err := s.withDefaults()
	if err != nil {
		return nil, err
	}
	stored, err := s.Service.Sessions.Load(ctx, runID)
	if err != nil {
		return nil, err
	}
	record := stored.Review()
	findings, err := record.Provable(names...)
	findings = slices.DeleteFunc(findings, func(f review.Finding) bool {
		return len(names) == 0 && f.Reproduced() && f.Proof.Runs != nil
	})
	untested := record.Untested
	if len(names) > 0 {
		untested = nil
	}
	if err != nil || len(findings)+len(untested) == 0 {
		return record, err
	}
	identity, err := s.identify(ctx)
	if err != nil {
		return nil, err
	}
	lab, err := site.Open(ctx, record.Change)
	if err != nil {
		return nil, err
	}
	defer lab.Close()
	if err := s.retest(ctx, lab, &stored, untested); err != nil || len(findings) == 0 {
		return stored.Review(), err
	}

	s.Models = Models{Proof: cmp.Or(s.Models[Proof], s.Models[Synthesis])}
	r := newRun(&plan{Supervisor: s, material: stored.Material}, identity)
	tasks := make([]task, len(findings))
	for i, finding := range findings {
		t := &proofTask{session: stored, lab: lab, finding: finding}
		t.inquiry = inquire(r.plan, &proofQuestion{t, stored.Material})
		tasks[i] = t
	}
	r.pool.tally.update(func(p *Progress) { p.Total = len(tasks) })
	failure := runAll(ctx, r.pool, tasks)
	r.pool.tally.update(func(p *Progress) { p.Ended = true })

	stored, err = s.Service.Sessions.Update(context.WithoutCancel(ctx), stored, func(stored *session.Session) error {
		stored.Execution.Attempts = append(stored.Execution.Attempts, r.pool.tally.inOrder()...)
		stored.Execution.Reused += r.pool.tally.progress.Reused
		return nil
	})
	if err != nil {
		return nil, err
	}
	if failure != nil {
		failure = fmt.Errorf("not every finding got a proof: %s", failure.Error())
	}
	return stored.Review(), cmp.Or(ctx.Err(), failure)
}

// retest runs the tests of closed findings. One that still fails opens its finding again: neither an edit nor a model's word outweighs that.
func (s Supervisor) retest(ctx context.Context, lab *proof.Lab, stored *session.Session, closed []review.Finding) error {
	for _, finding := range closed {
		if !slices.ContainsFunc(stored.Terms.Carried, func(f review.Finding) bool { return f.ShortID == finding.ShortID }) {
			finding.Fix = nil // It is for the lines of another head.
		}
		result, err := runTest(ctx, lab, finding.Proof.ProofTest, finding)
		if err == nil {
			*stored, err = s.Service.Sessions.KeepProof(ctx, *stored, finding.ShortID, result)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// runTest runs a test for a finding. One that may not be run is inconclusive.
func runTest(ctx context.Context, lab *proof.Lab, test review.ProofTest, finding review.Finding) (review.Proof, error) {
	result, err := lab.Prove(ctx, test, finding.Fix)
	if errors.Is(err, fault.ErrBad) {
		result = lab.Unproved("the test was refused: " + err.Error())
		result.Runs = []review.ProofRun{{State: review.AtHead, Result: review.RunError, Detail: result.Reason}}
		result = result.Judged()
	} else if err != nil {
		return review.Proof{}, err
	}
	if finding.WasReproduced() && test == finding.Proof.ProofTest {
		if result.Content == "" {
			result.ProofTest, result.Command, result.Dir = test, finding.Proof.Command, finding.Proof.Dir
		}
		result = result.After(*finding.Proof)
	}
	return result, nil
}

// proofTask takes one finding to its proof.
type proofTask struct {
	*inquiry[proofAnswer]
	session session.Session
	lab     *proof.Lab
	finding review.Finding
	answer  proofAnswer
}

// converse asks for a test, runs it, and gives the model the output of one that does not reproduce the finding.
func (t *proofTask) converse(ctx context.Context, p *pool, queued time.Time) (err error) {
	var best, latest review.Proof
	// The test of an earlier review costs no call.
	if earlier := t.finding.Proof; t.finding.WasReproduced() && (earlier.Runs == nil || !t.finding.Reproduced()) {
		if best, err = t.try(ctx, p, proofAnswer{ProofTest: earlier.ProofTest}); best.Status == review.Reproduced {
			p.tally.update(func(p *Progress) { p.Done, p.Reused = p.Done+1, p.Reused+1 })
		}
	}
	for repairs := 0; err == nil && best.Status != review.Reproduced; repairs++ {
		previous := t.answer.ProofTest
		if err = t.inquiry.converse(ctx, p, queued); err != nil || (repairs > 0 && t.answer.ProofTest == previous) {
			break
		}
		if latest, err = t.try(ctx, p, t.answer); err == nil && weight(latest) >= weight(best) {
			best = latest
		}
		if err != nil || latest.Status == review.Reproduced || t.answer.Content == "" || repairs == maxRepairs {
			break
		}
		queued, err = time.Now(), t.nextRound("repair", repairOf(t.answer, latest))
		p.tally.update(func(p *Progress) { p.Total++ })
	}
	if best.Status == "" {
		return err
	}
	_, keepErr := t.Service.Sessions.KeepProof(context.WithoutCancel(ctx), t.session, t.finding.Sources[0].String(), best)
	return cmp.Or(err, keepErr)
}

// try runs an answer's test.
func (t *proofTask) try(ctx context.Context, p *pool, answer proofAnswer) (review.Proof, error) {
	if answer.Content == "" {
		return t.lab.Unproved("No test was written: " + plaintext.Clip(answer.Reason, 1000)), nil
	}
	p.tally.update(func(p *Progress) { p.Testing++ })
	defer p.tally.update(func(p *Progress) { p.Testing-- })
	return runTest(ctx, t.lab, answer.ProofTest, t.finding)
}

// weight orders proofs by how much they tell. A test that has reproduced its finding gives way only to another that does.
func weight(p review.Proof) int {
	if p.Status == review.Inconclusive && p.ReproducedAt != "" {
		return weight(review.Proof{Status: review.Reproduced})
	}
	return 2*slices.Index([]review.ProofStatus{"", review.Inconclusive, review.NotReproduced, review.Reproduced}, p.Status) + min(len(p.Runs), 1)
}
