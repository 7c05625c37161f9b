package faults_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/qa-orch/qa-orch/testdata/reportgen"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

const insideNamespace = "QA_ORCH_TEST_INSIDE_NAMESPACE"

// smallDisk mounts 64 MiB that only this test sees. For that, the test runs again in
// a mount namespace of its own, and the first run gets no folder.
func smallDisk(t *testing.T) string {
	if os.Getenv(insideNamespace) != "" {
		folder := t.TempDir()
		if err := syscall.Mount("tmpfs", folder, "tmpfs", 0, "size=64m"); err != nil {
			t.Skipf("cannot mount a disk to fill: %v", err)
		}
		t.Cleanup(func() { must(t, syscall.Unmount(folder, syscall.MNT_DETACH)) })
		return folder
	}
	testkit.Binary(t)
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), insideNamespace+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	switch output, err := cmd.CombinedOutput(); {
	case cmd.ProcessState == nil || strings.Contains(string(output), "--- SKIP"):
		t.Skipf("needs user namespaces: %v %s", err, output)
	case err != nil:
		t.Fatalf("%v\n%s", err, output)
	}
	return ""
}

// fill leaves only so many bytes free on the disk.
func fill(t *testing.T, disk string, free int64) {
	path := filepath.Join(disk, "filler")
	must(t, os.WriteFile(path, nil, 0o600))
	var stat syscall.Statfs_t
	must(t, syscall.Statfs(disk, &stat))
	must(t, os.WriteFile(path, make([]byte, max(int64(stat.Bavail)*stat.Bsize-free, 0)), 0o600))
}

func TestAFullDiskIsNamedAndLosesNothing(t *testing.T) {
	disk := smallDisk(t)
	if disk == "" {
		return
	}
	u := newUser(t)
	u.data = filepath.Join(disk, "data")
	exported := filepath.Join(disk, "review.json")
	writes := func(round int) [][]string {
		u.Write(testkit.Files{"new.py": strings.Repeat("x = 1\n", round)})
		return [][]string{
			{"review", "--commit", "HEAD", "--json", "--output", exported},
			{"review", "--uncommitted"},
			{"tests", "import", u.testReport(reportgen.Run{Tests: 100, Number: round})},
			{"profile", "install", u.module(round)},
			{"setup", "--executor", "none", "--provider", "openai", "--model", "model-" + strings.Repeat("x", round)},
		}
	}
	for _, args := range writes(1) {
		u.run(args...)
	}

	fill(t, disk, 0)
	for _, args := range writes(2) {
		u.start(args...).expect(3, " space")
	}

	fill(t, disk, 20<<20)
	u.start("review", "--commit", "HEAD").expect(3, "free some space")
	if reviews, runs := len(u.storedReviews()), len(u.testRuns()); reviews != 2 || runs != 1 {
		t.Errorf("%d reviews and %d test runs are left, want 2 and 1", reviews, runs)
	}
	u.start("profile", "show", "mine").expect(0, "v1")
	u.start("config", "show", "--json").expect(0, `"model-x"`)
	u.run("verify", exported)
	u.run("reviews", "prune", "--older-than", "0s")
	if left := u.storedReviews(); len(left) > 0 {
		t.Errorf("pruning left %d reviews", len(left))
	}

	fill(t, disk, 64<<20)
	for _, args := range writes(2) {
		u.run(args...)
	}
}

func TestAFullCacheDiskCostsOnlyTime(t *testing.T) {
	disk := smallDisk(t)
	if disk == "" {
		return
	}
	u := newUser(t)
	u.cache = filepath.Join(disk, "cache")
	fill(t, disk, 0)
	u.run("profile", "install", u.module(1))
}
