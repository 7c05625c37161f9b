package git

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// The limits of one change.
const (
	MaxPaths     = 20_000
	MaxDiffBytes = 128 << 20
)

// SnapshotRequest says which uncommitted work to keep.
type SnapshotRequest struct {
	// Dir is the folder that holds snapshots, each in a folder named by its id.
	Dir string
	// Parent is HEAD's commit, or the empty tree before the first commit.
	Parent string
	// Staged takes the index and leaves the working tree aside.
	Staged bool
	// Ignore says whether an untracked path is left out.
	Ignore func(path string) bool
	// Withhold says whether a file's content must not be stored.
	// filtered is set where git would pass the file through one of the user's filters.
	Withhold func(ctx context.Context, path string, filtered bool) (bool, error)
}

// Snapshot is uncommitted work, kept as a commit outside the repository.
type Snapshot struct {
	// Commit depends only on the parent and the files. It is the parent itself where nothing differs.
	Commit string
	// Nested lists the untracked repositories, whose files are not part of the snapshot.
	Nested []string
}

// WithSnapshot is the store together with the objects of a snapshot that is kept in dir.
func (s Store) WithSnapshot(dir, commit string) Store {
	s.Dirs = append([]string{filepath.Join(dir, commit, "objects")}, s.Dirs...)
	return s
}

// snapshot is a Snapshot in the making.
type snapshot struct {
	SnapshotRequest
	repo *Repo
	// private cannot see the user's objects: git would touch those that it wanted to write again.
	user, private runner
	edits         edits
	nested        []string
}

// Snapshot stores the work that differs from HEAD, as `git add -A` would see it but with no filter run.
func (r *Repo) Snapshot(ctx context.Context, request SnapshotRequest) (Snapshot, error) {
	if r.WorkTree == "" {
		return Snapshot{}, fault.Errorf("%s has no working tree; name the commit to review with head or commit", r.CommonDir)
	}
	private, err := r.Store.newPrivate(request.Dir)
	defer os.RemoveAll(private)
	if err != nil {
		return Snapshot{}, err
	}
	s := &snapshot{SnapshotRequest: request, repo: r, user: r.inert(private), private: privateRunner(private), edits: edits{}}
	if err := s.findEdits(ctx); err != nil || len(s.edits) == 0 {
		return Snapshot{request.Parent, s.nested}, err
	}
	for _, step := range []func(context.Context) error{s.setAside, s.keepRenames, s.storeFiles} {
		if err := step(ctx); err != nil {
			return Snapshot{}, err
		}
	}
	commit, err := s.commit(ctx)
	if err != nil || commit == request.Parent {
		return Snapshot{commit, s.nested}, err
	}
	target, now := filepath.Join(request.Dir, commit), time.Now()
	if err := publish(private, target); err != nil {
		return Snapshot{}, err
	}
	return Snapshot{commit, s.nested}, os.Chtimes(target, now, now)
}

// setAside marks what must not be stored, and refuses work that is past the limits.
func (s *snapshot) setAside(ctx context.Context) error {
	const advice = "add build output to .gitignore, or narrow the change with paths"
	if len(s.edits) > MaxPaths {
		return fault.Errorf("%d paths are uncommitted, more than the limit of %d; %s", len(s.edits), MaxPaths, advice)
	}
	filtered, err := s.locallyFiltered(ctx)
	if err != nil {
		return err
	}
	var total int64
	for file, edit := range s.edits {
		isFile := strings.HasPrefix(edit.mode, "100")
		if edit.onDisk != nil {
			isFile = edit.onDisk.Mode().IsRegular()
		}
		if !isFile {
			continue
		}
		if edit.withheld, err = s.Withhold(ctx, pathName(file), filtered[file]); err != nil {
			return err
		}
		if edit.copiesFile() {
			total += edit.onDisk.Size()
		}
	}
	if total > MaxDiffBytes {
		return fault.Errorf("the uncommitted files hold %d MiB, more than the limit of %d; %s", total>>20, MaxDiffBytes>>20, advice)
	}
	return nil
}

func (e *edit) copiesFile() bool {
	return e.onDisk != nil && !e.withheld && e.onDisk.Size() <= MaxBlobSize
}

// storeFiles has git store the files on disk, so that line endings and modes come out as in a commit.
func (s *snapshot) storeFiles(ctx context.Context) error {
	var files, entries, blobs strings.Builder
	for _, file := range slices.Sorted(maps.Keys(s.edits)) { // So that the same work gives the same packs.
		edit := s.edits[file]
		if !edit.copiesFile() {
			continue
		}
		files.WriteString(file + "\x00")
		if edit.id != "" {
			fmt.Fprintf(&entries, "%s %s\t%s\x00", edit.mode, edit.id, file)
		}
		if edit.id != "" && edit.mode != SubmoduleMode {
			blobs.WriteString(edit.id + "\n")
		}
		edit.mode, edit.onDisk = "", nil // It stays deleted if it vanishes before git reads it.
	}
	if files.Len() == 0 {
		return nil
	}
	git := s.inWorkTree()
	if entries.Len() > 0 {
		// Git leaves CRLF alone in a file whose indexed version has it, so it must see that version.
		pack := filepath.Join(s.private.dir, "objects", "pack", "pack")
		if _, err := s.private.with(alternates(s.repo.Store.Dirs)).feed(ctx, blobs.String(), "pack-objects", "-q", "--window=0", pack); err != nil {
			return err
		}
		if _, err := git.feed(ctx, entries.String(), "update-index", "-z", "--index-info"); err != nil {
			return err
		}
	}
	if _, err := git.feed(ctx, files.String(), "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return fault.Errorf("cannot read the working tree: %w", err)
	}
	stored, err := git.feed(ctx, "", "ls-files", "-z", "--stage")
	for _, record := range records(stored) {
		head, file, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head)
		s.edits[file] = &edit{mode: fields[0], id: fields[1], stored: true}
	}
	return err
}

// inWorkTree is the private repository, laid over the user's files with the user's view of them.
func (s *snapshot) inWorkTree() runner {
	var settings []string
	for _, key := range []string{"core.autocrlf", "core.eol", "core.filemode", "core.symlinks"} {
		if value, isSet := s.repo.settings[key]; isSet {
			settings = append(settings, key, value)
		}
	}
	return runner{s.repo.WorkTree, s.private.env}.with("GIT_WORK_TREE=" + s.repo.WorkTree).withSettings(settings...)
}

// commit applies the edits to the parent. fast-import writes only the folders that change.
func (s *snapshot) commit(ctx context.Context) (string, error) {
	var script strings.Builder
	script.WriteString("commit refs/heads/snapshot\nmark :1\ncommitter qa-orch <> 0 +0000\ndata 0\n")
	if s.Parent != s.repo.Store.EmptyTree() {
		script.WriteString("from " + s.Parent + "\n")
	}
	if err := s.writeEdits(ctx, &script); err != nil {
		return "", err
	}
	script.WriteString("\nget-mark :1\n")
	git := s.private.with(alternates(s.repo.Store.Dirs))
	commit, err := git.feed(ctx, script.String(), "fast-import", "--quiet")
	if err != nil {
		return "", err
	}
	commit = strings.TrimSpace(commit)
	trees, err := git.output(ctx, "rev-parse", s.Parent+"^{tree}", commit+"^{tree}")
	if before, after, _ := strings.Cut(trees, "\n"); err == nil && before == after {
		return s.Parent, nil
	}
	return commit, err
}

// writeEdits writes each edit as a fast-import command. Staged content is copied,
// because the user's gc may drop it once it is unstaged.
func (s *snapshot) writeEdits(ctx context.Context, script *strings.Builder) error {
	var inline, ids []string
	var kept strings.Builder // Deletions go first: a file may take a folder's place.
	for _, file := range slices.Sorted(maps.Keys(s.edits)) {
		switch edit := s.edits[file]; {
		case edit.mode == "" && edit.onDisk == nil:
			fmt.Fprintf(script, "D %s\n", quote(file))
		case edit.stored || edit.mode == SubmoduleMode && edit.onDisk == nil:
			fmt.Fprintf(&kept, "M %s %s %s\n", edit.mode, edit.id, quote(file))
		default:
			inline, ids = append(inline, file), append(ids, cmp.Or(edit.id, s.repo.Store.EmptyTree()))
		}
	}
	script.WriteString(kept.String())
	return s.user.blobs(ctx, ids, func(i int, indexed Blob) error {
		mode, text, err := s.content(inline[i], indexed)
		fmt.Fprintf(script, "M %s inline %s\ndata %d\n%s\n", mode, quote(inline[i]), len(text), text)
		if err == nil && script.Len() > MaxDiffBytes {
			return fault.Errorf("the staged files hold more than the limit of %d MiB; review them in parts", MaxDiffBytes>>20)
		}
		return err
	})
}

// content is what the snapshot holds for a file that is staged or set aside.
func (s *snapshot) content(file string, indexed Blob) (mode, text string, err error) {
	edit := s.edits[file]
	switch {
	case edit.onDisk != nil:
		if mode = edit.mode; !strings.HasPrefix(mode, "100") {
			mode = PlainMode
		}
		if text, err = standInForFile(filepath.Join(s.repo.WorkTree, file), edit.withheld, indexed); err != nil {
			err = fault.Errorf("cannot read the working tree: %w", err)
		}
		return mode, text, err
	case indexed.Missing:
		return "", "", MissingBlob(pathName(file), "")
	case edit.withheld || indexed.Size > MaxBlobSize:
		return edit.mode, standIn(indexed, edit.withheld, edit.id), nil
	}
	return edit.mode, indexed.Text, nil
}
