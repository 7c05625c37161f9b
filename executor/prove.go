package executor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/qa-orch/qa-orch/core/proof"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/session"
	"github.com/qa-orch/qa-orch/core/vetting"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// maxRepairs is how often a model gets the output of a test that showed nothing.
const maxRepairs = 2

// Prove has the model write a test for each open finding of a stored review, or for the named ones, and runs it in the site's sandbox.
// Without names, a finding that has been reproduced on this head is left as it is.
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
	findings = slices.DeleteFunc(findings, func(f review.Finding) bool { return len(names) == 0 && f.WasReproduced() && !f.NeedsRerun() })
	if err != nil || len(findings) == 0 {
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
	v := vetting.New(stored.Material)
	if lab.Echoes = v.Echoes(ctx); v.Err != nil {
		return nil, v.Err
	}

	s.Models = Models{Proof: cmp.Or(s.Models[Proof], s.Models[Synthesis])}
	r := newRun(&plan{Supervisor: s, material: stored.Material}, identity)
	tasks := make([]task, len(findings))
	for i, finding := range findings {
		t := &proofTask{session: stored, lab: lab, finding: finding}
		t.inquiry = inquire(r.plan, &proofQuestion{t})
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

// proofTask takes one finding to its proof.
type proofTask struct {
	*inquiry[proofAnswer]
	session session.Session
	lab     *proof.Lab
	finding review.Finding
	answer  proofAnswer
}

// converse runs the test of an earlier review, which costs no call, and asks for another where that settles nothing.
func (t *proofTask) converse(ctx context.Context, p *pool, queued time.Time) error {
	if t.finding.NeedsRerun() {
		rerun, err := t.try(ctx, p, proofAnswer{ProofTest: t.finding.Proof.ProofTest})
		if err != nil {
			return err
		} else if rerun.Status == review.Reproduced || t.finding.Untested && rerun.Status == review.NotReproduced {
			p.tally.update(func(p *Progress) { p.Done, p.Reused = p.Done+1, p.Reused+1 })
			return nil
		}
		t.finding.Proof = &rerun
	}
	tried, err := t.ask(ctx, p, queued)
	if err != nil || !t.finding.Untested || slices.ContainsFunc(tried, func(p review.Proof) bool { return p.TakesOver() || p.FailsAtHead() }) {
		return err
	}
	// No test can run on both sides of a rename, a deletion or a new signature.
	if slices.ContainsFunc(tried, review.Proof.NeedsNewCode) || t.session.Material.LacksCodeOf(ctx, t.finding) {
		_, err = t.Service.Sessions.KeepProof(ctx, t.session, t.finding, t.finding.Proof.Lapsed())
	}
	return err
}

// ask asks for a test, runs it, and gives the model the output of one that shows nothing.
func (t *proofTask) ask(ctx context.Context, p *pool, queued time.Time) (tried []review.Proof, err error) {
	for repairs := 0; ; repairs++ {
		previous := t.answer.ProofTest
		if err := t.inquiry.converse(ctx, p, queued); err != nil || (repairs > 0 && t.answer.ProofTest == previous) {
			return tried, err
		}
		latest, err := t.try(ctx, p, t.answer)
		if tried = append(tried, latest); err != nil || latest.Status == review.Reproduced || latest.TakesOver() || t.answer.Content == "" || repairs == maxRepairs {
			return tried, err
		}
		if err := t.nextRound("repair", repairOf(t.answer, latest)); err != nil {
			return tried, err
		}
		queued = time.Now()
		p.tally.update(func(p *Progress) { p.Total++ })
	}
}

// try runs an answer's test, and keeps the proof.
func (t *proofTask) try(ctx context.Context, p *pool, answer proofAnswer) (result review.Proof, err error) {
	if result = t.lab.Unproved("No test was written: " + plaintext.Clip(t.lab.Echoes.MaskProse(answer.Reason), 1000)); answer.Content != "" {
		p.tally.update(func(p *Progress) { p.Testing++ })
		result, err = t.lab.Try(ctx, answer.ProofTest, t.finding)
		p.tally.update(func(p *Progress) { p.Testing-- })
	}
	if err == nil {
		_, err = t.Service.Sessions.KeepProof(context.WithoutCancel(ctx), t.session, t.finding, result)
	}
	return result, err
}
