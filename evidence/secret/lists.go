package secret

import (
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

// wholeString matches one on a single line, also with the escaped quotes of JSON in JSON.
var wholeString = lazy.Regexp(`^(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|\\+"[^"\n]*"|\\.)`)

// items parts the list whose bracket stands at open, however it is laid out, and returns where it ends.
// One that never closes runs to the end of the text.
func (s *scan) items(open int) (items []value, end int) {
	start, depth := open+1, 0
	for at := open; at < len(s.text); at++ {
		switch c := s.text[at]; {
		case c == '"' || c == '\'' || c == '\\':
			at += max(1, len(wholeString().FindString(s.text[at:]))) - 1
		case strings.HasPrefix(s.text[at:], "-- "):
			at += len(firstLine(s.text[at:]))
		case c == '(' || c == '[' || c == '{':
			depth++
		case depth > 1 && (c == ')' || c == ']' || c == '}'):
			depth--
		case depth == 1 && strings.IndexByte(",)]}", c) >= 0:
			if items, start = append(items, s.between(start, at)), at+1; c != ',' {
				return items, start
			}
		}
	}
	return items, len(s.text)
}

// takeString gives a name the first string from at to end.
func (s *scan) takeString(n name, at, end int) {
	if skip := strings.IndexAny(s.text[at:end], `"'\`); skip >= 0 {
		if v, isQuoted := s.quoted(at + skip); isQuoted && v.next <= end {
			s.take(n, v, false)
		}
	}
}

const sqlGap = `(?:\s|--.*\n)*`

var (
	statement = lazy.Regexp(`^(?i)(?:table(?: if not exists)?|into)\s+[^\s(]*?(\w+)[\\"\x60\]]*(?:\s*\(|\s+(values?)\s*\()`)
	column    = lazy.Regexp(`^` + sqlGap + `\W*(\w+)`)
	nextRow   = lazy.Regexp(`^(?:[\s"'+\\]|--.*\n)*(?:(?i:values?)|,)(?:[\s"'+\\]|--.*\n)*\(`)
)

// table masks the cells that an INSERT puts in a secret's column, which it lists itself or the file's CREATE TABLE does.
func (s *scan) table(at int) {
	if at < s.listEnd || !strings.Contains(s.after(at), "(") {
		return
	}
	found := statement().FindStringSubmatch(s.after(at))
	if found == nil {
		return
	}
	table, hasColumns := strings.ToLower(found[1]), found[2] == ""
	items, end := s.items(at + len(found[0]) - 1)
	columns := s.columns[table]
	if hasColumns {
		columns, items = secretColumns(items), nil
	}
	if isAny(found[0][:len("table")], "table") && columns != nil {
		if s.columns == nil {
			s.columns = map[string]map[int]name{}
		}
		s.columns[table] = columns
	}
	for s.listEnd = end; columns != nil; items, s.listEnd = s.items(s.listEnd - 1) {
		for i, cell := range items {
			if n, isSecret := columns[i]; isSecret {
				s.takeString(n, cell.start, cell.end)
			}
		}
		link := nextRow().FindString(s.after(s.listEnd))
		if s.listEnd += len(link); link == "" {
			return
		}
	}
}

// secretColumns has their names by their place, or is nil.
func secretColumns(items []value) (columns map[int]name) {
	for i, item := range items {
		if found := column().FindStringSubmatch(item.text); found != nil && (nameOf(found[1]).owns || nameOf(found[1]).force == sure) {
			if columns == nil {
				columns = map[int]name{}
			}
			columns[i] = nameOf(found[1])
		}
	}
	return columns
}
