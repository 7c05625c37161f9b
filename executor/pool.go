package executor

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/evidence"

	"github.com/qa-orch/qa-orch/evidence/base/parallel"
)

// maxFailuresInARow is when a review stops trying: the cause is then not one job's.
const maxFailuresInARow = 6

// task is one job, and the judge of its answers.
type task interface {
	label() label
	// converse runs the job, in as many rounds as it takes.
	converse(ctx context.Context, p *pool, queued time.Time) error
	// job builds the prompt.
	job(ctx context.Context) (Job, error)
	// check judges an answer. An error is no fault of the answer's.
	check(ctx context.Context, answer []byte) (judgement, error)
}

// label says which job a task is.
type label struct {
	stage   Stage
	profile string
	slice   int
	// module is the digest of the module that validates the answers, if one does.
	module string
}

// judgement is what a check made of an answer.
type judgement struct {
	grade grade
	// faults are sent back to the model. A sound answer has none.
	faults error
	// cited are the records of what the answer cites.
	cited []evidence.Record
	// keep makes the answer the task's result.
	keep func()
}

type grade int

const (
	unusable grade = iota
	// incomplete leaves work undone. It is better than nothing, but a later review should ask again.
	incomplete
	// mended is whole once its unfounded claims are set aside.
	mended
	sound
)

// pool runs a review's jobs.
type pool struct {
	Supervisor
	identity    Identity
	material    *material.Material
	checkpoints *checkpoints
	tally       tally
	throttle    *throttle

	mu sync.Mutex
	// halted is why no more calls are made.
	halted      error
	promptBytes int64
	failures    int
}

// errSkipped is the failure of a job that was not run because of another's.
var errSkipped = errors.New("not run")

// runAll runs tasks side by side, and returns when all have ended. One's failure does not cancel the others.
func runAll(ctx context.Context, p *pool, tasks []task) error {
	queued := time.Now()
	errs := make([]error, len(tasks))
	// Workers beyond those that may call build prompts and check answers while the model is busy.
	_ = parallel.Each(2*p.Jobs, tasks, func(i int, t task) error { // The errors are in errs.
		errs[i] = t.converse(ctx, p, queued)
		return nil
	})

	var first error
	failed := 0
	for i, err := range errs {
		if err == nil {
			continue
		}
		if failed++; first == nil && !errors.Is(err, errSkipped) {
			first = fmt.Errorf("%s: %w", p.describe(tasks[i].label()), err)
		}
	}
	switch {
	case failed == 0:
		return nil
	case ctx.Err() != nil:
		return errors.New("cancelled")
	case first == nil:
		return p.halted
	case failed > 1:
		return fmt.Errorf("%d of %d jobs did not finish; %w", failed, len(tasks), first)
	default:
		return first
	}
}

func (p *pool) describe(l label) string {
	return JobName(l.stage, l.profile, l.slice, p.tally.progress.Slices)
}

// JobName names a job for people: its profile or stage, and its slice where there are several.
func JobName(stage Stage, profile string, slice, slices int) string {
	switch stage {
	case PrimaryReview:
	case Synthesis:
		profile = "verifier"
	default:
		profile = string(stage)
	}
	if slices > 1 && slice >= 0 {
		return fmt.Sprintf("%s on slice %d", profile, slice)
	}
	return profile
}

// acquire waits until a call may be made, and charges its prompt to the review.
func (p *pool) acquire(ctx context.Context, promptBytes int) error {
	if err := p.throttle.enter(ctx); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.halted == nil && p.promptBytes+int64(promptBytes) > p.MaxPromptBytes {
		p.halted = fmt.Errorf("the review reached its limit of %d prompt bytes; raise --max-prompt-bytes", p.MaxPromptBytes)
	}
	if p.halted != nil {
		p.throttle.leave()
		return errSkipped
	}
	p.promptBytes += int64(promptBytes)
	return nil
}

// release ends a call, after taking from its error what concerns every job. It returns the error as the job should see it.
func (p *pool) release(started time.Time, promptBytes int, err error) error {
	defer p.throttle.leave()
	p.mu.Lock()
	defer p.mu.Unlock()
	switch kindOf(err) {
	case Busy:
		p.promptBytes -= int64(promptBytes) // No model read it.
		failure, _ := errors.AsType[*Error](err)
		if pause, patient := p.throttle.refused(started, max(failure.RetryAfter, 0)); patient {
			return Busy.Errorf("%v; trying again in %v", err, pause.Round(100*time.Millisecond))
		}
		if failure.RetryAfter >= time.Second {
			err = fmt.Errorf("%w, and it asks for a pause of %v", err, failure.RetryAfter.Round(time.Second))
		}
		err = Unavailable.Errorf("%v; a review waits for %v at most, so try again later, or raise --job-timeout", err, p.JobTimeout)
		fallthrough
	case Unavailable:
		p.halted = errors.New(forTheRecord(err))
	default:
		if err == nil {
			p.throttle.answered()
		}
	}
	return err
}

// count notes how a job that made calls has ended.
func (p *pool) count(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.failures++; err == nil {
		p.failures = 0
	} else if p.failures >= maxFailuresInARow && p.halted == nil {
		p.halted = err
	}
}
