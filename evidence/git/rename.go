package git

import (
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// keepRenames gives a file that was moved to a secret name the blob that it had before, in place
// of a stand-in. Git then sees the rename, and does not show the old text as a deletion.
func (s *snapshot) keepRenames(ctx context.Context) error {
	var withheld []string
	deleted := map[string]bool{}
	for _, file := range s.edits.paths() {
		if edit := s.edits[file]; edit.withheld {
			withheld = append(withheld, file)
		} else if edit.mode == "" && edit.onDisk == nil {
			deleted[pathName(file)] = true
		}
	}
	if len(withheld) == 0 || len(deleted) == 0 {
		return nil
	}
	entries, err := s.user.Tree(ctx, s.Parent)
	if err != nil {
		return err
	}
	var origins []string
	existed := map[string]bool{}
	for _, entry := range entries {
		if existed[entry.Path] = true; deleted[entry.Path] && strings.HasPrefix(entry.Mode, "100") {
			origins = append(origins, entry.ID)
		}
	}
	texts, err := s.newSecrets(ctx, slices.DeleteFunc(withheld, func(file string) bool { return existed[pathName(file)] }))
	if err != nil || len(texts) == 0 {
		return err
	}
	files := slices.Sorted(maps.Keys(texts))
	return s.user.Blobs(ctx, origins, func(i int, origin Blob) error {
		if j := slices.IndexFunc(files, func(file string) bool { return isSimilar(origin.Text, texts[file]) }); j >= 0 {
			s.edits[files[j]] = &edit{mode: PlainMode, id: origins[i], stored: true}
			files = slices.Delete(files, j, j+1)
		}
		return nil
	})
}

// newSecrets reads those of the files that are withheld whatever the user's filters, and are not binary.
func (s *snapshot) newSecrets(ctx context.Context, files []string) (map[string]string, error) {
	texts := map[string]string{}
	for _, file := range files {
		secret, err := s.Withhold(ctx, pathName(file), false)
		if edit := s.edits[file]; secret && edit.onDisk != nil {
			texts[file] = startOf(filepath.Join(s.repo.WorkTree, file))
		} else if secret {
			err = s.user.Blobs(ctx, []string{edit.id}, func(_ int, blob Blob) error { texts[file] = blob.Text; return nil })
		}
		if err != nil {
			return nil, err
		}
		if (Blob{Text: texts[file]}).Binary() || texts[file] == "" {
			delete(texts, file)
		}
	}
	return texts, nil
}

// startOf leaves a failure to the stand-in, for which the file is read next.
func startOf(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, MaxBlobSize))
	return string(text)
}

// isSimilar is git's test for a rename: half of the larger text is lines that both have.
func isSimilar(a, b string) bool {
	if min(len(a), len(b))*2 < max(len(a), len(b)) {
		return false
	}
	lines, shared := map[string]int{}, 0
	for line := range strings.Lines(a) {
		lines[strings.TrimRight(line, "\r\n")]++
	}
	for line := range strings.Lines(b) {
		if bare := strings.TrimRight(line, "\r\n"); lines[bare] > 0 {
			lines[bare], shared = lines[bare]-1, shared+len(line)
		}
	}
	return shared*2 >= max(len(a), len(b))
}
