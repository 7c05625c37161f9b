package plaintext

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// Clip cuts text from outside to at most limit bytes and an ellipsis.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// Join is strings.Join of the text of each value.
func Join[T any](separator string, values []T, text func(T) string) string {
	return strings.Join(lists.Map(values, text), separator)
}

// JoinGiven joins the parts that are not empty.
func JoinGiven(separator string, parts ...string) string {
	return strings.Join(lists.Where(parts, func(part string) bool { return part != "" }), separator)
}

// OneLine puts one space for each run of white space, and none at the ends.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// StartsWith says whether text has one of the prefixes.
func StartsWith(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// Holds says whether text contains one of the parts.
func Holds(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
