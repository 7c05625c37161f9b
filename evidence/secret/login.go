package secret

import (
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

const (
	// login matches the start of user:password as one argument.
	login = `["']?([\w.@${}-]+:)`
	// arguments are those between a program and one of its flags.
	arguments = `(?: [^|&;]*)? -`
	// sameCommand matches the rest of a command, which may go on over lines.
	sameCommand = `(?:[^|&;\n]|[\\,]\r?\n)*$`
	// glues matches the programs that take a password only with no space after -p.
	glues = `(?:mysql\w*|mariadb[\w-]*|7za?|rar|unrar)` + arguments + `p`
)

var (
	gluedPassword = lazy.Regexp(`\b` + glues + `$`)
	passwordFlag  = lazy.Regexp(`\b(?:` + glues + `|sshpass -p|(?:mongo\w*|(?:docker|podman|registry|az|oc|cf) login)` + arguments + `p|(?:redis|valkey)-cli` + arguments + `a|` +
		`(?:sqlcmd|ipmitool|zip|unzip|mosquitto_[ps]ub)` + arguments + `P|ldap[a-z]+` + arguments + `w)$`)
	identifiedBy = lazy.Regexp(`(?i)^identified\s+(?:with \S+ )?by\s+`)
	// published matches the ports of a container that is named after such a program.
	published = lazy.Regexp(`^(?:[\d.]+|\$\{?\w+\}?):[\d:]+$`)
	// flagLogin follows -a or -u, also at the end of other flags or in a list of arguments.
	flagLogin = lazy.Regexp(`^(?s:.)-([a-zA-Z]{0,4}[aAuU]|user)[="']?,?\s*(?:- )?` + login)
	// authClient matches the programs whose -a takes a login.
	authClient = lazy.Regexp(`(?:^|[\s"'\x60(])(?:https?|xhs?|ab)["' ]`)
	// takesOwner matches the programs whose -u takes an owner and a group, or stands before a host and a path.
	takesOwner = lazy.Regexp(`(?i)(?:docker|podman|nerdctl|compose|chroot|rsync|git push)` + sameCommand)
	curl       = lazy.Regexp(`curl` + sameCommand)
	// bundlerLogin follows a gem server's name, which is all that Bundler calls its credentials.
	bundlerLogin = lazy.Regexp(`^(?:BUNDLE_\w+__\w+["'\]]* ?[=: ] *|bundle config (?:set |--\w+ )*\S+\.\S+ +)` + login)
)

// loginRules find the password of a login that no word for a secret announces.
func loginRules() []rule {
	all := append(on(`"-a '-a "-u '-u --user y-user`, (*scan).flagLogin), rule{"\n-u", (*scan).flagLogin}, rule{"BUNDLE_", (*scan).bundlerLogin}, rule{"bundle config", (*scan).bundlerLogin})
	all = append(all, rule{"identified", (*scan).identifiedBy})
	for _, flag := range []string{" -p", " -a", " -w"} {
		all = append(all, rule{flag, (*scan).passwordFlag})
	}
	for letter := 'a'; letter <= 'z'; letter++ {
		all = append(all, rule{" -" + string(letter), (*scan).shortFlag}, rule{" -" + string(letter), (*scan).flagLogin})
	}
	return all
}

// aPassword stands for the name where only a value's place says what it is.
var aPassword = name{text: "password passwd", force: sure, owns: true}

// argumentAt reads a command's argument, or the rest of one, which may have quotes of its own.
func (s *scan) argumentAt(at int) value {
	lead := s.lead(at)
	if v, isQuoted := s.quoted(at); isQuoted && openQuote(lead) != s.text[at] {
		return v
	}
	return s.bare(at, lead)
}

// loginPassword reads what follows the user, up to the quote that closes the whole login if it has one.
func (s *scan) loginPassword(user, at int) value {
	if whole, isQuoted := s.quoted(user - 1); isQuoted && whole.end >= at {
		return value{text: s.text[at:whole.end], start: at, end: whole.end, next: whole.next}
	}
	return s.argumentAt(at)
}

// flagLogin masks any password, but only a strange word where the argument may be something else.
func (s *scan) flagLogin(at int) {
	if s.isExcerpt || !strings.Contains(s.after(at), ":") {
		return
	}
	found, before := flagLogin().FindStringSubmatchIndex(s.after(at)), s.text[max(0, at-nearby):at+1]
	if found == nil || s.text[at+found[3]-1]|0x20 == 'a' && !authClient().MatchString(before) {
		return
	}
	v := s.loginPassword(at+found[4], at+found[5])
	isAddress := strings.HasPrefix(v.text, "//") || strings.ContainsAny(v.text, `/:\`) && v.next == 0
	isLogin := (found[3]-found[2] == 1 || !isAlphanumeric(s.text[at+found[3]])) && !takesOwner().MatchString(before)
	if (curl().MatchString(before) || !isAddress && (isLogin || isSuspect(v.text, likely))) && (s.style != code || s.isText(v.start)) {
		s.take(aPassword, v, false)
	}
}

// passwordFlag reads the flag of one letter with which a well-known program takes a password.
func (s *scan) passwordFlag(at int) {
	at += len(" -p")
	if s.isExcerpt || !passwordFlag().MatchString(s.lead(at)) || s.style == code && !s.isText(at) {
		return
	}
	if !gluedPassword().MatchString(s.lead(at)) && strings.HasPrefix(s.after(at), " ") {
		at++
	}
	if v := s.argumentAt(at); !published().MatchString(v.text) && (v.next > 0 || !strings.HasPrefix(v.text, "-")) {
		s.take(aPassword, v, false)
	}
}

// identifiedBy reads the password of an account in SQL.
func (s *scan) identifiedBy(at int) {
	if link := identifiedBy().FindString(s.after(at)); link != "" && sqlAccount().MatchString(s.text[max(0, at-nearby):at]) {
		if v := s.argumentAt(at + len(link)); !isAny(v.text, "random", "values") {
			s.take(aPassword, v, false)
		}
	}
}

func (s *scan) bundlerLogin(at int) {
	if found := bundlerLogin().FindStringSubmatchIndex(s.after(at)); found != nil && !s.isExcerpt {
		if v := s.loginPassword(at+found[2], at+found[3]); !strings.HasPrefix(v.text, "//") && !port().MatchString(v.text) {
			s.take(aPassword, v, true)
		}
	}
}
