package mcp

import (
	"context"

	"github.com/mark3labs/mcp-go/server"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/proof"
	"github.com/qa-orch/qa-orch/core/review"
)

type proveRequest struct {
	core.ProveRequest
	Repository string `json:"repository,omitempty" doc:"The work tree that has the dependencies."`
}

func proveTool(service *core.Service, options Options) server.ServerTool {
	const description = "Prove a finding with one new test file of yours. It is run in a sandbox: it must fail at the head, " +
		"and pass at the base or with the finding's fix. Go, pytest, Vitest or Jest. With no file, it reruns the test that reproduced the finding, which alone can close it."
	return tool("prove_qa_finding", description, writes, func(ctx context.Context, in proveRequest) (review.Proof, error) {
		dir, err := options.repository(ctx, in.Repository)
		if err != nil {
			return review.Proof{}, err
		}
		site, err := proof.NewSite(ctx, service.Settings, dir, proof.Limits{})
		if err != nil {
			return review.Proof{}, err
		}
		result, err := service.Prove(ctx, site, in.ProveRequest)
		// The agent has its own test, and needs the output only to repair it.
		result.Content = ""
		for i, run := range result.Runs {
			if run.Result == review.RunPassed || (i > 0 && run.Detail == result.Runs[i-1].Detail) {
				result.Runs[i].Output = ""
			}
		}
		return result, err
	})
}
