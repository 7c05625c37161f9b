package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// usualForm returns the key and the value that the member at a place stands for, where it is written in another plain way.
func usualForm(at jsontext.Pointer, value any) (key string, usual any) {
	key = at.LastToken()
	text, isText := value.(string)
	members, isMapping := value.(map[string]any)
	switch {
	case jsontext.Pointer("/settings").Contains(at):
	case isText && (at == "/exclude" || isRule(at.Parent()) && (key == "paths" || key == "language") || at.Parent().LastToken() == "examples"):
		return key, []any{text}
	case isInMatch(at):
		return usualMatch(at, value)
	case isMapping && at == "/rules" && isWholeRuleset(members):
		return key, members["rules"]
	case isMapping && at == "/quarantine":
		entries := []any{}
		for _, tests := range slices.Sorted(maps.Keys(members)) {
			reason, _ := members[tests].(string)
			entries = append(entries, Quarantine{Tests: tests, Reason: reason})
		}
		return key, entries
	case at.Parent().Parent() == "/quarantine" && slices.Contains([]string{"test", "glob", "pattern", "name", "match"}, key):
		return "tests", value
	}
	return key, value
}

func isRule(at jsontext.Pointer) bool { return at.Parent().LastToken() == "rules" }

func isInMatch(at jsontext.Pointer) bool {
	return strings.HasPrefix(string(at), "/rules/") && strings.Contains(string(at)+"/", "/match/")
}

// usualMatch takes a text for a pattern, and reads ast-grep's forms of pattern and stopBy.
func usualMatch(at jsontext.Pointer, value any) (key string, usual any) {
	key = at.LastToken()
	asMatch := func(value any) any {
		switch value := value.(type) {
		case string:
			return map[string]any{"pattern": value}
		case map[string]any:
			if inner, hasContext := value["pattern"].(map[string]any); hasContext && inner["context"] != nil {
				value["pattern"] = inner["context"]
				delete(inner, "context")
				maps.Copy(value, inner)
			}
		}
		return value
	}
	items, isList := value.([]any)
	switch _, isMapping := value.(map[string]any); {
	case key == "stopBy" && isMapping:
		return "until", asMatch(value)
	case isList && (key == "all" || key == "any"):
		for i := range items {
			items[i] = asMatch(items[i])
		}
	case at.Parent().LastToken() == "constraints", slices.Contains([]string{"match", "inside", "has", "follows", "precedes", "not"}, key):
		return key, asMatch(value)
	}
	return key, value
}

func isWholeRuleset(members map[string]any) bool {
	return members["rules"] != nil && (len(members) == 1 || len(members) == 2 && members["schema_version"] == "1")
}
