package secret

import (
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

var (
	insertHeading = lazy.Regexp(`^["\x60\]]?(?:,\s*["\x60\[]?\w+["\x60\]]?)*\s*\)\s*(?i:values)\s*\(`)
	rowHeading    = lazy.Regexp(`^"?[\w .-]+"?(?:[,;\t]"?[\w .-]+"?)+\r?$`)
	hashing       = lazy.Regexp(`^(?i:md5|sha\d*|crypt|password)\(`)
)

// inColumn masks a column that is named for a secret: in an INSERT, a CSV file, or a table drawn with bars.
func (s *scan) inColumn(n name) bool {
	lead, rest := s.lead(n.start), s.after(n.end)
	if n.demand != anyLiteral || rest == "" || strings.IndexByte(",;\t\r\n\"`]) *|", rest[0]) < 0 || n.start < s.tableEnd {
		return false
	}
	_, below := s.line(n.end)
	switch line := s.text[n.start-len(lead) : n.end+len(firstLine(rest))]; {
	case strings.HasPrefix(strings.TrimLeft(lead, " \t"), "|") && strings.HasPrefix(strings.TrimLeft(rest, " *`"), "|"):
		column := strings.Count(lead, "|")
		if !strings.HasPrefix(strings.TrimLeft(s.after(below), " |:"), "--") && column == 1 { // A row that names its value.
			s.cells(n, n.start-len(lead), below, 2, '|')
		}
		if above := s.lead(max(0, n.start-len(lead)-1)); !strings.Contains(above, "|") && strings.Count(line, "|") > 2 {
			end := below
			for strings.HasPrefix(strings.TrimLeft(s.after(end), " \t"), "|") {
				_, end = s.line(end)
			}
			s.cells(n, below, end, column, '|')
		}
	case len(lead) == n.start && s.style == plain && rest[0] != ' ' && rowHeading().MatchString(strings.TrimPrefix(line, "\ufeff")):
		separator := line[strings.IndexAny(line, ",;\t")]
		s.cells(n, below, len(s.text), strings.Count(lead, string(separator)), separator)
	case strings.Contains(rest, "VALUES") || strings.Contains(rest, "values"):
		heading, before := insertHeading().FindString(rest), s.text[max(0, n.start-nearby):n.start]
		if heading == "" {
			return false
		}
		s.rows(n, n.end+len(heading), strings.Count(before[strings.LastIndexByte(before, '(')+1:], ","))
	default:
		return false
	}
	return true
}

// cells masks one column of the lines from at to end.
func (s *scan) cells(n name, at, end, wanted int, separator byte) {
	for column := 0; at < end; at++ {
		start := s.runEnd(at, func(c byte) bool { return c == ' ' || c == '*' && separator == '|' })
		v, isQuoted := s.quoted(start)
		at = s.runEnd(max(start, v.next), func(c byte) bool { return c != separator && c != '\n' })
		if !isQuoted {
			text := strings.TrimRight(s.text[start:at], " *\r")
			v = value{text: text, start: start, end: start + len(text)}
		}
		if column == wanted && (separator != '|' || !strings.Contains(v.text, " ") && strings.Trim(v.text, ":-") != "") {
			s.judge(name{text: n.text}, v, true)
		}
		if column++; at < end && s.text[at] == '\n' {
			column = 0
		}
	}
	if separator != '|' {
		s.tableEnd = end
	}
}

// rows masks one column of the rows of an INSERT. The first one's bracket is open.
func (s *scan) rows(n name, at, wanted int) {
	for column, depth := 0, 1; at < len(s.text); at++ {
		if v, isQuoted := s.quoted(at); isQuoted && depth > 0 {
			if at = v.next - 1; column == wanted && (depth == 1 || hashing().MatchString(s.text[s.runStart(v.start-2, isAlphanumeric):v.start])) {
				s.judge(name{text: n.text}, v, true)
			}
			continue
		}
		switch c := s.text[at]; {
		case c == '(':
			depth++
		case c == ')' && depth > 0:
			depth--
		case c == ',' && depth <= 1:
			column = (column + 1) * depth
		case c == ';' || depth == 0 && c > ' ':
			return
		}
		s.tableEnd = at
	}
}
