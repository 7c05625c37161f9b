package sandbox

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"
)

const (
	watchEvery        = 25 * time.Millisecond
	threadsPerProcess = 8
)

// watch stops a sandbox whose processes together pass a limit. Control groups would be exact, but a user cannot count on having them.
func watch(ctx context.Context, pid int, limits Limits, stop context.CancelCauseFunc) {
	proc := os.DirFS(fmt.Sprintf("/proc/%d/root/proc", pid))
	host, _ := os.Stat("/proc")
	for ticks := time.Tick(watchEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		// Until the sandbox has its own root, that folder is the host's.
		if own, err := fs.Stat(proc, "."); err == nil && !os.SameFile(own, host) {
			if reached := check(proc, limits); reached != "" {
				stop(reached)
			}
		}
	}
}

func check(proc fs.FS, limits Limits) limit {
	processes, _ := fs.Glob(proc, "[1-9]*")
	var threads, kibibytes int
	for _, process := range processes[:min(len(processes), limits.Processes)] {
		status, _ := fs.ReadFile(proc, process+"/status") // One that has ended uses nothing.
		threads += field(status, "Threads")
		kibibytes += field(status, "RssAnon") + field(status, "RssShmem") + field(status, "VmSwap")
	}
	switch {
	case len(processes) > limits.Processes || threads > limits.Processes*threadsPerProcess/2:
		return limit(fmt.Sprintf("it started more than %d processes, or too many threads", limits.Processes))
	case limits.MemoryMiB > 0 && kibibytes>>10 > limits.MemoryMiB:
		return limit(fmt.Sprintf("it used more than %d MiB of memory", limits.MemoryMiB))
	}
	return ""
}

func field(status []byte, name string) (value int) {
	_, rest, _ := strings.Cut(string(status), "\n"+name+":")
	_, _ = fmt.Sscan(rest, &value) // A process that is ending lacks some.
	return value
}
