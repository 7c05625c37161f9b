// Package builtin lists the built-in profiles, once for the host and the module.
package builtin

import (
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/validators/codeexplorer"
	"github.com/qa-orch/qa-orch/validators/codereviewer"
	"github.com/qa-orch/qa-orch/validators/mobile"
	"github.com/qa-orch/qa-orch/validators/omission"
	"github.com/qa-orch/qa-orch/validators/python"
	"github.com/qa-orch/qa-orch/validators/react"
	"github.com/qa-orch/qa-orch/validators/ruby"
	"github.com/qa-orch/qa-orch/validators/security"
	"github.com/qa-orch/qa-orch/validators/silentfailure"
	"github.com/qa-orch/qa-orch/validators/testanalyzer"
	"github.com/qa-orch/qa-orch/validators/typescript"
)

// Profiles returns them in the order of the catalog.
func Profiles() sdk.Module {
	return sdk.Module{
		codeexplorer.Profile(),
		testanalyzer.Profile(),
		codereviewer.Profile(),
		security.Profile(),
		silentfailure.Profile(),
		typescript.Profile(),
		react.Profile(),
		ruby.Profile(),
		python.Profile(),
		mobile.Profile(),
		omission.Profile(),
	}
}
