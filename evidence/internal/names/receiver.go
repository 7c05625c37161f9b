package names

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

// receiver is a type. Its module is empty where that is not known.
type receiver struct{ name, module string }

// receiversOf are the types whose member a use may name: first its receiver's own, and then their bases.
func (x *Index) receiversOf(use Use) (types []receiver) {
	var scope syntax.Symbol
	for symbol := range use.Outline().Around(use.Line) {
		if symbol.Kind != syntax.Type && symbol.Kind != syntax.Group {
			scope.Span = symbol.Span
		} else if scope.Owner == "" && symbol.Kind == syntax.Type {
			scope.Owner = symbol.Name
		}
		scope.Owner = cmp.Or(scope.Owner, symbol.Owner)
	}
	type key struct {
		file             *File
		scope            syntax.Span
		owner, qualifier string
	}
	return remember(&x.receivers, key{use.File, scope.Span, scope.Owner, use.Qualifier + use.built}, func() []receiver {
		switch {
		case use.built != "" && isCapitalised(use.built) && use.Language.Family != "go" && x.isType(use.built, use.File):
			types = []receiver{{name: use.built}}
		case use.Qualifier == "?", isSelf(use.Qualifier) && scope.Owner == "":
		case isSelf(use.Qualifier):
			types = []receiver{{name: scope.Owner}}
		default:
			types = x.typesOf(use, scope.Span)
		}
		for _, own := range types {
			for _, base := range x.Bases(own.name, use.File) {
				types = append(types, receiver{name: base})
			}
		}
		if len(types) > 0 && (use.Qualifier == "super" || use.Qualifier == "parent") {
			types = types[1:]
		}
		return slices.Clip(types)
	})
}

// typesOf reads the type of a use's qualifier off its declaration: in the function, as a field or constant, or elsewhere in the file.
func (x *Index) typesOf(use Use, function syntax.Span) []receiver {
	if isCapitalised(use.Qualifier) && x.isType(use.Qualifier, use.File) {
		return []receiver{{name: use.Qualifier}}
	}
	if function.Start > 0 {
		if types := x.typesBeside(use.File, function, use.Qualifier); types != nil {
			return types
		}
	}
	const nearest = 3
	for _, d := range x.Definitions(use.Qualifier, Scope{use.File, nearest}) {
		if d.Path == use.Path || d.Kind == syntax.Field && (d.Module == use.Module || use.Mentions(d.Owner)) {
			if types := x.typesBeside(d.File, d.Header(), use.Qualifier); types != nil {
				return types
			}
		}
	}
	if use.Language.Family == "go" || use.Language.Family == "c" {
		return nil
	}
	return x.typesBeside(use.File, syntax.Span{Start: 1, End: use.Code().Count()}, use.Qualifier)
}

// typesBeside finds the first place where a type stands next to a variable: Type a, a: Type, a *Type, a = new Type or a := NewType().
func (x *Index) typesBeside(f *File, span syntax.Span, variable string) (types []receiver) {
	const tries = 8
	code, tried := f.Code().Text(span), 0
	for at := range offsetsOf(code, variable) {
		before, after := code[max(0, at-reach):at], code[at+len(variable):min(len(code), at+reach)]
		if strings.HasPrefix(after, ".") || strings.HasPrefix(after, "->") {
			continue
		}
		beside := before[strings.LastIndexAny(before, ",(;{=\n")+1:] + " " + after[:strings.IndexAny(after+"\n", ",();{\n")]
		for at, word := range lex.Words(beside) {
			if word = strings.TrimPrefix(word, "New"); word != "" && word != variable && !IsKeyword(word) && (isCapitalised(word) || f.Language.Family == "go" || f.Language.Family == "c") && x.isType(word, f) {
				types = append(types, receiver{x.tagOf(word, f), packageOf(f, beside[:at])})
			}
		}
		if tried++; types != nil || tried == tries {
			break
		}
	}
	return types
}

// tagOf is the name that owns a type's fields, which for C's "typedef struct tag {...} name" is the tag.
func (x *Index) tagOf(name string, home *File) string {
	if d := x.typesNamed(name, home)[0]; d.Language.Family == "c" && d.Line == d.End {
		for _, field := range d.Outline().Details {
			if field.Kind == syntax.Field && d.Contains(field.Span) {
				return field.Owner
			}
		}
	}
	return name
}

func (x *Index) isType(name string, home *File) bool { return len(x.typesNamed(name, home)) > 0 }

// packageOf reads, from the text before a Go type, which package's it is. Go's packages often have types of the same name.
func packageOf(f *File, before string) string {
	if qualifier, isQualified := strings.CutSuffix(before, "."); isQualified && f.Language.Family == "go" {
		return lex.LastWord(qualifier)
	} else if f.Language.Family == "go" {
		return f.Module
	}
	return ""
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
