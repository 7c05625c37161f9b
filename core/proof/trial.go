package proof

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/proof/internal/sandbox"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// trial is the runs of one test.
type trial struct {
	review.Proof
	lab    *Lab
	runner *testRunner
	fix    []report.Edit
	// found is the commit of [review.AsFound].
	found string
	// own names the test's cases in the first run, and failedAtHead all that failed in it.
	own, failedAtHead map[string]bool
	// fresh says that the copy holds the head, and that nothing has run in it.
	fresh bool
	// err is a failure of this machine's, after which nothing more is run.
	err error
}

func (l *Lab) newTrial(ctx context.Context, test review.ProofTest, fix []report.Edit, isKept bool) (*trial, error) {
	if err := checkTest(test); err != nil {
		return nil, err
	}
	if err := l.reset(ctx, l.commits, report.Head); err != nil {
		return nil, fmt.Errorf("copying the commit: %s", err.Error()) // The test is not to blame.
	}
	if isKept {
		_ = l.copy.Remove(test.Path) // What cannot be removed is refused below.
	}
	// A proof that has been committed replaces nothing.
	if (!l.isFree(test.Path) && strings.TrimSpace(l.read(test.Path)) != strings.TrimSpace(test.Content)) || slices.Contains(strings.Split(test.Path, "/"), ".git") {
		return nil, fault.List{{Pointer: "/path", Message: fmt.Sprintf("%s is taken; a proof is a new file, and replaces none", test.Path)}}
	}
	r, err := l.runnerFor(test)
	if err != nil {
		return nil, err
	}
	proof := review.Proof{HeadSHA: l.head, ProofTest: test, Command: r.display(), Dir: r.dir}
	return &trial{Proof: proof, lab: l, runner: r, fix: fix, fresh: true}, nil
}

// run runs the test in one state of the code, and records that.
func (t *trial) run(ctx context.Context, state review.CodeState) review.RunResult {
	o := t.execute(ctx, state, t.runner.one, true)
	if len(t.Runs) == 0 {
		t.failedAtHead = o.names(testreport.Status.Failing)
		t.own = outcome{cases: named(o.cases, t.Test)}.names(func(testreport.Status) bool { return true })
	}
	run := o.of(t.Test, t.failedAtHead)
	run.State, run.Seconds, run.Detail = state, o.seconds, t.lab.Echoes.Mask(run.Detail)
	t.Runs = append(t.Runs, run)
	return run.Result
}

// runSuite runs the tests beside the proof with the fix. Only if one fails is it worth running them without.
func (t *trial) runSuite(ctx context.Context) {
	run := review.ProofRun{State: review.SuiteWithFix, Result: review.RunPassed, Detail: "no other test stands beside it"}
	if line := t.runner.suite(t.relatedTests()); line != nil {
		// A runner that we know nothing of may need the new file to know what to run.
		after := t.execute(ctx, review.WithFix, line, t.runner.report != "")
		before := after
		run.Seconds, run.Output = after.seconds, after.output()
		if !after.isGreen() {
			before = t.execute(ctx, review.AtHead, line, t.runner.report != "")
			run.Seconds = math.Round((after.seconds+before.seconds)*1000) / 1000
		}
		broken, passing := before.passed(), after.passed()
		maps.DeleteFunc(broken, func(name string, _ bool) bool { return passing[name] })
		passed, others := t.countNeighbors(after)
		switch {
		case len(broken) > 0:
			run.Result, run.Detail = review.RunFailed, fmt.Sprintf("it breaks %.500s", strings.Join(slices.Sorted(maps.Keys(broken)), ", "))
		case passed+others == 0 && after.isGreen():
		case passed == 0, before.Stopped != "":
			run.Result, run.Detail = review.RunError, "the tests beside it could not be run: "+cmp.Or(before.Stopped, before.trouble("each is skipped, or fails without the fix too"))
		default:
			run.Detail = "the fix passes " + terminal.Count(passed, "test") + " beside it"
			if others > 0 {
				run.Detail += fmt.Sprintf("; %d more did not run, or failed without it too", others)
			}
		}
	}
	run.Detail = t.lab.Echoes.MaskProse(run.Detail)
	t.Runs = append(t.Runs, run)
}

// countNeighbors counts the tests of a run that pass, and the others, which say nothing of a fix. The proof's own are neither.
func (t *trial) countNeighbors(o outcome) (passed, others int) {
	for _, c := range o.cases {
		switch {
		case t.own[fullName(c)]:
		case c.Status != testreport.Passed:
			others++
		case !c.Whole:
			passed++
		}
	}
	return passed, others
}

// relatedTests lists the test files that stand for a fixed file or its folder, and those of the proof's folder.
// Where these are many, they are taken only for want of others.
func (t *trial) relatedTests() (related []string) {
	const manyFiles = 20
	var siblings []string
	for _, file := range t.lab.files {
		if !language.IsTest(file) || !t.runner.takes(file) || below(t.runner.dir, file) == nil || file == t.Path {
			continue
		}
		if path.Dir(file) == path.Dir(t.Path) {
			siblings = append(siblings, file)
		}
		if slices.ContainsFunc(t.fix, func(e report.Edit) bool {
			return path.Dir(e.Path) == path.Dir(file) || Subject(file) == Subject(e.Path) ||
				strings.HasPrefix(Subject(file)+"_", strings.ToLower(path.Base(path.Dir(e.Path)))+"_")
		}) {
			related = append(related, file)
		}
	}
	if len(siblings) <= manyFiles || len(related) == 0 || t.runner.Runner == testreport.GoTest {
		related = append(related, siblings...)
	}
	return slices.Compact(slices.Sorted(slices.Values(related)))
}

// Subject is the name of a file without its extensions and the marks of a test, so that a file and its test have the same.
func Subject(file string) string {
	name, _, _ := strings.Cut(strings.ToLower(path.Base(file)), ".")
	for _, mark := range []string{"tests", "test", "spec", "_", "-"} {
		name = strings.TrimPrefix(strings.TrimSuffix(name, mark), mark)
	}
	return name
}

// execute runs a command line on a fresh copy, with or without the new test in it.
func (t *trial) execute(ctx context.Context, state review.CodeState, line []string, withTest bool) (o outcome) {
	l := t.lab
	if t.err == nil && state == review.AsFound {
		then, err := l.locate(ctx, t.found)
		if err != nil || l.reset(ctx, then, report.Head) != nil {
			o.Stopped = fmt.Sprintf("it could not be run: fetch the commit %.12s", t.found)
			return o
		}
	} else if t.err == nil && !t.fresh {
		t.err = l.reset(ctx, l.commits, map[bool]report.Side{false: report.Head, true: report.Base}[state == review.AtBase])
	}
	if t.fresh = false; t.err != nil {
		return o
	}
	var err error
	if state == review.WithFix {
		err = l.apply(t.fix)
	}
	if withTest {
		_ = l.copy.Remove(t.Path) // A link of that name would lead the test over another file.
		err = cmp.Or(err, l.write(t.Path, t.Content))
	}
	setting, missing := t.runner.equip(ctx)
	if o.unready = cmp.Or(err, missing, l.copy.MkdirAll(t.runner.dir, 0o700)); o.unready != nil {
		return o
	}
	mounts, mountErr := l.mounts()
	call, err := t.runner.invoke(setting, line)
	if t.err = errors.Join(mountErr, err); t.err != nil {
		return o
	}
	began := time.Now()
	o.Result, t.err = l.sandbox.Run(ctx, sandbox.Process{
		Line: call.Line, Dir: l.inside(t.runner.dir), Env: slices.Concat(setting.environment(l), call.Env), Mounts: append(mounts, setting.mounts...),
	})
	o.seconds = float64(time.Since(began).Milliseconds()) / 1000
	o.read(ctx, call, l.workspace)
	o.echoes = l.Echoes
	return o
}
