//go:build unix

package faults_test

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/reportgen"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// killAtEachStage runs a command again and again, and kills it later each time: at the first change
// that it is seen to make in folder, then at the second, and so on until it has time to finish.
// Rounds count from 1, and check follows each.
func (u *user) killAtEachStage(folder string, prepare func(round int) []string, check func(round int)) {
	for round, changes, kills := 1, 1, 0; ; round++ {
		args := prepare(round)
		before := describeFolder(folder)
		killed := u.start(args...).killAfter(changes, folder, before)
		check(round)
		switch {
		case killed && isThorough():
			kills, changes = kills+1, changes+1
		case killed:
			kills, changes = kills+1, changes*2
		case kills > 0:
			u.t.Logf("%d kills", kills)
			return
		case round == 100:
			u.t.Fatal("the command was never caught writing")
		}
	}
}

func (c *command) killAfter(changes int, folder, before string) (killed bool) {
	done := make(chan error, 1)
	go func() { done <- c.Wait() }()
	for changes > 0 && len(done) == 0 {
		if now := describeFolder(folder); now != before {
			before, changes = now, changes-1
		}
	}
	if len(done) == 0 {
		_ = syscall.Kill(-c.Process.Pid, syscall.SIGKILL) // It may have just ended.
	}
	<-done
	if c.ProcessState.Exited() {
		c.expect(0)
	}
	return !c.ProcessState.Exited()
}

func describeFolder(folder string) string {
	var text strings.Builder
	_ = filepath.Walk(folder, func(path string, info fs.FileInfo, err error) error {
		if err == nil { // Files come and go.
			fmt.Fprintln(&text, path, info.Size(), info.ModTime().UnixNano())
		}
		return nil
	})
	return text.String()
}

func TestKillWhileSavingASnapshotAndItsSession(t *testing.T) {
	u := newUser(t)
	args := []string{"review", "--uncommitted", "--json"}
	var acknowledged []string
	u.killAtEachStage(u.data, func(round int) []string {
		u.Write(testkit.Files{"new.py": strings.Repeat(fmt.Sprintf("round = %d\n", round), 2000)})
		return args
	}, func(int) {
		again := u.run(args...)
		acknowledged = append(acknowledged, decode[review.Review](again).RunID)
		u.run("verify", u.file("review.json", again.stdout.String()))
	})
	stored := u.storedReviews()
	for _, id := range acknowledged {
		if !slices.ContainsFunc(stored, func(r review.Review) bool { return r.RunID == id }) {
			t.Errorf("%s is lost", id)
		}
	}
}

func TestKillWhileSavingCheckpoints(t *testing.T) {
	u, server := newUser(t), modeltest.NewServer(t, modeltest.Reviewer)
	args := modelReview(server, "--commit", "HEAD")
	u.killAtEachStage(u.data, func(round int) []string {
		u.Commit(testkit.Files{"cart.py": fmt.Sprintf("total = %d0  # %s\n", round, modeltest.Marker)})
		return args
	}, func(round int) {
		r := decode[review.Review](u.run(args...))
		if r.Outcome != review.Completed || len(r.Findings) != 1 || !strings.Contains(r.Findings[0].Locations[0].Quote, fmt.Sprintf(" %d0 ", round)) {
			t.Fatalf("round %d is %s, with the findings %+v", round, r.Outcome, r.Findings)
		}
	})
}

func TestKillWhileInstallingAProfile(t *testing.T) {
	u := newUser(t)
	u.run("profile", "install", u.module(0))
	u.killAtEachStage(u.data, func(round int) []string {
		return []string{"profile", "install", u.module(round)}
	}, func(round int) {
		version := decode[struct{ Version string }](u.run("profile", "show", "mine", "--json")).Version
		if version != fmt.Sprint("v", round) && version != fmt.Sprint("v", round-1) {
			t.Fatalf("round %d left the version %s", round, version)
		}
		u.start("review", "--commit", "HEAD", "--json").expect(0, "checks_only", `"mine"`)
		u.run("profile", "install", u.module(round))
	})
	if leftovers, _ := filepath.Glob(filepath.Join(u.data, "profiles", "*.tmp")); leftovers != nil {
		t.Errorf("%v were left", leftovers)
	}
}

func TestKillWhileCachingCompiledCode(t *testing.T) {
	u := newUser(t)
	u.cache = t.TempDir()
	install := func(round int) []string { return []string{"profile", "install", u.module(round)} }
	u.killAtEachStage(u.cache, install, func(round int) { u.run(install(round)...) })
}

func TestKillWhileImportingTestResults(t *testing.T) {
	const tests = 5000
	u := newUser(t)
	var args []string
	u.killAtEachStage(u.data, func(round int) []string {
		args = []string{"tests", "import", u.testReport(reportgen.Run{Tests: tests, Number: round})}
		return args
	}, func(round int) {
		u.run(args...)
		runs := u.testRuns()
		if len(runs) != round || slices.ContainsFunc(runs, func(r testRun) bool { return r.Tests != tests }) {
			t.Fatalf("after round %d, the runs are %+v", round, runs)
		}
	})
}

type testRun struct{ Tests int }

func (u *user) testRuns(args ...string) []testRun {
	return decode[struct{ Runs []testRun }](u.run(append([]string{"tests", "runs", "--all", "--json"}, args...)...)).Runs
}

func TestKillWhileSavingThePolicy(t *testing.T) {
	u := newUser(t)
	setup := func(round int) []string {
		return []string{"setup", "--executor", "openai", "--model", fmt.Sprintf("model-%d-x", round)}
	}
	u.run(setup(0)...)
	u.killAtEachStage(u.data, setup, func(round int) {
		shown := u.run("config", "show", "--json").stdout.String()
		if strings.Contains(shown, setup(round)[4]) == strings.Contains(shown, setup(round - 1)[4]) {
			t.Fatalf("round %d left neither the old policy nor the new: %s", round, shown)
		}
		u.run(setup(round)...)
	})
}
