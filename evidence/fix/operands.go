package fix

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/tree"
)

// A grammar made for editors groups operands that its language refuses or reads another way, so a good tree is not enough.
// Code goes without brackets only where it plainly may. What the lists here lack costs a needless pair, never a missing one.

const (
	// atoms are the kinds, in any grammar, that no operator can split, apart from lone tokens and strings.
	atoms = "array list tuple array_expression tuple_expression array_creation_expression list_comprehension generator_expression macro_invocation " +
		"variable_name scoped_identifier qualified_identifier scope_resolution class_constant_access_expression char_literal character_literal " +
		"jsx_element jsx_self_closing_element"
	// postfixes are the kinds that bind as tightly as their first child does.
	postfixes = "call call_expression method_invocation function_call_expression member_call_expression scoped_call_expression generic_function " +
		"attribute member_expression selector_expression field_expression field_access navigation_expression member_access_expression " +
		"subscript subscript_expression index_expression indexing_expression array_access element_reference slice_expression " +
		"nullsafe_member_access_expression nullsafe_member_call_expression non_null_expression try_expression type_assertion_expression"
)

// ladder has the operators whose order all languages share, the loosest first.
var ladder = [...]string{1: "|| or", 2: "&& and", comparison: "== != === !== < > <= >= is in", 4: "+ -", 5: "* / %"}

// How tightly code binds. The rungs of the ladder lie between unknown and prefixed.
const (
	unknown    = 0
	comparison = 3
	prefixed   = iota + 4
	chained    // It has an optional link, which skips the rest of its chain as far as a bracket.
	atomic
)

// isPlain says whether a node is sure to be read as one with no brackets. It came from was, which may be none.
func isPlain(n, was tree.Node) bool {
	tightness := tightnessOf(n)
	if tightness == atomic || was.Exists() && formOf(n) == formOf(was) && seatOf(n) == seatOf(was) {
		return true
	}
	seat := outermost(n)
	if rung := rungOf(seat.Parent()); rung != unknown {
		return tightness > rung || tightness == rung && rung != comparison && !seat.Previous().Exists()
	}
	if tightness == chained {
		return seatOf(n) != receiver && seat.Field() != "constructor"
	}
	return tightness != unknown && (seat.Field() == "condition" || seat.Field() == "body" || isOneOf(seat.Previous(), "if case")) || isSetApart(n)
}

func tightnessOf(n tree.Node) int {
	first := n.First()
	switch {
	case !first.Exists() || isOneOf(n, atoms) || isGrouping(n) || isText(n):
		return atomic
	case !first.Next().Exists():
		return tightnessOf(first)
	case isOneOf(n, postfixes):
		tightness := tightnessOf(first)
		if tightness < chained {
			return unknown
		} else if isOptional(n) {
			return chained
		}
		return tightness
	case isOneOf(first, "! - * & not typeof") && first.Next().Exists() && tightnessOf(first.Next()) >= prefixed:
		return prefixed
	case rungOf(n) != unknown && tightnessOf(first) != unknown && tightnessOf(first.Next().Next()) != unknown:
		return rungOf(n)
	}
	return unknown
}

// isOptional is true for the postfix in a?.b.
func isOptional(n tree.Node) bool {
	link := n.First().Next()
	return link.Exists() && (strings.HasPrefix(link.Text(), "?.") || isOneOf(link, "?->"))
}

// operatorOf is the token between a node's two operands, or "".
func operatorOf(n tree.Node) string {
	if n.Exists() {
		if children := slices.Collect(n.Children()); len(children) == 3 && children[0].Named() && !children[1].Named() {
			return strings.TrimSuffix(strings.TrimPrefix(children[1].Kind(), "not "), " not")
		}
	}
	return ""
}

func rungOf(n tree.Node) int {
	operator := operatorOf(n)
	return max(unknown, slices.IndexFunc(ladder[:], func(rung string) bool { return slices.Contains(strings.Fields(rung), operator) }))
}

// formOf is the same for nodes that bind alike.
func formOf(n tree.Node) string {
	if tightnessOf(n) == chained {
		return "chain"
	}
	return n.Kind() + operatorOf(n)
}

const receiver = "receiver"

// seatOf is the same for nodes that the same things pull at.
func seatOf(n tree.Node) string {
	n = outermost(n)
	if !n.Parent().Exists() {
		return ""
	} else if isOneOf(n.Parent(), postfixes) && !n.Previous().Exists() {
		return receiver
	}
	before, after := neighboursOf(n)
	return strings.Join([]string{n.Parent().Kind(), n.Field(), before, after}, " ")
}

// neighboursOf gives the tokens on each side of a node. One is "" where a statement or the parent ends, and "_" for other code.
func neighboursOf(n tree.Node) (before, after string) {
	markOf := func(other tree.Node) string {
		if !other.Exists() {
			return ""
		} else if !other.Named() {
			return other.Kind()
		}
		// The gap starts at the last byte of the earlier one.
		gap := n.Source()[max(min(n.End(), other.End())-1, 0):max(n.Start(), other.Start())]
		if isItem(other) && strings.ContainsAny(gap, ";}\n") && !isExpression(n.Parent()) {
			return ""
		}
		return "_"
	}
	return markOf(n.Previous()), markOf(n.Next())
}

// outermost passes over the nodes that only wrap one.
func outermost(n tree.Node) tree.Node {
	for n.Parent().Exists() && !n.Previous().Exists() && !n.Next().Exists() {
		n = n.Parent()
	}
	return n
}

// isSetApart says whether a node's place takes any expression, as an argument's does.
func isSetApart(n tree.Node) bool {
	seat := outermost(n)
	before, after := neighboursOf(seat)
	isClosed := slices.Contains([]string{"", ")", "]", "}", ",", ";", "\n", "end"}, after)
	switch {
	case isOneOf(n, "named_expression"):
		return false
	case isClosed && (slices.Contains([]string{"(", "[", "${", ",", "=", ":=", "+=", "return"}, before) || isOneOf(seat.Parent(), "pair keyed_element go_statement defer_statement")):
		return true
	}
	return !opensLikeAStatement(n) && (!seat.Parent().Exists() || strings.HasSuffix(seat.Parent().Kind(), "_statement") ||
		isClosed && slices.Contains([]string{"", "{", ";", "\n", "=>", "->"}, before))
}

// opensLikeAStatement says whether an expression starts with what could be a block or a declaration.
func opensLikeAStatement(n tree.Node) bool {
	for first := n.First(); first.Exists(); first = first.First() {
		if first.Kind() == "{" || first.End() < n.End() && strings.HasSuffix(first.Text(), "}") {
			return true
		}
	}
	return isOneOf(n, "function_expression generator_function class")
}

// isExpression is true for the kinds that brackets can always go around.
func isExpression(n tree.Node) bool {
	return strings.HasSuffix(n.Kind(), "_expression") || strings.HasSuffix(n.Kind(), "_operator") ||
		isOneOf(n, "object class arrow_function lambda hash binary unary conditional")
}
