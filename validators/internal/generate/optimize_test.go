package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/qa-orch/qa-orch/wasm"
)

func TestAnOptimizedProgramPrintsWhatTheNativeOneDoes(t *testing.T) {
	want, err := exec.Command("go", "run", "./testdata/flow").Output()
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "flow.wasm")
	if err := build("./testdata/flow", path); err != nil {
		t.Fatal(err)
	}
	plain, _ := os.ReadFile(path)
	module := wasm.New(t.TempDir(), "flow", func() ([]byte, error) { return optimize(plain), nil }).Trust()
	defer module.Close()
	if got, err := module.Call(t.Context(), nil); string(got) != string(want) {
		t.Errorf("got %q and error %v, want %q", got, err, want)
	}
}
