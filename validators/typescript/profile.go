// Package typescript is the typescript_reviewer profile, which knows the traps of TypeScript and JavaScript.
package typescript

import (
	_ "embed" // for the checklist

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/validators/internal/stack"
)

//go:embed checklist.md
var checklist string

// Profile returns the TypeScript Reviewer.
func Profile() sdk.Profile {
	return sdk.Profile{
		Description: sdk.Description{
			ID:          "typescript_reviewer",
			Version:     "1.0.0",
			DisplayName: "TypeScript Reviewer",
			Focus:       "Unsound types, promises and JavaScript's run-time traps",
			Checklist:   checklist,
			Paths:       paths,
		},
		Validate: stack.Validator("TypeScript or JavaScript", paths, related),
	}
}

var (
	paths   = []string{"*.ts", "*.tsx", "*.mts", "*.cts"}
	related = []string{"*.js", "*.jsx", "*.mjs", "*.cjs", "*.vue", "*.svelte", "*.astro", "tsconfig*.json", "package.json"}
)
