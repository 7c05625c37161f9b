package export

import (
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// words turns an identifier such as not_text into plain words.
func words(identifier string) string { return strings.ReplaceAll(identifier, "_", " ") }

// sentence ends text with a full stop, unless it is empty or has an end.
func sentence(text string) string {
	text = strings.TrimSpace(text)
	if text == "" || strings.ContainsAny(text[len(text)-1:], ".!?") {
		return text
	}
	return text + "."
}

// first splits off the values that a list has room for, and counts the rest.
func first[T any](limit int, values []T) (shown []T, more int) {
	shown = lists.First(values, limit)
	return shown, len(values) - len(shown)
}

// thousands writes 12345 as 12,345.
func thousands[T int | int64](n T) string { return humanize.Comma(int64(n)) }

// capital starts text with a capital letter, unless its first word is a name such as code_reviewer.
func capital(text string) string {
	word, _, _ := strings.Cut(text, " ")
	if word == "" || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") != "" {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
