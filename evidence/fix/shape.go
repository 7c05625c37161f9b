package fix

import (
	"slices"
	"sort"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/tree"
)

// A shape is a tree as ranges of its tokens, so that two can be compared whatever their layout.
// It has no comments and separators, which parsers hang on the node before or after as they please.
type shape struct {
	tokens, comments []tree.Node
	// groups are the nodes that have a token, parents first.
	groups []group
}

// A group is a node with its first token, and the one after its last.
type group struct {
	tree.Node
	first, end int
}

func shapeOf(root tree.Node) *shape {
	s := &shape{}
	for n := range root.Children() {
		s.add(n)
	}
	return s
}

func (s *shape) add(n tree.Node) {
	if n.IsComment() {
		s.comments = append(s.comments, n)
		return
	}
	i := len(s.groups)
	s.groups = append(s.groups, group{Node: n, first: len(s.tokens)})
	makesTuple := isOneOf(n, ",") && !n.Next().Exists() && isOneOf(n.Parent(), "expression_list pattern_list") && n.Previous() == n.Parent().First()
	if !n.First().Exists() && n.Start() < n.End() && (!isOneOf(n, ", ; \n") || makesTuple) {
		s.tokens = append(s.tokens, n)
	}
	for child := range n.Children() {
		s.add(child)
	}
	if s.groups[i].end = len(s.tokens); s.groups[i].first == len(s.tokens) {
		s.groups = s.groups[:i]
	}
}

// A piece is a range of a shape's tokens.
type piece struct {
	*shape
	first, end int
	// isTorn says that a token, a comment or a node has one end in the piece, and the other outside.
	isTorn bool
}

func (s *shape) piece(start, end int) piece {
	p := piece{shape: s}
	p.first = sort.Search(len(s.tokens), func(i int) bool { return s.tokens[i].Start() >= start })
	p.end = sort.Search(len(s.tokens), func(i int) bool { return s.tokens[i].Start() >= end })
	isCut := func(n tree.Node) bool {
		last := n.Start() + len(strings.TrimRight(n.Text(), " \t\r\n"))
		first := last - len(strings.TrimSpace(n.Text()))
		return first < start && start < last || first < end && end < last
	}
	p.isTorn = slices.ContainsFunc(s.comments, isCut) || slices.ContainsFunc(s.tokens[max(p.first-1, 0):p.end], isCut) ||
		slices.ContainsFunc(s.groups, func(g group) bool {
			return g.first < p.first && p.first < g.end && g.end < p.end || p.first < g.first && g.first < p.end && p.end < g.end
		})
	return p
}

func (p piece) holds(g group) bool { return p.first <= g.first && g.end <= p.end }

// nodes lists those that make up the piece.
func (p piece) nodes() (nodes []tree.Node) {
	next := p.first
	for _, g := range p.groups {
		if p.holds(g) && g.first == next {
			nodes, next = append(nodes, g.Node), g.end
		}
	}
	return nodes
}

// isFragment is false for one node, and for some items of a list. It is true for b < c in a < b < c.
func (p piece) isFragment() bool {
	nodes := p.nodes()
	return len(nodes) > 1 && slices.ContainsFunc(nodes, func(n tree.Node) bool { return !n.Named() || n.Field() != nodes[0].Field() && !isOneOf(n, "decorator") })
}

// own is the innermost node that has just the piece's tokens, if there is one.
func (p piece) own() (own tree.Node) {
	for _, g := range p.groups {
		if g.first == p.first && g.end == p.end {
			own = g.Node
		}
	}
	return own
}

// lists are the kinds whose items commas only set apart. Elsewhere a comma is an operator, or makes a tuple.
const lists = "arguments argument_list value_arguments array list set array_expression array_creation_expression initializer_list " +
	"array_initializer literal_value collection_literal object dictionary hash parameters formal_parameters lambda_parameters array_pattern list_pattern"

// isInList says whether a piece is some of a list's items.
func (p piece) isInList() bool {
	nodes := p.nodes()
	return len(nodes) > 0 && (isBareList(nodes[0]) || isOneOf(nodes[0].Parent(), lists) || len(nodes) > 1 && isOneOf(nodes[0].Parent(), "tuple tuple_expression"))
}

// isBareList is true for the arguments in Ruby's puts a, b.
func isBareList(n tree.Node) bool { return isOneOf(n, "argument_list") && n.First().Named() }

// isOneNode is false if the piece's text is that of several nodes, or has a comma or a comment at an end.
func (p piece) isOneNode(text string) bool {
	own := p.own()
	return own.Exists() && own.Text() == text && !isBareList(own)
}

// nesting is 1 for a token that opens brackets, and -1 for one that closes them.
func nesting(token tree.Node) int {
	if isOneOf(token, "( [ { ${ #{ %w( %i(") {
		return 1
	} else if isOneOf(token, ") ] }") {
		return -1
	}
	return 0
}

// isBracketed says whether the innermost brackets around a piece are round or square, in which no statement ends.
func (p piece) isBracketed() bool {
	depth := 0
	for _, token := range slices.Backward(p.tokens[:p.first]) {
		if depth += nesting(token); depth > 0 {
			return !strings.Contains(token.Kind(), "{")
		}
	}
	return false
}

// lineStarters are the tokens that start the later lines of a piece, outside its own brackets.
func (p piece) lineStarters() (starters []tree.Node) {
	for i, depth := p.first+1, 0; i < p.end; i++ {
		last, token := p.tokens[i-1], p.tokens[i]
		if depth += nesting(last); depth == 0 && token.Start() > last.End() && strings.Contains(token.Source()[last.End():token.Start()], "\n") {
			starters = append(starters, token)
		}
	}
	return starters
}

// hasLooseSign finds a line that Kotlin's grammar joins to the last, where the language starts a statement.
func (p piece) hasLooseSign() bool {
	return !p.isBracketed() && slices.ContainsFunc(p.lineStarters(), func(token tree.Node) bool { return token.Previous().Exists() && isOneOf(token, "+ - * ++ --") })
}

// A mark is what is compared of a group.
type mark struct {
	what       string
	first, end int
}

// inside is the tree within a piece. A lone token counts by its text, since a name has another kind in each role.
func (p piece) inside() (marks []mark) {
	for _, g := range p.groups {
		switch m := (mark{g.Kind(), g.first - p.first, g.end - p.first}); {
		case !p.holds(g):
		case strings.HasSuffix(m.what, "content") || strings.HasSuffix(m.what, "fragment"):
			marks = append(marks, mark{g.Text(), m.first, m.end})
		case !g.First().Exists():
			marks = append(marks, mark{strings.TrimSpace(g.Text()), m.first, m.end})
		case 1 < g.end-g.first && g.end-g.first < p.end-p.first && !isOneOf(g.Node, bodies+" expression_statement"):
			marks = append(marks, m)
		}
	}
	return marks
}

// outside is the tree around a piece, which counts as so many tokens.
func (p piece) outside(width int) (marks []mark) {
	shift := width - (p.end - p.first)
	for _, g := range p.groups {
		if m := (mark{g.Kind(), g.first, g.end}); !p.holds(g) {
			if g.first >= p.end {
				m.first += shift
			}
			if g.end > p.first {
				m.end += shift
			}
			marks = append(marks, m)
		}
	}
	return marks
}

// bodies are the kinds of list that may have no brackets, and whose items can move to another.
const bodies = "block block_body body_statement statement_list argument_list"

// standsFor says whether a piece is read as one, as another was.
func (p piece) standsFor(was piece) bool {
	return !p.isTorn && (!p.isFragment() || was.isFragment())
}

// replaces says whether the tree around a piece is the one that was around another.
func (p piece) replaces(was piece) bool {
	width := min(p.end-p.first, was.end-was.first, 1)
	return p.standsFor(was) && slices.Equal(p.outside(width), was.outside(width)) && fitsRole(p.own(), was.own())
}

// repeats says whether a piece has the tree that another had.
func (p piece) repeats(was piece) bool {
	own := was.own()
	isSameKind := was.end-was.first == 1 || !own.Exists() || isOneOf(own, bodies) || isOneOf(p.own(), own.Kind())
	return p.standsFor(was) && isSameKind && slices.Equal(p.inside(), was.inside())
}
