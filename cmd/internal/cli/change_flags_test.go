package cli

import (
	"slices"
	"testing"
)

func TestPathsAreSplitOutsideAlternatives(t *testing.T) {
	if got, want := splitPaths(`src,*.{js,ts},a"b`), []string{"src", "*.{js,ts}", `a"b`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
