package rules

import (
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/match"
	"github.com/qa-orch/qa-orch/sdk/tree"
)

// Node is a named node of a syntax tree, to be shown.
type Node struct {
	Kind  string `json:"kind"`
	Field string `json:"field,omitempty"`
	// Text is given for a node that has no named children.
	Text     string `json:"text,omitempty"`
	Children []Node `json:"children,omitempty"`
}

// Tree parses a piece of code as a rule would see it.
func Tree(spelling, code string) (Node, error) {
	row := language.Named(spelling)
	if !row.IsParsed() {
		return Node{}, fault.Errorf("%.40q is not a language that is parsed; use one of %s", spelling, strings.Join(match.Languages(), ", "))
	}
	code = opening(row.Example(), code) + code
	data, err := syntax.Compact(row.Name, "example."+spelling, code)
	if err != nil {
		return Node{}, fault.Errorf("cannot parse the code: %w", err)
	}
	return shown(tree.Read(data, code)), nil
}

func shown(n tree.Node) Node {
	node := Node{Kind: n.Kind(), Field: n.Field()}
	for child := range n.Children() {
		if child.Named() {
			node.Children = append(node.Children, shown(child))
		}
	}
	if node.Children == nil {
		node.Text = n.Text()
	}
	return node
}
