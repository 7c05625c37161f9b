//go:build !cgo

package syntax

import (
	"slices"
	"strings"
)

func parseTree(language, _, _ string, _ Options) Outline {
	if slices.Contains(strings.Fields("python ruby typescript javascript java rust c cpp php kotlin"), language) {
		return Outline{Unparsed: NoCgo}
	}
	return Outline{Unparsed: NoParser}
}
