package secret

import (
	"path"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

// These rules are for a name that is a file's, a folder's, a section's or an element's.

var (
	// writesTo matches a command up to the name of the file or the secret that it writes.
	writesTo = lazy.Regexp(`\b(?:echo|printf) +(?:-\w+ +|["']%s(?:\\n)?["'] +)*("[^"]*"|'[^']*'|[^\s"'|>]+) *` +
		`(?:(?:\|[^|;&>]*|1)?>>? *\S*|\| *(?:sudo )?tee (?:-a )?\S*|\| *(?:docker|podman|gh|gcloud|wrangler) )$`)
	documentTo = lazy.Regexp(`<<-? ?["']?\w+["']? *>>? *\S*$`)
	// writtenWith matches from within a file's name up to what a program writes there.
	writtenWith = lazy.Regexp(`^[\w./-]*(?:["']? *<<< *|["'](?:, *["']w["'])?\)\.write\w*\(|(["'], *))`)
	writer      = lazy.Regexp(`(?i)(?:write|put_contents)\w*\(["'][^"']*$`)
	element     = lazy.Regexp(`^\s*(?:<!--.*?-->\s*)*<(/?[\w:.-]+)[^<>]*>\s*(?:<!\[CDATA\[)?([^<]*)`)
	setting     = lazy.Regexp(`^[ \t]*["']?([\w.-]+)["']? *[=:] *`)
)

// sentTo masks what a script writes to a place that is named for a secret.
func (s *scan) sentTo(n name, before string) {
	if n.demand != anyLiteral {
		return
	}
	if found := writtenWith().FindStringSubmatch(s.after(n.end)); found != nil && (found[1] == "" || writer().MatchString(before)) {
		if v, isQuoted := s.quoted(n.end + len(found[0])); isQuoted {
			s.judge(n, v, false)
		} else if s.style != code {
			s.judge(n, s.bare(n.end+len(found[0]), before), false)
		}
	}
	if !strings.ContainsAny(before, ">|") {
		return
	}
	if found := writesTo().FindStringSubmatchIndex(before); found != nil {
		start := n.start - len(before)
		v, isQuoted := s.quoted(start + found[2])
		if !isQuoted {
			v = s.between(start+found[2], start+found[3])
		}
		if !setting().MatchString(strings.TrimRight(v.text, "=")) && !isSentence(v.text) { // A setting has its own name.
			s.judge(n, v, false)
		}
	} else if documentTo().MatchString(before) {
		_, below := s.line(n.end)
		(&statement{scan: s, n: n}).longString(below)
	}
}

// inSection masks the values under a heading such as [secrets], and says whether the name is one.
func (s *scan) inSection(n name) bool {
	if s.style != settings || !n.isPlural || s.lead(n.start) != "[" || !strings.HasPrefix(s.after(n.end), "]") {
		return false
	}
	n.exact = false
	for _, at := s.line(n.end); at < len(s.text) && s.text[at] != '['; {
		line, next := s.line(at)
		if found := setting().FindStringSubmatch(line); found != nil && roleOf(found[1][strings.LastIndexAny(found[1], "_-")+1:]) != about {
			v, isQuoted := s.quoted(at + len(found[0]))
			if !isQuoted {
				v = s.toLineEnd(at + len(found[0]))
			}
			s.judge(n, v, true)
		}
		at = next
	}
	return true
}

// inElement masks the items of an XML list such as <apiKeys>.
func (s *scan) inElement(n name) {
	if !n.isPlural || n.start < s.listEnd || !strings.HasSuffix(s.text[:n.start], "<") {
		return
	}
	n.exact = false
	for at := n.start - len("<"); ; s.listEnd = at {
		found := element().FindStringSubmatch(s.after(at))
		if found == nil || found[1] == "/"+n.text || found[1] == n.text && strings.Contains(found[0], "/>") {
			return
		}
		at += len(found[0])
		if tag := found[1]; isAny(tag, "key", "value", "item", "entry", "string") {
			start, text := at-len(found[2]), strings.TrimSuffix(strings.TrimSpace(found[2]), "]]>")
			s.judge(n, s.between(start, start+len(firstLine(text))), true)
		}
	}
}

// wholeFile masks the single words in a text file that is named for a secret, as db_password.txt and secrets/db are.
func (s *scan) wholeFile() {
	stem := strings.TrimSuffix(path.Base(s.file), ".txt")
	if s.style != plain || stem == "" || strings.Contains(stem[1:], ".") || strings.HasPrefix(s.text, "#!") {
		return
	}
	isNamed := (&scan{text: stem}).nameAt(0).demand == anyLiteral || stem[0] != '.' && isAny(path.Base(path.Dir(s.file)), "secrets", ".secrets")
	for at, next := 0, 0; isNamed && at < len(s.text); at = next {
		var line string
		line, next = s.line(at)
		if word := line[strings.LastIndexAny(line, ": ")+1:]; word == line && !strings.Contains(strings.TrimRight(word, "="), "=") || strings.Count(line, " ") < 2 && isPasswordWord(word) {
			s.judge(name{text: stem}, s.between(at+len(line)-len(word), at+len(line)), true)
		}
	}
}
