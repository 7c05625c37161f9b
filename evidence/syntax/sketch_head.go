package syntax

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/language"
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

var (
	cOperator  = lazy.Regexp(`\boperator\s*(?:\(\)|\[\]|[-+*/%^&|~!=<>,]+)`)
	cPointer   = lazy.Regexp(`\(\s*(?:[A-Z_]\w*\s+|[\w:]+::)?[*&][\s*]*(?:const\s+)?(\w+)\s*(?:\(|(?:\[[^\]]*\])*\s*\)\s*[(\[])`)
	cBracketed = lazy.Regexp(`\(\s*(\w+)\s*\)\s*\(`)
)

// plainC respells the names that C and C++ write with signs or in brackets, so that each is a word outside them.
// Every offset stays as it is: "int (*hook)(void)" becomes "int   hook=(void)", a variable, and "operator==" "operator__".
func plainC(head string) string {
	if strings.Contains(head, "operator") {
		head = cOperator().ReplaceAllStringFunc(head, func(name string) string { return "operator" + strings.Repeat("_", len(name)-len("operator")) })
	}
	if strings.Count(head, "(")+strings.Count(head, "[") < 2 {
		return head
	}
	for _, form := range []struct {
		pattern *regexp.Regexp
		ending  string
	}{{cPointer(), "=("}, {cBracketed(), "("}} {
		at := form.pattern.FindStringSubmatchIndex(head)
		if at == nil || strings.Count(head[:at[0]], "(") > strings.Count(head[:at[0]], ")") || strings.Contains(head[:at[0]], "=") {
			continue
		}
		ending := form.ending
		if !strings.Contains(head[at[3]:at[1]], ")") { // A function that returns a pointer.
			ending = "("
		}
		return fmt.Sprintf("%s%*s%-*s%s", head[:at[0]], at[3]-at[0], head[at[2]:at[3]], at[1]-at[3], ending, head[at[1]:])
	}
	return head
}

// typeParameters stand between a function's name and its bracket.
var typeParameters = lazy.Regexp(`^<[\w, ]+>\(`)

// headWords joins A::b into one word, and leaves out annotations and what stands in brackets.
func headWords(head string) (words []headWord) {
	depth, read := 0, 0
	for at, word := range lex.Words(head) {
		between := head[read:at]
		depth = max(0, depth+strings.Count(between, "(")+strings.Count(between, "[")-strings.Count(between, ")")-strings.Count(between, "]"))
		read = at + len(word)
		after := strings.TrimLeft(head[read:], " \t")
		if strings.HasPrefix(after, "<") {
			after = after[max(0, len(typeParameters().FindString(after))-1):]
		}
		switch last := len(words) - 1; {
		case depth > 0, strings.HasSuffix(between, "@"), strings.HasSuffix(between, "#") && strings.IndexAny(after, "=:") != 0: // But for a private field.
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

func (w headWord) declares(kind Kind, keyword, head string) declared {
	return declared{kind, keyword, w.text, statementStart(head, w.at), w.at}
}

// declaredBy reads the text before a brace. In code, only a keyword or an arrow declares anything.
// A call that takes the block is of the kind Block.
func declaredBy(head string, row *language.Language, around *brace) (found declared) {
	words, isC, inCode := headWords(head), row.Family == "c", around.inCode
	for i, w := range words {
		if found.kind == Block && row.BlockCalls && strings.Contains(head[strings.LastIndexByte(head[:w.at], ')')+1:w.at], "\n") {
			found = declared{}
		}
		next := headWord{at: w.at}
		if i+1 < len(words) {
			next = words[i+1]
		}
		switch afterKeyword := i > 0 && found.keyword == words[i-1].text; {
		case !isC && next.text != "" && w.is("func fun fn function def const let var val"):
			found = found.withKeyword(head, w, next)
		case inCode:
		case w.is("class struct union enum interface trait impl protocol extension object record contract") && found.kind != Function && !isTemplateParameter(head, w):
			if found.keyword != "enum" { // As in "enum class".
				found.keyword = w.text
			}
			found = typeName(words[i+1:], w).declares(Type, found.keyword, head)
		case w.is("namespace mod") || w.text == "extern" && strings.HasPrefix(w.after, `"`):
			found = next.declares(Group, w.text, head)
		case afterKeyword && !isC:
		case w.takesArguments() && found.yieldsTo(head, w, isC):
			if found = w.declares(Function, "", head); w.isCall(head, row, around) {
				found.kind, found.start = Block, w.at
			}
		case isC && found.kind != Function && assigns(w):
			return w.declares(Value, "", head)
		}
	}
	if inCode && found.kind != Function {
		return declared{}
	}
	return found
}

// withKeyword reads "func name" or "let name". A function that is bound on the same line keeps the binding's name.
func (d declared) withKeyword(head string, keyword, name headWord) declared {
	switch isBinding := keyword.is("const let var val"); {
	case isBinding && !strings.Contains(name.after, "=>") && !strings.Contains(name.after, "function"):
		return name.declares(Value, keyword.text, head)
	case isBinding, d.name == "", strings.Contains(head[min(d.at, keyword.at):keyword.at], "\n"):
		return name.declares(Function, keyword.text, head)
	}
	return d
}

// yieldsTo says whether what was found so far is only the result type of the function w, or a macro before it.
func (d declared) yieldsTo(head string, w headWord, isC bool) bool {
	if d.kind == Function || d.kind == Block { // After a colon, a constructor's members follow.
		return !strings.Contains(strings.ReplaceAll(head[d.at:w.at], "::", ""), ":") && (d.kind == Block || isUpper(d.name) && !isUpper(w.text))
	}
	return d.kind == "" || d.kind == Group || isC && d.kind == Type && !strings.Contains(head[:w.at], ": ")
}

func isTemplateParameter(head string, w headWord) bool {
	return strings.Count(head[:w.at], "<")-strings.Count(head[:w.at], "<?php") > strings.Count(head[:w.at], ">")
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

// earlierNames are those that a list declares before its last, as in "int a, *b[4], c".
func earlierNames(head string, last declared) (earlier []declared) {
	for i, w := range headWords(head[:last.at]) {
		if i > 0 && strings.HasPrefix(w.afterIndexes(), ",") && !isTemplateParameter(head, w) {
			earlier = append(earlier, w.declares(last.kind, last.keyword, head))
		}
	}
	return earlier
}

func (w headWord) afterIndexes() string {
	rest := w.after
	for strings.HasPrefix(rest, "[") && strings.Contains(rest, "]") {
		rest = strings.TrimLeft(rest[strings.IndexByte(rest, ']')+1:], " ")
	}
	return rest
}

func assigns(w headWord) bool {
	rest := w.afterIndexes()
	return strings.HasPrefix(rest, "=") && !strings.HasPrefix(rest, "==")
}

// declaredWithoutBlock reads the text before a semicolon. Its keyword is the word before the name, where there is one.
func declaredWithoutBlock(head string, isC bool) (found declared) {
	words := headWords(head)
	for i, w := range words {
		if isC && w.text == "using" && i+1 < len(words) && assigns(words[i+1]) {
			return words[i+1].declares(Type, w.text, head)
		}
		if w.is("import using package use return friend from") || i == 0 && len(words) == 2 && w.is("struct class enum union") {
			return declared{}
		}
		found = declared{Value, found.name, w.text, statementStart(head, w.at), w.at}
		if w.takesArguments() {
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
