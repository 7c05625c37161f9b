//go:build unix

package process_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/executor/internal/process"
)

func shell(script string, args ...string) process.Command {
	return process.Command{Path: "/bin/sh", Args: append([]string{"-c", script, "sh"}, args...)}
}

func TestEachRunHasAnEmptyFolderThatIsRemoved(t *testing.T) {
	command := shell("ls -A; touch left; cat; pwd")
	command.Stdin = "in:"
	output, err := command.Run(t.Context())
	dir, ok := strings.CutPrefix(strings.TrimSpace(string(output)), "in:")
	if _, missing := os.Stat(dir); err != nil || !ok || missing == nil {
		t.Errorf("got %q, %v", output, err)
	}
}

func TestAFailureSaysWhatTheProgramSaid(t *testing.T) {
	_, err := shell("yes noise | head -n 5000 >&2; echo the cause >&2; exit 7").Run(t.Context())
	if exit, ok := errors.AsType[*process.ExitError](err); !ok || exit.Code != 7 || !strings.HasSuffix(err.Error(), "the cause") || len(err.Error()) > 1000 {
		t.Errorf("got %v", err)
	}
}

func TestEndlessOutputIsStopped(t *testing.T) {
	if _, err := shell("yes").Run(t.Context()); err == nil || !strings.Contains(err.Error(), "more than the limit") {
		t.Errorf("got %v", err)
	}
}

// The child holds a named pipe open, so the pipe's end is the child's.
func TestNoProcessIsLeftBehind(t *testing.T) {
	for name, script := range map[string]string{
		"after an exit":           `exec 3>"$1"; sleep 60 >/dev/null 2>&1 &`,
		"ignoring SIGTERM":        `exec 3>"$1"; trap "" TERM INT; sleep 60 & echo started; wait`,
		"in a session of its own": `exec 3>"$1"; setsid sh -c 'echo started; sleep 60' & wait`,
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath("setsid"); err != nil && strings.Contains(script, "setsid") {
				t.Skip("needs setsid")
			}
			path := filepath.Join(t.TempDir(), "pipe")
			if err := syscall.Mkfifo(path, 0o600); err != nil {
				t.Fatal(err)
			}
			ended := make(chan error, 1)
			go func() {
				_, err := os.ReadFile(path)
				ended <- err
			}()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			command := shell(script, path)
			command.WatchStdout = func([]byte) error {
				cancel()
				return nil
			}
			if _, err := command.Run(ctx); !errors.Is(err, ctx.Err()) {
				t.Errorf("got %v, want %v", err, ctx.Err())
			}
			select {
			case <-ended:
			case <-time.After(30 * time.Second):
				t.Error("the child is still running")
			}
		})
	}
}
