//go:build linux

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/qa-orch/qa-orch/core/testhistory"
)

const cycle = `"cycle":"JUnit"`

// server is an MCP server that has been greeted.
type server struct {
	cmd     *exec.Cmd
	stdin   io.WriteCloser
	replies *bufio.Reader
	// runID is the session of the latest reply that named one.
	runID   string
	timings []timing
}

func serve(cmd *exec.Cmd) *server {
	s := &server{cmd: cmd, stdin: must(cmd.StdinPipe()), replies: bufio.NewReader(must(cmd.StdoutPipe()))}
	check(cmd.Start())
	s.request("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"speed","version":"1"}}`)
	fmt.Fprintln(s.stdin, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return s
}

func (s *server) close() {
	check(s.stdin.Close())
	check(s.cmd.Wait())
}

func (s *server) request(method, params string) []byte {
	fmt.Fprintf(s.stdin, `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`+"\n", method, params)
	return must(s.replies.ReadBytes('\n'))
}

// call returns a tool's text. In the arguments, RUN stands for the session's id and its key.
func (s *server) call(tool, arguments string) string {
	arguments = strings.ReplaceAll(arguments, "RUN", fmt.Sprintf(`"run_id":%q`, s.runID))
	line := s.request("tools/call", fmt.Sprintf(`{"name":%q,"arguments":{%s}}`, tool, arguments))
	var reply struct {
		Result struct {
			IsError           bool
			Content           []struct{ Text string }
			StructuredContent struct {
				RunID *string `json:"run_id"`
			}
		}
	}
	reply.Result.StructuredContent.RunID = &s.runID
	if check(json.Unmarshal(line, &reply)); reply.Result.IsError || len(reply.Result.Content) == 0 {
		log.Panicf("%s: %s", tool, line)
	}
	return reply.Result.Content[0].Text
}

func (s *server) time(name string, times int, work func()) { s.timeAfter(name, times, func() {}, work) }

func (s *server) timeAfter(name string, times int, prepare, work func()) {
	samples := make([]sample, times)
	for i := range samples {
		prepare()
		start, before := time.Now(), s.busy()
		work()
		samples[i].wall, samples[i].busy = time.Since(start), s.busy()-before
	}
	s.timings = append(s.timings, timing{name, median(samples)})
}

// busy is the server's own processor time so far.
func (s *server) busy() time.Duration {
	var spent unix.Timespec
	check(unix.ClockGettime(int32(^s.cmd.Process.Pid<<3|2), &spent)) // This is clock_getcpuclockid.
	return time.Duration(spent.Nano())
}

// runIDs are those of the JUnit runs, the latest first.
func (s *server) runIDs() (ids []string) {
	var list struct {
		Runs []struct {
			ID string `json:"run_id"`
		}
	}
	check(json.Unmarshal([]byte(s.call("list_runs", cycle)), &list))
	for _, run := range list.Runs {
		ids = append(ids, run.ID)
	}
	return ids
}

func (s *server) firstFailing() testhistory.FailingTest {
	var block testhistory.Failures
	check(json.Unmarshal([]byte(s.call("failing_tests", cycle)), &block))
	return block.Tests[0]
}

// fill stores reviews that stopped at once.
func (s *server) fill(reviews int) {
	for range reviews {
		s.call("start_qa_orchestration", "")
		s.call("advance_qa_orchestration", `RUN,"completed_step":"triage","status":"blocked","stop_reason":"none"`)
		s.call("finish_qa_orchestration", `RUN,"outcome":"blocked"`)
	}
}

func (s *server) readAll() {
	for cursor, more := "", true; more; {
		_, cursor, more = strings.Cut(s.call("read_qa_evidence", fmt.Sprintf(`RUN,"cursor":%q`, cursor)), "\nnext_cursor: ")
	}
}

// everyTool takes one review from start to finish, and then asks about the test history.
func (s *server) everyTool() []timing {
	repeat := func(times int, name, arguments string) (text string) {
		s.time(name, times, func() { text = s.call(name, arguments) })
		return text
	}
	tool := func(name, arguments string) string { return repeat(runs, name, arguments) }
	tool("get_qa_orchestration_catalog", "")
	tool("prepare_qa_orchestration", `"agent_profile":"code_reviewer"`)
	tool("get_qa_orchestration_model_policy", "")
	var session struct {
		Coverage struct {
			Hunks int `json:"reviewable_hunks"`
		}
	}
	check(json.Unmarshal([]byte(tool("start_qa_orchestration", `"change":{"commit":"HEAD"}`)), &session))
	const triage = `RUN,"completed_step":"triage","selected_profile":"code_reviewer"`
	s.call("advance_qa_orchestration", triage)
	s.time("read_qa_evidence (the first page, and 5 s after it)", 1, func() {
		s.call("read_qa_evidence", "RUN")
		time.Sleep(5 * time.Second) // No model answers sooner, and meanwhile the server indexes.
	})
	s.time("read_qa_evidence (the first def:)", 1, func() { s.call("read_qa_evidence", `RUN,"refs":["def:price0of0"]`) })
	s.time("read_qa_evidence (every page)", runs, s.readAll)
	s.time("read_qa_evidence (search)", runs, func() { s.call("read_qa_evidence", fmt.Sprintf(`RUN,"search":"of%d("`, rand.IntN(5000))) })
	for _, ref := range []string{"def:price1of%d", "uses:price1of%d", "def:prize1of%d"} { // The last is misspelt.
		s.time("read_qa_evidence ("+strings.TrimSuffix(ref, "1of%d")+")", runs, func() {
			s.call("read_qa_evidence", fmt.Sprintf(`RUN,"refs":["`+ref+`"]`, 3+rand.IntN(900))) // These files are among those searched at both sizes.
		})
	}
	attest := fmt.Sprintf(`RUN,"completed_step":"primary_review","risk_signals":{},"skip_synthesis":true,`+
		`"profile_reports":[{"profile":"code_reviewer","scope":"All.","reviewed_diff_hunk_indexes":["0-%d"]}]`, session.Coverage.Hunks-1)
	repeat(1, "advance_qa_orchestration", attest)
	tool("renew_qa_orchestration", "RUN")
	s.timeAfter("finish_qa_orchestration", runs, func() {
		s.call("start_qa_orchestration", `"change":{"commit":"HEAD"}`)
		s.call("advance_qa_orchestration", triage)
		s.readAll()
		s.call("advance_qa_orchestration", attest)
	}, func() {
		s.call("finish_qa_orchestration", `RUN,"outcome":"completed","final_review_report":{"summary":"Done."}`)
	})
	s.time("get_qa_orchestration (every page of context)", runs, func() {
		for cursor, more := "", true; more; more = cursor != "" {
			var page struct {
				NextCursor string `json:"next_cursor"`
			}
			check(json.Unmarshal([]byte(s.call("get_qa_orchestration", fmt.Sprintf(`RUN,"part":"context","cursor":%q`, cursor))), &page))
			cursor = page.NextCursor
		}
	})
	tool("list_qa_orchestrations", "")
	repeat(1, "delete_qa_orchestration", "RUN")
	s.call("start_qa_orchestration", `"change":{"commit":"HEAD"}`)
	s.readAll()
	repeat(1, "submit_qa_review", fmt.Sprintf(`RUN,"summary":"Done.","reviewed_diff_hunk_indexes":["0-%d"]`, session.Coverage.Hunks-1))

	ids := s.runIDs()
	tool("list_cycles", "")
	tool("list_runs", cycle)
	tool("failing_tests", cycle)
	failing := s.firstFailing()
	tool("get_run", fmt.Sprintf(`"run_id":%q`, ids[0]))
	tool("flaky_tests", cycle)
	tool("test_history", fmt.Sprintf(`%s,"test":%q`, cycle, failing.FullName))
	tool("compare_runs", fmt.Sprintf(`"baseline_id":%q,"current_id":%q`, ids[1], ids[0]))
	tool("project_health", cycle)
	tool("mark_failure_cause", fmt.Sprintf(`%s,"message":%q,"cause":"flaky","note":"Timing."`, cycle, failing.Message))
	return s.timings
}
