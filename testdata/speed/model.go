//go:build linux

package main

import (
	"encoding/json"
	"os"
	"time"

	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// actAsModel answers one job of the command executor after a delay. It attests everything and finds nothing.
func actAsModel(delay string) {
	pause := time.After(must(time.ParseDuration(delay)))
	var job executor.Job
	check(json.NewDecoder(os.Stdin).Decode(&job))
	var reply struct {
		Answer struct {
			report.Report
			Risk workflow.RiskSignals `json:"risk_signals"`
		} `json:"answer"`
	}
	reply.Answer.Report = report.Report{
		Profile: job.Profile, Scope: "The packet.", ReviewedHunks: report.Ranges(job.HunkIndexes), ReviewedPaths: job.Paths,
		EvidenceMap: []report.EvidenceEntry{{EvidenceRef: "diff:" + job.Paths[0], Description: "The first file."}},
	}
	<-pause
	check(json.NewEncoder(os.Stdout).Encode(reply))
}
