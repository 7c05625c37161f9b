// Package process runs a program for one job, and leaves nothing of it behind.
package process

import (
	"bytes"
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

	"github.com/qa-orch/qa-orch/evidence/input"
)

const (
	maxOutputBytes = 16 << 20
	maxStderrBytes = 2 << 10
	// pipeGrace is how long the output may stay open, in a child's hands, after the program has exited.
	pipeGrace = 2 * time.Second
)

// Command is one run of a program, with no shell.
type Command struct {
	Path string
	Args []string
	// Env is the whole environment. Nil inherits this process's.
	Env   []string
	Stdin string
	// Watch, if set, sees each line of the output as it comes. Its error ends the run.
	Watch func(line []byte) error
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
		return "", input.Errorf("cannot run %s: %w; %s", program, errors.Unwrap(err), advice)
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
	stdout, stderr := &output{watch: c.Watch, stop: stop}, &tail{}
	cmd := exec.Command(c.Path, c.Args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, c.Env, pipeGrace
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.Stdin), stdout, stderr

	err = runTree(ctx, cmd)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		said := cmp.Or(strings.TrimSpace(string(stderr.text)), "it wrote nothing to stderr")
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

// output gathers a program's output, and stops the program when it is too long or watch objects.
type output struct {
	text    []byte
	watched int
	watch   func([]byte) error
	stop    context.CancelCauseFunc
}

func (o *output) Write(data []byte) (int, error) {
	if len(o.text)+len(data) > maxOutputBytes {
		o.stop(fmt.Errorf("the program printed more than the limit of %d bytes", maxOutputBytes))
		return len(data), nil
	}
	o.text = append(o.text, data...)
	if last := bytes.LastIndexByte(data, '\n'); last >= 0 && o.watch != nil {
		end := len(o.text) - len(data) + last + 1
		for line := range bytes.Lines(o.text[o.watched:end]) {
			if err := o.watch(line); err != nil {
				o.stop(err)
			}
		}
		o.watched = end
	}
	return len(data), nil
}

// tail keeps the last lines written to it.
type tail struct{ text []byte }

func (t *tail) Write(data []byte) (int, error) {
	t.text = append(t.text, data...)
	if extra := len(t.text) - maxStderrBytes; extra > 0 {
		t.text = t.text[extra:]
		// Half a credential would not be recognised, so the cut word goes too.
		t.text = t.text[bytes.IndexAny(t.text, " \n")+1:]
	}
	return len(data), nil
}
