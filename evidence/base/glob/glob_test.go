package glob_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/glob"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestASetAgreesWithGit(t *testing.T) {
	paths := []string{"a.go", "b.md", "docs/a.go", "docs/x/b.md", "src/docs", "src/a.go", "src/x/docs/c.md", "{{name}}/a.go", "#x", "!y"}
	repo := testkit.NewRepo(t)
	for _, path := range paths {
		repo.Write(testkit.Files{path: ""})
	}
	pattern := rapid.SampledFrom([]string{"*.go", "!*.go", "/a.go", "docs", "docs/", "/docs/", "!docs/", "docs/**", "docs/*", "**/docs", "**/x/**",
		"src/**/c.md", "!docs/a.go", "!docs/x/b.md", "[ab].*", "[!a].md", "?.md ", "*", "!*/", "**", "#x", `\#x`, `\!y`, "{{name}}/", ""})
	for seed := range 150 {
		patterns := rapid.SliceOfN(pattern, 1, 3).Example(seed)
		repo.Write(testkit.Files{".git/info/exclude": strings.Join(patterns, "\n")})
		ignored := strings.Split(repo.Git("ls-files", "--others", "--ignored", "--exclude-standard"), "\n")
		set, err := glob.Compile(patterns)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range paths {
			if want := slices.Contains(ignored, path); set.Match(path) != want {
				t.Errorf("%q on %s: git says %v", patterns, path, want)
			}
		}
	}
}

func TestAlternatives(t *testing.T) {
	set, err := glob.Compile([]string{"*.{ts,tsx}"})
	if err != nil || !set.Match("web/a.tsx") || set.Match("web/a.js") {
		t.Errorf("*.{ts,tsx} is not a choice of two extensions: %v", err)
	}
}

func TestAMalformedGlobIsBadInput(t *testing.T) {
	for _, pattern := range []string{"[a", "!", "/", "{a,b"} {
		if _, err := glob.Compile([]string{pattern}); !errors.Is(err, fault.ErrBad) {
			t.Errorf("%q gives %v", pattern, err)
		}
	}
}
