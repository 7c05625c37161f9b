//go:build !cgo

package syntax

import "github.com/qa-orch/qa-orch/sdk/language"

func parseTree(name, _, _ string, _ Options) Outline {
	if language.Named(name).IsParsed() {
		return Outline{Unparsed: NoCgo}
	}
	return Outline{Unparsed: NoParser}
}
