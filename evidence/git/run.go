// Package git is the only code that runs git. Apart from [Repo.Fetch], it never writes to the user's repository,
// where git only renews the time of a split index that it reads, and fetches nothing. It runs none of the repository's hooks, filters or monitors.
//
// A Repo answers what depends on the user's refs, index and settings. Objects reads and
// compares commits from a private, empty repository, where no setting can change the result.
package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"unsafe"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// nullDevice is understood by git on Windows too.
const nullDevice = "/dev/null"

var errTooOld = errors.New("this git is too old; install git 2.31 or later")

// runner runs git in one folder with one environment.
type runner struct {
	dir string
	env []string
}

// failure is a git process that ended with an error.
type failure struct {
	command string
	code    int
	stderr  string
}

func (f *failure) Error() string {
	return fmt.Sprintf("git %s: %s", f.command, cmp.Or(f.stderr, fmt.Sprint("exit status ", f.code)))
}

// foundNothing says whether git gave its silent "no".
func foundNothing(err error) bool {
	f, failed := errors.AsType[*failure](err)
	return failed && f.code == 1
}

// environment is this process's, less the git variables that are not named in keep.
func environment(keep ...string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		kept := slices.ContainsFunc(keep, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
		return strings.HasPrefix(entry, "GIT_") && !kept
	})
	return append(env, "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0",
		"GIT_NO_REPLACE_OBJECTS=1", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
}

func (r runner) with(env ...string) runner {
	return runner{r.dir, slices.Concat(r.env, env)}
}

// withSettings overrides git's settings, given as keys and values in turn. This is how `git -c`
// passes them on, and unlike that flag it can name a key that holds an equals sign.
func (r runner) withSettings(settings ...string) runner {
	const variable = "GIT_CONFIG_PARAMETERS="
	var all []string
	for _, entry := range r.env {
		if given, found := strings.CutPrefix(entry, variable); found && given != "" {
			all = []string{given}
		}
	}
	escape := strings.NewReplacer("'", `'\''`).Replace
	for pair := range slices.Chunk(settings, 2) {
		all = append(all, fmt.Sprintf("'%s'='%s'", escape(pair[0]), escape(pair[1])))
	}
	return r.with(variable + strings.Join(all, " "))
}

// stream hands git's output to read. Git is ended if read fails first.
func (r runner) stream(ctx context.Context, stdin io.Reader, read func(*bufio.Reader) error, args ...string) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(running, "git", args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = r.dir, r.env, stdin, &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("git was not found on PATH; install git 2.31 or later")
	} else if err != nil {
		return err
	}
	readErr := read(bufio.NewReaderSize(stdout, 64<<10))
	cutShort := errors.Is(readErr, io.EOF) || errors.Is(readErr, io.ErrUnexpectedEOF)
	if readErr != nil && !cutShort {
		stop()
		_ = stdout.Close() // Where git is a wrapper, only this ends the real one, which would keep Wait waiting.
	}
	err = cmd.Wait()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && (readErr == nil || cutShort):
		return &failure{args[0], cmd.ProcessState.ExitCode(), strings.TrimSpace(stderr.String())}
	}
	return readErr
}

// feed runs git on stdin and returns all of its output.
func (r runner) feed(ctx context.Context, stdin string, args ...string) (string, error) {
	var source io.Reader
	if stdin != "" {
		source = strings.NewReader(stdin)
	}
	var output []byte
	err := r.stream(ctx, source, func(stdout *bufio.Reader) (err error) {
		output, err = io.ReadAll(stdout)
		return err
	}, args...)
	return unsafe.String(unsafe.SliceData(output), len(output)), err // Nothing else holds output.
}

// output runs git and returns its output without the final newline.
func (r runner) output(ctx context.Context, args ...string) (string, error) {
	output, err := r.feed(ctx, "", args...)
	return strings.TrimSuffix(output, "\n"), err
}

// Version is the installed git's, such as 2.39.5. One that is too old is an error.
func Version(ctx context.Context) (string, error) {
	output, err := runner{env: environment()}.output(ctx, "version")
	if err != nil {
		return "", err
	}
	version := strings.TrimPrefix(output, "git version ")
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err == nil && major*100+minor < 231 {
		return version, errTooOld
	}
	return version, nil
}

// records splits output that git wrote under -z.
func records(output string) []string {
	all := strings.Split(output, "\x00")
	return all[:len(all)-1]
}

// checkRevision refuses what git would take for an option, a range or a second request.
func checkRevision(revision string) error {
	switch {
	case strings.HasPrefix(revision, "-"):
		return fault.Errorf("%.80q is not a ref: it starts with a dash; give a branch, tag or commit id", revision)
	case strings.ContainsAny(revision, "\x00\r\n") || revision == "" || len(revision) > 1024:
		return fault.Errorf("%.80q is not a ref; give a branch, tag or commit id", revision)
	case strings.Contains(revision, ".."):
		return fault.Errorf("%.80q is a range; give its two ends as base and head", revision)
	}
	return nil
}
