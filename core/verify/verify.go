// Package verify rechecks a review, a context or a packet against any clone that has its commits.
//
// It trusts nothing that the file derives. It pins the change again, has the code that made the
// review work it out again from its reports and decisions, and names each place where the file differs.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/proof"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/secret"
)

// Result says what was proved of a file, what failed, and what no check can tell.
type Result struct {
	Kind     string `json:"kind" enum:"review,context,packet"`
	Verified bool   `json:"verified"`
	BaseSHA  string `json:"base_sha"`
	HeadSHA  string `json:"head_sha"`
	// Proved holds a statement for each respect in which nothing is wrong.
	Proved []string `json:"proved"`
	// Faults point into the file.
	Faults    fault.List `json:"faults"`
	NotProved []string   `json:"not_proved"`
	// NotRerun names the review's modules that are not at hand. If there is any, no check was run again.
	NotRerun []string `json:"modules_not_at_hand,omitempty"`
}

// checking is one file under verification.
type checking struct {
	Result
	file *document
	// material is what git says of the file's change.
	material  *material.Restored
	citations *material.Citations
	change    *evidence.Change
	// maskedOtherwise counts the lines and quotes with markers that today's masker would not set.
	maskedOtherwise int
	// err is a failure that leaves the question open, such as a blob that the clone lacks.
	err error
}

// File verifies the file at path against the repository that holds dir.
// A file that is wrong gives a Result with faults; one that cannot be checked gives an error.
// With a site, the tests of its proofs are run again.
func File(ctx context.Context, service *core.Service, dir, path string, site *proof.Site) (*Result, error) {
	file, err := read(path)
	if err != nil {
		return nil, err
	}
	result, err := check(ctx, service, dir, file, site)
	if file.kind == contextKind && (err != nil || !result.Verified) { // It does not say which format it has.
		file.SchemaVersion = 1
		if older, err := check(ctx, service, dir, file, site); err == nil && older.Verified {
			return older, nil
		}
	}
	return result, err
}

func check(ctx context.Context, service *core.Service, dir string, file *document, site *proof.Site) (*Result, error) {
	c := &checking{file: file, Result: Result{
		Kind: file.kind, BaseSHA: file.pin().BaseSHA, HeadSHA: file.pin().HeadSHA, Proved: []string{}, Faults: fault.List{},
	}}
	if c.checkCommits(); len(c.Faults) > 0 {
		c.cannotProve("Anything else, as the file does not say which change it is of.")
		return &c.Result, nil
	}
	if err := c.restore(ctx, service, dir); err != nil {
		return nil, err
	}
	if file.Evidence == review.HostDeclared {
		c.checkDeclared(ctx)
	} else {
		c.checkPinned(ctx)
	}
	switch file.kind {
	case reviewKind:
		c.checkReview(ctx)
		c.prove(func() string { return c.checkProofs(ctx, site) })
	case packetKind:
		c.checkPacket(ctx)
	}
	if c.err != nil {
		return nil, c.err
	}
	if err := c.maskFaults(ctx); err != nil {
		return nil, err
	}
	c.stateLimits()
	c.Verified = len(c.Faults) == 0
	return &c.Result, nil
}

// maskFaults hides the secrets that a fault repeats from the file, of which less may have been masked.
func (c *checking) maskFaults(ctx context.Context) error {
	if len(c.Faults) == 0 {
		return nil
	}
	echoes, err := c.change.EchoesWith(ctx, nil)
	for i, f := range c.Faults {
		c.Faults[i].Message = secret.Mask(echoes.Mask(f.Message))
	}
	return err
}

// checkCommits holds the two places that name the commits against each other.
func (c *checking) checkCommits() {
	c.compare(c.file.contextAt+"/base_sha", c.file.Context.BaseSHA, c.BaseSHA, "/change/base_sha is")
	c.compare(c.file.contextAt+"/head_sha", c.file.Context.HeadSHA, c.HeadSHA, "/change/head_sha is")
	if stated := c.file.Context.SettingsSHA; stated != "" && !git.IsID(stated) {
		c.Faults.Add(c.file.contextAt+"/settings_sha", "is %.80q, which is not a full commit id", stated)
	} else if c.file.Change != nil && c.file.SchemaVersion > 1 {
		c.compare(c.file.contextAt+"/settings_sha", cmp.Or(stated, c.BaseSHA), c.file.Change.SettingsCommit(), "/change gives")
	}
}

func (c *checking) restore(ctx context.Context, service *core.Service, dir string) error {
	commits, err := evidence.Locate(ctx, service.Settings.DataDir, dir, c.file.pin())
	if err != nil {
		return err
	}
	commits.Format1 = c.file.SchemaVersion == 1
	if c.file.kind == contextKind {
		if err := c.file.recognise(ctx, commits); err != nil {
			return err
		}
	}
	if c.material, err = service.Sessions.Sources.Restore(ctx, &c.file.Review, commits); err != nil {
		return err
	}
	c.NotRerun = c.material.NotRerun
	if c.citations, err = c.material.Citations(ctx); err != nil {
		return err
	}
	if c.file.Evidence == review.HostDeclared {
		c.change, err = commits.Diff(ctx, nil)
	} else {
		c.change, err = c.material.Change(ctx)
	}
	return err
}

// prove runs one respect's check, and records the statement that it returns if it found no fault.
func (c *checking) prove(check func() string) {
	before := len(c.Faults)
	if statement := check(); statement != "" && len(c.Faults) == before {
		c.Proved = append(c.Proved, statement)
	}
}

// ok files an error as a fault of the file, or as a failure of the check, and says whether there was none.
func (c *checking) ok(pointer string, err error) bool {
	if errors.Is(err, fault.ErrBad) && !errors.Is(err, git.ErrMissing) {
		c.Faults.Add(pointer, "%v", err)
	} else if c.err == nil {
		c.err = err
	}
	return err == nil
}

func (c *checking) cannotProve(format string, args ...any) {
	c.NotProved = append(c.NotProved, fmt.Sprintf(format, args...))
}

func (c *checking) stateLimits() {
	if paths := c.change.Paths; len(paths) > 0 {
		c.cannotProve("Anything outside the %d paths to which the change was narrowed.", len(paths))
	}
	if c.maskedOtherwise > 0 {
		c.cannotProve("That only secrets are hidden in %s, which this release masks otherwise.", terminal.Count(c.maskedOtherwise, "line"))
	}
	c.cannotProve("Requirements, the rules of a ruleset and test results: they do not come from git.")
	if c.file.kind != reviewKind {
		c.cannotProve("That the evidence is all that a reviewer needs.")
		return
	}
	if len(c.NotRerun) > 0 || c.file.Evidence == review.HostDeclared {
		c.cannotProve("That the signals are all that the checks found: no check was run again.")
	}
	c.cannotProve("That a linter's signals are all that it gave.")
	if n := len(c.file.RequestDismissals); n > 0 {
		c.cannotProve("That the pull request's comments dismiss what the file says they do (%d): they do not come from git.", n)
	}
	if c.file.Since != "" {
		c.cannotProve("What the earlier review had found or read: that rests on its own file.")
	}
	c.cannotProve("That a reviewer read what it attests, or that a defect is real.")
	c.cannotProve("Who wrote the file: it is not signed, so a verdict changed together with its finding passes.")
}
