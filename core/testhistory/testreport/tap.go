package testreport

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

var tapStart = lazy.Regexp(`(?m)(?:^|\r)(?:TAP version \d|1\.\.\d+\s*(?:#|\r|$)|(?:not )?ok (?:\d|- )|Bail out!)`)

func isTAP(head []byte) bool {
	return (bytes.Contains(head, []byte("ok")) || bytes.Contains(head, []byte("1..")) || bytes.Contains(head, []byte("TAP"))) &&
		tapStart().Match(head)
}

// tapReader holds each result back until the lines that explain it have come.
type tapReader struct {
	*parser
	pending *Case
	// subtests is the indented text before the pending result, and notes the text after it.
	subtests string
	notes    excerpt
	planned  int
	seen     int
	hasPlan  bool
	// script is the test file that prove has last announced.
	script string
}

func (p *parser) readTAP() error {
	p.report.Format = "tap"
	r := tapReader{parser: p}
	err := p.eachLine(func(line []byte) {
		for text := range strings.Lines(plain(string(line))) { // A lone CR ends a line too.
			r.readLine(strings.TrimRight(text, " \n"))
		}
	})
	if err != nil {
		return err
	}
	r.flush()
	switch {
	case len(p.report.Alarms) > 0:
	case !r.hasPlan:
		p.report.Truncated = "the TAP stream has no plan (1..N), so it may have ended early"
	case r.seen < r.planned:
		p.report.Truncated = fmt.Sprintf("the TAP stream ends after %d of %d planned tests", r.seen, r.planned)
	case r.seen > r.planned:
		p.alarm("the TAP stream has %d tests, and planned %d", r.seen, r.planned)
	}
	return nil
}

func (r *tapReader) readLine(line string) {
	rest, failed := strings.CutPrefix(line, "not ")
	switch script, isHeading := strings.CutSuffix(line, ".."); {
	case isHeading && strings.HasSuffix(strings.TrimRight(script, "."), ".t "):
		r.flush()
		r.script = strings.TrimRight(script, ". ")
	case line == "ok" && r.script != "" && r.seen == r.planned: // It is prove's verdict on the script.
	case rest == "ok" || strings.HasPrefix(rest, "ok "):
		r.flush()
		r.begin(rest[len("ok"):], failed)
	case strings.HasPrefix(line, "1.."):
		count, _, _ := strings.Cut(line[len("1.."):], " ")
		planned, err := strconv.Atoi(count)
		r.planned, r.hasPlan = r.planned+planned, r.hasPlan || err == nil
		r.flush()
	case strings.HasPrefix(strings.TrimSpace(line), "Bail out!"):
		r.alarm("%s", strings.TrimSpace(line))
	case strings.HasPrefix(line, "# Subtest") || r.pending != nil && plaintext.StartsWith(line, "    # Subtest", "    ok ", "    not ok "):
		r.flush()
		fallthrough
	default:
		r.notes.write(line + "\n")
	}
}

// begin reads what follows "ok": a number, a description and a directive, each optional.
func (r *tapReader) begin(rest string, failed bool) {
	r.seen++
	c := Case{Group: r.group(Group{File: r.script}), Status: Passed}
	if failed {
		c.Status = Failed
	}
	name := strings.TrimLeft(strings.TrimSpace(rest), "0123456789")
	if before, directive, found := strings.Cut(name, " #"); found {
		directive = strings.ToLower(strings.TrimSpace(directive))
		if plaintext.StartsWith(directive, "skip", "todo") {
			name, c.Status = before, Skipped
		} else if millis, isTime := strings.CutPrefix(directive, "time="); isTime {
			name, c.Duration = before, parseSeconds(strings.TrimSuffix(millis, "ms"))/1000
		}
	}
	name = strings.ReplaceAll(strings.TrimSpace(strings.TrimPrefix(name, " -")), `\#`, "#")
	c.Name = cmp.Or(name, "test "+strconv.Itoa(r.seen))
	r.pending, r.subtests = &c, r.notes.String()
	r.notes.reset()
}

func (r *tapReader) flush() {
	c := r.pending
	if c == nil {
		return
	}
	notes := r.notes.String()
	c.Duration = cmp.Or(c.Duration, parseSeconds(yamlValue(notes, "duration_ms"))/1000)
	if c.Status.Failing() {
		if _, failedSubtest, found := strings.Cut(r.subtests, " not ok "); found {
			notes = "not ok " + failedSubtest + notes
		}
		message := cmp.Or(yamlValue(notes, "message"), yamlValue(notes, "error"))
		if message == "" && strings.Contains(notes, "  ---\n") {
			message = c.Name // An assertion's description is all that node-tap gives.
		}
		c.Failure = r.failure(c.Group, message, strings.ReplaceAll("\n"+notes, "\n#", "\n"))
	}
	r.add(*c)
	r.pending = nil
	r.notes.reset()
}

// yamlValue returns the first line of a key's value. Diagnostics are seldom valid enough for a YAML parser.
func yamlValue(block, key string) string {
	_, after, _ := strings.Cut(block, "  "+key+":")
	value, rest := firstLine(after)
	if plaintext.StartsWith(value, "|", ">") {
		value, _ = firstLine(rest)
	}
	if len(value) > 1 && value[0] == value[len(value)-1] && plaintext.StartsWith(value, `"`, `'`) {
		return value[1 : len(value)-1]
	}
	return value
}
