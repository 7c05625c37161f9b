package executor_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/executor/modeltest"
)

// startHanging starts a review, and returns when its second group is waiting for the model.
func startHanging(t *testing.T, name string) *program {
	waiting := make(chan struct{}, 10)
	p := newProgram(t, name, newRepo(t).Dir, strictly(afterTheExplorer(func(modeltest.Request) modeltest.Reply {
		waiting <- struct{}{}
		return modeltest.Reply{Hang: true}
	})), "--bundle", "requirements")
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	<-waiting
	return p
}

func TestCtrlCKeepsFinishedReports(t *testing.T) {
	forEachExecutor(t, func(t *testing.T, name string) {
		p := startHanging(t, name)
		if err := p.Process.Signal(os.Interrupt); err != nil {
			t.Fatal(err)
		}
		if result := p.expect(t, 130, review.Partial); len(result.Reports) != 1 || outcomes(result, "code_reviewer") != "cancelled" {
			t.Errorf("the review is %+v", result)
		}
	})
}

func TestAClientThatCrashesIsReported(t *testing.T) {
	for _, name := range []string{"codex", "claude"} {
		t.Run(name, func(t *testing.T) {
			p := startHanging(t, name)
			lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", p.Process.Pid))
			for _, list := range lists {
				children, _ := os.ReadFile(list)
				for child := range strings.FieldsSeq(string(children)) {
					if comm, _ := os.ReadFile("/proc/" + child + "/comm"); strings.TrimSpace(string(comm)) == name {
						pid, _ := strconv.Atoi(child)
						_ = syscall.Kill(pid, syscall.SIGKILL)
					}
				}
			}
			if result := p.expect(t, 3, review.Partial); len(result.Reports) != 1 || !strings.Contains(result.StopReason, name+" failed (signal: killed)") {
				t.Errorf("the review is %+v", result)
			}
		})
	}
}
