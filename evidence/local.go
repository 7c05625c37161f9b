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

func readLocalSecrets(ctx context.Context, workTree string) (local localSecrets) {
	for _, file := range git.FilesOnDisk(ctx, workTree) {
		if !IsCredential(file) {
			continue
		}
		name := filepath.Join(workTree, file)
		if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() { // Some password managers make it a pipe.
			continue
		}
		data, err := plaintext.ReadFile(name, largestSettings)
		if text := string(data); err == nil && isTextual(text) && !strings.HasPrefix(text, "-----BEGIN") { // A key's own form gives it away.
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
