package executor

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// maxFailuresInARow is when a review stops trying: the cause is then not one job's.
const maxFailuresInARow = 6

// task is one job, and the judge of its answers.
type task interface {
	label() label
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
	checkpoints *checkpoints
	ledger      ledger
	// slots holds a token for each call in flight.
	slots chan struct{}

	mu sync.Mutex
	// halted is why no more calls are made.
	halted error
	// notBefore is the end of a pause that the provider asked for. It holds back every job.
	notBefore   time.Time
	promptBytes int64
	failures    int
}

// errSkipped is the failure of a job that was not run because of another's.
var errSkipped = errors.New("not run")

// runAll runs tasks side by side, and returns when all have ended. One's failure does not cancel the others.
func runAll[T task](ctx context.Context, p *pool, tasks []T) error {
	queued := time.Now()
	errs := make([]error, len(tasks))
	var workers errgroup.Group
	// Workers beyond the slots build prompts and check answers while the model is busy.
	workers.SetLimit(2 * cap(p.slots))
	for i, t := range tasks {
		workers.Go(func() error {
			errs[i] = p.run(ctx, t, queued)
			return nil
		})
	}
	_ = workers.Wait() // The errors are in errs.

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
	return JobName(l.stage, l.profile, l.slice, p.ledger.progress.Slices)
}

// JobName names a job for people: its profile or stage, and its slice where there are several.
func JobName(stage Stage, profile string, slice, slices int) string {
	if stage != PrimaryReview {
		profile = string(stage)
	}
	if slices > 1 {
		return fmt.Sprintf("%s on slice %d", profile, slice)
	}
	return profile
}

// acquire waits for a slot and for any pause to end, and charges the prompt to the review.
func (p *pool) acquire(ctx context.Context, promptBytes int) error {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	for ctx.Err() == nil {
		pause, err := p.admit(promptBytes)
		if err != nil {
			<-p.slots
			return err
		}
		if pause <= 0 {
			return nil
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
	<-p.slots
	return ctx.Err()
}

func (p *pool) admit(promptBytes int) (pause time.Duration, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.halted == nil && p.promptBytes+int64(promptBytes) > p.MaxPromptBytes {
		p.halted = fmt.Errorf("the review reached its limit of %d prompt bytes; raise --max-prompt-bytes", p.MaxPromptBytes)
	}
	if p.halted != nil {
		return 0, errSkipped
	}
	if pause = time.Until(p.notBefore); pause <= 0 {
		p.promptBytes += int64(promptBytes)
	}
	return pause, nil
}

// release frees a slot, after taking from the call's error what concerns every job.
func (p *pool) release(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer func() { <-p.slots }()
	failure, _ := errors.AsType[*Error](err)
	switch {
	case failure == nil:
	case failure.Kind == Unavailable:
		p.halted = err
	case failure.Kind == Transient && time.Until(p.notBefore) < failure.RetryAfter:
		p.notBefore = time.Now().Add(failure.RetryAfter)
	}
}

// count notes how a job that made calls has ended.
func (p *pool) count(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.failures++; err == nil {
		p.failures = 0
	} else if p.failures >= maxFailuresInARow {
		p.halted = err
	}
}
