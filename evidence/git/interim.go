package git

import (
	"bufio"
	"context"
	"fmt"
)

// Steps lists what each of the last commits from base to head changed, merges aside. It reads no blob.
func (o *Objects) Steps(ctx context.Context, base, head string, limit int) (deltas []Delta, err error) {
	args := []string{"log", "--format=", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-merges", fmt.Sprint("-n", limit), head}
	if base != o.store.EmptyTree() {
		args = append(args, "^"+base)
	}
	err = o.history().stream(ctx, nil, func(stdout *bufio.Reader) (err error) {
		deltas, err = readDeltas(stdout)
		return err
	}, args...)
	return deltas, err
}
