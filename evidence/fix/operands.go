package fix

import (
	"strings"

	"github.com/qa-orch/qa-orch/sdk/tree"
)

// postfixes are the kinds, in any grammar, whose first child must bind as tightly as a name does.
const postfixes = "member_expression subscript_expression call_expression non_null_expression field_expression index_expression try_expression navigation_expression"

// phpTemplates are the strings in which PHP reads variables.
const phpTemplates = "encapsed_string heredoc_body shell_command_expression"

const casts = "as_expression satisfies_expression"

// isBareOperand finds an operand that a grammar takes without brackets, and its language does not.
func isBareOperand(family string, n tree.Node) bool {
	parent, next := n.Parent(), n.Next()
	if !n.Named() || !parent.Exists() {
		return false
	}
	isFirst := !n.Previous().Exists()
	isReceiver := isFirst && isOneOf(parent, postfixes) || n.Field() == "constructor"
	if isOneOf(parent, phpTemplates) { // Only a variable and its postfixes may stand in a string.
		return isOneOf(n, "binary_expression conditional_expression assignment_expression augmented_assignment_expression update_expression")
	}
	switch family + " " + n.Kind() {
	case "javascript arrow_function", "javascript yield_expression", "javascript assignment_expression", "javascript augmented_assignment_expression":
		return isReceiver || n.Field() == "condition" && isFirst ||
			isOneOf(parent, "binary_expression unary_expression await_expression type_assertion "+casts)
	case "javascript await_expression":
		return isOneOf(next, "**")
	case "javascript update_expression", "javascript as_expression", "javascript satisfies_expression":
		return isReceiver
	case "javascript optional_chain":
		return isChainTarget(parent)
	case "ruby argument_list": // After a method's name, a brace opens a block.
		return strings.HasPrefix(n.Text(), "{") && isOneOf(parent, "call yield")
	case "java as_expression": // Kotlin is of that family.
		return isReceiver || isOneOf(next, "!!")
	case "rust type_cast_expression": // After a type's name, < opens its arguments.
		for !n.Next().Exists() && n.Parent().Exists() {
			n = n.Parent()
		}
		return isReceiver || isFirst && isOneOf(parent, "await_expression") || isOneOf(n.Next(), "< <<") && !strings.HasSuffix(n.Text(), ">")
	case "rust range_expression":
		return isOneOf(parent, n.Kind())
	case "rust if_expression", "rust match_expression", "rust unsafe_block", "rust block": // At the start of a statement, it ends it.
		outer := parent
		for outer.Start() == n.Start() && isOneOf(outer, "binary_expression type_cast_expression range_expression") {
			outer = outer.Parent()
		}
		return outer != parent && isOneOf(outer, "expression_statement block")
	case "java instanceof_expression":
		return isOneOf(next, "+")
	case "php conditional_expression":
		return isOneOf(parent, n.Kind()) && n.Field() != "body" && (n.Child("body").Exists() || parent.Child("body").Exists())
	}
	return false
}

// isChainTarget says whether the chain that goes on from a link is constructed or assigned to.
func isChainTarget(n tree.Node) bool {
	for n.Field() == "object" {
		n = n.Parent()
	}
	return n.Field() == "constructor" || isOneOf(n.Parent(), "update_expression") ||
		n.Field() == "left" && isOneOf(n.Parent(), "assignment_expression augmented_assignment_expression")
}

// isMisread finds valid TypeScript that its grammar groups wrongly: the as of a || b as T takes only b, and so does the ! of a || b!.
func isMisread(n tree.Node) bool {
	if !n.Exists() {
		return false
	}
	switch parent := n.Parent(); {
	case isOneOf(parent, "non_null_expression"):
		return isOneOf(n, "binary_expression unary_expression await_expression type_assertion")
	case isOneOf(n, "binary_expression"):
		return isOneOf(parent, "type_assertion") || isOneOf(parent, casts) && isOneOf(n.Child("operator"), "?? || && | ^ & == != === !==")
	}
	return isOneOf(n, casts) && (isOneOf(n.Previous(), "await **") || isOneOf(n.Parent(), "type_assertion"))
}
