package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/qa-orch/qa-orch/core/schema"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

const (
	largestDocument = 1 << 20
	// largestExpansion bounds what aliases, which can nest, make of a document.
	largestExpansion = 8 * largestDocument
	deepestNesting   = 40
)

var errTooDeep = errors.New("values or aliases nest too deeply here, or a key is too long")

// parseDocument decodes YAML or JSON into a struct, strictly, and lets check add the mistakes
// that a type cannot express. It reports them all, each with its line.
func parseDocument(name string, data []byte, into any, check func(*fault.List)) error {
	text, err := plaintext.Read(bytes.NewReader(data), name, largestDocument)
	if err != nil {
		return err
	}
	if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return fault.Errorf("%s is not UTF-8 text; save it as UTF-8", name)
	}
	d := document{lines: map[jsontext.Pointer]int{}, anchors: map[string]ast.Node{}, ruleIDs: map[string]string{}}
	if err := d.parse(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))); err != nil {
		if syntax, ok := errors.AsType[yaml.Error](err); ok {
			return fault.Errorf("%s:%d: %s%s", name, syntax.GetToken().Position.Line, syntax.GetMessage(), quotingHint)
		}
		return fault.Errorf("%s:%d: %w", name, max(d.line, 1), err)
	}
	faults, _ := errors.AsType[fault.List](schema.Decode(d.json, into))
	check(&faults)
	slices.SortStableFunc(faults, func(a, b fault.Fault) int { return cmp.Compare(d.lineOf(a.Pointer), d.lineOf(b.Pointer)) })
	for i, f := range faults {
		faults[i] = fault.Fault{Message: fmt.Sprintf("%s:%d: %s%s", name, d.lineOf(f.Pointer), d.place(f.Pointer), f.Message)}
	}
	return faults.Err()
}

const quotingHint = "; this is not valid YAML or JSON (a glob or a pattern needs single quotes in YAML)"

// document turns YAML into JSON, and remembers where each value was.
type document struct {
	json    []byte
	lines   map[jsontext.Pointer]int
	anchors map[string]ast.Node
	// ruleIDs has the rule_id of each rule's index.
	ruleIDs map[string]string
	// line and size are how far the conversion has come.
	line, size int
}

func (d *document) parse(text []byte) error {
	tokens := lexer.Tokenize(string(text))
	if d.line = tooDeep(tokens); d.line > 0 {
		return errTooDeep
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		return err
	}
	var bodies []ast.Node
	for _, doc := range file.Docs {
		if doc.Body != nil && doc.Body.Type() != ast.DirectiveType {
			bodies = append(bodies, doc.Body)
		}
	}
	switch len(bodies) {
	case 0:
		d.json = []byte("{}")
		return nil
	case 1:
		value, err := d.value(bodies[0], "", 0)
		if err == nil {
			d.json, err = json.Marshal(value)
		}
		return err
	default:
		d.line = bodies[1].GetToken().Position.Line
		return errors.New("a second YAML document starts here; keep to one")
	}
}

// tooDeep returns the first line, if any, at which a value's path is far too long.
// The parser keeps that path for each value, which would take memory in the square of the file's size.
func tooDeep(tokens token.Tokens) int {
	const widest = 200
	brackets := 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType, token.MappingKeyType, token.MappingValueType:
			if t.Prev != nil && t.Type == token.MappingValueType && len(t.Prev.Value) > widest || brackets == 0 && t.Position.Column > widest {
				return t.Position.Line
			}
		}
		if brackets > deepestNesting {
			return t.Position.Line
		}
	}
	return 0
}

func (d *document) value(node ast.Node, at jsontext.Pointer, depth int) (any, error) {
	d.line = node.GetToken().Position.Line
	if d.lines[at] == 0 {
		d.lines[at] = d.line
	}
	if d.size += len(at) + len(node.GetToken().Value) + 1; d.size > largestExpansion || depth > deepestNesting {
		return nil, errTooDeep
	}
	switch node := node.(type) {
	case *ast.MappingNode:
		return d.mapping(node, at, depth)
	case *ast.SequenceNode:
		values := make([]any, len(node.Values))
		for i, item := range node.Values {
			var err error
			if values[i], err = d.value(item, at.AppendToken(strconv.Itoa(i)), depth+1); err != nil {
				return nil, err
			}
		}
		return values, nil
	case *ast.AnchorNode:
		d.anchors[node.Name.GetToken().Value] = node.Value
		return d.value(node.Value, at, depth+1)
	case *ast.AliasNode:
		if target := d.anchors[node.Value.GetToken().Value]; target != nil {
			return d.value(target, at, depth+1)
		}
		return nil, fmt.Errorf("%s names no anchor; put a glob that starts with * in quotes", node)
	case *ast.TagNode:
		return nil, fmt.Errorf("%s is a YAML tag; put a glob that starts with ! in quotes", node.Start.Value)
	case *ast.LiteralNode:
		return d.value(node.Value, at, depth)
	case *ast.NullNode:
		if isInMatch(at) || at.LastToken() == "fix" && strings.HasPrefix(string(at), "/rules/") {
			d.line = d.lines[at]
			return nil, fmt.Errorf("%shas no value; give one or remove it, and put the code null or NULL in quotes", d.place(string(at)))
		}
		return nil, nil
	}
	return d.scalar(node, at), nil
}

// scalar keeps a value as it was written, since all are text but two numbers and a profile's settings.
// YAML would make a number of 0123e4.
func (d *document) scalar(node ast.Node, at jsontext.Pointer) any {
	text := node.GetToken().Value
	if number, err := strconv.Atoi(text); err == nil && (at == "/schema_version" || at == "/guidelines/max_bytes") {
		return number
	}
	if scalar, ok := node.(ast.ScalarNode); ok && jsontext.Pointer("/settings").Contains(at) {
		var number float64
		if node.GetToken().Type == token.StringType && json.Unmarshal([]byte(text), &number) == nil { // The parser takes 1e3 for text.
			return number
		}
		return scalar.GetValue()
	}
	switch at.LastToken() {
	case "rule_id":
		d.ruleIDs[at.Parent().LastToken()] = text
	case "pattern", "regex", "fix":
		return strings.TrimSuffix(text, "\n") // A block scalar ends in one, which no line holds.
	}
	return text
}

func (d *document) mapping(node *ast.MappingNode, at jsontext.Pointer, depth int) (any, error) {
	members := map[string]any{}
	for _, member := range node.Values {
		key := member.Key.GetToken()
		place := at
		if !member.Key.IsMergeKey() {
			place = at.AppendToken(key.Value)
			d.lines[place] = key.Position.Line
		}
		value, err := d.value(member.Value, place, depth+1)
		if err != nil {
			return nil, err
		}
		merged, isMapping := value.(map[string]any)
		if !member.Key.IsMergeKey() || !isMapping {
			name, value := usualForm(place, value)
			members[name] = value
			continue
		}
		maps.Copy(merged, members)
		members = merged
	}
	return members, nil
}

// lineOf is the line of the value at pointer or, where it is missing, of what should hold it.
func (d *document) lineOf(pointer string) int {
	at := jsontext.Pointer(pointer)
	for d.lines[at] == 0 && at != "" {
		at = at.Parent()
	}
	return max(d.lines[at], 1)
}

// place says a pointer for people: "rule no-todo: paths[1]: ".
func (d *document) place(pointer string) string {
	tokens := slices.Collect(jsontext.Pointer(pointer).Tokens())
	var rule, path string
	if len(tokens) > 1 && tokens[0] == "rules" && d.ruleIDs[tokens[1]] != "" {
		rule, tokens = fmt.Sprintf("rule %.100s: ", d.ruleIDs[tokens[1]]), tokens[2:]
	}
	for _, token := range tokens {
		if _, err := strconv.Atoi(token); err == nil {
			path += "[" + token + "]"
		} else {
			path += fmt.Sprintf(".%.60s", token)
		}
	}
	if path == "" {
		return rule
	}
	return rule + strings.TrimPrefix(path, ".") + ": "
}
