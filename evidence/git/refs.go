package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// ErrUnknownRevision matches the error for a revision that names no commit, as HEAD does before the first one.
var ErrUnknownRevision = errors.New("is not a commit in this repository")

const deepen = "run `git fetch --unshallow`, or `git fetch --deepen=N` (with actions/checkout, set fetch-depth: 0)"

// Ref is a branch and its tip.
type Ref struct{ Name, Commit string }

// Commit is a commit's id and the first line of its message.
type Commit struct{ ID, Subject string }

// Commit resolves a revision to a full commit id.
func (r *Repo) Commit(ctx context.Context, revision string) (string, error) {
	if err := checkRevision(revision); err != nil {
		return "", err
	}
	id, err := r.git.output(ctx, "rev-parse", "--verify", "--quiet", revision+"^{commit}")
	if _, failed := errors.AsType[*failure](err); failed || strings.HasPrefix(id, "^") {
		return "", fault.Errorf("%q %w; %s", revision, ErrUnknownRevision, r.adviseOn(ctx, revision))
	}
	if err != nil {
		return "", err
	}
	return id, r.checkUnambiguous(ctx, revision)
}

// checkUnambiguous refuses a name that stands for two commits. Git would take a tag before the branch that was meant.
func (r *Repo) checkUnambiguous(ctx context.Context, revision string) error {
	name := revision[:strings.IndexAny(revision+"^", "~^")]
	if name == "HEAD" || IsID(name) {
		return nil
	}
	refs := []string{"refs/tags/" + name, "refs/heads/" + name, "refs/remotes/" + name}
	output, err := r.git.output(ctx, append([]string{"for-each-ref", "--format=%(refname) %(objectname) %(*objectname)"}, refs...)...)
	var first Ref
	for line := range strings.Lines(output) {
		fields := strings.Fields(line)
		switch ref := (Ref{fields[0], fields[len(fields)-1]}); {
		case !slices.Contains(refs, ref.Name):
		case first.Name == "":
			first = ref
		case ref.Commit != first.Commit:
			return fault.Errorf("%q names both %s and %s, which differ; give one of them in full", name, first.Name, ref.Name)
		}
	}
	return err
}

func (r *Repo) adviseOn(ctx context.Context, revision string) string {
	advice := "check the spelling, or fetch it"
	if r.Shallow {
		advice = "this clone is shallow, so fetch that ref, or " + deepen
	}
	if strings.Trim(revision, "0123456789abcdef") == "" || strings.ContainsAny(revision, "~^@") {
		return advice
	}
	names, err := r.git.output(ctx, "for-each-ref", "--count=5000", "--format=%(refname:lstrip=2)", "refs/heads", "refs/remotes", "refs/tags")
	if err != nil || names == "" {
		return advice
	}
	return fmt.Sprintf("%s; the nearest ref is %q", advice, fault.Nearest(revision, strings.Split(names, "\n"), 1)[0])
}

// Parent is a commit's first parent, or the empty tree for a true root.
func (r *Repo) Parent(ctx context.Context, commit string) (string, error) {
	parent, err := r.git.parent(ctx, r.Store, commit)
	if err == nil && r.Shallow && !r.git.Has(ctx, parent) {
		return "", fault.Errorf("this clone is shallow and lacks the parent of %.12s; %s", commit, deepen)
	}
	return parent, err
}

// parent reads the commit's own text, because at the edge of a shallow clone git reports no parents.
func (r runner) parent(ctx context.Context, store Store, commit string) (string, error) {
	text, err := r.output(ctx, "cat-file", "commit", commit)
	_, afterTree, _ := strings.Cut(text, "\n")
	second, _, _ := strings.Cut(afterTree, "\n")
	if parent, hasParent := strings.CutPrefix(second, "parent "); hasParent {
		return parent, nil
	}
	return store.EmptyTree(), err
}

// Has says whether the store holds an object.
func (r runner) Has(ctx context.Context, id string) bool {
	_, err := r.output(ctx, "cat-file", "-e", id)
	return err == nil
}

// TreeID names a commit's content: commits that hold the same files share it.
func (r *Repo) TreeID(ctx context.Context, commit string) (string, error) {
	return r.git.output(ctx, "rev-parse", "--verify", "--end-of-options", commit+"^{tree}")
}

// IsID says whether text is a full object id, of SHA-1 or SHA-256.
func IsID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

// Branch is the name of the current branch, or "" where HEAD is detached.
func (r *Repo) Branch(ctx context.Context) (string, error) {
	ref, err := r.git.output(ctx, "symbolic-ref", "--quiet", "HEAD")
	if foundNothing(err) {
		return "", nil
	}
	return strings.TrimPrefix(ref, "refs/heads/"), err
}

// MergeBase is the best common ancestor of two commit ids. Having none is bad input.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	if a == b {
		return a, nil
	}
	base, err := r.git.output(ctx, "merge-base", "--end-of-options", a, b)
	switch {
	case r.Shallow && (foundNothing(err) || err == nil && r.mayHideBetter(ctx, base, a, b)):
		return "", fault.Errorf("this clone is shallow and lacks the merge base of %.12s and %.12s; %s", a, b, deepen)
	case foundNothing(err):
		return "", fault.Errorf("%.12s and %.12s share no history, so they have no merge base; choose another base", a, b)
	}
	return base, err
}

// mayHideBetter says whether a shallow clone's history is cut off above base. A later common
// ancestor could lie behind the cut, and comparing from base would blame the change for others' work.
func (r *Repo) mayHideBetter(ctx context.Context, base, a, b string) bool {
	if base == a || base == b {
		return false
	}
	stamped, _ := r.git.output(ctx, "rev-list", "--timestamp", "--max-count=1", base, "--")
	since, _, _ := strings.Cut(stamped, " ")
	cuts, err := r.git.output(ctx, "rev-list", "--max-parents=0", "--max-age="+since, a, b, "^"+base, "--")
	return err != nil || cuts != ""
}

// Ancestors lists up to limit commit ids, from commit itself backwards.
func (r *Repo) Ancestors(ctx context.Context, commit string, limit int) ([]string, error) {
	output, err := r.git.output(ctx, "rev-list", "--max-count="+strconv.Itoa(limit), "--end-of-options", commit, "--")
	return strings.Fields(output), err
}

// Between lists up to limit commits that to has and from lacks, newest first.
func (r *Repo) Between(ctx context.Context, from, to string, limit int) ([]Commit, error) {
	output, err := r.git.output(ctx, "rev-list", "--max-count="+strconv.Itoa(limit), "--encoding=UTF-8", "--format=%x00%H %s", "--end-of-options", from+".."+to, "--")
	var commits []Commit
	for line := range strings.SplitSeq(output, "\n") {
		if line, isCommit := strings.CutPrefix(line, "\x00"); isCommit {
			id, subject, _ := strings.Cut(line, " ")
			commits = append(commits, Commit{id, subject})
		}
	}
	return commits, err
}

// ReadFile returns a small file of a commit, such as a settings file, or nil where there is none.
func (r *Repo) ReadFile(ctx context.Context, commit, path string) ([]byte, error) {
	return r.git.ReadPath(ctx, commit, path)
}

// ReadPath is [Repo.ReadFile] for any commit among the objects, a snapshot too.
func (r runner) ReadPath(ctx context.Context, commit, path string) ([]byte, error) {
	entry, err := r.output(ctx, "ls-tree", "--full-tree", "--end-of-options", commit, path)
	fields := strings.Fields(entry)
	if err != nil || len(fields) < 3 || fields[1] != "blob" {
		return nil, err
	}
	return r.ReadFile(ctx, commit, Entry{path, fields[0], fields[2]})
}

// ReadFile returns a small file of a commit, such as a settings file.
func (r runner) ReadFile(ctx context.Context, commit string, file Entry) (text []byte, err error) {
	path := file.Path
	err = r.Blobs(ctx, []string{file.ID}, func(_ int, blob Blob) error {
		switch {
		case blob.Missing:
			return MissingBlob(path, commit)
		case file.Mode == SymlinkMode:
			return fault.Errorf("%s is a symbolic link, and links are never followed; commit it as a plain file", path)
		case blob.Size > MaxBlobSize:
			return fault.Errorf("%s is larger than the limit of %d MiB; make it smaller", path, MaxBlobSize>>20)
		}
		text = []byte(blob.Text)
		return nil
	})
	return text, err
}
