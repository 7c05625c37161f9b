// Package react is the react_reviewer profile, which follows components through their life cycle.
package react

import (
	_ "embed" // for the checklist

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/validators/internal/stack"
)

//go:embed checklist.md
var checklist string

// Profile returns the React Reviewer.
func Profile() sdk.Profile {
	return sdk.Profile{
		Description: sdk.Description{
			ID:          "react_reviewer",
			Version:     "1.0.0",
			DisplayName: "React Reviewer",
			Focus:       "Hooks, state, effects and rendering",
			Checklist:   checklist,
			Paths:       paths,
		},
		Validate: stack.Validator("React", paths, related),
	}
}

var (
	paths = []string{"*.jsx", "*.tsx"}
	// Hooks and stores live in plain scripts.
	related = []string{"*.js", "*.ts", "*.mjs", "*.mts", "*.mdx", "*.css", "*.scss"}
)
