package match

import (
	"math"
	"slices"

	"github.com/qa-orch/qa-orch/sdk/tree"
)

// Index is a file in which matches are looked for.
type Index struct {
	// Edited knows the nodes that a change has edited. A match at any other counts unless it IsOld.
	Edited func(tree.Node) bool
	IsOld  func(*Matcher, tree.Node) bool
	// Near knows those that hold or border an edit. Elsewhere only a match that looks around itself can be new.
	Near func(tree.Node) bool

	root           tree.Node
	byKind, nearby map[string][]tree.Node
}

// NewIndex counts every match in a tree.
func NewIndex(root tree.Node) *Index {
	all := func(tree.Node) bool { return true }
	return &Index{Edited: all, Near: all, root: root, byKind: map[string][]tree.Node{}, nearby: map[string][]tree.Node{}}
}

// Of lists the nodes of one kind.
func (x *Index) Of(kind string) []tree.Node {
	if _, known := x.byKind[kind]; !known {
		x.byKind[kind] = x.root.Find(kind)
	}
	return x.byKind[kind]
}

func (x *Index) near(kind string) []tree.Node {
	if _, known := x.nearby[kind]; !known {
		x.nearby[kind] = slices.DeleteFunc(slices.Clone(x.Of(kind)), func(n tree.Node) bool { return !x.Near(n) })
	}
	return x.nearby[kind]
}

// looksAround says whether anything outside a node can decide a match at it.
func (m *Matcher) looksAround() bool {
	if m == nil {
		return false
	}
	return m.inside != nil || m.follows != nil || m.precedes != nil ||
		slices.ContainsFunc(slices.Concat(m.all, m.any, []*Matcher{m.has, m.not, m.until}), (*Matcher).looksAround) ||
		slices.ContainsFunc(m.constraints, func(c constraint) bool { return c.looksAround() })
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
	var a attempt
	try := func(n tree.Node) bool {
		if a = (attempt{bound: a.bound[:0], steps: m.Steps}); a.holds(m, n) && (index.Edited(n) || !index.IsOld(m, n)) {
			if total++; total <= limit {
				found = append(found, Found{n, attempt{bound: slices.Clone(a.bound), coverage: a.coverage}})
			}
		}
		return true
	}
	kinds, candidates, isLocal := m.Kinds(), index.Of, !m.looksAround()
	if isLocal {
		candidates = index.near
	}
	if kinds == nil {
		index.root.Walk(func(n tree.Node) bool { return (!isLocal || index.Near(n)) && try(n) })
	}
	for _, kind := range kinds {
		for _, n := range candidates(kind) {
			try(n)
		}
	}
	slices.SortStableFunc(found, func(a, b Found) int { return a.Start() - b.Start() })
	return found, total
}

func (a *attempt) holds(m *Matcher, n tree.Node) bool {
	if a.steps != nil {
		*a.steps--
	}
	if a.steps != nil && *a.steps < 0 || m.kind != "" && (n.Kind() != m.kind || !n.Named()) {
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
	defer func(own coverage) { a.coverage = own }(a.coverage)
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
