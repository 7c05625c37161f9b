package syntax

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/lex"
)

// declared is what the head of a statement declares. Its name may be qualified, or empty.
type declared struct {
	kind          Kind
	keyword, name string
	// start and at are the offsets of the declaration and of its name.
	start, at int
}

// headWord is a word outside brackets, with the text after it.
type headWord struct {
	text, after string
	at          int
}

func (w headWord) is(words string) bool { return slices.Contains(strings.Fields(words), w.text) }

func (w headWord) takesArguments() bool {
	return strings.HasPrefix(w.after, "(") && !w.is("if for foreach while switch catch using lock return import decltype noexcept throw alignas __attribute__ __declspec func function")
}

// headWords joins A::b into one word, and leaves out annotations and what stands in brackets.
func headWords(head string) (words []headWord) {
	depth, read := 0, 0
	for at, word := range lex.Words(head) {
		between := head[read:at]
		depth = max(0, depth+strings.Count(between, "(")+strings.Count(between, "[")-strings.Count(between, ")")-strings.Count(between, "]"))
		read = at + len(word)
		after := strings.TrimLeft(head[read:], " \t")
		switch last := len(words) - 1; {
		case depth > 0, strings.HasSuffix(between, "@"), strings.HasSuffix(between, "#"):
		case last >= 0 && (between == "::" || between == "::~"):
			words[last].text, words[last].after = head[words[last].at:read], after
		default:
			words = append(words, headWord{word, after, at})
		}
	}
	return words
}

// statementStart passes over what stands above the last blank line before a name, as languages with no semicolons leave there.
func statementStart(head string, name int) int {
	start, offset := strings.LastIndexByte(head[:name], '\n')+1, 0
	first := -1
	for line := range strings.Lines(head[:start]) {
		if trimmed := strings.TrimSpace(line); trimmed == "" || strings.HasSuffix(trimmed, ":") || strings.Contains(trimmed, " = ") {
			first = -1
		} else if first < 0 {
			first = offset
		}
		offset += len(line)
	}
	if first >= 0 {
		return first
	}
	return start
}

// declaredBy reads the text before a brace. In code, only a keyword or an arrow declares anything.
func declaredBy(head string, isC, inCode bool) (found declared) {
	words := headWords(head)
	name := func(kind Kind, keyword string, w headWord) declared {
		return declared{kind, keyword, w.text, statementStart(head, w.at), w.at}
	}
	for i, w := range words {
		next := headWord{at: w.at}
		if i+1 < len(words) {
			next = words[i+1]
		}
		switch afterKeyword := i > 0 && found.keyword == words[i-1].text; {
		case !isC && w.is("func fun fn function def") && next.text != "" && (found.name == "" || strings.Contains(head[min(found.at, w.at):w.at], "\n")):
			found = name(Function, w.text, next)
		case !isC && w.is("const let var val") && next.text != "":
			if found = name(Value, w.text, next); strings.Contains(next.after, "=>") || strings.Contains(next.after, "function") {
				found.kind = Function
			}
		case inCode:
		case w.is("class struct union enum interface trait impl protocol extension object record contract") && found.kind != Function && !isTemplateParameter(head, w):
			if found.keyword != "enum" { // As in "enum class".
				found.keyword = w.text
			}
			found = name(Type, found.keyword, typeName(words[i+1:], w))
		case w.is("namespace mod") || w.text == "extern" && strings.HasPrefix(w.after, `"`):
			found = name(Group, w.text, next)
		case afterKeyword && !isC:
		case w.takesArguments() && (found.kind == "" || found.kind == Group || isC && found.kind == Type && !strings.Contains(head[:w.at]+" ", ": ") ||
			found.kind == Function && isUpper(found.name) && !isUpper(w.text)):
			found = name(Function, "", w)
		case isC && found.kind != Function && assigns(w):
			return name(Value, "", w)
		}
	}
	if inCode && found.kind != Function {
		return declared{}
	}
	return found
}

func isTemplateParameter(head string, w headWord) bool {
	return strings.Count(head[:w.at], "<") > strings.Count(head[:w.at], ">")
}

// typeName passes over a macro, as in "class EXPORT Name".
func typeName(words []headWord, keyword headWord) headWord {
	switch {
	case len(words) == 0:
		return headWord{at: keyword.at}
	case len(words) > 1 && isUpper(words[0].text) && strings.HasPrefix(words[0].after, words[1].text) && !words[1].is("extends implements final"):
		return words[1]
	}
	return words[0]
}

func assigns(w headWord) bool {
	rest := w.after
	for strings.HasPrefix(rest, "[") && strings.Contains(rest, "]") {
		rest = strings.TrimLeft(rest[strings.IndexByte(rest, ']')+1:], " ")
	}
	return strings.HasPrefix(rest, "=") && !strings.HasPrefix(rest, "==")
}

// declaredWithoutBlock reads the text before a semicolon. Its keyword is the word before the name, where there is one.
func declaredWithoutBlock(head string) (found declared) {
	words := headWords(head)
	for i, w := range words {
		if w.is("import using package use return friend from") || i == 0 && len(words) == 2 && w.is("struct class enum union") {
			return declared{}
		}
		found = declared{Value, found.name, w.text, statementStart(head, w.at), w.at}
		if pointer, isPointer := strings.CutPrefix(w.after, "(*"); isPointer { // int (*name)(void)
			found.name = pointer[:lex.WordLength(pointer)]
			break
		} else if w.takesArguments() {
			found.kind = Signature
			break
		} else if assigns(w) || strings.HasPrefix(w.after, ":") && !w.is("public private protected") {
			break
		}
	}
	if len(words) > 0 && words[0].text == "typedef" {
		found.kind = Type
	}
	return found
}
