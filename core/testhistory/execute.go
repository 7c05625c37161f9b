package testhistory

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
)

// ExecuteRequest asks a Client to run tests in the scope's folder, to retry their failures and to record it all as one run.
type ExecuteRequest struct {
	// ImportRequest's Paths are the reports that the command writes by itself. With none, its runner is asked for one.
	ImportRequest
	Line []string
	// Retries applies to a runner that can be given single tests, and WholeRetries to any other, whose command is repeated.
	Retries, WholeRetries int
	// PassEnv names the credentials that the tests need.
	PassEnv []string
	BlockOptions
	Stdout, Stderr io.Writer
}

// Withheld names the forges' and providers' credentials that are set, and that the tests do not get.
func (r ExecuteRequest) Withheld() []string {
	return slices.DeleteFunc([]string{
		"GITHUB_TOKEN", "GH_TOKEN", "GITLAB_TOKEN", "GITEA_TOKEN",
		"OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "CODEX_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN",
	}, func(name string) bool { return os.Getenv(name) == "" || slices.Contains(r.PassEnv, name) })
}

// withholds says whether a NAME=VALUE is kept from the tests, which are a request's code, and may print their environment.
func (r ExecuteRequest) withholds(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return strings.HasPrefix(name, "QA_ORCHESTRATOR_") || slices.Contains(r.Withheld(), name)
}

// Execute returns the verdict on that run, and on the earlier failures that it left out. What other jobs found at the commit is for Failing to add.
func (c *Client) Execute(ctx context.Context, request ExecuteRequest) (*Failures, error) {
	d, err := newDriver(request)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(d.scratch)
	if d.command != nil {
		request.Shard = cmp.Or(request.Shard, d.command.Shard())
	}
	verdict := FailingRequest{CycleScope: CycleScope{request.Scope, request.Cycle}, IsNewCycle: true, BlockOptions: request.BlockOptions}
	described, err := c.expect(ctx, &verdict.Scope, request.ImportRequest)
	if err != nil {
		return nil, err
	}
	checkout := sync.OnceValues(func() (*Checkout, error) {
		a, err := described()
		if err != nil {
			return nil, err
		}
		return a.withQuarantine(ctx, request.BaseBranch, a.head)
	})
	go checkout() //nolint:errcheck // The result is taken below.
	first, runErr := d.runAll(ctx, d.command)
	at, quarantineErr := checkout()
	if d.arrival, err = described(); err != nil || runErr != nil {
		return nil, cmp.Or(runErr, err)
	}
	verdict.Checkout = at
	if c.replaysOverFailure(ctx, verdict, first.Batch) && d.command != nil {
		d.say("running the tests again without Go's cache, as one has failed since it was filled")
		if first, err = d.runAll(ctx, new(d.command.Afresh(d.scratch))); err != nil {
			return nil, err
		}
	}
	d.ask = func(ctx context.Context) (*Failures, error) {
		soFar := verdict
		soFar.Recording, soFar.BlockOptions = d.recording(), BlockOptions{Paging: Paging{All: true}}
		return c.Backend.Failing(ctx, soFar)
	}
	d.quarantine, _ = quarantine(at.Quarantine).on(c.local.now())
	d.settle(d.arrival, first)
	if err := d.retry(ctx, first.Batch); err != nil {
		return nil, err
	}
	if err := d.runPastQuarantine(ctx); err != nil {
		return nil, err
	}
	verdict.Recording = d.recording()
	block, err := c.record(ctx, d.project, verdict)
	if quarantineErr != nil {
		return nil, quarantineErr
	}
	return block, err
}

// replaysOverFailure says that cached passes would overturn a failure that is recorded for the same commit.
func (c *Client) replaysOverFailure(ctx context.Context, verdict FailingRequest, batch *testreport.Batch) bool {
	if !slices.ContainsFunc(batch.Reports, func(r *testreport.Report) bool { return r.Replayed }) {
		return false
	}
	recorded, err := c.Backend.Failing(ctx, FailingRequest{CycleScope: verdict.CycleScope})
	return err == nil && recorded.Gate == Failed
}

// record stores a run and judges it. Where a server refuses the run, the verdict comes back beside the error.
func (c *Client) record(ctx context.Context, p *project, verdict FailingRequest) (*Failures, error) {
	imported, uploadErr := c.upload(ctx, p, Upload{Scope: Scope{Project: p.name}, Recording: verdict.Recording})
	block, err := c.failing(ctx, p, verdict)
	if err != nil && c.Backend != c.local {
		if own, localErr := c.local.Failing(ctx, verdict); localErr == nil {
			p.finish(ctx, own, verdict.Scope, verdict.BlockOptions)
			own.Disclose("the server refused the question; this answer is from local data")
			block, own.Notes, own.Unrun = own, append(own.Notes, own.LocalData), nil
		}
	}
	if uploadErr != nil {
		return block, fmt.Errorf("the run was not recorded: %w", uploadErr)
	} else if err == nil {
		block.Run.ID = imported.ID
	}
	return block, err
}
