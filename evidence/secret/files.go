package secret

import (
	"path"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

// namedFile reads a file that is named for secrets, as db_password.txt and secrets/db are.
func (s *scan) namedFile() {
	base := path.Base(s.file)
	n := nameOf(strings.TrimSuffix(base, path.Ext(base[1:])))
	isNamed := s.isCredential || n.force == sure || n.owns || nameOf(path.Ext(base)).force == sure || base[0] != '.' && isAny(path.Base(path.Dir(s.file)), "secrets", ".secrets")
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
