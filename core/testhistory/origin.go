package testhistory

import (
	"cmp"
	"context"
	"crypto/rand"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// Origin says where a run comes from. What it leaves out is taken from the CI's variables, else from git.
type Origin struct {
	Cycle, Commit, Branch, BaseBranch, Environment string
	// Key joins the imports of one run. A later Attempt at a Job replaces an earlier one's results.
	Key, Job string
	Attempt  int
	// Shard is such as "2/4".
	Shard    string
	Time     time.Time
	ExitCode *int
	// Partial says that only some of the tests were run.
	Partial bool
}

func (o Origin) check() error {
	for _, name := range []string{o.Cycle, o.Commit, o.Branch, o.BaseBranch, o.Environment, o.Key, o.Job} {
		if len(name) > maxName {
			return fault.Errorf("%.40q... is longer than %d bytes; give a shorter name", name, maxName)
		}
	}
	_, _, err := parseShard(o.Shard)
	return err
}

func parseShard(text string) (shards []int, count int, err error) {
	if text == "" {
		return nil, 0, nil
	}
	before, after, _ := strings.Cut(text, "/")
	shard, _ := strconv.Atoi(before)
	if count, _ = strconv.Atoi(after); shard < 1 || shard > count {
		return nil, 0, fault.Errorf("the shard %q is not valid; give its number, from 1, and the count, such as 2/4", text)
	}
	return []int{shard}, count, nil
}

// storedAncestors is how many commits without a run the order of two runs can be told across, where no clone is at hand.
const storedAncestors = 40

// describe makes the header of a new import from a checked origin.
func (p *project) describe(ctx context.Context, o Origin) Header {
	ci := p.ci
	h := Header{
		ID: shortDigest(rand.Text())[:idLength], Cycle: cmp.Or(o.Cycle, DefaultCycle), Environment: cmp.Or(o.Environment, ci.environment),
		Key: cmp.Or(o.Key, ci.key), Job: cut(cmp.Or(o.Job, ci.job)), Node: ci.node, Attempt: cmp.Or(o.Attempt, ci.attempt),
		CreatedAt: o.Time.UTC(), ExitCode: o.ExitCode, Partial: o.Partial,
	}
	if h.Shards, h.ShardCount, _ = parseShard(o.Shard); h.ShardCount == 0 && o.Job == "" && o.Environment == "" {
		h.Nodes = ci.nodes // Nodes that name themselves may each be the only one of that name.
	}
	h.Commit = p.commit(ctx, cmp.Or(o.Commit, ci.commit))
	var asking sync.WaitGroup
	asking.Go(func() { h.CommittedAt, h.Ancestors = p.ancestry(ctx, cmp.Or(h.Commit, "HEAD"), storedAncestors) })
	asking.Go(func() { h.Branch, h.BaseBranch = p.branch(ctx, o.Branch), p.baseBranch(ctx, o.BaseBranch) })
	commit := h.Commit
	if commit == "" {
		commit, h.Tree = p.checkedOut(ctx)
	}
	asking.Wait()
	if h.Commit = commit; commit == ci.commit && !strings.Contains(string(h.Ancestors), node(ci.before)) {
		h.Ancestors += ancestryOf([]string{ci.before}) // A shallow clone ends before it.
	}
	if h.isOnBranch() { // Once the branch is merged, git can no longer tell.
		if h.BaseBranch == ci.baseBranch {
			h.Fork = ci.baseCommit
		}
		if h.Fork == "" {
			h.Fork = p.fork(ctx, h.Commit, h.BaseBranch)
		}
		_, h.ForkAncestors = p.ancestry(ctx, h.Fork, storedAncestors)
	}
	if h.Key != "" {
		h.Run = shortDigest(h.Cycle, h.Commit, h.Tree, h.Environment, h.Key)[:idLength]
	}
	if o.Key == "" {
		h.Pipeline = ci.pipeline
	}
	return h
}
