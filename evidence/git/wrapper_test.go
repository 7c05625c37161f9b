//go:build unix

package git

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestOutputThatIsNotNeededEndsAWrappedGit(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "git"), []byte("#!/bin/sh\nyes\nexit $?\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	enough := errors.New("enough")
	err := runner{}.stream(t.Context(), nil, func(stdout *bufio.Reader) error {
		_, _ = stdout.ReadByte()
		return enough
	}, "diff-tree")
	if !errors.Is(err, enough) {
		t.Errorf("got %v", err)
	}
}
