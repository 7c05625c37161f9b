package proof

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/proof/internal/sandbox"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

func (l *Lab) goTest(test review.ProofTest) (*testRunner, error) {
	function, _, _ := strings.Cut(test.Test, "/")
	if !regexp.MustCompile(`\bfunc\s+` + regexp.QuoteMeta(function) + `\s*\(`).MatchString(test.Content) {
		return nil, fault.List{{Pointer: "/test", Message: fmt.Sprintf("%s has no function %.100s", test.Path, function)}}
	}
	module := l.nearest(path.Dir(test.Path), "go.mod")
	packages := func(files []string) []string {
		folders := below(module, slices.Compact(slices.Sorted(slices.Values(lists.Map(files, path.Dir))))...)
		if folders == nil {
			return nil
		}
		return append(buildTags(test.Content), folders...)
	}
	return &testRunner{
		Runner: testreport.GoTest, lab: l, dir: module, equip: l.goToolchain, suite: packages,
		one:   append(packages([]string{test.Path}), "-run=^"+regexp.QuoteMeta(function)+"$"),
		takes: func(file string) bool { return strings.HasSuffix(file, "_test.go") },
	}, nil
}

// buildTags is the option that a file needs where it asks for tags, as the tests that it imitates may.
func buildTags(source string) []string {
	found := regexp.MustCompile(`(?m)^//go:build ([\w.! &]+)\r?$`).FindStringSubmatch(source)
	if found == nil {
		return nil
	}
	tags := slices.DeleteFunc(strings.Fields(strings.ReplaceAll(found[1], "&", " ")), func(tag string) bool { return tag[0] == '!' })
	return []string{"-tags=" + strings.Join(tags, ",")}
}

func (l *Lab) goToolchain(ctx context.Context) (toolchain, error) {
	return l.goTools.Get(func() (toolchain, error) {
		t := toolchain{program: []string{"go", "test"}, env: []string{"GOCACHE=" + cacheDir + "/go", "GOPROXY=off", "GOFLAGS=-buildvcs=false -vet=off"}}
		// In a folder with no go.mod, the go command neither reads the repository nor fetches another version of itself.
		cmd := exec.CommandContext(ctx, "go", "env", "GOROOT", "GOMODCACHE")
		cmd.Dir, cmd.Env = "/", append(os.Environ(), "GOTOOLCHAIN=local")
		output, err := cmd.Output()
		if err != nil && !l.sandbox.Isolated() {
			return t, fmt.Errorf("go is not on the PATH, or does not run: %w", err)
		}
		if root, modules, found := strings.Cut(strings.TrimSpace(string(output)), "\n"); found {
			t.show(root, true)
			t.show(modules, false)
			// The clones of private modules may have a password in their addresses.
			t.mounts = append(t.mounts, sandbox.Mount{Inside: filepath.Join(modules, "cache", "vcs")})
			t.env, t.bin = append(t.env, "GOMODCACHE="+modules), []string{filepath.Join(root, "bin")}
		}
		return t, nil
	})
}
