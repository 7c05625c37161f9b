package neighbors

import (
	"iter"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Subject is a changed file whose neighbours are sought.
type Subject struct {
	File evidence.File
	// Base and Head are the old and new text.
	Base, Head string
	// Enclosing are the symbols that the change touches.
	Enclosing []syntax.Symbol
	// Unparsed says that the file has no outline to give Enclosing.
	Unparsed bool
	// Removed are lines of the base. Added are lines of the head, and so are those Shown to a reviewer anyway.
	Removed, Added, Shown syntax.Spans
}

// leads are the names to look for on behalf of a changed file.
type leads struct {
	// changed are the definitions that the change edits or takes away.
	changed []edit
	// called are the first calls of each name on new lines.
	called []mention
}

type edit struct {
	mention
	// removed says that the file no longer defines the name, and redeclared that its defining line changed.
	removed, redeclared bool
}

func (s Subject) leads() leads {
	lang := language.For(s.File.Path)
	if lang.Family == "" {
		return leads{}
	}
	var found leads
	type identity struct{ qualifier, name string }
	defined, seen := map[string]bool{}, map[identity]bool{}
	for m := range mentionsOn(lang, s.Head, s.Added) {
		if m.use == defines {
			defined[m.name] = true
		} else if key := (identity{m.qualifier, m.name}); m.use == calls && !seen[key] {
			seen[key] = true
			found.called = append(found.called, m)
		}
	}
	edited := map[string]bool{}
	rewritten, existed := s.removedDefinitions(lang), map[string]bool{}
	for _, m := range rewritten {
		existed[m.name] = true
	}
	if s.Unparsed {
		s.Enclosing = s.guessEnclosing(lang)
	}
	for _, symbol := range s.Enclosing {
		redeclared := s.Added.Has(syntax.Span{Start: symbol.Line, End: symbol.Line})
		isNew := redeclared && !existed[symbol.Name]
		if symbol.Kind == syntax.Block || isNew || edited[symbol.Name] {
			continue
		}
		edited[symbol.Name] = true
		found.changed = append(found.changed, edit{mention: definitionOf(symbol), redeclared: redeclared})
	}
	for _, m := range rewritten {
		if !edited[m.name] {
			edited[m.name] = true
			found.changed = append(found.changed, edit{mention: m, removed: !defined[m.name], redeclared: true})
		}
	}
	return found
}

// guessEnclosing takes the last definition at or above each run of new lines for the one that holds it.
func (s Subject) guessEnclosing(lang *language.Language) (symbols []syntax.Symbol) {
	all := slices.Collect(mentions(lang, s.Head, func(string, int) bool { return true }))
	for _, added := range s.Added {
		for _, m := range slices.Backward(all) {
			if m.use == defines && m.line <= added.Start {
				symbols = append(symbols, syntax.Symbol{Name: m.name, Owner: m.owner, Line: m.line})
				break
			}
		}
	}
	return symbols
}

// definitionOf spells a symbol as its callers do, who know a constructor by its type's name.
func definitionOf(symbol syntax.Symbol) mention {
	switch symbol.Name {
	case "__init__", "initialize", "constructor", symbol.Owner:
		if symbol.Owner != "" {
			return mention{name: symbol.Owner}
		}
	}
	return mention{name: strings.TrimRight(strings.TrimLeft(symbol.Name, "#"), "=?!"), owner: symbol.Owner}
}

// mentionsOn yields the names that stand on the given lines.
func mentionsOn(lang *language.Language, text string, spans syntax.Spans) iter.Seq[mention] {
	lines := syntax.NewLines(text)
	return mentions(lang, text, func(_ string, offset int) bool {
		return spans.Has(syntax.Span{Start: lines.At(offset), End: lines.At(offset)})
	})
}

// removedDefinitions finds what the removed lines defined. It reads the old text, so that it knows their owners.
func (s Subject) removedDefinitions(lang *language.Language) []mention {
	if s.File.Deletions == 0 {
		return nil
	}
	var definitions []mention
	for m := range mentionsOn(lang, s.Base, s.Removed) {
		if m.use == defines {
			definitions = append(definitions, m)
		}
	}
	return definitions
}

// oldModule is the name by which a deleted or renamed file was imported, or "" where imports still hold.
func (s Subject) oldModule() string {
	switch {
	case language.For(s.File.Path).Family == "go":
		return ""
	case s.File.Status == report.Deleted:
		return stem(s.File.Path)
	case s.File.Status == report.Renamed && stem(s.File.OldPath) != stem(s.File.Path):
		return stem(s.File.OldPath)
	}
	return ""
}
