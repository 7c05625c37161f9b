package syntax

import "strings"

const (
	// focusBytes is the size above which a file is parsed only near the lines of interest.
	focusBytes = 12 << 10
	// maxPreambleLines is how far above a block its signature, decorators and comment are sought.
	maxPreambleLines = 200
)

// distantBodies returns the insides of the blocks that hold none of the lines in focus, going by
// indentation. Parsing takes most of the time that packing does, and can pass over them.
// With testsOnly, only tests and suites are passed over, so that their helpers stay known.
func distantBodies(language string, lines Lines, focus Spans, testsOnly bool) Spans {
	var bodies Spans
	for head := 1; head < lines.Count(); head++ {
		line := strings.TrimSpace(lines.Line(head))
		if !opensBody(language, line) {
			continue
		}
		body, isClosed := bodyOf(language, lines, head)
		switch {
		case !isClosed || body.Len() == 0:
		case !focus.Overlaps(Span{declarationStart(lines, head), body.End + 1}):
			if !testsOnly || opensTest(line) {
				bodies, head = append(bodies, body), body.End
			}
		case language == "python" && !strings.HasPrefix(line, "class "), testsOnly && opensTest(line) && !IsSuite(strings.Fields(line)[0]) && language != "python":
			head = body.End // Only its last line ends a Python function, and a test is audited whole.
		}
	}
	return bodies
}

// declarationStart goes up from the line that opens a block to the blank line before its signature and decorators.
func declarationStart(lines Lines, head int) int {
	depth := Indent(lines.Line(head))
	inBrackets := false
	for start := head; start > max(0, head-maxPreambleLines); start-- {
		line := lines.Line(start)
		switch width := Indent(line); {
		case width == depth:
			inBrackets = strings.IndexByte(")]}>", line[width]) >= 0
		case width < depth && (width >= 0 || !inBrackets):
			return start + 1
		}
	}
	return head - maxPreambleLines
}

func opensBody(language, line string) bool {
	switch language {
	case "python":
		return strings.HasSuffix(line, ":") && hasPrefix(line, "def ", "async def ", "class ", ") -> ", "):")
	case "ruby":
		return strings.HasPrefix(line, "def ") || strings.HasSuffix(line, " do")
	}
	return strings.HasSuffix(line, "{") && !hasPrefix(line, "//", "*")
}

func opensTest(line string) bool {
	return hasPrefix(line, "it(", "it ", "test(", "describe(", "describe ", "context ", "def test", "async def test")
}

// bodyOf returns the lines that are indented under head, and whether the line after them ends the block.
func bodyOf(language string, lines Lines, head int) (body Span, isClosed bool) {
	body, depth := Span{head + 1, head}, Indent(lines.Line(head))
	longQuote, inString := "`", false
	if language == "python" {
		longQuote = `"""`
	}
	for next := head + 1; next <= lines.Count(); next++ {
		line, quoted := lines.Line(next), inString
		inString = inString != (strings.Count(line, longQuote)%2 == 1)
		switch width := Indent(line); {
		case width > depth, quoted:
			body.End = next
		case width < 0, language == "python" && line[width] == '#':
		case language == "python":
			return body, true
		default:
			return Span{head + 1, next - 1}, width == depth && hasPrefix(line[width:], "}", "end")
		}
	}
	return body, language == "python" && !inString
}

func hasPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
