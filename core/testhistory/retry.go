package testhistory

import (
	"context"
	"os"
	"slices"

	"github.com/qa-orch/qa-orch/core/internal/runner"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

// retry runs the failures alone. Where that leaves doubt, it repeats the whole command while that may let them through:
// a test may pass only without another, or by failing keep another check from running.
func (d *driver) retry(ctx context.Context, first *testreport.Batch) error {
	h := &d.header
	most := d.request.Retries
	if d.command == nil {
		most = d.request.WholeRetries
	}
	if most == 0 || !d.mayRetry(ctx, d.blocking()) {
		return nil
	}
	firstMarks := slices.Clone(d.results.Marks)
	alone, err := d.runAlone(ctx, first)
	if err != nil {
		return err
	}
	d.letThrough(ctx, alone)
	// A run that fails only in tests that had passed earns one more.
	for round, hasTurned := 1, false; round <= most || round == most+1 && hasTurned; round++ {
		open := slices.DeleteFunc(d.blocking(), func(test int) bool { return alone.broken[test] })
		if !d.mayRetry(ctx, open) {
			break
		}
		d.say("running the whole command again, for %s", terminal.Count(len(open), "failed test"))
		if err := d.runAgain(ctx, alone); err != nil {
			return err
		}
		hasTurned = !slices.ContainsFunc(open, func(test int) bool { return d.results.Marks.fails(test) })
	}
	for test := range d.results.Failures {
		if !firstMarks.stumbled(test) && d.results.Marks.fails(test) {
			d.results.Marks[test] &^= retried // It may have passed only because another failed.
		}
	}
	if h.Counts.Failing() == 0 {
		h.ExitCode = new(0)
	}
	return nil
}

// blocking lists the failing tests that the quarantine does not excuse. A Go test's subtests stand for it.
func (d *driver) blocking() (tests []int) {
	for test, f := range d.results.Failures {
		if d.results.Marks.fails(test) && !f.Inherited && (!f.isOwn() || d.quarantine.reason(d.tests.ids[test], f.File) == "") {
			tests = append(tests, test)
		}
	}
	return tests
}

// mayRetry is false after a failure outside any test, and once the code has changed, as when a test rewrites what it expects.
func (d *driver) mayRetry(ctx context.Context, tests []int) bool {
	if len(tests) == 0 || d.header.failedOutsideTests() {
		return false
	}
	if name := d.codeWrittenSince(ctx, d.started); name != "" {
		d.say("no retry: %s was written during the run, so a pass would be of other code; commit it, or have git ignore it", name)
		return false
	}
	return true
}

// runAgain repeats the whole command. Its results stand over the earlier ones, and all that goes wrong in it counts.
func (d *driver) runAgain(ctx context.Context, alone *solo) error {
	command := d.command
	if command != nil {
		folder, err := os.MkdirTemp(d.scratch, "")
		if err != nil {
			return err
		}
		command = new(command.Afresh(folder))
	}
	end, err := d.runAll(ctx, command)
	if err != nil {
		return err
	}
	h, again := &d.header, d.apart(end)
	for test, id := range again.tests.ids {
		own := d.tests.number(id)
		d.results.absorb(own, again.results.attempt(test), retried)
		if again.results.Marks.fails(test) { // The failure that stands is the one to tell of, and to hold against the quarantine.
			f := again.results.Failures[test]
			_, passed := alone.passed[own]
			f.PassedAlone = passed && d.results.Marks[own]&retried == 0
			d.results.Failures[own], d.results.Traces[own] = f, again.results.Traces[test]
		}
	}
	h.Alarms, h.Unreadable = union(h.Alarms, again.header.faults()), again.header.Unreadable
	h.Millis, d.digests = h.Millis+again.header.Millis, append(d.digests, again.digests...)
	h.settle(d.results, d.tests.ids)
	return nil
}

// runPastQuarantine runs what Go has left out because a quarantined test failed, and takes the failures that are news.
func (d *driver) runPastQuarantine(ctx context.Context) error {
	h := &d.header
	if d.command == nil || d.command.Runner != testreport.GoTest || h.Counts.Failing() == 0 || len(d.blocking())+len(h.faults()) > 0 {
		return nil
	}
	var excused []runner.Test
	for test, id := range d.tests.ids {
		if d.results.Marks.fails(test) {
			excused = append(excused, runner.Test{Group: id.group(), Name: id.name()})
		}
	}
	d.say("running the quarantined failures' packages without them, for the checks that follow their tests")
	end, err := d.runAll(ctx, new(d.command.Skipping(excused)))
	if err != nil {
		return err
	}
	rest := d.apart(end)
	for test, id := range rest.tests.ids {
		if _, isKnown := d.tests.numbers[id]; !isKnown && rest.results.Marks.fails(test) {
			d.results.absorb(d.tests.number(id), rest.results.attempt(test), 0)
		}
	}
	h.Alarms = rest.header.faults()
	return nil
}
