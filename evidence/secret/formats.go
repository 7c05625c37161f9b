package secret

import (
	"cmp"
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

func formatRules() []rule {
	all := []rule{{"://", (*scan).urlPassword}, {".eyJ", (*scan).jwt}}
	for _, format := range [][3]string{ // A kind, its prefixes, and what follows a prefix.
		{"aws-access-key", "AKIA ASIA ABIA ACCA", `[A-Z0-9]{16}\b`},
		{"github-token", "ghp_ gho_ ghu_ ghs_ ghr_", `[A-Za-z0-9]{30,}`},
		{"github-token", "github_pat_", `\w{40,}`},
		{"gitlab-token", "glpat- gldt- glrt- glptt- gloas- glcbt- glagent- glimt- glft- glffct- glsoat- GR1348941", `[\w-]{20,}(?:\.\w+)*`},
		{"qa-orch-token", "qao_", `[a-z]+_[A-Z2-7]{26}\b`},
		{"slack-token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxo- xapp-", `\d[\w-]{10,}`},
		{"slack-webhook", "hooks.slack.com/services/", `T\w+/B\w+/\w{20,}`},
		{"discord-webhook", "discord.com/api/webhooks/", `\d+/[\w-]{40,}`},
		{"stripe-key", "sk_live_ rk_live_ sk_test_ rk_test_ sk_prod_ rk_prod_ whsec_", `[A-Za-z0-9]{16,}`},
		{"anthropic-key", "sk-ant-", `[\w-]{20,}`},
		{"openai-key", "sk-", `(?:(?:proj|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{32,})`},
		{"openrouter-key", "sk-or-v1-", `[a-f0-9]{64}`},
		{"groq-key", "gsk_", `[A-Za-z0-9]{48,}`},
		{"supabase-key", "sb_secret_", `[\w-]{31,}`},
		{"google-api-key", "AIza", `[\w-]{35}`},
		{"google-oauth-secret", "GOCSPX- ya29.", `[\w-]{24,}`},
		{"npm-token", "npm_", `[A-Za-z0-9]{36,}`},
		{"pypi-token", "pypi-AgE", `[\w-]{50,}`},
		{"rubygems-token", "rubygems_", `[a-f0-9]{48}`},
		{"huggingface-token", "hf_", `[A-Za-z0-9]{34,}`},
		{"sendgrid-key", "SG.", `[\w-]{22}\.[\w-]{43}`},
		{"digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", `[a-f0-9]{64}`},
		{"shopify-token", "shpat_ shpss_ shpca_ shppa_", `[a-fA-F0-9]{32}`},
		{"docker-token", "dckr_pat_", `[\w-]{27,}`},
		{"vault-token", "hvs. hvb.", `[\w-]{90,}`},
		{unaccused, "pul- sgp_ rdme_ sntryu_ shippo_live_ shippo_test_ PMAK- xkeysib- s-s4t2ud- s-s4t2af- key- FLWSECK- FLWSECK_TEST- v1.0- sbp_", `[a-f0-9][\w-]{31,}`},
		{unaccused, "$2a$ $2b$ $2y$ $apr1$ $argon2", `[\w$./+=,]{28,}`},
		{unaccused, "webhook.office.com/webhookb2/ hooks.slack.com/workflows/ hooks.slack.com/triggers/ hooks.zapier.com/hooks/", `[\w@/-]{20,}`},
		{"age-key", "AGE-SECRET-KEY-1", `[A-Z0-9]{58}`},
	} {
		rest := lazy.Regexp(`^` + format[2])
		for prefix := range strings.FieldsSeq(format[1]) {
			all = append(all, rule{prefix, vendorToken(format[0], prefix, rest)})
		}
	}
	return all
}

// escapeEnd matches what ends in a letter or digit and yet starts no word: an escape, or a terminal's colour.
var escapeEnd = lazy.Regexp(`(?:\\(?:\w|x\w\w|\d{3}|u\w{4})|%(?:25)?\w\w|=3D|\[[\d;]*[mK])$`)

// flagEnd matches short flags, to the last of which a value may be glued, as in mysql -pVALUE.
var flagEnd = lazy.Regexp(`(?:^|[\s"'\x60\[(=,])-[A-Za-z]{1,5}$`)

// vendorToken finds a vendor's format, which starts a word with a fixed prefix.
func vendorToken(kind, prefix string, rest func() *regexp.Regexp) func(*scan, int) {
	return func(s *scan, at int) {
		text := s.text
		if !strings.HasPrefix(text[at:], prefix) {
			return
		}
		lead := text[max(0, at-16):at]
		isGlued := at > 0 && isAlphanumeric(text[at-1]) && !escapeEnd().MatchString(lead)
		if isGlued && !flagEnd().MatchString(lead) {
			return
		}
		start := at + len(prefix)
		value := rest().FindString(text[start:min(len(text), start+reach)])
		if value == "" || isFiller(value) || isGlued && breaks(value) == 0 && strings.ToLower(value) == value { // A long flag, such as -task-admin-….
			return
		}
		if strings.HasSuffix(value, "EXAMPLE") { // From a vendor's manual: no cause for alarm.
			s.add(at, start+len(value), mask.Generic)
		} else if kind != unaccused || !isIdentifier(value) {
			s.add(at, start+len(value), kind)
		}
	}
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
	userInfo = lazy.Regexp(`^([^\s:/"'\x60]*):([^\s"'\x60]+)@[\w$%{\[(<]`)
	// joinedPassword is a literal of its own, between the strings that hold the user and the host.
	joinedPassword = lazy.Regexp(`^[\w.-]*:["'] *[+.&] *["']([^"'\n]+)["'] *[+.&] *["']@`)
	port           = lazy.Regexp(`^(?:\d+|\$?\{\w+\}|%[dsv]|\$\w+)[/?,#]|://`)
	dsnUser        = lazy.Regexp(`[\w.-]+:([^\s"'\x60]+)$`)
	dsnHost        = lazy.Regexp(`^@(?:tcp\(|unix\(|(?:[\w-]+\.)*[\w-]+:\d{2,5}\b|(?:[\w-]+\.)+[a-z]+/)`)
)

// urlPassword finds the password in scheme://user:password@host, or a token that stands in place of both.
func (s *scan) urlPassword(at int) {
	start := at + len("://")
	address := s.text[start : start+runLength(s.text[start:], func(c byte) bool { return c > ' ' && c != '"' })]
	address, _, _ = strings.Cut(address, "://")
	if found := joinedPassword().FindStringSubmatchIndex(s.after(start)); found != nil {
		s.addressPassword("", start+found[2], start+found[3])
	}
	user, _, hasUser := strings.Cut(address, "@")
	if !hasUser || strings.HasPrefix(user, "[masked") || strings.Contains(user, "%[masked") {
		return
	}
	if user, _, _ = strings.Cut(user, ":"); len(user) >= 20 && !strings.Contains(user, "/") && looksRandom(user) {
		s.add(start, start+len(user), mask.Generic)
	} else if !strings.ContainsAny(user, "/$%{<[(?,'\\") && isScrambled(user) {
		s.add(start, start+len(user), unaccused)
	}
	if found := userInfo().FindStringSubmatchIndex(address); found != nil && !port().MatchString(address[found[4]:]) {
		s.addressPassword(user, start+found[4], start+found[5])
	}
}

// dsnPasswords finds those of addresses with no scheme, as in user:password@host:port and user:password@tcp(host).
func (s *scan) dsnPasswords() {
	for at := range occurrences(s.text, "@") {
		lead := s.lead(at)
		lead = lead[strings.LastIndexAny(lead, " \t\"'`")+1:]
		if !strings.Contains(lead, ":") || strings.Contains(lead, "://") && !strings.HasPrefix(s.after(at), "@tcp(") || !dsnHost().MatchString(s.after(at)) {
			continue
		}
		if found := dsnUser().FindStringSubmatch(lead[strings.LastIndex(lead, "://")+1:]); found != nil {
			s.addressPassword(found[0][:len(found[0])-len(found[1])-1], at-len(found[1]), at)
		}
	}
}

func (s *scan) addressPassword(user string, start, end int) {
	switch text := s.text[start:end]; {
	case isStandIn(name{text: "password"}, text):
	case len(text) < 6 || isSample(text) || text == user || strings.Contains(text, "/"):
		s.add(start, end, unaccused)
	default:
		s.add(start, end, mask.URLPassword)
	}
}
