package secret

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/qa-orch/qa-orch/sdk/mask"
)

// These bound how far a rule reads past its trigger, which keeps a scan linear.
const (
	reach      = 1024
	longestJWT = 16 << 10
)

func rules() []rule {
	all := []rule{{"-----BEGIN", privateKey}, {"://", urlPassword}, {".eyJ", jwt}}
	for _, format := range [][3]string{ // A kind, its prefixes, and what follows a prefix.
		{"aws-access-key", "AKIA ASIA ABIA ACCA", `[A-Z0-9]{16}\b`},
		{"github-token", "ghp_ gho_ ghu_ ghs_ ghr_", `[A-Za-z0-9]{30,}`},
		{"github-token", "github_pat_", `\w{40,}`},
		{"gitlab-token", "glpat- gldt- glrt- glptt-", `[\w-]{20,}(?:\.\w+)*`},
		{"slack-token", "xoxb- xoxp- xoxa- xoxr- xoxs- xapp-", `\d[\w-]{10,}`},
		{"slack-webhook", "hooks.slack.com/services/", `T\w+/B\w+/\w{20,}`},
		{"discord-webhook", "discord.com/api/webhooks/", `\d+/[\w-]{40,}`},
		{"stripe-key", "sk_live_ rk_live_ sk_test_ rk_test_ whsec_", `[A-Za-z0-9]{16,}`},
		{"anthropic-key", "sk-ant-", `[\w-]{20,}`},
		{"openai-key", "sk-", `(?:(?:proj|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{32,})`},
		{"google-api-key", "AIza", `[\w-]{35}`},
		{"google-oauth-secret", "GOCSPX- ya29.", `[\w-]{24,}`},
		{"npm-token", "npm_", `[A-Za-z0-9]{36,}`},
		{"pypi-token", "pypi-AgE", `[\w-]{50,}`},
		{"rubygems-token", "rubygems_", `[a-f0-9]{48}`},
		{"huggingface-token", "hf_", `[A-Za-z0-9]{34,}`},
		{"sendgrid-key", "SG.", `[\w-]{22}\.[\w-]{43}`},
		{"digitalocean-token", "dop_v1_ doo_v1_", `[a-f0-9]{64}`},
		{"shopify-token", "shpat_ shpss_ shpca_", `[a-fA-F0-9]{32}`},
		{"docker-token", "dckr_pat_", `[\w-]{27,}`},
		{"vault-token", "hvs.", `[\w-]{90,}`},
		{"age-key", "AGE-SECRET-KEY-1", `[A-Z0-9]{58}`},
	} {
		rest := lazy(`^` + format[2])
		for prefix := range strings.FieldsSeq(format[1]) {
			all = append(all, rule{prefix, token(format[0], prefix, rest)})
		}
	}
	for name := range strings.FieldsSeq("pass pwd secret token key credential") {
		all = append(all, rule{name, assigned})
	}
	return append(all, rule{"bearer ", scheme}, rule{"basic ", scheme})
}

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// token finds a vendor's format, which starts a word with a fixed prefix.
func token(kind, prefix string, rest func() *regexp.Regexp) func(string, int) []span {
	return func(text string, at int) []span {
		afterEscape := at > 1 && text[at-2] == '\\' || at > 2 && text[at-3] == '%'
		if !strings.HasPrefix(text[at:], prefix) || at > 0 && isAlphanumeric(text[at-1]) && !afterEscape {
			return nil
		}
		start := at + len(prefix)
		value := rest().FindString(text[start:min(len(text), start+reach)])
		if value == "" || isFiller(value) {
			return nil
		}
		if strings.HasSuffix(value, "EXAMPLE") { // From a vendor's manual: no cause for alarm.
			return []span{{at, start + len(value), mask.Generic}}
		}
		return []span{{at, start + len(value), kind}}
	}
}

// jwt finds a signed web token from the dot before its payload. Both of its first parts encode {".
func jwt(text string, at int) []span {
	isPart := func(r rune) bool { return r < unicode.MaxASCII && isAlphanumeric(byte(r)) || r == '_' || r == '-' }
	before := text[max(0, at-reach):at]
	header := before[len(strings.TrimRightFunc(before, isPart)):]
	start := strings.Index(header, "eyJ")
	rest := text[at+1 : min(len(text), at+longestJWT)]
	signature, isSigned := strings.CutPrefix(strings.TrimLeftFunc(rest, isPart), ".")
	after := strings.TrimLeftFunc(signature, isPart)
	if start < 0 || !isSigned || len(signature)-len(after) < 16 {
		return nil
	}
	return []span{{at - len(header) + start, at + 1 + len(rest) - len(after), "jwt"}}
}

// isFiller knows a placeholder such as ghp_xxxx, which repeats one character.
func isFiller(value string) bool {
	return strings.Trim(value[len(value)/2:], "xX0*_-") == ""
}

// urlPassword finds the password in scheme://user:password@host, or a token that stands in place of both.
func urlPassword(text string, at int) []span {
	start := at + len("://")
	authority := text[start : start+runLength(text[start:], func(c byte) bool { return c > ' ' && !strings.ContainsRune("/\"'`", rune(c)) })]
	colon, sign := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	if colon < 0 || sign < colon {
		if sign >= 20 && looksRandom(authority[:sign]) {
			return []span{{start, start + sign, mask.Generic}}
		}
		return nil
	}
	password := authority[colon+1 : sign]
	if len(password) < 6 || isPlaceholder(password) || password == authority[:colon] {
		return nil
	}
	return []span{{start + colon + 1, start + sign, mask.URLPassword}}
}
