package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// FilesOnDisk lists a work tree's files, ignored ones too. Of a folder with nothing tracked, which may be
// all of node_modules, it lists only the top. A work tree that is gone has none.
func FilesOnDisk(ctx context.Context, workTree string) (files []string) {
	if workTree == "" {
		return nil
	}
	git := runner{dir: workTree, env: environment("GIT_CONFIG_")}.withSettings("core.fsmonitor", "")
	listed, _ := git.feed(ctx, "", "ls-files", "-z", "--cached", "--others", "--directory")
	for _, file := range records(listed) {
		if files = append(files, file); strings.HasSuffix(file, "/") {
			entries, _ := os.ReadDir(filepath.Join(workTree, file))
			for _, entry := range entries {
				files = append(files, file+entry.Name())
			}
		}
	}
	return files
}
