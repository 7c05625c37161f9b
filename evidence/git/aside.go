package git

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// setAside marks what must not be stored, and refuses too many paths.
func (s *snapshot) setAside(ctx context.Context) error {
	if len(s.edits) > MaxPaths {
		return fault.Errorf("%d paths are uncommitted, more than the limit of %d; %s", len(s.edits), MaxPaths, narrowIt)
	}
	filtered, err := s.locallyFiltered(ctx)
	for file, edit := range s.edits {
		if err == nil && edit.isFile() {
			edit.filter = filtered[file]
			edit.withheld, err = s.Withhold(ctx, pathName(file), edit.filter != "")
		}
	}
	return err
}

const narrowIt = "add build output to .gitignore, or narrow the change with paths"

// makeStandIns reads each file, and makes a stand-in for those that are withheld, oversized or spared.
func (s *snapshot) makeStandIns(ctx context.Context) error {
	var staged, ids []string
	var total int64
	moved := s.edits.deletedNames()
	consider := func(file string, size int64, content io.Reader) error {
		err := s.consider(ctx, file, size, content, moved[path.Base(file)])
		if s.edits[file].standIn == nil {
			total += size
		}
		if err == nil && total > MaxDiffBytes {
			return fault.Errorf("the uncommitted files hold more than the limit of %d MiB; %s", MaxDiffBytes>>20, narrowIt)
		}
		return err
	}
	for _, file := range s.edits.paths() {
		switch edit := s.edits[file]; {
		case edit.stored || !edit.isFile():
		case edit.onDisk == nil:
			staged, ids = append(staged, file), append(ids, edit.id)
		default:
			opened, err := os.Open(filepath.Join(s.repo.WorkTree, file))
			if err != nil {
				return fault.Errorf("cannot read the working tree: %w", err)
			}
			err = consider(file, edit.onDisk.Size(), opened)
			if opened.Close(); err != nil {
				return err
			}
		}
	}
	return s.user.Streams(ctx, ids, func(i int, size int64, content io.Reader) error {
		if content == nil {
			return MissingBlob(pathName(staged[i]), "")
		}
		return consider(staged[i], size, content)
	})
}

// consider never spares a file that may have been moved, since git must see it to tell.
func (s *snapshot) consider(ctx context.Context, file string, size int64, content io.Reader, mayBeMoved bool) error {
	edit := s.edits[file]
	if !edit.withheld && size <= MaxBlobSize {
		if mayBeMoved {
			return nil
		}
		blob, err := readBlob(size, content)
		if err == nil {
			edit.spared, err = s.Spare(ctx, pathName(file), blob)
		}
		if err != nil || !edit.spared {
			return err
		}
		content = strings.NewReader(blob.Text)
	}
	screen := func(text io.Reader) ([]Trace, error) { return s.Screen(pathName(file), text) }
	if edit.filter != "" && edit.filter != "lfs" {
		screen = nil // The commit will hold what the filter makes of it. LFS uploads it as it is.
	}
	standIn, err := standInFor(content, screen)
	if standIn.Withheld = edit.withheld; edit.onDisk == nil {
		standIn.ID = edit.id
	}
	edit.standIn = &standIn
	return err
}

// standInText is what the snapshot holds for a file that is set aside. indexed is the start of the index's version.
func (e *edit) standInText(indexed Blob) string {
	if e.onDisk != nil && strings.HasPrefix(indexed.Text, lfsOpening) {
		return fmt.Sprintf(pointerFormat, e.standIn.ID, e.standIn.Size)
	}
	return e.standIn.String()
}
