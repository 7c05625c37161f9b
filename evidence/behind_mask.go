package evidence

import (
	"regexp"
	"slices"
	"strings"
)

// Unmasked is the text with its secrets, to hold a rule against. Nothing of it may be shown.
func (s *Source) Unmasked() string { return s.raw }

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
