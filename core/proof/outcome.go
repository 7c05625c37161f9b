package proof

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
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
func (o outcome) of(test string) review.ProofRun {
	run := review.ProofRun{Result: review.RunError, Output: o.output()}
	own := slices.DeleteFunc(slices.Clone(o.cases), func(c testreport.Case) bool { return c.Whole || !isNamed(c.Name, test) })
	if len(own) == 0 {
		own = []testreport.Case{{}}
	}
	worst := slices.MaxFunc(own, func(a, b testreport.Case) int { return cmp.Compare(a.Status, b.Status) })
	if worst.Failure != nil {
		run.Detail = worst.Failure.Message
	}
	switch {
	case o.Stopped != "":
		run.Result, run.Detail = review.RunStopped, o.Stopped
	case slices.ContainsFunc(own, func(c testreport.Case) bool {
		return c.Flaky || c.Superseded || (c.Retry && c.Status == testreport.Passed)
	}):
		run.Detail = "it passes only on a retry"
	case worst.Status == testreport.Failed:
		run.Result = review.RunFailed
	case worst.Status == testreport.Errored && !strings.HasPrefix(run.Detail, "failed on "): // That is pytest's word for a fixture's failure.
		run.Result = review.RunFailed
	case worst.Status == testreport.Errored:
		run.Detail = "it did not load: " + run.Detail
	case worst.Status == testreport.Passed && len(o.alarms) == 0:
		run.Result = review.RunPassed
	case worst.Status == testreport.Skipped && !o.fails():
		run.Detail = "it was skipped"
	default:
		run.Detail = o.trouble()
	}
	return run
}

// isNamed compares the last parts of two names, as each runner has its own way to put a file or a suite before one.
func isNamed(reported, test string) bool {
	for _, suffix := range []string{"/", "["} {
		if strings.HasPrefix(reported, test+suffix) {
			return true
		}
	}
	reported, test = " "+strings.Join(nameParts(reported), " "), " "+strings.Join(nameParts(test), " ")
	bare, _, _ := strings.Cut(reported, "[")
	return strings.HasSuffix(reported, test) || strings.HasSuffix(test, bare) || strings.HasSuffix(bare, test)
}

func nameParts(name string) []string {
	return strings.FieldsFunc(strings.TrimSuffix(name, "()"), func(r rune) bool { return strings.ContainsRune(" :>›.#", r) })
}

// trouble says why a run gave no verdict on its test.
func (o outcome) trouble() string {
	if o.unready != nil {
		return "it could not be started: " + o.unready.Error()
	}
	for _, c := range o.cases {
		if c.Failure != nil && (c.Whole || c.Status == testreport.Errored) {
			return "it did not build or load: " + c.Failure.Message
		}
	}
	switch {
	case len(o.alarms) > 0:
		return o.alarms[0]
	case len(o.cases) > 0:
		return "the report has no test of that name"
	}
	said, _, _ := strings.Cut(strings.TrimSpace(o.output()), "\n")
	return strings.TrimSuffix("no test ran: "+plaintext.Clip(said, 300), ": ")
}

func (o outcome) fails() bool {
	return slices.ContainsFunc(o.cases, func(c testreport.Case) bool { return c.Status.Failing() })
}

func (o outcome) isGreen() bool {
	return len(o.cases) > 0 && !o.fails() && len(o.alarms) == 0 && o.Stopped == ""
}

func (o outcome) passed() map[string]bool {
	names := map[string]bool{}
	for _, c := range o.cases {
		if c.Status == testreport.Passed {
			names[strings.TrimSpace(c.Class+" "+c.Name)] = true
		}
	}
	return names
}

// output is the start and the end of what was printed.
func (o outcome) output() string {
	const kept = 3000
	text := strings.ToValidUTF8(secret.MaskLog(string(o.Stdout)+string(o.Stderr)), "\uFFFD")
	if len(text) <= 2*kept {
		return text
	}
	return plaintext.Clip(text, kept) + "\n" + strings.ToValidUTF8(text[len(text)-kept:], "")
}
