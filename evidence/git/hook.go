package git

import (
	"context"
	"path/filepath"
)

// HookFile is where git looks for the hook of this name.
func (r *Repo) HookFile(ctx context.Context, name string) (string, error) {
	folder, err := r.git.output(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	return filepath.Join(folder, name), err
}
