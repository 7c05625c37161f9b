package wasm

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/wasm/testdata/guests"
)

func TestWorkerEndsWhenItsParentIsKilled(t *testing.T) {
	if cacheDir := os.Getenv("BE_THE_PARENT"); cacheDir != "" {
		m := open(t, cacheDir, guests.Assemble("fd_write", guests.Spin, ""))
		m.timeLimit = time.Minute
		for range Parallel() {
			go m.Call(t.Context(), nil) //nolint:errcheck // It never returns.
		}
		time.Sleep(time.Minute)
	}
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), "BE_THE_PARENT="+t.TempDir())
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	defer parent.Wait()         //nolint:errcheck // It was killed.
	defer parent.Process.Kill() //nolint:errcheck // In case the test ends early.

	var worker string
	eventually(t, "a worker to spin", func() bool {
		processes, _ := filepath.Glob("/proc/[0-9]*")
		for _, worker = range processes {
			if _, parentID, ticks := status(worker); parentID == parent.Process.Pid && ticks > 30 {
				return true
			}
		}
		return false
	})
	if err := parent.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	eventually(t, fmt.Sprint(worker, " to end"), func() bool {
		running, _, _ := status(worker)
		return !running
	})
}

func status(process string) (running bool, parentID, userTicks int) {
	stat, err := os.ReadFile(process + "/stat")
	if err != nil {
		return false, 0, 0
	}
	fields := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:]))
	parentID, _ = strconv.Atoi(fields[1])
	userTicks, _ = strconv.Atoi(fields[11])
	return fields[0] != "Z", parentID, userTicks
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}
