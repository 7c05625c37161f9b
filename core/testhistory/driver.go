package testhistory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/qa-orch/qa-orch/core/internal/runner"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

// driver runs the processes of one Execute.
type driver struct {
	*arrival
	request ExecuteRequest
	dir     string
	scratch string
	// command is nil for a runner that cannot be given single tests.
	command    *runner.Command
	quarantine quarantine
	// ask judges the results so far against the history, and stores nothing.
	ask func(context.Context) (*Failures, error)
	// started is by the file system's clock.
	started time.Time
}

// ending is what one process left.
type ending struct {
	*testreport.Batch
	code int
}

func newDriver(request ExecuteRequest) (d *driver, err error) {
	command, isKnown := runner.Recognise(request.Line, request.ImportRequest.Runner)
	switch {
	case len(request.Line) == 0:
		return nil, fault.Errorf("give the command that runs the tests, as in `qa-orch tests run -- go test ./...`")
	case request.Retries < 0:
		return nil, fault.Errorf("the number of retries may not be negative")
	case !isKnown && len(request.Paths) == 0:
		return nil, fault.Errorf("%q is none of go test, pytest, jest, vitest and playwright test; "+
			"name the report that it writes with --report, or with --runner the one of those that it passes its arguments to", request.Line[0])
	}
	d = &driver{request: request}
	// A script that writes its own report, such as "make test", may take none of its runner's options.
	if _, isInLine := runner.Recognise(request.Line, ""); isInLine || len(request.Paths) == 0 {
		d.command = &command
	}
	if d.dir, err = filepath.Abs(request.Repository); err == nil {
		d.scratch, err = os.MkdirTemp("", "qa-orch-")
	}
	if err == nil {
		d.started, err = fileTime(d.scratch)
	}
	return d, err
}

func (d *driver) runAll(ctx context.Context, command *runner.Command) (ending, error) {
	if len(d.request.Paths) == 0 {
		invocation, err := command.All(d.scratch)
		if err != nil {
			return ending{}, err
		}
		return d.invoke(ctx, invocation)
	}
	line := d.request.Line
	if command != nil {
		line = command.ToTheEnd()
	}
	return d.run(ctx, d.process(ctx, line), nil, func(since time.Time) (*testreport.Batch, error) {
		return testreport.Load(ctx, testreport.Sources{Dir: d.dir, Paths: d.request.Paths, Since: since})
	})
}

// fileTime is the present by the file system's clock, which may lag. A report from before it is another run's.
func fileTime(folder string) (time.Time, error) {
	stamp, err := os.MkdirTemp(folder, "")
	if err != nil {
		return time.Time{}, err
	}
	info, err := os.Stat(stamp)
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

func (d *driver) process(ctx context.Context, line []string) *exec.Cmd {
	const grace = 5 * time.Second
	process := exec.CommandContext(ctx, line[0], line[1:]...)
	process.Dir, process.Stdin, process.Stdout, process.Stderr = d.dir, d.request.Stdin, d.request.Stdout, d.request.Stderr
	process.Env = slices.DeleteFunc(process.Environ(), d.request.withholds)
	process.Cancel, process.WaitDelay = func() error { return process.Process.Signal(os.Interrupt) }, grace
	return process
}

func (d *driver) invoke(ctx context.Context, invocation runner.Invocation) (ending, error) {
	process := d.process(ctx, invocation.Line)
	process.Env = append(process.Env, invocation.Env...)
	if invocation.Report != "" {
		return d.run(ctx, process, nil, func(since time.Time) (*testreport.Batch, error) {
			invocation.Since = since
			return invocation.Read(ctx, d.dir, nil)
		})
	}
	process.Stdout = nil
	stdout, err := process.StdoutPipe()
	if err != nil {
		return ending{}, err
	}
	var batch *testreport.Batch
	follow := func() {
		defer stdout.Close() // Past a limit, the runner must not be left waiting to write.
		batch, err = invocation.Follow(stdout, d.request.Stdout)
	}
	return d.run(ctx, process, follow, func(time.Time) (*testreport.Batch, error) { return batch, err })
}

// run calls follow, if there is one, while the process runs, and read after it. A missing report is no error of ours.
func (d *driver) run(ctx context.Context, process *exec.Cmd, follow func(), read func(since time.Time) (*testreport.Batch, error)) (end ending, err error) {
	since, err := fileTime(d.scratch)
	if err != nil {
		return end, err
	}
	watcher := cmp.Or(d.command, &runner.Command{}).Watch(process)
	if err := process.Start(); err != nil {
		return end, fault.Errorf("cannot start %s: %w; check the command", process.Args[0], cmp.Or(errors.Unwrap(err), err))
	}
	if follow != nil {
		follow()
	}
	if err := process.Wait(); process.ProcessState == nil || ctx.Err() != nil {
		return end, cmp.Or(ctx.Err(), err)
	}
	const signalled = 128
	end.code = process.ProcessState.ExitCode()
	if status, ok := process.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		end.code = signalled + int(status.Signal())
	}
	if end.Batch, err = read(since); errors.Is(err, testreport.ErrNoReport) {
		end.Batch, err = &testreport.Batch{Unreadable: []testreport.Unreadable{{File: process.Args[0], Reason: "it wrote no report"}}}, nil
	}
	if err == nil && end.code != 0 && watcher.Complaint != "" && len(end.Reports) > 0 && len(end.Reports[0].Alarms) == 0 {
		end.Reports[0].Alarms = []string{watcher.Complaint}
	}
	return end, err
}

// settle fills an arrival with what one process left.
func (d *driver) settle(a *arrival, end ending) {
	h := &a.header
	h.ExitCode = &end.code
	a.take(end.Batch)
	if h.settle(a.results, a.tests.ids); d.command != nil && end.code > 1 && len(h.faults()) == 0 && !h.Unbuilt {
		h.Alarms = append(h.Alarms, fmt.Sprintf("%s exited with %d, which is not how it tells of failed tests", d.command.Runner, end.code))
	}
}

// apart is what a later process left, with tests numbered by itself.
func (d *driver) apart(end ending) *arrival {
	a := &arrival{project: d.project, runner: d.runner}
	d.settle(a, end)
	return a
}

func (d *driver) say(format string, args ...any) {
	terminal.New(d.request.Stderr).Printf("qa-orch: "+format+"\n", args...)
}
