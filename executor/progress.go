package executor

import (
	"slices"
	"sync"

	"github.com/qa-orch/qa-orch/core/review"
)

// Progress is where a review's jobs stand.
type Progress struct {
	// Total grows when a round of look-ups, a deep review or the verifier turns out to be needed.
	Total, Done, Running int
	// Reused counts those of Done that came from checkpoints, and Failed those whose last call failed.
	Reused, Failed int
	// Testing counts the proofs whose tests are running.
	Testing int
	// Tokens adds up the input and output tokens that are known.
	Tokens int64
	Slices int
	// Attempt is the call whose end is being told, if it is one.
	Attempt *review.Attempt
	// Ended is true in the last word on a review.
	Ended bool
}

// tally records a review's attempts, and tells its progress.
type tally struct {
	tell func(Progress)

	mu       sync.Mutex
	progress Progress
	attempts []review.Attempt
}

func (t *tally) update(change func(*Progress)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.progress)
	if t.tell != nil {
		t.tell(t.progress)
	}
	t.progress.Attempt = nil
}

// record adds an attempt. Last says that it has ended its job.
func (t *tally) record(attempt review.Attempt, last bool) {
	t.update(func(p *Progress) {
		t.attempts = append(t.attempts, attempt)
		p.Attempt = &attempt
		if last {
			p.Done++
		}
		if last && attempt.Outcome != completed {
			p.Failed++
		}
		for _, count := range []*int64{attempt.InputTokens, attempt.OutputTokens} {
			if count != nil {
				p.Tokens += *count
			}
		}
	})
}

// inOrder lists the attempts as they were started.
func (t *tally) inOrder() []review.Attempt {
	return slices.SortedStableFunc(slices.Values(t.attempts), func(a, b review.Attempt) int { return a.StartedAt.Compare(b.StartedAt) })
}
