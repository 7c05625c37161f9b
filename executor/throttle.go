package executor

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"
)

const (
	firstPause = 500 * time.Millisecond
	// longestPause leaves a minute's quota two tries in which to come back.
	longestPause = 30 * time.Second
)

// backoff is the pause after so many failures in a row, from 0. Its jitter keeps reviews that share a key from coming back together.
func backoff(failures int) time.Duration {
	pause := min(firstPause<<min(failures, 10), longestPause)
	return pause*3/4 + rand.N(pause/2)
}

// throttle paces a review's calls to what the provider takes. When it is busy, every job waits and half as many run at once.
// Answers win the lost places back, one at a time.
type throttle struct {
	most int
	// patience is how long a provider may be busy without one answer.
	patience time.Duration

	mu             sync.Mutex
	running, limit int
	// answers counts those since the limit last changed, and refusals the pauses since the last answer.
	answers, refusals int
	// changed is closed when a waiting job should look again.
	changed chan struct{}

	busySince, pausedAt, notBefore time.Time
}

func newThrottle(most int, patience time.Duration) *throttle {
	return &throttle{most: most, limit: most, patience: patience, changed: make(chan struct{})}
}

// enter waits for a place and for any pause to end.
func (t *throttle) enter(ctx context.Context) error {
	for ctx.Err() == nil {
		t.mu.Lock()
		changed, pause := t.changed, time.Until(t.notBefore)
		if pause <= 0 && t.running < t.limit {
			t.running++
			t.mu.Unlock()
			return nil
		}
		t.mu.Unlock()
		var over <-chan time.Time
		if pause > 0 {
			over = time.After(pause)
		}
		select {
		case <-changed:
		case <-over:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// leave gives a place up.
func (t *throttle) leave() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.running--
	close(t.changed)
	t.changed = make(chan struct{})
}

func (t *throttle) answered() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.refusals, t.busySince = 0, time.Time{}
	if t.answers++; t.answers > t.limit && t.limit < t.most {
		t.limit, t.answers = t.limit+1, 0
	}
}

// refused notes that the provider was busy for a call, and asked for this pause, if for any.
// It returns the pause that it sets, or false if that would outlast its patience.
func (t *throttle) refused(started time.Time, asked time.Duration) (time.Duration, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	if t.busySince.IsZero() {
		t.busySince = now
	}
	left := t.patience - now.Sub(t.busySince)
	if left <= asked {
		t.notBefore = now // Those who wait are to learn that the review has stopped.
		return 0, false
	}
	pause := asked + rand.N(asked/10+1)
	// Calls that were under way together are refused together, and count once.
	if !started.Before(t.pausedAt) {
		pause = max(pause, backoff(t.refusals))
		t.pausedAt, t.refusals, t.limit, t.answers = now, t.refusals+1, max(t.limit/2, 1), 0
	}
	pause = max(min(pause, left), t.notBefore.Sub(now))
	t.notBefore = now.Add(pause)
	return pause, true
}
