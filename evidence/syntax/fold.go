package syntax

import (
	"slices"
	"strings"
)

const (
	// foldBytes is the size up to which a file is parsed to its last line, so that any broken syntax is told.
	foldBytes = 2 << 10
	// maxFoldLines leaves room for a signature within longFunction.
	maxFoldLines = 120
)

// folds says whether the parser may pass over any bodies of a text.
func (o Options) folds(text string) bool {
	return len(o.Focus) > 0 && len(text) > foldBytes && (!o.Tests || o.Routine != nil)
}

// foldsBody says whether it may then pass over this one.
func (o Options) foldsBody(body string) bool { return !o.Tests || o.Routine(body) }

// foldedBodies returns the bodies of short functions, outside the skipped lines. Such a function is shown
// whole and holds no symbols, so an outline is the same whether or not the parser reads its body.
func foldedBodies(language string, lines Lines, skipped Spans, options Options) Spans {
	if options.Tests && language == "ruby" { // An empty Ruby block has no body to compare.
		return nil
	}
	var bodies Spans
	for head := 1; head < lines.Count(); head++ {
		if len(skipped) > 0 && skipped[0].Start <= head+1 {
			head, skipped = skipped[0].End, skipped[1:]
			continue
		}
		if !opensFunction(language, lines, head) {
			continue
		}
		body, isClosed := bodyOf(language, lines, head)
		if !isClosed || body.Len() == 0 || skipped.Overlaps(body) || body.Len() > maxFoldLines && mayDeclare(language, lines.Text(body)) {
			continue
		}
		if options.foldsBody(lines.Text(body)) {
			bodies = append(bodies, body)
		}
		head = body.End
	}
	return bodies
}

// blankGoBodies folds Go functions, of any length: it returns the text with their bodies turned into spaces.
// It takes only a body that is plainly one: indented throughout, with no raw string or comment left open.
func blankGoBodies(text string, options Options) []byte {
	source, lines := []byte(text), NewLines(text)
	for head := 1; head < lines.Count(); head++ {
		if line := lines.Line(head); !strings.HasPrefix(line, "func ") || !opensBody("go", strings.TrimSpace(line)) || strings.Contains(line, "//") {
			continue
		}
		end := head + 1
		for end < lines.Count() && strings.IndexByte("\t \r\n", text[lines.Offset(end)]) >= 0 {
			end++
		}
		from, to := lines.Offset(head+1), lines.Offset(end)
		body := text[from:to]
		if strings.TrimSpace(lines.Line(end)) != "}" || strings.Count(body, "`")%2 == 1 || strings.Contains(body, "/*") || strings.Contains(body, "*/") ||
			!options.foldsBody(body) {
			continue
		}
		for i, c := range source[from:to] {
			if c != '\n' {
				source[from+i] = ' '
			}
		}
		head = end
	}
	return source
}

// mayDeclare says whether a long function's body may hold symbols of its own. Only Python needs a keyword for each.
func mayDeclare(language, body string) bool {
	return language != "python" || strings.Contains(body, "def ") || strings.Contains(body, "class ")
}

// opensFunction says whether a line plainly ends a function's signature.
func opensFunction(language string, lines Lines, head int) bool {
	last := strings.TrimSpace(lines.Line(head))
	if !opensBody(language, last) {
		return false
	}
	first, depth := last, Indent(lines.Line(head))
	for start := head - 1; start > max(0, head-maxPreambleLines) && hasPrefix(first, ")", "}", "]", ">"); start-- {
		if Indent(lines.Line(start)) == depth {
			first = strings.TrimSpace(lines.Line(start))
		}
	}
	if language == "python" || language == "ruby" {
		return hasPrefix(first, "def ", "async def ")
	}
	before, isBlock := strings.CutSuffix(last, " {")
	if !isBlock || !strings.Contains(before, ")") || strings.ContainsAny(before[len(before)-1:], ",=:?|&") || IsSuite(strings.Fields(first)[0]) {
		return false
	}
	for _, word := range DialectOf(language).Words(first) {
		if slices.Contains(otherBlocks, word) {
			return false
		}
	}
	return true
}

// otherBlocks are the keywords of blocks that may have brackets in their heads, and are no functions.
var otherBlocks = []string{
	"class", "interface", "record", "enum", "struct", "trait", "impl", "namespace", "describe", "new",
	"if", "else", "for", "while", "switch", "case", "match", "try", "catch", "return",
}
