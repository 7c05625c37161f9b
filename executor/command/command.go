// Package command runs jobs in any program. The program reads an [executor.Job] as JSON
// on stdin, and prints {"answer": ..., "usage": ...}. See docs/reference/executors.md.
package command

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/internal/process"
	"github.com/qa-orch/qa-orch/sdk/language"
)

// exitTransient is EX_TEMPFAIL, with which a program asks for a retry.
const exitTransient = 75

// Executor runs one program, with no shell and with this process's environment. Make one with New.
type Executor struct {
	path  string
	args  []string
	typed []string
}

// New finds the program. Jobs run in an empty folder, so arguments that name files are made absolute.
func New(program string, args ...string) (*Executor, error) {
	path, err := process.Find(program, "check the program that follows --")
	if err != nil {
		return nil, err
	}
	return &Executor{path: path, args: Absolute(args), typed: args}, nil
}

// Absolute returns args with each one that names an existing file made an absolute path.
func Absolute(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if info, err := os.Stat(arg); err == nil && info.Mode().IsRegular() {
			if path, err := filepath.Abs(arg); err == nil {
				args[i] = path
			}
		}
	}
	return args
}

// Identify covers the command line and the code that it names, so that editing a script retires its checkpoints.
func (e *Executor) Identify(context.Context) (executor.Identity, error) {
	version := sha256.New()
	fmt.Fprintf(version, "%q", e.typed)
	for _, path := range append([]string{e.path}, e.args...) {
		if path == e.path || isScript(path) {
			sample(version, path)
		}
	}
	return executor.Identity{Name: "command " + filepath.Base(e.path), Version: fmt.Sprintf("%x", version.Sum(nil))}, nil
}

// isScript tells code from other files, such as a log, that change with every run.
func isScript(path string) bool {
	row := language.For(filepath.ToSlash(path))
	return row.Family != "" || slices.Contains([]string{"shell", "powershell", "lua", "perl"}, row.Name) || filepath.Ext(path) == ".jar"
}

// sample writes a file's size and its start, where a compiled program has its build id.
// A file that cannot be read adds nothing: running it will say why.
func sample(w io.Writer, path string) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	_, _ = io.CopyN(w, file, 1<<20)
	size, _ := file.Seek(0, io.SeekEnd)
	fmt.Fprint(w, size)
}

// Execute runs one job.
func (e *Executor) Execute(ctx context.Context, job executor.Job) (executor.Result, error) {
	request, err := json.Marshal(job)
	if err != nil {
		return executor.Result{}, err
	}
	output, err := process.Command{Path: e.path, Args: e.args, Stdin: string(request) + "\n"}.Run(ctx)
	if exit, ok := errors.AsType[*process.ExitError](err); ok && exit.Code == exitTransient {
		return executor.Result{}, executor.Transient.Errorf("%v", exit)
	}
	if err != nil {
		return executor.Result{}, err
	}
	return parse(output)
}

func parse(output []byte) (executor.Result, error) {
	var reply struct {
		Answer json.RawMessage
		Usage  review.Usage
	}
	err := json.Unmarshal(output, &reply)
	if err == nil && reply.Answer == nil {
		err = errors.New("it has no answer")
	}
	result := executor.Result{Answer: reply.Answer, Usage: reply.Usage}
	if err != nil {
		return result, executor.Invalid.Errorf(`the output is not valid JSON of the form {"answer": ..., "usage": ...}: %v`, err)
	}
	// A program may pass on the model's text as a string, unparsed.
	var text string
	if json.Unmarshal(reply.Answer, &text) == nil {
		result.Answer = []byte(text)
	}
	return result, nil
}
