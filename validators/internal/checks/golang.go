package checks

import (
	"strings"

	"github.com/qa-orch/qa-orch/sdk/report"
)

var goChecks = []check{
	{
		id: "go-defer-before-check", level: report.Warning,
		message: "The cleanup is deferred before the error is checked, so it runs on a nil value. Check the error first.",
		patterns: []pattern{{in: golang, on: "defer ", then: `\w+\..*\n\s*if err != nil`, is: &node{
			Kind: "defer_statement", Has: &node{Kind: "selector_expression", Has: &node{Kind: "identifier", Pattern: "$VALUE"}},
			Follows: &node{StopBy: "neighbor", Any: []node{{Pattern: "$VALUE, err := $_"}, {Pattern: "$VALUE, err = $_"}}},
		}}},
	},
	{
		id: "go-defer-in-loop", level: report.Warning, scope: outsideTests,
		message:  "This runs when the function returns, not when the iteration ends. Move the body into a function.",
		patterns: []pattern{{in: golang, on: "defer ", when: defersInLoop}},
	},
	{
		id: "go-deferred-clock", level: report.Warning,
		message:  "The arguments of a deferred call are evaluated at once, so this measures nothing. Wrap the call in a func.",
		patterns: []pattern{{in: golang, on: "time.Since(", before: `^\s*defer [\w.]+\(.*`, unless: `\bfunc\(`}},
	},
	{
		id: "go-lock-mismatch", level: report.Warning,
		message:  "The deferred call does not release the lock that was taken, so this deadlocks or crashes.",
		patterns: []pattern{{in: golang, on: "Lock()|RLock()", when: defersWrongUnlock}},
	},
	{
		id: "go-lost-cancel", level: report.Warning, scope: outsideTests,
		message:  "The cancel function is discarded, so the context leaks until its parent ends. Keep it and defer it.",
		patterns: []pattern{{in: golang, on: "context.WithCancel(|context.WithTimeout(|context.WithDeadline(", before: `, _ :?= `}},
	},
	{
		id: "go-waitgroup-race", level: report.Warning,
		message:  "Add runs inside the goroutine, so Wait can return before it. Call Add before the go statement.",
		patterns: []pattern{{in: golang, on: "go func(", then: `[^{\n]*\{\s*(defer [\w.]+\.Done\(\)\s*)?[\w.]*(wg|WG|Wg|[wW]aitGroup)\.Add\(1\)`}},
	},
	{
		id: "go-inverted-error-check", level: report.Warning,
		message:  "The error is returned only when it is nil. The condition is probably meant to be !=.",
		patterns: []pattern{{in: golang, on: "err == nil {", before: `(if|;) `, then: `\s*return (nil, err|(.*, )?fmt\.Errorf\(.*, err\))\s*\}`}},
	},
	{
		id: "go-missing-return", level: report.Warning, scope: outsideTests,
		message:  "The handler carries on after it has written an error. Return here.",
		patterns: []pattern{{in: golang, on: "http.Error(", when: carriesOn}},
	},
	{
		id: "go-time-layout", level: report.Warning,
		message:  "This layout does not give year, month and day. Go spells that 2006-01-02.",
		patterns: []pattern{{in: golang, on: `Format("|time.Parse("`, thenText: `(?i:yyyy-mm-dd)|2006-02-01|%Y`}},
	},
	{
		id: "go-bare-duration", level: report.Warning, scope: outsideTests,
		message: "A bare number is a duration in nanoseconds. Multiply it by a unit such as time.Second.",
		patterns: []pattern{
			{in: golang, on: "time.Sleep(|time.After(|time.NewTicker(|time.NewTimer(|time.Tick(", then: `[1-9]\d{0,4}\)`},
			{in: golang, on: "context.WithTimeout(", argument: `^[1-9]\d{0,4}$`},
		},
	},
}

// defersInLoop keeps to what holds a file, a lock or a transaction.
func defersInLoop(s *site) bool {
	return strings.HasPrefix(s.parent(), "for ") && matches(`^[\w.]+\.(Close|Unlock|RUnlock|Rollback)\(\)`, s.after()) && isUnexplained(s)
}

func defersWrongUnlock(s *site) bool {
	deferred, found := strings.CutPrefix(strings.TrimSpace(s.codeLine(s.line+1)), "defer "+strings.TrimSpace(s.before()))
	if !found {
		return false
	}
	s.extent = s.starts[s.line+2]
	release := strings.Replace(s.Text[s.start:s.end], "Lock", "Unlock", 1)
	return deferred != release && (deferred == "Lock()" || deferred == "RLock()" || deferred == "Unlock()" || deferred == "RUnlock()")
}

// carriesOn matches a call that ends an if block, after which the function has more to do.
func carriesOn(s *site) bool {
	rest := s.codeFrom(s.operandEnd(s.end, ""))
	return strings.HasPrefix(s.parent(), "if ") && matches(`^\)\s*\}[ \t]*\n\s*\w`, rest) && !matches(`^\)\s*\}\s*(return|case|default)\b`, rest)
}
