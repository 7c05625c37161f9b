package secret

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"
)

const longestName = 64

// demand is how much a value must look like a secret to be masked. The less its place says, the more it must.
type demand int

const (
	anyLiteral demand = iota
	// oneWord also takes a plain word or number, but no phrase or compound name.
	oneWord
	// unlikeWords asks for digits or symbols among the letters.
	unlikeWords
	opaque
	never
)

// name is what a value is given to.
type name struct {
	text       string
	start, end int
	demand     demand
	isPassword bool
	// exact is set where the name ends in a word for a secret, as api_token does and token_hint does not.
	exact bool
	// isPlural makes the name own each value of a map.
	isPlural bool
}

func (n name) isFlag() bool { return strings.HasPrefix(n.text, "-") }

func (n name) mayBeLexers() bool { return n.text == "token" || n.text == "Token" }

func nameRules() []rule {
	return append(on("pass pwd _pw .pw -pw pw= pw: dpw tpw pword psk mnemonic secret token cred key auth salt pepper _cookie kennwort senha contrase", (*scan).named),
		rule{"pw ", (*scan).named}, rule{"pw\"", (*scan).named}, rule{"pw'", (*scan).named})
}

type role int

const (
	password role = iota + 1
	credential
	key
	// hint is a word for what is often a secret, and plural one for several of them.
	hint
	plural
	// qualifier makes a key a secret one.
	qualifier
	// variant may follow a secret's name without changing what it holds.
	variant
	// about follows a secret's name in that of something else, such as its file or its length.
	about
	// A field holds the value of what a sibling or a parent names, and a method takes it.
	field
	method
)

// vendors are services whose name makes a key a secret one.
const vendors = "stripe paypal braintree adyen razorpay paystack plaid twilio sendgrid mailgun mailchimp mandrill postmark resend brevo openai anthropic gemini " +
	"groq mistral cohere openrouter deepl pinecone algolia mapbox google firebase supabase aws azure cloudflare heroku datadog newrelic sentry " +
	"bugsnag rollbar pagerduty mixpanel posthog pusher recaptcha github gitlab slack discord telegram youtube airtable shopify"

var roles = sync.OnceValue(func() map[string]role {
	all := map[string]role{}
	for role, words := range map[role]string{
		password:   "pass pw rootpw bindpw psk pword passwords mnemonic kennwort senha contrasena contrase dbpass adminpass rootpass userpass keypass storepass requirepass sshpass smtppass masterauth",
		credential: "credential secret token apikey secretkey accesskey privatekey privkey authkey appkey accountkey masterkey presharedkey",
		key:        "key",
		hint:       "cred auth authorization oauth salt pepper",
		plural:     "credentials creds secrets tokens apikeys",
		qualifier: "app account client encryption encrypt crypto cipher aes master private priv signing sign service jwt admin deploy " +
			"subscription shared consumer server write role preshared api access license licence hmac session " + vendors,
		variant: "prod production dev development staging stage test live local qa uat ci default old new current base b hex " +
			"str string plain plaintext raw bytes data primary secondary txt list",
		about: "url uri endpoint file filename path dir name names id ids ref arn length len size min max count type kind label header " +
			"prefix suffix ttl expiry expires expiration timeout lifetime policy error err message msg text title hint prompt placeholder " +
			"pattern regex re format param parameter attr attribute property prop env var column mode method algorithm encoder encoding " +
			"provider manager store class reset required enabled authentication description help flag option version cmd command " +
			"stdin through namespace rule rules strength form template route page selector age days",
		field:  "value val defaultvalue parametervalue stringvalue secretstring content with",
		method: "fill sendkeys settext typetext setvalue equals equalsignorecase tobe unwrapor unwraporelse orelse getorelse",
	} {
		for word := range strings.FieldsSeq(words) {
			all[word] = role
		}
	}
	return all
})

// lookUp finds a word in either case.
func lookUp[T any](table map[string]T, word string) T {
	var buffer [24]byte
	lower := buffer[:min(len(word), len(buffer))]
	for i := range lower {
		lower[i] = word[i] | 0x20
	}
	return table[string(lower)]
}

func roleOf(word string) role {
	switch known := lookUp(roles(), word); {
	case known != 0 || len(word) < 3:
		return known
	case endsIn(word, "password", "passwd", "passphrase", "passcode", "passwort", "pwd"):
		return password
	case endsIn(word, "secret", "token", "apikey"):
		return credential
	case endsIn(word, "key"):
		return key
	}
	return 0
}

// words yields the runs of letters in a name, parted also where its case says so.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := 0; at < len(text); {
			capitals := runLength(text[at:], isCapital)
			size := capitals + runLength(text[at+capitals:], isSmall)
			if capitals > 1 && size > capitals+1 {
				size = capitals - 1 // The last capital of APIKey starts the next word.
			} else if capitals > 1 {
				size = capitals
			}
			if size > 0 && !yield(text[at:at+size]) {
				return
			}
			at += max(size, 1)
		}
	}
}

// nameAt reads and judges the name that holds the byte at.
func (s *scan) nameAt(at int) name {
	n := name{start: at, end: at, demand: never}
	for n.start > max(0, at-longestName) && (isNameByte(s.text[n.start-1]) || s.text[n.start-1] == '.') {
		n.start--
	}
	n.end += runLength(s.text[at:min(len(s.text), at+longestName)], func(c byte) bool { return isNameByte(c) || c == '.' && s.style != code })
	for n.end = max(n.end, at+1); n.end > at+1 && s.text[n.end-1] == '.'; {
		n.end--
	}
	n.text = s.text[n.start:n.end]
	qualifies := isAny(n.text, "key") && isQualified(s.text[max(0, n.start-24):n.start])
	var previous string
	for word := range words(n.text) {
		role := roleOf(word)
		n.follow(previous, word, role, qualifies || isAny(word, "tokens") && admits(previous))
		previous, qualifies = word, role == qualifier || role == credential || role == hint
	}
	n.isPlural = endsIn(n.text, "s") && !endsIn(n.text, "ss")
	return n
}

// isQualified knows the section that makes a secret of a field called key, as in "jwt": {"key": ...}.
func isQualified(before string) bool {
	before = strings.TrimRight(before, " \t\r\n\"':{]")
	section := before[len(strings.TrimRightFunc(before, unicode.IsLetter)):]
	return endsIn(before, "jwt", "api", "encryption", "signing", "auth", "license") || isAny(section, strings.Fields(vendors)...)
}

// admits knows the words that set a caller's tokens apart from a lexer's or a model's.
func admits(word string) bool {
	return isAny(word, "valid", "allowed", "accepted", "authorized", "authorised", "permitted", "trusted", "known", "active", "static", "bearer", "refresh", "bot", "user", "webhook")
}

// mayBeVendor tells ACME_KEY from a key that finds something, such as CACHE_KEY.
func mayBeVendor(word string) bool {
	return word != "" && (roleOf(word) == 0 || roleOf(word) == variant) && !isAny(word, "cache", "storage", "sort", "partition", "foreign", "row", "index", "map",
		"context", "ctx", "config", "setting", "settings", "meta", "metadata", "query", "group", "state", "lock", "registry", "annotation", "tag")
}

// follow takes the name's next word into account.
func (n *name) follow(previous, word string, role role, qualified bool) {
	switch {
	case role == password || role == credential || role == key && qualified:
		n.demand, n.isPassword, n.exact = anyLiteral, role == password, true
	case role == variant || role == field:
	case role == plural && (qualified || !isAny(word, "tokens") || isUpperSnake(n.text+"_")), qualified && isAny(word, "keys"):
		n.demand, n.isPassword, n.exact = anyLiteral, false, isAny(word, "credentials")
	case role == key && n.demand == never && (isUpperSnake(n.text+"_") || isUpperSnake(n.text[strings.LastIndexByte(n.text, '.')+1:])), role == hint:
		n.demand, n.isPassword, n.exact = unlikeWords, false, false
		if isAny(word, "key") && mayBeVendor(previous) || isAny(word, "salt", "pepper") {
			n.demand = oneWord
		}
	case role == key || role == about:
		n.demand, n.isPassword, n.exact = never, false, false
	case n.demand == oneWord, n.demand == anyLiteral && !n.isPassword && (!isUpperSnake(n.text) || n.holds("token")): // TOKEN_COMMA is no secret, but API_KEY_MAPS is.
		n.demand, n.exact = unlikeWords, false
	default:
		n.exact = false
	}
}

// holds says whether word is one of the name's.
func (n name) holds(word string) bool {
	return strings.Contains(strings.ToLower(n.text), strings.ToLower(word))
}

func isUpperSnake(text string) bool {
	return strings.Contains(text, "_") && strings.ToUpper(text) == text
}

func isAny(word string, choices ...string) bool {
	return slices.ContainsFunc(choices, func(choice string) bool { return len(word) == len(choice) && strings.EqualFold(word, choice) })
}

func endsIn(text string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool {
		return len(text) >= len(ending) && strings.EqualFold(text[len(text)-len(ending):], ending)
	})
}
