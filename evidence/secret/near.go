package secret

import (
	"regexp"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

// These rules have only nearness to a name to go by.

var (
	statesIt     = lazy.Regexp(`^((?: [\w'.@()-]+){0,6}?)(?:(?: |')(is|was|be|to|s|-)(?: now| still| just| always| set to)?:?|[^\w\n]?[:=]) +["'\x60*]*([^\s"'\x60*]*[^\s"'\x60*.,;)])`)
	quotesIt     = lazy.Regexp(`^(?: (?:for|of|on)(?: [\w.@-]+){1,3})? (?:is|was)(?: now)?:? ["'\x60]([^\s"'\x60()]+)["'\x60]`)
	changesIt    = lazy.Regexp(`(?i)\b(?:set|reset|chang|rotat|updat|default)`)
	sentenceWord = lazy.Regexp(`(?i)\b(?:the|an?|of|for|and|or|your|is|to|in)\b`)
	usesIt       = lazy.Regexp(`(?i)\b(?:with|use|using|(?:user|username|login) \S+ and)(?: the)? $`)
	// sendsIt matches a value that comes before its name, as in echo "value" > password.txt.
	sendsIt = lazy.Regexp(`["']([^\s"']+)["'](?: *>|(?: \| [^"']*)? create |,? (?:--name|\w*[kK]ey:))[^"']*["']?$`)
	namesIt = lazy.Regexp(`(\w+)(?:["'\x60]? (?:is|as)|["'\x60] in(?:to)?) (?:the|my|our|your) (?:\w+ ){0,2}$`)
)

// inProse reads a sentence that gives a password away, as in "the password for staging is sunshine".
func (s *scan) inProse(n name, before string) {
	rest := firstLine(s.after(n.end))
	if !n.exact || n.isPlural || isAny(n.text, "pass") && !strings.HasPrefix(rest, " is ") || strings.HasSuffix(before, "$") {
		return
	}
	if found := quotesIt().FindStringSubmatchIndex(rest); found != nil {
		s.judge(n, s.between(n.end+found[2], n.end+found[3]), false)
	}
	if !n.isPassword {
		n.demand = unlikeWords
	}
	if strings.HasPrefix(rest, " ") || strings.HasPrefix(rest, "'s ") {
		s.later(n, before, rest)
	}
	if n.isPassword && strings.Contains(before, " ") {
		s.earlier(n, before, namesIt())
	}
	if strings.ContainsAny(before, `"'`) {
		s.earlier(n, before, sendsIt())
	}
}

// later masks the word that a sentence goes on to give for a name.
func (s *scan) later(n name, before, rest string) {
	take := func(start, end int, mayGoOn bool) {
		if v := s.between(start, end); isPasswordWord(v.text) && (mayGoOn || s.endsClause(end) || isRunTogether(v.text)) {
			s.judge(n, v, false)
		}
	}
	if found := statesIt().FindStringSubmatch(rest); found != nil {
		between, verb, word := found[1], found[2], found[3]
		if verb == "" && between != "" || verb != "" && verb != "to" || verb == "to" && len(between) < 24 && changesIt().MatchString(before+between) {
			take(n.end+len(found[0])-len(word), n.end+len(found[0]), n.isPassword && between == "")
		}
	}
	if end := s.runEnd(n.end+1, isAlphanumeric); isRunTogether(s.text[n.end+1:end]) || n.isPassword && usesIt().MatchString(before) {
		take(n.end+1, end, true)
	}
}

// earlier masks the word before a name that a pattern finds.
func (s *scan) earlier(n name, before string, pattern *regexp.Regexp) {
	if at := pattern.FindStringSubmatchIndex(before); at != nil && isPasswordWord(before[at[2]:at[3]]) {
		s.judge(n, s.between(n.start-len(before)+at[2], n.start-len(before)+at[3]), false)
	}
}

func isPasswordWord(word string) bool {
	isName := isPlainText(word) && (strings.ContainsAny(word, "._:-") || isCamelCase(word) && roleOf(word) != 0)
	return !isOrdinary(word) && !strings.ContainsAny(word, "()[]{}<>/=") && !isName
}

var (
	declaration = lazy.Regexp(`\b(?:def|fn|func?|function|get|public|private|protected|static|String|string)\b[^=(,]*(?:\([^()]*\) )?$`)
	bodyEnd     = lazy.Regexp(`\n\s*(?:\}|end\b|def |\r?\n)`)
	result      = lazy.Regexp(`(?m)(?:^\s*|\breturn +)["']([^\n"']+)["'][; }]*\r?$`)
	quotedWord  = lazy.Regexp(`["']([a-z]{6,}|\d{6,})["']`)
)

// beside is for a name that was given nothing. It masks what a function of that name returns,
// and the words that a password may be compared with on its line.
func (s *scan) beside(n name) {
	before, rest := s.lead(n.start), s.after(n.end)
	pattern, start, text := quotedWord, n.start-len(before), before+n.text+firstLine(rest)
	switch {
	case strings.IndexByte("(\r\n", rest[0]) >= 0 && declaration().MatchString(before):
		pattern, start, text = result, n.end, bodyEnd().Split(rest, 2)[0]
	case !n.isPassword || n.isPlural || isAny(n.text, "pass") || !strings.ContainsAny(text, `"'`) || isInText(before):
		return
	}
	for _, at := range pattern().FindAllStringSubmatchIndex(text, -1) {
		v, isQuoted := s.quoted(start + at[2] - 1)
		if isQuoted && (start == n.end && !isSentence(v.text) || isPasswordWord(v.text) && cluesIn(v.text) == 0 && roleOf(v.text) == 0 && !isCommonplace(v.text)) && (!isKeyEnd(s.after(v.next)) || strings.HasSuffix(s.text[:v.start-1], "case ")) {
			s.judge(n, v, false)
		}
	}
}

// isKeyEnd knows what follows a key or a subscript.
func isKeyEnd(rest string) bool {
	return strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "]") || strings.HasPrefix(rest, " =>")
}
