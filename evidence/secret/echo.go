package secret

import (
	"iter"
	"slices"
	"strings"
)

// MaskEchoes hides in text each value that stands in line, and is a marker in masked.
func MaskEchoes(text, line, masked string) string {
	kept := markers().Split(masked, -1)
	line = strings.TrimSuffix(strings.TrimPrefix(line, kept[0]), kept[len(kept)-1])
	for i := 1; i < len(kept); i++ {
		value := line
		if i < len(kept)-1 {
			value, line, _ = strings.Cut(line, kept[i])
		}
		if len(value) >= shortestValue {
			text = strings.ReplaceAll(text, value, Hidden)
		}
	}
	return text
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
