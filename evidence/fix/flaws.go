package fix

import (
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
			if n.Kind() == tree.Error || isMadeUp || n.Field() == "operator" && opensComment(n) || isBareDeclaration(n) ||
				row.Family == "python" && isBadPython(n) || row.Family == "php" && isBadPHP(n) {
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

// isBareDeclaration finds one that is the whole body of a branch, a loop or a label, which JavaScript and Java refuse.
func isBareDeclaration(n tree.Node) bool {
	return isOneOf(n, "lexical_declaration local_variable_declaration class_declaration") && !strings.HasPrefix(n.Field(), "init") &&
		isOneOf(n.Parent(), "if_statement else_clause while_statement do_statement for_statement for_in_statement enhanced_for_statement labeled_statement")
}

func isBadPython(n tree.Node) bool {
	switch parent := n.Parent(); n.Kind() {
	case "list_splat", "dictionary_splat":
		isItem := isOneOf(parent, "list set dictionary") || isOneOf(n.Previous(), ",") || isOneOf(n.Next(), ",") || n.Field() == "subscript"
		return !isOneOf(parent, "argument_list") && !isItem
	case "lambda": // Its colon would start a format.
		return isOneOf(parent, "interpolation")
	case "interpolation": // Only Python 3.12 lets a field hold these.
		quote := strings.TrimLeft(parent.First().Text(), "fFrRtT")
		return strings.Contains(n.Text(), quote) || strings.Contains(n.Text(), `\`) || len(quote) == 1 && strings.Contains(n.Text(), "\n")
	case "argument_list":
		return misordered(n)
	}
	return false
}

// misordered says whether a Python call has a keyword twice, or a plain argument after one.
func misordered(n tree.Node) bool {
	var keywords []string
	for argument := range n.Children() {
		switch {
		case argument.Kind() == "dictionary_splat":
			keywords = append(keywords, "**")
		case argument.Kind() == "keyword_argument" && !slices.Contains(keywords, argument.First().Text()):
			keywords = append(keywords, argument.First().Text())
		case argument.Kind() == "list_splat" && !slices.Contains(keywords, "**"):
		case len(keywords) > 0 && argument.Named() && !isOneOf(argument, "comment line_continuation"):
			return true
		}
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
