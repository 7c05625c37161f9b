package names

import (
	"context"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/memo"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// maxKeptBytes bounds the source that the process keeps for later indexes.
const maxKeptBytes = 128 << 20

// kept holds files by path and blob id, so that a later change reads and parses only what differs.
var kept struct {
	sync.Mutex
	files map[git.Entry]*File
	bytes int
}

func keptFile(entry git.Entry) *File {
	kept.Lock()
	defer kept.Unlock()
	return kept.files[entry]
}

func keep(entry git.Entry, f *File) {
	kept.Lock()
	defer kept.Unlock()
	if kept.bytes += len(f.Text); kept.files == nil || kept.bytes > maxKeptBytes {
		kept.files, kept.bytes = map[git.Entry]*File{}, len(f.Text)
	}
	kept.files[entry] = f
}

// homeOf is a part of each key, so that one repository cannot reach another's text by naming its blob, nor text that is masked otherwise.
func homeOf(change *evidence.Change) string { return change.Handle().Home + change.Masking() }

func savedAs(home string, entry git.Entry) memo.Result {
	return memo.Of("indexed file", home, entry.Path, entry.ID)
}

// save keeps a file for this process, and its masked text and filter for later ones.
func save(home string, entry git.Entry, f *File) {
	f.version = versionOf(home, entry)
	keep(entry, f)
	if isAsOthersSee(f.Text) {
		savedAs(home, entry).Save(&saved{f.Generated, f.words, f.Text})
	}
}

type saved struct {
	generated bool
	words     filter
	text      string
}

func versionOf(home string, entry git.Entry) uint64 { return hashOf(home + entry.ID + entry.Path) }

// isAsOthersSee is false for a text that the masking of this process's own credentials has changed, or would.
func isAsOthersSee(text string) bool {
	return secret.OwnDigest() == "" || !strings.Contains(text, secret.Hidden) && secret.MaskTokens(text) == text
}

// recall is nil for a file that has to be read from git.
func recall(home string, entry git.Entry) *File {
	if f := keptFile(entry); f != nil && f.version == versionOf(home, entry) {
		return f
	}
	var s saved
	if !savedAs(home, entry).Load(&s) || !isAsOthersSee(s.text) {
		return nil
	}
	f := NewFile(entry.Path, s.text)
	f.Generated, f.words, f.version = s.generated, s.words, versionOf(home, entry)
	keep(entry, f)
	return f
}

// Versions returns some files of one side, outside any index. It leaves out those that are absent or not served.
func Versions(ctx context.Context, change *evidence.Change, side report.Side, paths []string) (map[string]*File, error) {
	entries, err := change.Served(ctx, side, paths)
	if err != nil {
		return nil, err
	}
	home, files := homeOf(change), make(map[string]*File, len(paths))
	keptAs := func(entry git.Entry) memo.Result { return memo.Of("text", home, entry.Path, entry.ID) }
	var lacking []string
	for _, entry := range entries {
		if indexed := recall(home, entry); indexed != nil { // The two then share one text.
			files[entry.Path] = NewFile(entry.Path, indexed.Text)
		} else if text, found := keptAs(entry).Get(); found && isAsOthersSee(text) {
			files[entry.Path] = NewFile(entry.Path, text)
		} else {
			lacking = append(lacking, entry.Path)
		}
	}
	sources, err := change.ReadMany(ctx, side, lacking)
	for _, entry := range entries {
		if source := sources[entry.Path]; source != nil {
			if files[entry.Path] = NewFile(entry.Path, source.Text); isAsOthersSee(source.Text) {
				keptAs(entry).Put(source.Text)
			}
		}
		if f := files[entry.Path]; f != nil {
			f.version = versionOf(home, entry)
		}
	}
	return files, err
}
