package proof

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/qa-orch/qa-orch/core/proof/internal/sandbox"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// cacheDir is where a run finds the build cache, which only proofs of this repository share.
const cacheDir = "/cache"

// workspace is a throw-away copy of a commit. Inside the sandbox it stands where the user's work tree does,
// so whatever leads there, such as an editable install or a link to a sibling package, leads to the copy.
type workspace struct {
	commits *evidence.Range
	// checkout is the user's work tree, or a name for the copy where there is none.
	checkout       string
	scratch, cache string
	// copy is only ever written through this root, as the code that ran in it may have left links.
	copy *os.Root
	// files are those of the commit that the copy holds.
	files []string
	// hidden are the user's folders that no run may see. included are the untracked paths that each may.
	hidden, included []string
	// unstored are the changed files that a snapshot of uncommitted work does not keep.
	unstored []string
}

func newWorkspace(commits *evidence.Range, workTree, cache string) (w *workspace, err error) {
	w = &workspace{commits: commits, checkout: cmp.Or(workTree, "/repository"), cache: cache}
	if w.scratch, err = os.MkdirTemp("", "qa-orch-proof-"); err != nil {
		return nil, err
	}
	if err = errors.Join(os.MkdirAll(cache, 0o700), os.Mkdir(w.own("copy"), 0o700)); err == nil {
		w.copy, err = os.OpenRoot(w.own("copy"))
	}
	return w, err
}

func (w *workspace) own(name string) string { return filepath.Join(w.scratch, name) }

// inside is where a path of the repository stands, in the work tree and in the sandbox.
func (w *workspace) inside(name string) string { return filepath.Join(w.checkout, name) }

// Close removes the copy.
func (w *workspace) Close() error {
	unlock(w.scratch)
	return errors.Join(w.copy.Close(), os.RemoveAll(w.scratch))
}

// unlock opens the folders that a run has closed, so that they can be emptied.
func unlock(folder string) {
	_ = filepath.WalkDir(folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
}

// reset undoes all that an earlier run did, and leaves one side's files in the copy.
func (w *workspace) reset(ctx context.Context, commits *evidence.Range, side report.Side) (err error) {
	unlock(w.scratch)
	for _, name := range []string{"tmp", "reports"} {
		err = errors.Join(err, os.RemoveAll(w.own(name)), os.Mkdir(w.own(name), 0o700))
	}
	if err = errors.Join(err, w.copy.RemoveAll(".git")); err == nil {
		w.files, err = commits.Checkout(ctx, side, w.copy, w.own("index"))
	}
	if err != nil || side == report.Base || commits != w.commits || len(w.unstored) == 0 {
		return err
	}
	workTree, err := os.OpenRoot(w.checkout)
	if err != nil {
		return err
	}
	defer workTree.Close()
	for _, name := range w.unstored {
		if info, statErr := workTree.Lstat(name); statErr == nil && info.Mode().IsRegular() {
			data, readErr := workTree.ReadFile(name)
			err = errors.Join(err, readErr, w.write(name, string(data)))
		}
	}
	return err
}

func (w *workspace) write(name, text string) error {
	return cmp.Or(w.copy.MkdirAll(path.Dir(name), 0o700), w.copy.WriteFile(name, []byte(text), 0o600))
}

func (w *workspace) read(name string) string {
	text, _ := w.copy.ReadFile(name) // A file that is not there says nothing.
	return string(text)
}

func (w *workspace) has(name string) bool {
	_, err := w.copy.Lstat(name)
	return err == nil
}

func (w *workspace) apply(fix []report.Edit) error {
	for _, edits := range lists.GroupBy(fix, func(e report.Edit) string { return e.Path }) {
		name := edits[0].Path
		fixed, err := report.Apply(name, w.read(name), edits)
		if err = cmp.Or(err, w.write(name, fixed)); err != nil {
			return err
		}
	}
	return nil
}

// upwards lists a folder of the repository and those above it, up to ".".
func upwards(folder string) []string {
	if folder == "." {
		return []string{"."}
	}
	return append([]string{folder}, upwards(path.Dir(folder))...)
}

// nearest returns the first folder from this one upwards that has a file of one of the patterns, or else the top one.
func (w *workspace) nearest(folder string, patterns ...string) string {
	for _, above := range upwards(folder) {
		if slices.ContainsFunc(patterns, func(pattern string) bool { return w.holds(above, pattern) }) {
			return above
		}
	}
	return "."
}

func (w *workspace) holds(folder, pattern string) bool {
	entries, _ := fs.ReadDir(w.copy.FS(), folder)
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { matches, _ := path.Match(pattern, entry.Name()); return matches })
}

// mounts are those of every run.
func (w *workspace) mounts() ([]sandbox.Mount, error) {
	mounts := []sandbox.Mount{
		{Host: w.own("tmp"), Inside: "/tmp", Writable: true},
		{Host: w.own("tmp"), Inside: "/dev/shm", Writable: true},
		{Host: w.own("reports"), Inside: w.own("reports"), Writable: true},
		{Host: w.cache, Inside: cacheDir, Writable: true},
		{Host: w.own("copy"), Inside: w.checkout, Writable: true},
		{Host: w.own("hosts"), Inside: "/etc/hosts", Toolchain: true},
	}
	home, _ := os.UserHomeDir()
	for _, folder := range append(slices.Clip(w.hidden), home, w.checkout) {
		if resolved, err := filepath.EvalSymlinks(folder); err == nil && resolved != w.checkout {
			mounts = append(mounts, sandbox.Mount{Inside: resolved})
		}
	}
	for _, name := range w.included {
		mounts = append(mounts, w.untracked(name)...)
	}
	return mounts, os.WriteFile(w.own("hosts"), []byte("127.0.0.1 localhost\n::1 localhost\n"), 0o644)
}

// untracked shows a path of the work tree that the commit lacks, unless a link leads to it: a change could point that anywhere.
func (w *workspace) untracked(name string) []sandbox.Mount {
	if resolved, err := filepath.EvalSymlinks(w.inside(name)); err != nil || resolved != w.inside(name) || !w.isFree(name) {
		return nil
	}
	return []sandbox.Mount{{Host: w.inside(name), Inside: w.inside(name)}}
}

// isFree says whether the commit has nothing at a path, and no link on the way to it.
func (w *workspace) isFree(name string) bool {
	return !w.has(name) && !slices.ContainsFunc(upwards(path.Dir(name)), func(folder string) bool {
		info, err := w.copy.Lstat(folder)
		return err == nil && !info.IsDir()
	})
}
