package testreport

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

const (
	bufferSize = 64 << 10
	// traceBudget bounds the traces that one import keeps. Later failures keep their messages.
	traceBudget = 16 << 20
)

var (
	errEmpty   = errors.New("the file is empty; the runner may have crashed before writing it")
	errUnknown = errors.New("not a test report; give JUnit XML, go test -json, TRX, NUnit, xUnit.net, CTRF, TAP, or the JSON of Jest, Vitest, Playwright, Mocha or Cucumber")
	// errCompanion is for the files that build tools leave beside their reports.
	errCompanion = fmt.Errorf("%w", errUnknown)
)

// parser reads one file after another, within the limits that they share.
type parser struct {
	in         *bufio.Reader
	casesLeft  int
	tracesLeft int

	report *Report
	groups map[Group]*Group
	shards map[string]bool
}

func newParser() *parser {
	return &parser{
		in:         bufio.NewReaderSize(nil, bufferSize),
		casesLeft:  maxCases,
		tracesLeft: traceBudget,
		groups:     map[Group]*Group{},
		shards:     map[string]bool{},
	}
}

// IsReport says whether a file that starts with head is a test report, or is yet to become one.
func IsReport(name string, head []byte) bool {
	if len(head) == 0 {
		return hasReportExtension(name)
	}
	p := newParser()
	p.in.Reset(plaintext.Reader(bytes.NewReader(head)))
	_, _ = p.parse() // A start alone is truncated, but shows its format.
	return p.report.Format != "" || startsLikeJSONReport(head)
}

// parse reads the report in p.in, whatever its format.
func (p *parser) parse() (*Report, error) {
	p.report = &Report{}
	clear(p.shards)
	head, err := p.in.Peek(bufferSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch head = bytes.TrimSpace(head); {
	case len(head) == 0:
		err = errEmpty
	case head[0] == '<':
		p.report.generator = generatorOf(head)
		err = p.readXML()
	case isGoTest(head):
		err = p.readGoTest(nil)
	case head[0] == '{':
		err = p.readJSON()
	case strings.HasPrefix(compactStart(head), "[{") || string(head) == "[]":
		err = p.readCucumber()
	case isTAP(head):
		err = p.readTAP()
	default:
		err = errUnknown
	}
	if p.casesLeft < 0 {
		return nil, errTooManyCases
	}
	if err != nil {
		return nil, err
	}
	if p.report.Duration == 0 {
		p.report.Duration = totalTime(p.report.Cases)
	}
	p.report.Shards = slices.Sorted(maps.Keys(p.shards))
	return p.report, nil
}

// overflow cuts the input off, which ends every reader.
func (p *parser) overflow() {
	p.casesLeft = -1
	p.in.Reset(bytes.NewReader(nil))
}

func (p *parser) add(c Case) {
	if p.casesLeft--; p.casesLeft < 0 {
		p.overflow()
		return
	}
	if c.Status.Failing() && c.Failure == nil {
		c.Failure = &Failure{}
	}
	c.Whole = c.Whole || c.Synthetic
	if cases := p.report.Cases; len(cases) == cap(cases) {
		p.report.Cases = slices.Grow(cases, len(cases)) // append would grow a long list by only a quarter.
	}
	p.report.Cases = append(p.report.Cases, c)
}

// addSuiteFailure records that a suite or file failed outside its tests.
func (p *parser) addSuiteFailure(group *Group, message, body string) {
	p.add(Case{Group: group, Name: "[suite]", Status: Errored, Synthetic: true, Failure: p.failure(group, message, body)})
}

func (p *parser) alarm(format string, args ...any) {
	const most = 5
	if len(p.report.Alarms) < most {
		p.report.Alarms = append(p.report.Alarms, fmt.Sprintf(format, args...))
	}
}

// checkClaim raises an alarm where a header counts failures and no case from first on shows one.
func (p *parser) checkClaim(header string, failures, first int) {
	failed := func(c Case) bool { return c.Failure != nil || c.Flaky }
	if failures > 0 && len(p.report.Alarms) == 0 && !slices.ContainsFunc(p.report.Cases[first:], failed) {
		p.alarm("the header of %q counts %d failed, and lists no failed case", header, failures)
	}
}

// group returns the one copy of g.
func (p *parser) group(g Group) *Group {
	shared := p.groups[g]
	if shared == nil {
		shared = new(g.normalised())
		p.groups[g] = shared
	}
	return shared
}

// eachLine lends visit each line, of any length, with its line feed.
func (p *parser) eachLine(visit func(line []byte)) error {
	for {
		line, err := p.in.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			start := bytes.Clone(line)
			line, err = p.in.ReadBytes('\n')
			line = append(start, line...)
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if len(line) == 0 {
			return nil
		}
		visit(line)
	}
}
