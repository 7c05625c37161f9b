package testhistory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/qa-orch/qa-orch/core/internal/runner"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// ExecuteRequest asks a Client to run tests in the scope's folder, to retry their failures and to record it all as one run.
type ExecuteRequest struct {
	// ImportRequest's Paths are the reports that the command writes by itself. With none, its runner is asked for one.
	ImportRequest
	Line []string
	// Retries applies to a runner that can be given single tests, and WholeRetries to any other, whose command is repeated.
	Retries, WholeRetries int
	BlockOptions
	Stdout, Stderr io.Writer
}

// Execute returns the verdict on that run alone. What other jobs found at the commit is for Failing to add.
func (c *Client) Execute(ctx context.Context, request ExecuteRequest) (*Failures, error) {
	d, err := newDriver(request)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(d.scratch)
	if d.command != nil {
		request.Shard = cmp.Or(request.Shard, d.command.Shard())
	}
	verdict := FailingRequest{CycleScope: CycleScope{request.Scope, request.Cycle}, IsNewCycle: true, BlockOptions: request.BlockOptions}
	described, err := c.expect(ctx, &verdict.Scope, request.ImportRequest)
	if err != nil {
		return nil, err
	}
	checkout := sync.OnceValues(func() (*Checkout, error) {
		a, err := described()
		if err != nil {
			return nil, err
		}
		return a.withQuarantine(ctx, request.BaseBranch, a.head)
	})
	go checkout() //nolint:errcheck // The result is taken below.
	first, runErr := d.runAll(ctx, d.command)
	at, quarantineErr := checkout()
	if d.arrival, err = described(); err != nil || runErr != nil {
		return nil, cmp.Or(runErr, err)
	}
	verdict.Checkout = at
	d.ask = func(ctx context.Context) (*Failures, error) {
		soFar := verdict
		soFar.Recording, soFar.BlockOptions = d.recording(), BlockOptions{Paging: Paging{All: true}}
		return c.Backend.Failing(ctx, soFar)
	}
	d.quarantine, _ = quarantine(at.Quarantine).on(c.local.now())
	d.settle(d.arrival, first)
	if err := d.retry(ctx, first.Batch); err != nil {
		return nil, err
	}
	if err := d.runPastQuarantine(ctx); err != nil {
		return nil, err
	}
	verdict.Recording = d.recording()
	block, err := c.record(ctx, d.project, verdict)
	if quarantineErr != nil {
		return nil, quarantineErr
	}
	return block, err
}

// record stores a run and judges it. Where a server refuses the run, the verdict comes back beside the error.
func (c *Client) record(ctx context.Context, p *project, verdict FailingRequest) (*Failures, error) {
	imported, uploadErr := c.upload(ctx, p, Upload{Scope: Scope{Project: p.name}, Recording: verdict.Recording})
	block, err := c.failing(ctx, p, verdict)
	if err != nil && c.Backend != c.local {
		if own, localErr := c.local.Failing(ctx, verdict); localErr == nil {
			p.finish(ctx, own, verdict.Scope, verdict.BlockOptions)
			own.Disclose("the server refused the question; this answer is from local data")
			block, own.Notes = own, append(own.Notes, own.LocalData)
		}
	}
	if uploadErr != nil {
		return block, fmt.Errorf("the run was not recorded: %w", uploadErr)
	} else if err == nil {
		block.Run.ID = imported.ID
	}
	return block, err
}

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
	since, err := fileTime(d.scratch)
	if err != nil {
		return ending{}, err
	}
	line := d.request.Line
	if command != nil {
		line = command.ToTheEnd()
	}
	return d.run(ctx, d.process(ctx, line), nil, func() (*testreport.Batch, error) {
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
	// The team server's token is ours alone, and a test may print its environment into a log.
	process.Env = slices.DeleteFunc(process.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "QA_ORCHESTRATOR_TOKEN=") })
	process.Cancel, process.WaitDelay = func() error { return process.Process.Signal(os.Interrupt) }, grace
	return process
}

func (d *driver) invoke(ctx context.Context, invocation runner.Invocation) (ending, error) {
	process := d.process(ctx, invocation.Line)
	process.Env = append(process.Env, invocation.Env...)
	if invocation.Report != "" {
		since, err := fileTime(d.scratch)
		if invocation.Since = since; err != nil {
			return ending{}, err
		}
		return d.run(ctx, process, nil, func() (*testreport.Batch, error) { return invocation.Read(ctx, d.dir, nil) })
	}
	process.Stdout = nil
	stdout, err := process.StdoutPipe()
	if err != nil {
		return ending{}, err
	}
	follow := sync.OnceValues(func() (*testreport.Batch, error) {
		defer stdout.Close() // Past a limit, the runner must not be left waiting to write.
		return invocation.Follow(stdout, d.request.Stdout)
	})
	return d.run(ctx, process, follow, follow)
}

// run calls follow, if there is one, while the process runs, and read after it. A missing report is no error of ours.
func (d *driver) run(ctx context.Context, process *exec.Cmd, follow, read func() (*testreport.Batch, error)) (end ending, err error) {
	watcher := cmp.Or(d.command, &runner.Command{}).Watch(process)
	if err := process.Start(); err != nil {
		return end, fault.Errorf("cannot start %s: %w; check the command", process.Args[0], cmp.Or(errors.Unwrap(err), err))
	}
	if follow != nil {
		_, _ = follow() // read gives the same result.
	}
	if err := process.Wait(); process.ProcessState == nil || ctx.Err() != nil {
		return end, cmp.Or(ctx.Err(), err)
	}
	const signalled = 128
	end.code = process.ProcessState.ExitCode()
	if status, ok := process.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		end.code = signalled + int(status.Signal())
	}
	if end.Batch, err = read(); errors.Is(err, testreport.ErrNoReport) {
		end.Batch, err = &testreport.Batch{Unreadable: []testreport.Unreadable{{File: process.Args[0], Reason: "it wrote no report"}}}, nil
	}
	if err == nil && end.code != 0 && watcher.Complaint != "" && len(end.Reports) > 0 && len(end.Reports[0].Alarms) == 0 {
		end.Reports[0].Alarms = []string{watcher.Complaint}
	}
	return end, err
}
