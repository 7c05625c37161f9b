// Package proof runs a test for a finding in a sandbox, at the head, at the base and with the finding's fix.
// It goes by the runner's report, and by nobody's word.
package proof

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/proof/internal/sandbox"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const maxTestBytes = 100 << 10

// Limits bound each run of a test. A zero takes its default.
type Limits = sandbox.Limits

// The default limits.
const (
	DefaultTime      = sandbox.DefaultTime
	DefaultMemoryMiB = sandbox.DefaultMemoryMiB
)

// Site is a machine's means of running the tests of one repository.
type Site struct {
	settings config.Settings
	sandbox  *sandbox.Sandbox
	repo     *git.Repo
	dir      string
}

// NewSite finds the sandbox, and the repository that holds dir, whose work tree has the installed dependencies.
// Its error says what to install where there is no sandbox.
func NewSite(ctx context.Context, settings config.Settings, dir string, limits Limits) (*Site, error) {
	if limits.Time < 0 || limits.MemoryMiB < 0 {
		return nil, fault.Errorf("the limits of a proof cannot be negative")
	}
	box, err := sandbox.Open(ctx, settings.SandboxCommand, limits)
	if err != nil {
		return nil, err
	}
	repo, err := git.Open(ctx, dir)
	return &Site{settings, box, repo, dir}, err
}

// Lab runs the proofs of one change, one at a time. It must be closed.
type Lab struct {
	// Echoes are hidden in the tests that it is handed, and in what they print.
	Echoes secret.Echoes

	sandbox  *sandbox.Sandbox
	settings config.ProofSettings
	head     string
	goTools  lazy.Value[toolchain]
	// locate finds the change as it was at an earlier head.
	locate func(ctx context.Context, head string) (*evidence.Range, error)

	mu sync.Mutex
	*workspace
}

// Open makes a lab for a reviewed change.
func (s *Site) Open(ctx context.Context, change *review.Change) (*Lab, error) {
	if change == nil {
		return nil, fault.Errorf("only a review of a git change can be proved")
	}
	commits, err := evidence.Locate(ctx, s.settings.DataDir, s.dir, change.Pin)
	if err != nil {
		return nil, err
	}
	settings, err := material.ReadSettings(ctx, commits, commits.SettingsCommit(), " (at the base)")
	if err != nil {
		return nil, err
	}
	w, err := newWorkspace(commits, s.repo.WorkTree, filepath.Join(s.settings.CacheDir, "proofs", digest.Bytes(s.repo.CommonDir)[:16]))
	if err != nil {
		return nil, err
	}
	w.hidden, w.included = []string{s.settings.DataDir, s.settings.CacheDir}, settings.Proof.Include
	for _, file := range change.Files {
		if change.Snapshot && file.Status != report.Deleted && slices.Contains([]string{evidence.Lockfile, evidence.Generated, evidence.Vendored, evidence.Binary, evidence.Configured}, file.Excluded) {
			w.unstored = append(w.unstored, file.Path)
		}
	}
	locate := func(ctx context.Context, head string) (*evidence.Range, error) {
		return evidence.Locate(ctx, s.settings.DataDir, s.dir, evidence.Pin{BaseSHA: change.BaseSHA, HeadSHA: head})
	}
	return &Lab{sandbox: s.sandbox, settings: settings.Proof, head: change.HeadSHA, locate: locate, workspace: w}, nil
}

// Runners names what can run a test, for whoever writes one.
func (l *Lab) Runners() []string {
	names := []string{"go test", "pytest", "Vitest", "Jest"}
	for _, r := range l.settings.Runners {
		names = append(names, "`"+r.Command+"` for "+strings.Join(r.Paths, " "))
	}
	return names
}

// Unproved is the proof of a finding for which there is no test.
func (l *Lab) Unproved(reason string) review.Proof {
	return review.Proof{Status: review.Inconclusive, Reason: l.Echoes.MaskProse(reason), HeadSHA: l.head}
}

// Prove runs a test for a finding with this fix, which may be none. A test that may not be run is bad input.
func (l *Lab) Prove(ctx context.Context, test review.ProofTest, fix []report.Edit) (review.Proof, error) {
	return l.ProveFinding(ctx, test, review.Finding{Candidate: report.Candidate{Fix: fix}})
}

// ProveFinding is Prove for a finding that may have a test already. That one runs over any file of its name, since it
// may have been committed. Another is also run where the finding was made, to see whether it can take over,
// but only once the first has been tried on this head.
func (l *Lab) ProveFinding(ctx context.Context, test review.ProofTest, finding review.Finding) (review.Proof, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	fix, isKept := finding.Fix, finding.Label == "open" && finding.Proof != nil && test == finding.Proof.ProofTest
	// What is kept is what was run.
	test.Content, test.Test = secret.MaskFile(test.Path, l.Echoes.Mask(test.Content)), secret.Mask(test.Test)
	t, err := l.newTrial(ctx, test, fix, isKept)
	if err != nil {
		return review.Proof{}, err
	}
	failsTwice := func(state review.CodeState) bool {
		first := t.run(ctx, state)
		return first == review.RunFailed && t.run(ctx, state) == first
	}
	if failsTwice(review.AtHead) {
		t.run(ctx, review.AtBase)
		if len(fix) > 0 && t.run(ctx, review.WithFix) == review.RunPassed {
			t.runSuite(ctx)
		}
	} else if t.Runs[0].Result == review.RunPassed && finding.NeedsRerun() && finding.Proof.Runs != nil && !isKept {
		t.found = cmp.Or(finding.Proof.ReproducedAt, finding.Proof.HeadSHA)
		failsTwice(review.AsFound)
	}
	return t.Judged(), cmp.Or(t.err, ctx.Err())
}

// Try runs a test for a finding. One that may not be run is inconclusive.
func (l *Lab) Try(ctx context.Context, test review.ProofTest, finding review.Finding) (review.Proof, error) {
	result, err := l.ProveFinding(ctx, test, finding)
	if errors.Is(err, fault.ErrBad) {
		refusal := review.ProofRun{State: review.AtHead, Result: review.RunError, Detail: l.Echoes.MaskProse("the test was refused: " + err.Error())}
		result = review.Proof{HeadSHA: l.head, Runs: []review.ProofRun{refusal}}.Judged()
	} else if err != nil {
		return review.Proof{}, err
	}
	if finding.WasReproduced() && test == finding.Proof.ProofTest {
		if result.Content == "" {
			result.ProofTest, result.Command, result.Dir = test, finding.Proof.Command, finding.Proof.Dir
		}
		result = result.After(*finding.Proof)
	}
	return result, nil
}

func checkTest(test review.ProofTest) error {
	var faults fault.List
	plain := func(r rune) bool {
		return r > 127 || strings.ContainsRune("/._-+@ ()[]", r) || unicode.IsLetter(r) || unicode.IsDigit(r)
	}
	if strings.ContainsFunc(test.Path, func(r rune) bool { return !plain(r) }) ||
		!filepath.IsLocal(test.Path) || filepath.ToSlash(filepath.Clean(test.Path)) != test.Path || strings.Contains("/"+test.Path, "/-") {
		faults.Add("/path", "%.200q is not a plain path from the repository's top folder", test.Path)
	}
	if len(test.Content) > maxTestBytes || strings.TrimSpace(test.Content) == "" {
		faults.Add("/content", "must hold the whole test file, of at most %d KiB", maxTestBytes>>10)
	}
	if name := test.Test; name == "" || name[0] == '-' || len(name) > 500 || strings.ContainsFunc(name, func(r rune) bool { return r < ' ' }) {
		faults.Add("/test", "must be the name of the test in that file")
	}
	return faults.Err()
}
