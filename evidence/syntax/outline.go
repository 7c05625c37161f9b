// Package syntax finds the functions, types and calls in source text.
//
// Go is parsed by go/parser, and each language that has a file here by tree-sitter.
// Other source, and what does not parse, is sketched from its brackets and keywords.
package syntax

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/language"
)

const (
	// maxParsedBytes bounds the time and memory that one file can take.
	maxParsedBytes = 1 << 20
	// longFunction is the length in lines above which a function's inner functions stand by themselves.
	longFunction = 150
	// longType is the length in lines above which a type is not context for a change to one of its lines.
	longType = 40
)

// Outline is the structure of one file.
type Outline struct {
	// Symbols are in source order, each before those that it holds.
	Symbols []Symbol
	// Details are declarations that nobody reads by themselves: fields, signatures, and what short functions hold.
	Details []Symbol
	// Calls are in source order. They are found only for Options.Tests.
	Calls []Call
	// Unparsed is empty where the file was parsed. Otherwise the symbols are a sketch, which may lack some.
	Unparsed Reason
}

// Reason says why a file was not parsed.
type Reason string

// The reasons.
const (
	NoParser Reason = "no parser for this language"
	Broken   Reason = "the syntax does not parse"
	TooLarge Reason = "too large to parse"
	NoCgo    Reason = "built without cgo"
)

// Kind is what a symbol declares.
type Kind string

// The kinds of symbol.
const (
	Function Kind = "function"
	// Block is a function that is known only by the call that takes it, such as a test or a route.
	Block Kind = "block"
	Type  Kind = "type"
	// Group holds other symbols and has no name that code could use, as a test suite does.
	Group Kind = "group"
	Value Kind = "value"
	Field Kind = "field"
	// Signature is a function that has its body elsewhere.
	Signature Kind = "signature"
)

// Unnamed is the name of a symbol that has none.
const Unnamed = "(unnamed)"

// Symbol is a declaration. Its span takes in its decorators and the comment above it.
type Symbol struct {
	Name string
	// Owner is the type whose member the symbol is.
	Owner string
	Kind  Kind
	Span
	// Line is where the name stands.
	Line int
	Body string
	// parent is the index of the symbol around this one, or -1.
	parent int
}

// FullName is the name after its owner's.
func (s Symbol) FullName() string {
	if s.Owner == "" {
		return s.Name
	}
	return s.Owner + "." + s.Name
}

// setName takes the last part of a name as written. A function's owner may stand before it, as in List<T>::add.
func (s *Symbol) setName(written string) {
	var parts []string
	for part := range strings.SplitSeq(strings.ReplaceAll(strings.ReplaceAll(written, ".prototype.", "::"), "\n", " "), "::") {
		if !strings.HasPrefix(part, "operator") && !strings.HasPrefix(part, "<") {
			part, _, _ = strings.Cut(part, "<")
		}
		parts = append(parts, strings.TrimSpace(part))
	}
	name := parts[len(parts)-1]
	s.Name = shorten(strings.Trim(name[strings.LastIndexAny(name, ".:")+1:], `"'`))
	if len(parts) > 1 && s.Kind != Type {
		s.Owner = shorten(parts[len(parts)-2])
	}
}

// shorten makes source fit to name something: one line of at most 80 characters.
func shorten(source string) string {
	if end := strings.IndexFunc(source, func(r rune) bool { return !unicode.IsGraphic(r) }); end >= 0 {
		source = source[:end]
	}
	return fmt.Sprintf("%.80s", source)
}

func isUpper(name string) bool { return name == strings.ToUpper(name) }

func (s Symbol) runs() bool { return s.Kind == Function || s.Kind == Block }

// Call is a call, or something that acts as one: a constructor ("new Date") or a decorator ("@pytest.mark.skip").
type Call struct {
	// Callee is the source before the arguments.
	Callee string
	// Arguments are the source of each argument, a callback aside.
	Arguments []string
	// Body is that of the callback or block that the call takes.
	Body string
	Span
	// Conditional says that the call stands in a branch or loop of the function around it.
	Conditional bool
}

// Options say how much of a file's structure is wanted.
type Options struct {
	// Tests asks for the calls too, as an audit of the file's tests needs.
	Tests bool
}

// Parse finds the symbols of the file at path.
func Parse(path, text string, options Options) Outline {
	row := language.ForText(path, text)
	outline := parseStrictly(row, path, text, options)
	if reason := outline.Unparsed; reason != "" && row.Family != "" {
		// A grammar cannot read C that leans on macros, which is much of it. Such a file is sound where its braces match.
		if outline = sketch(row, text); reason != Broken || row.Family != "c" {
			outline.Unparsed = reason
		}
	}
	if row.Family == "php" {
		outline.finishPHP(row, text)
	}
	return outline.linked()
}

var phpDefine = lazy.Regexp(`\bdefine\(\s*['"](\w+)['"]`)

// finishPHP names properties as their users do, without the $, and adds the constants that calls define.
func (o *Outline) finishPHP(row *language.Language, text string) {
	for _, symbols := range [][]Symbol{o.Symbols, o.Details} {
		for i := range symbols {
			symbols[i].Name = strings.TrimPrefix(symbols[i].Name, "$")
		}
	}
	if !strings.Contains(text, "define(") {
		return
	}
	code := NewLines(row.Syntax.File(text).Code)
	for _, at := range phpDefine().FindAllStringSubmatchIndex(text, -1) {
		if line := code.At(at[2]); strings.HasPrefix(code.text[at[0]:], "define") {
			o.Details = append(o.Details, Symbol{Name: shorten(text[at[2]:at[3]]), Kind: Value, Span: Span{code.At(at[0]), line}, Line: line})
		}
	}
}

func parseStrictly(row *language.Language, path, text string, options Options) Outline {
	switch {
	case len(text) > maxParsedBytes:
		return Outline{Unparsed: TooLarge}
	case row.Name == "go":
		return parseGo(text, options)
	}
	return parseTree(row.Name, path, text, options)
}

// Breaks says whether an edit, from before to after, breaks the syntax of the file at path.
// Where no parser read the file before, it breaks only by unbalancing the brackets.
func Breaks(path, before, after string) bool {
	row := language.For(path)
	if row.Family == "" {
		return false
	}
	if now := parseStrictly(row, path, after, Options{}).Unparsed; now == "" || parseStrictly(row, path, before, Options{}).Unparsed == "" {
		return now == Broken
	}
	was, is := row.Syntax.File(before).Code, row.Syntax.File(after).Code
	return slices.ContainsFunc([]string{"()", "[]", "{}"}, func(pair string) bool {
		return strings.Count(was, pair[:1])-strings.Count(was, pair[1:]) != strings.Count(is, pair[:1])-strings.Count(is, pair[1:])
	})
}

func (o Outline) linked() Outline {
	slices.SortStableFunc(o.Symbols, func(a, b Symbol) int { return cmp.Compare(a.Start, b.Start) })
	for i := range o.Symbols {
		parent := i - 1
		for parent >= 0 && o.Symbols[parent].End < o.Symbols[i].End {
			parent = o.Symbols[parent].parent
		}
		o.Symbols[i].parent = parent
	}
	return o
}

// Around yields the symbols that hold a line, from the innermost out.
func (o Outline) Around(line int) iter.Seq[Symbol] {
	return func(yield func(Symbol) bool) {
		after, _ := slices.BinarySearchFunc(o.Symbols, line+1, func(s Symbol, line int) int { return cmp.Compare(s.Start, line) })
		for i := after - 1; i >= 0; i = o.Symbols[i].parent {
			if o.Symbols[i].End >= line && !yield(o.Symbols[i]) {
				return
			}
		}
	}
}

// At returns the innermost symbol that holds a line, or one with no kind.
func (o Outline) At(line int) Symbol {
	for symbol := range o.Around(line) {
		return symbol
	}
	return Symbol{}
}

// Enclosing returns the symbols that a reader of these lines should see whole: the functions that
// they touch, and short types and values. An inner function stands in for a long outer one.
func (o Outline) Enclosing(lines Span) []Symbol {
	end, _ := slices.BinarySearchFunc(o.Symbols, lines.End+1, func(s Symbol, line int) int { return cmp.Compare(s.Start, line) })
	var found []Symbol
	explained := false // One of those found holds all of the lines.
	for i := end - 1; i >= 0; i-- {
		symbol := o.Symbols[i]
		if symbol.End < lines.Start {
			i = symbol.parent + 1 // All that lie between end earlier still.
			continue
		}
		wanted := symbol.runs() && (!explained || symbol.Len() <= longFunction) ||
			!explained && symbol.Kind != Group && symbol.Len() <= longType
		if !wanted {
			continue
		}
		for symbol.runs() && len(found) > 0 && symbol.Contains(found[len(found)-1].Span) {
			found = found[:len(found)-1]
		}
		found = append(found, symbol)
		explained = explained || symbol.Contains(lines)
	}
	slices.Reverse(found)
	return found
}

// IsSuite says whether a call to callee groups tests, as describe.each and RSpec.describe do.
func IsSuite(callee string) bool {
	for _, prefix := range []string{"RSpec.", "test."} {
		callee = strings.TrimPrefix(callee, prefix)
	}
	if end := strings.IndexAny(callee, ".(`"); end >= 0 {
		callee = callee[:end]
	}
	return slices.Contains([]string{
		"describe", "xdescribe", "fdescribe", "context", "xcontext", "fcontext", "suite", "feature", "shared_examples", "shared_examples_for", "shared_context",
	}, callee)
}
