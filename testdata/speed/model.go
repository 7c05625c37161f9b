//go:build linux

package main

import (
	"encoding/json"
	"os"
	"time"

	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// actAsModel answers one job of the command executor after a delay. It attests everything and finds nothing.
func actAsModel(delay string) {
	pause := time.After(must(time.ParseDuration(delay)))
	var job executor.Job
	check(json.NewDecoder(os.Stdin).Decode(&job))
	attested := &report.Report{
		Profile: job.Profile, Scope: "The packet.", ReviewedHunks: report.Ranges(job.HunkIndexes), ReviewedPaths: job.Paths,
		EvidenceMap: []report.EvidenceEntry{{EvidenceRef: "diff:" + job.Paths[0], Description: "The first file."}},
	}
	<-pause
	reply(modeltest.Answer{Report: attested, Risk: &workflow.RiskSignals{}})
}

func reply[Answer any](answer Answer) {
	check(json.NewEncoder(os.Stdout).Encode(map[string]Answer{"answer": answer}))
}
