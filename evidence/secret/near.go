package secret

import (
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

// These ways have only nearness or position to go by.

var nearWord = lazy.Regexp(`[^\s"'\x60|,;()\[\]{}<>=:]{8,}`)

// byNearness masks, on a line that names a secret, the words that look like one.
func (s *scan) byNearness(n name, rest string) bool {
	lead := s.lead(n.start)
	if n.demand != anyLiteral || !n.exact || isAny(n.text, "pass") || s.style != code && endsIn(lead, "$", "${") {
		return false
	}
	start, line := n.start-len(lead), lead+n.text+firstLine(rest)
	if !mayHoldValue(line, unlikeWords) {
		return false
	}
	for _, at := range nearWord().FindAllStringIndex(line, -1) {
		v := value{text: strings.Trim(line[at[0]:at[1]], `.*\`), start: start + at[0]}
		v.start += strings.Index(line[at[0]:], v.text)
		v.end = v.start + len(v.text)
		isQuoted := at[0] > 0 && at[1] < len(line) && strings.IndexByte("\"'`", line[at[1]]) >= 0 && line[at[0]-1] == line[at[1]]
		isQuoted = isQuoted || endsIn(line[:at[0]], "%q(", "q{", "[[")
		isLiteral := isQuoted || s.style != code || isInText(line[:at[0]])
		guess := name{text: n.text, demand: opaque}
		if n.isPassword && (isQuoted || s.style != code) && !strings.ContainsAny(v.text, "_-./") && strings.ContainsAny(v.text, "0123456789") {
			guess.demand = unlikeWords
		}
		if isLiteral && (v.end <= n.start || v.start >= n.end) && v.end < n.end+nearby-1 && !strings.ContainsAny(v.text, `\$%`) && !strings.HasPrefix(v.text, "/") {
			s.judge(guess, v, false)
		}
	}
	return false
}

// asParent masks the values in a section that is named for secrets, as under "secrets:", or in such a map in code.
func (s *scan) asParent(n name, rest string) bool {
	opening, isNamed := section, endsIn(n.text, "secrets", "credentials", "passwords", "api_keys", "apikeys", "api_tokens", "access_tokens")
	if s.style == code {
		opening = mapStart
	} else if endsIn(n.text, "tokens", "oauth") { // In code, these are a lexer's or a theme's.
		isNamed = true
	}
	if !isNamed || n.start < s.sectionEnd || !opening().MatchString(rest) {
		return false
	}
	end := n.end + len(opening().FindString(rest))
	for depth := indent(s.lead(n.start)); end < len(s.text); s.sectionEnd = end {
		found := entry().FindString(s.after(end))
		if found == "" || strings.Contains(found, "\n") && indent(found[strings.LastIndexByte(found, '\n')+1:]) <= depth {
			break
		}
		v, isQuoted := s.quoted(end + len(found))
		if !isQuoted {
			v = s.bare(end+len(found), "")
		}
		if isQuoted || s.style != code {
			s.judge(name{demand: unlikeWords}, v, true)
		}
		end = max(v.end, v.next, end+len(found))
	}
	return false
}

var (
	section  = lazy.Regexp(`^["']?: *\{?`)
	mapStart = lazy.Regexp(`^["']?(?::[^\n={()]{1,40})? *(?::?=|:) *(?:map\[string\]string)?\{`)
	entry    = lazy.Regexp(`^,?` + blank + `["']?[\w.@-]+["']?(?::| *=>) *`)
	// columns matches the rest of a table's heading, in an INSERT or at the top of a CSV file.
	columns = lazy.Regexp(`^["\x60\]]?(?:, *["\x60\[]?[\w ]+["\x60\]]?)*(\)\s*(?i:values)\s*\(|\r?\n)`)
	hashing = lazy.Regexp(`^(?i:md5|sha\d*|crypt|password)\(`)
	cell    = lazy.Regexp(`^\s*('(?:[^'\n]|'')*'|"(?:[^"\n]|"")*"|[^,()\n]*(?:\([^()\n]*\))?) *(,|\)\s*,\s*\(|\r?\n|)`)
)

// inColumn masks a table's column that is named for a secret.
func (s *scan) inColumn(n name, rest string) bool {
	lead := s.lead(n.start)
	isFirstLine := len(lead) == n.start && s.style == plain && strings.Contains(lead+firstLine(rest), ",")
	if n.demand != anyLiteral || !isFirstLine && !strings.Contains(strings.ToUpper(rest), "VALUES") {
		return false
	}
	heading := columns().FindStringSubmatch(rest)
	if heading == nil || heading[1][0] != ')' && !isFirstLine {
		return false
	}
	wanted, column := strings.Count(lead[strings.LastIndexByte(lead, '(')+1:], ","), 0
	for at := n.end + len(heading[0]); at < len(s.text); {
		found := cell().FindStringSubmatchIndex(s.text[at:min(len(s.text), at+reach)])
		text, next := strings.TrimRight(s.text[at+found[2]:at+found[3]], " \r"), s.text[at+found[4]:at+found[5]]
		if v, isQuoted := s.quoted(at + found[2] + len(hashing().FindString(text))); column == wanted && isQuoted {
			s.judge(name{text: n.text}, v, true)
		} else if column == wanted && isFirstLine {
			s.judge(name{text: n.text}, value{text: text, start: at + found[2], end: at + found[2] + len(text)}, true)
		}
		if column++; next != "," {
			column = 0
		}
		if at += found[1]; next == "" || !isFirstLine && strings.TrimSpace(next) == "" {
			break
		}
	}
	return true
}

var (
	tableRule = lazy.Regexp(`^[^\n]*\n *\|? *:?-{2,}`)
	tableCell = lazy.Regexp(`^[ *\x60]*([^\s\x60|]+?)[ *\x60]*$`)
)

// inTable masks the single words of a Markdown table that stand below a password's name, or beside it in a row of two.
func (s *scan) inTable(n name, rest string) bool {
	lead := s.lead(n.start)
	if !n.isPassword || !n.exact || !strings.HasPrefix(strings.TrimLeft(lead, " "), "|") || !strings.HasPrefix(strings.TrimLeft(rest, " *`"), "|") {
		return false
	}
	maskCell := func(at, column int) (cells, next int) {
		line, next := s.line(at)
		parts := strings.Split(line, "|")
		if column < len(parts)-1 {
			if found := tableCell().FindStringSubmatchIndex(parts[column]); found != nil && strings.Trim(parts[column], " :-") != "" {
				start := at + len(strings.Join(parts[:column], "|")) + 1
				s.judge(name{text: n.text}, value{text: parts[column][found[2]:found[3]], start: start + found[2], end: start + found[3]}, true)
			}
		}
		return len(parts) - 2, next
	}
	column := strings.Count(lead, "|")
	if !tableRule().MatchString(rest) {
		if column == 1 && strings.Count(firstLine(rest), "|") == 2 {
			maskCell(n.start-len(lead), 2)
		}
		return false
	}
	if n.start < s.tableEnd {
		return false
	}
	_, at := s.line(n.end)
	for cells := 1; cells > 0 && at < len(s.text); s.tableEnd = at {
		cells, at = maskCell(at, column)
	}
	return false
}

var (
	tupleLead = lazy.Regexp(`^\s*(?:(?:var|let|const|val|my|local) )?[(\[]?((?:[$\w.]+, *)*)\$?$`)
	tupleRest = lazy.Regexp(`^((?:, *[$\w.]+)*)[)\]]? *:?= *(?:(?:\w+\.)?(?:useState|createSignal)(?:<[^>\n]*>)?)?[(\[]?`)
	tupleItem = lazy.Regexp(`^(?:"[^"\n]*"|'[^'\n]*'|[^,()\n]*(?:\([^()\n]*\))?), *`)
)

// inTuple reads user, password = "a", "b", and [token, setToken] = useState("a").
func (s *scan) inTuple(n name, rest string) bool {
	if !strings.Contains(firstLine(rest), "=") || rest[0] != ',' && !endsIn(s.text[:n.start], ",", ", ", ", $") {
		return false
	}
	before, link := tupleLead().FindStringSubmatch(s.lead(n.start)), tupleRest().FindString(rest)
	if before == nil || link == "" {
		return false
	}
	at := n.end + len(link)
	for range strings.Count(before[1], ",") {
		item := tupleItem().FindString(s.after(at))
		if at += len(item); item == "" {
			return false
		}
	}
	v, isQuoted := s.quoted(at)
	if isQuoted {
		s.judge(n, v, true)
	}
	return isQuoted
}

var (
	branch = lazy.Regexp(`\s(?:\?|:|else)\s+["']`)
	// statement is a line, and those that carry its condition on.
	statement = lazy.Regexp(`^(?:.*(?:[=(?]| :)[ \t\r]*\n|.*\n\s*(?:[?:] |if [^:;{\n]*\n\s*else\b|else\b))*.*`)
)

// inChoice masks the branches of a condition whose result is a password.
func (s *scan) inChoice(n name, rest string) bool {
	if !n.isPassword || !n.exact || !strings.Contains(rest, "?") && !strings.Contains(rest, "else") {
		return false
	}
	line := statement().FindString(rest)
	if link := assignment().FindString(line); link == "" || strings.Contains(link, "==") || strings.Contains(link, "!") {
		return false
	}
	if !strings.Contains(line, "?") && !strings.Contains(line, "else") {
		return false
	}
	for _, at := range branch().FindAllStringIndex(line, -1) {
		if v, isQuoted := s.quoted(n.end + at[1] - 1); isQuoted && !strings.Contains(v.text, " ") {
			s.judge(n, v, false)
		}
	}
	return false
}
