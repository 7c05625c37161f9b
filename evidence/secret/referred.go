package secret

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

var (
	aliasOrVariable = lazy.Regexp(`^["']?(?:\*([\w-]+)|\$[{(]?(\w+))`)
	loneIdentifier  = lazy.Regexp(`^\$?(\w+)[ \t]*(?:[,;)}#\r\n]|//|$)`)
	declares        = lazy.Regexp(`(?:^|[;(]|&&)[ \t]*(?:\w+ +)*\$?$`)
)

// referred masks the literal that a secret's name is given by way of a YAML alias or a variable, which stands at a place.
func (s *scan) referred(n name, at int) {
	if !n.owns || s.isExcerpt || s.style == code && (n.force < sure || !n.exact) {
		return
	}
	pattern := aliasOrVariable
	if s.style == code {
		pattern = loneIdentifier
	}
	found := pattern().FindStringSubmatch(s.after(at))
	if found == nil {
		return
	}
	target := found[len(found)-1]
	if target == "" {
		target = "&" + found[1]
	}
	if len(s.followed) == mostRepeated || slices.Contains(s.followed, target) {
		return
	}
	s.followed = append(s.followed, target)
	for start, end := range occurrences(s.text, target) {
		if v := s.definition(start, end); v.text != "" && s.holdsSecret(n, v) && (s.style != code || isSuspect(v.text, sure) && !s.isName(v)) {
			s.add(v.start, v.end, unaccused)
			s.owned = append(s.owned, v.text)
		}
	}
}

var (
	anchoring = lazy.Regexp(`^ +(?:!!\w+ +)?(?:[|>][-+]?\r?\n\s*)?`)
	defining  = lazy.Regexp(`^(?:` + typed + `|[ \t]*[:?]?=|:)[ \t]*`)
)

// definition is the literal that an anchor or a variable is given at this mention of it, if any.
func (s *scan) definition(start, end int) value {
	if start > 0 && isNameByte(s.text[start-1]) || end == len(s.text) || isNameByte(s.text[end]) {
		return value{}
	}
	isAnchor, link := s.text[start] == '&', ""
	if isAnchor {
		link = anchoring().FindString(s.after(end))
	} else if link = defining().FindString(s.after(end)); link == "" || !declares().MatchString(s.lead(start)) || s.style != settings && !strings.Contains(link, "=") {
		return value{}
	}
	at := end + len(link)
	if link == "" || at == len(s.text) || s.text[at] == '`' && s.style != code { // A shell runs that.
		return value{}
	}
	switch v, isQuoted := s.quoted(at); {
	case isQuoted:
		return v.orDefault()
	case s.style == code || container().MatchString(s.after(at)) || s.text[at] == '=':
		return value{}
	case isAnchor || strings.HasSuffix(link, " ") && s.style == settings:
		return s.toLineEnd(at).orDefault()
	}
	return s.bare(at, s.lead(start)).orDefault()
}
