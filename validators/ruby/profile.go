// Package ruby is the ruby_reviewer profile, which knows the traps of Ruby and Rails.
package ruby

import (
	_ "embed" // for the checklist

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/validators/internal/stack"
)

//go:embed checklist.md
var checklist string

// Profile returns the Ruby Reviewer.
func Profile() sdk.Profile {
	return sdk.Profile{
		Description: sdk.Description{
			ID:          "ruby_reviewer",
			Version:     "1.0.0",
			DisplayName: "Ruby Reviewer",
			Focus:       "Ruby and Rails: nil, queries, transactions and jobs",
			Checklist:   checklist,
			Paths:       paths,
		},
		Validate: stack.Validator("Ruby", paths, related),
	}
}

var (
	paths   = []string{"*.rb", "*.rake", "*.erb", "*.ru", "*.gemspec", "Gemfile", "Rakefile"}
	related = []string{"*.haml", "*.slim", "*.jbuilder", "structure.sql"}
)
