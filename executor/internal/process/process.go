// Package process runs a program for one job, and leaves nothing of it behind.
package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// pipeGrace is how long the output may stay open, in a child's hands, after the program has exited.
const pipeGrace = 2 * time.Second

// Command is one run of a program, with no shell.
type Command struct {
	Path string
	Args []string
	// Env is the whole environment. Nil inherits this process's.
	Env   []string
	Stdin string
	// WatchStdout and WatchStderr, if set, see each line as it comes. An error of theirs ends the run.
	WatchStdout, WatchStderr func(line []byte) error
}

// ExitError is a program's failure, with the end of what it said.
type ExitError struct {
	// Code is -1 where a signal ended the program.
	Code    int
	message string
}

func (e *ExitError) Error() string { return e.message }

// Find returns the absolute path of a program, or an error that ends with advice.
func Find(program, advice string) (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", fault.Errorf("cannot run %s: %w; %s", program, errors.Unwrap(err), advice)
	}
	return filepath.Abs(path)
}

// Run runs the program in a fresh, empty folder and returns its output.
// By then the folder is gone, and so is every process that the program started.
func (c Command) Run(ctx context.Context) ([]byte, error) {
	dir, err := os.MkdirTemp("", "qa-orch-job-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout, stderr := &output{watch: c.WatchStdout, stop: stop}, &output{watch: c.WatchStderr, stop: stop}
	cmd := exec.Command(c.Path, c.Args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, c.Env, pipeGrace
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.Stdin), stdout, stderr

	err = runTree(ctx, cmd)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		said := cmp.Or(stderr.tail(), "it wrote nothing to stderr")
		err = &ExitError{exit.ExitCode(), fmt.Sprintf("%s failed (%v): %s", filepath.Base(c.Path), exit, said)}
	} else if errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	return stdout.text, cmp.Or(context.Cause(ctx), err)
}

func runTree(ctx context.Context, cmd *exec.Cmd) error {
	// Linux ties the parent-death signal to the thread that started the child.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	tree, err := start(cmd)
	if err != nil {
		return err
	}
	defer tree.close()
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	select {
	case err = <-done:
		return err
	case <-ctx.Done():
		tree.kill()
		return <-done
	}
}
