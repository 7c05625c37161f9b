// Package sandbox runs a stranger's code with no network, nothing of the user's, and limits on what it may use.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"
)

// Limits bound one run. A zero takes its default.
type Limits struct {
	// Time has to cover a first build, with an empty cache.
	Time time.Duration
	// MemoryMiB and Processes bound all of a run's processes together.
	MemoryMiB, Processes int
}

// The default limits, and the one on output.
const (
	DefaultTime      = 5 * time.Minute
	DefaultMemoryMiB = 4096
	DefaultProcesses = 512
	maxOutputBytes   = 16 << 20
)

// Mount shows a folder or file of the host's inside the sandbox.
type Mount struct {
	// Host is empty for an empty folder, which hides what another mount shows there.
	Host, Inside string
	Writable     bool
	// Toolchain marks what a container's image has to bring itself.
	Toolchain bool
}

// Process is one program to run.
type Process struct {
	Line []string
	Dir  string
	// Env is the whole environment.
	Env    []string
	Mounts []Mount
}

// Result is what a run left. The exit code is not a part of it, as only a report can say what a test did.
type Result struct {
	Stdout, Stderr []byte
	// Stopped says which limit ended the run, if one did.
	Stopped string
}

// Sandbox runs processes.
type Sandbox struct {
	Limits
	confinement
}

// confinement starts a process confined. It calls stop where the process passes a limit.
type confinement interface {
	run(ctx context.Context, p Process, limits Limits, attach func(*exec.Cmd), stop context.CancelCauseFunc) error
	// Isolated says that the sandbox has programs of its own, and none of the host's.
	Isolated() bool
}

// Open uses the user's container command if there is one, and else bubblewrap. With neither, its error says what to install.
func Open(ctx context.Context, containerCommand string, limits Limits) (s *Sandbox, err error) {
	s = &Sandbox{Limits: Limits{
		cmp.Or(limits.Time, DefaultTime), cmp.Or(limits.MemoryMiB, DefaultMemoryMiB), cmp.Or(limits.Processes, DefaultProcesses),
	}}
	if containerCommand != "" {
		s.confinement, err = newContainer(containerCommand)
	} else {
		s.confinement, err = newBubblewrap(ctx)
	}
	return s, err
}

// limit is the cause of a run that was stopped.
type limit string

func (l limit) Error() string { return string(l) }

// Run returns when every process of the run has ended.
func (s *Sandbox) Run(ctx context.Context, p Process) (Result, error) {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	timer := time.AfterFunc(s.Time, func() { stop(limit(fmt.Sprintf("it timed out after %v", s.Time))) })
	defer timer.Stop()
	stdout, stderr := &output{stop: stop}, &output{stop: stop}
	err := s.run(running, p, s.Limits, func(cmd *exec.Cmd) { cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, stderr, 5*time.Second }, stop)
	result := Result{Stdout: stdout.text, Stderr: stderr.text}
	if reached, stopped := errors.AsType[limit](context.Cause(running)); stopped {
		result.Stopped = string(reached)
		return result, nil
	}
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		err = nil
	}
	return result, cmp.Or(context.Cause(running), err)
}

type output struct {
	text []byte
	stop context.CancelCauseFunc
}

func (o *output) Write(data []byte) (int, error) {
	if len(o.text)+len(data) > maxOutputBytes {
		o.stop(limit(fmt.Sprintf("it printed more than %d MiB", maxOutputBytes>>20)))
	} else {
		o.text = append(o.text, data...)
	}
	return len(data), nil
}
