package testhistory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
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
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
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
	e, err := newSession(request)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(e.scratch)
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
	first, runErr := e.runAll(ctx)
	at, quarantineErr := checkout()
	if e.arrival, err = described(); err != nil || runErr != nil {
		return nil, cmp.Or(runErr, err)
	}
	if err := e.retry(ctx, first); err != nil {
		return nil, err
	}
	verdict.Checkout, verdict.Recording = at, e.recording()
	block, err := c.record(ctx, e.project, verdict)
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

// session is the processes of one Execute.
type session struct {
	*arrival
	request ExecuteRequest
	dir     string
	scratch string
	// command is nil for a runner that cannot be given single tests.
	command *runner.Command
	// selectors are those of the tests that have failed, by number.
	selectors map[int]runner.Test
	// failedInTeardown is set where pytest has blamed a test for a fixture, which only others may use.
	failedInTeardown bool
}

// ending is what one process left.
type ending struct {
	*testreport.Batch
	code int
}

func newSession(request ExecuteRequest) (e *session, err error) {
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
	e = &session{request: request, selectors: map[int]runner.Test{}}
	// A script that writes its own report, such as "make test", may take none of its runner's options.
	if _, isInLine := runner.Recognise(request.Line, ""); isInLine || len(request.Paths) == 0 {
		e.command = &command
	}
	if e.dir, err = filepath.Abs(request.Repository); err == nil {
		e.scratch, err = os.MkdirTemp("", "qa-orch-")
	}
	return e, err
}

func (e *session) runAll(ctx context.Context) (ending, error) {
	if len(e.request.Paths) == 0 {
		invocation, err := e.command.All(e.scratch)
		if err != nil {
			return ending{}, err
		}
		return e.invoke(ctx, invocation)
	}
	since, err := fileTime(e.scratch)
	if err != nil {
		return ending{}, err
	}
	line := e.request.Line
	if e.command != nil {
		line = e.command.ToTheEnd()
	}
	return e.run(ctx, e.process(ctx, line), nil, func() (*testreport.Batch, error) {
		return testreport.Load(ctx, testreport.Sources{Dir: e.dir, Paths: e.request.Paths, Since: since})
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

func (e *session) process(ctx context.Context, line []string) *exec.Cmd {
	const grace = 5 * time.Second
	process := exec.CommandContext(ctx, line[0], line[1:]...)
	process.Dir, process.Stdin, process.Stdout, process.Stderr = e.dir, e.request.Stdin, e.request.Stdout, e.request.Stderr
	process.Cancel, process.WaitDelay = func() error { return process.Process.Signal(os.Interrupt) }, grace
	return process
}

func (e *session) invoke(ctx context.Context, invocation runner.Invocation) (ending, error) {
	process := e.process(ctx, invocation.Line)
	process.Env = append(process.Environ(), invocation.Env...)
	if invocation.Report != "" {
		since, err := fileTime(e.scratch)
		if invocation.Since = since; err != nil {
			return ending{}, err
		}
		return e.run(ctx, process, nil, func() (*testreport.Batch, error) { return invocation.Read(ctx, e.dir, nil) })
	}
	process.Stdout = nil
	stdout, err := process.StdoutPipe()
	if err != nil {
		return ending{}, err
	}
	follow := sync.OnceValues(func() (*testreport.Batch, error) {
		defer stdout.Close() // Past a limit, the runner must not be left waiting to write.
		return invocation.Follow(stdout, e.request.Stdout)
	})
	return e.run(ctx, process, follow, follow)
}

// run calls follow, if there is one, while the process runs, and read after it. A missing report is no error of ours.
func (e *session) run(ctx context.Context, process *exec.Cmd, follow, read func() (*testreport.Batch, error)) (end ending, err error) {
	watcher := cmp.Or(e.command, &runner.Command{}).Watch(process)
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

// retry takes in the first ending, and then runs its failures again until none is left. A build failure or a crash ends it.
func (e *session) retry(ctx context.Context, first ending) error {
	h := &e.header
	h.ExitCode = &first.code
	e.take(first.Batch)
	e.noteFailed(first.Batch)
	if h.settle(e.results, e.tests.ids); e.command != nil && first.code > 1 && len(h.faults()) == 0 && !h.Unbuilt {
		h.Alarms = append(h.Alarms, fmt.Sprintf("%s exited with %d, which is not how it tells of failed tests", e.command.Runner, first.code))
	}
	most, again := e.request.Retries, e.runFailed
	if e.command == nil {
		most, again = e.request.WholeRetries, e.runAgain
	} else if e.failedInTeardown {
		again = e.runAgain
	}
	for attempt := 1; attempt <= most && h.failing() > 0 && !h.Unbuilt && len(h.faults())+len(h.Unreadable) == 0; attempt++ {
		e.say("retry %d of %d, for %s", attempt, most, terminal.Count(h.failing(), "test"))
		if err := again(ctx); err != nil {
			return err
		}
		if h.settle(e.results, e.tests.ids); h.failing() == 0 {
			h.ExitCode = new(0)
		}
	}
	return nil
}

func (e *session) say(format string, args ...any) {
	terminal.New(e.request.Stderr).Printf("qa-orch: "+format+"\n", args...)
}

func (e *session) noteFailed(batch *testreport.Batch) {
	if len(e.results.Failures) == 0 {
		return
	}
	for id, c := range e.identify(batch) {
		if c.Status.Failing() {
			e.selectors[e.tests.number(id)] = runner.TestOf(c)
			e.failedInTeardown = e.failedInTeardown || c.Failure != nil && strings.HasPrefix(c.Failure.Message, "failed on teardown with")
		}
	}
}

func (e *session) runAgain(ctx context.Context) error {
	end, err := e.runAll(ctx)
	if err == nil {
		e.absorb(end, func(identity) bool { return true })
	}
	return err
}

func (e *session) runFailed(ctx context.Context) error {
	maps.DeleteFunc(e.selectors, func(test int, _ runner.Test) bool { return !e.results.Marks.status(test).Failing() })
	invocations, err := e.command.Only(os.DirFS(e.dir), slices.Collect(maps.Values(e.selectors)), e.scratch)
	if errors.Is(err, fault.ErrBad) {
		e.say("no retry: %v", err)
		return nil
	}
	before := slices.Clone(e.results.Marks)
	hadFailed := func(id identity) bool {
		test, isKnown := e.tests.numbers[id]
		return isKnown && before.status(test).Failing()
	}
	for _, invocation := range invocations {
		end, err := e.invoke(ctx, invocation)
		if err != nil {
			return err
		}
		e.absorb(end, func(id identity) bool {
			return hadFailed(id) || slices.ContainsFunc(slices.Collect(id.parents), hadFailed)
		})
	}
	return err
}

// absorb takes the wanted results of a retry, unless something beside its tests went wrong.
func (e *session) absorb(end ending, wants func(identity) bool) {
	again := &arrival{project: e.project, runner: e.runner, header: Header{ExitCode: &end.code}}
	again.take(end.Batch)
	h := &again.header
	if h.settle(again.results, again.tests.ids); h.crashed() || len(h.Alarms) > 0 {
		e.header.Alarms = union(e.header.Alarms, h.faults())
	}
	if h.Unbuilt || len(h.faults())+len(h.Unreadable) > 0 {
		e.say("this retry does not count: it failed outside its tests, or left no whole report")
		return
	}
	for test, id := range again.tests.ids {
		if wants(id) {
			e.results.absorb(e.tests.number(id), again.results.attempt(test), retried)
		}
	}
	e.header.Millis, e.digests = e.header.Millis+h.Millis, append(e.digests, again.digests...)
}
