package evidence

import (
	"context"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/sdk/lex"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// WordLines numbers the lines that hold a whole word, as git grep -w finds them. It knows nothing of any language.
func WordLines(text, word string) (lines []int) {
	for line, counted, from := 1, 0, 0; ; {
		at := strings.Index(text[from:], word)
		if at < 0 || word == "" {
			return lines
		}
		at += from
		if end := at + len(word); (at == 0 || !lex.IsWordByte(text[at-1])) && (end == len(text) || !lex.IsWordByte(text[end])) {
			if line, counted = line+strings.Count(text[counted:at], "\n"), at; lines == nil || lines[len(lines)-1] != line {
				lines = append(lines, line)
			}
		}
		from = at + 1
	}
}

// Spelling lists the entries that hold the last word of any of some names. It masks nothing, so it only picks files to read.
func (c *Change) Spelling(ctx context.Context, entries []git.Entry, names []string) (paths []string, err error) {
	wanted := lists.Set(lists.Map(names, lex.LastWord))
	err = c.commits.objects.Blobs(ctx, blobIDs(entries), func(i int, blob git.Blob) error {
		for _, word := range lex.Words(decoded(blob.Text)) {
			if wanted[word] {
				paths = append(paths, entries[i].Path)
				break
			}
		}
		return nil
	})
	return paths, err
}

// WordSearch is some of the head's text files, ready to be searched for many words. It is safe for concurrent use.
type WordSearch struct {
	Files  int
	Unread Unread

	change *Change
	// held are in memory, and the others are read again for each word.
	held   []func(word string) (string, []int)
	others []git.Entry
}

// NewWordSearch reads the files that Walk would.
func (c *Change) NewWordSearch(ctx context.Context, keep func(path string) bool) (*WordSearch, error) {
	entries, excluded, err := c.Searchable(ctx, keep)
	if err != nil {
		return nil, err
	}
	s, room := &WordSearch{Unread: Unread{Excluded: excluded}, change: c}, 2*heldBytes
	return s, c.commits.objects.Blobs(ctx, blobIDs(entries), func(i int, blob git.Blob) error {
		if !s.Unread.admit(entries[i].Path, c.contentOf(entries[i].Path, blob), blob) {
			return nil
		}
		if s.Files++; len(blob.Text) > room {
			s.others = append(s.others, entries[i])
		} else {
			s.held, room = append(s.held, s.finder(entries[i].Path, blob.Text)), room-len(blob.Text)
		}
		return nil
	})
}

// finder masks a file only once a word is found in it, which spares most.
func (s *WordSearch) finder(path, blob string) func(word string) (string, []int) {
	raw, masked := decoded(blob), sync.OnceValue(func() string { return s.change.newSource(report.Head, path, blob).masked })
	return func(word string) (string, []int) {
		if WordLines(raw, word) == nil {
			return path, nil
		}
		return path, WordLines(masked(), word)
	}
}

// Find gives visit the WordLines of each file's masked text.
func (s *WordSearch) Find(ctx context.Context, word string, visit func(path string, lines []int)) error {
	for _, find := range s.held {
		visit(find(word))
	}
	return s.change.commits.objects.Blobs(ctx, blobIDs(s.others), func(i int, blob git.Blob) error {
		visit(s.finder(s.others[i].Path, blob.Text)(word))
		return nil
	})
}
