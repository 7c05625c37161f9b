package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestWithProfileKeepsAllElse(t *testing.T) {
	fill := strings.NewReplacer("NEW", strings.Repeat("a", 64), "OLD", strings.Repeat("b", 64))
	const entry, other = "- source: oci://h/a:2\n  sha256: NEW\n", "- {source: b.wasm, sha256: OLD}\n"
	indented := "  " + strings.Replace(entry, "\n", "\n  ", 1)
	for before, want := range map[string]string{
		"":                                     "profiles:\n" + indented,
		"# Ours.\nexclude: [a] # why":          "# Ours.\nexclude: [a] # why\nprofiles:\n" + indented,
		"\ufeffprofiles: [] # none\n":          "\ufeffprofiles: # none\n" + indented,
		"profiles:\n# b\n" + other:             "profiles:\n" + entry + "# b\n" + other,
		"profiles:\n\n  " + other + "rules:\n": "profiles:\n" + indented + "\n  " + other + "rules:\n",
		"profiles:\r\nexclude:\r\n- a\r\n":     "profiles:\r\n" + strings.ReplaceAll(indented, "\n", "\r\n") + "exclude:\r\n- a\r\n",
		"profiles: [{source: 'oci://h/a:1', sha256: OLD}] # ours\n": "profiles: [{source: 'oci://h/a:2', sha256: NEW}] # ours\n",
		"\"profiles\": ~\n":  "\"profiles\":\n" + indented,
		`{"exclude": ["a"]}`: "put this under profiles yourself",
	} {
		got, err := WithProfile(fill.Replace(before), RequiredProfile{"oci://h/a:2", fill.Replace("NEW")}, func(old RequiredProfile) bool { return old.Source == "oci://h/a:1" })
		if got != fill.Replace(want) && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %q and %v, want %q", before, got, err, want)
		}
	}
}
