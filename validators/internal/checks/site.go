package checks

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/sdk/lex"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// A pattern looks no further than this from its trigger, so that time grows only with the input.
const (
	nearBytes = 400
	farBytes  = 4000
	farLines  = 200
)

// A finder says whether a match starts on a line of the new file.
type finder func(p *pattern, line int) bool

// A site is one occurrence of a trigger.
type site struct {
	*excerpt
	file     *report.File
	language languages
	find     finder
	line     int
	// start and end enclose the trigger.
	start, end int
	// extent is the end of the match so far. It counts if the change wrote any line of it.
	extent int
	// detail is added to the check's message.
	detail string
	// mentions counts those of variables that have been read for it, and judged the expressions.
	mentions, judged int
	sink             sink
}

// lineRange is the part of the trigger's line that is near it.
func (s *site) lineRange() lex.Range {
	return lex.Range{Start: max(s.starts[s.line], s.start-nearBytes), End: min(s.starts[s.line+1]-1, s.end+nearBytes)}
}

// before is the code on the line before the trigger.
func (s *site) before() string { return s.Code[s.lineRange().Start:s.start] }

// after is the code that follows the trigger, over several lines.
func (s *site) after() string { return s.codeFrom(s.end) }

func (s *site) codeFrom(offset int) string { return s.Code[offset:min(offset+nearBytes, len(s.Code))] }

// consume extends the match over the expression, if the view holds it right after the trigger.
func (s *site) consume(expression, view string) bool {
	found := compiled(`^(?m:` + expression + `)`).FindStringIndex(view[s.end:min(s.end+nearBytes, len(view))])
	if found != nil {
		s.extent = max(s.extent, s.end+found[1])
	}
	return found != nil
}

// operandEnd is the offset of the first stop byte outside brackets, or of the bracket that closes the enclosing ones.
func (s *site) operandEnd(from int, stops string) int {
	limit, depth := min(s.start+farBytes, len(s.Code)), 0
	for i := from; i < limit; i++ {
		switch c := s.Code[i]; {
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			if depth--; depth < 0 {
				return i
			}
		case depth == 0 && strings.IndexByte(stops, c) >= 0:
			return i
		}
	}
	return max(from, limit)
}

// skipSpace is the offset of the next code.
func (s *site) skipSpace(offset int) int {
	rest := s.codeFrom(offset)
	return offset + len(rest) - len(strings.TrimLeft(rest, " \t\n"))
}

// arguments are those of the call whose name, with or without its bracket, is the trigger.
func (s *site) arguments() []lex.Range {
	at, stops := s.end, ","
	switch {
	case s.Code[at-1] == '(' || s.Code[at-1] == '[':
	case s.Code[at] == '(':
		at++
	case s.Code[at] == ' ' && s.language == ruby:
		stops = ",\n"
	default:
		return nil
	}
	var arguments []lex.Range
	for {
		start := s.skipSpace(at)
		end := s.operandEnd(start, stops)
		if end > start {
			arguments = append(arguments, s.trimmed(start, end))
		}
		if end == len(s.Code) || s.Code[end] != ',' || end >= s.start+farBytes {
			s.extent = max(s.extent, end)
			return arguments
		}
		at = end + 1
	}
}

// hasArgument says whether the text of any argument of the call matches.
func (s *site) hasArgument(expression string) bool {
	return slices.ContainsFunc(s.arguments(), func(r lex.Range) bool {
		return matches(expression, s.Text[r.Start:min(r.End, r.Start+nearBytes)])
	})
}

// parents yields the code of the lines that open the blocks around the trigger, innermost
// first. It goes by indentation, which holds in a hunk where brackets do not balance.
func (s *site) parents() iter.Seq[string] {
	return func(yield func(string) bool) {
		depth := indentation(s.codeLine(s.line))
		for line := s.line - 1; line >= max(s.line-farLines, 0) && depth > 0; line-- {
			code := s.codeLine(line)
			if indentation(code) >= depth || !isStatement(code) {
				continue
			}
			statement := strings.TrimSpace(code)
			// The tail of a wrapped header stands as deep as its head.
			if !strings.HasPrefix(statement, ")") {
				depth = indentation(code)
			}
			if !yield(statement) {
				return
			}
		}
	}
}

// parent is the innermost of the parents that starts with one of the prefixes, or with anything if none is given.
func (s *site) parent(prefixes ...string) string {
	for statement := range s.parents() {
		if len(prefixes) == 0 || hasPrefix(statement, prefixes...) {
			return statement
		}
	}
	return ""
}

// block is the lines indented under the trigger's line.
func (s *site) block() lex.Range {
	depth := indentation(s.codeLine(s.line))
	body := lex.Range{Start: s.starts[s.line+1], End: s.starts[s.line+1]}
	for line := s.line + 1; line < len(s.states) && s.starts[line+1] < s.start+farBytes; line++ {
		if code := s.codeLine(line); isStatement(code) && indentation(code) <= depth {
			break
		}
		body.End = s.starts[line+1]
	}
	return body
}

// hasComment says whether the author wrote a comment in the range.
func (s *site) hasComment(r lex.Range) bool {
	for i := r.Start; i < r.End; i++ {
		if s.Code[i] == ' ' && s.Text[i] > ' ' {
			return true
		}
	}
	return false
}

// isAcknowledged says whether the line tells another linter that it is meant.
func (s *site) isAcknowledged() bool {
	return contains(s.textLine(s.line), "nosec", "noqa: ", "nolint", "NOSONAR", "eslint-disable", "rubocop:disable", "pylint: disable") ||
		contains(s.textLine(s.line-1), "eslint-disable-next-line", "biome-ignore")
}

func indentation(line string) int {
	n := 0
	for n < min(len(line), nearBytes) && (line[n] == ' ' || line[n] == '\t') {
		n++
	}
	return n
}

// isStatement is false for a blank line and for the later lines of a string.
func isStatement(code string) bool {
	n := indentation(code)
	return n < len(code) && (n > 0 || !hasPrefix(code, string(lex.Filler), `"`, "'", "`"))
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func hasSuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

func contains(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// expressions holds the tables' regular expressions, each compiled when a trigger first needs it.
var expressions sync.Map

func compiled(expression string) *regexp.Regexp {
	cached, found := expressions.Load(expression)
	if !found {
		cached, _ = expressions.LoadOrStore(expression, regexp.MustCompile(expression))
	}
	return cached.(*regexp.Regexp)
}

func matches(expression, text string) bool { return compiled(expression).MatchString(text) }
