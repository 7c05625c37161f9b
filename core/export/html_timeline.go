package export

import (
	"fmt"
	"slices"
	"time"

	"github.com/qa-orch/qa-orch/core/review"
)

// call is one row of the timeline. Its bar is placed in percent of the whole.
type call struct {
	review.Attempt
	Left, Width string
	Took        string
	In, Out     string
}

// Timeline lays the model calls out from the first one's start to the last one's end.
func (p *page) Timeline() []call {
	if len(p.Attempts) == 0 {
		return nil
	}
	start := slices.MinFunc(p.Attempts, func(a, b review.Attempt) int { return a.StartedAt.Compare(b.StartedAt) }).StartedAt
	end := slices.MaxFunc(p.Attempts, func(a, b review.Attempt) int { return a.FinishedAt.Compare(b.FinishedAt) }).FinishedAt
	percent := func(span time.Duration) string {
		return fmt.Sprintf("%.2f%%", 100*max(0, span.Seconds())/max(end.Sub(start), time.Millisecond).Seconds())
	}
	tokens := func(n *int64) string {
		if n == nil {
			return "unknown"
		}
		return thousands(*n)
	}
	calls := make([]call, len(p.Attempts))
	for n, a := range p.Attempts {
		took := a.FinishedAt.Sub(a.StartedAt)
		calls[n] = call{
			a, percent(a.StartedAt.Sub(start)), percent(took),
			fmt.Sprintf("%.1f s", took.Seconds()), tokens(a.InputTokens), tokens(a.OutputTokens),
		}
	}
	slices.SortStableFunc(calls, func(a, b call) int { return a.StartedAt.Compare(b.StartedAt) })
	return calls
}
