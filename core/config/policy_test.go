package config_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestPolicyIsHostDefaultWithoutAFile(t *testing.T) {
	policy, err := config.LoadPolicy(filepath.Join(t.TempDir(), "none.json"))
	if err != nil || policy.Mode != config.HostDefault {
		t.Fatalf("got %+v, %v", policy, err)
	}
}

func TestPolicyIsSavedPrivatelyAndReadBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "policy.json")
	want := config.Policy{Mode: config.Configured, Executor: "claude", Provider: "anthropic"}
	for _, stage := range want.Stages() {
		*stage.Model, *stage.Reasoning = stage.Name+"-model", "high"
	}
	if err := want.Save(path); err != nil {
		t.Fatal(err)
	}
	if err := (config.Policy{Mode: config.Configured}).Save(path); !errors.Is(err, fault.ErrBad) {
		t.Errorf("saving a policy with no models: %v", err)
	}
	got, err := config.LoadPolicy(path)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("mode is %v", info.Mode())
	}
}

func TestPolicyAsEditorsSaveIt(t *testing.T) {
	const text = "{\r\n\"mode\": \"host_default\", \"executor\": \"codex\", \"provider\": null}\r\n"
	for name, saved := range map[string]string{
		"BOM":    "\xef\xbb\xbf" + text,
		"UTF-16": "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00",
	} {
		path := filepath.Join(t.TempDir(), "policy.json")
		testkit.WriteFile(t, path, saved)
		if policy, err := config.LoadPolicy(path); err != nil || policy.Executor != "codex" {
			t.Errorf("%s: got %+v, %v", name, policy, err)
		}
	}
}

func TestPolicyFaults(t *testing.T) {
	for text, want := range map[string]string{
		``:                 "ends too soon",
		`{"mode": "auto"}`: "use one of host_default, configured",
		`{"mode": "host_default", "executer": "codex"}`:                     `nearest known one is "executor"`,
		`{"mode": "host_default", "deep_model": "m"}`:                       "/deep_model: has no effect",
		`{"mode": "host_default", "command": ["x"]}`:                        "/command: has no effect",
		`{"mode": "host_default", "base_url": "localhost:11434"}`:           "/base_url: is not a web address",
		`{"mode": "host_default", "base_url": "http://u:hidden@localhost"}`: "/base_url: holds a user name",
		`{"mode": "configured", "provider": "openai"}`:                      "/synthesis_model: is missing",
		`{"mode": "configured", "deep_model": "--yolo"}`:                    "is not a name",
		`{"mode": "configured", "deep_model": "sk-hidden"}`:                 "looks like an API key",
	} {
		path := filepath.Join(t.TempDir(), "policy.json")
		testkit.WriteFile(t, path, text)
		_, err := config.LoadPolicy(path)
		if !errors.Is(err, fault.ErrBad) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hidden") {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
