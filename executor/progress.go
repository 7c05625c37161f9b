package executor

import (
	"slices"
	"sync"

	"github.com/qa-orch/qa-orch/core/review"
)

// Progress is where a review's jobs stand.
type Progress struct {
	// Total grows when deep review or synthesis turns out to be needed.
	Total, Done, Running int
	// Reused counts those of Done that came from checkpoints, and Failed those whose last call failed.
	Reused, Failed int
	// Tokens adds up the input and output tokens that are known.
	Tokens int64
	Slices int
	// Attempt is the call whose end is being told, if it is one.
	Attempt *review.Attempt
	// Ended is true in the last word on a review.
	Ended bool
}

// ledger records a review's attempts, and tells its progress.
type ledger struct {
	tell func(Progress)

	mu       sync.Mutex
	progress Progress
	attempts []review.Attempt
}

func (l *ledger) update(change func(*Progress)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&l.progress)
	if l.tell != nil {
		l.tell(l.progress)
	}
	l.progress.Attempt = nil
}

// record adds an attempt. Last says that it has ended its job.
func (l *ledger) record(attempt review.Attempt, last bool) {
	l.update(func(p *Progress) {
		l.attempts = append(l.attempts, attempt)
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
func (l *ledger) inOrder() []review.Attempt {
	return slices.SortedStableFunc(slices.Values(l.attempts), func(a, b review.Attempt) int { return a.StartedAt.Compare(b.StartedAt) })
}
