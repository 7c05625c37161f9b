package names

import (
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

var (
	// mixin opens what any type may take in, with no word of it in its header.
	mixin = lazy.Regexp(`\b(?:trait|module) `)
	// The code before or after a name that is made to stand for a type: an alias, a variable or a type parameter.
	beforeStandIn = lazy.Regexp(`(?:\bas |\btypename |[<,] *class |^typedef .*|\$)$`)
	afterStandIn  = lazy.Regexp(`^(?:=[^=>]|=$|:[^:]|:$)`)
)

// Strangers returns a test for the uses that another type or package than a definition's qualifies outright. It is false in doubt.
func (x *Index) Strangers(d Definition) func(Use) bool {
	if d.Language.Family == "go" {
		return d.isOutOfReach
	}
	if d.Owner != "" && slices.ContainsFunc(x.Definitions(d.Owner, Scope{}), func(t Definition) bool { return mixin().MatchString(t.Code().Line(t.Line)) }) {
		return func(Use) bool { return false }
	}
	kin := append([]string{d.Owner, d.Module}, x.Bases(d.Owner, d.File)...)
	for outer := range d.Outline().Around(d.Line) {
		if outer.Span != d.Span { // Rust's "impl Default for Owner" is reached as Default::default.
			for _, word := range lex.Words(d.Code().Line(outer.Line)) {
				kin = append(kin, word)
			}
		}
	}
	known, heirs := map[seenFrom]bool{}, map[string]bool{}
	return func(use Use) bool {
		if isSelf(use.Qualifier) || use.dotted && (!isCapitalised(use.Qualifier) || use.Language.Family == "c") || slices.Contains(kin, use.Qualifier) {
			return false
		}
		key := seenFrom{use.Qualifier, use.File}
		if _, isKnown := known[key]; !isKnown {
			// What has a dot after it may be a value, and a free name may be exported again by another module.
			isType := !use.dotted && d.Owner != "" || x.isType(use.Qualifier, use.File) ||
				use.Language.Name == "java" && use.Qualifier != strings.ToUpper(use.Qualifier)
			known[key] = isType && !x.mayStandFor(use.Qualifier, d.Owner, use.File, heirs)
		}
		return known[key]
	}
}

// mayStandFor says whether a name may be the owner or its heir. Unlike Bases, it follows every namesake, however far away.
func (x *Index) mayStandFor(name, owner string, home *File, known map[string]bool) bool {
	if name == owner || home.letsStandIn(name) {
		return true
	}
	if _, isKnown := known[name]; !isKnown {
		known[name] = false // A circle ends here.
		known[name] = slices.ContainsFunc(x.Definitions(name, Scope{}), func(d Definition) bool {
			return d.Kind == syntax.Value || d.Kind == syntax.Type && slices.ContainsFunc(x.directBases(name, d.File), func(base string) bool { return x.mayStandFor(base, owner, d.File, known) })
		}) || slices.ContainsFunc(x.Holders(name), func(f *File) bool {
			before, _, isRenamed := strings.Cut(f.Text, " as "+name)
			return isRenamed && x.mayStandFor(lex.LastWord(before), owner, f, known)
		})
	}
	return known[name]
}

func (f *File) letsStandIn(name string) bool {
	for at := range offsetsOf(f.Code().Whole(), name) {
		_, before, after := f.beside(at, name)
		if beforeStandIn().MatchString(before) || afterStandIn().MatchString(after) && !strings.HasSuffix(before, ": ") && len(f.Definitions(name)) == 0 {
			return true
		}
	}
	return false
}

// isOutOfReach knows Go's rules: a package's name is no type's member, and a package's own names are reached only through an import of it.
func (d Definition) isOutOfReach(use Use) bool {
	if d.Owner != "" {
		return use.IsThroughImport()
	}
	imports := slices.Concat(use.Importing(d.Module), use.Importing(path.Base(d.Folder)))
	return (use.Qualifier != "" || use.Folder != d.Folder) && !slices.ContainsFunc(imports, func(line int) bool {
		alias := strings.Fields(strings.TrimPrefix(use.Lines().Line(line), "import"))[0]
		return alias == use.Qualifier || alias == "." && use.Qualifier == ""
	})
}
