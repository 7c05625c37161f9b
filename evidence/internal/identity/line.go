package identity

import (
	"slices"
	"strings"
	"unicode"

	"github.com/qa-orch/qa-orch/sdk/language"
)

// Bare returns the function that gives a file's line without what a formatter or a comment at its end would change.
func Bare(path string) func(line string) string {
	mark := " //"
	if comments := language.For(path).Syntax.Comments; len(comments) > 0 && comments[0].Closing == "" {
		mark = " " + comments[0].Opening
	}
	return func(line string) string {
		if code, comment, found := strings.Cut(line, mark); found && !strings.ContainsAny(comment, `"'`) {
			line = code
		}
		return strings.TrimRight(strings.ReplaceAll(strings.Join(strings.Fields(line), ""), "'", `"`), ";,")
	}
}

// IsCode says whether a trimmed line has a word, and is no comment.
func IsCode(line string) bool { return HasWord(line) && !isComment(line) }

// HasWord says whether a text has a letter or a digit.
func HasWord(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

func isComment(line string) bool {
	return slices.ContainsFunc([]string{"//", "#", "/*", "* ", "-- ", "<!--"}, func(mark string) bool { return strings.HasPrefix(line, mark) })
}
