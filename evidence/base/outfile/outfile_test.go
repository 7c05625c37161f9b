//go:build unix

package outfile

import (
	"cmp"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestOnlyAPlainFileIsReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := cmp.Or(os.WriteFile("old", nil, 0o600), os.Symlink("old", "link"), os.Symlink("gone", "dangling"),
		syscall.Mkfifo("pipe", 0o600), os.Symlink("pipe", "to-pipe"), os.Mkdir("folder", 0o700)); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]struct {
		kind    fs.FileMode
		written string
	}{
		"new": {0, "new"}, "link": {fs.ModeSymlink, "old"}, "dangling": {fs.ModeSymlink, ""},
		"pipe": {fs.ModeNamedPipe, ""}, "to-pipe": {fs.ModeSymlink, ""}, "folder": {fs.ModeDir, ""},
	} {
		if err := Replace(path, strings.NewReader(path)); (err == nil) != (want.written != "") {
			t.Errorf("%s: the error is %v", path, err)
		}
		if info, err := os.Lstat(path); err != nil || info.Mode().Type() != want.kind {
			t.Errorf("%s is no longer of its kind (%v)", path, err)
		}
		if got, _ := os.ReadFile(want.written); want.written != "" && string(got) != path {
			t.Errorf("%s holds %q", want.written, got)
		}
	}
}
