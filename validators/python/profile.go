// Package python is the python_reviewer profile, which knows the traps of Python.
package python

import (
	_ "embed" // for the checklist

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/validators/internal/stack"
)

//go:embed checklist.md
var checklist string

// Profile returns the Python Reviewer.
func Profile() sdk.Profile {
	return sdk.Profile{
		Description: sdk.Description{
			ID:          "python_reviewer",
			Version:     "1.0.0",
			DisplayName: "Python Reviewer",
			Focus:       "Python: shared state, exceptions, asyncio and ORMs",
			Checklist:   checklist,
			Paths:       paths,
		},
		Validate: stack.Validator("Python", paths, related),
	}
}

var (
	paths   = []string{"*.py", "*.pyi"}
	related = []string{"*.pyx", "*.ipynb", "pyproject.toml", "setup.cfg", "requirements*.txt"}
)
