package benchmark

import (
	"math/rand/v2"
	"slices"

	"github.com/qa-orch/qa-orch/core/review"
)

const resamples = 2000

type number interface{ int | int64 | float64 }

// ratio is nil where there is nothing to divide by.
func ratio[N number](part, whole N) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}

// sum is nil unless there are items and the value of each is known.
func sum[T any, N number](items []T, value func(T) *N) *N {
	if len(items) == 0 {
		return nil
	}
	var total N
	for _, item := range items {
		n := value(item)
		if n == nil {
			return nil
		}
		total += *n
	}
	return &total
}

func totalUsage[T any](items []T, usage func(T) review.Usage) review.Usage {
	return review.Usage{
		InputTokens:       sum(items, func(item T) *int64 { return usage(item).InputTokens }),
		CachedInputTokens: sum(items, func(item T) *int64 { return usage(item).CachedInputTokens }),
		OutputTokens:      sum(items, func(item T) *int64 { return usage(item).OutputTokens }),
	}
}

// sample holds values in ascending order.
type sample []float64

// sampleOf is empty unless the value of each item is known.
func sampleOf[T any](items []T, value func(T) *float64) (values sample) {
	for _, item := range items {
		n := value(item)
		if n == nil {
			return nil
		}
		values = append(values, *n)
	}
	slices.Sort(values)
	return values
}

func (s sample) median() *float64 {
	if len(s) == 0 {
		return nil
	}
	return new((s[(len(s)-1)/2] + s[len(s)/2]) / 2)
}

// quantile is the value at the nearest rank. It takes thousandths so that no rounding error moves the rank.
func (s sample) quantile(thousandths int) *float64 {
	if len(s) == 0 {
		return nil
	}
	return &s[(len(s)*thousandths+999)/1000-1]
}

// Interval is a 95% confidence interval.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// bootstrap draws the cases again and again, with replacement, and returns the sum of each draw.
// The seed is fixed: the same files give the same intervals, and two lists of one length get the same draws.
func bootstrap(cases []Counts) []Counts {
	if len(cases) < 2 {
		return nil
	}
	random := rand.New(rand.NewPCG(1, 2))
	draws := make([]Counts, resamples)
	for i := range draws {
		for range cases {
			draws[i].add(&cases[random.IntN(len(cases))])
		}
	}
	return draws
}

// interval holds the middle 95% of the draws in which a figure is known. It is nil if the figure itself is not,
// or if the cases score so alike that it would be a point, which shows a small sample and not certainty.
func interval(figure *float64, draws int, inDraw func(i int) *float64) *Interval {
	var values sample
	for i := range draws {
		if value := inDraw(i); value != nil {
			values = append(values, *value)
		}
	}
	if slices.Sort(values); figure == nil || len(values) == 0 || *values.quantile(25) == *values.quantile(975) {
		return nil
	}
	return &Interval{*values.quantile(25), *values.quantile(975)}
}
