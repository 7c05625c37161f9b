package secret

import (
	"cmp"
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/mask"
)

// Echoes hides the values that files have masked in other text, where they may stand without their names.
type Echoes struct{ replacer *strings.Replacer }

// Values lists what MaskFile hides, but for a common word, which could not be told from its other uses.
func Values(file, text string) (values []string) {
	s := &scan{file: file, style: styleOf(file)}
	s.find(text)
	for _, found := range merged(s.found) {
		if value := text[found.start:found.end]; len(value) >= shortestValue && (!isLetters(value) || !isKnown(value)) {
			values = append(values, strings.Clone(value))
		}
	}
	return values
}

// EchoesOf takes what Values gave.
func EchoesOf(values []string) Echoes {
	var pairs []string
	for _, value := range slices.Backward(slices.Compact(slices.Sorted(slices.Values(values)))) { // A value comes before its prefix.
		pairs = append(pairs, value, cmp.Or(tokenMarker(value), Hidden))
	}
	return Echoes{strings.NewReplacer(pairs...)}
}

func tokenMarker(value string) string {
	for _, kind := range Tokens(value) {
		return mask.Marker(kind)
	}
	return ""
}

// Mask replaces each of the values, and leaves the text's markers as they are.
func (e Echoes) Mask(text string) string {
	var masked strings.Builder
	copied := 0
	for _, marker := range markers().FindAllStringIndex(text, -1) {
		masked.WriteString(e.replacer.Replace(text[copied:marker[0]]) + text[marker[0]:marker[1]])
		copied = marker[1]
	}
	return masked.String() + e.replacer.Replace(text[copied:])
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

// repeats masks each odd value that was found once wherever else it stands as text.
func (s *scan) repeats() {
	seen := map[string]bool{}
	for _, found := range s.found {
		text := s.text[found.start:found.end]
		if seen[text] || len(seen) == mostRepeated || len(text) < 6 || len(text) >= shortestRandom && isScrambled(text) || len(text) > longestBare || oddityOf(text).isFamiliar() {
			continue
		}
		if seen[text] = true; !isLikePassword(text) && (!slices.Contains(s.owned, text) || s.isName(s.between(found.start, found.end))) {
			continue
		}
		for start, end := range occurrences(s.text, text) {
			isWhole := (start == 0 || !isNameByte(s.text[start-1]) || endsIn(s.text[:start], " -p")) && (end == len(s.text) || !isNameByte(s.text[end]) && s.text[end] != '/')
			if start != found.start && isWhole && (s.style != code || s.isText(start)) {
				s.found = append(s.found, span{start, end, unaccused})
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
