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

// Agree says whether two texts may be one, masked in different ways. It takes no unmasked text, and so confirms no guess.
func Agree(a, b string) bool {
	x, y := markers().Split(a, -1), markers().Split(b, -1)
	if len(x) < 2 || len(y) < 2 {
		return Fits(a, b) || Fits(b, a)
	}
	endX, endY := x[len(x)-1], y[len(y)-1]
	return (strings.HasPrefix(x[0], y[0]) || strings.HasPrefix(y[0], x[0])) && (strings.HasSuffix(endX, endY) || strings.HasSuffix(endY, endX))
}

// ReplaceMarkers puts other text in place of each marker.
func ReplaceMarkers(text, with string) string { return markers().ReplaceAllLiteralString(text, with) }
