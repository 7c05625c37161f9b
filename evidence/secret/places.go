package secret

import (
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

// placeRules find the passwords that have no name, and that may be any word, by their place in a command, a call or a header.
func placeRules() []rule {
	all := on("stringData", (*scan).stringData)
	for _, place := range []struct {
		// link matches from a trigger up to the value. A trigger starts a word, and _ at its end is a space.
		triggers, link string
		read           func(*scan, int)
	}{
		{"mysql mariadb 7z_ 7za 7zz 7z.exe rar_ unrar", `\w*` + options + `-h?p`, (*scan).shellWord},
		{"sshpass mongo rabbitmqadmin", `\w*` + options + `-p *`, (*scan).shellWord},
		{"mosquitto_p mosquitto_s", `\w*` + options + `-P *`, (*scan).shellWord},
		{"login_ twine useradd usermod cqlsh cypher-shell xfreerdp rdesktop psexec vncviewer nats_ influx security_", options + `(?:-p` + gap + `|/p:)`, (*scan).shellWord},
		{"sqlcmd isql bcp_ ipmitool zip_ unzip security_", options + `-P` + gap, (*scan).shellWord},
		{"redis- valkey-", `\w+` + options + `(?:-a|AUTH)` + gap, (*scan).shellWord},
		{"ldap security_", `\w*` + options + `-w +`, (*scan).shellWord},
		{"openssl nuget", options + `(?:-[kK] +|pass:)`, (*scan).shellWord},
		{"ssh-keygen", options + `-[NP] +`, (*scan).shellWord},
		{"snmp", `(?:-server community +|[a-z]+` + options + `-[cAX] +)`, (*scan).shellWord},
		{"signtool schtasks", options + `/r?p +`, (*scan).shellWord},
		{"put-parameter create-secret secret_", `(?:set)?` + options + `(?:-b|--body|--value|--secret-string) +`, (*scan).shellWord},
		{"secret_", ` generic` + options + `--from-literal[= ]["']?[\w.-]+=`, (*scan).addressWord},
		{"rocommunity rwcommunity", `6? +`, (*scan).shellWord},
		{"sessionid= session_id= SESSID= connect.sid=", ``, (*scan).addressWord},
		{"cookie:", ` *(?:[^\n]*; *)?(?i:session|sid|jwt|auth)=`, (*scan).addressWord},
		{"setItem( setCookie( Cookies.set(", `["'](?i:token|jwt|secret)["'], *`, (*scan).quotedWord},
		{"lftp", options + `-u *\w+,`, (*scan).shellWord},
		{"alias_", `set +\S+ +https?://\S+ +` + word, (*scan).shellWord},
		{"htpasswd", ` +-\w*b\w* +(?:[^\s-]\S* +){1,2}`, (*scan).shellWord},
		{"add_user change_password wpa_passphrase", ` +` + word, (*scan).shellWord},
		{"mysqladmin", options + `password +`, (*scan).shellWord},
		{"--password-stdin --with-token chpasswd sudo_", `[^\n|;&<]*<<< *`, (*scan).shellWord},
		{"secret_ password_", `[0-9] +`, (*scan).lastWord},
		{"chpasswd", `:\s+list: \|\s+\w+:`, (*scan).shellWord},
		{"sonar.login", `=`, (*scan).shellWord},
		{"stats_", `auth +[^\s:]+:`, (*scan).shellWord},
		{"vault_", `login +(?:-\S+ +)*`, (*scan).lastWord},
		{"net_", `(?:use +[^\n]*/(?i:user|u):\S+|user +[\w.-]+|use +(?:\S+ +)?\\\\\S+) +`, (*scan).windowsWord},
		{"chpasswd --password-stdin --with-token --stdin kinit passwd cryptsetup --passphrase-fd", ``, (*scan).piped},
		{"sudo", ` +(?:-\w+ +)*?-k?S`, (*scan).piped},
		// A user and a password, joined.
		{"-u_ -su_ --user --auth --proxy-user --creds --basic-auth", `[ =]?(?:["'][^\n:%"']*|[^\s:%"']*)[:%]`, (*scan).addressWord},
		{"http_ https_ xh_", options + `-a +["']?[^\s:"']*:`, (*scan).addressWord},
		{"curl", options + `-[a-zA-Z]*u *["']?[\w.@-]*:`, (*scan).addressWord},
		{"btoa( b64encode( base64_encode( encode64( Buffer.from( GetBytes(", `b?["'\x60][\w.@-]+:`, (*scan).addressWord},
		{"login user: log_ sign_ credentials creds account", `(?:(?:in|on)?(?: to \w+)?(?: as| with| are| is)?\**:?\**) +[\w.@\x60-]+ ?/ ?`, (*scan).lastWord},
		{"oracle:thin: sqlplus expdp impdp oracle.connect oracledb.connect", `(?:\(["']| *(?:-\w+ +)*)\w+/`, (*scan).oracleWord},
		{"identified", `(?i:\s+(?:with\s+\S+\s+)?(?:by|as)\s+(?:password\s+)?)`, (*scan).sqlWord},
		// The first, second or third argument of a call.
		{"-SecureString", ` +(?:-String +)?`, (*scan).quotedWord},
		{"cookieParser NewCookieStore bcrypt. hmac.new HMAC256 HMAC512 SecretKeySpec hmacShaKeyFor SymmetricSecurityKey Fernet Encoder.encode",
			`\w*\((?:(?:[\w.]+, *)?(?:\[\]byte|[\w.]+Bytes)\()?`, (*scan).quotedWord},
		{"BasicAuth basic_auth DigestAuth NtlmAuth Credential PasswordAuthentication UserPassword Credentials.basic login logon signIn sign_in authenticate createHmac " +
			"WiFi.begin WiFi.softAP wlan.connect simple_bind username_pw_set auth.basic db.auth AES.encrypt AES.decrypt signWith sp_addlogin", `(?:\w*\(\s*| +)` + operand, (*scan).quotedWord},
		{"auth creds credentials", `["']? *(?:=>?|:) *[(\[]` + operand, (*scan).quotedWord},
		{"jwt.", `(?i:sign|verify|encode|decode)\((?:\{[^{}]*\}, *|` + operand + `)`, (*scan).quotedWord},
		{"getConnection mysqli mysql_connect MySQLdb.connect pymysql.connect FTP( EmailAndPassword PDO( Sequelize DBI->connect create_superuser create_user PlainAuth hash_hmac ldap_bind ftp_login",
			`(?:_connect)?\(?\s*(?:"[^"\n]*",\s*|` + operand + `)` + operand, (*scan).quotedWord},
		{"type( fill( change(", `[^\n]*?(?i:passw)[^\n,]*, *(?:\{ *target: *\{ *value: *)?`, (*scan).quotedWord},
		{"password", `(?:</\w+>|[: ])*(?:<(?:code|td|dd|b|strong|kbd|tt)>)+`, (*scan).addressWord},
		{"toCharArray()", ``, (*scan).characters},
		{"pin", `(?i:_?code)?["']? *[:=] *["']?`, (*scan).pin},
		{"authorization", `\\*["']?\]?[ \t]*(?:[:=,]|=>)?[ \t]*f?\\*["'\x60]?(?i:bearer|basic|token|apikey|api-key|key|bot|ssws|splunk|negotiate|ntlm) +`, (*scan).addressWord},
		{"bearer_ basic_", ``, (*scan).scheme},
		{"kind: kind\":", ` *["']?Secret\b`, (*scan).kubernetesSecret},
	} {
		link := lazy.Regexp(`^` + place.link)
		for trigger := range strings.FieldsSeq(place.triggers) {
			command, hasSpace := strings.CutSuffix(trigger, "_")
			size := len(trigger)
			if hasSpace {
				trigger = command + " "
			}
			if hasSpace && strings.Contains(place.link, options) { // They start with that space.
				size--
			}
			all = append(all, rule{trigger, func(s *scan, at int) {
				if at > 0 && isAlphanumeric(s.text[at-1]) && isSmall(s.text[at]) {
					return
				}
				end := at + size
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
	if v, isQuoted := s.quoted(at); isQuoted && !isSentence(v.text) && (v.text == "" || strings.IndexByte(" ,)", v.text[0]) < 0) {
		s.judge(aPassword, v, false)
	}
}

// ports follow a container's -p.
var ports = lazy.Regexp(`^[\d.]+:[\d:]+$`)

func (s *scan) shellWord(at int) {
	if _, isQuoted := s.quoted(at); isQuoted {
		s.quotedWord(at)
	} else if v := s.bare(at, s.lead(at)); !strings.HasPrefix(v.text, "-") && !ports().MatchString(v.text) {
		s.judge(aPassword, v, false)
	}
}

func (s *scan) addressWord(at int) {
	if v := s.bare(at, s.lead(at)); !strings.HasPrefix(v.text, "/") && !strings.HasSuffix(s.text[:at], v.text+":") { // Not a URL, nor a user and a group.
		s.judge(name{text: "password token", exact: true}, v, false)
	}
}

// lastWord reads a word that ends its clause, and so starts no sentence.
func (s *scan) lastWord(at int) {
	if v := s.bare(at, s.lead(at)); v.text != "" && s.endsClause(v.end) && !strings.ContainsAny(v.text, "=/") {
		s.shellWord(at)
	}
}

// windowsWord is shellWord where options start with a slash.
func (s *scan) windowsWord(at int) {
	if !strings.HasPrefix(s.text[at:], "/") && !isInText(s.lead(at)) {
		s.shellWord(at)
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

// oracleWord reads the password of user/password@host.
func (s *scan) oracleWord(at int) {
	v := s.bare(at, s.lead(at))
	if host := strings.LastIndexByte(v.text, '@'); host >= 0 {
		v.text, v.end = v.text[:host], at+host
	}
	s.judge(aPassword, v, false)
}

var account = lazy.Regexp(`IDENTIFIED|(?i:\b(?:(?:create|alter) (?:user|role)|grant) [^;]*$)`)

// sqlWord reads a word on any line of a statement that sets up a database's account.
func (s *scan) sqlWord(at int) {
	if account().MatchString(s.text[max(0, at-nearby):at]) {
		s.shellWord(at)
	}
}

var echoed = lazy.Regexp(`(?:echo|printf) +(?:-\w+ +|["']%s["'] +)*["']?(?:\w+:)?([^\s"'|]+)["']? *\|`)

// piped reads what is echoed into a command that takes a password on its input.
func (s *scan) piped(at int) {
	lead := s.lead(at)
	if found := echoed().FindStringSubmatchIndex(lead); found != nil {
		start := at - len(lead)
		s.judge(aPassword, s.between(start+found[2], start+found[3]), false)
	}
}

// scheme reads the value of an Authorization header where only the name of its scheme shows that it is one.
func (s *scan) scheme(at int) {
	end := at + runLength(s.text[at:], func(c byte) bool { return isTokenByte(c) || c == '.' || c == '~' })
	s.judge(name{demand: opaque, exact: end-at >= 20}, s.between(at, end), false)
}

var dataField = lazy.Regexp(`(?m)(?:^[ \t]*|[{,] *)["']?(data)["']?:`)

func (s *scan) stringData(at int) {
	if end := at + len("stringData"); strings.HasPrefix(strings.TrimLeft(s.after(end), `"'`), ":") {
		s.walk(name{text: "data", start: at, end: end, isPlural: true})
	}
}

// kubernetesSecret masks every value under data, which may come before the kind.
func (s *scan) kubernetesSecret(at int) {
	if at < s.documentEnd {
		return
	}
	start := s.documentEnd + max(0, strings.LastIndex(s.text[s.documentEnd:at], "\n---"))
	document, _, _ := strings.Cut(s.text[at:], "\n---")
	s.documentEnd = at + len(document)
	for _, found := range dataField().FindAllStringSubmatchIndex(s.text[start:s.documentEnd], -1) {
		n := name{text: "data", start: start + found[2], end: start + found[3], isPlural: true}
		if lead := s.lead(n.start); indent(lead) == indent(s.lead(at)) {
			s.walked = min(s.walked, n.start)
			s.walk(n)
		}
	}
}
