package secret

import (
	"path"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/language"
)

// namedFile reads a file that is named for secrets, as db_password.txt and secrets/db are, and the variables that direnv sets.
// Where a file is only a word or two, a weaker name will do, such as .erlang.cookie.
func (s *scan) namedFile() {
	base := path.Base(s.file)
	n := nameOf(strings.TrimSuffix(base, path.Ext(base[1:])))
	isDirenv := strings.HasPrefix(base, ".envrc")
	isBare := len(s.text) < nearby && strings.Count(s.text, "\n") <= 2 && language.Of(base) == "" && forceIn(base) != none &&
		(!strings.Contains(s.text, " ") || isPassphrase(strings.TrimSpace(s.text)))
	isNamed := s.isCredential || n.force == sure || n.owns || nameOf(path.Ext(base)).force == sure || base[0] != '.' && isAny(path.Base(path.Dir(s.file)), "secrets", ".secrets")
	if !isNamed && !isBare && !isDirenv || s.style == code || s.isProse && !endsIn(base, ".txt") || strings.HasPrefix(s.text, "#!") && !isDirenv {
		return
	}
	for at, next := 0, 0; at < len(s.text); at = next {
		var line string
		line, next = s.line(at)
		isValue := !strings.ContainsAny(strings.TrimRight(line, "="), " :=") || isPassphrase(line) && !strings.Contains(line, "*")
		switch {
		case strings.HasPrefix(line, "#") && len(line) < len(strings.TrimSpace(s.text)) || isDirenv && !strings.Contains(line, "="):
		case next == len(s.text) && at == 0 && isValue:
			s.take(name{owns: isNamed, force: sure}, s.between(0, len(line)), true)
		case isDirenv:
			s.values(name{start: -1, force: sure}, at+strings.IndexByte(line, '=')+1, at+len(line))
		case !strings.HasPrefix(line, "#"):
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
	dataEntry  = lazy.Regexp(`^\s*(?:\\?["']?[\w.-]+\\?["']? *:(?:\s+|$)(?:!!\w+ +|&\w+ +)*)?`)
	secretKind = lazy.Regexp(`^kind\\?"? *:\s*\\?["']?Secret\b`)
	dataField  = lazy.Regexp(`\b(?:d|stringD)ata\\?["']? *:(\s*\{)?`)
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
	for _, found := range dataField().FindAllStringSubmatchIndex(s.text[start:s.documentEnd], -1) {
		if open := start + found[1] - 1; found[2] >= 0 && open >= data.listEnd {
			var entries []value
			entries, data.listEnd = data.items(open)
			for _, entry := range entries {
				data.takeString(aPassword, entry.start+strings.IndexByte(entry.text, ':')+1, entry.end)
				data.entry(entry.start, entry.end)
			}
		} else if head := data.lead(start + found[0]); strings.Trim(head, " \t-") == "" {
			data.entries(start+found[1], len(head))
		}
		data.near(name{start: start + found[0], end: start + found[1], force: sure})
	}
	s.found = append(s.found, data.found...)
}

// entries reads the lines below a place that are indented further than its key.
func (s *scan) entries(at, depth int) {
	for _, at = s.line(at); at < len(s.text); {
		line, next := s.line(at)
		if text := strings.TrimLeft(line, " \t"); text != "" && text[0] != '#' && !strings.HasPrefix(text, "{{") {
			if len(line)-len(text) <= depth {
				return
			}
			s.entry(at, at+len(line))
		}
		at = next
	}
}

// entry masks the value of one of a Secret's keys, or a line of it, whatever it looks like.
func (s *scan) entry(at, end int) {
	at += len(dataEntry().FindString(s.text[at:end]))
	v, isQuoted := s.quoted(at)
	if !isQuoted || v.next > end || strings.HasPrefix(s.text[v.next:], ":") {
		text, _, _ := strings.Cut(firstLine(s.text[at:end]), " #")
		v, isQuoted = s.between(at, at+len(strings.TrimRight(text, " \t\r"))), false
	}
	isLiteral := isQuoted || s.style != code && !strings.ContainsAny(v.text, `"'{}`)
	if v = v.orDefault(); isLiteral && s.holdsSecret(aPassword, v) {
		s.add(v.start, v.end, unaccused)
	}
}
