package config

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// edited applies an edit, which sees whole lines that end in a line feed, and says whether the result means what is wanted.
func edited(text string, want Repository, edit func(string) string) (_ string, isSafe bool) {
	body := strings.TrimPrefix(text, "\ufeff")
	lines := strings.ReplaceAll(body, "\r\n", "\n")
	if lines != "" && !strings.HasSuffix(lines, "\n") {
		lines += "\n"
	}
	if lines = edit(lines); strings.Contains(body, "\r\n") {
		lines = strings.ReplaceAll(lines, "\n", "\r\n")
	}
	got, err := ParseRepository(RepositoryFile, []byte(lines))
	return strings.TrimSuffix(text, body) + lines, err == nil && reflect.DeepEqual(got, want)
}

// prependBlock puts lines such as "- item" first in the list under a top-level key, which may be absent or empty.
func prependBlock(text, key, items string) string {
	_, entry := findKey(text, key)
	if entry == nil {
		return text + key + ":\n" + indented(2, items)
	}
	start := offsetOf(text, entry.Key.GetToken())
	end := start + strings.IndexByte(text[start:], '\n') + 1
	if list, isList := entry.Value.(*ast.SequenceNode); isList && !list.IsFlowStyle {
		return insert(text, end, indented(list.Start.Position.Column-1, items))
	}
	emptied := regexp.MustCompile(`: *(\[ *\]|null|~)`).ReplaceAllString(text[start:end], ":")
	return text[:start] + emptied + indented(2, items) + text[end:]
}

// prependFlow is prependBlock for items on one line. It does nothing unless the list or the document is in brackets.
func prependFlow(text, key, items string) (_ string, isFlow bool) {
	top, entry := findKey(text, key)
	if entry != nil {
		if list, isList := entry.Value.(*ast.SequenceNode); isList && list.IsFlowStyle && (len(list.Values) > 0 || top.IsFlowStyle) {
			return insert(text, offsetOf(text, list.Start)+1, items+comma(len(list.Values))), true
		}
	} else if top != nil && top.IsFlowStyle {
		return insert(text, offsetOf(text, top.Start)+1, fmt.Sprintf("%q: [%s]%s", key, items, comma(len(top.Values)))), true
	}
	return text, false
}

func indented(spaces int, lines string) string {
	return plaintext.Join("", slices.Collect(strings.Lines(lines)), func(line string) string { return strings.Repeat(" ", spaces) + line })
}

// findKey returns the document's mapping, if it has one, and its entry for a key.
func findKey(text, key string) (top *ast.MappingNode, entry *ast.MappingValueNode) {
	file, err := parser.ParseBytes([]byte(text), 0)
	if err != nil {
		return nil, nil
	}
	for _, document := range file.Docs {
		if mapping, isMapping := document.Body.(*ast.MappingNode); isMapping {
			top = mapping
		}
	}
	for i := 0; top != nil && i < len(top.Values); i++ {
		if top.Values[i].Key.GetToken().Value == key {
			entry = top.Values[i]
		}
	}
	return top, entry
}

func offsetOf(text string, t *token.Token) int {
	lines := strings.SplitAfter(text, "\n")
	above := lines[:min(t.Position.Line, len(lines))-1]
	line := []rune(lines[len(above)])
	return len(strings.Join(above, "")) + len(string(line[:min(max(t.Position.Column-1, 0), len(line))]))
}

func insert(text string, at int, added string) string {
	at = min(at, len(text))
	return text[:at] + added + text[at:]
}

func comma(following int) string { return strings.Repeat(", ", min(following, 1)) }
