package neighbors

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/lex"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const (
	// maxRemoved is how many of the names that a file has lost are searched for.
	maxRemoved = 48
	// staleFiles is how many files are searched for the uses of a name that is gone.
	staleFiles = 60
)

// edit is a declaration that the change touches.
type edit struct {
	names.Definition
	// contract says whether it has a new signature, or else a new way to end or to treat an argument.
	contract cues
	isNew    bool
}

// edited lists as many of the edited declarations as the effort allows: first those whose contract changed, and new ones last.
func (s *search) edited() (edits []edit) {
	for _, symbol := range s.Enclosing {
		e := edit{Definition: names.Definition{File: s.Head, Symbol: symbol}}
		if symbol.Kind == syntax.Block || symbol.Name == syntax.Unnamed || names.Key(symbol.Name) == "" || len(edits) == FullEffort {
			continue
		}
		before := slices.DeleteFunc(s.Base.Definitions(names.Key(symbol.Name)), func(d names.Definition) bool { return d.Owner != symbol.Owner })
		header := func(d names.Definition) string { return strings.Join(strings.Fields(d.Lines().Text(d.Header())), "") }
		switch e.isNew = len(before) == 0; {
		case e.isNew && s.isOverride(e.Definition): // It has the callers of the method that it replaces.
			e.isNew, e.contract[newContract] = false, 1
		case e.isNew:
		case !slices.ContainsFunc(before, func(d names.Definition) bool { return header(d) == header(e.Definition) }):
			e.contract[newSignature] = 1
		case altersContract(e.Definition, s.Added) || altersContract(before[0], s.Removed):
			e.contract[newContract] = 1
		}
		edits = append(edits, e)
	}
	promise := func(e edit) int { return e.contract.where(notCalled, e.isNew).score() }
	slices.SortStableFunc(edits, func(a, b edit) int { return promise(b) - promise(a) })
	return edits[:min(len(edits), 1+s.Effort/4)]
}

// altersContract says whether a changed line ends a function, or tests one of its parameters.
func altersContract(d names.Definition, changed syntax.Spans) bool {
	_, list, _ := strings.Cut(d.Code().Text(d.Header()), names.Key(d.Name)+"(")
	parameters := map[string]bool{}
	for _, word := range lex.Words(list) {
		parameters[word] = !names.IsKeyword(word)
	}
	for line := d.Line; line <= d.End; line++ {
		if !changed.Has(syntax.Span{Start: line, End: line}) {
			continue
		}
		tests := false
		for _, word := range lex.Words(d.Code().Line(line)) {
			if tests = tests || word == "if" || word == "unless"; tests && parameters[word] || slices.Contains([]string{"return", "throw", "raise", "yield", "panic"}, word) {
				return true
			}
		}
	}
	return false
}

// calledAs spells a name as its callers do, who know a constructor by its type's.
func calledAs(d names.Definition) string {
	if d.IsConstructor() {
		return d.Owner
	}
	return names.Key(d.Name)
}

func (s *search) findCallers(e edit) {
	if e.isNew || s.Head.Test && e.contract == (cues{}) {
		return
	}
	var callers, tests []candidate
	uses, ties := s.tiedUses(e.Definition, s.near().Files, false)
	for i, use := range uses {
		switch sure := (cues{}).tied(ties[i]); {
		case use.Access == names.Import:
		case use.Test:
			tests = append(tests, ofUse(use, sure.with(isTest, 1)))
		default:
			isValue := use.Access == names.Read && e.Kind == syntax.Function
			if callers = append(callers, ofUse(use, e.contract.tied(ties[i]).with(isCaller, 1).where(notCalled, isValue))); isValue {
				s.findCallsThrough(use, e.contract.with(isCaller, 1))
			} else if around := use.Outline().At(use.Line); len(uses) < mostUses && e.contract[secondHop] == 0 && isThin(around) {
				s.findCallers(edit{Definition: names.Definition{File: use.File, Symbol: around}, contract: e.contract.with(secondHop, 1)})
			}
		}
	}
	s.keepUses(Caller, calledAs(e.Definition), callers)
	s.keep(Test, calledAs(e.Definition), tests, 1)
}

// isThin knows a function that does little but hand on what another does, such as a wrapper or a getter.
func isThin(symbol syntax.Symbol) bool {
	const thinLines = 5
	return symbol.Kind == syntax.Function && symbol.End-symbol.Line < thinLines && symbol.Name != syntax.Unnamed && names.Key(symbol.Name) != ""
}

// findCallsThrough finds the calls of the field in which a use stores a function, as in "handler.begin = start".
func (s *search) findCallsThrough(use names.Use, route cues) {
	onLine := use.UsesOn(lineOf(use))
	at := slices.Index(onLine, use)
	if at < 1 || onLine[at-1].Access != names.Write {
		return
	}
	var calls []candidate
	field := onLine[at-1].Name
	for _, call := range s.Uses(field, names.Scope{Home: use.File, Files: s.near().Files / 4}) {
		if call.Access == names.Call && !call.Test && !s.isSeen(call.File, call.Line) {
			calls = append(calls, ofUse(call, route.with(commonName, s.commonness(field))))
		}
	}
	s.keepUses(Caller, field, calls)
}

// findImplementations finds the method that an edited one overrides, those that override it, and its siblings under the same base.
func (s *search) findImplementations(e edit) {
	if e.Kind != syntax.Function || e.Owner == "" || e.IsConstructor() {
		return
	}
	var candidates []candidate
	name, bases := names.Key(e.Name), s.Bases(e.Owner, e.File)
	for _, d := range s.Definitions(name, s.near()) {
		if d.Owner == e.Owner || d.Owner == "" || d.Test || s.isSeen(d.File, d.Line) {
			continue
		}
		others, isAlike := s.Bases(d.Owner, d.File), names.Distinctive(name) && mayImplement(e.Definition, d)
		switch c := (cues{isImplementation: 1}).with(commonName, s.commonness(name)); {
		case slices.Contains(bases, d.Owner), isAlike && d.Kind == syntax.Signature:
			candidates = append(candidates, ofDefinition(d, c.with(overridden, 1)))
		case d.Kind == syntax.Signature:
		case slices.Contains(others, e.Owner), isAlike, len(bases) > 0 && slices.Contains(others, bases[0]):
			candidates = append(candidates, ofDefinition(d, c))
		}
	}
	s.keep(Implementation, name, candidates, 2)
}

// findStaleUses finds the uses of what the file no longer declares.
func (s *search) findStaleUses() {
	if len(s.Removed) == 0 {
		return
	}
	searched := 0
	for _, symbol := range slices.Concat(s.Base.Outline().Symbols, s.Base.Outline().Details) {
		name := names.Key(symbol.Name)
		if !s.Removed.Has(syntax.Span{Start: symbol.Line, End: symbol.Line}) || len(s.Base.Definitions(name)) == 0 || len(s.Head.Definitions(name)) > 0 {
			continue
		}
		if searched++; searched > maxRemoved {
			s.omit("uses of other removed names", "limit for one file", "")
			return
		}
		var stale []candidate
		uses, _ := s.tiedUses(names.Definition{File: s.Base, Symbol: symbol}, staleFiles, true)
		for _, use := range uses {
			stale = append(stale, ofUse(use, cues{isStale: 1}.where(notCalled, use.Access == names.Import)))
		}
		s.keep(StaleUse, name, stale, 8)
	}
}

// findImporters finds the imports of a file that is deleted or has a new name.
func (s *search) findImporters() {
	module := s.Base.Module
	if s.Base.Language.Family == "go" || s.modules[module] > 0 || s.File.Status != report.Deleted && s.File.Status != report.Renamed {
		return
	}
	var importers []candidate
	for _, f := range s.Holders(module) {
		for _, line := range f.Importing(module) {
			if f.Language.Family == s.Base.Language.Family {
				importers = append(importers, candidate{f, line, syntax.Span{Start: line, End: line}, "", cues{isStale: 1}})
			}
		}
	}
	s.keep(StaleUse, module, importers, 8)
}
