package lookup

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const (
	// A body is cut past firstLines, or past otherLines where it is not among the best tied.
	firstLines = 160
	otherLines = 30
	// bestLines is what the best function gets, since asking for the rest would cost a round.
	bestLines = 400
	// besideLines come on either side of a single line.
	besideLines = 3
	// typeLines is where a type is cut, for its members are listed and can be asked for.
	typeLines   = 60
	shownBodies = 8
	listBytes   = 2500
)

// markedName finds the end of a query that is another name than its word: #private, ~Destructor, empty?, save! or size=.
var markedName = lazy.Regexp(`^#.+|~\w+$|\w+[?!=]$`)

func (a *reading) definitions(ctx context.Context, target string) error {
	s, q, err := a.seek(ctx, target)
	if err != nil {
		return err
	}
	all := s.declarations(q)
	all, note := s.narrowed(q, append(all, s.attributes(q, all)...))
	ranks := s.rank(all)
	if all = append(all, s.modules(q)...); len(all) == 0 {
		return a.missing(ctx, s, q)
	}
	a.title(terminal.Count(len(all), "definition"), note)
	var others []string
	for i, d := range all {
		a.found(d.Path, d.Start, d.End, d.FullName(), string(d.Kind), d.Lines().Text(d.Span))
		limit := otherLines
		if ranks[d] == ranks[all[0]] && i < 3 {
			limit = firstLines
		}
		if i == 0 && d.Kind == syntax.Function {
			limit = bestLines
		}
		if a.Shows(report.Location{Path: d.Path, StartLine: d.Line, EndLine: d.End}) {
			continue // It is a member of a type above.
		}
		isEcho := d.Kind == syntax.Signature && i > 0 && all[0].Owner == d.Owner && d.Start == d.Line
		if i >= shownBodies || isEcho || !a.body(s, d, limit) {
			others = append(others, fmt.Sprintf("head:%s:%d-%d %s %s", d.Path, d.Start, d.End, d.Kind, d.FullName()))
		}
	}
	a.List("also defined at", others, listBytes)
	return nil
}

func (s *surroundings) declarations(q query) []names.Definition {
	name := q.name
	all := s.Definitions(name, names.Scope{})
	if names.IsOperator(name) {
		all = s.Operators(name)
	} else if all = q.spelledSo(all); len(all) == 0 {
		all = q.spelledSo(s.AllDefinitions(name))
	}
	if marked := markedName().FindString(q.written); marked != "" && !names.IsOperator(name) {
		// A mark at the end may be only the caller's, as with Rust's vec! or the size= of an attr_accessor.
		all = slices.DeleteFunc(all, func(d names.Definition) bool {
			return d.Name != marked && (d.Name != name || !strings.HasPrefix(marked, name) || d.Kind == syntax.Function && d.Language.MarkedNames)
		})
	}
	return all
}

// narrowed keeps the definitions of a query's owner, which may be a type, one that inherits the name, a package or an outer function.
func (s *surroundings) narrowed(q query, all []names.Definition) (found []names.Definition, note string) {
	owner := q.owner
	if owner == "" || len(all) == 0 {
		return all, ""
	}
	only := func(keep func(names.Definition) bool) []names.Definition {
		return slices.DeleteFunc(slices.Clone(all), func(d names.Definition) bool { return !keep(d) })
	}
	if found = only(func(d names.Definition) bool { return names.Key(d.Owner) == owner }); len(found) > 0 {
		return q.qualified(found), ""
	}
	for _, t := range s.Definitions(owner, names.Scope{}) {
		for _, base := range s.Bases(owner, t.File) {
			if found = only(func(d names.Definition) bool { return d.Owner == base }); len(found) > 0 {
				return found, "inherited from " + base
			}
		}
	}
	if found = only(func(d names.Definition) bool { return isWithin(d, owner, path.Base(d.Folder)) }); len(found) > 0 {
		if free := lists.Where(found, func(d names.Definition) bool { return d.Owner == "" }); len(free) > 0 {
			found = free // A package's own name hides its types' members.
		}
		return q.qualified(found), ""
	}
	return all, "none is a member of " + owner + ", so these are all of that name"
}

// attributes finds the members that a type does not declare but assigns, as in self.name = 1.
func (s *surroundings) attributes(q query, declared []names.Definition) (found []names.Definition) {
	for _, f := range s.Holders(q.name) {
		for _, d := range f.Attributes(q.name) {
			isDeclared := slices.ContainsFunc(declared, func(other names.Definition) bool { return other.Owner == d.Owner && other.Path == d.Path })
			if !isDeclared && q.spelled == q.name && !markedName().MatchString(q.written) {
				found = append(found, d)
			}
		}
	}
	return found
}

// modules finds Rust's modules and C++'s namespaces, which the index leaves out so that no packet pulls one in.
func (s *surroundings) modules(q query) (found []names.Definition) {
	for _, f := range s.Holders(q.name) {
		if !strings.Contains(f.Text, "mod "+q.name) && !strings.Contains(f.Text, "namespace "+q.name) {
			continue
		}
		for _, symbol := range f.Outline().Symbols {
			d := names.Definition{File: f, Symbol: symbol}
			if d.Kind == syntax.Group && d.Name == q.spelled && (q.owner == "" || q.owner == "crate" || isWithin(d, q.owner, path.Base(d.Folder))) {
				found = append(found, d)
			}
		}
	}
	return found
}

// qualified narrows by the words before the owner, as in Request::Helpers#type or shop.cart.Item.total. One that fits none is passed over.
func (q query) qualified(found []names.Definition) []names.Definition {
	for _, word := range slices.Backward(q.outer) {
		fits := func(d names.Definition) bool { return isWithin(d, word, strings.Split(d.Folder, "/")...) }
		if slices.ContainsFunc(found, fits) {
			// A body in C++ may stand outside its class and namespace.
			found = slices.DeleteFunc(found, func(d names.Definition) bool {
				return !fits(d) && (d.Language.Family != "c" || d.Kind != syntax.Function)
			})
		}
	}
	return found
}

// isWithin says whether a word names a definition's module, one of these folders, or a declaration around it.
func isWithin(d names.Definition, word string, folders ...string) bool {
	return d.Module == word || slices.Contains(folders, word) ||
		slices.ContainsFunc(slices.Collect(d.Outline().Around(d.Line)), func(outer syntax.Symbol) bool { return outer.Name == word })
}

// spelledSo drops the definitions whose names only share a word with the query's. PHP's $name is its name.
func (q query) spelledSo(all []names.Definition) []names.Definition {
	return slices.DeleteFunc(all, func(d names.Definition) bool {
		own := names.Spelling(d.Name)
		isCut := strings.Count(d.Name, "`") == 1 && strings.HasPrefix(q.spelled, own)
		return (q.spelled != q.name || strings.ContainsAny(d.Name, "$`")) && own != q.spelled && !isCut && (d.Language.Family != "php" || "$"+own != q.spelled)
	})
}

// rank sorts definitions: those that changed lines mean, then bodies before signatures, and then the nearest.
func (s *surroundings) rank(all []names.Definition) map[names.Definition]int {
	ranks, nearness := make(map[names.Definition]int, len(all)), s.nearness()
	for _, d := range all {
		tie := names.Untied
		for _, use := range s.used[names.Key(d.Name)] {
			tie = max(tie, s.Tie(use, d, all))
		}
		if ranks[d] = 10_000*int(tie) + nearness(d.File); d.Kind == syntax.Signature {
			ranks[d] -= 25_000
		}
	}
	slices.SortStableFunc(all, func(a, b names.Definition) int { return cmp.Compare(ranks[b], ranks[a]) })
	return ranks
}

// body shows a definition, or of a long one its start and the lines that share names with the change.
func (a *reading) body(s *surroundings, d names.Definition, limit int) bool {
	what, span := string(d.Kind)+" "+d.FullName(), names.Trimmed(d.Symbol)
	if d.Kind == syntax.Type && span.Len() > limit {
		limit = min(limit, typeLines)
	}
	if d.Line == d.End && limit > otherLines {
		span = paragraphOf(d, span)
	}
	for ; limit >= 2; limit = limit * 3 / 4 {
		if span.Len() <= limit {
			if a.Source(report.Head, d.Path, d.Lines(), syntax.Spans{span}, what) {
				return true
			}
			continue
		}
		spans := s.cut(d, span, limit)
		if a.Source(report.Head, d.Path, d.Lines(), spans, what, fmt.Sprintf("cut from head:%s:%d-%d", d.Path, d.Start, d.End)) {
			if d.Kind == syntax.Type && limit == typeLines {
				a.List("the other members of "+d.Name, outlineOf(d.File, syntax.Span{Start: spans[0].End + 1, End: d.End}), min(listBytes, a.Left/3))
			}
			return true
		}
	}
	return false
}

// paragraphOf adds the few lines that touch a one-line declaration at its own depth, without which it seldom tells much.
func paragraphOf(d names.Definition, span syntax.Span) syntax.Span {
	most := d.Lines().Around(span, besideLines)
	isPeer := func(number int) bool {
		line := d.Lines().Line(number)
		return !syntax.IsFiller(line) && syntax.Indent(line) == syntax.Indent(d.Lines().Line(d.Line))
	}
	for span.Start > most.Start && isPeer(span.Start-1) {
		span.Start--
	}
	for span.End < most.End && isPeer(span.End+1) {
		span.End++
	}
	return span
}

// cut chooses about limit lines of a body: its start, its edits, the lines that share names with the change, and then what lies around all those.
func (s *surroundings) cut(d names.Definition, body syntax.Span, limit int) syntax.Spans {
	spans := syntax.Spans{{Start: body.Start, End: min(d.Line+min(limit, firstLines)/2, body.End)}}
	if d.Kind == syntax.Type {
		return spans
	}
	for _, hunk := range s.hunks[d.Path] {
		if more := slices.Clone(spans).Add(hunk); body.Contains(hunk) && linesIn(more) <= limit*3/4 {
			spans = more
		}
	}
	spans = d.Echoes(spans, body, s.words, besideLines, limit-linesIn(spans))
	for {
		var wider syntax.Spans
		for _, span := range spans {
			wider = wider.Add(syntax.Span{Start: max(span.Start-1, body.Start), End: min(span.End+1, body.End)})
		}
		if linesIn(wider) > limit || slices.Equal(wider, spans) {
			return spans
		}
		spans = wider
	}
}

func linesIn(spans syntax.Spans) (count int) {
	for _, span := range spans {
		count += span.Len()
	}
	return count
}

// missing shows where a name with no declaration is set or imported, or else names like it.
func (a *reading) missing(ctx context.Context, s *surroundings, q query) error {
	var found usage
	if !names.IsOperator(q.name) && !q.isPhrase() {
		found = s.uses(q)
	}
	others, err := s.mentions(ctx, q, found.lines)
	switch {
	case err != nil:
		return err
	case len(found.tied) > 0:
		a.title("no definition: it may be a library's, a variable, or made at run time", "it has "+terminal.Count(len(found.tied), "use"), others.note(), others.searched)
		a.excerpts(found.tied, shownUses/4)
	case len(others.unread) > 0:
		a.title("no definition in the languages that are read", others.note(), others.searched)
	case len(others.lines) > 0, names.IsOperator(q.name), q.isPhrase():
		a.title("no definition in code", others.note(), others.searched)
	default: // Nothing is shown, so there is nothing to cite.
		a.Title("", a.ref, "no definition, and no use either", others.searched, suggest(s, q.spelled))
	}
	a.listMentions(others)
	return nil
}

func suggest(s *surroundings, name string) string {
	if nearest := s.NearestNames(name, 5); len(nearest) > 0 {
		return "the nearest names are " + strings.Join(nearest, ", ")
	}
	return ""
}
