// Package testkit holds what the project's tests share: git repositories, golden files,
// the built program, and the extra tools and data that some suites need.
package testkit

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/gofrs/flock"
	"github.com/google/go-cmp/cmp"
)

// Update is set by go test -update, which rewrites golden files.
var Update = flag.Bool("update", false, "rewrite golden files")

// Root is the checkout's top folder.
func Root() string { return root }

// root is found before any test changes its folder, and without source paths, which -trimpath removes.
var root = func() string {
	start, _ := os.Getwd()
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "testdata", "testkit")); err == nil {
			return dir
		}
	}
	return start // Outside the checkout, nothing is written above the test's own folder.
}()

// Golden compares got with the file at path.
func Golden(t testing.TB, path, got string) {
	t.Helper()
	if *Update {
		WriteFile(t, path, got)
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("%v; run the test with -update", err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs (-want +got); run the test with -update if that is meant:\n%s", path, diff)
	}
}

// WriteFile writes text at path, making its folders.
func WriteFile(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// Tool is the path of a program that .ci/run installs under QA_ORCH_TOOLS.
// Without that variable the test is skipped; with it, a missing program fails the test.
func Tool(t testing.TB, name string) string {
	t.Helper()
	tools := os.Getenv("QA_ORCH_TOOLS")
	if tools == "" {
		t.Skipf("needs %s, which .ci/run installs", name)
	}
	path := filepath.Join(tools, "bin", name)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v; .ci/run installs it", err)
	}
	return path
}

// Shared is the path of third-party data kept beside the checkout. The test is skipped where it is absent.
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("needs the public data set %s, which is not part of the project", name)
	}
	return path
}

// CacheDir is a compile cache that all tests share, so that a module is compiled once.
func CacheDir() string { return filepath.Join(scratchDir(), "cache") }

// Env gives a process an empty data folder of its own and the shared compile cache.
func Env(t testing.TB) []string {
	return []string{"QA_ORCHESTRATOR_DATA_DIR=" + t.TempDir(), "QA_ORCHESTRATOR_CACHE_DIR=" + CacheDir()}
}

// Binary is the path of qa-orch, built from this checkout.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

var build = sync.OnceValues(func() (string, error) {
	if err := os.MkdirAll(scratchDir(), 0o700); err != nil {
		return "", err
	}
	path := filepath.Join(scratchDir(), "qa-orch")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	// Packages are tested side by side: the first builds, and the rest find the file up to date.
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	cmd := exec.Command("go", "build", "-o", path, "./cmd/qa-orch")
	cmd.Dir = Root()
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building qa-orch: %w\n%s", err, output)
	}
	return path, nil
})

func scratchDir() string { return filepath.Join(Root(), ".scratch") }

// OnPath puts the tools, and none of the others, at the front of the test's PATH.
func OnPath(t testing.TB, names ...string) {
	t.Helper()
	folder := t.TempDir()
	for _, name := range names {
		if err := os.Symlink(Tool(t, name), filepath.Join(folder, name)); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", folder+string(filepath.ListSeparator)+os.Getenv("PATH"))
}
