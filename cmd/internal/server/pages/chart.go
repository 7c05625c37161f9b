package pages

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	th "github.com/qa-orch/qa-orch/core/testhistory"
)

// chart is a line over runs. Its places are percentages, so that it fits any width.
type chart struct {
	Title, Latest, Top, Bottom string
	From, To                   time.Time
	Dots                       []dot
}

// dot is a run's place, and that of the run before it in its environment.
type dot struct {
	Run                th.RunSummary
	Label              string
	X, Y, FromX, FromY float64
}

// chartsOf takes its headlines from how the branch stands now, and has none where that state is not plotted.
func chartsOf(newestFirst []th.RunSummary, now th.RunSummary) []chart {
	runs := slices.DeleteFunc(newestFirst, func(r th.RunSummary) bool { return r.ID == now.ID && now.Outcome == th.Incomplete })
	if slices.Reverse(runs); len(runs) == 0 {
		return nil
	}
	rates, times := make([]float64, len(runs)), make([]float64, len(runs))
	for i, r := range runs {
		rates[i], times[i] = 100*float64(r.Passed)/float64(r.Passed+r.Failed), r.Duration
	}
	// Rounding down keeps a single failure from reading as 100%.
	percent := func(rate float64) string {
		return strconv.FormatFloat(math.Floor(rate*100+1e-6)/100, 'f', -1, 64) + "%"
	}
	return []chart{
		plot("Pass rate", now.ID, runs, rates, min(slices.Min(rates), 99.99), 100, percent),
		plot("Duration", now.ID, runs, times, 0, max(slices.Max(times), 0.001), duration),
	}
}

func plot(title, latestID string, runs []th.RunSummary, values []float64, bottom, top float64, label func(float64) string) chart {
	c := chart{Title: title, Top: label(top), Bottom: label(bottom), From: runs[0].CreatedAt, To: runs[len(runs)-1].CreatedAt}
	lastIn := map[string]*dot{}
	for i, r := range runs {
		d := dot{Run: r, Label: label(values[i]), X: math.Round(1000*(float64(i)+0.5)/float64(len(runs))) / 10, Y: math.Round(100 * (top - values[i]) / (top - bottom))}
		if r.ID == latestID {
			c.Latest = strings.TrimSpace(d.Label + " " + r.Environment)
		}
		from := cmp.Or(lastIn[r.Environment], &d)
		d.FromX, d.FromY = from.X, from.Y
		c.Dots, lastIn[r.Environment] = append(c.Dots, d), &d
	}
	return c
}
