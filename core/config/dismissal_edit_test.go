package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestADismissalIsAddedToAnyLayout(t *testing.T) {
	added := config.Dismissal{Fingerprint: strings.Repeat("1", 64), Reason: `Für "uns": # a\b, [c] & *d`, Title: `"a": {b}`, Path: "é.go"}
	for _, text := range []string{
		"", "# kept", "---\n# kept\n", "exclude: [a] # kept", "\ufeff# kept\r\nexclude:\r\n  - a\r\n",
		"dismissed: # kept\nexclude: [a]\n", "dismissed: ~ # kept\n", "dismissed: [] # kept\n",
		"dismissed:\n# kept\n- fingerprint: old\n  reason: old\n", "\"dismissed\":\n\n    - {fingerprint: old, reason: old} # kept\n",
		"exclude: [é] # kept\ndismissed: [{fingerprint: old, reason: old}]\n", "dismissed: [ # kept\n  {fingerprint: old, reason: old},\n]\n",
		"{}", `{"exclude": ["é"], "dismissed": []}`, "{\n  \"exclude\": [\"a\"]\n}\n",
		"quarantine:\n  - tests: a\n    reason: |\n      dismissed:\n      # kept\n",
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, config.RepositoryFile)
		testkit.WriteFile(t, path, text)
		err := config.AddDismissals(dir, []config.Dismissal{added})
		after, _ := os.ReadFile(path)
		got, _ := config.ReadRepository(dir)
		same := func(part string) bool { return strings.Contains(string(after), part) == strings.Contains(text, part) }
		if err != nil || len(got.Dismissed) == 0 || got.Dismissed[0] != added || !same("# kept") || !same("old") || !same("\r\n") {
			t.Errorf("%q became %q: %v", text, after, err)
		}
	}
}
