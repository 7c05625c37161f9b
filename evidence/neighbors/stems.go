package neighbors

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

// readStems weighs what the change is named after, by how few of the file's declarations are named so too.
// That ties freeClient to createClient, and hasBlendModes to normalizeBlendMode.
func (s *search) readStems() {
	edited, counts := plaintext.Join(" ", s.Enclosing, func(symbol syntax.Symbol) string { return symbol.Name }), topic{}
	for _, symbol := range s.Head.Outline().Symbols {
		for _, stem := range stemsOf(symbol.Name) {
			counts[stem]++
		}
	}
	subject, _, _ := strings.Cut(s.Messages, "\n")
	s.stems = topic{}
	for _, text := range []string{edited, subject} {
		for _, stem := range stemsOf(text) {
			s.stems[stem] += 4 / (2 + counts[stem])
		}
	}
}

// likeness says, from 0 to 2, how far a function is named after the same things as the change.
func (s *search) likeness(name string) int {
	return min(2, int(s.stems.sum(stemsOf(name))+0.4))
}

var namePart = lazy.Regexp(`[A-Za-z][a-z]{2,}|[A-Z]{3,}`)

// stemsOf cuts names such as readHeaders and read_header into the starts of their words, once each.
func stemsOf(text string) []string {
	const most = 5
	stems := namePart().FindAllString(text, -1)
	for i, part := range stems {
		part = strings.TrimSuffix(strings.ToLower(part), "s")
		stems[i] = part[:min(len(part), most)]
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}
