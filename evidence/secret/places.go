package secret

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

// Parts of a command or a call that come before its password.
const (
	options = `["',]*(?: (?:[^\n|;&]|\\\r?\n)*?)??[ \t]["']?`
	gap     = `(?:["'], *| +)`
	operand = `[^,()\n]*(?:\([^()\n]*\))?,\s*`
	word    = `(?:"[^"\n]*"|'[^'\n]*'|\S+) +`
)

// placeRules find the secrets that have no name, and are known by their place in a command, a call or a header.
func placeRules() []rule {
	all := []rule{{"-u ", (*scan).userOption}, {"--user", (*scan).userOption}}
	for _, place := range []struct {
		// link matches from a trigger up to the value.
		triggers, link string
		read           func(*scan, int)
	}{
		{"mysql mariadb", `\w*` + options + `-p`, (*scan).shellWord},
		{"sshpass mongo mosquitto_ rabbitmqadmin", `\w*` + options + `-[pP] *`, (*scan).shellWord},
		{"login twine useradd usermod cqlsh", options + `-p` + gap, (*scan).shellWord},
		{"sqlcmd ipmitool zip", options + `-P` + gap, (*scan).shellWord},
		{"redis-cli valkey-cli", options + `-a` + gap, (*scan).shellWord},
		{"ldapsearch ldapadd ldapmodify ldapwhoami", options + `-w +`, (*scan).shellWord},
		{"openssl", options + `(?:-[kK] +|pass:)`, (*scan).shellWord},
		{"ssh-keygen", options + `-[NP] +`, (*scan).shellWord},
		{"alias", ` set +\S+ +https?://\S+ +` + word, (*scan).shellWord},
		{"sp_addlogin", ` +` + operand, (*scan).quotedWord},
		{"--password-stdin --with-token", `[^\n|;&<]*<<< *`, (*scan).shellWord},
		{"nuget", options + `-k +`, (*scan).shellWord},
		{"signtool", options + `/p +`, (*scan).shellWord},
		{"lftp", options + `-u *\w+,`, (*scan).shellWord},
		{"put-parameter", options + `--value +`, (*scan).shellWord},
		{"snmp-server", ` community +`, (*scan).shellWord},
		{"sonar.login", `=`, (*scan).shellWord},
		{"btoa( b64encode( base64_encode( encode64(", `b?["'\x60][\w.@-]+:`, (*scan).addressWord},
		{"Buffer.from(", `["'\x60][\w.@-]+:`, (*scan).encodedWord},
		{"vault", ` login +(?:-\S+ +)*`, (*scan).lastWord},
		{"net", ` use +[^\n]*/(?i:user|u):\S+ +`, (*scan).windowsWord},
		{"net", ` (?:user +[\w.-]+|use +(?:\S+ +)?\\\\\S+) +`, (*scan).windowsWord},
		{"stats", ` auth +[^\s:]+:`, (*scan).shellWord},
		{"password", `(?i: for +\S+ *= *(?:password\()?)`, (*scan).quotedWord},
		{"password", `(?:\*\*:|:\*\*) +`, (*scan).lastWord},
		{"login credentials creds", `\**:\** +[\w.@\x60-]+ / `, (*scan).lastWord},
		{"fill( type(", `["'][^\n,()]*(?i:passw)[^\n,()]*["'], *`, (*scan).quotedWord},
		{"basic_auth", ` +` + operand, (*scan).quotedWord},
		{"cookieParser NewCookieStore bcrypt.hash bcrypt.compare", `(?:Sync|pw)?\((?:\[\]byte\()?`, (*scan).quotedWord},
		{`".toCharArray()`, ``, (*scan).characters},
		{"pin", `(?i:_?code)?["']? *[:=] *["']?`, (*scan).pin},
		{"stringData", `["']?: *\{`, (*scan).flowValues},
		{"htpasswd", ` +-\w*b\w* +(?:[^\s-]\S* +){1,2}`, (*scan).shellWord},
		{"add_user change_password", ` +` + word, (*scan).shellWord},
		{"secret", ` set` + options + `(?:-b|--body|--value) +`, (*scan).shellWord},
		{"-SecureString", ` +(?:-String +)?`, (*scan).quotedWord},
		{"curl wget", options + `(?:-[a-zA-Z]*[uU]|--(?:proxy-)?user)[ =]*(?:["'][^:"'\n]*|[^\s:"']*):`, (*scan).addressWord},
		{"smbclient", options + `-U *["']?[^\s%]+%`, (*scan).addressWord},
		{"oracle:thin: sqlplus", ` *(?:-\w+ +)*\w+/`, (*scan).oracleWord},
		{"oracle.connect oracledb.connect", `\(["']\w+/`, (*scan).oracleWord},
		{"chpasswd --password-stdin --with-token --stdin kinit", ``, (*scan).piped},
		{"sudo", ` +(?:-\w+ +)*?-k?S`, (*scan).piped},
		{"identified", `(?i:\s+(?:with\s+\S+\s+)?(?:by|as)\s+(?:password\s+)?)`, (*scan).sqlWord},
		{"password", `[ \t\r]*\n\s*`, (*scan).accountWord},
		{"BasicAuth basic_auth DigestAuth NetworkCredential PasswordCredentials PasswordAuthentication PlainCredentials UserPassword AWSCredentials " +
			"StaticCredentials Credentials.basic login authenticate createHmac WiFi.begin WiFi.softAP " +
			"simple_bind username_pw_set auth.basic db.auth AES.encrypt AES.decrypt signWith", `\w*\(\s*` + operand, (*scan).quotedWord},
		{"auth creds credentials", `["']? *[=:] *[(\[]` + operand, (*scan).quotedWord},
		{"jwt.sign jwt.verify jwt.encode jwt.decode", `\((?:\{[^{}]*\}, *|` + operand + `)`, (*scan).quotedWord},
		{"hmac.new HMAC256 HMAC512 SecretKeySpec hmacShaKeyFor Fernet", `\((?:[\w.]+, *\[\]byte\()?`, (*scan).quotedWord},
		{"getConnection mysqli mysql_connect MySQLdb.connect pymysql.connect FTP( EmailAndPassword PDO( Sequelize DBI->connect create_superuser PlainAuth hash_hmac", `(?:_connect)?\(?\s*(?:"[^"\n]*",\s*|` + operand + `)` + operand, (*scan).quotedWord},
		{"authorization", `\\*["']?\]?[ \t]*(?:[:=,]|=>)?[ \t]*f?\\*["'\x60]?(?i:bearer|basic|token|apikey|api-key|key|bot|ssws|splunk|negotiate|ntlm) +`, (*scan).addressWord},
		{"bearer basic", ` +`, (*scan).scheme},
		{"cookie", `["']?: *["']?`, (*scan).cookies},
		{"?code= &code= appid=", ``, (*scan).scheme},
		{"kind: kind\":", ` *["']?Secret\b`, (*scan).kubernetesSecret},
	} {
		link := lazy.Regexp(`^` + place.link)
		for trigger := range strings.FieldsSeq(place.triggers) {
			all = append(all, rule{trigger, func(s *scan, at int) {
				end := at + len(trigger)
				if found := link().FindStringIndex(s.after(end)); found != nil {
					place.read(s, end+found[1])
				}
			}})
		}
	}
	return all
}

var aPassword = name{text: "password", isPassword: true, exact: true}

func (s *scan) quotedWord(at int) {
	if v, isQuoted := s.quoted(at); isQuoted && !s.closesString(aPassword, v) {
		s.judge(aPassword, v, false)
	}
}

func (s *scan) shellWord(at int) {
	if _, isQuoted := s.quoted(at); isQuoted {
		s.quotedWord(at)
	} else if v := s.bare(at, s.lead(at)); !strings.HasPrefix(v.text, "-") && strings.Trim(v.text, "0123456789:") != "" { // Ports follow -p too.
		s.judge(aPassword, v, false)
	}
}

func (s *scan) addressWord(at int) {
	s.judge(name{text: "password token", exact: true}, s.bare(at, s.lead(at)), false)
}

// lastWord reads a word that ends its line, and so starts no sentence.
func (s *scan) lastWord(at int) {
	if v := s.bare(at, s.lead(at)); s.endsLine(v.end) && !strings.Contains(v.text, "=") {
		s.shellWord(at)
	}
}

// windowsWord is shellWord where options start with a slash.
func (s *scan) windowsWord(at int) {
	if !strings.HasPrefix(s.text[at:], "/") && !isInText(s.lead(at)) {
		s.shellWord(at)
	}
}

// encodedWord reads the password of a user:password that is turned into base64.
func (s *scan) encodedWord(at int) {
	if strings.Contains(firstLine(s.after(at)), "base64") {
		s.addressWord(at)
	}
}

var keyStore = lazy.Regexp(`(?i:key|store|\.load\(|\.init\(|auth|credential).*("[^"]*)"\.toCharArray\(\)$`)

// characters reads the literal before toCharArray, which is how Java's key stores take a password.
func (s *scan) characters(at int) {
	lead := s.lead(at)
	if found := keyStore().FindStringSubmatchIndex(lead); found != nil {
		s.quotedWord(at - len(lead) + found[2])
	}
}

var (
	pinName   = lazy.Regexp(`(?:(?:^|[^A-Za-z])(?:pin|PIN)|Pin)(?i:_?code)?["']? *[:=] *["']?$`)
	pinDigits = lazy.Regexp(`^(\d{4,8})(?:[\s"',;)]|$)`)
)

// pin masks only digits: a board and a dependency have pins too.
func (s *scan) pin(at int) {
	if found := pinDigits().FindStringSubmatch(s.after(at)); found != nil && pinName().MatchString(s.lead(at)) {
		s.add(at, at+len(found[1]), unaccused)
	}
}

var userOption = lazy.Regexp(`^--?\w+[ =]["']?[^\s:"']*:`)

// userOption reads -u user:password on a line with a URL, whatever the program.
func (s *scan) userOption(at int) {
	if link := userOption().FindString(s.after(at)); link != "" && strings.Contains(s.lead(at)+firstLine(s.after(at)), "://") {
		s.addressWord(at + len(link))
	}
}

// oracleWord reads the password of user/password@host.
func (s *scan) oracleWord(at int) {
	v := s.bare(at, s.lead(at))
	if host := strings.LastIndexByte(v.text, '@'); host >= 0 {
		v.text, v.end = v.text[:host], at+host
	}
	s.judge(aPassword, v, false)
}

func (s *scan) sqlWord(at int) {
	if lead := strings.ToUpper(s.lead(at)); strings.Contains(s.lead(at), "IDENTIFIED") || strings.Contains(lead, " USER ") || strings.Contains(lead, "GRANT ") {
		s.shellWord(at)
	} else {
		s.accountWord(at)
	}
}

var account = lazy.Regexp(`(?i)\b(?:(?:create|alter) (?:user|role)|grant) [^;]*$`)

// accountWord reads a quoted word on any line of a statement that sets up a database's account.
func (s *scan) accountWord(at int) {
	if _, isQuoted := s.quoted(at); isQuoted && account().MatchString(s.text[max(0, at-nearby):at]) {
		s.quotedWord(at)
	}
}

var echoed = lazy.Regexp(`(?:echo|printf) +(?:-\w+ +|["']%s["'] +)*["']?(?:\w+:)?([^\s"'|]+)["']? *\|`)

// piped reads what is echoed into a command that takes a password on its input.
func (s *scan) piped(at int) {
	lead := s.lead(at)
	if found := echoed().FindStringSubmatchIndex(lead); found != nil {
		start := at - len(lead)
		s.judge(aPassword, value{text: lead[found[2]:found[3]], start: start + found[2], end: start + found[3]}, false)
	}
}

// scheme reads the value of an Authorization header where only the name of its scheme shows that it is one.
func (s *scan) scheme(at int) {
	end := at + runLength(s.text[at:], func(c byte) bool { return isTokenByte(c) || c == '.' || c == '~' })
	s.judge(name{demand: opaque, exact: end-at >= 20}, value{text: s.text[at:end], start: at, end: end}, false)
}

var cookie = lazy.Regexp(`^[\w.-]+=([^\s;"']*)(?:; *)?`)

func (s *scan) cookies(at int) {
	for {
		found := cookie().FindStringSubmatchIndex(s.text[at:min(len(s.text), at+reach)])
		if found == nil {
			return
		}
		s.judge(name{demand: unlikeWords}, value{text: s.text[at+found[2] : at+found[3]], start: at + found[2], end: at + found[3]}, false)
		at += found[1]
	}
}

var (
	dataField = lazy.Regexp(`^["']?(?:data|stringData)["']?: *\{?`)
	field     = lazy.Regexp(`^["']?[\w.-]+["']?:(?: +|$)`)
)

// kubernetesSecret masks every value under data and stringData, which may come before the kind.
func (s *scan) kubernetesSecret(at int) {
	if at < s.documentEnd {
		return
	}
	start := s.documentEnd + strings.LastIndex(s.text[s.documentEnd:at], "\n---") + 1
	if start == s.documentEnd+1 {
		start--
	}
	document, _, _ := strings.Cut(s.text[at:], "\n---")
	s.documentEnd = at + len(document)
	kindDepth, depth := indent(s.lead(at)), -1
	for at, next := start, 0; at < s.documentEnd; at = next {
		var line string
		line, next = s.line(at)
		text := strings.TrimLeft(line, " \t-")
		switch from := at + len(line) - len(text); {
		case text == "" || slices.Contains([]byte("#{"), text[0]):
		case depth >= 0 && indent(line) > depth:
			s.secretData(from + len(field().FindString(text)))
		case indent(line) == kindDepth && dataField().MatchString(text):
			depth = kindDepth
		default:
			depth = -1
		}
	}
}

// flowValues masks the values of a mapping that stands on one line.
func (s *scan) flowValues(at int) {
	for link := entry().FindString(s.after(at)); link != "" && !strings.Contains(link, "\n"); link = entry().FindString(s.after(at)) {
		v, isQuoted := s.quoted(at + len(link))
		if !isQuoted {
			v = s.bare(at+len(link), "{")
		}
		s.judge(name{}, v, true)
		at = max(v.end, v.next)
	}
}

func (s *scan) secretData(at int) {
	v, isQuoted := s.quoted(at)
	if !isQuoted {
		v = s.toLineEnd(at)
	}
	s.judge(name{}, v, true)
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t-")) }
