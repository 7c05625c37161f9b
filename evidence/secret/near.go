package secret

import (
	"cmp"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

// textMarks are what a line of code has if it has a string or a comment.
const textMarks, quotes = "\"'`#/*%~{", "\"'`"

// linesNear is how many lines below a name, or below its last find, still belong to it.
const linesNear = 6

// near masks each value that is odd enough for the name's force: on its line, and on the lines that hang from that.
// It knows no syntax, so a value may stand on either side of the name, in any call, command or sentence.
func (s *scan) near(n name) {
	if n.end <= s.read[n.force] {
		return
	}
	start := max(n.start-len(s.lead(n.start)), s.read[n.force])
	if end := n.end + nearby*int(n.force); end < len(s.text) && !strings.Contains(s.text[n.end:end], "\n") { // A long line is about many things.
		s.read[n.force] = s.values(n, start, end)
		return
	}
	if above := s.lead(max(0, start-1)); n.force == sure && s.style == code && start > 0 && isAnnotation(above) {
		s.values(name{text: n.text, start: -1, end: -1, force: likely}, start-1-len(above), start-1)
	}
	head, at := s.line(start)
	s.values(n, start, start+len(head))
	s.read[n.force] = at
	if at > s.readBelow[n.force] && (s.style != code || n.force == sure || opensList(head) || n.opensHeredoc(head)) {
		s.below(n, head, at, s.isHeading(start, head, at))
	}
}

var answer = lazy.Regexp(`\b(?:send(?:line|ln)?|write|inputText:)[ (]+(?:-[-sh] )*`)

// answered masks what a script sends once it has waited for a password's prompt, whatever it does in between.
func (s *scan) answered(n name) {
	lead := s.lead(n.start)
	waits := strings.Contains(lead, "xpect") || strings.Contains(lead, "until") || strings.Contains(lead, "tapOn")
	if !n.isPassword || !waits || s.style == code && openQuote(lead) == 0 {
		return
	}
	rest, _, _ := strings.Cut(s.after(n.end), "expect")
	if found := answer().FindStringIndex(rest); found != nil {
		if v, isQuoted := s.quoted(n.end + found[1]); isQuoted {
			s.take(aPassword, v, false)
		}
	}
}

var isSensitive = lazy.Regexp(`^(?i)\w+"? *[:=] *["']?true\b`)

// flagged makes a secret's name of what a block that is marked as sensitive hangs from, as a variable of Terraform's may be.
func (s *scan) flagged(at int) {
	if strings.Trim(s.lead(at), " \t\"") != "" || !isSensitive().MatchString(s.after(at)) {
		return
	}
	from := max(0, at-2*nearby)
	if head := strings.LastIndex(s.text[from:at], s.headOf(at)); head >= 0 {
		s.near(name{start: from + head, end: from + head + 1, force: sure})
	}
}

// isAnnotation knows a line that is about the one below it.
func isAnnotation(line string) bool {
	return strings.IndexAny(strings.TrimLeft(line, " \t#"), "[@") == 0
}

func (s *scan) below(n name, head string, at int, isTable bool) {
	n.start, n.end = -1, -1
	if s.style == code && (isTable || n.opensHeredoc(head)) { // Cells and heredocs have no quotes.
		s.style = plain
		defer func() { s.style = code }()
	}
	// A block of settings or a literal collection may have any number of entries, which share an indent.
	isBlock, entries := n.force == sure && (!s.hasSentences() || endsIn(head, "= {", "= [", ": {", ": [")), 0
	for above, left := head, linesNear; left > 0 && at < len(s.text); {
		line, next := s.line(at)
		if text, count := strings.TrimLeft(line, " \t"), len(s.found); text != "" && !strings.HasPrefix(text, "```") {
			if isTable = isTable && isRow(text); !isTable && !s.hangsFrom(n, head, above, line) {
				return
			}
			s.values(n, at, at+len(line))
			entries = cmp.Or(entries, indent(line))
			isEntry := isBlock && (indent(line) == entries && entries > indent(head) || strings.HasPrefix(head, "["))
			if above, left = line, left-1; len(s.found) > count || isTable || isEntry {
				left = linesNear
			}
		}
		at, s.readBelow[n.force] = next, at
	}
}

var (
	ruler         = lazy.Regexp(`^[ \t]*(?:\|?[ :]*---|===)`)
	columns       = lazy.Regexp(`^\x{feff}?"?[\pL\w #()/.-]+"?(?:[,;\t|]"?[\pL\w #()/.-]+"?)+$|^[ \t]*\|.*\|$`)
	aligned       = lazy.Regexp(`^ *[A-Z][\w -]*(?:(?:  +|\t)[A-Z][\w -]*)+$`)
	passwordInput = lazy.Regexp(`^[ \t]+\w+=["']password["'],?$`)
	heredoc       = lazy.Regexp(`<<[-~]?["']?[A-Z]\w*["']?(?:\.\w+|[,;)])*$|= ?(?:<<[-~]?\w+|\[\[|r#*"|"""|''')$`)
	sectionHead   = lazy.Regexp(`^\[[\w. -]+\]$|<<[-~]? ?["']?[A-Z]+\b|(?:"""|'''|\x60)$`)
)

// opensHeredoc knows a line that gives the name the raw text below it.
func (n name) opensHeredoc(line string) bool { return n.owns && heredoc().MatchString(line) }

// isHeading knows the first row of a table.
func (s *scan) isHeading(start int, line string, below int) bool {
	if opensDump(line) || strings.Contains(line, "</th>") && (s.style != code || endsIn(s.file, ".html", ".htm")) {
		return true
	}
	isFirst := start == 0 || strings.Contains(line, "|") && (ruler().MatchString(s.after(below)) || !strings.Contains(s.lead(start-1), "|"))
	return s.style != code && isFirst && columns().MatchString(line) || s.isProse && aligned().MatchString(line)
}

// opensDump knows the statement under which PostgreSQL writes a table's rows.
func opensDump(line string) bool { return endsIn(line, " from stdin;") }

func isRow(text string) bool {
	isMarkup := strings.HasPrefix(text, "<") && !strings.HasPrefix(text, "</table")
	return strings.ContainsAny(text, "|,;\t") || strings.Contains(text, "  ") || isMarkup || ruler().MatchString(text)
}

// hangsFrom says whether a line goes on with what head began.
func (s *scan) hangsFrom(n name, head, above, line string) bool {
	text := strings.TrimLeft(line, " \t")
	if indent(line) > indent(head) || endsIn(above, "=", "+", `\`, "(", "[") || above == head && n.opensHeredoc(head) {
		return true
	}
	isUnionMember := s.style == code && strings.HasPrefix(text, "| ") && strings.HasPrefix(strings.TrimLeft(head, " \t"), "| ")
	if n.force < sure || isUnionMember || indent(line) < indent(head) && text[0] != ')' {
		return false
	}
	followsFlag := strings.HasPrefix(n.text, "--") && (endsIn(above, ",") || above == head)
	isNextItem := endsIn(above, ",") && !strings.ContainsAny(line, ":=")
	isUnderTitle := s.style != code && above == head && (head[0] == '#' || endsIn(head, ":")) && (s.style != settings || text[0] == '-')
	isRole := s.isProse && text[0] == ':' && !strings.HasPrefix(text, ": ") // As in :ref:, with which each row of a table may start.
	isSibling := indent(line) == indent(head) && passwordInput().MatchString(head)
	return isSibling || followsFlag || isNextItem || isUnderTitle || isContinuation(text) && !isRole || s.isLoneValue(text) || isInSection(head, text)
}

// isLoneValue knows a line that is one word or one string, as under a heading.
func (s *scan) isLoneValue(text string) bool {
	isString := isQuote(text[0]) && strings.IndexByte(text[1:], text[0]) == len(strings.TrimRight(text, ";)"))-2
	return isString || s.style != code && !strings.ContainsAny(text, " =:(<")
}

// isInSection knows a line of the INI section, or a word of the long string, that head opens.
func isInSection(head, text string) bool {
	return text[0] != '[' && strings.ContainsAny(head, "[<\"'`") && sectionHead().MatchString(head) && (head[0] == '[' || !strings.Contains(text, " "))
}

// isContinuation knows the start of a line that cannot stand alone, or that gives a value.
func isContinuation(text string) bool {
	start := strings.TrimLeft(text, `"<`)
	first := start[:runLength(start, func(c byte) bool { return isNameByte(c) || c == '.' })]
	givesValue := endsIn(first, "value", "values", "default", "send", "sendline") || text[0] == '<' && (first == "string" || strings.Contains(text, `value">`))
	return givesValue || strings.IndexByte(".?:+|)(", text[0]) >= 0 || text == "{" ||
		strings.HasPrefix(text, "case ") || strings.HasPrefix(text, "#el")
}

// hasLiteralNear says whether a line of code has a quote, gives its name a number, or goes on to a line that may.
func (s *scan) hasLiteralNear(at int) bool {
	line := s.text[at-len(s.lead(at)) : at+len(firstLine(s.after(at)))]
	return strings.ContainsAny(line, quotes) || countDigits(line) >= shortestValue && givenNumber().MatchString(s.after(s.runEnd(at, isNameByte))) ||
		opensList(line) || opensDump(line) || strings.Contains(line, ": ") && strings.Contains(line, " / ")
}

// opensList tells a statement that goes on from a function's head, whose body is about more than its name.
func opensList(line string) bool {
	line = strings.TrimRight(line, " \r")
	return line != "" && strings.IndexByte(`([,\={`, line[len(line)-1]) >= 0 && !strings.HasSuffix(line, ") {") && !isComment(line)
}

// hasTextNear is a quick test of whether code has any string, comment or setting from a line on.
func (s *scan) hasTextNear(at int) bool {
	lead, rest := s.lead(at), firstLine(s.after(at))
	return !endsIn(rest, ";") || endsIn(rest, "&quot;", "&apos;") || strings.ContainsAny(lead, textMarks) || strings.ContainsAny(rest, textMarks) || dollars().MatchString(rest[runLength(rest, isNameByte):])
}
