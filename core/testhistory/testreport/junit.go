package testreport

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// junitSuite is what the cases of a suite inherit.
type junitSuite struct {
	Group
	// name is as it was written, with any shard label.
	name, host string
	// rootHasID is a habit of Playwright, which keeps the browser where others keep the host.
	rootHasID  bool
	underMocha bool
}

// junitReader remembers the last case's group, which is mostly the next one's too.
type junitReader struct {
	*parser
	x           *xmlScanner
	class, file []byte
	last        *Group
}

func (p *parser) readJUnit(x *xmlScanner) {
	p.report.Format = "junit"
	reader := junitReader{parser: p, x: x}
	reader.readSuite(junitSuite{rootHasID: x.raw("id") != nil && x.name == "testsuites"})
}

// readSuite returns the suite's file if it is Mocha's root suite, whose siblings are its children.
func (r *junitReader) readSuite(suite junitSuite) (rootFile *string) {
	x := r.x
	name := x.attr("name")
	label := r.suiteName(name)
	runner := runnerNamed(label)
	if x.name == "testsuite" && runner == "" {
		suite.Suite = label
	}
	if bytes.Contains(x.raw("xsi:noNamespaceSchemaLocation"), []byte("surefire")) {
		runner = Maven
	}
	suite.Runner, suite.name, suite.host = cmp.Or(runner, suite.Runner), name, x.attr("hostname")
	if file := x.attr("file"); IsSource(file) && len(file) > len(".py") {
		suite.File = file
	}
	claimed, first, ownFile := x.number("failures")+x.number("errors"), len(r.report.Cases), suite.File
	isRoot := name == "Root Suite" || suite.underMocha && string(x.raw("tests")) == "0" && x.raw("file") != nil
	isLeaf := false
	suite.underMocha, r.last = name == "Mocha Tests", nil
	for child := range x.children() {
		switch child {
		case "testcase":
			r.readCase(&suite)
			isLeaf = true
		case "testsuite", "testsuites":
			// Under Cypress, only the first suite of each spec file names it.
			if file := r.readSuite(suite); file != nil && ownFile == "" {
				suite.File = *file
			}
			r.last = nil
		case "properties":
			suite.Runner = cmp.Or(suite.Runner, r.readProperties())
		case "failure", "error": // The suite itself did not load.
			r.addSuiteFailure(r.group(suite.Group), x.attr("message"), x.text())
		}
	}
	if r.checkClaim(name, claimed, first); isLeaf {
		r.interpret(suite.Runner, r.report.Cases[first:])
	}
	if isRoot {
		return &ownFile
	}
	return nil
}

// runnerNamed knows the names that runners give a suite by default. They are no part of a test's identity.
func runnerNamed(suite string) Runner {
	switch strings.TrimRight(suite, "0123456789") { // parallel_tests numbers RSpec's processes.
	case "pytest":
		return Pytest
	case "rspec":
		return RSpec
	case "jest tests":
		return Jest
	case "vitest tests":
		return Vitest
	case "nextest-run":
		return Nextest
	}
	return ""
}

func (r *junitReader) readProperties() (runner Runner) {
	for range r.x.children() {
		if name := r.x.raw("name"); string(name) == "go.version" {
			runner = GoTest
		} else if bytes.HasPrefix(name, []byte("surefire.")) {
			runner = Maven
		}
	}
	return runner
}

func (r *junitReader) caseGroup(suite *junitSuite) *Group {
	x := r.x
	class, file := x.raw("classname"), x.raw("file")
	namesItself := bytes.Equal(class, x.raw("name")) // As Jest and CTest do.
	if namesItself {
		class = nil
	}
	if r.last != nil && bytes.Equal(class, r.class) && bytes.Equal(file, r.file) {
		return r.last
	}
	g := suite.Group
	if g.File = cmp.Or(x.attr("file"), g.File); !namesItself {
		g.Class = cmp.Or(x.attr("class"), x.attr("classname"))
	}
	if g.Class == suite.name && g.Runner == "" {
		g.Class = g.Suite
	}
	switch status := string(x.raw("status")); {
	case g.Runner != "":
	case IsSource(g.Class) && (suite.rootHasID || plaintext.Holds(strings.ToLower(suite.host), "chromium", "firefox", "webkit")):
		g.Runner, g.Browser = Playwright, suite.host
	case x.raw("assertions") != nil && strings.Contains(g.File, ".php"):
		g.Runner = PHPUnit
	case namesItself && (status == "run" || status == "fail" || status == "notrun" || status == "disabled"):
		g.Runner = CTest
	}
	r.class, r.file, r.last = append(r.class[:0], class...), append(r.file[:0], file...), r.group(g)
	return r.last
}

func (r *junitReader) readCase(suite *junitSuite) {
	x := r.x
	c := Case{Group: r.caseGroup(suite), Name: x.attr("name"), Duration: parseSeconds(string(x.raw("time")))}
	declared, line := junitStatus(x.raw("status")), x.number("line")
	var message, body, kind string
	for child := range x.children() {
		status := Absent
		switch child {
		case "failure":
			status = Failed
		case "error":
			status = Errored
		case "skipped":
			c.Status = max(c.Status, Skipped)
			continue
		case "flakyFailure", "flakyError":
			c.Flaky = true
		case "system-out":
			if c.Status.Failing() && body == "" && isGeneric(message) { // CTest and cargo test tell why only here.
				body = strings.TrimSpace(x.text())
			}
			continue
		default:
			continue
		}
		if message == "" && body == "" {
			kind, _ = firstLine(x.attr("type"))
			message, body = x.attr("message"), strings.TrimSpace(x.text())
		}
		c.Status = max(c.Status, status)
	}
	c.Status = cmp.Or(c.Status, declared)
	c.Flaky = c.Flaky && c.Status == Passed
	if c.Status.Failing() || c.Flaky {
		c.Failure = r.failure(c.Group, message, body)
		c.Failure.Message, c.Failure.Line = cmp.Or(c.Failure.Message, kind), cmp.Or(c.Failure.Line, line)
	}
	r.add(c)
}

// junitStatus reads the status attribute, which decides for a case that has no child to say otherwise.
func junitStatus(attribute []byte) Status {
	switch strings.ToLower(string(attribute)) {
	case "disabled", "notrun", "skipped":
		return Skipped
	case "fail", "failed", "failure":
		return Failed
	case "error", "errored":
		return Errored
	}
	return Passed
}
