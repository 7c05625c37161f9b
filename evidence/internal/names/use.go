package names

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

// reach is how far along its line a use is read, which bounds the work in minified code.
const reach = 200

// Access is what a use does with a name.
type Access string

// The kinds of access.
const (
	Write  Access = "write"
	Call   Access = "call"
	Read   Access = "read"
	Import Access = "import"
)

// Use is one place where a name stands in code, other than where it is declared.
type Use struct {
	*File
	Name   string
	Line   int
	Access Access
	// Qualifier is what stands before the dot in a.name, a->name or a::name: a word, or "?" for any other expression.
	Qualifier string
	// Key says that the name labels a value in a literal or a call, as in {name: 1}.
	Key bool

	offset int
	// dotted says that the qualifier is a value, or may be: it does not stand before "::".
	dotted bool
	// built is the name that a "?" qualifier calls, which in new Cart().total is the receiver's type.
	built string
}

// Uses finds a name's uses, by path and line. A line counts once, for its most telling use.
func (x *Index) Uses(name string, scope Scope) []Use { return x.UsesSpelled(name, "", scope) }

// UsesSpelled keeps to the uses that have the marks of the name as it is written, as in empty?, save!, @field, #private or $q.
func (x *Index) UsesSpelled(name, written string, scope Scope) []Use {
	return gather(x.Near(name, scope), func(f *File) (uses []Use) {
		for offset := range offsetsOf(f.Code().Whole(), name) {
			use, isUse := f.useAt(offset, name)
			if !isUse || !use.isSpelled(written) {
				continue
			}
			if last := len(uses) - 1; last < 0 || uses[last].Line != use.Line {
				uses = append(uses, use)
			} else if use.Access == Write || use.Qualifier != "" && uses[last].Qualifier == "" {
				uses[last] = use
			}
		}
		return uses
	})
}

// UsesOn returns the uses of all names on some lines.
func (f *File) UsesOn(lines syntax.Span) (uses []Use) {
	start := f.Code().Offset(lines.Start)
	for offset, word := range lex.Words(f.Code().Whole()[start:f.Code().Offset(lines.End+1)]) {
		isKeyword := IsKeyword(word)
		if at := start + offset; isKeyword && (at == 0 || strings.IndexByte(" \t\n(", f.Code().Whole()[at-1]) >= 0) {
			continue // It can have no qualifier.
		}
		if use, isUse := f.useAt(start+offset, word); isUse && (use.Qualifier != "" || !isKeyword) {
			uses = append(uses, use)
		}
	}
	return uses
}

// beside returns the line of a name at an offset, and the code within reach before and after it there.
func (f *File) beside(offset int, name string) (line int, before, after string) {
	code, end := f.Code(), offset+len(name)
	line = code.At(offset)
	before = strings.TrimLeft(code.Whole()[max(code.Offset(line), offset-reach):offset], " \t")
	return line, before, strings.TrimSpace(code.Whole()[end:min(code.Offset(line+1), end+reach)])
}

func (f *File) useAt(offset int, name string) (Use, bool) {
	line, before, after := f.beside(offset, name)
	use := Use{File: f, Name: name, Line: line, Access: Read, offset: offset}
	if f.Language.Family == "javascript" && lex.LastWord(strings.TrimRight(before, " *")) == "function" && strings.IndexAny(after, "(<") == 0 {
		return use, false // It names a function expression.
	}
	use.qualify(before)
	if f.words.has(asDeclared(hashOf(name))) {
		if (use.Qualifier == "" || !use.dotted || declaresAfterDot(before)) && !lineHas(before, name) &&
			slices.ContainsFunc(f.declared()[name], func(s syntax.Symbol) bool { return s.Line == use.Line }) {
			return use, false
		}
	}
	use.Key = use.Qualifier == "" && isKey(before, after)
	switch {
	case f.IsImport(use.Line):
		use.Access = Import
	case use.Key, writes(before, after), use.isAmongTargets(before, after), use.isInPattern(before, after), use.isBound(before, after), use.initializes(before, after):
		use.Access = Write
	case use.calls(before, after):
		use.Access = Call
	}
	return use, true
}

func lineHas(text, word string) bool {
	for at := range offsetsOf(text, word) {
		if strings.HasPrefix(strings.TrimLeft(text[at+len(word):], " "), "(") || strings.Contains(text[at:], "=") {
			return true
		}
	}
	return false
}

func (u *Use) qualify(before string) {
	before = strings.TrimRight(before, "#$")
	if u.Language.MarkedNames && strings.HasSuffix(before, "@") {
		u.Qualifier, u.dotted = "self", true
	}
	for _, access := range []string{"::", "->", "."} {
		rest, isAccess := strings.CutSuffix(before, access)
		if isAccess && !strings.HasSuffix(rest, ".") && (access != "." || u.Language.Family != "php") {
			rest = strings.TrimRight(rest, "?!&")
			if u.Qualifier, u.dotted = lex.LastWord(strings.Replace(rest, "super()", "super", 1)), access != "::"; u.Qualifier == "" && u.dotted {
				u.Qualifier, u.built = "?", callee(rest)
			}
		}
	}
}

// callee is the name before the brackets that end a text. Type.new(...) and Type::new(...) give the type.
func callee(text string) string {
	for i, depth := len(text)-1, 0; i >= 0 && strings.HasSuffix(text, ")"); i-- {
		if depth += strings.Count(text[i:i+1], ")") - strings.Count(text[i:i+1], "("); depth == 0 {
			return lex.LastWord(strings.TrimSuffix(strings.TrimSuffix(text[:i], ".new"), "::new"))
		}
	}
	return ""
}

func isKey(before, after string) bool {
	before = strings.TrimRight(before, " ")
	startsItem := before == "" || strings.IndexByte("{,(", before[len(before)-1]) >= 0
	return startsItem && strings.HasPrefix(after, ": ")
}

// MayBeMember is false for a bare name where the language needs a receiver, or outside any type.
func (u Use) MayBeMember() bool {
	if u.Qualifier != "" || u.Key || u.Access == Import || u.hasHash() || isCapitalised(u.Name) && u.Language.Family != "go" {
		return true
	}
	return !u.Language.NamesReceiver && (u.Language.Family != "c" || u.Outline().At(u.Line).Owner != "")
}

// Next is the member that a use goes on to, as in name.next.
func (u Use) Next() string {
	rest := u.Code().Whole()[u.offset+len(u.Name):]
	if after := strings.TrimPrefix(strings.TrimPrefix(rest, "."), "->"); after != rest {
		return after[:lex.WordLength(after)]
	}
	return ""
}

// Arity counts the arguments of a call. It is -1 where there are no brackets.
func (u Use) Arity() int { return arity(u.Code().Whole()[u.offset+len(u.Name):]) }

func arity(code string) int {
	if !strings.HasPrefix(code, "(") {
		return -1
	}
	count, depth := 1, 0
	for i, c := range []byte(code[:min(len(code), 10*reach)]) {
		switch {
		case c == '(', c == '[', c == '{', c == '<' && lex.IsWordByte(code[i-1]):
			depth++
		case c == ',' && depth == 1:
			count++
		case c == ')' && depth == 1 && strings.TrimSpace(code[1:i]) == "":
			return 0
		case c == ')' && depth == 1:
			return count
		case c == ')', c == ']', c == '}', c == '>' && depth > 1 && code[i-1] != '-' && code[i-1] != ' ' && code[i-1] != '=':
			depth--
		}
	}
	return -1
}

// hasHash knows a private name of JavaScript's, which is another than its namesake without the mark.
func (u Use) hasHash() bool {
	return u.Language.Family == "javascript" && strings.HasSuffix(u.Code().Whole()[:u.offset], "#")
}

func (u Use) isSpelled(written string) bool {
	code := u.Code().Whole()
	switch {
	case written == "#"+u.Name:
		return u.hasHash()
	case strings.ContainsAny(written, "@~?!"):
		before, after, _ := strings.Cut(written, u.Name)
		return strings.HasSuffix(code[:u.offset], before) && strings.HasPrefix(code[u.offset+len(u.Name):], after)
	case written != "" && (u.Language.Family == "javascript" || u.Language.Name == "java"):
		start := len(strings.TrimRightFunc(code[:u.offset], isInName))
		whole, wanted := code[start:len(code)-len(strings.TrimLeftFunc(code[u.offset:], isInName))], Spelling(written)
		return whole == wanted || whole == "$"+wanted && strings.HasSuffix(u.Path, ".svelte") // There $ reads a store.
	}
	return true
}
