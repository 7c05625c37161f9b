package neighbors

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

// The score with which each relation starts, in the order in which a packet spends its budget.
const (
	staleScore          = 130
	calleeScore         = 75
	fieldScore          = 65
	typeScore           = 45
	implementationScore = 50
	callerScore         = 40
	testScore           = 35

	// Worthwhile is the least score for which a packet spends bytes.
	Worthwhile = 30
	// repeatCost makes each further neighbour for one name score less, so that one name does not crowd out the others.
	repeatCost = 6
	// mostUses is how many callers, or users of a field, one name may have.
	mostUses = 6
	// inTestCost puts last what only a changed test needs.
	inTestCost = 45
	// asideCost puts what a changed sample or benchmark needs after what the product does.
	asideCost = 20
)

// The longest excerpts, in lines, and the margins around a use whose function is longer.
const (
	definitionLines = 24
	typeLines       = 14
	userLines       = 14
	testLines       = 24
	useMargin       = 3
	readBefore      = 2
	readAfter       = 5
)

// candidate is a place that may become a neighbour.
type candidate struct {
	file  *names.File
	line  int
	span  syntax.Span
	in    string
	score int
}

func ofDefinition(d names.Definition, score int) candidate {
	span, limit := names.Trimmed(d.Symbol), definitionLines
	if d.Kind == syntax.Type || d.Kind == syntax.Value {
		limit = typeLines
	}
	if span.End-d.Line > limit*4/3 {
		span.End = d.Line + limit
	}
	return candidate{d.File, d.Line, span, d.FullName(), score}
}

// ofUse shows a use's function where that is short, and otherwise the lines around it.
func (s *search) ofUse(use names.Use, score int) candidate {
	line := syntax.Span{Start: use.Line, End: use.Line}
	around, limit := use.Outline().At(use.Line), userLines
	c := candidate{use.File, use.Line, use.Lines().Around(line, useMargin), around.FullName(), score + s.closeness(use.File)}
	if use.Test {
		limit = testLines
	}
	switch body := (syntax.Span{Start: min(around.Line, use.Line), End: around.End}); {
	case use.Access == names.Import:
		c.span = line
	case around.Kind == "", around.Len() == 1:
	case body.Len() <= limit:
		c.span = body
	case use.Access == names.Read: // What is done with a value comes after it.
		c.span = syntax.Span{Start: max(use.Line-readBefore, body.Start), End: min(use.Line+readAfter, body.End)}
	default:
		c.span = syntax.Span{Start: max(min(c.span.Start, guardOf(use)), body.Start), End: min(c.span.End, body.End)}
	}
	c.score += 3 * min(s.overlap(use, c.span), 3)
	return c
}

// guardOf is the line that opens the block around a write, if that is near: when it happens says as much as what it does.
func guardOf(use names.Use) int {
	const reach = 8
	depth := syntax.Indent(use.Code().Line(use.Line))
	for line := use.Line - 1; use.Access == names.Write && line >= max(1, use.Line-reach); line-- {
		if text := use.Code().Line(line); 0 <= syntax.Indent(text) && syntax.Indent(text) < depth && strings.TrimSpace(text) != "{" {
			return line
		}
	}
	return use.Line
}

// overlap counts the other names that an excerpt shares with the edited code.
func (s *search) overlap(use names.Use, span syntax.Span) int {
	shared := map[string]bool{}
	for _, word := range lex.Words(use.Code().Text(span)) {
		if s.topic[word] && word != use.Name {
			shared[word] = true
		}
	}
	return len(shared)
}

// closeness prefers a test that is named after the file, then the file and its folder, and puts samples and borrowed code last.
func (s *search) closeness(f *names.File) int {
	switch {
	case f.Test && testedStem(f.Path) == names.Stem(s.Head.Path):
		return 8
	case f.Path == s.Head.Path:
		return 4
	case f.Folder == s.Head.Folder:
		return 2
	}
	if aside := asideOf(f); aside != "" && aside != asideOf(s.Head) {
		return -30
	}
	return 0
}

// asideOf is the part of a file's folder that marks it as a sample, a benchmark or borrowed code, or else empty.
func asideOf(f *names.File) string {
	for _, aside := range []string{"/example", "/docs/", "/bench", "/microbench", "/deps/", "/third", "/extern", "/contrib/"} {
		if strings.Contains("/"+f.Folder+"/", aside) {
			return aside
		}
	}
	return ""
}

// commonness is the cost of a name that many files use, such as a logger's: a reader knows it or can guess it.
func (s *search) commonness(name string) int {
	if name == "super" || name == "this" {
		return 0
	}
	return 7 * max(0, bits.Len(uint(len(s.Holders(name))))-4)
}

// isSeen says whether a reviewer is shown a line anyway.
func (s *search) isSeen(f *names.File, line int) bool {
	span := syntax.Span{Start: line, End: line}
	return f.Path == s.Head.Path && s.Shown.Has(span) || s.added[f.Path].Has(span)
}

// keep turns the best candidates for one name into neighbours.
func (s *search) keep(relation Relation, name string, candidates []candidate, limit int) {
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	files, functions := map[*names.File]int{}, map[string]int{}
	for i, c := range candidates { // Another file or function tells more than the same one again.
		candidates[i].score -= 3*min(files[c.file], 1) + 8*min(functions[c.in], 2)
		files[c.file]++
		functions[c.in]++
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	kept := 0
	for i, c := range candidates {
		if c.file.Generated || s.Index.File(c.file.Path) != c.file || slices.ContainsFunc(s.found, func(n Neighbor) bool {
			return n.Path == c.file.Path && n.Start <= c.line && c.line <= n.End && n.Relation == relation
		}) {
			continue
		}
		n := Neighbor{s.File.Path, relation, name, c.file.Path, c.span, c.in, c.score - repeatCost*kept, digest.Bytes(c.file.Lines().Text(c.span))}
		if kept == limit {
			s.omit(fmt.Sprintf("%d more for %s, as in %s", len(candidates)-i, name, n.Path), "limit for one name", n.Lookup())
			return
		}
		if s.Head.Test && relation != StaleUse {
			n.Score -= inTestCost
		} else if asideOf(s.Head) != "" {
			n.Score -= asideCost
		}
		s.found, kept = append(s.found, n), kept+1
	}
}
