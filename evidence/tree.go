package evidence

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/memo"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// tree is a commit's files, sorted by path.
type tree struct{ entries []git.Entry }

func (r *Range) tree(ctx context.Context, side report.Side) (*tree, error) {
	held := &r.head
	if r.commit(side) == r.BaseSHA {
		held = &r.base
	}
	return held.Get(func() (*tree, error) {
		entries, err := r.objects.Tree(ctx, r.commit(side))
		slices.SortFunc(entries, func(a, b git.Entry) int { return strings.Compare(a.Path, b.Path) })
		return &tree{entries}, r.explain(ctx, err)
	})
}

// CodeDigest is of every file at the head but the documents, whether or not the change holds it.
func (c *Change) CodeDigest(ctx context.Context) (string, error) {
	kept := memo.Of("code digest", c.HeadSHA)
	if sum, isKept := kept.Get(); isKept {
		return sum, nil
	}
	files, err := c.commits.tree(ctx, report.Head)
	if err != nil {
		return "", err
	}
	var listing []byte
	for _, entry := range files.entries {
		if !IsDocument(entry.Path) {
			listing = append(listing, entry.Mode+" "+entry.ID+" "+entry.Path+"\x00"...)
		}
	}
	sum := digest.Bytes(string(listing))
	kept.Put(sum)
	return sum, nil
}

// IsDocument says that a file is, by its name, for people to read. Plain text and pictures may be a program's input, so they need a telling name or folder.
func IsDocument(file string) bool {
	file = strings.ToLower(file)
	extension := path.Ext(file)
	if slices.Contains([]string{".md", ".markdown", ".mdx", ".rst", ".adoc", ".rdoc"}, extension) {
		return true
	}
	title, _, _ := strings.Cut(strings.TrimSuffix(path.Base(file), extension), "-")
	isTitled := slices.Contains(documentTitles, title) && (extension == "" || extension == ".txt")
	isInManual := strings.Contains("/"+file, "/docs/") || strings.Contains("/"+file, "/doc/")
	return isTitled || isInManual && (extension == ".txt" || extension == ".svg" || isMedia(file))
}

var documentTitles = []string{
	"authors", "changelog", "changes", "contributing", "contributors", "copying", "history", "licence", "license", "news", "notes", "notice", "readme", "thanks", "todo",
}

func (t *tree) find(path string) (git.Entry, bool) {
	i, found := slices.BinarySearchFunc(t.entries, path, func(entry git.Entry, path string) int {
		return strings.Compare(entry.Path, path)
	})
	if !found {
		return git.Entry{}, false
	}
	return t.entries[i], true
}

func (t *tree) paths() []string {
	return lists.Map(t.entries, func(entry git.Entry) string { return entry.Path })
}

func blobIDs(entries []git.Entry) []string {
	return lists.Map(entries, func(entry git.Entry) string { return entry.ID })
}
