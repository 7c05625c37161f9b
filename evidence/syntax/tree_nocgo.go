//go:build !cgo

package syntax

func parseTree(_, _, _ string, _ Options) Outline { return Outline{Unparsed: NoCgo} }
