package git

import (
	"context"
	"strings"
)

// Checkout makes the folder dir hold a commit's files and nothing else, and returns their paths.
// The index is a file outside dir, with which a later call writes only what differs.
func (o *Objects) Checkout(ctx context.Context, commit, dir, index string) ([]string, error) {
	git := runner{dir, o.git.env}.with("GIT_WORK_TREE="+dir, "GIT_INDEX_FILE="+index).withSettings("core.bare", "false")
	if _, err := git.output(ctx, "read-tree", "--reset", "-u", commit); err != nil {
		return nil, err
	}
	if _, err := git.output(ctx, "clean", "-ffdxq"); err != nil {
		return nil, err
	}
	files, err := git.feed(ctx, "", "ls-files", "-z")
	return strings.Split(strings.TrimSuffix(files, "\x00"), "\x00"), err
}
