package testhistory

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// Client fills requests from the repository and the environment, hands them to its Backend, and adds to the replies
// what needs the repository's files. The CLI and the MCP tools both call one. It is safe for concurrent use.
type Client struct {
	// Backend is the local store's Service, unless it is replaced before the first call.
	Backend Backend

	local   *Service
	dataDir string
	getenv  func(string) string
}

// New returns a client of the history in s.
func New(s store.Store, settings config.Settings) *Client {
	local := NewService(s)
	return &Client{Backend: local, local: local, dataDir: settings.DataDir, getenv: os.Getenv}
}

// open finds the scope's project, and names it there.
func (c *Client) open(ctx context.Context, scope *Scope) (*project, error) {
	var opening sync.WaitGroup
	opening.Go(func() { _, _ = c.local.hasHistory(ctx) }) // This opens the store while git is asked. The next read meets the same error.
	p, err := openProject(ctx, *scope)
	if opening.Wait(); err != nil {
		return nil, err
	}
	p.dataDir, p.ci = c.dataDir, readCI(c.getenv)
	scope.Repository, scope.Project = "", p.name
	return p, c.local.followRename(ctx, p)
}

// ask is a call that needs only the project's name.
func ask[Request, Reply any, S Scoped[Request]](ctx context.Context, c *Client, request Request,
	call func(context.Context, Request) (Reply, error),
) (reply Reply, err error) {
	if _, err := c.open(ctx, S(&request).Where()); err != nil {
		return reply, err
	}
	return call(ctx, request)
}

// Cycles lists the project's cycles.
func (c *Client) Cycles(ctx context.Context, request CyclesRequest) (Cycles, error) {
	return ask(ctx, c, request, c.Backend.Cycles)
}

// Runs lists a cycle's runs.
func (c *Client) Runs(ctx context.Context, request RunsRequest) (Runs, error) {
	return ask(ctx, c, request, c.Backend.Runs)
}

// Compare compares two runs.
func (c *Client) Compare(ctx context.Context, request CompareRequest) (Comparison, error) {
	return ask(ctx, c, request, c.Backend.Compare)
}

// Mark attaches a cause to a message's signature.
func (c *Client) Mark(ctx context.Context, request MarkRequest) (Marked, error) {
	return ask(ctx, c, request, c.Backend.Mark)
}

// Prune removes old runs.
func (c *Client) Prune(ctx context.Context, request PruneRequest) (Pruned, error) {
	if request.OlderThan != 0 {
		request.Before = c.local.now().Add(-request.OlderThan)
	}
	return ask(ctx, c, request, c.Backend.Prune)
}

// Health measures a cycle.
func (c *Client) Health(ctx context.Context, scope WindowScope) (Health, error) {
	p, err := c.open(ctx, &scope.Scope)
	if err != nil {
		return Health{}, err
	}
	scope.Checkout = p.head(ctx)
	return c.Backend.Health(ctx, scope)
}

// TestHistory returns a test's results, and the commits that may have broken it.
func (c *Client) TestHistory(ctx context.Context, request TestRequest) (result TestHistory, err error) {
	p, err := c.open(ctx, &request.Scope)
	if err != nil {
		return result, err
	}
	request.Checkout = p.head(ctx)
	if result, err = c.Backend.TestHistory(ctx, request); err == nil && result.Break != nil && result.LastPass != nil {
		result.Commits, result.MoreCommits = p.between(ctx, result.LastPass.Commit, result.FirstFailure.Commit)
	}
	return result, err
}

// Flaky finds the flaky and the broken tests.
func (c *Client) Flaky(ctx context.Context, request FlakyRequest) (result Flaky, err error) {
	p, err := c.open(ctx, &request.Scope)
	if err != nil {
		return result, err
	}
	if request.Checkout, err = p.withQuarantine(ctx, request.BaseBranch, p.head); err != nil {
		return result, err
	}
	result, err = c.Backend.Flaky(ctx, request)
	owners := p.owners(ctx)
	for _, tests := range [][]FlakyTest{result.Flaky, result.Broken} {
		for i := range tests {
			tests[i].Ownership = Ownership{Owners: owners.of(tests[i].Selector)}
		}
	}
	return result, err
}

// Show returns a run and its failures.
func (c *Client) Show(ctx context.Context, request ShowRequest) (block *Failures, err error) {
	p, err := c.open(ctx, &request.Scope)
	if err = cmp.Or(checkRunner(request.Runner), err); err == nil {
		request.Checkout, err = p.withQuarantine(ctx, "", p.head)
	}
	if err == nil {
		block, err = c.Backend.Show(ctx, request)
	}
	if err == nil {
		request.Traces = request.Traces || request.Test != ""
		p.finish(ctx, block, request.Scope, request.BlockOptions)
	}
	return block, err
}

// Failing returns the state of the checked-out code, or of what the request names, and its failures.
func (c *Client) Failing(ctx context.Context, request FailingRequest) (*Failures, error) {
	if len(request.Paths) > 0 {
		return c.failingInReports(ctx, request)
	}
	if request.ExitCode != nil || request.RepeatsAreRetries {
		return nil, fault.Errorf("an exit code and retries describe reports; name the reports, or give these flags to `tests import`")
	}
	p, err := c.open(ctx, &request.Scope)
	if err = cmp.Or(checkRunner(request.Runner), err); err != nil {
		return nil, err
	}
	if request.Commit = p.commit(ctx, request.Commit); request.Branch != "" {
		request.Branch = p.ci.lane(request.Branch)
	}
	request.Checkout, err = p.withQuarantine(ctx, request.BaseBranch, func(ctx context.Context) *Checkout { return p.asked(ctx, request.Branch, request.Commit) })
	if err != nil {
		return nil, err
	}
	block, err := c.failing(ctx, p, request)
	if err == nil && block.LocalData != "" && block.Gate == Passed {
		block.doubt("the runs in the local data pass, but only the server knows the commit's other runs; ask again when it is back")
	}
	return block, err
}

// failingInReports judges reports against the history, and does not store them.
func (c *Client) failingInReports(ctx context.Context, request FailingRequest) (*Failures, error) {
	a, err := c.receive(ctx, &request.Scope, ImportRequest{
		RepeatsAreRetries: request.RepeatsAreRetries, Runner: request.Runner,
		Origin: Origin{
			Cycle: request.Cycle, Branch: request.Branch, BaseBranch: request.BaseBranch, Commit: request.Commit,
			Environment: request.Environment, ExitCode: request.ExitCode,
		},
	}, testreport.Sources{Paths: request.Paths, Dir: request.Dir, Stdin: request.Stdin})
	if err != nil {
		return nil, err
	}
	request.Paths, request.Recording = nil, a.recording()
	if request.Checkout, err = a.withQuarantine(ctx, request.BaseBranch, a.head); err != nil {
		return nil, err
	}
	return c.failing(ctx, a.project, request)
}

func (c *Client) failing(ctx context.Context, p *project, request FailingRequest) (*Failures, error) {
	block, err := c.Backend.Failing(ctx, request)
	if err == nil && p.findLeftOut(ctx, request.Checkout, block.Run.Commit, block.Run.Uncommitted, block.Unrun) {
		block, err = c.Backend.Failing(ctx, request)
	}
	if err == nil {
		block.Unrun = nil
		p.finish(ctx, block, request.Scope, request.BlockOptions)
	}
	return block, err
}

func checkRunner(runner testreport.Runner) error {
	if runner != "" && !slices.Contains(testreport.Runners(), runner) {
		return fault.Errorf("unknown runner %q; give one of %v", runner, testreport.Runners())
	}
	return nil
}

// ForReview returns what the runs of a change's head say, in the repository's own project or in one that its imports
// have named. It returns nil where no run of that code is recorded.
func (c *Client) ForReview(ctx context.Context, repository string, change *evidence.Change) (*review.Tests, error) {
	if found, err := c.local.hasHistory(ctx); !found && c.Backend == c.local || err != nil {
		return nil, err
	}
	request := ReviewRequest{Scope: Scope{Repository: repository}}
	p, err := c.open(ctx, &request.Scope)
	if err != nil {
		return nil, err
	}
	base := change.BaseSHA
	if p.ci.commit == change.HeadSHA { // CI may have tested the merge with a later base.
		base = cmp.Or(p.ci.baseCommit, base)
	}
	request.Checkout = &Checkout{Commit: base}
	var asking sync.WaitGroup
	asking.Go(func() { request.Checkout.Branch = p.branch(ctx, "") })
	asking.Go(func() { _, request.Checkout.Ancestors = p.ancestry(ctx, base, askedAncestors) })
	asking.Go(func() { // Settings that cannot be read excuse nothing.
		if settings, err := p.settingsAt(ctx, change.SettingsCommit(), "the base"); err == nil {
			request.Checkout.Quarantine = settings.Quarantine
		}
	})
	work, workErr := change.Work(ctx)
	aliases, err := c.local.aliases(ctx, p)
	if asking.Wait(); workErr != nil || err != nil {
		return nil, cmp.Or(workErr, err)
	}
	request.Commit, request.Tree = work.Commit, p.treeDigest(work)
	for _, file := range change.Files {
		request.Paths = append(request.Paths, file.Path)
	}
	for _, request.Project = range append([]string{p.name}, aliases...) {
		reply, err := c.Backend.ForReview(ctx, request)
		if err == nil && reply != nil && p.findLeftOut(ctx, request.Checkout, request.Commit, request.Tree != "", reply.Unrun) {
			reply, err = c.Backend.ForReview(ctx, request)
		}
		if err != nil {
			return nil, err
		} else if reply != nil {
			return &reply.Tests, nil
		}
	}
	return nil, nil
}
