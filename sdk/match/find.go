package match

import (
	"cmp"
	"math"
	"slices"

	"github.com/qa-orch/qa-orch/sdk/tree"
)

// Index holds the nodes at which matches are looked for.
type Index struct {
	root   tree.Node
	keep   func(tree.Node) bool
	byKind map[string][]tree.Node
	wide   *Index
	counts func(*Matcher, tree.Node) bool
}

// NewIndex has the nodes that keep accepts, or all if it is nil. It looks no further into one that keep refuses.
func NewIndex(root tree.Node, keep func(tree.Node) bool) *Index {
	return &Index{root: root, keep: keep, byKind: map[string][]tree.Node{}}
}

// Widen has matches looked for at all nodes that keep accepts, which include the index's own. A match at any other needs counts to agree.
func (x *Index) Widen(keep func(tree.Node) bool, counts func(*Matcher, tree.Node) bool) {
	x.wide = NewIndex(x.root, keep)
	x.wide.counts = func(m *Matcher, n tree.Node) bool { return x.keep(n) || counts(m, n) }
}

func (x *Index) each(visit func(tree.Node)) {
	x.root.Walk(func(n tree.Node) bool {
		kept := x.keep == nil || x.keep(n)
		if kept {
			visit(n)
		}
		return kept
	})
}

// Of lists the index's nodes of one kind.
func (x *Index) Of(kind string) []tree.Node {
	nodes, known := x.byKind[kind]
	if !known && x.keep == nil {
		nodes = x.root.Find(kind)
	} else if !known {
		x.each(func(n tree.Node) {
			if n.Kind() == kind {
				nodes = append(nodes, n)
			}
		})
	}
	x.byKind[kind] = nodes
	return nodes
}

// Found is a match.
type Found struct {
	tree.Node
	attempt attempt
}

// Find returns the matches, nested ones too, in source order.
func (m *Matcher) Find(index *Index) []Found {
	found, _ := m.FindSome(index, math.MaxInt)
	return found
}

// FindSome is Find for at most limit matches. It also counts them all.
func (m *Matcher) FindSome(index *Index, limit int) (found []Found, total int) {
	index = cmp.Or(index.wide, index)
	var a attempt
	try := func(n tree.Node) {
		if a.bound, a.end = a.bound[:0], n.End(); a.holds(m, n) && (index.counts == nil || index.counts(m, n)) {
			if total++; total <= limit {
				found = append(found, Found{n, attempt{slices.Clone(a.bound), a.end}})
			}
		}
	}
	kinds := m.Kinds()
	if kinds == nil {
		index.each(try)
	}
	for _, kind := range kinds {
		for _, n := range index.Of(kind) {
			try(n)
		}
	}
	slices.SortStableFunc(found, func(a, b Found) int { return a.Start() - b.Start() })
	return found, total
}

func (a *attempt) holds(m *Matcher, n tree.Node) bool {
	if m.kind != "" && (n.Kind() != m.kind || !n.Named()) {
		return false
	}
	return a.try(func() bool { return a.holdsItself(m, n) && a.holdsAround(m, n) })
}

func (a *attempt) holdsItself(m *Matcher, n tree.Node) bool {
	return (m.pattern == nil || a.unify(m.pattern, n)) &&
		(m.regex == nil || m.regex.MatchString(n.Text())) &&
		!slices.ContainsFunc(m.all, func(part *Matcher) bool { return !a.holds(part, n) }) &&
		(len(m.any) == 0 || slices.ContainsFunc(m.any, func(choice *Matcher) bool { return a.holds(choice, n) }))
}

func (a *attempt) holdsAround(m *Matcher, n tree.Node) bool {
	defer func(end int) { a.end = end }(a.end)
	return (m.inside == nil || a.along(m.inside, n, tree.Node.Parent)) &&
		(m.has == nil || a.below(m.has, n)) &&
		(m.follows == nil || a.along(m.follows, n, tree.Node.Previous)) &&
		(m.precedes == nil || a.along(m.precedes, n, tree.Node.Next)) &&
		(m.not == nil || !a.probe(m.not, n)) &&
		!slices.ContainsFunc(m.constraints, a.breaks)
}

// probe is holds, but binds nothing.
func (a *attempt) probe(m *Matcher, n tree.Node) (held bool) {
	a.try(func() bool { held = a.holds(m, n); return false })
	return held
}

func (a *attempt) breaks(c constraint) bool {
	nodes, _ := a.lookup(c.name)
	if len(nodes) > 1 {
		nodes = namedOf(nodes)
	}
	return slices.ContainsFunc(nodes, func(n tree.Node) bool { return !a.holds(c.Matcher, n) })
}

// stops says whether the search for m goes no further than n.
func (a *attempt) stops(m *Matcher, n tree.Node) bool {
	return m.adjacent || m.until != nil && a.probe(m.until, n)
}

// along looks for m among the nodes that step leads to.
func (a *attempt) along(m *Matcher, from tree.Node, step func(tree.Node) tree.Node) bool {
	for n := step(from); n.Exists(); from, n = n, step(n) {
		if (m.field == "" || from.Field() == m.field) && a.holds(m, n) {
			return true
		}
		if a.stops(m, n) {
			break
		}
	}
	return false
}

func (a *attempt) below(m *Matcher, parent tree.Node) (held bool) {
	for child := parent.First(); child.Exists() && !held; child = child.Next() {
		if m.field == "" || child.Field() == m.field {
			child.Walk(func(n tree.Node) bool {
				held = held || a.holds(m, n)
				return !held && !a.stops(m, n)
			})
		}
	}
	return held
}

// Var is the code that a variable stands for, such as Var("SQL") for $SQL.
func (f Found) Var(name string) string {
	nodes, _ := f.attempt.lookup(name)
	if len(nodes) == 0 {
		return ""
	}
	return f.Source()[nodes[0].Start():nodes[len(nodes)-1].End()]
}
