package claude

import (
	"path/filepath"
	"testing"

	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestAVariableInTheSettingsKeepsItsDigits(t *testing.T) {
	dir := t.TempDir()
	testkit.WriteFile(t, filepath.Join(dir, "settings.json"),
		`{"env": {"ANTHROPIC_VERTEX_PROJECT_ID": 123456789012, "CLAUDE_CODE_USE_VERTEX": true, "CLOUD_ML_REGION": "a\"b"}}`)
	e := &Executor{env: []string{"CLAUDE_CONFIG_DIR=" + dir}}
	if err := e.readConnection(); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"ANTHROPIC_VERTEX_PROJECT_ID": "123456789012", "CLAUDE_CODE_USE_VERTEX": "true", "CLOUD_ML_REGION": `a"b`} {
		if got := e.env.Get(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}
