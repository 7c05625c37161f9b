package secret

import (
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

// login matches user:password as one argument, but no address, volume or port.
const login = `["']?[\w.@${}-]+:([^\s"'\x60/:\\]+)(?:["'\x60\s]|$)`

var (
	// flagLogin follows -a or -u, also at the end of other flags or in a list of arguments.
	flagLogin = lazy.Regexp(`^.-[a-zA-Z]{0,4}([aAuU])["']?,?\s*(?:- )?` + login)
	// authClient matches the programs whose -a takes a login.
	authClient = lazy.Regexp(`(?:^|[\s"'\x60(])(?:https?|xhs?|ab)["' ]`)
	// bundlerLogin follows a gem server's name, which is all that Bundler calls its credentials.
	bundlerLogin = lazy.Regexp(`^(?:BUNDLE_\w+__\w+["'\]]* ?[=: ] *|bundle config (?:set |--\w+ )*\S+\.\S+ +)` + login)
)

// loginRules find the password of a login that no word for a secret announces.
func loginRules() []rule {
	all := append(on(`"-a '-a "-u '-u`, (*scan).flagLogin), rule{"BUNDLE_", (*scan).bundlerLogin}, rule{"bundle config", (*scan).bundlerLogin})
	for letter := 'a'; letter <= 'z'; letter++ {
		all = append(all, rule{" -" + string(letter), (*scan).shortFlag}, rule{" -" + string(letter), (*scan).flagLogin})
	}
	return all
}

// flagLogin masks only a strange word, since -u also takes an owner and a group.
func (s *scan) flagLogin(at int) {
	if s.isExcerpt || !strings.Contains(s.after(at), ":") {
		return
	}
	found := flagLogin().FindStringSubmatchIndex(s.after(at))
	if found == nil || s.text[at+found[2]]|0x20 == 'a' && !authClient().MatchString(s.text[max(0, at-nearby):at+1]) {
		return
	}
	v := s.between(at+found[4], at+found[5])
	if isSuspect(v.text, likely) && !isStandIn(name{}, v.text) && (s.style != code || s.isText(v.start)) {
		s.add(v.start, v.end, unaccused)
	}
}

func (s *scan) bundlerLogin(at int) {
	if found := bundlerLogin().FindStringSubmatchIndex(s.after(at)); found != nil && !s.isExcerpt {
		s.take(name{text: "password", owns: true}, s.between(at+found[2], at+found[3]), true)
	}
}
