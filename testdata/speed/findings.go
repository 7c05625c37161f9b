//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// withFindings times proofs, and what else works on findings, on a change that breaks some Python modules.
func (l *lab) withFindings(files, findings int) (timings []timing) {
	l.dir = l.generate(files, 1)
	for _, text := range []string{"RATE = 1\n", "RATE = 2  # " + modeltest.Marker + "\n"} {
		for i := range findings {
			check(os.WriteFile(filepath.Join(l.dir, fmt.Sprintf("rate%d.py", i)), []byte(text), 0o600))
		}
		git(l.dir, "add", ".")
		git(l.dir, "-c", "user.name=T", "-c", "user.email=t@example.com", "-c", "gc.auto=0", "commit", "--quiet", "--message", "Set the rates")
	}
	data, model := l.folder(), []string{"--executor", "command", "--", must(os.Executable()), "finder"}
	file := filepath.Join(data, "review.json")
	time := func(name string, args ...string) {
		timings = append(timings, timing{name, measure(l.qaOrch(data, args...))})
	}
	measure(l.qaOrch(data, "review", "--commit", "HEAD")) // It compiles the module.
	time("review --prove", append([]string{"review", "--commit", "HEAD", "--prove", "--fail-on", "never", "--output", file}, model...)...)

	var result review.Review
	check(json.Unmarshal(must(os.ReadFile(file)), &result))
	var ids []string
	for _, finding := range result.Findings {
		if finding.Proof != nil && finding.Proof.FixVerified {
			ids = append(ids, finding.ShortID)
		}
	}
	if len(ids) < findings {
		log.Panicf("%d of %d findings were proved: %s", len(ids), findings, must(json.Marshal(result.Findings[:min(1, len(result.Findings))])))
	}
	server := serve(l.qaOrch(data, "mcp", "--allow-run"))
	defer server.close()
	server.time("prove_qa_finding", 1, func() {
		server.call("prove_qa_finding", fmt.Sprintf(`"run_id":%q,"finding":%q,%s`, result.RunID, ids[0], strings.Trim(string(must(json.Marshal(proofOf("rate0")))), "{}")))
	})
	timings = append(timings, server.timings...)
	time("verify", "verify", file)
	time("fix", "fix")
	time("fix ID...", append([]string{"fix"}, ids...)...)
	time("dismiss ID...", append([]string{"dismiss", "--reason", "Meant."}, ids...)...)
	return timings
}

func proofOf(module string) review.ProofTest {
	return review.ProofTest{Path: "test_" + module + ".py", Test: "test_rate", Content: fmt.Sprintf("from %s import RATE\n\ndef test_rate():\n    assert RATE == 1\n", module)}
}

// actAsFinder answers one job of the command executor. It reports each marked line with its fix, confirms it, and proves it.
func actAsFinder() {
	var job executor.Job
	check(json.NewDecoder(os.Stdin).Decode(&job))
	if strings.Contains(job.Prompt, "Write one small test") {
		reply(proofOf(regexp.MustCompile(`Defect in (\w+)`).FindStringSubmatch(job.Prompt)[1]))
		return
	}
	answer := modeltest.Read(job.Prompt)
	for i := 0; answer.Report != nil && i < len(answer.Candidates); i++ {
		c := &answer.Candidates[i]
		c.ID, c.Fix = fmt.Sprintf("F-%02d", i+1), []report.Edit{{Path: c.Locations[0].Path, StartLine: 1, Text: "RATE = 1"}}
	}
	reply(answer)
}
