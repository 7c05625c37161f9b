//go:build unix

package faults_test

import (
	"fmt"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/gofrs/flock"

	"github.com/qa-orch/qa-orch/mcp"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestManyReviewsAtOnceOnColdFolders(t *testing.T) {
	u, count := newUser(t), 8
	if isThorough() {
		u.cache, count = t.TempDir(), 64
	}
	u.Write(testkit.Files{"new.py": "breakpoint()\n"})
	var commands []*command
	for range count {
		commands = append(commands, u.start("review", "--uncommitted", "--json"))
	}
	for _, c := range commands {
		c.expect(1, "checks_only", "leftover-debugger")
	}
	if stored := len(u.storedReviews()); stored != count {
		t.Errorf("%d of %d reviews are stored", stored, count)
	}
}

func TestASuspendedHolderOfTheStoreIsNamed(t *testing.T) {
	skipUnlessThorough(t)
	u := newUser(t)
	server := u.serve()
	holder := server.Cmd.Process
	t.Cleanup(func() { _ = holder.Signal(syscall.SIGCONT) })
	// A server keeps the store for a moment after each call.
	session := testkit.Expect[mcp.View](server, "start_qa_orchestration", "{}")
	for must(t, holder.Signal(syscall.SIGSTOP)); !isLocked(filepath.Join(u.data, "store", "lock")); must(t, holder.Signal(syscall.SIGSTOP)) {
		must(t, holder.Signal(syscall.SIGCONT))
		session = testkit.Expect[mcp.View](server, "start_qa_orchestration", "{}")
	}
	waiting := []*command{u.start("review", "--commit", "HEAD"), u.start("reviews", "list"), u.start("tests", "runs")}
	for _, c := range waiting {
		c.expect(3, fmt.Sprint("process ", holder.Pid), "suspended")
	}
	must(t, holder.Signal(syscall.SIGCONT))
	u.start("reviews", "list", "--json").expect(0, session.RunID)
}

func isLocked(path string) bool {
	lock := flock.New(path)
	defer lock.Close()
	free, _ := lock.TryLock()
	return !free
}
