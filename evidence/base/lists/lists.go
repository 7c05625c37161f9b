// Package lists has what package slices lacks. No function changes the list that it is given.
package lists

// Map returns the result for each item. It is never nil.
func Map[T, Result any](items []T, result func(T) Result) []Result {
	results := make([]Result, len(items))
	for i, item := range items {
		results[i] = result(item)
	}
	return results
}

// Where returns the items to keep, or nil if there are none.
func Where[List ~[]T, T any](items List, keep func(T) bool) (kept List) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Count says of how many items something holds.
func Count[T any](items []T, holds func(T) bool) (count int) {
	for _, item := range items {
		if holds(item) {
			count++
		}
	}
	return count
}

// First is at most n leading items.
func First[List ~[]T, T any](items List, n int) List { return items[:min(len(items), n)] }

// Set has each of the items.
func Set[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// GroupBy splits items by key, and keeps their order within and between the groups.
func GroupBy[List ~[]T, T any, Key comparable](items List, key func(T) Key) (groups []List) {
	places := map[Key]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := places[k]; !seen {
			places[k], groups = len(groups), append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], item)
	}
	return groups
}
