package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// system is what programs need of the host. Of /etc it names only what holds no secret.
const system = "/usr /bin /sbin /lib /lib32 /lib64 /nix/store /etc/alternatives /etc/ld.so.* /etc/localtime /etc/timezone " +
	"/etc/ssl/certs /etc/ssl/openssl.cnf /etc/mime.types /etc/services /etc/protocols /etc/java-* /etc/maven/m2.conf /etc/os-release"

// maxFileBytes bounds each file that a run writes.
const maxFileBytes = 1 << 30

// bubblewrap is the path of bwrap.
type bubblewrap string

// newBubblewrap tries it once, so that a system which forbids it is known before any work is done.
func newBubblewrap(ctx context.Context) (confinement, error) {
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, fault.Errorf("a proof runs code, and only in a sandbox; install bubblewrap (apt install bubblewrap), or %s", containerAdvice)
	}
	b := bubblewrap(path)
	var said bytes.Buffer
	trial := Process{Line: []string{"/usr/bin/env"}, Dir: "/"}
	if err := b.run(ctx, trial, Limits{Processes: DefaultProcesses}, func(cmd *exec.Cmd) { cmd.Stderr = &said }, func(error) {}); err != nil {
		return nil, fault.Errorf("bubblewrap cannot make a sandbox here (%s); allow it user namespaces, or %s",
			cmp.Or(strings.TrimSpace(said.String()), err.Error()), containerAdvice)
	}
	return b, nil
}

func (bubblewrap) Isolated() bool { return false }

func (b bubblewrap) run(ctx context.Context, p Process, limits Limits, attach func(*exec.Cmd), stop context.CancelCauseFunc) error {
	// Linux ties --die-with-parent to the thread that started the child.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	info, infoEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer info.Close()
	gateEnd, gate, err := os.Pipe()
	if err != nil {
		return err
	}
	defer gate.Close()

	cmd := exec.CommandContext(ctx, string(b), arguments(p)...)
	// The sandbox's first process is bwrap's own, and its environment can be read there.
	cmd.Env, cmd.ExtraFiles = []string{}, []*os.File{infoEnd, gateEnd}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// Until the gate opens, the first process is in this group and does not yet die with its parent.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	attach(cmd)
	err = cmd.Start()
	if err = cmp.Or(err, infoEnd.Close(), gateEnd.Close()); err != nil {
		return err
	}
	var started struct {
		Pid int `json:"child-pid"`
	}
	if err = json.NewDecoder(info).Decode(&started); err == nil {
		err = restrain(started.Pid, limits)
	}
	if err != nil {
		_ = cmd.Cancel()
		return fmt.Errorf("starting the sandbox: %w (%s)", err, fmt.Sprint(cmd.Wait()))
	}
	watching, done := context.WithCancel(ctx)
	defer done()
	go watch(watching, started.Pid, limits, stop)
	return cmp.Or(gate.Close(), cmd.Wait())
}

// restrain sets the limits that the kernel holds a process and its children to. It does not count root's processes, so watch does.
func restrain(pid int, limits Limits) (err error) {
	for resource, most := range map[int]uint64{
		unix.RLIMIT_NPROC: uint64(limits.Processes * threadsPerProcess), unix.RLIMIT_FSIZE: maxFileBytes, unix.RLIMIT_CORE: 0,
	} {
		var inherited unix.Rlimit
		err = cmp.Or(err, unix.Getrlimit(resource, &inherited))
		most = min(most, inherited.Max)
		err = cmp.Or(err, unix.Prlimit(pid, resource, &unix.Rlimit{Cur: most, Max: most}, nil))
	}
	return err
}

func arguments(p Process) []string {
	args := strings.Fields("--unshare-all --die-with-parent --new-session --cap-drop ALL --info-fd 3 --block-fd 4 --proc /proc --dev /dev")
	var mounts []Mount
	for pattern := range strings.FieldsSeq(system) {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			mounts = append(mounts, Mount{Host: path, Inside: path})
		}
	}
	// A mount covers those above it, so the shortest paths go first.
	mounts = append(mounts, p.Mounts...)
	slices.SortStableFunc(mounts, func(a, b Mount) int { return len(a.Inside) - len(b.Inside) })
	// A folder of bwrap's own is memory that no process is charged for.
	sealed := []string{"--remount-ro", "/dev", "--remount-ro", "/"}
	for i, m := range mounts {
		switch {
		case m.Writable:
			args = append(args, "--bind", m.Host, m.Inside)
		case m.Host != "":
			args = append(args, "--ro-bind", m.Host, m.Inside)
		case isShown(m.Inside, mounts[:i]):
			args, sealed = append(args, "--tmpfs", m.Inside), append(sealed, "--remount-ro", m.Inside)
		}
	}
	for _, variable := range p.Env {
		name, value, _ := strings.Cut(variable, "=")
		args = append(args, "--setenv", name, value)
	}
	return slices.Concat(args, sealed, []string{"--chdir", p.Dir, "--"}, p.Line)
}

// isShown says whether one of the mounts shows a folder of the host's in its own place.
func isShown(folder string, mounts []Mount) bool {
	info, err := os.Stat(folder)
	return err == nil && info.IsDir() && slices.ContainsFunc(mounts, func(m Mount) bool {
		return m.Host == m.Inside && strings.HasPrefix(folder+"/", m.Host+"/")
	})
}
