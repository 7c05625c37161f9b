package secret

import (
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

var (
	gluedFlag     = lazy.Regexp(`^-h?[pPu]`)
	escapeLetters = lazy.Regexp(`^(?:u[\da-fA-F]{4}|\w)?`)
)

// isValuePlace says whether what leads up to a word ends where a command, a setting or a table has a value.
func isValuePlace(lead string) bool {
	isListed := endsIn(lead, ",", ">")
	lead = strings.TrimRight(lead, " \"',`*")
	previous := strings.TrimLeft(lead[strings.LastIndexByte(lead, ' ')+1:], `["'`)
	isFlag := len(previous) > 1 && previous[0] == '-' && previous != "--" || isAny(previous, "/p", "/rp")
	return isListed || isFlag || endsIn(lead, ":", "%", "/", "=", "|", "<<<", "echo") && !endsIn(lead, "//", "::")
}

// field judges a word without quotes: whole if it holds no known word, and else by its parts.
func (s *scan) field(n name, v value) {
	if n.force < sure && !mayBeMixed(v.text) && !strings.ContainsAny(v.text, ":=/%") && strings.ContainsAny(v.text, ".(") { // Code, or a file.
		return
	}
	if v.text[0] == '-' && !isKnown(v.text[1:]) {
		if isLetters(v.text[1:]) && strings.HasPrefix(v.text, "-pass") { // A flag of its own, such as -passin.
			return
		}
		v = s.between(v.start+len(gluedFlag().FindString(v.text)), v.end)
	}
	if s.style != code && s.noise(n, v) {
		return
	}
	v = s.trimmed(v)
	o := oddityOf(v.text)
	lastPart := v.text[strings.LastIndexAny(v.text, ":=,/%")+1:]
	if o.isFamiliar() && o.strange < 4 && countDigits(v.text) < 4 && !isNumbered(lastPart) || s.isLabelledDigest(v) {
		return
	}
	isOneValue := o.longest < 4 && isLikePassword(v.text) && !isAddress(v.text) && !isCompound(v.text) && !strings.ContainsAny(v.text[:1], "$<")
	if !isOneValue || !s.word(n, v) {
		s.parts(n, v, isAddress(v.text))
	}
}

// isAddress knows a URL or a path.
func isAddress(text string) bool {
	hasFolders := strings.Count(text, "/") > 1+strings.Count(text, "</") && !strings.HasPrefix(text, "s/")
	return hasFolders || strings.Contains(text, "://") || strings.HasPrefix(text, "./")
}

// noise masks each stretch of a word that is noise: all of it, what follows a user or a name, or a cell, an element or a string's line.
// It says whether that reaches the word's end.
func (s *scan) noise(n name, v value) bool {
	if symbolKinds(v.text) < 2 {
		return false
	}
	named, isList := v.start+strings.IndexAny(v.text, ":=")+1, !isAddress(v.text)
	at := v.start
	for ; at+shortestNoise <= v.end; at++ {
		before := s.text[v.start:at]
		isStart := at == v.start || at == named || isList && (endsIn(before, ",", ">", `\n`) || endsIn(before, "=") && isLetters(s.text[named:at-1]))
		if !isStart || at == n.start || strings.HasPrefix(s.text[at:], "//") {
			continue
		}
		for _, closer := range []string{" ", "</", ",", `\`} {
			if text, _, _ := strings.Cut(s.text[at:v.end], closer); isNoise(text) && s.word(n, s.between(at, at+len(text))) {
				at += len(text)
				break
			}
		}
	}
	return at > v.end
}

// parts judges what stands between the punctuation of a word. A path or a URL may have any plain word, unless the name is given it.
func (s *scan) parts(n name, v value, isAddress bool) {
	for at := v.start; at < v.end; at++ {
		start := at
		if at = min(v.end, s.runEnd(at, func(c byte) bool { return strings.IndexByte(`=:,;|<>()[]{}/%\&`, c) < 0 })); endsIn(s.text[:start], `\`) && start < at {
			start += len(escapeLetters().FindString(s.text[start:at]))
		}
		each := s.trimmed(s.between(start, at))
		if len(each.text) <= shortestValue || endsIn(s.text[:start], "${", "#{") {
			continue
		}
		if host := strings.LastIndexByte(each.text, '@'); host > 0 && endsIn(s.text[:start], "/", ":") && (isAddress || !isLikePassword(each.text)) {
			s.word(n, s.between(each.start, each.start+host))
			continue
		}
		isInPath := isAddress && (n.isAbove() || start != n.end+1 || s.text[n.end] != '=')
		if isLikePassword(each.text) && (!isInPath || isEvident(each.text)) || !isInPath && !s.isKey(each) && !strings.HasPrefix(s.after(each.end), "(") {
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
	isTheName := v.start == n.start && v.end == n.end && !isLikePassword(v.text)
	if isTheName || !isSuspect(v.text, n.force) || s.isLabelledDigest(v) {
		return false
	}
	if !s.standsAsValue(n, v) && !isMixedFor(n, v.text) || s.style == code && !s.isText(v.start) || s.isName(v) || s.isSubject(v) {
		return false
	}
	s.add(v.start, v.end, unaccused)
	return true
}

// standsAsValue says whether a word's place is reason enough to mask it.
func (s *scan) standsAsValue(n name, v value) bool {
	lead := s.lead(v.start)
	isAnywhere := n.force == sure && !s.isCommand(n, v) && (!s.hasSentences() || !n.isAbove() && (n.isPassword || !isComment(lead)))
	endsLine := strings.Trim(s.toLineEnd(v.end).text, "]},; */") == ""
	isLast := endsLine && (!s.hasSentences() || n.force == sure && (!n.isAbove() || strings.Trim(lead, " \t-") == ""))
	isStated := !n.isAbove() && n.end < v.start && isAny(strings.Trim(s.text[n.end:v.start], " `"), "is", "to", ",")
	isCell := s.isProse && n.force == sure && n.isAbove() && endsIn(lead, "  ", "\t") && strings.TrimSpace(lead) != ""
	return isAnywhere || isCell || isLast || isStated || isValuePlace(lead)
}

// isCommand knows the word that starts a command or a directive, of which the name is a later part.
func (s *scan) isCommand(n name, v value) bool {
	lead, rest := strings.TrimRight(s.lead(v.start), " \t("), s.after(v.end)
	isFirst := lead == "" || endsIn(lead, "&&", "run:", "RUN", "CMD", "sudo", "$") || strings.TrimSpace(lead) == "-" ||
		endsIn(lead, `"`, "'") && strings.HasPrefix(n.text, "--")
	return isFirst && v.end < n.start && strings.HasPrefix(rest, " ") && !strings.HasPrefix(rest, " is ") && !strings.HasPrefix(strings.TrimLeft(rest, " "), "#")
}

// isMixedFor says whether a word's shape is reason enough.
func isMixedFor(n name, word string) bool {
	return isLikePassword(word) && (n.force == sure || countDigits(word) > 1 && !strings.ContainsAny(word, "_.") || isEvident(word) || isNumbered(word))
}
