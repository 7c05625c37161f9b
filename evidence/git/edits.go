package git

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// edit is one path whose uncommitted state may differ from HEAD. An empty mode deletes it.
type edit struct {
	// mode and id are the index's, until a file on disk has been stored.
	mode, id string
	// onDisk is set where the working tree's version counts, not the index's.
	onDisk fs.FileInfo
	// standIn takes the place of content that is withheld, spared or oversized.
	standIn          *StandIn
	withheld, spared bool
	// filter is that of the user's which git would pass the file on disk through.
	filter string
	// stored is set once id names a blob of the snapshot's own, or of its parent's.
	stored bool
}

// edits maps raw paths to their state.
type edits map[string]*edit

// paths are sorted, so that the same work gives the same packs.
func (e edits) paths() []string { return slices.Sorted(maps.Keys(e)) }

// deletedNames holds the last part of each deleted path.
func (e edits) deletedNames() map[string]bool {
	names := map[string]bool{}
	for file, edit := range e {
		if edit.mode == "" && edit.onDisk == nil {
			names[path.Base(file)] = true
		}
	}
	return names
}

// isFile is false for a deletion, a link and a submodule.
func (e *edit) isFile() bool {
	if e.onDisk != nil {
		return e.onDisk.Mode().IsRegular()
	}
	return strings.HasPrefix(e.mode, "100")
}

// inert is the user's repository with everything off that could run a program or write an object.
func (r *Repo) inert(private string) runner {
	settings := []string{"core.fsmonitor", "", "core.hooksPath", nullDevice, "core.untrackedCache", "false"}
	for _, driver := range r.filterDrivers() {
		key := "filter." + driver
		settings = append(settings, key+".clean", "", key+".process", "", key+".required", "false")
	}
	return r.git.with("GIT_OBJECT_DIRECTORY="+filepath.Join(private, "objects"), alternates(r.Store.Dirs)).withSettings(settings...)
}

// filterDrivers names the filters that the user's settings define.
func (r *Repo) filterDrivers() []string {
	var drivers []string
	for key := range r.settings {
		if rest, isFilter := strings.CutPrefix(key, "filter."); isFilter {
			drivers = append(drivers, strings.TrimSuffix(rest, path.Ext(rest)))
		}
	}
	slices.Sort(drivers)
	return slices.Compact(drivers)
}

// findEdits lists what the index, and unless only that is wanted the working tree, change since HEAD.
func (s *snapshot) findEdits(ctx context.Context) error {
	var staged, listed string
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		staged, err = s.user.feed(ctx, "", "diff-index", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames",
			"--ita-invisible-in-index", "--ignore-submodules=none", s.Parent, "--")
		return err
	})
	if !s.Staged {
		group.Go(func() (err error) {
			listed, err = s.listWorkTree(ctx)
			return err
		})
		group.Go(func() error { return s.findEditedSubmodules(ctx) })
	}
	if err := group.Wait(); err != nil {
		return fault.Errorf("cannot read the uncommitted work in %s: %w", s.repo.WorkTree, err)
	}
	versions := map[string]Staged{}
	for pair := range slices.Chunk(records(staged), 2) {
		fields, file := strings.Fields(pair[0]), pair[1]
		s.committed[fields[2]] = true
		switch status := fields[4]; {
		case status == "U" && s.Staged:
			return fault.Errorf("%s has a merge conflict, so the index holds no one version of it; resolve it, or review the uncommitted work instead", pathName(file))
		case status == "U":
			s.takeFromDisk(file, fields[0][1:], fields[2])
		case status == "D":
			s.edits[file] = &edit{}
		default:
			if s.edits[file] = (&edit{mode: fields[1], id: fields[3]}); s.edits[file].isFile() {
				versions[file] = Staged{pathName(file), fields[3], fields[2]}
			}
		}
	}
	for record := range strings.SplitSeq(listed, "\x00") {
		if file, isUntracked := strings.CutPrefix(record, "? "); isUntracked {
			s.addUntracked(file)
		} else if entry, isModified := strings.CutPrefix(record, "C "); isModified {
			head, file, _ := strings.Cut(entry, "\t")
			fields := strings.Fields(head)
			s.committed[fields[1]] = s.committed[fields[1]] || s.edits[file] == nil
			s.takeFromDisk(file, fields[0], fields[1])
			if version, isStaged := versions[file]; isStaged {
				if strings.Trim(version.Committed, "0") == "" {
					version.Committed = ""
				}
				s.shadowed = append(s.shadowed, version)
			}
		}
	}
	return nil
}

// findEditedSubmodules looks into each itself, since git would do so with the submodule's filters and monitor on.
func (s *snapshot) findEditedSubmodules(ctx context.Context) error {
	index, err := s.user.feed(ctx, "", "ls-files", "-z", "--stage")
	for record := range strings.SplitSeq(index, "\x00") {
		_, folder, _ := strings.Cut(record, "\t")
		if !strings.HasPrefix(record, SubmoduleMode) || !s.isOnDisk(folder+"/.git") || s.beyondLink(folder+"/.git") || s.Ignore(pathName(folder)) {
			continue
		}
		repo, err := Open(ctx, filepath.Join(s.repo.WorkTree, folder))
		if err != nil {
			return err
		}
		inner := &snapshot{repo: repo, folder: s.folder, user: repo.inert(s.folder), edits: edits{}, committed: map[string]bool{}}
		inner.Parent, inner.Ignore = "HEAD", func(string) bool { return false }
		// One that cannot be read, or that is no repository of its own, may hold anything.
		if repo.Prefix != "" || inner.findEdits(ctx) != nil || len(inner.edits)+len(inner.nested) > 0 {
			s.nested = append(s.nested, pathName(folder)+"/")
		}
	}
	return err
}

// listWorkTree is git's list of the modified and untracked files. It includes those that git was told not to look at,
// by assume-unchanged or skip-worktree: they are held against an index of their own, which has no such flags.
func (s *snapshot) listWorkTree(ctx context.Context) (string, error) {
	list := []string{"ls-files", "-z", "-v", "--stage", "--modified"}
	listed, err := s.user.feed(ctx, "", append(list, "--others", "--exclude-standard")...)
	var unwatched strings.Builder
	for record := range strings.SplitSeq(listed, "\x00") {
		tag, entry, _ := strings.Cut(record, " ")
		_, file, _ := strings.Cut(entry, "\t")
		// What a sparse checkout leaves out is not deleted.
		if tag == "h" || (tag == "S" || tag == "s") && s.isOnDisk(file) {
			unwatched.WriteString(entry + "\x00")
		}
	}
	if err != nil || unwatched.Len() == 0 {
		return listed, err
	}
	index := filepath.Join(s.folder, fmt.Sprint("unwatched", len(s.repo.WorkTree))) // A submodule is read meanwhile.
	defer os.Remove(index)
	git := s.user.with("GIT_INDEX_FILE="+index).withSettings("core.ignoreStat", "false", "core.splitIndex", "false", "core.sparseCheckout", "false")
	if _, err := git.feed(ctx, unwatched.String(), "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	more, err := git.feed(ctx, "", list...)
	return listed + more, err
}

func (s *snapshot) isOnDisk(file string) bool {
	_, err := os.Lstat(filepath.Join(s.repo.WorkTree, file))
	return err == nil
}

func (s *snapshot) addUntracked(file string) {
	switch name := pathName(file); {
	case s.Ignore(name):
	case strings.HasSuffix(file, "/"): // Git lists a nested repository as a folder.
		s.nested = append(s.nested, name)
	default:
		s.takeFromDisk(file, "", "")
	}
}

// takeFromDisk notes that the working tree decides a path, for which the index has mode and id, if any.
func (s *snapshot) takeFromDisk(file, mode, id string) {
	if mode == "000000" {
		mode, id = "", ""
	}
	info, err := os.Lstat(filepath.Join(s.repo.WorkTree, file))
	storable := err == nil && (info.Mode().IsRegular() || info.Mode().Type() == fs.ModeSymlink || info.IsDir() && mode == SubmoduleMode)
	if storable && !s.beyondLink(file) {
		s.edits[file] = &edit{mode: mode, id: id, onDisk: info}
	} else {
		s.edits[file] = &edit{}
	}
}

// beyondLink says whether a folder above file has become a symbolic link, which is never followed.
func (s *snapshot) beyondLink(file string) bool {
	for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
		if info, err := os.Lstat(filepath.Join(s.repo.WorkTree, folder)); err != nil || info.Mode().Type() == fs.ModeSymlink {
			return true
		}
	}
	return false
}

// locallyFiltered has, for each file on disk that git would pass through one of the user's filters, that filter's name.
func (s *snapshot) locallyFiltered(ctx context.Context) (map[string]string, error) {
	drivers := s.repo.filterDrivers()
	var files strings.Builder
	for file, edit := range s.edits {
		if edit.onDisk != nil {
			files.WriteString(file + "\x00")
		}
	}
	if len(drivers) == 0 || files.Len() == 0 {
		return nil, nil
	}
	output, err := s.user.feed(ctx, files.String(), "check-attr", "-z", "--stdin", "filter")
	filtered := map[string]string{}
	for answer := range slices.Chunk(strings.Split(output, "\x00"), 3) {
		if len(answer) == 3 && slices.Contains(drivers, answer[2]) {
			filtered[answer[0]] = answer[2]
		}
	}
	return filtered, err
}
