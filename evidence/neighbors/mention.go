package neighbors

import (
	"iter"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

// maxLineBytes passes over minified code, and bounds the work for one name.
const maxLineBytes = 400

// mention is one place where a name stands. It is classed by the text of its line alone,
// which is many times faster than parsing a repository and works in any language.
type mention struct {
	name string
	line int
	use  use
	// qualifier is what stands before the dot in "a.name": a word, or "?" for any other expression.
	qualifier string
	// owner is the type whose member a definition is.
	owner string
}

type use uint8

const (
	refers use = iota
	calls
	defines
	imports
	labels // A key or a named argument, which is no use of the name.
)

// mentions yields the places in text of the names that are wanted.
func mentions(lang *language.Language, text string, wanted func(name string, offset int) bool) iter.Seq[mention] {
	return func(yield func(mention) bool) {
		var previous, owner string
		text := codeOf(lang, text)
		lines := syntax.NewLines(text)
		for offset, word := range lex.Words(text) {
			if isUpper(word[0]) && opensType(previous) {
				owner = word
			}
			previous = word
			if len(word) < 2 || !wanted(word, offset) {
				continue
			}
			number := lines.At(offset)
			line, column := lines.Line(number), offset-lines.Offset(number)
			if len(line) > maxLineBytes {
				continue
			}
			found := classify(lang.Family, line[:column], word, strings.TrimRight(line[column+len(word):], " \t\r\n"))
			if found.use == defines && lang.Family != "go" && syntax.Indent(line) > 0 && owner != word {
				found.owner = owner
			}
			found.line = number
			if found.use != labels && !yield(found) {
				return
			}
		}
	}
}

// codeOf blanks comments and strings, but for the paths of imports.
func codeOf(lang *language.Language, text string) string {
	source := lang.Syntax.File(text)
	code := []byte(source.Code)
	for _, literal := range source.Literals {
		if slices.Contains([]string{"from", "require", "import", "require_relative"}, lex.LastWord(strings.TrimRight(text[:literal.Start], " ("))) && lang.Family != "go" {
			copy(code[literal.Start:], text[literal.Start:literal.End])
		}
	}
	return string(code)
}

func opensType(keyword string) bool {
	return slices.Contains([]string{"class", "interface", "struct", "enum", "trait", "impl", "module", "record", "object", "protocol"}, keyword)
}

// classify tells what a line does with name, from the text before and after it.
func classify(family, before, name, after string) mention {
	found := mention{name: name}
	lead := strings.TrimLeft(before, " \t")
	switch {
	case family == "go" && strings.HasPrefix(before, "func (") && strings.Index(before, ")") == len(before)-2 && strings.HasPrefix(after, "("):
		receiver, _, _ := strings.Cut(before[:len(before)-2], "[")
		found.use, found.owner = defines, lex.LastWord(receiver)
	case isImport(lead), lead == "" && after == "," && family != "go": // A line of a long import, most likely.
		found.use = imports
	case declares(family, before, name, after):
		found.use = defines
	case lead == "" && (strings.HasPrefix(after, ": ") || strings.HasPrefix(after, "?: ") || strings.HasPrefix(after, "=")):
		found.use = labels
	case strings.HasPrefix(after, "("), strings.HasSuffix(before, "new "), family == "javascript" && strings.HasSuffix(before, "<"),
		family == "go" && strings.HasPrefix(after, "{"), strings.HasPrefix(after, "!("),
		family == "ruby" && callsInRuby(before, name, after):
		found.use = calls
	}
	for _, access := range []string{".", "::", "->"} {
		if rest, isAccess := strings.CutSuffix(before, access); isAccess && !strings.HasSuffix(rest, ".") {
			if found.qualifier = lex.LastWord(strings.TrimRight(rest, "?!&")); found.qualifier == "" {
				found.qualifier = "?"
			}
		}
	}
	return found
}

// callsInRuby takes any name for a call, which needs no parentheses there, unless it is plainly something else.
func callsInRuby(before, name, after string) bool {
	if isUpper(name[0]) {
		return strings.HasPrefix(after, ".new")
	}
	return !strings.HasPrefix(after, ":") && !strings.HasPrefix(after, " = ") && !strings.HasSuffix(before, "@")
}

func isImport(lead string) bool {
	first, _, _ := strings.Cut(lead, " ")
	return first == "import" || first == "from" || first == "use" || first == "require_relative" ||
		strings.Contains(lead, "require(") || strings.HasPrefix(lead, "} from ") || first == "export" && strings.Contains(lead, " from ")
}

func declares(family, before, name, after string) bool {
	lead := strings.TrimLeft(before, " \t")
	outermost := lead == before
	if lead == "" && (outermost || isUpper(name[0])) && assigns(after) {
		return true
	}
	if !strings.HasSuffix(before, " ") && lead != "" {
		return lead == "def self."
	}
	switch keyword := lex.LastWord(strings.TrimRight(lead, " *")); keyword {
	case "def", "defp", "func", "fn", "fun", "function":
		return !strings.ContainsAny(lead, ",=") && (!strings.Contains(lead, "(") || strings.HasPrefix(lead, "pub("))
	case "type", "const", "let", "var", "val", "static":
		if outermost || keyword == "const" && name == strings.ToUpper(name) {
			return true
		}
	case "final":
	default:
		if opensType(keyword) {
			return keyword != "impl" && isUpper(name[0]) && !strings.ContainsAny(lead, "(=,")
		}
	}
	return declaresMethod(family, lead, after)
}

// assigns matches " = 1" and ": int = 1", and neither a comparison nor a keyword argument.
func assigns(after string) bool {
	return strings.HasPrefix(strings.TrimLeft(after, " "), "= ") || strings.HasPrefix(after, ": ") && strings.Contains(after, " = ")
}

// declaresMethod knows the languages whose methods have no keyword: only types and modifiers stand before the name.
func declaresMethod(family, lead, after string) bool {
	if !strings.HasPrefix(after, "(") || !slices.Contains([]string{"javascript", "java", "c", "csharp", "dart"}, family) ||
		strings.ContainsAny(lead, "=.(){}!+-|\"'") || strings.HasSuffix(lead, ", ") || strings.HasSuffix(lead, "&& ") {
		return false
	}
	first, _, _ := strings.Cut(lead, " ")
	switch first {
	case "return", "new", "await", "throw", "else", "yield", "case", "assert", "void", "?", ":":
		if first != "void" || family == "javascript" {
			return false
		}
	}
	if family == "javascript" && lead != "" && !strings.Contains(lead, ":") {
		return true
	}
	if lead == "" || family == "javascript" {
		return strings.HasSuffix(after, "{") && !strings.Contains(after, "=>") && !strings.Contains(after, "->") &&
			!strings.Contains(after, "function") && strings.Count(after, "(") == strings.Count(after, ")")
	}
	return true
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

// isDistinctive says whether a name is made of several words, and so unlikely to be a library's too.
func isDistinctive(name string) bool {
	name = strings.Trim(name, "_")
	for i := 1; i < len(name); i++ {
		if name[i] == '_' || isUpper(name[i]) && !isUpper(name[i-1]) {
			return len(name) >= 6
		}
	}
	return false
}
