// Package checks finds leads in a change without a model. Each check is a row in one of the
// tables of this package, and docs/reference/check-list.md lists them all.
//
// A file is lexed once and its words are looked up in one index, so a pattern runs only
// where one of its triggers stands, and never in a comment.
package checks

import (
	"fmt"
	"strconv"

	"github.com/qa-orch/qa-orch/sdk/match"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/sdk/tree"
)

// A check is one kind of lead, with the ways in which it is written in each language.
type check struct {
	id      string
	level   report.Level
	scope   scope
	message string
	// maxWarnings, if set, makes a file's later signals notes. It is for habits, which come in dozens.
	maxWarnings int
	patterns    []pattern
}

// scope says how a check treats test files.
type scope int

const (
	everywhere scope = iota
	// outsideTests is for what tests do on purpose, such as trusting any certificate.
	outsideTests
	onlyTests
	// milderInTests makes an error a warning in tests, where it may be a fixture.
	milderInTests
	// keysMilderInTests does so only for a private key: tests make their own, but a vendor's token is live wherever it stands.
	keysMilderInTests
)

// A pattern matches where one of its triggers stands and all its other fields agree.
// Its regular expressions see code with comments and the text of strings blanked, unless they say otherwise.
type pattern struct {
	in languages
	// on holds the triggers, parted by "|". Each is literal text that starts a word.
	on    string
	place place
	// before must match up to the trigger, on its line.
	before string
	// then must match from the end of the trigger.
	then string
	// thenText is like then, but sees the text as it was written.
	thenText string
	// argument must match the text of one argument of the call that the trigger names.
	argument string
	// unless must match nowhere in the text of the trigger's line.
	unless string
	when   func(*site) bool
	// is must match a node that starts on the trigger's line. The file is parsed only where all else agrees.
	is *node
	// among is like is, for what no structural rule can say.
	among func(*match.Index) []tree.Node
	// excused lowers the signal to a note.
	excused func(*site) bool
}

// A node is a structural rule, as a repository can write one.
type node = report.Match

// place is where a trigger has to stand.
type place int

const (
	inCode place = iota
	inString
	anywhere
)

func allChecks() []*check {
	var all []*check
	for _, table := range [][]check{
		textChecks, securityChecks, injectionChecks, failureChecks, testChecks,
		goChecks, pythonChecks, rubyChecks, scriptChecks, reactChecks, mobileChecks, cChecks, phpChecks, shellChecks,
	} {
		for i := range table {
			all = append(all, &table[i])
		}
	}
	return append(all, &scriptInjection, &credentialFile, &removedAssertion, &removedTest)
}

// maxRepeats keeps a rule that matches every line from overflowing the module's reply.
const maxRepeats = 20

// abridge keeps a file's first signals of each rule, and has the last of them count the rest.
func abridge(signals []report.Signal, limit int) []report.Signal {
	total, seen := countByRule(signals), map[string]int{}
	var kept []report.Signal
	for _, signal := range signals {
		seen[signal.RuleID]++
		if more := total[signal.RuleID] - limit; seen[signal.RuleID] == limit && more > 0 {
			signal.Message += andMore(more)
		}
		if seen[signal.RuleID] <= limit {
			kept = append(kept, signal)
		}
	}
	return kept
}

func andMore(count int) string { return fmt.Sprintf(" (and %d more in this file)", count) }

// counted finds what andMore put in a message.
const counted = ` \(and (\d+) more in this file\)( \(no fix: .*)?$`

// Relist abridges one rule's signals in a file anew, after the host has added or dropped some.
func (s Settings) Relist(signals []report.Signal) []report.Signal {
	for i := range signals {
		signals[i].Message = compiled(counted).ReplaceAllString(signals[i].Message, "")
	}
	return abridge(signals, s.limit())
}

// Unlisted is the count that andMore put in a signal's message, or else 0.
func Unlisted(signal report.Signal) (count int) {
	if found := compiled(counted).FindStringSubmatch(signal.Message); found != nil {
		count, _ = strconv.Atoi(found[1])
	}
	return count
}

func countByRule(signals []report.Signal) map[string]int {
	counts := map[string]int{}
	for _, signal := range signals {
		counts[signal.RuleID]++
	}
	return counts
}

func (c *check) appliesTo(file *report.File) bool {
	return c.scope != outsideTests && file.Test || c.scope != onlyTests && !file.Test
}

func (c *check) signal(file *report.File, side report.Side, line int) report.Signal {
	level := c.level
	if c.scope == milderInTests && file.Test {
		level = report.Warning
	}
	return report.Signal{RuleID: c.id, Level: level, Line: line, Side: side, Message: c.message}
}

func (p *pattern) matches(s *site) bool {
	return (p.before == "" || matches(`(?:`+p.before+`)$`, s.before())) &&
		(p.then == "" || s.consume(p.then, s.Code)) &&
		(p.thenText == "" || s.consume(p.thenText, s.Text)) &&
		(p.argument == "" || s.hasArgument(p.argument)) &&
		(p.unless == "" || !matches(p.unless, s.text(s.lineRange()))) &&
		(p.when == nil || p.when(s)) &&
		(p.is == nil && p.among == nil || s.find != nil && s.find(p, s.firstLine+s.line))
}
