//go:build !cgo

package syntax

func parseTree(_, _, _ string, _ bool) Outline { return Outline{Unparsed: NoCgo} }
