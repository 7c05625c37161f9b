package authoring

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

const largestFixture = 16 << 20

// TestOptions chooses what Test runs.
type TestOptions struct {
	// Target is a Go project, which is built afresh, or a .wasm file. The fixtures are in the testdata folder there.
	Target string
	// Update makes each result the expected one.
	Update bool
}

// Case is the result of one fixture.
type Case struct {
	Fixture string `json:"fixture"`
	Passed  bool   `json:"passed"`
	// Missing and Unexpected are the lines in which the result differs from the expected one.
	Missing    []string `json:"missing,omitempty"`
	Unexpected []string `json:"unexpected,omitempty"`
	// Error is why there is no result to compare, or nothing to compare it with.
	Error string `json:"error,omitempty"`
}

// fixtureKind is a kind of input, and how a module's answer to it is put into lines.
type fixtureKind struct {
	extension, expected string
	run                 func(ctx context.Context, set *catalog.Set, path string) ([]string, error)
}

var fixtureKinds = []fixtureKind{{".diff", ".signals", checkDiff}, {"/head", ".signals", checkFolder}, {".json", ".diagnostics", validateReport}}

// Test runs a module on its fixtures, in the sandbox.
func Test(ctx context.Context, c *catalog.Catalog, options TestOptions) ([]Case, error) {
	file, dir, err := moduleAt(ctx, options.Target)
	if err != nil {
		return nil, err
	}
	set, release, err := c.Try(ctx, file)
	if err != nil {
		return nil, err
	}
	defer release()
	var cases []Case
	unclaimed, _ := fs.Glob(os.DirFS(dir), "testdata/*")
	for _, kind := range fixtureKinds {
		names, _ := fs.Glob(os.DirFS(dir), "testdata/*"+kind.extension)
		for _, name := range names {
			result := Case{Fixture: filepath.Join(dir, strings.TrimSuffix(name, "/head"))}
			if err := kind.test(ctx, set, &result, options.Update); err != nil {
				result.Error = err.Error()
			}
			cases = append(cases, result)
			unclaimed = slices.DeleteFunc(unclaimed, func(other string) bool { return other == strings.TrimSuffix(name, kind.extension)+kind.expected })
		}
	}
	const advice = "add a change as NAME.diff or as the folders NAME/base and NAME/head, or a report as NAME.json"
	for _, name := range unclaimed {
		if slices.ContainsFunc(fixtureKinds, func(kind fixtureKind) bool { return kind.expected == filepath.Ext(name) }) {
			cases = append(cases, Case{Fixture: filepath.Join(dir, name), Error: "no fixture has this name, so nothing was tested; " + advice})
		}
	}
	if len(cases) == 0 {
		return nil, fault.Errorf("%s holds no fixtures; %s", filepath.Join(dir, "testdata"), advice)
	}
	return cases, ctx.Err()
}

func moduleAt(ctx context.Context, target string) (file catalog.File, dir string, err error) {
	if info, statErr := os.Stat(target); statErr == nil && info.IsDir() {
		binary, err := compile(ctx, target)
		return catalog.File{Name: target, Binary: binary}, target, err
	}
	file, err = catalog.Fetch(ctx, catalog.Address{Source: target})
	return file, filepath.Dir(target), err
}

func (k fixtureKind) test(ctx context.Context, set *catalog.Set, result *Case, update bool) error {
	lines, err := k.run(ctx, set, result.Fixture)
	if err != nil {
		return err
	}
	var got strings.Builder
	for _, line := range lines {
		got.WriteString(line + "\n")
	}
	path := strings.TrimSuffix(result.Fixture, k.extension) + k.expected
	if update {
		if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
			return err
		}
	}
	want, err := plaintext.ReadFile(path, largestFixture)
	if errors.Is(err, fs.ErrNotExist) {
		err = fault.Errorf("%s is missing; write it, or accept this result with --update", path)
	}
	result.Missing, result.Unexpected = without(string(want), got.String()), without(got.String(), string(want))
	result.Passed = err == nil && len(result.Missing)+len(result.Unexpected) == 0
	return err
}

// without returns the lines of text that are not blank and not in other.
func without(text, other string) (lines []string) {
	others := map[string]bool{"": true}
	for line := range strings.Lines(other) {
		others[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); !others[line] {
			lines = append(lines, line)
		}
	}
	return lines
}
