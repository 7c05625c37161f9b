// Package sdk is for authors of reviewer profiles. A profile is a checklist for a model,
// with an optional report validator and optional rule checks, built into one .wasm file:
//
//	func main() { sdk.Main(sdk.Profile{Description: description, CheckFile: check}) }
//
// A check asks its [Call] for syntax trees, other files and settings.
// The same profile runs natively in unit tests, through [Module]. The package needs only the
// standard library, and `qa-orch profile new` puts a copy of it in each new project.
package sdk
