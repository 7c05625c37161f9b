//go:build cgo

package syntax

import (
	"errors"
	"fmt"
	"strings"

	sitter "github.com/tree-sitter/go-tree-sitter"

	"github.com/qa-orch/qa-orch/sdk/tree"
)

func compactTree(language, path, text string) (string, error) {
	g, isHeader := grammarFor(language, path), strings.HasSuffix(path, ".h")
	if g == nil {
		return "", fmt.Errorf("there is no parser for the language %.40q", language)
	}
	if isHeader {
		g = grammarFor("c", "")
	}
	data := parserInput(language, text)
	nodes, broken := g.parseWhole(data)
	if isHeader && (broken > 0 || strings.Contains(text, "namespace ") || strings.Contains(text, "class ")) { // C takes these for functions.
		if other, fewer := grammarFor("cpp", "").parseWhole(data); fewer <= broken {
			g, nodes = grammarFor("cpp", ""), other
		}
	}
	if nodes == nil {
		return "", errors.New("its syntax is too broken to parse")
	}
	if language == "kotlin" {
		liftPrefixes(g, nodes)
	}
	kinds, fields := make([]string, g.language.NodeKindCount()+1), make([]string, g.language.FieldCount()+1)
	var b tree.Builder
	depth := 0
	for _, n := range nodes {
		for ; depth > int(n.depth); depth-- {
			b.Close()
		}
		kind, field := remembered(kinds, uint16(n.kind), g.language.NodeKindForId), remembered(fields, uint16(n.field), g.language.FieldNameForId)
		if kind == ">>" && text[n.start:n.end] == "<<" { // See withShiftsTurned.
			kind = "<<"
		}
		b.Open(kind, field, bool(n.named), int(n.start), int(n.end))
		depth++
	}
	for range depth {
		b.Close()
	}
	return b.String(), nil
}

// remembered spares a call to C for each node.
func remembered(names []string, id uint16, nameOf func(uint16) string) string {
	name := &names[min(int(id), len(names)-1)] // The last kind stands for errorKind.
	if *name == "" && id > 0 {
		*name = nameOf(id)
	}
	return *name
}

// parseWhole recovers from errors, and counts the bytes in which they lie. It gives up after
// a number of steps, and not of seconds, so that every machine has the same result.
func (g *grammar) parseWhole(data []byte) (nodes node, broken int) {
	parser := sitter.NewParser()
	defer parser.Close()
	if parser.SetLanguage(g.language) != nil {
		return nil, len(data)
	}
	checks := 1000 + len(data)/10 // The parser checks in every hundred steps.
	parsed := parser.ParseWithOptions(func(offset int, _ sitter.Point) []byte {
		return data[min(offset, len(data)):min(offset+readBytes, len(data))]
	}, nil, &sitter.ParseOptions{ProgressCallback: func(sitter.ParseState) bool { checks--; return checks < 0 }})
	if parsed == nil {
		return nil, len(data)
	}
	defer parsed.Close()
	nodes = copyTree(parsed, true, new(node))
	for _, n := range nodes {
		if n.kind == errorKind {
			broken += int(n.end - n.start)
		}
	}
	return nodes, broken
}

const errorKind = 1<<16 - 1

func treeKinds(language string) (kinds []string) {
	if g := grammarFor(language, ""); g != nil {
		if kinds = []string{tree.Error}; language == "typescript" {
			kinds = treeKinds("javascript") // For the elements of .tsx.
		}
		for id := range uint16(g.language.NodeKindCount()) {
			if g.language.NodeKindIsNamed(id) && g.language.NodeKindIsVisible(id) {
				kinds = append(kinds, g.language.NodeKindForId(id))
			}
		}
	}
	return kinds
}

func treeFields(language string) (fields []string) {
	if g := grammarFor(language, ""); g != nil {
		for id := range uint16(g.language.FieldCount()) {
			fields = append(fields, g.language.FieldNameForId(id+1))
		}
	}
	return fields
}
