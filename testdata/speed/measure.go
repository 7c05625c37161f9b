//go:build linux

package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

var runs = 5

// sample is one process's wall and processor time, and the peak memory of the largest process under it.
type sample struct {
	wall, busy time.Duration
	peakKB     int64
}

func (s sample) String() string {
	if s.peakKB == 0 {
		return fmt.Sprintf("%.1f ms", s.wall.Seconds()*1000)
	}
	return fmt.Sprintf("%s, %d MiB", millis(s.wall), s.peakKB>>10)
}

func millis(d time.Duration) string {
	return fmt.Sprintf("%d ms", d.Round(time.Millisecond).Milliseconds())
}

// measure runs a command to its end. Exit code 1 is a result, such as failing tests.
// The output is not kept: Linux counts this program's own peak memory towards its children's.
func measure(cmd *exec.Cmd) sample {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil && (cmd.ProcessState.ExitCode() != 1 || stderr.Len() > 0) {
		log.Panicf("%s: %v\n%.2000s", cmd, err, &stderr)
	}
	return sample{time.Since(start), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), peakKB(cmd)}
}

func peakKB(cmd *exec.Cmd) int64 { return cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss }

func median(samples []sample) sample {
	var walls, busy []time.Duration
	var peaks []int64
	for _, s := range samples {
		walls, busy, peaks = append(walls, s.wall), append(busy, s.busy), append(peaks, s.peakKB)
	}
	slices.Sort(walls)
	slices.Sort(busy)
	slices.Sort(peaks)
	return sample{wall: walls[len(walls)/2], busy: busy[len(busy)/2], peakKB: peaks[len(peaks)/2]}
}

// folder makes an empty folder.
func (l *lab) folder() string { return must(os.MkdirTemp(l.scratch, "")) }

// qaOrch is a command on a data folder, whose first use finds the caches empty.
func (l *lab) qaOrch(dataDir string, args ...string) *exec.Cmd {
	cmd := exec.Command(l.binary, args...)
	cmd.Dir = l.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + l.scratch, "QA_ORCHESTRATOR_DATA_DIR=" + dataDir}
	return cmd
}

// peer is a command of a peer, with the newer Node and git that some need.
func (l *lab) peer(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(l.tools, program), args...)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + filepath.Join(l.tools, "peer-runtimes/bin") + ":" + os.Getenv("PATH"),
		"HOME=" + l.scratch, "OCR_NO_UPDATE=1", "DO_NOT_TRACK=1"}
	return cmd
}

func git(dir string, args ...string) []byte {
	return must(exec.Command("git", append([]string{"-C", dir}, args...)...).Output())
}
