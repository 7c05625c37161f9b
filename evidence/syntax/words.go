package syntax

import (
	"iter"
	"strings"
)

// Dialect is how a family of languages that can call each other writes comments and strings.
type Dialect struct {
	Family string
	// hashComments says that "#" begins a comment, and not "//" or "/*".
	hashComments bool
	// quotes are the characters that begin a string.
	quotes string
}

// DialectOf returns the dialect of a programming language. It has no family for data and prose.
func DialectOf(language string) Dialect {
	switch language {
	case "go":
		return Dialect{Family: language, quotes: "\"'`"}
	case "typescript", "javascript", "vue", "svelte":
		return Dialect{Family: "javascript", quotes: `"'`} // Code stands inside template strings.
	case "python", "ruby", "elixir":
		return Dialect{Family: language, hashComments: true, quotes: `"'`}
	case "java", "kotlin", "scala", "groovy":
		return Dialect{Family: "java", quotes: `"'`}
	case "c", "cpp", "objective-c":
		return Dialect{Family: "c", quotes: `"'`}
	case "rust", "swift":
		return Dialect{Family: language, quotes: `"`}
	case "csharp", "php", "dart", "zig", "solidity":
		return Dialect{Family: language, quotes: `"'`}
	}
	return Dialect{}
}

// Words yields the offset and text of each name and keyword outside comments and strings.
// It needs no parser, so it works on any part of a file. An import's path counts as words.
func (d Dialect) Words(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		previous := ""
		for i := 0; i < len(text); {
			switch c := text[i]; {
			case IsWordByte(c):
				start := i
				i += d.wordLength(text[i:])
				if previous = text[start:i]; c > '9' && !yield(start, previous) {
					return
				}
			case c == '/' || c == '#':
				i += max(d.commentLength(text[i:]), 1)
			case (c == '"' || c == '\'' || c == '`') && strings.IndexByte(d.quotes, c) >= 0:
				if d.importsPath(previous) {
					i++
				} else {
					i += max(stringLength(text[i:]), 1)
				}
			default:
				i++
			}
		}
	}
}

func (d Dialect) wordLength(text string) int {
	i := 1
	for i < len(text) && IsWordByte(text[i]) {
		i++
	}
	if i < len(text) && (text[i] == '?' || text[i] == '!') && d.Family == "ruby" && !strings.HasPrefix(text[i+1:], "=") {
		i++
	}
	return i
}

func (d Dialect) importsPath(keyword string) bool {
	return d.Family == "javascript" && (keyword == "from" || keyword == "require" || keyword == "import") || keyword == "require_relative"
}

// Squeeze returns source without its comments, and without white space outside strings.
func (d Dialect) Squeeze(source string) string {
	squeezed := make([]byte, 0, len(source))
	for i := 0; i < len(source); {
		switch c := source[i]; {
		case c <= ' ':
			i++
		case (c == '/' || c == '#') && d.commentLength(source[i:]) > 0:
			i += d.commentLength(source[i:])
		case c == '"' || c == '\'' || c == '`':
			end := i + max(stringLength(source[i:]), 1)
			squeezed, i = append(squeezed, source[i:end]...), end
		default:
			squeezed, i = append(squeezed, c), i+1
		}
	}
	return string(squeezed)
}

// IsWordByte says whether c can be part of a name.
func IsWordByte(c byte) bool {
	return c|0x20-'a' < 26 || c-'0' < 10 || c == '_' || c >= 0x80
}

// commentLength is 0 where text does not begin with a comment.
func (d Dialect) commentLength(text string) int {
	switch {
	case d.hashComments && text[0] == '#', !d.hashComments && strings.HasPrefix(text, "//"):
		return lengthThrough(text, 1, "\n")
	case !d.hashComments && strings.HasPrefix(text, "/*"):
		return lengthThrough(text, 2, "*/")
	}
	return 0
}

// stringLength is 0 where the quote that begins text is not closed on its line, as an apostrophe is not.
func stringLength(text string) int {
	switch {
	case text[0] == '`':
		return lengthThrough(text, 1, "`")
	case strings.HasPrefix(text, `"""`), strings.HasPrefix(text, "'''"):
		return lengthThrough(text, 3, text[:3])
	}
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i + 1
		}
	}
	return 0
}

func lengthThrough(text string, from int, end string) int {
	if i := strings.Index(text[from:], end); i >= 0 {
		return from + i + len(end)
	}
	return len(text)
}
