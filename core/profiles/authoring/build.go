package authoring

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// Built is a module that Build wrote.
type Built struct {
	Path     string            `json:"path"`
	SHA256   string            `json:"sha256"`
	Bytes    int               `json:"bytes"`
	Profiles []catalog.Profile `json:"profiles"`
}

// Build compiles the Go project in dir, and writes the module at output, by default DIR/DIR.wasm.
// A module that could not be installed is not written.
func Build(ctx context.Context, c *catalog.Catalog, dir, output string) (Built, error) {
	if output == "" {
		name, err := folderName(dir)
		if err != nil {
			return Built{}, err
		}
		output = filepath.Join(dir, name+".wasm")
	}
	binary, err := compile(ctx, dir)
	if err != nil {
		return Built{}, err
	}
	set, release, err := c.Try(ctx, catalog.File{Name: output, Binary: binary})
	if err != nil {
		return Built{}, err
	}
	release()
	if err := os.WriteFile(output, binary, 0o644); err != nil {
		return Built{}, fault.Errorf("%w; check --output", err)
	}
	return Built{output, digest.Bytes(binary), len(binary), set.Profiles()}, nil
}

// compile gives the same bytes in any folder, for one version of Go.
func compile(ctx context.Context, dir string) ([]byte, error) {
	if sources, _ := fs.Glob(os.DirFS(dir), "*.go"); len(sources) == 0 {
		return nil, fault.Errorf("%s holds no Go files; name a profile's folder, or make one with `qa-orch profile new`", dir)
	}
	scratch, err := os.MkdirTemp("", "qa-orch-build")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	output := filepath.Join(scratch, "profile.wasm")
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid=", "-o", output, ".")
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0", "GOWORK=off")
	switch log, err := cmd.CombinedOutput(); {
	case errors.Is(err, exec.ErrNotFound):
		return nil, fault.Errorf("building a profile needs Go 1.24 or later on the PATH; install it from https://go.dev/dl")
	case err != nil:
		return nil, fault.Errorf("go build failed in %s: %w\n%s", dir, err, log)
	}
	return os.ReadFile(output)
}
