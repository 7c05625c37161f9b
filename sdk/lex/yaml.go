package lex

import (
	"slices"
	"strings"
)

// Keys say what YAML's values are, by how their keys end.
type Keys struct {
	// Commands are given to a shell, however they are quoted.
	Commands []string
	// Prose is text, also in a block. Any other block may be a script.
	Prose []string
}

// Command is a YAML value that is run.
type Command struct {
	Range
	// Key is its own, or that of the list that holds it.
	Key string
}

func endsInAny(key string, endings []string) bool {
	key = strings.ToLower(key)
	return !strings.Contains(key, " ") && slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(key, ending) })
}

// An owner is a key or a list's dash, which owns the lines that are indented further.
type owner struct {
	column int
	key    string
}

// document reads YAML, one value at a time.
func (l *lexer) document() {
	owners := []owner{{column: -2}}
	for line := 0; line < len(l.text); line++ {
		start := l.skip(line, " \t\r\ufeff")
		if start == l.lineEnd(start) || l.text[start] == '#' {
			line = l.codeUntil(start, l.lineEnd(start))
			continue
		}
		i, column := start, start-line
		if l.isMark(i, '-') { // A list may stand as deep as its key.
			column++
		}
		for owners[len(owners)-1].column >= column {
			owners = owners[:len(owners)-1]
		}
		own := owner{start - line, owners[len(owners)-1].key}
		for ; l.isMark(i, '-'); i = l.skip(i+1, " \t\r") {
			own.column = i - line
		}
		if colon := l.keyEnd(i, l.lineEnd(i)); colon > i {
			own = owner{i - line, strings.Trim(l.text[i:colon], `"' `)}
			owners = append(owners, own)
			i = l.codeUntil(i, colon) + 1
		}
		line = l.value(i, own, i > start)
	}
}

// skip is the offset of the next byte that is not in the set.
func (l *lexer) skip(i int, set string) int {
	return len(l.text) - len(strings.TrimLeft(l.text[i:], set))
}

// isMark says whether the mark stands at i with a space after it, as a dash and a colon must.
func (l *lexer) isMark(i int, mark byte) bool {
	return i < len(l.text) && l.text[i] == mark && (i+1 == len(l.text) || isSpace(l.text[i+1]))
}

// keyEnd is the offset of the colon after the key that starts at i, or else i.
func (l *lexer) keyEnd(i, end int) int {
	from := i
	if i < end && (l.text[i] == '"' || l.text[i] == '\'') {
		from = i + 1 + strings.IndexByte(l.text[i+1:end], l.text[i]) + 1
		end = min(end, from+1)
	}
	for at := from; at < end && strings.IndexByte(`"#{`, l.text[at]) < 0 && l.text[i] != '['; at++ {
		if l.isMark(at, ':') {
			return at
		}
	}
	return i
}

// value reads from after a key or a dash, or else from the start of a line, to the end of the value's last line.
func (l *lexer) value(i int, own owner, isIntroduced bool) int {
	end := l.lineEnd(i)
	for i = l.skip(i, " \t\r"); i < end && (l.text[i] == '&' || l.text[i] == '!'); i = l.skip(i, " \t\r") { // An anchor or a tag.
		for i < end && !isSpace(l.text[i]) {
			i++
		}
	}
	switch after := l.skip(min(i+1, end), "+-123456789 \t\r"); {
	case i == end || l.text[i] == '#':
		return l.codeUntil(i, end)
	case (l.text[i] == '|' || l.text[i] == '>') && (after == end || l.text[after] == '#') && (isIntroduced || !l.fragment):
		if !isIntroduced {
			own.column--
		}
		return l.block(l.codeUntil(i, end), l.indented(end, own.column, false), own.key)
	case strings.IndexByte(`"'[{`, l.text[i]) >= 0 && !strings.HasPrefix(l.text[i:], "{{") && !strings.HasPrefix(l.text[i:], "{%"):
		return l.flow(i, l.indented(end, own.column, false), own.key)
	case isIntroduced:
		end = l.indented(end, own.column, true)
	}
	return l.plain(i, end, own.key)
}

// indented extends the end of a line over the next ones that are blank or stand right of a column.
func (l *lexer) indented(end, column int, endsAtComment bool) int {
	for end < len(l.text) {
		first, next := l.skip(end+1, " \t\r"), l.lineEnd(end+1)
		if first < next && (first-end-1 <= column || endsAtComment && l.text[first] == '#') {
			break
		}
		end = next
	}
	return end
}

func (l *lexer) block(start, end int, key string) int {
	if endsInAny(key, l.Keys.Prose) {
		l.fill(start, end, Filler)
	} else {
		l.script(start, l.text[start:end])
	}
	for i := start; i < end; i = l.lineEnd(i + 1) { // The indentation is YAML's, and no string's.
		l.fill(i+1, l.skip(i+1, " "), ' ')
	}
	if endsInAny(key, l.Keys.Commands) {
		l.commands = append(l.commands, Command{Range{start, end}, key})
	}
	return end
}

func (l *lexer) plain(start, end int, key string) int {
	if !endsInAny(key, l.Keys.Commands) {
		return l.codeUntil(start, end)
	}
	l.script(start, l.text[start:end])
	beforeComment := start + len(strings.TrimRight(string(l.code[start:end]), " \r\n"))
	l.commands = append(l.commands, Command{Range{start, beforeComment}, key})
	return end
}

// flow reads quoted values, and the [lists] and {maps} that may hold them.
func (l *lexer) flow(i, end int, key string) int {
	defer l.cut(end)()
	keys := []string{key}
	for i < end {
		start := i
		switch c := l.text[i]; {
		case c == '#':
			i = l.comment(i, Comment{Opening: "#"})
			continue
		case c == '[' || c == '{':
			keys = append(keys, key)
		case c == ']' || c == '}':
			keys = keys[:max(len(keys)-1, 1)]
		case c == ',':
			key = keys[len(keys)-1]
		case c != ':' && !isSpace(c):
			if i = l.flowScalar(i, key); i < end && l.text[i] == ':' {
				key = strings.Trim(l.text[start:i], `"' `)
			}
			continue
		}
		i++
	}
	return end
}

func (l *lexer) flowScalar(start int, key string) int {
	mark := l.text[start : start+1]
	if mark != `"` && mark != "'" {
		end := start + 1
		for end < len(l.text) && strings.IndexByte(",]}\n", l.text[end]) < 0 && !l.isMark(end, ':') {
			end++
		}
		return l.plain(start, end, key)
	}
	end := l.literal(start, start+1, len(l.text), Quote{Opening: mark, Closing: mark, Raw: mark == "'", Doubled: mark == "'", Reach: RarelyManyLines})
	if body := l.literals[len(l.literals)-1].Body; endsInAny(key, l.Keys.Commands) {
		copy(l.code[body.Start:], l.text[body.Start:body.End])
		l.script(body.Start, unescape(l.text[body.Start:body.End], mark))
		l.commands = append(l.commands, Command{body, key})
	}
	return end
}

// unescape gives the text that a shell will see, padded so that its offsets stay.
func unescape(text, mark string) string {
	if mark == "'" {
		return strings.ReplaceAll(text, "''", " '")
	}
	return strings.NewReplacer(`\\`, ` \`, `\"`, ` "`, `\n`, " \n").Replace(text)
}
