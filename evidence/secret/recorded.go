package secret

import "strings"

// Fits says whether recorded is text with some spans replaced by markers, as any release's masker may have left it.
// Given unmasked text it confirms guesses piece by piece, so no model may reach it with any.
func Fits(recorded, text string) bool {
	parts := markers().Split(recorded, -1)
	if len(parts) < 2 {
		return recorded == text
	}
	text, fits := strings.CutPrefix(text, parts[0])
	for i := 1; fits && i < len(parts)-1; i++ {
		_, text, fits = strings.Cut(text, parts[i])
	}
	return fits && strings.HasSuffix(text, parts[len(parts)-1])
}

// ReplaceMarkers puts other text in place of each marker.
func ReplaceMarkers(text, with string) string { return markers().ReplaceAllLiteralString(text, with) }
