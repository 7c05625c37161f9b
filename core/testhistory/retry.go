package testhistory

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/internal/runner"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

// retry takes in the first ending, and then runs its failures again until none is left. A build failure or a crash ends it.
func (d *driver) retry(ctx context.Context, first ending) error {
	h := &d.header
	h.ExitCode = &first.code
	d.take(first.Batch)
	d.noteFailed(first.Batch)
	if h.settle(d.results, d.tests.ids); d.command != nil && first.code > 1 && len(h.faults()) == 0 && !h.Unbuilt {
		h.Alarms = append(h.Alarms, fmt.Sprintf("%s exited with %d, which is not how it tells of failed tests", d.command.Runner, first.code))
	}
	most, again, isAlone := d.request.Retries, d.runFailed, d.command != nil && !d.failedInTeardown
	if d.command == nil {
		most = d.request.WholeRetries
	}
	if !isAlone {
		again = func(ctx context.Context) error { return d.runAgain(ctx, func(identity) bool { return true }) }
	}
	canRetry := func() bool { return h.Counts.Failing() > 0 && !h.Unbuilt && len(h.faults())+len(h.Unreadable) == 0 }
	if most == 0 || !canRetry() {
		return nil
	}
	firstMarks, isFamiliar := slices.Clone(d.results.Marks), d.familiar(ctx)
	for attempt := 1; attempt <= most && canRetry(); attempt++ {
		d.say("retry %d of %d, for %s", attempt, most, terminal.Count(h.Counts.Failing(), "test"))
		if err := again(ctx); err != nil {
			return err
		}
		h.settle(d.results, d.tests.ids)
	}
	if isAlone {
		if err := d.confirm(ctx, firstMarks, isFamiliar); err != nil {
			return err
		}
	}
	if h.settle(d.results, d.tests.ids); h.Counts.Failing() == 0 {
		h.ExitCode = new(0)
	}
	return nil
}

// familiar tells, by full name, which of the failures so far history knows as flakes. Where it cannot be asked, none is.
func (d *driver) familiar(ctx context.Context) map[string]bool {
	known := map[string]bool{}
	if d.command != nil && d.command.GoesOnAfterTests() {
		return known
	}
	byPackage := map[string]bool{}
	mayHaveTestMain := func(test runner.Test) bool {
		name := cmp.Or(test.Class, test.Suite)
		if _, isAsked := byPackage[name]; !isAsked {
			byPackage[name] = d.mayHaveTestMain(ctx, name)
		}
		return byPackage[name]
	}
	if block, err := d.ask(ctx); err == nil {
		for _, test := range block.Tests {
			others, isShared := known[test.FullName]
			known[test.FullName] = test.Selector != nil && test.Selector.Familiar && (others || !isShared) && !mayHaveTestMain(test.Selector.Test)
		}
	}
	return known
}

// mayHaveTestMain says whether a Go package may have checks of its own, such as goleak's, which wait for all of its tests to pass.
func (d *driver) mayHaveTestMain(ctx context.Context, name string) bool {
	if d.command == nil || d.command.Runner != testreport.GoTest {
		return false
	}
	list := exec.CommandContext(ctx, "go", "list", "-e", "-find", "-f", "{{.Dir}}", "--", name)
	list.Dir, list.Env = d.dir, append(os.Environ(), "GOPROXY=off")
	found, _ := list.Output() // A package that is not found has no files, and so stays in doubt.
	folder := os.DirFS(strings.TrimSpace(string(found)))
	files, _ := fs.Glob(folder, "*_test.go")
	return len(files) == 0 || slices.ContainsFunc(files, func(file string) bool {
		text, err := fs.ReadFile(folder, file)
		return err != nil || bytes.Contains(text, []byte("func TestMain("))
	})
}

// confirm runs everything again for the tests that passed alone and are no known flakes.
// A test that another one pollutes passes alone too, so only a pass among the others counts.
func (d *driver) confirm(ctx context.Context, first marks, isFamiliar map[string]bool) error {
	doubted := make(marks, len(first))
	for test := range first {
		if !first.status(test).Failing() || d.results.Marks.status(test).Failing() {
			continue
		}
		if isFamiliar[d.tests.ids[test].shown().FullName] {
			d.notePassedAlone(test)
		} else {
			d.results.Marks[test], doubted[test] = first[test], first[test]
		}
	}
	counted := len(d.digests)
	if err := d.repeatAll(ctx, doubted); err != nil {
		return err
	}
	for test := range first {
		switch now := d.results.Marks; {
		case doubted[test] != 0:
			if len(d.digests) > counted {
				d.notePassedAlone(test)
			}
		case first.status(test) != testreport.Passed || first.stumbled(test) || !now.stumbled(test):
		case now.status(test).Failing(): // It may have passed only because another failed, so neither case makes it a known flake.
			now[test] &^= retried
		default:
			d.notePassedAlone(test)
		}
	}
	return nil
}

// repeatAll runs the whole command until the doubted tests pass, and strikes those out.
// A test that fails only now gets one more run: a flake that passes may leave behind what breaks it.
func (d *driver) repeatAll(ctx context.Context, doubted marks) error {
	before, isDoubted := slices.Clone(d.results.Marks), d.failingIn(doubted)
	wants := func(id identity) bool {
		test, isKnown := d.tests.numbers[id]
		return !isKnown || !before.status(test).Failing() || isDoubted(id)
	}
	var turned []int
	for round := 0; round <= d.request.Retries && len(d.header.Alarms) == 0; round++ {
		if count := doubted.counts().Total; count > 0 && round < d.request.Retries {
			d.say("%s passed alone; running the whole command again, to tell a flake from a failure that other tests cause", terminal.Count(count, "test"))
		} else if len(turned) > 0 {
			d.say("%s failed that had passed; running the whole command again", terminal.Count(len(turned), "test"))
		} else {
			break
		}
		last := slices.Clone(d.results.Marks)
		if err := d.runAgain(ctx, wants); err != nil {
			return err
		}
		turned = nil
		for test := range doubted {
			if !d.results.Marks.status(test).Failing() {
				doubted[test] = 0
			} else if last.status(test) == testreport.Passed {
				turned = append(turned, test)
			}
		}
	}
	for _, test := range turned { // One failure after a pass, with no run left, is a flake.
		d.results.Marks[test] = merge(d.results.Marks[test], mark(testreport.Passed), retried)
	}
	return nil
}

func (d *driver) notePassedAlone(test int) {
	failure := d.results.Failures[test]
	failure.PassedAlone = true
	d.results.Failures[test] = failure
}

func (d *driver) say(format string, args ...any) {
	terminal.New(d.request.Stderr).Printf("qa-orch: "+format+"\n", args...)
}

func (d *driver) noteFailed(batch *testreport.Batch) {
	if len(d.results.Failures) == 0 {
		return
	}
	for id, c := range d.identify(batch) {
		if c.Status.Failing() {
			d.selectors[d.tests.number(id)] = runner.TestOf(c)
			d.failedInTeardown = d.failedInTeardown || c.Failure != nil && isTeardown(c.Failure.Message)
		}
	}
}

// failingIn picks the tests that fail in some marks, and their subtests.
func (d *driver) failingIn(m marks) func(identity) bool {
	fails := func(id identity) bool {
		test, isKnown := d.tests.numbers[id]
		return isKnown && m.status(test).Failing()
	}
	return func(id identity) bool { return fails(id) || slices.ContainsFunc(slices.Collect(id.parents), fails) }
}

func (d *driver) runAgain(ctx context.Context, wants func(identity) bool) error {
	command := d.command
	if command != nil {
		folder, err := os.MkdirTemp(d.scratch, "")
		if err != nil {
			return err
		}
		command = new(command.Afresh(folder))
	}
	end, err := d.runAll(ctx, command)
	if err == nil {
		d.absorb(end, wants)
	}
	return err
}

func (d *driver) runFailed(ctx context.Context) error {
	maps.DeleteFunc(d.selectors, func(test int, _ runner.Test) bool { return !d.results.Marks.status(test).Failing() })
	invocations, err := d.command.Only(os.DirFS(d.dir), slices.Collect(maps.Values(d.selectors)), d.scratch)
	if errors.Is(err, fault.ErrBad) {
		d.say("no retry: %v", err)
		return nil
	}
	hadFailed := d.failingIn(slices.Clone(d.results.Marks))
	for _, invocation := range invocations {
		end, err := d.invoke(ctx, invocation)
		if err != nil {
			return err
		}
		d.absorb(end, hadFailed)
	}
	return err
}

// absorb takes the wanted results of a retry, unless something beside its tests went wrong.
func (d *driver) absorb(end ending, wants func(identity) bool) {
	again := &arrival{project: d.project, runner: d.runner, header: Header{ExitCode: &end.code}}
	again.take(end.Batch)
	h := &again.header
	if h.settle(again.results, again.tests.ids); h.crashed() || len(h.Alarms) > 0 {
		d.header.Alarms = union(d.header.Alarms, h.faults())
	}
	if h.Unbuilt || len(h.faults())+len(h.Unreadable) > 0 {
		d.say("this retry does not count: it failed outside its tests, or left no whole report")
		return
	}
	for test, id := range again.tests.ids {
		if !wants(id) {
			continue
		}
		if own := d.tests.number(id); d.results.Marks.status(own) != testreport.Passed || again.results.Marks.stumbled(test) {
			d.results.absorb(own, again.results.attempt(test), retried)
		}
	}
	d.header.Millis, d.digests = d.header.Millis+h.Millis, append(d.digests, again.digests...)
}
