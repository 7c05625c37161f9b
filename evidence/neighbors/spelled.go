package neighbors

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

// guessedLines bounds the removed lines of one file whose declarations are guessed.
const guessedLines = 2000

// addSpelled finds what no grammar ties to a definition: the lines that still spell a distinctive name which is gone,
// in any language or template.
func (v *survey) addSpelled(ctx context.Context, change *evidence.Change, subjects []Subject, outcomes []outcome) (err error) {
	var all []string
	var outside []*names.File
	families := map[string]bool{}
	for i, subject := range subjects {
		if len(outcomes[i].gone) > 0 {
			all, families[subject.Base.Language.Family] = append(all, outcomes[i].gone...), true
		}
	}
	if len(all) > 0 {
		if outside, err = v.Spellers(ctx, change, all, families); err != nil {
			return err
		}
	}
	for i, subject := range subjects {
		s := search{survey: v, Subject: subject, outcome: outcomes[i]}
		for _, name := range s.gone {
			s.keep(StaleUse, name, s.spellings(name, slices.Concat(v.Holders(names.Key(name)), outside), cues{isStale: 1}), 8)
		}
		if added := s.found[len(outcomes[i].found):]; len(added) > 0 {
			for j, n := range added {
				added[j].SHA256 = digest.Bytes(v.File(n.Path).Lines().Text(n.Span))
			}
			slices.SortStableFunc(s.found, func(a, b Neighbor) int { return b.Score - a.Score })
			s.found = s.found[:min(len(s.found), maxNeighbors)]
			outcomes[i] = s.outcome
		}
	}
	return nil
}

// findGone lists the distinctive names that removed lines declared, and that no indexed file of their family declares.
func (s *search) findGone() {
	if len(s.Removed) == 0 || !s.Base.MayBeCode() {
		return
	}
	var declared []syntax.Symbol
	isSketch := s.Base.Outline().Unparsed != ""
	for _, symbol := range s.Base.Outline().Symbols {
		if (symbol.Kind == syntax.Function || symbol.Kind == syntax.Type || isSketch) && s.Removed.Has(syntax.Span{Start: symbol.Line, End: symbol.Line}) {
			declared = append(declared, syntax.Symbol{Name: names.Key(symbol.Name), Line: symbol.Line})
		}
	}
	for _, span := range s.Removed {
		for line := span.Start; isSketch && line <= min(span.End, s.Base.Lines().Count()) && len(declared) < guessedLines; line++ {
			declared = append(declared, syntax.Symbol{Name: s.Base.DeclaredOn(line), Line: line})
		}
	}
	for _, symbol := range declared {
		if name := symbol.Name; len(s.gone) < maxRemoved && IsDistinctive(name) && !slices.Contains(s.gone, name) && len(s.Head.Definitions(name)) == 0 &&
			!s.wasOverride(symbol.Line) && len(s.Definitions(name, names.Scope{Home: s.Base, Files: staleFiles})) == 0 {
			s.gone = append(s.gone, name)
		}
	}
}

// wasOverride knows a method of the base by the mark on or above its line. Its callers now reach the one that it hid.
func (s *search) wasOverride(line int) bool {
	return strings.Contains(s.Base.Lines().Line(line), "override ") || strings.EqualFold(strings.TrimSpace(s.Base.Lines().Line(max(1, line-1))), "@Override")
}

// IsDistinctive says whether a name is made of several words, and so has few namesakes.
func IsDistinctive(name string) bool { return names.Distinctive(strings.ReplaceAll(name, "-", "_")) }

// IsKeyword says whether a word is one in any language.
func IsKeyword(word string) bool { return names.IsKeyword(word) }

// findTemplateCallers finds the calls of an edited function in the templates of its family.
func (s *search) findTemplateCallers(e edit) {
	if name := calledAs(e.Definition); !e.isNew && !s.Head.Test && e.Kind == syntax.Function && names.Distinctive(name) {
		templates := slices.DeleteFunc(slices.Clone(s.Near(name, s.near())), (*names.File).IsRead)
		calls := s.spellings(name, templates, e.contract.tied(names.Likely).with(isCaller, 1))
		s.keepUses(Caller, name, slices.DeleteFunc(calls, func(c candidate) bool { return !strings.Contains(c.file.Lines().Line(c.line), name+"(") }))
	}
}

// spellings are the lines that spell a name and are not yet found, in the languages that do not declare it.
// Where the changed file's own language does, there are none.
func (s *search) spellings(name string, files []*names.File, c cues) (found []candidate) {
	kindOf := func(f *names.File) string { return cmp.Or(f.Language.Family, f.Language.Name) }
	own, declares := kindOf(s.Base), map[string]bool{}
	for _, f := range files {
		if f.IsRead() && kindOf(f) != own || !f.MayBeCode() {
			continue
		}
		for _, line := range evidence.WordLines(f.Text, name) {
			span := syntax.Span{Start: line, End: line}
			switch {
			case evidence.WordLines(f.CodeOn(line), name) == nil:
			case f.DeclaredOn(line) == name:
				declares[kindOf(f)] = true
			case s.isSeen(f, line), slices.ContainsFunc(s.found, func(n Neighbor) bool { return n.Symbol == name && n.Path == f.Path && n.Contains(span) }):
			case !f.IsRead():
				found = append(found, candidate{file: f, line: line, span: f.Lines().Around(span, 1), cues: c})
			default:
				for _, use := range f.UsesOn(span) {
					isLocal := use.BoundAt() > 0 && f.Language.Name != "objective-c" // There [a name] looks like a declaration.
					if use.Name == name && !isLocal && (f.Outline().Unparsed != "" || use.Access == names.Call && !use.IsThroughImport()) {
						found = append(found, ofUse(use, c))
					}
				}
			}
		}
	}
	return slices.DeleteFunc(found, func(c candidate) bool { return declares[own] || declares[kindOf(c.file)] })
}
