package testhistory

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/internal/runner"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

// solo is what the blocking tests did without the others.
type solo struct {
	// broken tests failed each time as they first did. Another failure proves nothing: a test may need what the others set up.
	broken map[int]bool
	passed map[int]runner.Test
	// results are of every attempt, under the first run's numbers.
	results *results
	// hasNews is set where something went wrong that had not in the first run.
	hasNews bool
}

// runAlone runs the blocking tests without the others, until each has passed.
func (d *driver) runAlone(ctx context.Context, first *testreport.Batch) (*solo, error) {
	s := &solo{passed: map[int]runner.Test{}, results: newResults()}
	if d.command == nil {
		return s, nil
	}
	s.broken = lists.Set(d.blocking())
	left, known := map[int]runner.Test{}, signatures{}
	for id, c := range d.identify(first) {
		if test := d.tests.number(id); s.broken[test] {
			left[test] = runner.TestOf(c)
		}
	}
	for attempt := 1; attempt <= d.request.Retries && len(left) > 0; attempt++ {
		d.say("running %s alone, try %d of %d", terminal.Count(len(left), "failed test"), attempt, d.request.Retries)
		again, err := d.runOnly(ctx, s, slices.Collect(maps.Values(left)))
		if err != nil {
			return nil, err
		}
		for test, selector := range left {
			if again.Marks.passed(test) {
				s.passed[test] = selector
			}
			if !again.Marks.fails(test) {
				delete(left, test)
			}
			if !again.Marks.fails(test) || known.of(again.Failures[test].Message) != known.of(d.results.Failures[test].Message) {
				delete(s.broken, test)
			}
		}
	}
	return s, nil
}

// runOnly adds an attempt to s and returns its results, which are empty where the runner cannot select the tests.
func (d *driver) runOnly(ctx context.Context, s *solo, tests []runner.Test) (*results, error) {
	all := newResults()
	invocations, err := d.command.Only(os.DirFS(d.dir), tests, d.scratch)
	if errors.Is(err, fault.ErrBad) {
		return all, nil
	}
	for _, invocation := range invocations {
		end, err := d.invoke(ctx, invocation)
		if err != nil {
			return nil, err
		}
		again := d.apart(end)
		s.hasNews = s.hasNews || again.header.failedOutsideTests()
		for test, id := range again.tests.ids {
			own, isKnown := d.tests.numbers[id]
			s.hasNews = s.hasNews || again.results.Marks.fails(test) && (!isKnown || !d.results.Marks.fails(own))
			if isKnown {
				all.absorb(own, again.results.attempt(test), 0)
				s.results.absorb(own, again.results.attempt(test), retried)
			}
		}
	}
	return all, err
}

// letThrough records the passes alone as retries, unless one of them is in doubt. The whole command must then decide.
func (d *driver) letThrough(ctx context.Context, s *solo) {
	if len(s.passed) == 0 || s.hasNews || d.command.GoesOnAfterTests() {
		return
	}
	block, err := d.ask(ctx)
	if err != nil || block.LocalData != "" { // A history that is out of reach vouches for nothing.
		return
	}
	isSurprising := map[string]bool{}
	for _, test := range block.Tests {
		isSurprising[test.FullName] = isSurprising[test.FullName] || test.Selector == nil || !test.Selector.Unsurprising
	}
	isChecked := map[string]bool{}
	for test, selector := range s.passed {
		pkg := cmp.Or(selector.Class, selector.Suite)
		if isSurprising[d.tests.ids[test].shown().FullName] || !d.results.Failures[test].isOwn() || !isChecked[pkg] && d.mayHaveTestMain(ctx, pkg) {
			return
		}
		isChecked[pkg] = true
	}
	for test, f := range d.results.Failures {
		if s.results.Marks.passed(test) {
			f.PassedAlone = true
			d.results.Failures[test] = f
			d.results.absorb(test, s.results.attempt(test), retried)
		}
	}
	d.header.settle(d.results, d.tests.ids)
}

// mayHaveTestMain says whether a Go package may have checks of its own, such as goleak's, which wait for all of its tests to pass.
func (d *driver) mayHaveTestMain(ctx context.Context, name string) bool {
	if d.command.Runner != testreport.GoTest {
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
