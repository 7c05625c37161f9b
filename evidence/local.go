package evidence

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/secret"
)

// largestSettings is more than any file of passwords needs.
const largestSettings = 256 << 10

// localSecrets are those of the work tree's credential files, which git mostly ignores. They are never stored.
type localSecrets struct {
	// values are hidden in what is written about the change, and known in its files too.
	values, known []string
	digest        string
}

// WorkTree finds secrets in the files on disk. It is not safe for concurrent use.
type WorkTree struct {
	// Files are the tracked ones, and the others as far as git lists them.
	Files []string

	root  string
	local localSecrets
	named map[string][]string
}

// ReadWorkTree reads the credential files.
func ReadWorkTree(ctx context.Context, root string) *WorkTree {
	w := &WorkTree{Files: git.FilesOnDisk(ctx, root), root: root, named: map[string][]string{}}
	w.local = w.readCredentials()
	return w
}

// Text is a file with its secrets, or "" for one that cannot hold any as text.
func (w *WorkTree) Text(file string) string {
	name := filepath.Join(w.root, file)
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() { // Some password managers make it a pipe.
		return ""
	}
	data, err := plaintext.ReadFile(name, largestSettings)
	if err != nil || !isTextual(string(data)) {
		return ""
	}
	return string(data)
}

// Echoes hides the distinct secrets of the credential files and of some others.
func (w *WorkTree) Echoes(files ...string) secret.Echoes {
	values := slices.Clone(w.local.known)
	for _, file := range files {
		if _, isRead := w.named[file]; !isRead && file != "" {
			w.named[file] = secret.Named(file, w.Text(file))
		}
		values = append(values, w.named[file]...)
	}
	return secret.EchoesOf(values, func(string) bool { return false })
}

func (w *WorkTree) readCredentials() (local localSecrets) {
	for _, file := range w.Files {
		if !IsCredential(file) {
			continue
		}
		if text := w.Text(file); text != "" && !strings.HasPrefix(text, "-----BEGIN") { // A key's own form gives it away.
			for _, at := range secret.Places(file, text, true) {
				if local.values = append(local.values, text[at.Start:at.End]); at.IsDistinct {
					local.known = append(local.known, text[at.Start:at.End])
				}
			}
		}
	}
	if local.known = slices.Compact(slices.Sorted(slices.Values(local.known))); len(local.known) > 0 {
		local.digest = digest.JSON(local.known)
	}
	return local
}

// Masking stands for the work tree's secrets in the key of a kept result, since they change what is masked.
func (c *Change) Masking() string { return c.local.digest }
