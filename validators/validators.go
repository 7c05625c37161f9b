// Package validators holds the built-in profiles, and the one module
// that carries them all into the sandbox. The module is committed because `go install`
// runs no generator; rebuild it after any change to this folder or to sdk.
package validators

import (
	_ "embed" // for the module and the shared rules
	"encoding/json"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/validators/internal/builtin"
	"github.com/qa-orch/qa-orch/validators/internal/checks"
)

//go:generate go run ./internal/generate .

var (
	//go:embed module.wasm
	module []byte
	//go:embed shared_rules.md
	sharedRules string
)

// Module returns the built-in .wasm file. The caller must not change it.
func Module() []byte { return module }

// Descriptions returns what the module would say about its profiles, without running it.
func Descriptions() []sdk.Description { return builtin.Profiles().Describe() }

// SharedRules returns, in Markdown, the rules that every reviewer follows beside its checklist.
func SharedRules() string { return sharedRules }

// OnlyRules are the settings under which the module runs a repository's rules, and none of its own checks.
func OnlyRules() map[string]json.RawMessage {
	settings, _ := json.Marshal(checks.Settings{OnlyRules: true})
	return map[string]json.RawMessage{"code_reviewer": settings}
}

// Unparsed is the id of the note that a file's syntax errors can hide a rule's matches.
const Unparsed = checks.Unparsed

// Unlisted counts the further matches in its file that a signal stands for.
func Unlisted(signal report.Signal) int { return checks.Unlisted(signal) }

// Relist cuts all of one rule's signals in a file to as many as the module gives under these settings, and counts the rest.
func Relist(signals []report.Signal, settings map[string]json.RawMessage) []report.Signal {
	var own checks.Settings
	_ = json.Unmarshal(settings["code_reviewer"], &own) // A review has none.
	return own.Relist(signals)
}
