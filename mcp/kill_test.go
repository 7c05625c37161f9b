package mcp_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/mcp"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestKilledServersLoseNoAcknowledgedTransition(t *testing.T) {
	const servers, killsOfEach = 8, 13
	env, binary := append(testkit.Env(t), "QA_ORCHESTRATOR_ORCHESTRATION_MAX_SESSIONS=1000"), testkit.Binary(t)
	var acknowledged sync.Map // Run id to revision.
	var group sync.WaitGroup
	for i := range servers {
		group.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(i)))
			for range killsOfEach {
				cmd := exec.Command(binary)
				cmd.Env = append(os.Environ(), env...)
				if err := workUntilKilled(cmd, time.Duration(random.IntN(40))*time.Millisecond, &acknowledged); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	server, sessions := testkit.Serve(t, "test", env), 0
	for id, revision := range acknowledged.Range {
		sessions++
		if got := testkit.Expect[mcp.View](server, "get_qa_orchestration", fmt.Sprintf(`{"run_id": %q}`, id)); got.Revision < revision.(int) {
			t.Errorf("%s is at revision %d, but %d was acknowledged", id, got.Revision, revision)
		}
	}
	if sessions < servers*killsOfEach {
		t.Errorf("only %d sessions were acknowledged", sessions)
	}
}

// workUntilKilled runs one workflow after another, and kills the server some time after its first reply.
func workUntilKilled(cmd *exec.Cmd, delay time.Duration, acknowledged *sync.Map) error {
	calls := []string{
		`"start_qa_orchestration", "arguments": {%.0s}`,
		`"advance_qa_orchestration", "arguments": {"run_id": %q, "completed_step": "triage", "selected_profile": "code_reviewer"}`,
		`"advance_qa_orchestration", "arguments": {"run_id": %q, "completed_step": "primary_review", "completed_profiles": ["code_reviewer"], "risk_signals": {}}`,
		`"advance_qa_orchestration", "arguments": {"run_id": %q, "completed_step": "synthesis"}`,
		`"finish_qa_orchestration", "arguments": {"run_id": %q, "outcome": "completed"}`,
	}
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		return err
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	var session mcp.View
	for i, replies := 0, bufio.NewReader(stdout); ; i++ {
		fmt.Fprintf(stdin, `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": `+calls[i%len(calls)]+"}}\n", session.RunID)
		line, err := replies.ReadBytes('\n')
		if err != nil {
			break
		}
		var reply struct{ Result testkit.Result }
		if json.Unmarshal(line, &reply) != nil || json.Unmarshal(reply.Result.StructuredContent, &session) != nil {
			return fmt.Errorf("a call failed: %s", line)
		}
		acknowledged.Store(session.RunID, session.Revision)
		if i == 0 {
			time.AfterFunc(delay, func() { _ = cmd.Process.Kill() })
		}
	}
	return nil
}
