package secret

import "strings"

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
