package install

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/qa-orch/qa-orch/core/internal/rerun"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/git"
)

const hookHead = "#!/bin/sh\n# Written by 'qa-orch hook install'. 'git commit --no-verify' skips it.\n"

// Hook is a repository's pre-commit hook.
type Hook struct {
	File string `json:"file"`
	// Command is what it runs. It is empty once the hook is removed.
	Command string `json:"command,omitempty"`
}

// AddHook has git review what is staged before each commit in the repository that holds dir.
// No model is asked, unless flags name an executor. Another program's hook is never replaced.
func AddHook(ctx context.Context, dir string, flags []string) (Hook, error) {
	self, err := program(User)
	if err != nil {
		return Hook{}, err
	}
	words := append([]string{filepath.ToSlash(self), "review", "--staged", "--quiet", "--executor", "none"}, flags...)
	hook := Hook{Command: plaintext.Join(" ", words, rerun.Quote)}
	if hook.File, err = ownHook(ctx, dir, "add this line to it:\n"+hook.Command+" || exit"); err != nil {
		return hook, err
	}
	if err := os.MkdirAll(filepath.Dir(hook.File), 0o777); err != nil {
		return hook, err
	}
	if err := os.WriteFile(hook.File, []byte(hookHead+"exec "+hook.Command+"\n"), 0o777); err != nil {
		return hook, err
	}
	return hook, os.Chmod(hook.File, 0o755)
}

// RemoveHook deletes the hook that AddHook wrote, if there is one.
func RemoveHook(ctx context.Context, dir string) (hook Hook, err error) {
	if hook.File, err = ownHook(ctx, dir, "edit it by hand"); err == nil {
		if err = os.Remove(hook.File); errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
	}
	return hook, err
}

// ownHook is the hook's path, where that is free or ours, and serves no other repository.
func ownHook(ctx context.Context, dir, otherwise string) (string, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return "", err
	}
	file, err := repo.HookFile(ctx, "pre-commit")
	if err != nil {
		return "", err
	}
	holds := func(folder string) bool {
		return folder != "" && strings.HasPrefix(file, folder+string(filepath.Separator))
	}
	if !holds(repo.CommonDir) && !holds(repo.WorkTree) {
		return "", fault.Errorf("core.hooksPath makes %s the hook, which other repositories may share; %s", file, otherwise)
	}
	if _, err := os.Lstat(file); errors.Is(err, fs.ErrNotExist) {
		return file, nil
	}
	if text, _ := os.ReadFile(file); !strings.HasPrefix(string(text), hookHead) {
		return "", fault.Errorf("%s is another program's hook; %s", file, otherwise)
	}
	return file, nil
}
