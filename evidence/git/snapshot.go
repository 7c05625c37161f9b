package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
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
	// Spare says whether a file's content need not be stored, since nobody will be shown it.
	Spare func(ctx context.Context, path string, content Blob) (bool, error)
	// Screen finds what is kept of a file that is not stored.
	Screen func(path string, content io.Reader) ([]Trace, error)
}

// Snapshot is uncommitted work, kept as a commit outside the repository.
type Snapshot struct {
	// Commit depends only on the parent and the files. It is the parent itself where nothing differs.
	Commit string
	// Nested lists the untracked repositories and the submodules with uncommitted work, whose files are not part of the snapshot.
	Nested []string
	// Shadowed lists what the next commit would take, and the snapshot lacks.
	Shadowed []Staged
}

// Staged is a file's blob in the index, and in HEAD if it is there.
type Staged struct {
	Path      string `json:"path"`
	Blob      string `json:"blob"`
	Committed string `json:"committed_blob,omitempty"`
}

// snapshot is a Snapshot in the making.
type snapshot struct {
	SnapshotRequest
	repo *Repo
	// folder is the private repository's.
	folder string
	// private cannot see the user's objects: git would touch those that it wanted to write again.
	user, private runner
	edits         edits
	nested        []string
	shadowed      []Staged
	// committed holds the ids that the edited paths have in the parent. Such content needs no stand-in.
	committed map[string]bool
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
	s := &snapshot{
		SnapshotRequest: request, repo: r, folder: private, user: r.inert(private), private: privateRunner(private),
		edits: edits{}, committed: map[string]bool{},
	}
	if err := s.findEdits(ctx); err != nil || len(s.edits) == 0 {
		return Snapshot{request.Parent, s.nested, s.shadowed}, err
	}
	for _, step := range []func(context.Context) error{s.setAside, s.keepRenames, s.makeStandIns, s.storeFiles} {
		if err := step(ctx); err != nil {
			return Snapshot{}, err
		}
	}
	commit, err := s.commit(ctx)
	if err != nil || commit == request.Parent {
		return Snapshot{commit, s.nested, s.shadowed}, err
	}
	target, now := filepath.Join(request.Dir, commit), time.Now()
	if err := s.pool(); err != nil {
		return Snapshot{}, err
	}
	if err := publish(private, target); err != nil {
		return Snapshot{}, err
	}
	return Snapshot{commit, s.nested, s.shadowed}, os.Chtimes(target, now, now)
}

// storeFiles has git hash the files on disk, so that line endings and modes come out as in a commit, and store those
// that have no stand-in. Staged content is copied, because the user's gc may drop it once it is unstaged.
func (s *snapshot) storeFiles(ctx context.Context) error {
	var kept, spared, entries, blobs strings.Builder
	for _, file := range s.edits.paths() {
		edit := s.edits[file]
		if edit.stored || edit.standIn != nil && (!edit.spared || edit.onDisk == nil) {
			continue
		}
		if edit.id != "" && edit.mode != SubmoduleMode {
			blobs.WriteString(edit.id + "\n")
		}
		if edit.onDisk == nil {
			edit.stored = edit.mode != ""
			continue
		}
		if edit.spared {
			spared.WriteString(file + "\x00")
		} else {
			kept.WriteString(file + "\x00")
		}
		if edit.id != "" { // Git leaves CRLF alone in a file whose indexed version has it, so it must see that version.
			fmt.Fprintf(&entries, "%s %s\t%s\x00", edit.mode, edit.id, file)
		}
		edit.mode, edit.onDisk = "", nil // It stays deleted if it vanishes before git reads it.
	}
	if err := s.copyBlobs(ctx, blobs.String()); err != nil || kept.Len()+spared.Len() == 0 {
		return err
	}
	return s.hashFiles(ctx, entries.String(), kept.String(), spared.String())
}

// hashFiles lays the indexed entries down, and the kept and the spared files over them.
func (s *snapshot) hashFiles(ctx context.Context, entries, kept, spared string) error {
	git, update := s.inWorkTree(), []string{"update-index", "--add", "--remove", "--replace", "-z"}
	for _, step := range [][2]string{{entries, "--index-info"}, {kept, "--stdin"}, {spared, "--info-only --stdin"}} {
		if step[0] == "" {
			continue
		}
		if _, err := git.feed(ctx, step[0], slices.Concat(update, strings.Fields(step[1]))...); err != nil {
			return fault.Errorf("cannot read the working tree: %w", err)
		}
	}
	hashed, err := git.feed(ctx, "", "ls-files", "-z", "--stage")
	for _, record := range records(hashed) {
		head, file, _ := strings.Cut(record, "\t")
		fields, edit := strings.Fields(head), s.edits[file]
		if edit.mode, edit.id, edit.stored = fields[0], fields[1], !edit.spared; edit.spared {
			edit.standIn.ID = edit.id
		}
	}
	return err
}

// copyBlobs takes blobs, given one a line, from the user's repository.
func (s *snapshot) copyBlobs(ctx context.Context, ids string) error {
	if ids == "" {
		return nil
	}
	return s.private.with(alternates(s.repo.Store.Dirs)).stream(ctx, strings.NewReader(ids), func(pack *bufio.Reader) error {
		return s.private.stream(ctx, pack, func(*bufio.Reader) error { return nil }, "unpack-objects", "-q")
	}, "pack-objects", "-q", "--window=0", "--compression=0", "--stdout")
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

// writeEdits writes each edit as a fast-import command.
func (s *snapshot) writeEdits(ctx context.Context, script *strings.Builder) error {
	var inline, ids []string
	var kept strings.Builder // Deletions go first: a file may take a folder's place.
	for _, file := range s.edits.paths() {
		switch edit := s.edits[file]; {
		case edit.mode == "" && edit.onDisk == nil:
			fmt.Fprintf(script, "D %s\n", quote(file))
		case edit.standIn == nil || edit.onDisk == nil && s.committed[edit.id]:
			fmt.Fprintf(&kept, "M %s %s %s\n", edit.mode, edit.id, quote(file))
		case edit.onDisk == nil || edit.id == "":
			writeInline(&kept, file, edit, Blob{})
		default:
			inline, ids = append(inline, file), append(ids, edit.id)
		}
	}
	script.WriteString(kept.String())
	return s.user.Blobs(ctx, ids, func(i int, indexed Blob) error {
		writeInline(script, inline[i], s.edits[inline[i]], indexed)
		return nil
	})
}

func writeInline(script *strings.Builder, file string, edit *edit, indexed Blob) {
	mode, text := edit.mode, edit.standInText(indexed)
	if !strings.HasPrefix(mode, "100") {
		mode = PlainMode
	}
	fmt.Fprintf(script, "M %s inline %s\ndata %d\n%s\n", mode, quote(file), len(text), text)
}
