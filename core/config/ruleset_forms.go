package config

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// usualForm returns the key and the value that the member at a place stands for, where it is written in another plain way.
func usualForm(at jsontext.Pointer, value any) (key string, usual any) {
	key = at.LastToken()
	text, isText := value.(string)
	members, isMapping := value.(map[string]any)
	switch {
	case isText && (at == "/exclude" || key == "paths"):
		return key, []any{text}
	case isMapping && at == "/rules" && isWholeRuleset(members):
		return key, members["rules"]
	case isMapping && at == "/quarantine":
		entries := []any{}
		for _, tests := range slices.Sorted(maps.Keys(members)) {
			entries = append(entries, Quarantine{Tests: tests, Reason: textOf(members[tests])})
		}
		return key, entries
	case at.Parent().Parent() == "/quarantine" && slices.Contains([]string{"test", "glob", "pattern", "name", "match"}, key):
		return "tests", value
	}
	return key, value
}

func isWholeRuleset(members map[string]any) bool {
	return members["rules"] != nil && (len(members) == 1 || len(members) == 2 && members["schema_version"] == "1")
}

func textOf(value any) string {
	text, _ := value.(string)
	return text
}
