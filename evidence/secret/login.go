package secret

import (
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

// login matches user:password as one argument, but no address, volume or port.
const login = `["']?[\w.@${}-]+:([^\s"'\x60/:\\]+)(?:["'\x60\s]|$)`

var (
	// flagLogin follows -a or -u, also at the end of other flags or in a list of arguments.
	flagLogin = lazy.Regexp(`^(?s:.)-([a-zA-Z]{0,4}[aAuU]|user)[="']?,?\s*(?:- )?` + login)
	// authClient matches the programs whose -a takes a login.
	authClient = lazy.Regexp(`(?:^|[\s"'\x60(])(?:https?|xhs?|ab)["' ]`)
	// takesOwner matches the programs whose -u takes an owner and a group, or stands before a host and a path.
	takesOwner = lazy.Regexp(`(?i)(?:docker|podman|nerdctl|compose|chroot|rsync|git push)(?:[^|&;\n]|[\\,]\r?\n)*$`)
	// bundlerLogin follows a gem server's name, which is all that Bundler calls its credentials.
	bundlerLogin = lazy.Regexp(`^(?:BUNDLE_\w+__\w+["'\]]* ?[=: ] *|bundle config (?:set |--\w+ )*\S+\.\S+ +)` + login)
)

// loginRules find the password of a login that no word for a secret announces.
func loginRules() []rule {
	all := append(on(`"-a '-a "-u '-u --user y-user`, (*scan).flagLogin), rule{"\n-u", (*scan).flagLogin}, rule{"BUNDLE_", (*scan).bundlerLogin}, rule{"bundle config", (*scan).bundlerLogin})
	for letter := 'a'; letter <= 'z'; letter++ {
		all = append(all, rule{" -" + string(letter), (*scan).shortFlag}, rule{" -" + string(letter), (*scan).flagLogin})
	}
	return all
}

// flagLogin masks any password, but only a strange word where the argument may be something else.
func (s *scan) flagLogin(at int) {
	if s.isExcerpt || !strings.Contains(s.after(at), ":") {
		return
	}
	found := flagLogin().FindStringSubmatchIndex(s.after(at))
	if found == nil || s.text[at+found[3]-1]|0x20 == 'a' && !authClient().MatchString(s.text[max(0, at-nearby):at+1]) {
		return
	}
	v := s.between(at+found[4], at+found[5])
	other := takesOwner().FindString(s.text[max(0, at-nearby):at])
	isLogin := (found[3]-found[2] == 1 || !isAlphanumeric(s.text[at+found[3]])) && (other == "" || strings.Contains(other, "curl"))
	if (isLogin || isSuspect(v.text, likely)) && !isStandIn(name{text: "password passwd"}, v.text) && (s.style != code || s.isText(v.start)) {
		s.add(v.start, v.end, unaccused)
	}
}

func (s *scan) bundlerLogin(at int) {
	if found := bundlerLogin().FindStringSubmatchIndex(s.after(at)); found != nil && !s.isExcerpt {
		s.take(name{text: "password", owns: true}, s.between(at+found[2], at+found[3]), true)
	}
}
