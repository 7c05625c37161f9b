package testreport

import (
	"cmp"
	"strings"
)

// readXUnit reads any of xUnit.net's containers: assemblies, assembly, collection or, in version 1, class.
func (p *parser) readXUnit(x *xmlScanner) {
	p.report.Format = "xunit"
	name, claimed, first := x.attr("name"), x.number("failed")+x.number("errors"), len(p.report.Cases)
	for child := range x.children() {
		switch child {
		case "assembly", "collection", "class", "errors":
			p.readXUnit(x)
		case "test":
			class := x.attr("type")
			p.finishDotnetCase(x, Case{
				Group:    p.group(Group{Class: class, Runner: Dotnet}),
				Name:     strings.TrimPrefix(x.attr("name"), class+"."),
				Status:   dotnetStatus(x.raw("result"), Errored),
				Duration: parseSeconds(x.attr("time")),
			})
		case "error": // A failed clean-up, or a crash.
			p.finishDotnetCase(x, Case{
				Group:     p.group(Group{Class: x.attr("name"), Runner: Dotnet}),
				Name:      "[" + cmp.Or(x.attr("type"), "suite") + "]",
				Status:    Errored,
				Synthetic: true,
			})
		}
	}
	p.checkClaim(name, claimed, first)
}
