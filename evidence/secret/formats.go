package secret

import (
	"cmp"
	_ "embed"
	"encoding/base64"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/mask"
)

// These bound how far a rule reads past its trigger, which keeps a scan linear.
const (
	reach        = 1024
	longestValue = 16 << 10
)

// formatTable has a row for each format: its kind or "-" for none, its prefixes, and what follows a prefix.
// A prefix after "…" stands inside its token.
//
//go:embed formats.txt
var formatTable string

func formatRules() []rule {
	all := []rule{{"://", (*scan).urlPassword}, {".eyJ", (*scan).jwt}}
	for row := range strings.Lines(formatTable) {
		fields := strings.Fields(row)
		kind, rest := strings.TrimPrefix(fields[0], "-"), lazy.Regexp(`^`+fields[len(fields)-1])
		for _, prefix := range fields[1 : len(fields)-1] {
			prefix, isInside := strings.CutPrefix(prefix, "…")
			all = append(all, rule{prefix, format{kind, prefix, isInside, rest}.find})
		}
	}
	return all
}

// escapeEnd matches what ends in a letter or digit and yet starts no word: an escape, or a terminal's colour.
var escapeEnd = lazy.Regexp(`(?:\\(?:\w|x\w\w|\d{3}|u\w{4})|%(?:25)?\w\w|=3D|\[[\d;]*[mK])$`)

// flagEnd matches short flags, to the last of which a value may be glued, as in mysql -pVALUE.
var flagEnd = lazy.Regexp(`(?:^|[\s"'\x60\[(=,])-[A-Za-z]{1,5}$`)

// format is a vendor's, which starts a word with a fixed prefix.
type format struct {
	kind, prefix string
	isInside     bool
	rest         func() *regexp.Regexp
}

func (f format) find(s *scan, at int) {
	text, start := s.text, at+len(f.prefix)
	if !strings.HasPrefix(text[at:], f.prefix) || !f.isInside && runLength(text[start:min(len(text), start+shortestRest)], isInFormat) < shortestRest {
		return
	}
	if f.isInside {
		at -= len(tokenStart().FindString(text[max(0, at-longestName):at]))
	}
	lead := text[max(0, at-16):at]
	isGlued := at > 0 && isAlphanumeric(text[at-1]) && !escapeEnd().MatchString(lead)
	if isGlued && !flagEnd().MatchString(lead) {
		return
	}
	found := f.rest().FindStringIndex(text[start:min(len(text), start+reach)])
	if found == nil {
		return
	}
	end := start + found[1]
	value := text[start:end]
	if f.isInside {
		value = text[at:end]
	}
	isLongFlag := isGlued && breaks(value) == 0 && strings.ToLower(value) == value // Such as -task-admin-….
	switch {
	case isFiller(value) || isLongFlag || f.isInside && (len(value) < 36 || isIdentifier(value)) || s.isChance(f.prefix, at, end):
	case strings.HasSuffix(value, "EXAMPLE"): // From a vendor's manual: no cause for alarm.
		s.add(at, end, mask.Generic)
	case f.kind != unaccused || !isIdentifier(value):
		s.add(at, end, f.kind)
	}
}

// shortestRest spares words such as "path" the pattern.
const shortestRest = 10

var tokenStart = lazy.Regexp(`[\w~.]+$`)

func isInFormat(c byte) bool { return isTokenByte(c) || c == '.' || c == '$' || c == ',' }

// isChance knows a prefix without punctuation that a digest or a block of base64 happens to have.
func (s *scan) isChance(prefix string, start, end int) bool {
	isInBlock := func(c byte) bool { return isBase64(c) && c != '=' }
	if runLength(prefix, isAlphanumeric) < len(prefix) || end-start < 40 {
		return false
	}
	return isHex(s.text[start:end]) || s.isWrapped(start, end) || runLength(s.text[end:], isInBlock) > 0 || endsIn(s.text[:start], "+", "/") && strings.Contains(s.text[start:end], "AAAA")
}

// jwt finds a signed web token from the dot before its payload. Both of its first parts encode {".
func (s *scan) jwt(at int) {
	isPart := func(r rune) bool { return r < unicode.MaxASCII && isNameByte(byte(r)) }
	before := s.text[max(0, at-reach):at]
	header := before[len(strings.TrimRightFunc(before, isPart)):]
	start := strings.Index(header, "eyJ")
	rest := s.text[at+1 : min(len(s.text), at+longestValue)]
	signature, isSigned := strings.CutPrefix(strings.TrimLeftFunc(rest, isPart), ".")
	after := strings.TrimLeftFunc(signature, isPart)
	if start < 0 || !isSigned || len(signature)-len(after) < 16 {
		return
	}
	s.add(at-len(header)+start, at+1+len(rest)-len(after), "jwt")
}

// encodedTokens names the vendor of a masked value that is its token in base64, as in a Kubernetes Secret or a Basic header.
func (s *scan) encodedTokens() {
	for i, found := range s.found {
		if decoded, err := base64.StdEncoding.DecodeString(s.text[found.start:found.end]); err == nil && utf8.Valid(decoded) {
			s.found[i].kind = cmp.Or(vendorOf(string(decoded)), found.kind)
		}
	}
}

func vendorOf(text string) string {
	for _, kind := range Tokens(text) {
		return kind
	}
	return unaccused
}

// isFiller knows a placeholder such as ghp_xxxx, which repeats one character.
func isFiller(value string) bool {
	return strings.Trim(value[len(value)/2:], "xX0*_-") == ""
}

// A password may hold what a URL should have escaped, so it runs to the last @ that a host follows.
var (
	userInfo = lazy.Regexp(`^([^\s:/"\x60]*):([^\s"\x60]+)@[\w$%{\[(</]`)
	// quotedAddress runs to the apostrophe that ends its string, which is not escaped, doubled or inside a word.
	quotedAddress = lazy.Regexp(`^(?:\\.|'['\w]|[^'])*`)
	// spacedInfo is tried after it, and ends at the first @.
	spacedInfo = lazy.Regexp(`^([\w-]*):([^\s"'\x60][^\n"'\x60@]*[^\s"'\x60@])@[\w$%{]`)
	// joinedPassword is a literal of its own, between the strings that hold the user and the host.
	joinedPassword = lazy.Regexp(`^[\w.-]*:["'] *[+.&] *["']([^"'\n]+)["'] *[+.&] *["']@`)
	port           = lazy.Regexp(`^(?:\d{2,5}|[$#]?\{[^{}]+\}|%[dsv]|\$\w+|port)[/?,#.) ]|://`)
	// mayBeHost matches a URL up to the colon after which a port is likelier than a password.
	mayBeHost = lazy.Regexp(`(?:https?|wss?)://[^:]*$|://(?:localhost|[^:]*[^\w:-][^:]*)$`)
	// innerApostrophe opens no string: it clings to a word, and no user follows it.
	innerApostrophe = lazy.Regexp(`^[\w\\]'[^\s:]+$`)
	dsnScheme       = lazy.Regexp(`^.*://([^/]*:)`)
	dsnUser         = lazy.Regexp(`([\w.-]+):(\S.*)$`)
	dsnHost         = lazy.Regexp(`^@(?:tcp\(|unix\(|/\w+["'?]|(?:[\w-]+\.)*[\w-]+:\d{2,5}\b|(?:[\w-]+\.)+[a-z]+/)`)
)

// urlPassword finds the password in scheme://user:password@host, or a token that stands in place of both.
func (s *scan) urlPassword(at int) {
	start := at + len("://")
	address := s.text[start : start+runLength(s.text[start:], func(c byte) bool { return c > ' ' && c != '"' })]
	if next := strings.Index(address, "://"); next >= 0 && !isLetters(address[:next]) { // After a user, the slashes are the password's.
		address = address[:next]
	}
	if lead := s.lead(at); strings.Count(lead, "'")%2 == 1 || strings.LastIndex(lead, "'") > strings.LastIndex(lead, `"`) {
		address = quotedAddress().FindString(address)
	}
	if found := joinedPassword().FindStringSubmatchIndex(s.after(start)); found != nil {
		s.addressPassword("", start+found[2], start+found[3])
	}
	user, _, hasUser := strings.Cut(address, "@")
	if !hasUser && strings.Contains(address, ":") {
		if found := spacedInfo().FindStringSubmatchIndex(s.after(start)); found != nil && !port().MatchString(s.text[start+found[4]:start+found[5]]) {
			s.addressPassword("", start+found[4], start+found[5])
		}
	}
	if !hasUser || mask.Index(user) == 0 || mask.In(user) && user[mask.Index(user)-1] == '%' {
		return
	}
	if user, _, _ = strings.Cut(user, ":"); len(user) >= 20 && !strings.Contains(user, "/") && looksRandom(user) {
		s.add(start, start+len(user), mask.Generic)
	} else if !strings.ContainsAny(user, "/$%{<[(?,'\\") && isScrambled(user) {
		s.add(start, start+len(user), unaccused)
	}
	if found := userInfo().FindStringSubmatchIndex(address); found != nil && (!port().MatchString(address[found[4]:]) || !mayBeHost().MatchString(s.lead(start+found[3]))) {
		s.addressPassword(user, start+found[4], start+found[5])
	}
}

// dsnPasswords finds those of addresses with no scheme, as in user:password@host:port and user:password@tcp(host).
func (s *scan) dsnPasswords() {
	for at := range occurrences(s.text, "@") {
		lead := s.lead(at)
		opening := strings.LastIndexAny(lead, quotes)
		for opening > 0 && innerApostrophe().MatchString(lead[opening-1:]) {
			opening = strings.LastIndexAny(lead[:opening], quotes)
		}
		lead = lead[opening+1:]
		// Only a network's name is sure enough a sign for a password with spaces.
		if word := lead[strings.LastIndexAny(lead, " \t")+1:]; strings.Contains(word, ":") || !strings.HasPrefix(s.after(at), "@tcp(") && !strings.HasPrefix(s.after(at), "@unix(") {
			lead = word
		}
		if !strings.Contains(lead, ":") || strings.Contains(lead, "://") && !strings.HasPrefix(s.after(at), "@tcp(") || !dsnHost().MatchString(s.after(at)) {
			continue
		}
		if found := dsnUser().FindStringSubmatch(dsnScheme().ReplaceAllString(lead, "$1")); found != nil {
			s.addressPassword(found[1], at-len(found[2]), at)
		}
	}
}

func (s *scan) addressPassword(user string, start, end int) {
	switch text := s.text[start:end]; {
	case !s.holdsSecret(aPassword, value{text, start, end, end + len("@")}):
	case len(text) < 6 || isSample(text) || text == user || strings.ContainsAny(text, "/ "):
		s.add(start, end, unaccused)
	default:
		s.add(start, end, mask.URLPassword)
	}
}
