package neighbors

import (
	"iter"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/syntax"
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
	dialect := dialectOf(s.File.Path)
	if dialect.Family == "" {
		return leads{}
	}
	var found leads
	type identity struct{ qualifier, name string }
	defined, seen := map[string]bool{}, map[identity]bool{}
	for m := range mentionsOn(dialect, s.Head, s.Added) {
		if m.use == defines {
			defined[m.name] = true
		} else if key := (identity{m.qualifier, m.name}); m.use == calls && !seen[key] {
			seen[key] = true
			found.called = append(found.called, m)
		}
	}
	edited := map[string]bool{}
	rewritten, existed := s.removedDefinitions(dialect), map[string]bool{}
	for _, m := range rewritten {
		existed[m.name] = true
	}
	if s.Unparsed {
		s.Enclosing = s.guessEnclosing(dialect)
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

// guessEnclosing finds the short definitions that hold new lines, going by their indentation.
func (s Subject) guessEnclosing(dialect syntax.Dialect) []syntax.Symbol {
	const limit = 150
	var symbols []syntax.Symbol
	lines := syntax.NewLines(s.Head)
	for m := range mentionsOn(dialect, s.Head, s.reach(limit)) {
		if m.use != defines {
			continue
		}
		if span := block(lines, m.line, limit); span.Len() <= limit && s.Added.Overlaps(span) {
			if last := len(symbols) - 1; last >= 0 && symbols[last].Name == m.owner {
				symbols = symbols[:last] // The member stands in for its type.
			}
			symbols = append(symbols, syntax.Symbol{Name: m.name, Owner: m.owner, Span: span, Line: m.line})
		}
	}
	return symbols
}

// reach is the added lines, with the given number of lines above them.
func (s Subject) reach(above int) syntax.Spans {
	var spans syntax.Spans
	for _, added := range s.Added {
		spans = spans.Add(syntax.Span{Start: max(1, added.Start-above), End: added.End})
	}
	return spans
}

// definitionOf spells a symbol as its callers do, who know a constructor by its type's name.
func definitionOf(symbol syntax.Symbol) mention {
	switch symbol.Name {
	case "__init__", "initialize", "constructor", symbol.Owner:
		if symbol.Owner != "" {
			return mention{name: symbol.Owner}
		}
	}
	return mention{name: strings.TrimRight(strings.TrimLeft(symbol.Name, "#"), "="), owner: symbol.Owner}
}

// mentionsOn yields, once, the names that stand on the given lines.
func mentionsOn(dialect syntax.Dialect, text string, spans syntax.Spans) iter.Seq[mention] {
	lines, end := syntax.NewLines(text), 0
	if len(spans) > 0 {
		end = lines.Offset(spans[len(spans)-1].End + 1)
	}
	return mentions(dialect, text[:end], func(_ string, offset int) bool {
		for lines.Offset(spans[0].End+1) <= offset {
			spans = spans[1:]
		}
		return lines.Offset(spans[0].Start) <= offset
	})
}

// removedDefinitions finds what the removed lines defined. It reads the old text, so that it knows their owners.
func (s Subject) removedDefinitions(dialect syntax.Dialect) []mention {
	if s.File.Deletions == 0 {
		return nil
	}
	var definitions []mention
	for m := range mentionsOn(dialect, s.Base, s.Removed) {
		if m.use == defines {
			definitions = append(definitions, m)
		}
	}
	return definitions
}

// oldModule is the name by which a deleted or renamed file was imported, or "" where imports still hold.
func (s Subject) oldModule() string {
	switch {
	case dialectOf(s.File.Path).Family == "go":
		return ""
	case s.File.Status == report.Deleted:
		return stem(s.File.Path)
	case s.File.Status == report.Renamed && stem(s.File.OldPath) != stem(s.File.Path):
		return stem(s.File.OldPath)
	}
	return ""
}
