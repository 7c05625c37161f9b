package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"github.com/natefinch/atomic"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// AddDismissals puts dismissals first in the list of a folder's settings. It only inserts text, so comments and layout stay.
func AddDismissals(dir string, added []Dismissal) error {
	if len(added) == 0 {
		return nil
	}
	path := filepath.Join(dir, RepositoryFile)
	info, err := os.Lstat(path)
	var data []byte
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return os.WriteFile(path, []byte(withDismissals("", added)), 0o666)
	case err == nil && !info.Mode().IsRegular():
		return fault.Errorf("%s is no plain file, and a review follows no link; make it one", path)
	case err == nil:
		data, err = plaintext.ReadFile(path, largestDocument)
	}
	if err != nil {
		return err
	}
	want, err := ParseRepository(RepositoryFile, data)
	if err != nil {
		return err
	}
	want.Dismissed = slices.Concat(added, want.Dismissed)
	text := withDismissals(strings.ReplaceAll(string(data), "\r\n", "\n"), added)
	if got, err := ParseRepository(RepositoryFile, []byte(text)); err != nil || !reflect.DeepEqual(got, want) {
		return fault.Errorf("the layout of %s allows no safe edit; add this by hand:\n%s", path, withDismissals("", added))
	}
	if strings.Contains(string(data), "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return atomic.WriteFile(path, strings.NewReader(text))
}

func withDismissals(text string, added []Dismissal) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	block := func(indent int) (items string) {
		for _, d := range added {
			items += fmt.Sprintf("%*s- fingerprint: %q\n%[1]*s  reason: %[4]q\n", indent, "", d.Fingerprint, d.Reason)
		}
		return items
	}
	flow := make([]string, len(added))
	for i, d := range added {
		flow[i] = fmt.Sprintf(`{"fingerprint": %q, "reason": %q}`, d.Fingerprint, d.Reason)
	}
	top, entry := findKey(text, "dismissed")
	switch {
	case entry == nil && top != nil && top.IsFlowStyle:
		return insert(text, offsetOf(text, top.Start)+1, `"dismissed": [`+strings.Join(flow, ", ")+"]"+comma(len(top.Values)))
	case entry == nil:
		return text + "dismissed:\n" + block(2)
	}
	key := offsetOf(text, entry.Key.GetToken())
	lineEnd := key + strings.IndexByte(text[key:], '\n') + 1
	list, isList := entry.Value.(*ast.SequenceNode)
	switch {
	case isList && !list.IsFlowStyle:
		return insert(text, lineEnd, block(list.Start.Position.Column-1))
	case isList && (len(list.Values) > 0 || top.IsFlowStyle):
		return insert(text, offsetOf(text, list.Start)+1, strings.Join(flow, ", ")+comma(len(list.Values)))
	}
	emptied := strings.NewReplacer(": []", ":", ": null", ":", ": ~", ":").Replace(text[key:lineEnd])
	return text[:key] + emptied + block(2) + text[lineEnd:]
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
