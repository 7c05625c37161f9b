package fix

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	yaml "github.com/goccy/go-yaml/parser"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/lex"
	"github.com/qa-orch/qa-orch/sdk/tree"
)

// flaws counts what a language's own tools would refuse. A grammar made for editors accepts more than they do.
func flaws(row *language.Language, text string, root tree.Node) (count int) {
	var err error
	switch row.Name {
	case "yaml":
		_, err = yaml.ParseBytes([]byte(text), 0)
	case "toml":
		err = toml.Unmarshal([]byte(text), new(any))
	case "json": // A file with comments may keep them, and one without may get none.
		if _, err = hujson.Parse([]byte(text)); !json.Valid([]byte(text)) {
			count++
		}
	}
	if err != nil {
		count++
	}
	if row.Offside {
		count += misindented(row.Syntax.File(text))
	}
	if root.Exists() {
		root.Walk(func(n tree.Node) bool {
			isMadeUp := n.Start() == n.End() && n.Kind() != "" && (!n.Named() || strings.HasSuffix(n.Kind(), "identifier"))
			if n.Kind() == tree.Error || isMadeUp || n.Field() == "operator" && opensComment(n) || isBareDeclaration(n) || misordered(n) ||
				isBadTarget(n, row.Name) || isIdle(n, row.Name) || isStrayJump(n, row.Name) ||
				isBadScript(n) || row.Family == "python" && isBadPython(n) || row.Family == "php" && isBadPHP(n) || row.Family == "ruby" && isBadRuby(n) {
				count++
			}
			return true
		})
	}
	return count
}

func isOneOf(n tree.Node, kinds string) bool {
	return n.Exists() && strings.Contains(" "+kinds+" ", " "+n.Kind()+" ")
}

// nearest is the innermost node of these kinds around another.
func nearest(n tree.Node, kinds string) tree.Node {
	for n = n.Parent(); n.Exists() && !isOneOf(n, kinds); {
		n = n.Parent()
	}
	return n
}

const functions = "function_definition lambda function_declaration function_expression arrow_function method_definition generator_function " +
	"generator_function_declaration func_literal method_declaration lambda_expression anonymous_function"

// isStrayJump finds a break or a continue with no loop in its function. In C a macro may be the loop.
func isStrayJump(n tree.Node, language string) bool {
	const loops = "for_statement for_in_statement enhanced_for_statement foreach_statement while_statement do_statement " +
		"labeled_statement switch_statement switch_expression expression_switch_statement type_switch_statement select_statement"
	return isOneOf(n, "break_statement continue_statement") && language != "c" && language != "cpp" && !isOneOf(nearest(n, functions+" "+loops), loops)
}

// isInSyncFunction says whether the function around a node of JavaScript or Python lacks async.
func isInSyncFunction(n tree.Node) bool {
	function := nearest(n, functions)
	return function.Exists() && !slices.ContainsFunc(slices.Collect(function.Children()), func(part tree.Node) bool { return part.Kind() == "async" })
}

// isBadRuby finds a block outside a call or beside another, and a keyword that closes nothing, which the grammar takes for a name.
func isBadRuby(n tree.Node) bool {
	if n.Kind() == "block_argument" {
		return !isOneOf(n.Parent(), "argument_list element_reference") || isOneOf(n.Parent().Next(), "block do_block")
	}
	return n.Kind() == "identifier" && slices.Contains([]string{"end", "else", "elsif", "when", "rescue", "ensure"}, n.Text()) &&
		n.Field() != "name" && !isOneOf(n.Previous(), ". &. ::")
}

// isBareDeclaration finds one that is the whole body of a branch, a loop or a label, which JavaScript and Java refuse.
func isBareDeclaration(n tree.Node) bool {
	return isOneOf(n, "lexical_declaration local_variable_declaration class_declaration") && !strings.HasPrefix(n.Field(), "init") &&
		isOneOf(n.Parent(), "if_statement else_clause while_statement do_statement for_statement for_in_statement enhanced_for_statement labeled_statement")
}

// isIdle finds an expression that Go or Java does not take for a statement.
func isIdle(n tree.Node, language string) bool {
	parent := n.Parent()
	if language != "go" && language != "java" || !n.Named() || n.IsComment() {
		return false
	} else if isOneOf(parent, "expression_statement") && isOneOf(parent.Parent(), "switch_rule") && !isOneOf(nearest(n, "switch_expression").Parent(), "block") {
		return false // It is the value of a case.
	}
	isStatement := isOneOf(parent, "expression_statement go_statement defer_statement") || isOneOf(parent, "for_statement") && (n.Field() == "init" || n.Field() == "update")
	return isStatement && !isOneOf(n.First(), "<-") &&
		!isOneOf(n, "call_expression method_invocation object_creation_expression assignment_expression update_expression switch_expression local_variable_declaration")
}

// mayFollow has the items that limit what comes later in their list, and the kinds that still may. A "name" is PHP's named argument.
var mayFollow = map[string]string{
	"keyword_argument": "keyword_argument list_splat dictionary_splat", "dictionary_splat": "keyword_argument dictionary_splat",
	"pair": "pair hash_splat_argument block_argument", "hash_splat_argument": "pair hash_splat_argument block_argument",
	"variadic_unpacking": "variadic_unpacking name", "name": "name", "hash_splat_parameter": "block_parameter",
	"block_argument": "", "forward_argument": "", "variadic_argument": "", "block_parameter": "", "rest_pattern": "",
	"dictionary_splat_pattern": "", "spread_parameter": "", "variadic_parameter": "", "variadic_parameter_declaration": "",
}

// misordered says whether a list has an item after one that it must precede, or a keyword twice.
func misordered(list tree.Node) bool {
	if !isOneOf(list, "argument_list arguments parameters parameter_list method_parameters lambda_parameters formal_parameters object_pattern array_pattern") {
		return false
	}
	var limits []tree.Node
	for item := range list.Children() {
		if !isItem(item) || item.IsComment() || isOneOf(item, "line_continuation heredoc_body") {
			continue
		}
		if isOneOf(item, "argument typed_parameter required_parameter") && (!isOneOf(item.First(), "name") || item.First().Field() == "name") {
			item = item.First()
		}
		if slices.ContainsFunc(limits, func(earlier tree.Node) bool {
			isRepeat := isOneOf(item, "keyword_argument pair name") && cmp.Or(item.First(), item).Text() == cmp.Or(earlier.First(), earlier).Text()
			return isRepeat || !isOneOf(item, mayFollow[earlier.Kind()])
		}) {
			return true
		}
		if _, isLimit := mayFollow[item.Kind()]; isLimit {
			limits = append(limits, item)
		}
	}
	return false
}

// isBadScript finds a variable as the default export, a constant with no value, a hole in a list,
// an import in a block, an await outside async, and tags that differ.
func isBadScript(n tree.Node) bool {
	switch n.Kind() {
	case "lexical_declaration", "variable_declaration":
		return isOneOf(n.Previous(), "default") && isOneOf(n.Parent(), "export_statement")
	case "variable_declarator":
		return isOneOf(n.Parent().First(), "const") && !n.Child("value").Exists() && !n.Child("type").Exists()
	case "import_statement":
		return n.Child("source").Exists() && !isOneOf(n.Parent(), "program")
	case "await_expression":
		return isInSyncFunction(n)
	case "jsx_closing_element":
		opening, closing := n.Parent().First().Child("name"), n.Child("name")
		return opening.Exists() != closing.Exists() || opening.Exists() && opening.Text() != closing.Text()
	case ",":
		previous := n.Previous()
		for previous.Exists() && previous.IsComment() {
			previous = previous.Previous()
		}
		return isOneOf(n.Parent(), "array arguments object") && isOneOf(previous, "[ ( { ,")
	}
	return false
}

func isBadPython(n tree.Node) bool {
	switch parent := n.Parent(); n.Kind() {
	case "list_splat", "dictionary_splat":
		isItem := isOneOf(parent, "list set dictionary") || isOneOf(n.Previous(), ",") || isOneOf(n.Next(), ",") || n.Field() == "subscript"
		return !isOneOf(parent, "argument_list") && !isItem
	case "return_statement", "yield":
		return !isOneOf(nearest(n, "function_definition lambda class_definition"), "function_definition lambda")
	case "assignment", "augmented_assignment": // Only plain ones form a chain, or unpack.
		isPlain := func(n tree.Node) bool { return n.Kind() == "assignment" && !n.Child("type").Exists() }
		return isOneOf(parent, "assignment augmented_assignment") && (!isPlain(n) || !isPlain(parent)) || !isPlain(n) && isOneOf(n.First(), "pattern_list list_pattern")
	case "await":
		return isInSyncFunction(n)
	case "lambda": // Its colon would start a format.
		return isOneOf(parent, "interpolation")
	case "interpolation": // Only Python 3.12 lets a field hold these.
		quote := strings.TrimLeft(parent.First().Text(), "fFrRtT")
		return strings.Contains(n.Text(), quote) || strings.Contains(n.Text(), `\`) || len(quote) == 1 && strings.Contains(n.Text(), "\n")
	case "as_pattern": // The grammar takes it for an expression.
		for isOneOf(parent, "conditional_expression boolean_operator") {
			parent = parent.Parent()
		}
		isInWith := isOneOf(parent, "parenthesized_expression tuple") && isOneOf(parent.Parent(), "with_item")
		return !isInWith && !isOneOf(parent, "with_item except_clause case_pattern")
	case "parameters", "lambda_parameters":
		return lacksDefault(n)
	}
	return false
}

// lacksDefault says whether a positional Python parameter has no default, though an earlier one has.
func lacksDefault(n tree.Node) bool {
	needsOne := false
	for parameter := range n.Children() {
		if strings.HasPrefix(parameter.Text(), "*") {
			break
		} else if needsOne && isOneOf(parameter, "identifier typed_parameter") {
			return true
		}
		needsOne = needsOne || strings.HasSuffix(parameter.Kind(), "default_parameter")
	}
	return false
}

// phpTemplates are the strings in which PHP reads variables.
const phpTemplates = "encapsed_string heredoc_body shell_command_expression"

// isBadPHP finds an operator in a string, where only a variable and its postfixes may stand.
func isBadPHP(n tree.Node) bool {
	return isOneOf(n.Parent(), phpTemplates) && isExpression(n) && !isOneOf(n, postfixes)
}

// opensComment finds the slash of a/*p, which a grammar reads as a division if no comment ends later.
func opensComment(operator tree.Node) bool {
	return strings.HasPrefix(operator.Source()[operator.Start():], "/*")
}

// misindented counts the lines that break the rules of indentation, which a grammar lets pass.
func misindented(source lex.Source) (count int) {
	code := []byte(source.Code)
	for _, literal := range source.Literals {
		copy(code[literal.Start:], strings.Repeat("s", literal.End-literal.Start))
	}
	indents, depth, last := []string{""}, 0, byte(0)
	for line := range strings.Lines(string(code) + "\nend") {
		text := strings.TrimSpace(line)
		if text == "" {
			continue
		}
		if indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]; depth <= 0 && last != '\\' {
			if top := indents[len(indents)-1]; last == ':' && len(indent) > len(top) && strings.HasPrefix(indent, top) {
				indents = append(indents, indent)
			} else if strings.IndexByte(":+-/%=&|^<>", last) >= 0 {
				count++
			}
			for len(indents[len(indents)-1]) > len(indent) {
				indents = indents[:len(indents)-1]
			}
			if indents[len(indents)-1] != indent {
				count++
			}
		}
		for _, pair := range []string{"()", "[]", "{}"} {
			depth += strings.Count(text, pair[:1]) - strings.Count(text, pair[1:])
		}
		last = text[len(text)-1]
	}
	return count
}
