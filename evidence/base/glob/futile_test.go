package glob

import (
	"strings"
	"testing"
)

func TestFutile(t *testing.T) {
	for patterns, want := range map[string]string{
		"*.py !repo/":            "what *.py matches",
		"** !repo/":              "what ** matches",
		"** !*_test.go":          "what ** matches",
		"src/ !src/gen/":         "what src/ matches",
		"src/** !*.md":           "what src/** matches",
		"!repo/ *.py":            "no glob comes before it",
		"*.go !*_test.go":        "none",
		"/* !/repo/":             "none",
		"*.py !repo/**":          "none",
		"** !*/ !repo/**":        "none",
		"** !*/ !*_test.go":      "none",
		"*.py !repo/** keep.py":  "none",
		"*.{js,ts} !*.d.{js,ts}": "none",
	} {
		got := strings.Join(Futile(strings.Fields(patterns)), "")
		if (got == "") != (want == "none") || got != "" && !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", patterns, got, want)
		}
	}
}
