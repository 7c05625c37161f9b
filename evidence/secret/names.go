package secret

import (
	"slices"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/mask"
)

const longestName = 64

// force is how strongly a word suggests a secret. The weaker it is, the more a value near it must look like one.
type force int

const (
	none force = iota
	// faint takes what is like a password.
	faint
	// likely also takes a strange word where a value would stand.
	likely
	// sure takes any strange word.
	sure
)

// name is a word or a compound that may speak of a secret.
type name struct {
	text       string
	start, end int
	force      force
	// owns makes a secret of any literal that the name is given.
	owns       bool
	isPassword bool
	// exact is set where the name ends in a word for a secret, as api_token does and token_hint does not.
	exact bool
	// since counts the words after the last that says anything.
	since int
}

// isAbove says that the name is not on the line that is being read.
func (n name) isAbove() bool { return n.start < 0 }

// isVariable knows a name in capitals, as those of the environment are, also as a field of process.env.
func (n name) isVariable() bool {
	last := n.text[strings.LastIndexByte(n.text, '.')+1:]
	return strings.ToUpper(last) == last
}

// isLesser knows the name of a secret whose word has other senses too.
func (n name) isLesser() bool { return endsIn(n.text, "pin", "pin_code", "pincode", "salt", "pepper") }

type role int

const (
	password role = iota + 1
	credential
	token
	key
	// A carrier stands before a secret without being its name, and access is what a secret is for.
	carrier
	access
	// A neighbour stands near secrets, and near much else.
	neighbour
	// A qualifier makes a key or a token a secret one.
	qualifier
	// A variant may follow a secret's name without changing what it holds.
	variant
	// about follows a secret's name in that of something else, such as its file or its length.
	about
	digestWord
)

// A compound that ends in one of these has its role, however it is written.
const (
	passwordEndings = "password assword pasword passowrd passwd passphrase passcode pwd passwort kennwort wachtwoord motdepasse"
	secretEndings   = "secret apikey credential"
)

var wordsOf = map[role]string{
	password: passwordEndings + " pass passw passwrd psswd pswrd pwrd pw pswd pword psw psk mnemonic senha contrasena contrase clave passe parola parol haslo heslo losenord salasana " +
		"adgangskode passord sifre jelszo mdp matkhau sandi contrasenya lozinka sshpass masterauth",
	credential: secretEndings + " cred secretkey accesskey privatekey privkey authkey appkey accountkey masterkey presharedkey secreto segredo geheimnis",
	token:      "token",
	key:        "key",
	carrier:    "authorization bearer identified rocommunity rwcommunity setcookie pgpass netrc userlist phpsessid jsessionid",
	access: "jdbc dsn security user account sign signed signer signing cipher crypt encryption pkcs secure community pfx sessionid userinfo addlogin auth oauth basicauth authenticate authentication login logon signin salt pepper pin otp totp jwt hmac bcrypt argon scrypt pbkdf encrypt decrypt fernet aes unlock cookie " +
		"keystore keychain keyring vault wifi wlan wpa ssid smtp imap ftp sftp lftp ldap snmp connect connection " +
		"admin superuser username mysql mariadb postgresql minio pdo sequelize mongo redis valkey rabbitmqctl mosquitto sqlcmd isql impdp expdp tacacs radtest sqlplus oracle " +
		"openssl keygen signtool schtasks kinit cryptsetup sudo useradd usermod smbclient unzip zip rar unrar " +
		"stripe paypal twilio sendgrid mailgun mailchimp algolia mapbox firebase supabase datadog",
	neighbour: "root session sig signature seed webhook ssh pat",
	qualifier: "license licence app client crypto master private priv service deploy subscription shared consumer server write role preshared api access refresh bot valid allowed " +
		"openai anthropic gemini google aws azure cloudflare sentry github gitlab slack",
	variant: "prod production dev development staging stage test live local qa uat ci default old new current base b hex str string plain plaintext raw bytes data primary secondary txt list value val",
	about: "url uri endpoint file filename path dir name id ref arn length len size min max count type kind label header prefix suffix ttl expiry expires expiration timeout lifetime " +
		"policy error err message msg text title hint prompt placeholder pattern regex re format param parameter attr attribute property prop env var column mode method algorithm " +
		"encoding provider manager class reset required enabled description help flag option version cmd command through namespace rule strength form template route page selector button age days",
	digestWord: "sha md blake integrity hash hashes digest sum checksum shasum fingerprint thumbprint commit rev revision etag git uuid guid nistp",
}

var roles = sync.OnceValue(func() map[string]role {
	all := map[string]role{}
	for role, words := range wordsOf {
		for word := range strings.FieldsSeq(words) {
			all[word] = role
		}
	}
	return all
})

// endings are those of the first three roles.
var endings = sync.OnceValue(func() [][]string {
	return [][]string{strings.Fields(passwordEndings), strings.Fields(secretEndings), {"token"}}
})

// lastLetters end a plural, or one of the endings.
const lastLetters = "sdetylnw"

func roleOf(word string) role {
	known := lookUp(roles(), word)
	if known == 0 && len(word) > 4 && isAny(word[:4], "ldap", "snmp", "mysq", "mong") && !endsIn(word, "password", "passwd", "pass", "pwd") { // A family of commands.
		return access
	}
	if known != 0 || len(word) < 4 || strings.IndexByte(lastLetters, word[len(word)-1]|0x20) < 0 {
		return known
	}
	if endsIn(word, "s") && !endsIn(word, "ss") {
		return roleOf(word[:len(word)-1])
	}
	for i, endings := range endings() {
		if endsIn(word, endings...) {
			return password + role(i)
		}
	}
	if len(word) > 4 && endsIn(word, "pass", "pw") && !lookUp(vocabulary(), word) {
		return password
	}
	return 0
}

func nameRules() []rule {
	all := on("_pw .pw -pw pw= pw: pw[ pw] pw, pw) pw( pw; pw. pw_ pw> pw} pw\" pw' dpw tpw npw bpw rpw", func(s *scan, at int) { s.named(at, password) })
	for word := range strings.FieldsSeq(wordsOf[password] + " " + wordsOf[credential] + " token key " + wordsOf[carrier] + " " + wordsOf[access]) {
		if role := roles()[word]; len(word) > 2 && !slices.ContainsFunc(all, func(r rule) bool { return strings.HasPrefix(word, r.trigger) }) {
			all = append(all, rule{word, func(s *scan, at int) {
				// Only a secret's own words count in the middle of another.
				if role <= token || at == 0 || !isSmall(s.text[at-1]|0x20) || isCapital(s.text[at]) && isSmall(s.text[at-1]) || role == key && isCapital(s.text[at]) {
					s.named(at, role)
				}
			}})
		}
	}
	// These are no single words of Latin letters.
	for force, phrases := range map[force]string{
		sure:   "密码|密碼|口令|密钥|秘钥|令牌|パスワード|비밀번호|암호|пароль|Пароль|hasło|lösenord|şifre|Şifre|jelszó|mật khẩu|pw |_pat |_pat=|_pat\"|_pat:|api key|access key|license key|seed phrase|recovery phrase|net use|server community|key-string|http-basic|add_user|keyMaterial|stringData|SecureString|{noop}",
		likely: " -u|/u:|/user:|--user|alias set|nuget push| sensitive(|7z |7za |log in|x509cert|btoa(|b64encode(|buffer.from(|wifi|\"root\"|'root'|'sa'|\"sa\"|toCharArray",
	} {
		for phrase := range strings.SplitSeq(phrases, "|") {
			all = append(all, rule{phrase, func(s *scan, at int) {
				s.cue(name{text: phrase, start: at, end: at + len(strings.TrimRight(phrase, " ")), force: force, owns: force == sure, isPassword: force == sure})
			}})
		}
	}
	return slices.Concat(all, on(`kind: kind" kind\`, (*scan).kubernetesSecret), on("table into", (*scan).table), on("sensitive noecho", (*scan).flagged))
}

// named masks what goes with the name that holds the byte at.
func (s *scan) named(at int, trigger role) {
	if at < s.namesEnd {
		return
	}
	// Most names in code are far from any literal.
	hasLiteral := s.style != code || s.isExcerpt || s.hasLiteralNear(at)
	if !hasLiteral && (trigger == access || trigger != carrier && !s.hasTextNear(at)) {
		return
	}
	start, end := at, at+1+runLength(s.text[at+1:min(len(s.text), at+longestName)], s.isInName)
	for start > max(0, at-longestName) && (isNameByte(s.text[start-1]) || s.text[start-1] == '.') {
		start--
	}
	for end > at+1 && s.text[end-1] == '.' {
		end--
	}
	s.namesEnd = end
	n := nameOf(s.text[start:end])
	n.start, n.end = start, end
	if (n.force == sure || n.force == likely && (hasLiteral || n.owns)) && !s.isMisleading(n) {
		s.cue(n)
	}
}

var sqlAccount = lazy.Regexp(`(?i)\b(?:(?:create|alter|replace|set)\s+(?:user|role)|grant|connect\s+to|keystore)\s`)

var startsPath = lazy.Regexp(`^[})\x60]?"?:?[/$]`)

// isMisleading knows a marker, a word that chance made in a digest, a test's verdict, a type's test, and pass, pwd and identified in their other senses.
func (s *scan) isMisleading(n name) bool {
	before, rest := s.text[:n.start], s.after(n.end)
	if n.text == "identified" {
		return !sqlAccount().MatchString(before[max(0, len(before)-nearby):]) && !strings.ContainsAny(firstLine(rest), quotes)
	}
	if isAny(n.text, "pwd") && endsIn(before, "$", "${", "$(", "`") {
		return startsPath().MatchString(rest)
	}
	if isAny(n.text, "pass") {
		isCounted := strings.HasPrefix(rest, ": ") && n.text == "pass" && len(before) > 1 && isAlphanumeric(before[len(before)-2]) && endsIn(before, " ")
		isVariable := s.style == code && strings.TrimSpace(firstLine(rest)) != "" && !isComment(s.lead(n.start)) && openQuote(s.lead(n.start)) == 0
		return isCounted || endsIn(before, "--- ") || !isVariable && !endsIn(before, "-", "$", "#", "/") && !strings.HasPrefix(rest, " is ") && !takesValue().MatchString(rest)
	}
	return mask.Index(s.text[max(0, n.start-len(Hidden)):n.end]) == 0 || endsIn(before, "typeof ") || len(n.text) > 12 && !strings.ContainsAny(n.text, "_.") && isScrambled(n.text)
}

func (s *scan) isInName(c byte) bool { return isNameByte(c) || c == '.' && s.style != code }

// nameOf judges a name by its words, of which the later ones count for more.
func nameOf(text string) name {
	n := name{text: text}
	var previous role
	for word, end := range words(text) {
		role, isFirst := roleOf(word), end == len(word)
		if isAny(word, "pass", "passes") && (len(word) > 4 || end < len(text) && isFirst && roleOf(strings.TrimLeft(text[end:], "_-")) != variant) {
			role = 0
		}
		n.follow(role, isFirst, previous == qualifier || previous == credential || previous == access || isAny(text[:end-len(word)], "session_", "session"))
		previous = role
	}
	return n
}

// follow takes the role of the name's next word into account.
func (n *name) follow(role role, isFirst, isQualified bool) {
	if role >= password && role <= access {
		n.since = 0
	}
	isPlural := endsIn(n.text, "s") && !endsIn(n.text, "ss")
	switch {
	case role == password || role == credential || isQualified && (role == key || role == token):
		n.force, n.owns, n.isPassword, n.exact = sure, true, role == password, !isPlural
	case role == token:
		n.force, n.owns, n.isPassword, n.exact = max(n.force, likely), !isPlural, false, !isPlural
	case role == key && isFirst && len(n.text) > len("keys"), role == neighbour && n.force == none:
		n.force = faint
	case role == key:
		n.force, n.owns, n.exact = likely, false, false
	case role == carrier:
		n.force, n.exact = sure, isAny(n.text, "authorization", "bearer")
	case role == variant:
	case role == about:
		n.force, n.owns, n.exact = min(n.force, faint), false, false
	default:
		n.owns, n.exact = n.owns && n.since < 2 && (n.isPassword || n.force == sure && isUpperSnake(n.text)), false
		if role == access {
			n.force = max(n.force, likely)
		} else if n.since++; n.since > 3 || n.since > 2 && n.force == sure {
			n.force = min(n.force, faint)
		}
	}
}

// forceIn is that of the strongest word in a text.
func forceIn(text string) (most force) {
	for word := range words(text) {
		switch role := roleOf(word); {
		case role >= password && role <= token:
			return sure
		case role >= key && role <= neighbour:
			most = faint
		}
	}
	return most
}

func isUpperSnake(s string) bool { return strings.Contains(s, "_") && strings.ToUpper(s) == s }

func isAny(word string, choices ...string) bool {
	return slices.ContainsFunc(choices, func(choice string) bool { return len(word) == len(choice) && strings.EqualFold(word, choice) })
}

func endsIn(text string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool {
		return len(text) >= len(ending) && strings.EqualFold(text[len(text)-len(ending):], ending)
	})
}
