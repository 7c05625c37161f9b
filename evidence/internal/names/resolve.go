package names

import (
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/syntax"
)

const (
	// nearFiles is how many files are parsed to resolve one name.
	nearFiles = 12
	// rareLength is the length from which a method is unlikely to be a library's as well, as WriteString is.
	rareLength = 12
)

// Tie is how sure it is that a use means a definition of the same name.
type Tie int

// The ties, from the weakest.
const (
	Untied Tie = iota
	// Likely is a name that is rare enough to speak for itself.
	Likely
	// Typed is a use in a file that also names the definition's type, or imports its name from somewhere.
	Typed
	// Resolved is where the language's rules of scope lead.
	Resolved
	// Own is a definition in the same type or file, which hides all others.
	Own
)

// Resolve returns the definitions to which a use is tied best.
func (x *Index) Resolve(use Use) (best []Definition, tie Tie) {
	if use.Access == Call && use.Qualifier == "" && (use.Name == "super" || use.Name == "this") {
		return x.delegated(use), Resolved
	}
	all := use.Definitions(use.Name)
	if !slices.ContainsFunc(all, func(d Definition) bool {
		return d.Kind != syntax.Signature && !d.isSpread() && x.Tie(use, d, all) == Own
	}) {
		all = x.candidates(use)
	}
	for _, d := range all {
		switch t := x.Tie(use, d, all); {
		case t > tie:
			best, tie = []Definition{d}, t
		case t == tie && t > Untied:
			best = append(best, d)
		}
	}
	for _, d := range all { // C ties a use to a header, and the linker that to a body.
		if len(best) > 0 && (best[0].Kind == syntax.Signature || best[0].isSpread()) && d.Kind == syntax.Function && d.Owner == best[0].Owner && d.Language.Family == "c" && !d.isPrivate() && !slices.Contains(best, d) {
			best = append(best, d)
		}
	}
	return best, tie
}

// isSpread knows a C++ method, whose overloads may stand in a header and in other files.
func (d Definition) isSpread() bool {
	return d.Language.Family == "c" && d.Kind == syntax.Function && d.Owner != ""
}

// candidates are the definitions of a use's name that lie near it, or in the types that its receiver may have.
func (x *Index) candidates(use Use) []Definition {
	all := x.Definitions(use.Name, Scope{use.File, nearFiles})
	if x.Count(use.Name) > nearFiles && (use.Qualifier != "" || !use.Language.NamesReceiver) {
		for _, owner := range append(x.receiversOf(use), receiver{name: use.Name}) {
			for _, t := range x.typesNamed(owner.name, use.File) {
				if !slices.ContainsFunc(all, func(d Definition) bool { return d.Path == t.Path }) && x.File(t.Path) == t.File {
					all = append(all, t.Definitions(use.Name)...)
				}
			}
		}
	}
	return all
}

// delegated finds what super(...) and this(...) call: constructors, or the overridden method.
func (x *Index) delegated(use Use) (found []Definition) {
	caller := Definition{use.File, use.Outline().At(use.Line)}
	owners := []string{caller.Owner}
	if use.Name == "super" {
		owners = x.Bases(caller.Owner, use.File)
	}
	for _, owner := range owners {
		for _, t := range x.typesNamed(owner, use.File) {
			for _, symbol := range t.Outline().Symbols {
				d := Definition{t.File, symbol}
				if t.Contains(d.Span) && d.Owner == owner && (d.IsConstructor() && caller.IsConstructor() || d.Name == caller.Name) {
					found = append(found, d)
				}
			}
			if len(found) > 0 {
				return found
			}
		}
	}
	return nil
}

// Tie judges a use against one of all the definitions of its name.
func (x *Index) Tie(use Use, d Definition, all []Definition) Tie {
	rivals := 0
	for _, other := range all {
		if other.Owner != d.Owner || d.Owner == "" && other.Module != d.Module && other.Kind != syntax.Signature {
			rivals++
		}
	}
	switch {
	case d.Test && !use.Test, d.Language.Family != use.Language.Family, use.hasHash() != strings.HasPrefix(d.Name, "#"):
		return Untied
	case d.Language.Family == "go" && use.Folder != d.Folder && !isCapitalised(use.Name):
		return Untied
	case d.Owner != "" && !d.IsConstructor() && (d.Kind != syntax.Type || use.Qualifier != "" || use.Language.NamesReceiver) && !d.isEnumerator(use):
		return x.tieMember(use, d, rivals)
	}
	return tieFree(use, d, rivals)
}

// isEnumerator knows C's enums, whose names need no qualifier.
func (d Definition) isEnumerator(use Use) bool {
	return d.Language.Family == "c" && d.Kind == syntax.Field && use.Qualifier == "" && isCapitalised(d.Name)
}

func tieFree(use Use, d Definition, rivals int) Tie {
	family, imported := use.Language.Family, use.imports().words
	isBare := use.Qualifier == "" || !use.dotted && family != "rust"
	switch {
	case use.Key:
		return Untied
	case use.Qualifier != "" && (use.Qualifier == d.Module || use.Qualifier == path.Base(d.Folder)) && (use.Folder != d.Folder || family != "go"):
		return Resolved
	case use.Qualifier != "" && use.dotted && !imported[use.Qualifier] && !d.Language.FreeMembers:
		return Untied
	case isBare && use.Path == d.Path:
		if family == "javascript" && imported[use.Name] { // The file's own is then an object's member.
			return Untied
		}
		return Own
	case d.isPrivate():
		return Untied
	case isBare && use.Language.SharesFolder && use.Folder == d.Folder:
		return Resolved
	case family == "go" && (isBare || rivals > 0 || !Distinctive(use.Name)):
		return Untied
	case isBare && imported[d.Module] && (imported[use.Name] || family != "javascript"):
		return Resolved
	case isBare && (imported[use.Name] || family == "c" && !d.Generated):
		return Typed
	case family == "javascript" && isBare && len(imported) > 0 && !strings.Contains(use.Text, "require("):
		return Untied
	case rivals == 0 && (Distinctive(use.Name) || isCapitalised(use.Name) && use.Language.GlobalTypes):
		return Likely
	}
	return Untied
}

// isPrivate says whether no other file can see a definition: one inside a function, or C's static ones and macros outside a header.
func (d Definition) isPrivate() bool {
	for outer := range d.Outline().Around(d.Line) {
		if outer.Span != d.Span && outer.Kind == syntax.Function {
			return true
		}
	}
	start := d.Code().Text(syntax.Span{Start: d.Start, End: d.Line})
	return d.Language.Family == "c" && !d.isHeader() && (strings.Contains(start, "static ") || strings.Contains(start, "define ") || d.Kind == syntax.Signature)
}

func (x *Index) tieMember(use Use, d Definition, rivals int) Tie {
	if use.Qualifier == "" && use.Language.NamesReceiver && !use.Key {
		return Untied
	}
	receivers := x.receiversOf(use)
	switch rank := slices.IndexFunc(receivers, func(r receiver) bool { return r.name == d.Owner }); {
	case rank >= 0 && receivers[rank].module != "" && receivers[rank].module != d.Module:
		if Distinctive(use.Name) {
			return Likely // The import may have an alias.
		}
		return Untied
	case rank == 0 && use.Path == d.Path:
		return Own
	case rank == 0, rank > 0 && use.Qualifier != "" && !isSelf(use.Qualifier) && rivals == 0:
		return Resolved
	case rank > 0:
		return Typed
	}
	return guessMember(use, d, rivals)
}

// guessMember goes by spelling, where the receiver's type is not known.
func guessMember(use Use, d Definition, rivals int) Tie {
	distinctive, near := Distinctive(use.Name), use.Path == d.Path || use.Language.Family == "go" && use.Folder == d.Folder
	qualifier, owner := strings.ToLower(strings.Trim(use.Qualifier, "_")), strings.ToLower(d.Owner)
	knowsOwner := func() bool { return near || use.Mentions(d.Owner) }
	switch {
	case use.Language.Family == "go" && qualifier != "" && rivals == 0 && !isCapitalised(use.Name): // No other package's can be meant.
		return Resolved
	case use.Key && knowsOwner(), qualifier == "" && (use.Path == d.Path && use.Access == Call || use.imports().words[use.Name]):
		return Likely
	case qualifier == "" && !use.Language.BareCalls:
		return Untied
	case len(qualifier) > 2 && (strings.HasSuffix(owner, qualifier) || strings.HasSuffix(qualifier, owner)) && (rivals < 3 || knowsOwner()):
		return Typed
	case rivals == 0 && (distinctive || use.Access == Call && near || d.Kind == syntax.Field) && knowsOwner():
		return Typed
	case distinctive && (knowsOwner() || rivals == 0 && (len(use.Name) >= rareLength || use.Mentions(d.Module))):
		return Likely
	}
	return Untied
}

func isSelf(qualifier string) bool {
	return slices.Contains([]string{"", "self", "this", "Self", "cls", "static", "super", "parent"}, qualifier)
}
