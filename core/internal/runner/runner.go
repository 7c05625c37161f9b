// Package runner asks go test, pytest, Jest, Vitest and Playwright for their reports, of all tests or of some.
// It writes the command lines and reads what they leave. The caller starts the processes, wherever it likes.
package runner

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/internal/rerun"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// UnhandledError is the alarm for an exception or a rejection that no test of Vitest's caught.
const UnhandledError = "Vitest caught an error outside any test"

// Test selects a test, or with Whole all of its package or file. Go and pytest find it by Class, the others by File.
type Test = rerun.Test

// TestOf selects the test of a case.
func TestOf(c *testreport.Case) Test { return Test{Group: *c.Group, Name: c.Name, Whole: c.Whole} }

// Command is a runner's command line.
type Command struct {
	Runner testreport.Runner
	// Program starts the runner, as in "uv run pytest". Args are the runner's own.
	Program, Args []string
}

// Usual is the command that starts a runner with no arguments. It returns false for one that this package cannot ask.
func Usual(runner testreport.Runner) (Command, bool) {
	program := rerun.Program(runner)
	return Command{Runner: runner, Program: program}, program != nil
}

// Recognise finds the runner in a command line, behind any launcher such as npx or "python -m".
// If none is there, the whole line is taken to start the runner that is given, as "npm test" may.
func Recognise(line []string, given testreport.Runner) (Command, bool) {
	for i, word := range line {
		name := strings.ToLower(path.Base(filepath.ToSlash(word)))
		name, _, _ = strings.Cut(strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd"), "@")
		runner, end := testreport.Runner(strings.Replace(name, "py.test", "pytest", 1)), i+1
		usual, isKnown := Usual(runner)
		if !isKnown || i > 0 && slices.Contains(strings.Fields("-c -p --package --with --from --extra --group make just task"), line[i-1]) {
			continue // It names something else.
		}
		if verb := usual.Program[len(usual.Program)-1]; verb != string(runner) && end < len(line) && line[end] == verb {
			end++
		} else if runner == testreport.GoTest || runner == testreport.Playwright {
			continue
		}
		return Command{runner, line[:end:end], line[end:]}, true
	}
	if _, isKnown := Usual(given); !isKnown || len(line) == 0 {
		return Command{}, false
	}
	if end := slices.Index(line, "--") + 1; end > 0 {
		return Command{given, line[:end:end], line[end:]}, true
	} else if line[0] == "npm" {
		line = append(slices.Clip(line), "--")
	}
	return Command{Runner: given, Program: line}, true
}

// Invocation is one process to start, which leaves a report.
type Invocation struct {
	Line []string
	// Env holds variables to add to the environment.
	Env []string
	// Report is the file that it writes, or "" where the report is its standard output.
	Report string
	// Since, if set, is when the process started. A Report that the command names may be left from an earlier run.
	Since time.Time

	// unhandled is where Vitest is made to tell of the errors that its own reports leave out.
	unhandled string
	goOutput  testreport.GoOutput
}

// All runs what the command would, to the end even if it says to stop at a failure. The report goes into folder,
// an absolute path that the process can write to, unless the command names a file for it.
func (c Command) All(folder string) (Invocation, error) {
	folder, err := os.MkdirTemp(folder, "report-")
	if err != nil {
		return Invocation{}, err
	}
	return c.ask(folder)
}

// Only runs just the tests, with the command's other options and without coverage, which would replace that of the
// whole run. Dir holds the files of the folder in which it is to run.
func (c Command) Only(dir fs.FS, tests []Test, folder string) (invocations []Invocation, err error) {
	args, operands := c.withoutSelection()
	if c.Runner == testreport.Pytest {
		tests = belowRoot(dir, operands, tests)
	} else if c.Runner == testreport.GoTest && !strings.Contains(c.value("-run"), "/") {
		tests = topLevel(tests)
	}
	selections, ok := rerun.Arguments(dir, c.Runner, tests)
	if !ok {
		return nil, fault.Errorf("a test has a name that no filter of %s can select", c.Runner)
	}
	for _, selection := range selections {
		own, err := os.MkdirTemp(folder, "report-")
		if err != nil {
			return nil, err
		}
		narrowed := Command{c.Runner, c.Program, args}
		narrowed.Args = narrowed.with(slices.Concat(selection, c.forSome(dir, own))...)
		invocation, err := narrowed.ask(own)
		if err != nil {
			return nil, err
		}
		invocations = append(invocations, invocation)
	}
	return invocations, nil
}

// Follow reads the standard output of an invocation with no Report file, and prints to out what the runner alone would have.
func (i Invocation) Follow(stdout io.Reader, out io.Writer) (*testreport.Batch, error) {
	return testreport.FollowGo(stdout, out, i.goOutput)
}

// Read returns the report of an invocation that has ended. Dir is where it ran, and stdout matters only without a Report file.
func (i Invocation) Read(ctx context.Context, dir string, stdout io.Reader) (*testreport.Batch, error) {
	if i.Report == "" {
		return i.Follow(stdout, io.Discard)
	}
	batch, err := testreport.Load(ctx, testreport.Sources{Dir: dir, Paths: []string{i.Report}, Since: i.Since})
	if err != nil || i.unhandled == "" || len(batch.Reports) == 0 {
		return batch, err
	}
	if _, err := os.Stat(i.unhandled); !errors.Is(err, fs.ErrNotExist) {
		batch.Reports[0].Alarms = append(batch.Reports[0].Alarms, UnhandledError)
	}
	return batch, nil
}
