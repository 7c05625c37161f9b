package testreport

import (
	"strings"
	"time"
)

// trxReader joins results with their definitions, which may come before or after them.
type trxReader struct {
	*parser
	x *xmlScanner
	// ids holds the test id of each case that was added, and classes the class of each id.
	ids     []string
	classes map[string]string
}

func (p *parser) readTRX(x *xmlScanner) {
	p.report.Format = "trx"
	r := trxReader{parser: p, x: x, classes: map[string]string{}}
	first, claimed, outcome := len(p.report.Cases), 0, ""
	for child := range x.children() {
		switch child {
		case "Results":
			r.readResults()
		case "TestDefinitions":
			r.readDefinitions()
		case "ResultSummary":
			outcome = x.attr("outcome")
			for range x.children() {
				claimed += x.number("failed") + x.number("error") + x.number("timeout") + x.number("aborted")
			}
		}
	}
	for i := range p.report.Cases[first:] {
		c, class := &p.report.Cases[first+i], r.classes[r.ids[i]]
		c.Group, c.Name = p.group(Group{Class: class, Runner: Dotnet}), strings.TrimPrefix(c.Name, class+".")
	}
	switch outcome {
	case "Failed":
		claimed = max(claimed, 1)
	case "Aborted", "Timeout", "Error":
		p.alarm("the test run ended as %s", outcome)
	}
	p.checkClaim("TestRun", claimed, first)
}

func (r *trxReader) readResults() {
	x := r.x
	for child := range x.children() {
		if child != "UnitTestResult" {
			r.readResults() // Data-driven and ordered tests wrap their results.
			continue
		}
		c := Case{Name: x.attr("testName"), Status: dotnetStatus(x.raw("outcome"), Errored), Duration: parseClock(x.attr("duration"))}
		id := x.attr("testId")
		for child := range x.children() {
			switch child {
			case "InnerResults":
				r.readResults()
			case "Output":
				r.readOutput(&c)
			}
		}
		r.ids = append(r.ids, id)
		r.add(c)
	}
}

func (r *trxReader) readOutput(c *Case) {
	for child := range r.x.children() {
		if child == "ErrorInfo" && c.Status.Failing() {
			message, trace := readDotnetFailure(r.x)
			c.Failure = r.failure(&Group{}, message, trace)
		}
	}
}

func (r *trxReader) readDefinitions() {
	for range r.x.children() {
		id := r.x.attr("id")
		for child := range r.x.children() {
			if child == "TestMethod" {
				r.classes[id], _, _ = strings.Cut(r.x.attr("className"), ", ") // MSTest appends the assembly.
			}
		}
	}
}

// parseClock reads "01:02:03.5".
func parseClock(text string) time.Duration {
	var total float64
	for part := range strings.SplitSeq(text, ":") {
		total = total*60 + parseSeconds(part).Seconds()
	}
	return seconds(total)
}
