package secret

import (
	"slices"
	"strings"
	"sync"
)

// rule looks for secrets around an occurrence of its trigger.
type rule struct {
	// trigger has three bytes or more, and is matched in either case.
	trigger string
	find    func(s *scan, at int)
}

// on makes a rule for each of the triggers, which spaces part.
func on(triggers string, find func(*scan, int)) (rules []rule) {
	for trigger := range strings.FieldsSeq(triggers) {
		rules = append(rules, rule{trigger, find})
	}
	return rules
}

const slotBits = 18

// index finds all triggers in one pass, by a hash of their first four bytes.
type index struct {
	// taken has a bit for each slot.
	taken [1 << slotBits / 64]uint64
	rules map[uint32][]rule
}

// slot ignores case.
func slot(text string) uint32 {
	_ = text[3]
	four := uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | uint32(text[3])<<24
	return four & 0x1f5f5f5f * 0x9E3779B1 >> (32 - slotBits)
}

var (
	formats  = sync.OnceValue(func() *index { return indexOf(append(formatRules(), keyRules()...)) })
	allRules = sync.OnceValue(func() *index { return indexOf(slices.Concat(formatRules(), keyRules(), nameRules(), loginRules())) })
)

func indexOf(rules []rule) *index {
	ix := &index{rules: map[uint32][]rule{}}
	for _, r := range rules {
		for fourth := 0; fourth == 0 || fourth < 32 && len(r.trigger) == 3; fourth++ {
			at := slot(r.trigger + string(rune(fourth)))
			ix.taken[at/64] |= 1 << (at % 64)
			ix.rules[at] = append(ix.rules[at], r)
		}
	}
	return ix
}

// next returns the first place from at on where a trigger may start, or the end of text.
func (ix *index) next(text string, at int) int {
	for ; at+4 <= len(text); at++ {
		if slot := slot(text[at : at+4]); ix.taken[slot/64]>>(slot%64)&1 != 0 {
			return at
		}
	}
	return len(text)
}

func (s *scan) search(ix *index) {
	text := s.text
	for at := ix.next(text, 0); at < len(text); at = ix.next(text, at+1) {
		for _, r := range ix.rules[slot(text[at:])] {
			if end := at + len(r.trigger); end <= len(text) && strings.EqualFold(text[at:end], r.trigger) {
				r.find(s, at)
			}
		}
	}
}
