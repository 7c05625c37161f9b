package testhistory

import (
	"slices"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// union appends the items of more that are not in items yet.
func union[T comparable](items, more []T) []T {
	has := lists.Set(items)
	for _, item := range more {
		if !has[item] {
			items, has[item] = append(items, item), true
		}
	}
	return items
}

func isSubset[T comparable](items, of []T) bool {
	has := lists.Set(of)
	return !slices.ContainsFunc(items, func(item T) bool { return !has[item] })
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
