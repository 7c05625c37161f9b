package testhistory

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/sdk/language"
)

// checkedOut returns HEAD's commit and the digest of the uncommitted work.
func (p *project) checkedOut(ctx context.Context) (commit, tree string) {
	if p.repo == nil {
		return "", ""
	}
	work, err := p.work(ctx)
	if err != nil {
		return p.resolve(ctx, "HEAD"), rand.Text() // Work that cannot be hashed is the same as no other.
	}
	return work.Commit, p.treeDigest(work)
}

func (p *project) work(ctx context.Context) (evidence.Work, error) {
	dataDir, _ := filepath.EvalSymlinks(p.dataDir) // It may not exist yet.
	return evidence.CurrentWork(ctx, p.repo, func(name string) bool {
		return dataDir != "" && strings.HasPrefix(filepath.Join(p.root, name), dataDir+string(filepath.Separator)) || !mayBeCode(name)
	})
}

// codeWrittenSince names an uncommitted file of source, settings or test data that was written after a time, or is "".
func (p *project) codeWrittenSince(ctx context.Context, since time.Time) string {
	if p.repo == nil {
		return ""
	}
	work, _ := p.work(ctx) // Work that cannot be read has no edits.
	for _, edit := range work.Edits {
		if info, err := fs.Lstat(p.files(), edit.Path); err == nil && info.ModTime().After(since) && mayBeCode(edit.Path) && !p.isRunOutput(edit.Path) {
			return edit.Path
		}
	}
	return ""
}

// treeDigest is "" where no code differs from the commit.
func (p *project) treeDigest(work evidence.Work) string {
	var parts []string
	for _, edit := range work.Edits {
		if (!edit.Added || mayBeCode(edit.Path)) && edit.Path != config.RepositoryFile && !p.isRunOutput(edit.Path) {
			parts = append(parts, edit.Path, edit.ID)
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return shortDigest(parts...)
}

// mayBeCode says whether a file that no commit has could change how tests end. Tests leave files of every name,
// so only source, settings and test data count.
func mayBeCode(name string) bool {
	isUnder := func(folders string) bool {
		return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(folder string) bool { return slices.Contains(strings.Fields(folders), folder) })
	}
	isBuilt := isUnder("node_modules __pycache__ htmlcov lcov-report .nyc_output test-results playwright-report allure-report .venv venv .tox .pytest_cache") ||
		plaintext.StartsWith(name, "coverage/", "dist/", "target/", "build/")
	isSettings := slices.Contains(strings.Fields(".yaml .yml .toml .ini .cfg .mod .sql .sh .proto"), path.Ext(name))
	isInput := isUnder("testdata fixtures __fixtures__ __snapshots__ templates resources") || isUnder("data") && language.IsTest(name)
	return !isBuilt && (testreport.IsSource(name) || language.For(name).IsSource() || isSettings || isInput)
}

// isRunOutput says whether a file comes from running tests, even if it was committed.
func (p *project) isRunOutput(name string) bool {
	if slices.Contains(strings.Fields(".zip .pyc .log .lcov .coverage .coverprofile"), path.Ext(name)) ||
		slices.Contains(strings.Fields("coverage.out cover.out coverage.txt coverage.xml lcov.info"), path.Base(name)) {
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
