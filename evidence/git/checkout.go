package git

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// Checkout makes the folder dir hold a commit's files and nothing else, and returns their paths.
// The index is a file outside dir, with which a later call writes only what differs.
func (o *Objects) Checkout(ctx context.Context, commit, dir, index string) ([]string, error) {
	git := runner{dir, o.env}.with("GIT_WORK_TREE="+dir, "GIT_INDEX_FILE="+index).withSettings("core.bare", "false")
	if _, err := git.output(ctx, "read-tree", "--reset", commit); err != nil {
		return nil, err
	}
	if _, err := git.output(ctx, "clean", "-ffdxq"); err != nil {
		return nil, err
	}
	// A partial clone may lack a large file that no test needs. Git writes all the others.
	if _, err := git.output(ctx, "checkout-index", "--all", "--force", "--index"); err != nil && !onlyLacksBlobs(err) {
		return nil, err
	}
	files, err := git.feed(ctx, "", "ls-files", "-z")
	return records(files), err
}

func onlyLacksBlobs(err error) bool {
	f, failed := errors.AsType[*failure](err)
	return failed && !slices.ContainsFunc(strings.Split(f.stderr, "\n"), func(line string) bool {
		return !strings.Contains(line, "unable to read sha1 file") && !strings.Contains(line, "invalid object")
	})
}
