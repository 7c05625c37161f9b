package evidence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/glob"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// gate decides which files' text may leave the tool.
type gate struct {
	attributes attributes
	configured glob.Set
	// changed holds the verdict on each side of a changed file, which is "" for one that is not excluded.
	changed map[place]string
}

// exclusion is why a path needs no review, going by its name alone.
func (g *gate) exclusion(path string) string {
	reason := g.attributes.exclusion(path)
	if !isSecret(reason) && g.configured.Match(path) {
		return Configured
	}
	return reason
}

// exclusionOf weighs both names of a changed file. A secret stays one under any name,
// while moving code into an excluded folder does not spare it a review.
func (g *gate) exclusionOf(delta git.Delta) string {
	isMetadata := func(entry git.Entry) bool { return entry.Path == "" || entry.Mode == git.SubmoduleMode }
	if isMetadata(delta.Old) && isMetadata(delta.New) {
		return Submodule
	}
	now := g.exclusion(delta.Path())
	if delta.Old.Path == "" || delta.Old.Path == delta.Path() || isSecret(now) {
		return now
	}
	switch earlier := g.exclusion(delta.Old.Path); {
	case isSecret(earlier):
		return earlier
	case earlier == "":
		return ""
	}
	return now
}

// WasExcluded says whether a renamed file had a name that spared it the checks.
func (c *Change) WasExcluded(f File) bool {
	return f.OldPath != "" && c.gate.exclusion(f.OldPath) != ""
}

// close records why a changed file is excluded, under both of its names.
func (g *gate) close(delta git.Delta, reason string) {
	g.changed[place{report.Base, delta.Old.Path}] = reason
	g.changed[place{report.Head, delta.New.Path}] = reason
}

// refusal is why a file is not served, going by its name. Unchanged lockfiles and generated
// or vendored code are served when they are asked for by name, but are not searched.
func (g *gate) refusal(side report.Side, entry git.Entry, byName bool) string {
	if entry.Mode == git.SubmoduleMode {
		return Submodule
	}
	if reason, isChanged := g.changed[place{side, entry.Path}]; isChanged {
		return reason
	}
	reason := g.exclusion(entry.Path)
	if byName && (reason == Lockfile || reason == Generated || reason == Vendored) {
		return ""
	}
	return reason
}

// CheckLocalFiles refuses a file on disk that is, or links to, a credential file or a filtered file of the repository that holds dir.
func (c *Change) CheckLocalFiles(ctx context.Context, dir string, files []string) error {
	if len(files) == 0 {
		return nil
	}
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return err
	}
	for _, file := range files {
		name, err := filepath.Abs(file)
		if err != nil {
			return err
		}
		target, _ := filepath.EvalSymlinks(name) // Whoever opens a missing file says so.
		reason := ""
		if path := belowWorkTree(repo, name); filepath.IsLocal(path) {
			reason = cmp.Or(c.gate.changed[place{report.Head, path}], c.gate.exclusion(path))
		}
		if IsCredential(filepath.ToSlash(name)) || IsCredential(filepath.ToSlash(target)) {
			reason = Credential
		}
		if isSecret(reason) {
			return notServed(file, reason)
		}
	}
	return nil
}

// ErrNotServed matches the error for a file that exists, but is excluded or unreadable.
var ErrNotServed = errors.New("its text is not served and cannot be cited")

func notServed(path, reason string) error {
	state := "excluded (" + reason + ")"
	switch reason {
	case Oversized:
		state = fmt.Sprintf("oversized (over %d MiB)", git.MaxBlobSize>>20)
	case NotText:
		state = "not text in UTF-8, or in UTF-16 with a byte order mark (not_text)"
	}
	return fault.Errorf("%s is %s, so %w; use another file", path, state, ErrNotServed)
}

// IsGenerated says whether a file that Walk gave has a header for which a change to it is excluded.
func (c *Change) IsGenerated(source *Source) bool {
	_, isChanged := c.gate.changed[place{source.Side, source.Path}]
	return !isChanged && source.Generated() && c.gate.attributes.of(source.Path).generated != unset
}
