package proof

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/internal/runner"
	"github.com/qa-orch/qa-orch/core/proof/internal/sandbox"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/secret"
)

// outcome is what one run of a runner left.
type outcome struct {
	echoes secret.Echoes
	sandbox.Result
	seconds float64
	// unready is why the runner could not be started.
	unready error
	cases   []testreport.Case
	// alarms are failures that belong to no test.
	alarms []string
}

func (o *outcome) read(ctx context.Context, call runner.Invocation, w *workspace) {
	var batch *testreport.Batch
	var err error
	if call.Report == "" {
		var plain bytes.Buffer
		batch, err = call.Follow(bytes.NewReader(o.Stdout), &plain)
		o.Stdout = plain.Bytes()
	} else {
		// The run may have left a link to a file of the user's, or a pipe that never ends, in its report's place.
		for _, folder := range []string{w.own("reports"), w.own("copy")} {
			if strings.HasPrefix(call.Report, folder) {
				removeIrregular(folder)
			}
		}
		batch, err = call.Read(ctx, w.scratch, nil)
	}
	if err != nil {
		return // The output says why there is no report.
	}
	for _, r := range batch.Reports {
		o.cases, o.alarms = append(o.cases, r.Cases...), append(o.alarms, r.Alarms...)
	}
}

func removeIrregular(folder string) {
	unlock(folder)
	_ = filepath.WalkDir(folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !entry.Type().IsRegular() {
			_ = os.Remove(name)
		}
		return nil
	})
}

// of is what the report says of one test, with its subtests or parameters.
// It does not pass by skipping one of those that failed at the head.
func (o outcome) of(test string, failedAtHead map[string]bool) review.ProofRun {
	run := review.ProofRun{Result: review.RunError, Output: o.output()}
	own := named(o.cases, test)
	if len(own) == 0 {
		own = []testreport.Case{{}}
	}
	worst := slices.MaxFunc(own, func(a, b testreport.Case) int { return cmp.Compare(a.Status, b.Status) })
	if worst.Failure != nil {
		run.Detail = worst.Failure.Message
	}
	dodged := slices.ContainsFunc(own, func(c testreport.Case) bool { return c.Status == testreport.Skipped && failedAtHead[fullName(c)] })
	switch fatal := o.fatalError(test); {
	case o.Stopped != "":
		run.Result, run.Detail = review.RunStopped, o.Stopped
	case slices.ContainsFunc(own, func(c testreport.Case) bool {
		return c.Flaky || c.Superseded || (c.Retry && c.Status == testreport.Passed)
	}):
		run.Detail = "it passes only on a retry"
	case isTimeOut(run.Detail):
		run.Detail = "it timed out by the runner's own limit, which is no assertion"
	case fatal != "":
		run.Result, run.Detail = review.RunFailed, fatal
	case worst.Status == testreport.Failed:
		run.Result = review.RunFailed
	case worst.Status == testreport.Errored && !strings.HasPrefix(run.Detail, "failed on "): // That is pytest's word for a fixture's failure.
		run.Result = review.RunFailed
	case worst.Status == testreport.Errored:
		run.Detail = "it did not load: " + run.Detail
	case dodged, worst.Status == testreport.Skipped && !o.fails():
		run.Detail = "it was skipped"
	case worst.Status == testreport.Passed && len(o.alarms) == 0:
		run.Result = review.RunPassed
	case worst.Status == testreport.Passed && len(own) == len(o.cases) && slices.Contains(o.alarms, runner.UnhandledError):
		run.Result, run.Detail = review.RunFailed, "an error that nothing handles"
	default:
		run.Detail = o.trouble("the report has no test of that name")
	}
	return run
}

// isTimeOut knows the runners' own time limits, which a busy machine reaches too. Vitest 3 reports one as STACK_TRACE_ERROR.
func isTimeOut(message string) bool {
	return regexp.MustCompile(`^(Error: )?(thrown: "Exceeded timeout of|(Test|Hook) timed out in|STACK_TRACE_ERROR|Failed: Timeout \(?>|panic: test timed out)`).MatchString(message)
}

// lacksGoModule knows how the go command fails to fetch one in the sandbox.
func lacksGoModule(message string) bool {
	return regexp.MustCompile(`/cache/download.*: read-only file system|module lookup disabled by GOPROXY=off`).MatchString(message)
}

// fatalError is the crash that pytest tells of in place of a report, if the test was running.
func (o outcome) fatalError(test string) string {
	function, _, _ := strings.Cut(test, "[")
	function = function[strings.LastIndexAny(function, ":.")+1:]
	found := regexp.MustCompile(`(?s)(Fatal Python error: [^\n]*).*, line \d+ in ` + regexp.QuoteMeta(function) + `\n`).FindSubmatch(o.Stderr)
	if found == nil || len(o.cases) > 0 {
		return ""
	}
	return plaintext.Clip(secret.MaskLog(string(found[1])), 300)
}

// trouble says why a run gave no verdict on its tests. Where the runner met no trouble, that is otherwise.
func (o outcome) trouble(otherwise string) string {
	if o.unready != nil {
		return "it could not be started: " + o.unready.Error()
	}
	for _, c := range o.cases {
		if c.Failure != nil && (c.Whole || c.Status == testreport.Errored) {
			if lacksGoModule(c.Failure.Message) {
				return "a Go module is not downloaded, so run `go mod download` first: " + c.Failure.Message
			}
			return "it did not build or load: " + c.Failure.Message
		}
	}
	switch {
	case len(o.alarms) > 0:
		return o.alarms[0]
	case len(o.cases) > 0:
		return otherwise
	}
	said := plaintext.OneLine(o.output()) // The first line may be only a banner, or how to call the runner.
	return strings.TrimSuffix("the runner ended with no test's result: "+plaintext.Clip(said, 300), ": ")
}

func (o outcome) fails() bool {
	return slices.ContainsFunc(o.cases, func(c testreport.Case) bool { return c.Status.Failing() })
}

func (o outcome) isGreen() bool {
	return len(o.cases) > 0 && !o.fails() && len(o.alarms) == 0 && o.Stopped == ""
}

func (o outcome) passed() map[string]bool {
	return o.names(func(s testreport.Status) bool { return s == testreport.Passed })
}

func (o outcome) names(has func(testreport.Status) bool) map[string]bool {
	names := map[string]bool{}
	for _, c := range o.cases {
		if has(c.Status) {
			names[fullName(c)] = true
		}
	}
	return names
}

// output is the start and the end of what was printed.
func (o outcome) output() string {
	const kept = 3000
	text := strings.ToValidUTF8(secret.MaskLog(o.echoes.Mask(string(o.Stdout)+string(o.Stderr))), "\uFFFD")
	if len(text) <= 2*kept {
		return text
	}
	return plaintext.Clip(text, kept) + "\n" + strings.ToValidUTF8(text[len(text)-kept:], "")
}
