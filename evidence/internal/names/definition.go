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

func anyFile(*File) bool { return true }

// AllDefinitions is Definitions without its short cut: it parses every file that holds the name.
func (x *Index) AllDefinitions(name string) []Definition {
	return gather(x.Holders(name), func(f *File) []Definition { return f.Definitions(name) })
}

// IsOperator says whether a name is signs, and no word.
func IsOperator(name string) bool { return Key(name) == "" }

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

// Bases are the types that a type extends or implements, the nearest first, as the files near home declare them.
func (x *Index) Bases(name string, home *File) []string {
	const most = 12
	return remember(&x.bases, seenFrom{name, home}, func() []string {
		line := []string{name}
		for i := 0; i < len(line) && len(line) < most; i++ {
			for _, base := range x.directBases(line[i], home) {
				if !slices.Contains(line, base) {
					line = append(line, base)
				}
			}
		}
		return line[1:]
	})
}

func (x *Index) directBases(name string, home *File) (bases []string) {
	types := x.typesNamed(name, home)
	for _, d := range types {
		if d.File != types[0].File {
			break
		}
		header, _, _ := strings.Cut(d.Code().Text(d.Header()), "{")
		for at, word := range lex.Words(header) {
			isArgument := strings.Count(header[:at], "<")-strings.Count(header[:at], " < ") > strings.Count(header[:at], ">") || strings.Count(header[:at], "[") > strings.Count(header[:at], "]")
			if word != name && !IsKeyword(word) && !isArgument && (isCapitalised(word) || d.Language.Family == "c") {
				bases = append(bases, word)
			}
		}
		for _, field := range d.Outline().Details {
			if d.Language.Family == "go" && field.Owner == name && len(strings.Fields(d.Code().Line(field.Line))) == 1 && field.Kind == syntax.Field {
				bases = append(bases, field.Name) // It is embedded.
			}
		}
	}
	return bases
}

// typesNamed finds a type's declarations, the nearest to home first. The result is shared.
func (x *Index) typesNamed(name string, home *File) []Definition {
	onlyTypes := func(all []Definition) []Definition {
		return slices.DeleteFunc(all, func(d Definition) bool { return d.Kind != syntax.Type })
	}
	return remember(&x.types, seenFrom{name, home}, func() []Definition {
		// Most types are in the file that uses them or is named after them, which saves parsing their many other users.
		for _, f := range append([]*File{home}, x.ask(namedAfter, name, Scope{home, 1})...) {
			if found := onlyTypes(f.Definitions(name)); len(found) > 0 {
				return found
			}
		}
		found := onlyTypes(x.Definitions(name, Scope{home, nearFiles / 2}))
		slices.SortStableFunc(found, func(a, b Definition) int { return home.Nearness(b.File) - home.Nearness(a.File) })
		return found
	})
}

// seenFrom is a name as one file sees it.
type seenFrom struct {
	name string
	home *File
}
