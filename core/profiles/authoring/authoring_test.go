package authoring

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// copyExample copies an example's fixtures to a new folder, and returns the example and where to build it.
func copyExample(t *testing.T, name string) (example, module string) {
	example, dir := filepath.Join(testkit.Root(), "sdk", "examples", name), t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS(filepath.Join(example, "testdata"))); err != nil {
		t.Fatal(err)
	}
	return example, filepath.Join(dir, name+".wasm")
}

func openCatalog(t *testing.T) *catalog.Catalog {
	settings := config.Defaults(t.TempDir())
	settings.CacheDir = testkit.CacheDir()
	c := catalog.New(settings)
	t.Cleanup(c.Close)
	return c
}

func testAndInstall(t *testing.T, c *catalog.Catalog, module string) {
	cases, err := Test(t.Context(), c, TestOptions{Target: module})
	if err != nil {
		t.Fatal(err)
	}
	for _, result := range cases {
		if !result.Passed {
			t.Errorf("%+v", result)
		}
	}
	file, err := catalog.Fetch(t.Context(), catalog.Address{Source: module})
	if err != nil {
		t.Fatal(err)
	}
	if profiles, err := c.Install(t.Context(), file); err != nil || profiles[0].ID+".wasm" != filepath.Base(module) {
		t.Errorf("installed %v, %v", profiles, err)
	}
}

func TestGoExamples(t *testing.T) {
	for _, name := range []string{"go_reviewer", "schema_reviewer"} {
		example, module := copyExample(t, name)
		c := openCatalog(t)
		if _, err := Build(t.Context(), c, example, module); err != nil {
			t.Fatal(err)
		}
		testAndInstall(t, c, module)
	}
}

func TestRustExample(t *testing.T) {
	example, module := copyExample(t, "unsafe_reviewer")
	rustc := exec.Command(testkit.Tool(t, "wasm-rustc"), "profile.rs", "-O", "--edition", "2021", "--crate-type", "cdylib", "--target", "wasm32-unknown-unknown", "-o", module)
	rustc.Dir = example
	if log, err := rustc.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	testAndInstall(t, openCatalog(t), module)
}

func TestAssemblyScriptExample(t *testing.T) {
	example, module := copyExample(t, "migration_reviewer")
	asc := exec.Command(testkit.Tool(t, "asc"), "profile.ts", "--outFile", module, "--optimize", "--runtime", "stub", "--use", "abort=")
	asc.Dir = example
	if log, err := asc.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	testAndInstall(t, openCatalog(t), module)
}

func TestNewTakesItsIDFromTheFolder(t *testing.T) {
	for folder, want := range map[string]string{"My Reviewer": "my_reviewer", "api-v2.1": "api-v2_1", "_2fa": "", "code_reviewer": ""} {
		dir := filepath.Join(t.TempDir(), folder)
		project, err := New(dir, "")
		_, statErr := os.Stat(dir)
		if project.ID != want || (err != nil) != (want == "") || (statErr != nil) != (want == "") {
			t.Errorf("%s: got %+v, %v; folder: %v", folder, project, err, statErr)
		}
	}
}

func TestTagsAreNewerOnlyInTheirOwnNumbering(t *testing.T) {
	tags := strings.Fields("latest 9 1200 1.9 v1.10 2.0.0-rc1 2.0.0-rc2 2.0.0-rc10 2.0.0 10.0.0 1234567 20240101 20240202 2024.01.05 2024-02-01")
	for own, want := range map[string]string{
		"2.0.0-rc1":  "9 2.0.0-rc2 2.0.0-rc10 2.0.0 10.0.0",
		"2.0.0-rc2":  "9 2.0.0-rc10 2.0.0 10.0.0",
		"1.9":        "9 v1.10 2.0.0 10.0.0",
		"9":          "1200 10.0.0",
		"20240101":   "20240202",
		"2024-01-05": "2024-02-01",
		"latest":     "",
	} {
		var got []string
		for _, tag := range tags {
			if succeeds(versionOf(tag), versionOf(own)) {
				got = append(got, tag)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("after %s come %q, want %q", own, got, want)
		}
	}
}

func TestHeadTextKeepsLineNumbers(t *testing.T) {
	file := report.File{Hunks: []report.Hunk{{NewStart: 2, Text: " two\n-gone\n+three\n"}, {NewStart: 6, Text: "+six\n"}}}
	if diff := cmp.Diff([]string{"", "two", "three", "", "", "six", ""}, strings.Split(sideText(file, '+'), "\n")); diff != "" {
		t.Error(diff)
	}
}
