// Package parallel runs a loop's body on several goroutines.
package parallel

import "golang.org/x/sync/errgroup"

// Each calls do for every item, at most limit at once, and returns the first error once all have ended.
func Each[T any](limit int, items []T, do func(i int, item T) error) error {
	var group errgroup.Group
	group.SetLimit(limit)
	for i, item := range items {
		group.Go(func() error { return do(i, item) })
	}
	return group.Wait()
}
