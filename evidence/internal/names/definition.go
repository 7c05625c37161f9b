package names

import (
	"maps"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

// Definition is a symbol in a file.
type Definition struct {
	*File
	syntax.Symbol
}

// Definitions finds where a name is declared, by path.
func (x *Index) Definitions(name string, scope Scope) []Definition {
	return gather(x.ask(declaring, name, scope), func(f *File) []Definition { return f.Definitions(name) })
}

// AllDefinitions is Definitions without its short cut: it parses every file that holds the name.
func (x *Index) AllDefinitions(name string) []Definition {
	return gather(x.Holders(name), func(f *File) []Definition { return f.Definitions(name) })
}

// Attributes finds, in a language that need not declare members, where each type gives one its value: in its constructor, or else first.
func (f *File) Attributes(name string) (found []Definition) {
	self := map[string]string{"python": "self.", "javascript": "this.", "php": "$this->", "ruby": "@"}[f.Language.Family]
	if self == "" || !strings.Contains(f.Text, self+name) {
		return nil
	}
	for offset := range offsetsOf(f.Code().Whole(), name) {
		use, _ := f.useAt(offset, name)
		if use.Access != Write || use.Qualifier != "self" && use.Qualifier != "this" || use.Next() != "" || use.hasHash() {
			continue
		}
		for method := range f.Outline().Around(use.Line) {
			if method.Owner == "" {
				continue
			}
			d := Definition{f, syntax.Symbol{Name: name, Owner: method.Owner, Kind: syntax.Field, Span: f.statementAt(use.Line), Line: use.Line}}
			if i := slices.IndexFunc(found, func(other Definition) bool { return other.Owner == d.Owner }); i < 0 {
				found = append(found, d)
			} else if (Definition{f, method}).IsConstructor() && found[i].Line < method.Line {
				found[i] = d
			}
			break
		}
	}
	return found
}

// statementAt is a line with the deeper ones that continue it.
func (f *File) statementAt(line int) syntax.Span {
	span := syntax.Span{Start: line, End: line}
	for span.End < f.Lines().Count() && syntax.Indent(f.Lines().Line(span.End+1)) > syntax.Indent(f.Lines().Line(line)) {
		span.End++
	}
	return span
}

// Operators finds where an operator is defined by its signs, as in "def []=" and "operator==".
func (x *Index) Operators(signs string) []Definition {
	return gather(x.Files, func(f *File) (found []Definition) {
		if !slices.ContainsFunc([]string{"operator", "operator ", "def ", "def self.", "alias "}, func(opening string) bool { return strings.Contains(f.Text, opening+signs) }) {
			return nil
		}
		for _, symbol := range slices.Concat(f.Outline().Symbols, f.Outline().Details) {
			if strings.Trim(strings.TrimPrefix(symbol.Name, "operator"), " @") == signs {
				found = append(found, Definition{f, symbol})
			}
		}
		return found
	})
}

// NearestNames returns up to count declared names that resemble one.
func (x *Index) NearestNames(name string, count int) (nearest []string) {
	const end = 3
	lower := strings.ToLower(name)
	start, tail := lower[:min(len(lower), end)], lower[max(0, len(lower)-end):]
	alike := map[string]bool{}
	for _, word := range gather(x.Files, func(f *File) (words []string) {
		for _, word := range lex.Words(f.Text) {
			if len(word) >= max(end, len(name)/2) && word != name && (strings.EqualFold(word[:len(start)], start) || strings.EqualFold(word[len(word)-len(tail):], tail)) &&
				f.words.has(asDeclared(hashOf(word))) {
				words = append(words, word)
			}
		}
		return words
	}) {
		alike[word] = true
	}
	for _, word := range fault.Nearest(name, slices.Sorted(maps.Keys(alike)), 4*count) {
		if len(nearest) < count && len(x.Definitions(word, Scope{})) > 0 {
			nearest = append(nearest, word)
		}
	}
	return nearest
}

// IsConstructor says whether a function makes its owner.
func (d Definition) IsConstructor() bool {
	return d.Owner != "" && (d.Name == d.Owner || slices.Contains([]string{"__init__", "initialize", "constructor", "__construct"}, d.Name))
}

// Header is the lines from a declaration's name to the start of its body.
func (d Definition) Header() syntax.Span {
	const longest = 12
	header, depth := syntax.Span{Start: d.Line, End: d.Line}, 0
	for ; header.End < min(d.End, d.Line+longest); header.End++ {
		line, next := d.Code().Line(header.End), strings.TrimSpace(d.Code().Line(header.End+1))
		depth += strings.Count(line, "(") - strings.Count(line, ")")
		if depth <= 0 && !strings.HasSuffix(strings.TrimSpace(line), ",") && !strings.HasPrefix(next, "extends") && !strings.HasPrefix(next, "implements") && !strings.HasPrefix(next, ":") {
			break
		}
	}
	return header
}

// Arity counts a function's parameters. It is -1 where that cannot be told.
func (d Definition) Arity() int {
	code := d.Code().Text(d.Header())
	if _, after, found := strings.Cut(code, Key(d.Name)+"("); found {
		return arity("(" + after)
	}
	return -1
}
