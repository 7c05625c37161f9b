// Package secret finds the values of secrets in text and masks them.
//
// It prefers to miss an unusual secret rather than to mangle ordinary code: a value is masked only
// where it has a vendor's token format, is the body of a private key, or looks random and stands
// where a password does.
package secret

import (
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/sdk/mask"
)

// span is the place of a secret's value. It never holds a line break.
type span struct {
	start, end int
	kind       string
}

// rule looks for secrets around an occurrence of its trigger.
type rule struct {
	// trigger has three bytes or more, and is matched in either case.
	trigger string
	find    func(text string, at int) []span
}

// scanner finds all triggers in one pass, by a table of their first three bytes.
type scanner struct {
	starts [1 << 15]uint8
	rules  [][]rule
}

// fold squeezes three bytes into an index that ignores case.
func fold(previous uint16, next byte) uint16 { return (previous<<5 | uint16(next&31)) & (1<<15 - 1) }

var shared = sync.OnceValue(func() *scanner {
	s := &scanner{rules: make([][]rule, 1)}
	for _, r := range rules() {
		index := fold(fold(fold(0, r.trigger[0]), r.trigger[1]), r.trigger[2])
		if s.starts[index] == 0 {
			s.starts[index], s.rules = uint8(len(s.rules)), append(s.rules, nil)
		}
		s.rules[s.starts[index]] = append(s.rules[s.starts[index]], r)
	}
	return s
})

// Mask replaces each secret's value with a marker that names its kind. Every line keeps its number.
func Mask(text string) string {
	var masked strings.Builder
	s, copied := shared(), 0
	for at := s.skip(text, 0); at < len(text); {
		for _, secret := range s.try(text, at) {
			if secret.start >= copied {
				secret = s.refine(text, secret)
				masked.WriteString(text[copied:secret.start])
				masked.WriteString(mask.Marker(secret.kind))
				copied = secret.end
			}
		}
		at = s.skip(text, max(at+1, copied))
	}
	if copied == 0 {
		return text
	}
	return masked.String() + text[copied:]
}

// skip returns the first place from at on where a trigger may start, or the end of text.
func (s *scanner) skip(text string, at int) int {
	if at+2 >= len(text) {
		return len(text)
	}
	index := fold(fold(0, text[at]), text[at+1])
	for i := at + 2; i < len(text); i++ {
		if index = fold(index, text[i]); s.starts[index&(1<<15-1)] != 0 {
			return i - 2
		}
	}
	return len(text)
}

// refine names the vendor of a secret that was found only by the name before it.
func (s *scanner) refine(text string, secret span) span {
	if secret.kind != mask.Generic {
		return secret
	}
	if found := s.try(text, secret.start); found != nil && found[0].start == secret.start {
		return span{secret.start, max(secret.end, found[0].end), found[0].kind}
	}
	return secret
}

func (s *scanner) try(text string, at int) []span {
	for _, r := range s.rules[s.starts[fold(fold(fold(0, text[at]), text[at+1]), text[at+2])]] {
		if end := at + len(r.trigger); end <= len(text) && strings.EqualFold(text[at:end], r.trigger) {
			if found := r.find(text, at); found != nil {
				return found
			}
		}
	}
	return nil
}
