package fix

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/tree"
)

const (
	// places are the kinds that can be written to, apart from identifiers.
	places = "constant instance_variable class_variable global_variable variable_name dynamic_variable_name shorthand_property_identifier_pattern " +
		"attribute member_expression selector_expression field_expression field_access navigation_expression member_access_expression " +
		"scoped_property_access_expression scope_resolution subscript subscript_expression index_expression array_access element_reference " +
		"composite_literal compound_literal_expression struct_expression template_function"
	// targetLists are the kinds that pass a write on to what they hold.
	targetLists = "parenthesized_expression non_null_expression expression_list tuple list tuple_expression array_expression list_literal by_ref pair " +
		"list_splat left_assignment_list destructured_left_assignment rest_assignment pattern_list as_expression type_assertion"
)

// isBadTarget finds what is written to, or has its address taken, and is no name, member, subscript or pointer's value.
func isBadTarget(n tree.Node, language string) bool {
	if !isWritten(n) || isTargetList(n) || strings.HasSuffix(n.Kind(), "identifier") || isOneOf(n.First(), "*") {
		return false
	} else if isOneOf(n, "call call_expression") { // Ruby's a.b is a call, and one in C++ may give a reference.
		return language != "cpp" && (!n.Child("receiver").Exists() || n.Child("arguments").Exists())
	}
	for link := n; language != "kotlin" && isOneOf(link, postfixes); link = link.First() {
		if isOptional(link) && !isOneOf(n.Previous(), "delete") {
			return true
		}
	}
	return !isOneOf(n, places)
}

func isTargetList(n tree.Node) bool {
	return isOneOf(n, targetLists) || strings.HasSuffix(n.Kind(), "_pattern") && n.First().Exists()
}

func isWritten(n tree.Node) bool {
	switch parent, previous := n.Parent(), n.Previous(); {
	case !n.Named() || n.IsComment() || !parent.Exists() || n.Kind() == "line_continuation":
		return false
	case isTargetList(parent):
		return n.Field() != "key" && n.Field() != "right" && !isOneOf(n.Next(), "=>") &&
			!isOneOf(previous, "as") && n.Kind() != "type_arguments" && isWritten(parent)
	case n.Field() == "left":
		return strings.Contains(parent.Kind(), "assignment") || isOneOf(parent, "for_statement for_in_statement for_in_clause range_clause short_var_declaration")
	case isOneOf(parent, "unary_expression pointer_expression"):
		return isOneOf(previous, "& delete ++ --") || isOneOf(n.Next(), "++ --")
	case parent.Kind() == "argument": // PHP's isset takes only what unset does.
		return parent.Parent().Previous().Exists() && parent.Parent().Previous().Text() == "isset"
	default:
		return isOneOf(parent, "update_expression inc_statement dec_statement delete_statement unset_statement as_pattern_target exception_variable") ||
			parent.Kind() == "reference_assignment_expression" ||
			parent.Kind() == "foreach_statement" && isOneOf(previous, "as")
	}
}

// fitsRole is false where a node's place gave it a meaning that the one in its stead would not have.
func fitsRole(is, was tree.Node) bool {
	switch {
	case !is.Exists() || !was.Exists():
		return true
	case isOneOf(was, "identifier") && slices.Contains([]string{"declarator", "pattern", "parameter"}, was.Field()):
		return !is.First().Exists() || strings.HasSuffix(is.Kind(), "_pattern")
	case isOneOf(was.Previous(), "mutable_specifier") && isOneOf(was, places+" identifier"): // Rust would lend a copy.
		return isOneOf(is, places+" identifier")
	case isOneOf(was.Next(), "annotated_lambda"): // Kotlin would call the result.
		return isOneOf(is, "call_expression navigation_expression identifier")
	}
	return !isOneOf(is, "field_expression") || is.Field() != "function" || !isOneOf(was, "call_expression") // Rust's (s.f)() is not s.f().
}
