package testreport

import (
	"cmp"
	"strings"
)

func (p *parser) readNUnit(x *xmlScanner) {
	p.report.Format = "nunit3"
	if x.name == "test-results" {
		p.report.Format = "nunit2"
	}
	p.readNUnitSuite(x)
}

func (p *parser) readNUnitSuite(x *xmlScanner) {
	name, status, site := cmp.Or(x.attr("fullname"), x.attr("name")), nunitStatus(x), x.attr("site")
	claimed, first := x.number("failed")+x.number("failures")+x.number("errors"), len(p.report.Cases)
	var message, trace string
	for child := range x.children() {
		switch child {
		case "test-suite", "results":
			p.readNUnitSuite(x)
		case "test-case":
			p.readNUnitCase(x)
		case "failure", "reason":
			message, trace = readDotnetFailure(x)
		}
	}
	// A fixture can fail after all its cases passed, and an assembly can fail to load.
	if status.Failing() && message != "" && (site == "TearDown" || len(p.report.Cases) == first) {
		p.addSuiteFailure(p.group(Group{Class: name, Runner: Dotnet}), message, trace)
	}
	if status.Failing() {
		claimed = max(claimed, 1)
	}
	p.checkClaim(name, claimed, first)
}

func (p *parser) readNUnitCase(x *xmlScanner) {
	class, name := splitDotnetName(cmp.Or(x.attr("fullname"), x.attr("name")))
	c := Case{Group: p.group(Group{Class: class, Runner: Dotnet}), Name: name, Status: nunitStatus(x)}
	c.Duration = parseSeconds(cmp.Or(x.attr("duration"), x.attr("time")))
	p.finishDotnetCase(x, c)
}

func nunitStatus(x *xmlScanner) Status {
	result := x.raw("result")
	if len(result) == 0 { // Before NUnit 2.5.
		result = x.raw("success")
	}
	status := dotnetStatus(result, Skipped)
	if status == Failed && dotnetStatus(x.raw("label"), Failed) == Errored {
		return Errored
	}
	return status
}

// dotnetStatus knows the words of TRX, NUnit and xUnit.net, which agree where they share one.
func dotnetStatus(word []byte, otherwise Status) Status {
	switch string(word) {
	case "Passed", "Pass", "Success", "True", "Warning", "Completed", "PassedButRunAborted":
		return Passed
	case "Skip", "NotRun", "NotExecuted", "Inconclusive", "Pending":
		return Skipped
	case "Failed", "Fail", "Failure", "False":
		return Failed
	case "Error", "Invalid", "NotRunnable", "Cancelled":
		return Errored
	}
	return otherwise
}

// finishDotnetCase reads the rest of a case of NUnit or xUnit.net, and records it.
func (p *parser) finishDotnetCase(x *xmlScanner, c Case) {
	for child := range x.children() {
		if c.Status.Failing() && (child == "failure" || child == "reason" && c.Failure == nil) {
			message, trace := readDotnetFailure(x)
			c.Failure = p.failure(c.Group, message, trace)
		}
	}
	p.add(c)
}

func readDotnetFailure(x *xmlScanner) (message, trace string) {
	for child := range x.children() {
		switch child {
		case "message", "Message":
			message = x.text()
		case "stack-trace", "StackTrace":
			trace = x.text()
		}
	}
	return message, trace
}

// splitDotnetName splits "Space.Class(1.5).Method(2.5)" at the last dot outside brackets and quotes.
func splitDotnetName(full string) (class, name string) {
	dot, depth, quoted := -1, 0, false
	for i := 0; i < len(full); i++ {
		switch c := full[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case strings.IndexByte("(<[", c) >= 0:
			depth++
		case strings.IndexByte(")>]", c) >= 0:
			depth--
		case c == '.' && depth == 0:
			dot = i
		}
	}
	return full[:max(dot, 0)], full[dot+1:]
}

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
