package evidence

import (
	"regexp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/secret"
)

// MaskedMatches lists the lines in which only a mask keeps a pattern from matching.
func (s *Source) MaskedMatches(pattern *regexp.Regexp) (numbers []int) {
	raw := s.rawLines()
	for number, masked := range s.maskedLines() {
		if pattern.MatchString(strings.TrimRight(raw[number-1], "\r\n")) && !pattern.MatchString(strings.TrimSuffix(masked, "\r")) {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers
}

// MaskEchoes hides the secrets of a line in a text about it, where they may stand without their names.
func (s *Source) MaskEchoes(number int, text string) string {
	if masked, found := s.maskedLines()[number]; found {
		return secret.MaskEchoes(text, strings.TrimSuffix(s.rawLines()[number-1], "\n"), masked)
	}
	return text
}
