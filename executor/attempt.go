package executor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/vetting"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/secret"
)

const (
	// maxAnswers is how often a model may try a job, whether its answer is faulty or late.
	maxAnswers = 2
	// maxTransients is how often a job may meet a server error or a lost connection, which takes about eight seconds.
	maxTransients = 5
)

// The outcomes of an attempt.
const (
	completed = "completed"
	retryable = "retryable_error"
	timedOut  = "timeout"
	failed    = "failed"
	cancelled = "cancelled"
)

// call is one attempt and what came of it.
type call struct {
	review.Attempt
	judgement
	answer []byte
	// kind is that of the executor's error, and Failed if there was none.
	kind Kind
	// lastChance says that the model had been told of its faults, or had run out of time, before.
	lastChance bool
	// err is why the call gave no sound answer.
	err error
}

// run takes a task to its result: from a checkpoint, or else from the best of its attempts.
func (p *pool) run(ctx context.Context, t task, queued time.Time) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	began := time.Now()
	job, err := t.job(ctx)
	if err != nil {
		return err
	}
	job.Model = p.Models[job.Stage]
	key := checkpointKey(job, t.label().module, p.identity)
	if p.reuse(ctx, t, key) {
		return nil
	}
	best, err := p.attempts(ctx, t, job, queued, time.Since(began))
	if best.grade == unusable {
		p.count(err)
		return err
	}
	p.count(nil)
	best.keep()
	// A mended answer is final only if the model has had its chance to do better.
	if best.grade == incomplete || (best.grade == mended && !best.lastChance) {
		return nil
	}
	// An answer that has been paid for is saved even if the review is being cancelled.
	ctx = context.WithoutCancel(ctx)
	v := vetting.New(p.material)
	if v.Records = best.cited; v.HoldsSecret(ctx, best.answer) || v.Err != nil {
		return nil //nolint:nilerr // A checkpoint is the answer as it came, and this one may repeat a secret.
	}
	return p.checkpoints.save(ctx, key, best.answer)
}

func (p *pool) reuse(ctx context.Context, t task, key string) bool {
	if p.NoCache {
		return false
	}
	answer, found := p.checkpoints.load(ctx, key)
	if !found {
		return false
	}
	verdict, err := t.check(ctx, answer)
	if err != nil || verdict.grade < mended {
		return false
	}
	verdict.keep()
	p.tally.update(func(p *Progress) { p.Done, p.Reused = p.Done+1, p.Reused+1 })
	return true
}

// attempts calls the model until an answer is sound or a retry is of no use. It returns the best call and the last error.
func (p *pool) attempts(ctx context.Context, t task, job Job, queued time.Time, preparation time.Duration) (best call, err error) {
	var spent tries
	for job.Attempt = 1; ; job.Attempt++ {
		if refused := p.acquire(ctx, len(job.Prompt)); refused != nil {
			return best, refused
		}
		waited := time.Since(queued) - preparation
		c := p.call(ctx, t, job)
		c.QueueSeconds, c.PreparationSeconds = waited.Seconds(), preparation.Seconds()
		last := !spent.allowAnother(c)
		if c.lastChance = spent.answers == maxAnswers; c.grade >= best.grade {
			best = c
		}
		if last && c.grade > unusable {
			c.Outcome = completed
		}
		p.tally.record(c.Attempt, last)
		if last {
			return best, c.err
		}
		queued = time.Now()
		if c.faults != nil {
			job.PrefixBytes = append(slices.Clip(job.PrefixBytes), len(job.Prompt))
			job.Prompt = withFaults(job.Prompt, c.answer, c.faults.Error())
		}
		if preparation = time.Since(queued); c.kind == Transient {
			select {
			case <-time.After(backoff(spent.transients - 1)):
			case <-ctx.Done():
			}
		}
	}
}

// tries counts what a job has used up.
type tries struct{ answers, transients int }

func (t *tries) allowAnother(c call) bool {
	switch c.kind {
	case Busy: // The throttle says when that has gone on for too long.
		return true
	case Transient:
		t.transients++
		return t.transients < maxTransients
	default:
		t.answers++
		return t.answers < maxAnswers && (c.Outcome == retryable || c.Outcome == timedOut)
	}
}

// call makes one attempt, in a place that it releases as soon as the model has answered.
func (p *pool) call(ctx context.Context, t task, job Job) call {
	p.tally.update(func(p *Progress) { p.Running++ })
	started := time.Now()
	result, outcome, err := p.execute(ctx, job)
	answered := time.Now()
	p.tally.update(func(p *Progress) { p.Running-- })
	err = p.release(started, len(job.Prompt), err)

	c := call{answer: result.Answer, err: err, kind: kindOf(err)}
	switch c.kind {
	case Invalid:
		c.faults, c.answer = err, nil
	case Unavailable:
		outcome = failed
	}
	if err == nil {
		c.judgement, c.err = t.check(context.WithoutCancel(ctx), result.Answer)
		if c.err != nil {
			outcome = failed
		} else if c.faults != nil {
			outcome, c.err = retryable, fmt.Errorf("the answer is invalid: %w", c.faults)
		}
	}
	c.Attempt = review.Attempt{
		Profile: job.Profile, Stage: string(job.Stage), Slice: t.label().slice, Round: job.Round, Attempt: job.Attempt, Outcome: outcome,
		StartedAt: started.UTC(), FinishedAt: time.Now().UTC(),
		ModelSeconds: answered.Sub(started).Seconds(), ValidationSeconds: time.Since(answered).Seconds(),
		PromptBytes: len(job.Prompt), PromptSHA256: digest.Bytes(job.Prompt), Usage: result.Usage, Cost: job.cost(result.Usage),
	}
	if c.kind == Busy && c.Cost == nil && job.Price != nil {
		c.Cost = new(0.0) // A call that was turned away is not charged for.
	}
	if c.err != nil {
		c.Error = forTheRecord(errors.New(vetting.New(p.material).Echoes(context.WithoutCancel(ctx)).Mask(c.err.Error())))
		c.err = errors.New(c.Error)
	}
	return c
}

// execute runs the executor under the job's time limit, and sorts its error.
func (p *pool) execute(ctx context.Context, job Job) (result Result, outcome string, err error) {
	limited, stop := context.WithTimeout(ctx, p.JobTimeout)
	defer stop()
	result, err = p.Executor.Execute(limited, job)
	switch {
	case err == nil:
		return result, completed, nil
	case ctx.Err() != nil:
		return result, cancelled, errors.New("cancelled")
	case limited.Err() != nil:
		return result, timedOut, fmt.Errorf("timed out with no answer after %v; raise --job-timeout, or lower --slice-bytes", p.JobTimeout)
	case kindOf(err) == Failed:
		return result, failed, err
	default:
		return result, retryable, err
	}
}

func kindOf(err error) Kind {
	failure, ok := errors.AsType[*Error](err)
	switch {
	case !ok:
		return Failed
	case failure.Kind == Transient && failure.RetryAfter > 0:
		return Busy
	default:
		return failure.Kind
	}
}

// forTheRecord is an error's text as it may be shown and stored: short, and with no credential that a program repeated.
func forTheRecord(err error) string {
	const shortestCredential, longestText = 8, 1500
	text := err.Error()
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		named := func(word string) bool { return strings.Contains(strings.ToUpper(name), word) }
		if len(value) >= shortestCredential && slices.ContainsFunc([]string{"KEY", "TOKEN", "SECRET", "PASSWORD"}, named) {
			text = strings.ReplaceAll(text, value, "["+name+"]")
		}
	}
	return fmt.Sprintf("%.*s", longestText, secret.MaskProse(text))
}
