package executor

import (
	"context"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// scripted is an executor, and a task that takes any answer.
type scripted func(Job) error

func (s scripted) Identify(context.Context) (Identity, error) { return Identity{}, nil }

func (s scripted) Execute(_ context.Context, job Job) (Result, error) { return Result{}, s(job) }

type anyAnswer struct{ task }

func (anyAnswer) label() label { return label{} }

func (anyAnswer) check(context.Context, []byte) (judgement, error) {
	return judgement{grade: sound}, nil
}

// runJobs runs jobs side by side, on the test's own clock, and returns their errors.
func runJobs(t *testing.T, jobs int, model scripted) (p *pool, errs []error) {
	p = &pool{throttle: newThrottle(4, DefaultJobTimeout)}
	p.Executor, p.JobTimeout, p.MaxPromptBytes = model, DefaultJobTimeout, int64(jobs*maxTransients)
	errs = make([]error, jobs)
	var running sync.WaitGroup
	for i := range jobs {
		running.Go(func() { _, errs[i] = p.attempts(t.Context(), anyAnswer{}, Job{Prompt: "p"}, time.Now(), 0) })
	}
	running.Wait()
	return p, errs
}

func TestALimitOfTwoCallsAMinuteEndsNoJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		calls, running, crowded := map[int]int{}, 0, 0
		start := time.Now()
		p, errs := runJobs(t, 30, func(Job) error {
			mu.Lock()
			minute := int(time.Since(start).Minutes())
			calls[minute]++
			running++
			if minute > 0 {
				crowded = max(crowded, running)
			}
			over := calls[minute] > 2
			mu.Unlock()
			time.Sleep(100 * time.Millisecond)
			mu.Lock()
			defer mu.Unlock()
			if running--; over {
				return Busy.Errorf("slow down")
			}
			return nil
		})
		for _, err := range errs {
			if err != nil {
				t.Fatal(err)
			}
		}
		if took := time.Since(start); took > 16*time.Minute || crowded > 2 || len(p.tally.attempts) > 200 {
			t.Errorf("it took %v and %d calls, up to %d at once", took, len(p.tally.attempts), crowded)
		}
	})
}

func TestPatienceEnds(t *testing.T) {
	for want, test := range map[string]struct {
		err         Error
		least, most time.Duration
	}{
		"waits for 5m0s at most": {Error{Kind: Busy}, DefaultJobTimeout, DefaultJobTimeout},
		"a pause of 1h0m0s":      {Error{Kind: Transient, RetryAfter: time.Hour}, 0, 0},
		"connection refused":     {Error{Kind: Transient, Message: "connection refused"}, 5 * time.Second, 10 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			p, errs := runJobs(t, 3, func(Job) error { return &test.err })
			cause := errs[0]
			if p.halted != nil {
				cause = p.halted
			}
			if took := time.Since(start); took < test.least || took > test.most || !strings.Contains(cause.Error(), want) {
				t.Errorf("after %v: %v", took, cause)
			}
		})
	}
}
