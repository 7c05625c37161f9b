package sandbox

import (
	"context"
	"os/exec"
	"slices"
	"syscall"

	"github.com/google/shlex"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

const (
	containerSetting = "QA_ORCHESTRATOR_SANDBOX_COMMAND"
	mountsWord       = "{mounts}"
	containerAdvice  = "set " + containerSetting + " to a container command, such as " +
		"'docker run --rm --init --network none --memory 4g --pids-limit 512 " + mountsWord + " IMAGE'"
)

// container is the user's command, which takes Docker's options in place of mountsWord and a command line at its end.
type container []string

func newContainer(command string) (container, error) {
	words, err := shlex.Split(command)
	if err != nil || slices.Index(words, mountsWord) < 1 {
		return nil, fault.Errorf("%s needs a program and the word %s; %s", containerSetting, mountsWord, containerAdvice)
	}
	if _, err := exec.LookPath(words[0]); err != nil {
		return nil, fault.Errorf("%s: %w; install it", containerSetting, err)
	}
	return words, nil
}

func (container) Isolated() bool { return true }

func (c container) run(ctx context.Context, p Process, _ Limits, attach func(*exec.Cmd), _ context.CancelCauseFunc) error {
	options := []string{"--workdir", p.Dir}
	for _, m := range p.Mounts {
		if m.Host != "" && !m.Toolchain {
			options = append(options, "--volume", m.Host+":"+m.Inside+map[bool]string{false: ":ro"}[m.Writable])
		}
	}
	for _, variable := range p.Env {
		options = append(options, "--env", variable)
	}
	at := slices.Index(c, mountsWord)
	cmd := exec.CommandContext(ctx, c[0], slices.Concat(c[1:at], options, c[at+1:], p.Line)...)
	// A client that is killed leaves its container running. It passes this signal on.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	attach(cmd)
	return cmd.Run()
}
