//go:build linux

package main

import (
	"fmt"
	"slices"
	"time"
)

const heading = "| Work | qa-orch | Next push | Empty caches | Beside | As fast | Of its memory |\n|---|---|---|---|---|---|---|"

// result is one race on one input.
type result struct {
	ours, peer sample
	// cold is our first run. pushed is one after a further commit, where the work is a review.
	cold, pushed time.Duration
}

// row writes the cells of some results, each as the range from the least to the most.
func row(peerName string, results ...result) string {
	span := func(format, unit string, of func(result) float64) string {
		var values []float64
		for _, r := range results {
			values = append(values, of(r))
		}
		least, most := fmt.Sprintf(format, slices.Min(values)), fmt.Sprintf(format, slices.Max(values))
		switch {
		case slices.Max(values) == 0:
			return ""
		case least == most:
			return least + unit
		}
		return least + "–" + most + unit
	}
	millis := func(of func(result) time.Duration) string {
		return span("%.0f", " ms", func(r result) float64 { return of(r).Seconds() * 1000 })
	}
	return fmt.Sprintf("%s, %s | %s | %s | %s, %s | %s | %s",
		millis(func(r result) time.Duration { return r.ours.wall }), span("%.0f", " MiB", func(r result) float64 { return float64(r.ours.peakKB) / 1024 }),
		millis(func(r result) time.Duration { return r.pushed }), millis(func(r result) time.Duration { return r.cold }),
		peerName, millis(func(r result) time.Duration { return r.peer.wall }),
		span("%.1f", "×", func(r result) float64 { return float64(r.peer.wall) / float64(r.ours.wall) }),
		span("%.0f", "%", func(r result) float64 { return 100 * float64(r.ours.peakKB) / float64(r.peer.peakKB) }))
}

// race runs the two in turn, after our first run on empty caches.
func race(ours, peer func() sample) result {
	cold := ours()
	var our, their []sample
	for range runs {
		our, their = append(our, ours()), append(their, peer())
	}
	return result{ours: median(our), peer: median(their), cold: cold.wall}
}
