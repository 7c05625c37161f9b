package secret

import (
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

// Place is where a text has a secret. Unlike the value, it may be stored.
type Place struct {
	Start, End int
	// IsDistinct is set for a value that files may be searched for, unlike a mere setting such as the product's name.
	IsDistinct bool
}

// Places lists what MaskFile hides, but for a common word, which could not be told from its other uses.
// In a file that is meant for credentials, an uncommon value counts whatever its name.
func Places(file, text string, isCredential bool) (places []Place) {
	s := &scan{file: file, style: styleOf(file), isCredential: isCredential}
	s.find(text)
	for _, found := range slices.SortedFunc(slices.Values(s.found), byStart) { // Not merged, as a value may be repeated without what overlaps it.
		if value := text[found.start:found.end]; len(value) >= shortestValue && (!isLetters(value) || !isKnown(value)) {
			places = append(places, Place{found.start, found.end, s.isDistinct(s.between(found.start, found.end))})
		}
	}
	return places
}

// Echoes hides the values that files have masked in other text, where they may stand without their names.
type Echoes struct {
	// byPrefix has the values under their first bytes.
	byPrefix map[string][]string
	isShown  func(value string) bool
}

// EchoesOf takes the values at some Places. One that is only words is spared if readers see those in any case:
// to hide it would spoil prose, and keep nothing from anyone.
func EchoesOf(values []string, isShown func(value string) bool) Echoes {
	byPrefix := map[string][]string{}
	for _, value := range slices.Compact(slices.Sorted(slices.Values(values))) {
		byPrefix[value[:shortestValue]] = append(byPrefix[value[:shortestValue]], value)
	}
	return Echoes{byPrefix, isShown}
}

// Mask replaces each of the values, but not as a part of a longer word or number. It leaves the text's markers as they are.
func (e Echoes) Mask(text string) string {
	s := &scan{text: text}
	open := markers().ReplaceAllStringFunc(text, func(marker string) string { return strings.Repeat("\n", len(marker)) })
	for at := range len(open) - shortestValue + 1 {
		for _, value := range e.byPrefix[open[at:at+shortestValue]] {
			if strings.HasPrefix(open[at:], value) && !isPartOfLonger(open, at, at+len(value)) && (!isOnlyWords(value) || !e.isShown(value)) {
				s.found = append(s.found, span{at, at + len(value), vendorOf(value)})
			}
		}
	}
	return s.replace(text)
}

func isOnlyWords(value string) bool {
	return countDigits(value) < 3 && isWordy(value) && !isLikePassword(value) && !isJumbled(value)
}

// isPartOfLonger does not count the letter of a flag or an escape, nor any neighbour of what is like a password.
func isPartOfLonger(text string, start, end int) bool {
	goesOn := func(at int) bool {
		return at > 0 && at < len(text) && (isSmall(text[at-1]) && isSmall(text[at]) || isDigit(text[at-1]) && isDigit(text[at]))
	}
	return (goesOn(start) && !endsIn(text[:start-1], "-", `\`, "%", "%2") || goesOn(end)) && (isOnlyWords(text[start:end]) || countDigits(text[start:end]) == end-start)
}

// jsonEscapes matches a run of them, so that a surrogate pair stays together.
var jsonEscapes = lazy.Regexp(`(?:\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt]))+`)

// AreIn says whether text holds one of the values or a vendor's token, also under JSON's escapes.
// The JSON may stand in prose, or in a string of other JSON.
func (e Echoes) AreIn(text string) bool {
	const deepestQuoting = 8
	for depth, before := 0, ""; text != before; depth++ {
		if depth > deepestQuoting || e.Mask(text) != text || MaskTokens(text) != text {
			return true
		}
		before, text = text, jsonEscapes().ReplaceAllStringFunc(text, func(escapes string) (plain string) {
			_ = json.Unmarshal([]byte(`"`+escapes+`"`), &plain) // The pattern matches only what is valid.
			return plain
		})
	}
	return false
}

// mostRepeated bounds the values whose repeats are looked for, which keeps a scan linear.
const mostRepeated = 64

// isDistinct says whether a value that was found is so unlike other text that it is the secret wherever it stands.
func (s *scan) isDistinct(v value) bool {
	isOwned := slices.Contains(s.owned, v.text) && (!oddityOf(v.text).isFamiliar() || isSuspect(v.text, sure))
	return len(v.text) >= 6 && len(v.text) <= longestBare && (isLikePassword(v.text) || isOwned && !s.isName(v))
}

// repeats masks each value that is known, or was found once, wherever else it stands as a literal.
func (s *scan) repeats() {
	var values []string
	for _, found := range s.found {
		v := s.between(found.start, found.end)
		if len(values) < mostRepeated && !slices.Contains(values, v.text) && (len(v.text) < shortestRandom || !isScrambled(v.text)) && s.isDistinct(v) {
			values = append(values, v.text)
		}
	}
	for _, text := range append(values, s.known...) {
		for start, end := range occurrences(s.text, text) {
			isWhole := (start == 0 || !isNameByte(s.text[start-1]) || endsIn(s.text[:start], " -p")) && (end == len(s.text) || !isNameByte(s.text[end]) && s.text[end] != '/')
			if isWhole && (s.style != code || s.isText(start)) {
				s.found = append(s.found, span{start, end, unaccused})
			} else if isWhole && countDigits(text) == len(text) {
				s.add(start, end, numbers)
			}
		}
	}
}

// occurrences yields the start and the end of each.
func occurrences(text, of string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for at := 0; of != ""; {
			skip := strings.Index(text[at:], of)
			if at += skip + len(of); skip < 0 || !yield(at-len(of), at) {
				return
			}
		}
	}
}
