package match

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/mask"
	"github.com/qa-orch/qa-orch/sdk/tree"
)

// A binding is the nodes that a variable stands for.
type binding struct {
	name  string
	nodes []tree.Node
}

// attempt is the state of one try at one node.
type attempt struct {
	bound []binding
	steps *int
	coverage
}

// coverage is how much of a node its pattern speaks of, which is all that a fix may change.
type coverage struct {
	// end is where the last node that a goal took ends.
	end int
	// isHead says that the pattern is only the start of its node, as a signature is.
	isHead bool
	// passed is code that the pattern has no place for, such as async, a comment or an else branch.
	passed tree.Node
}

// try undoes all that a test did, if it fails.
func (a *attempt) try(test func() bool) bool {
	bound, covered := len(a.bound), a.coverage
	held := test()
	if !held {
		a.bound, a.coverage = a.bound[:bound], covered
	}
	return held
}

func (a *attempt) lookup(name string) ([]tree.Node, bool) {
	for _, b := range a.bound {
		if b.name == name {
			return b.nodes, true
		}
	}
	return nil, false
}

// bind requires a name that is used twice to stand for the same code.
func (a *attempt) bind(name string, nodes ...tree.Node) bool {
	if name == "" {
		return true
	}
	earlier, isBound := a.lookup(name)
	if !isBound {
		a.bound = append(a.bound, binding{name, slices.Clone(nodes)})
		return true
	}
	if len(earlier) != 1 || len(nodes) != 1 {
		earlier, nodes = namedOf(earlier), namedOf(nodes)
	}
	return slices.EqualFunc(earlier, nodes, same)
}

func namedOf(nodes []tree.Node) []tree.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n tree.Node) bool { return !n.Named() })
}

// same compares code without its layout. Two masked values look alike, whatever they are.
func same(a, b tree.Node) bool {
	if a, b = unwrapped(a), unwrapped(b); !hasNamedChild(a) || !hasNamedChild(b) || hasOwnText(a) {
		return a.Text() == b.Text() && !mask.In(a.Text())
	}
	return a.Kind() == b.Kind() && slices.EqualFunc(slices.Collect(a.Children()), slices.Collect(b.Children()), same)
}

// unwrapped passes the nodes that add nothing to their only child, as an argument in PHP does.
func unwrapped(n tree.Node) tree.Node {
	for child := n.First(); child.Exists() && child.Start() == n.Start() && child.End() == n.End(); child = n.First() {
		n = child
	}
	return n
}

// hasOwnText knows the nodes whose children leave out some of their text, as the escapes of a Python string do.
func hasOwnText(n tree.Node) bool {
	return n.Kind() == "string_content" || n.Kind() == "format_specifier"
}

func hasNamedChild(n tree.Node) bool {
	for child := range n.Children() {
		if child.Named() {
			return true
		}
	}
	return false
}

func (a *attempt) unify(g *goal, n tree.Node) bool {
	for g.also != nil && g.kind != n.Kind() {
		g = g.also
	}
	switch g.form {
	case branch:
		return g.kind == n.Kind() && g.named == n.Named() && n.First().Exists() && a.unifyList(g, n.First())
	case token:
		if g.kind != n.Kind() || g.named != n.Named() || g.named && g.text != n.Text() {
			return false
		}
	default:
		if g.form == one && !n.Named() || !a.bind(g.text, n) {
			return false
		}
	}
	a.end = n.End()
	return true
}

// unifyList takes the siblings from n on, as ast-grep does: the code may have more punctuation
// before a token of the pattern, and anything after its last goal.
func (a *attempt) unifyList(parent *goal, n tree.Node) bool {
	for goals := parent.children; len(goals) > 0; {
		var matched bool
		switch g := goals[0]; {
		case !n.Exists():
			return false
		case g.form == many:
			goals, n, matched = a.unifyMany(goals, n)
		case n.IsComment() && parent.looksPastComments():
			a.passOver(n)
			n, matched = n.Next(), true
		case a.unify(g, n):
			goals, n, matched = goals[1:], n.Next(), true
		case g.form == token && !n.Named():
			a.passOver(n)
			n, matched = n.Next(), true
		}
		if !matched {
			return false
		}
	}
	for a.isHead = a.isHead || parent.isHead; n.Exists() && !parent.isHead; n = n.Next() {
		a.passOver(n)
	}
	return true
}

// looksPastComments is false among statements, where a comment may be all that a block holds, and for a pattern that has one itself.
func (g *goal) looksPastComments() bool {
	return !slices.ContainsFunc([]string{"block", "body", "statement", "clause"}, func(word string) bool { return strings.Contains(g.kind, word) }) &&
		!slices.ContainsFunc(g.children, func(c *goal) bool { return strings.HasSuffix(c.kind, "comment") })
}

// passOver notes a node that no goal took, unless it is only punctuation.
func (a *attempt) passOver(n tree.Node) {
	makesTuple := n.Kind() == "," && n.Parent().Kind() == "subscript"
	if makesTuple || isHole(n) || strings.Trim(n.Text(), ",;() \t\r\n") != "" {
		a.passed = n
	}
}

// isHole is true for the comma in [,a].
func isHole(n tree.Node) bool {
	return n.Kind() == "," && n.Previous().Exists() && (n.Previous().Kind() == "[" || n.Previous().Kind() == ",")
}

// unifyMany gives $$$ the fewest siblings after which the next goal fits, and never goes back on that.
// It returns the goals and the sibling that are left.
func (a *attempt) unifyMany(goals []*goal, n tree.Node) ([]*goal, tree.Node, bool) {
	rest := goals[1:]
	for len(rest) > 0 && rest[0].form == token && !rest[0].named {
		rest = rest[1:]
	}
	var taken []tree.Node
	for ; n.Exists(); n = n.Next() {
		if len(rest) > 0 && (rest[0].form == many && len(taken) == 1 || rest[0].form != many && a.fits(rest[0], n)) {
			break
		}
		taken, a.end = append(taken, n), n.End()
	}
	punctuation := len(goals) - 1 - len(rest)
	if len(rest) > 0 && rest[0].form == many {
		punctuation = 0
	}
	own := max(len(taken)-punctuation, 0)
	for i, n := range taken {
		isNext := i >= own && n.Kind() == goals[1+i-own].kind
		isBeyond := goals[0].field != "" && n.Field() != goals[0].field && n.Named() && !n.IsComment() // As an else is beyond a body.
		if isHole(n) || !isNext && (i >= own || isBeyond) {
			a.passOver(n)
		}
	}
	return rest, n, a.bind(goals[0].text, taken[:own]...)
}

func (a *attempt) fits(g *goal, n tree.Node) (fits bool) {
	a.try(func() bool { fits = a.unify(g, n); return false })
	return fits
}
