package testhistory

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// Origin says where a run comes from. What it leaves out is taken from the CI's variables, else from git.
type Origin struct {
	Cycle, Commit, Branch, BaseBranch, Environment string
	// Key joins the imports of one run.
	Key string
	// Shard is such as "2/4".
	Shard    string
	Time     time.Time
	ExitCode *int
	// Partial says that only some of the tests were run.
	Partial bool
}

func (o Origin) check() error {
	const longest = 200
	for _, name := range []string{o.Cycle, o.Commit, o.Branch, o.BaseBranch, o.Environment, o.Key} {
		if len(name) > longest {
			return fault.Errorf("%.40q... is longer than %d bytes; give a shorter name", name, longest)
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

// describe makes the header of a new run from a checked origin.
func (s *Service) describe(ctx context.Context, p *project, o Origin) *run {
	ci := s.readCI()
	r := &run{
		Cycle: cmp.Or(o.Cycle, DefaultCycle), Commit: cmp.Or(o.Commit, ci.commit), Branch: cmp.Or(o.Branch, ci.branch),
		BaseBranch: cmp.Or(branchName(o.BaseBranch), ci.baseBranch), Environment: cmp.Or(o.Environment, ci.environment),
		Key: cmp.Or(o.Key, ci.key), CreatedAt: o.Time.UTC(), ExitCode: o.ExitCode, Partial: o.Partial,
	}
	r.Shards, r.ShardCount, _ = parseShard(o.Shard)
	var asking sync.WaitGroup
	asking.Go(func() {
		if r.Commit = p.commit(ctx, r.Commit); r.Commit == "" {
			r.Commit, r.Tree = s.checkedOut(ctx, p)
		}
	})
	if r.Branch == "" {
		r.Branch = p.branch(ctx)
	}
	if r.BaseBranch == "" && p.repo != nil {
		base, _ := p.repo.DefaultBranch(ctx) // Without one, the lane's previous run is the baseline.
		r.BaseBranch = branchName(base.Name)
	}
	asking.Wait()
	if r.isOnBranch() {
		r.Fork = p.fork(ctx, r.Commit, r.BaseBranch) // Once the branch is merged, git can no longer tell.
	}
	r.ID = shortDigest(r.Cycle, r.Commit, r.Tree, r.Environment, cmp.Or(r.Key, rand.Text()))[:12]
	return r
}

// checkedOut returns HEAD's commit and the digest of the uncommitted work.
func (s *Service) checkedOut(ctx context.Context, p *project) (commit, tree string) {
	if p.repo == nil {
		return "", ""
	}
	dataDir, _ := filepath.EvalSymlinks(s.dataDir) // It may not exist yet.
	work, err := evidence.CurrentWork(ctx, p.repo, func(name string) bool {
		return dataDir != "" && strings.HasPrefix(filepath.Join(p.root, name), dataDir+string(filepath.Separator)) || p.isRunOutput(name)
	})
	if err != nil {
		commit, _ = p.repo.Commit(ctx, "HEAD")
		return commit, rand.Text() // Work that cannot be hashed is the same as no other.
	}
	return work.Commit, p.treeDigest(work)
}

// treeDigest is "" where no code differs from the commit.
func (p *project) treeDigest(work evidence.Work) string {
	var parts []string
	for _, edit := range work.Edits {
		if !p.isRunOutput(edit.Path) {
			parts = append(parts, edit.Path, edit.ID)
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return shortDigest(parts...)
}

// isRunOutput says whether a file comes from running tests, and so is no change to the code.
func (p *project) isRunOutput(name string) bool {
	if path.Ext(name) == ".zip" || path.Ext(name) == ".pyc" {
		return true
	}
	if info, err := fs.Lstat(p.files(), name); err != nil || !info.Mode().IsRegular() || testreport.IsSource(name) {
		return false
	}
	file, err := p.files().Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 8<<10)) // What could not be read is no report.
	return bytes.HasPrefix(head, []byte(archiveStart)) || testreport.IsReport(name, head)
}
