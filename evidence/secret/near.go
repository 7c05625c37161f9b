package secret

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

// textMarks are what a line of code has if it has a string or a comment.
var textMarks, quotes = setOf("\"'`#/*%~{"), setOf("\"'`")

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
	if at > s.readBelow[n.force] && (s.style != code || n.force == sure || opensList(head)) {
		s.below(n, head, at, s.isHeading(start, head, at))
	}
}

// isAnnotation knows a line that is about the one below it.
func isAnnotation(line string) bool {
	line = strings.TrimLeft(line, " \t#")
	return strings.HasPrefix(line, "[") || strings.HasPrefix(line, "@")
}

func (s *scan) below(n name, head string, at int, isTable bool) {
	n.start, n.end = -1, -1
	for above, left := head, linesNear; left > 0 && at < len(s.text); {
		line, next := s.line(at)
		if text, count := strings.TrimLeft(line, " \t"), len(s.found); text != "" && !strings.HasPrefix(text, "```") {
			if isTable = isTable && strings.ContainsAny(line, "|,;\t"); !isTable && !s.hangsFrom(n, head, above, line) {
				return
			}
			s.values(n, at, at+len(line))
			if above, left = line, left-1; len(s.found) > count || isTable {
				left = linesNear
			}
		}
		at, s.readBelow[n.force] = next, at
	}
}

var (
	ruler       = lazy.Regexp(`^[ \t]*\|?[ :]*---`)
	columns     = lazy.Regexp(`^\x{feff}?"?[\w .-]+"?(?:[,;\t]"?[\w .-]+"?)+$|^[ \t]*\|.*\|$`)
	sectionHead = lazy.Regexp(`^\[[\w. -]+\]$|<<[-~]? ?["']?[A-Z]+\b|(?:"""|'''|\x60)$`)
)

// isHeading knows the first row of a table.
func (s *scan) isHeading(start int, line string, below int) bool {
	isFirst := start == 0 || strings.Contains(line, "|") && (ruler().MatchString(s.after(below)) || !strings.Contains(s.lead(start-1), "|"))
	return s.style != code && isFirst && columns().MatchString(line)
}

// hangsFrom says whether a line goes on with what head began.
func (s *scan) hangsFrom(n name, head, above, line string) bool {
	text := strings.TrimLeft(line, " \t")
	switch last := above[max(0, len(above)-1):]; {
	case indent(line) > indent(head), strings.ContainsAny(last, `=+\([`):
		return true
	case n.force < sure || indent(line) < indent(head) && text[0] != ')':
		return false
	case strings.HasPrefix(n.text, "--") && (last == "," || above == head), last == "," && !strings.ContainsAny(line, ":="), text == "{", strings.HasPrefix(text, "case "), isContinuation(text):
		return true
	case !strings.ContainsAny(text, " =:(<") && s.style != code, isQuote(text[0]) && strings.IndexByte(text[1:], text[0]) == len(strings.TrimRight(text, ";)"))-2: // A value on a line of its own, as under a heading.
		return true
	}
	return text[0] != '[' && strings.ContainsAny(head, "[<\"'`") && sectionHead().MatchString(head) && (head[0] == '[' || !strings.Contains(text, " ")) ||
		s.style != code && (head[0] == '#' || endsIn(head, ":")) && above == head && !s.isSetting(text)
}

// isContinuation knows the start of a line that cannot stand alone, or that gives a value.
func isContinuation(text string) bool {
	start := strings.TrimLeft(text, `"<`)
	first := start[:runLength(start, func(c byte) bool { return isNameByte(c) || c == '.' })]
	return strings.IndexByte(".?:+|)(", text[0]) >= 0 || endsIn(first, "value", "values", "default", "send", "sendline") || text[0] == '<' && first == "string"
}

func (s *scan) isSetting(line string) bool { return s.style == settings && line[0] != '-' }

// hasLiteralNear says whether a line of code has a quote, or goes on to a line that may.
func (s *scan) hasLiteralNear(at int) bool {
	line := s.text[at-len(s.lead(at)) : at+len(firstLine(s.after(at)))]
	return quotes.inAny(line) || opensList(line) || strings.Contains(line, ": ") && strings.Contains(line, " / ")
}

// opensList tells a statement that goes on from a function's head, whose body is about more than its name.
func opensList(line string) bool {
	line = strings.TrimRight(line, " \r")
	return line != "" && strings.IndexByte(`([,\={`, line[len(line)-1]) >= 0 && !strings.HasSuffix(line, ") {") && !isComment(line)
}

// hasTextNear is a quick test of whether code has any string, comment or setting from a line on.
func (s *scan) hasTextNear(at int) bool {
	lead, rest := s.lead(at), firstLine(s.after(at))
	return !endsIn(rest, ";") || endsIn(rest, "&quot;", "&apos;") || textMarks.inAny(lead) || textMarks.inAny(rest)
}

var importLine = lazy.Regexp(`^[\w \t{},*$:]+(?: from |= require\()['"][\w@~./-]+['"]\)?;?\r?$`)

// values judges the literals and words from at to end, which are on one line, and returns where the last one ends.
func (s *scan) values(n name, at, end int) int {
	line, textFrom := s.text[at:end], at
	if s.style == code && (strings.Contains(line, "} from ") || strings.Contains(line, "require(") || strings.HasPrefix(line, "import ")) && importLine().MatchString(line) {
		return end // Its only string names a module.
	}
	if s.style == settings {
		s.setting(n, at, end)
	} else if s.style == code && strings.ContainsAny(line, "(){};") && !isAny(n.text, "identified") && !isComment(line[:min(len(line), indent(line)+2)]) {
		textFrom += strings.IndexAny(line+"#", "#/%>")
	}
	s.appPassword(n, at, line)
	var closers []int
	for previous := ""; at < end; {
		if c := s.text[at]; c <= ' ' {
			at++
			continue
		} else if isQuote(c) && !slices.Contains(closers, at) && s.mayOpen(at) {
			if v, isQuoted := s.quoted(s.runStart(at, func(c byte) bool { return c == '\\' })); isQuoted && s.literal(n, v) {
				at = v.next
				continue
			} else if isQuoted {
				closers = append(slices.DeleteFunc(closers, func(closer int) bool { return closer < at }), v.next-1)
			}
		}
		size := fieldLength(s.text[at:])
		if size == 0 {
			_, size = utf8.DecodeRuneInString(s.text[at:])
			at += size
			continue
		}
		v, isQuoted := s.between(at, at+size), len(closers) > 0 && at < closers[0]
		if size > shortestValue && size <= longestRandom && (v.end > textFrom || isQuoted) && !s.isPlainWord(n, v.text, previous) {
			s.field(n, v)
		}
		at, previous = v.end, v.text
	}
	return at
}

var fourGroups = lazy.Regexp(`\b[a-z]{4}(?: [a-z]{4}){3}\b`)

// appPassword masks the groups of four letters that Google issues, each of which is too short to be judged.
func (s *scan) appPassword(n name, at int, line string) {
	if n.force < sure || s.style == code {
		return
	}
	if found := fourGroups().FindStringIndex(line); found != nil && oddityOf(line[found[0]:found[1]]).strange >= 12 {
		s.add(at+found[0], at+found[1], unaccused)
	}
}

// isPlainWord is a quick test for most of a sentence.
func (s *scan) isPlainWord(n name, word, previous string) bool {
	word = strings.TrimRight(word, ".,")
	return isLetters(word) && ((s.isProse || s.style == code) && n.force < sure && isLetters(previous) && !isAny(previous, "echo", "is", "to") || isKnown(word))
}

func isLetters(text string) bool {
	return runLength(text, func(c byte) bool { return isSmall(c | 0x20) }) == len(text) && text != ""
}

// fieldLength ends a word at a space, a quote, or a script that needs no spaces.
func fieldLength(text string) int {
	return runLength(text, func(c byte) bool { return c > ' ' && c < 0xE2 && !isQuote(c) })
}

// mayOpen tells a quote that opens a string from an apostrophe.
func (s *scan) mayOpen(at int) bool {
	return at < 2 || s.text[at] == '`' || !isAlphanumeric(s.text[at-1]) || !isAlphanumeric(s.text[at-2]) && !strings.HasPrefix(s.text[at:], "'s ")
}

var settingKey = lazy.Regexp(`^[ \t]*(?:- +)?(?:([\w.-]+)(?:: +| *= *))?`)

// setting judges the rest of a line of settings as if it had quotes.
func (s *scan) setting(n name, at, end int) {
	found := settingKey().FindStringSubmatch(s.text[at:min(end, at+nearby)])
	if v := s.toLineEnd(at + len(found[0])); n.start < 0 && v.text != "" && strings.IndexByte("\"'[{#", v.text[0]) < 0 && !strings.Contains(v.text+" ", ": ") {
		if strings.Contains(v.text, " ") && n.force == sure || found[1] == "" {
			s.literal(n, v)
		}
	}
}

// literal judges a whole string, and says whether that settles it. If not, the string's words are judged one by one.
func (s *scan) literal(n name, v value) bool {
	switch {
	case isPattern(v.text):
		return true
	case isNoise(v.text):
	case v.text == "" || strings.IndexByte(" ,;)", v.text[0]) >= 0 || v.start < n.end && v.end > n.start && (!isLikePassword(v.text) || strings.ContainsAny(v.text, ":=/")):
		return false
	case strings.Contains(v.text, " "):
		if !isPassphrase(v.text) || n.force < sure && (n.start < 0 || oddityOf(v.text).strange*3 < len(v.text)) {
			return false
		}
	case isCompound(v.text), s.isKey(v) && !isLikePassword(v.text) && (n.force < sure || !endsIn(n.text, "keys", "tokens")):
		return false
	case s.text[v.start-min(1, v.start)] == '`' && (s.isExcerpt || n.force < sure && s.style == code) && !isLikePassword(v.text), !isSuspect(v.text, n.force), s.isLabelledDigest(v), s.isName(v):
		return false
	}
	s.add(v.start, v.end, unaccused)
	return true
}

// isLabelledDigest leaves out the arguments of a call such as hmac("sha256", key).
func (s *scan) isLabelledDigest(v value) bool {
	return len(v.text) > shortestRandom && s.isDigest(v.start) && !strings.Contains(s.lead(v.start), "(")
}

// isCompound knows a string that has fields of its own.
func isCompound(text string) bool {
	first := runLength(text, func(c byte) bool { return isNameByte(c) || c == '.' })
	return first > 1 && first+1 < len(text) && (text[first] == ':' || text[first] == '=' && text[first+1] != '=') || text[0] == '-' || strings.Contains(text, `\n`)
}

// isKey says whether a value names what follows it.
func (s *scan) isKey(v value) bool {
	rest := s.after(max(v.end, v.next))
	return strings.HasPrefix(rest, ":") && !endsIn(s.text[:max(0, v.start-1)], "case ", "= ", "? ") || strings.HasPrefix(rest, "=") && !strings.HasPrefix(rest, "==") || strings.HasPrefix(rest, " =>") || strings.HasPrefix(rest, " = ") ||
		strings.HasPrefix(rest, "]") && v.start > 2 && s.text[v.start-2] == '[' && isAlphanumeric(s.text[v.start-3])
}

var gluedFlag = lazy.Regexp(`^-h?[pPu]`)

// isValuePlace says whether what leads up to a word ends where a command, a setting or a table has a value.
func isValuePlace(lead string) bool {
	if endsIn(lead, ",", ">") {
		return true
	}
	lead = strings.TrimRight(lead, " \"',`*")
	previous := strings.TrimLeft(lead[strings.LastIndexByte(lead, ' ')+1:], `["'`)
	return endsIn(lead, ":", "%", "/", "=", "|", "<<<", "echo") && !endsIn(lead, "//", "::") || len(previous) > 1 && previous[0] == '-' && previous != "--" || isAny(previous, "/p", "/rp")
}

// field judges a word without quotes: whole if it holds no known word, and else by its parts.
func (s *scan) field(n name, v value) {
	if n.force < sure && !mayBeMixed(v.text) && !strings.ContainsAny(v.text, ":=/%") && strings.ContainsAny(v.text, "_.(") { // Code, or a file.
		return
	}
	if v.text[0] == '-' && !isKnown(v.text[1:]) {
		v = s.between(v.start+len(gluedFlag().FindString(v.text)), v.end)
	}
	if s.style != code && s.noise(n, v) {
		return
	}
	v = s.trimmed(v)
	isAddress := strings.Contains(v.text, "://") || strings.Count(v.text, "/") > 1+strings.Count(v.text, "</") && !strings.HasPrefix(v.text, "s/") || strings.HasPrefix(v.text, "./")
	if o := oddityOf(v.text); o.isFamiliar() && o.strange < 4 && countDigits(v.text) < 4 && !isNumbered(v.text[strings.LastIndexAny(v.text, ":=,/%")+1:]) || s.isLabelledDigest(v) {
		return
	} else if o.longest < 4 && !isAddress && v.text != "" && !isCompound(v.text) && isLikePassword(v.text) && !strings.ContainsAny(v.text[:1], "$<") && s.word(n, v) {
		return
	}
	s.parts(n, v, isAddress)
}

// noise masks a word whole if it is noise, or else what follows its user or name.
func (s *scan) noise(n name, v value) bool {
	rest := s.between(v.start+strings.IndexAny(v.text, ":=")+1, v.end)
	return v.start != n.start && isNoise(v.text) && s.word(n, v) || isNoise(rest.text) && s.word(n, rest)
}

// parts judges what stands between the punctuation of a word. A path or a URL may have any plain word.
func (s *scan) parts(n name, v value, isAddress bool) {
	for at := v.start; at < v.end; at++ {
		start := at
		if at = min(v.end, s.runEnd(at, func(c byte) bool { return strings.IndexByte(`=:,;|<>()[]{}/%\&`, c) < 0 })); endsIn(s.text[:start], `\`) && start < at {
			start++ // The n of \n.
		}
		each := s.trimmed(s.between(start, at))
		if len(each.text) <= shortestValue || endsIn(s.text[:start], "${", "#{") {
			continue
		}
		if host := strings.LastIndexByte(each.text, '@'); host > 0 && endsIn(s.text[:start], "/", ":") && (isAddress || !isLikePassword(each.text)) {
			s.word(n, s.between(each.start, each.start+host))
			continue
		}
		if isLikePassword(each.text) && (!isAddress || isEvident(each.text)) || !isAddress && !s.isKey(each) && !strings.HasPrefix(s.after(each.end), "(") {
			s.word(n, each)
		}
	}
}

// trimmed leaves out the punctuation of the sentence around a word.
func (s *scan) trimmed(v value) value {
	text := strings.TrimLeft(v.text, "([*")
	start := v.end - len(text)
	return s.between(start, start+len(strings.TrimRight(text, ".,;:)]}*?\\")))
}

// word masks one that has no quotes. Where the name says little, the word's place or shape must say more.
func (s *scan) word(n name, v value) bool {
	if v.start == n.start && v.end == n.end && !isLikePassword(v.text) || !isSuspect(v.text, n.force) || s.isLabelledDigest(v) {
		return false
	}
	lead := s.lead(v.start)
	isProse := s.isProse || s.style == code
	isEnough := n.force == sure && (!isProse || n.start >= 0 && (n.isPassword || !isComment(lead)))
	isLast := strings.Trim(s.toLineEnd(v.end).text, "]},; */") == "" && (!isProse || n.force == sure && (n.start >= 0 || strings.Trim(lead, " \t-") == ""))
	isStated := n.start >= 0 && n.end < v.start && isAny(strings.Trim(s.text[n.end:v.start], " `"), "is", "to", ",")
	isMixed := isLikePassword(v.text) && (n.force == sure || countDigits(v.text) > 1 && !strings.ContainsAny(v.text, "_.") || isEvident(v.text) || isNumbered(v.text))
	if !isEnough && !isLast && !isStated && !isMixed && !isValuePlace(lead) || s.style == code && !s.isText(v.start) || s.isName(v) {
		return false
	}
	s.add(v.start, v.end, unaccused)
	return true
}

// namedFile reads a file that is named for secrets, as db_password.txt and secrets/db are.
func (s *scan) namedFile() {
	base := path.Base(s.file)
	n := nameOf(strings.TrimSuffix(base, path.Ext(base[1:])))
	isNamed := n.force == sure || n.owns || nameOf(path.Ext(base)).force == sure || base[0] != '.' && isAny(path.Base(path.Dir(s.file)), "secrets", ".secrets")
	if !isNamed || s.style == code || s.isProse && !endsIn(base, ".txt") || strings.HasPrefix(s.text, "#!") {
		return
	}
	for at, next := 0, 0; at < len(s.text); at = next {
		var line string
		if line, next = s.line(at); next == len(s.text) && at == 0 && (!strings.ContainsAny(strings.TrimRight(line, "="), " :=") || isPassphrase(line) && !strings.Contains(line, "*")) {
			s.take(name{owns: true}, s.between(0, len(line)), true)
		} else if !strings.HasPrefix(line, "#") {
			s.values(name{start: -1, force: sure}, at, at+len(line))
		}
	}
}

var passwordField = lazy.Regexp(`(?m)(?:^(?:[^#\n]*\s)?password[ \t]+|^(?:[^#:\n]+:){4})(\S+)`)

// loginFile reads .netrc and .pgpass, in which only its place tells the password.
func (s *scan) loginFile() {
	if endsIn(s.file, "netrc", "pgpass", "pgpass.conf") {
		for _, found := range passwordField().FindAllStringSubmatchIndex(s.text, -1) {
			s.take(nameOf("password"), s.between(found[2], found[3]), true)
		}
	}
}

var (
	secretKind = lazy.Regexp(`^kind"?: *["']?Secret\b`)
	dataField  = lazy.Regexp(`\bdata["']?:`)
)

// kubernetesSecret makes a secret's name of data, which may come before the kind.
func (s *scan) kubernetesSecret(at int) {
	if at < s.documentEnd || !secretKind().MatchString(s.after(at)) {
		return
	}
	start := s.documentEnd + max(0, strings.LastIndex(s.text[s.documentEnd:at], "\n---"))
	document, _, _ := strings.Cut(s.text[at:], "\n---")
	s.documentEnd = at + len(document)
	data := &scan{text: s.text[:s.documentEnd], style: s.style, amongSecrets: s.amongSecrets}
	for _, found := range dataField().FindAllStringIndex(s.text[start:s.documentEnd], -1) {
		data.near(name{start: start + found[0], end: start + found[1], force: sure})
	}
	s.found = append(s.found, data.found...)
}
