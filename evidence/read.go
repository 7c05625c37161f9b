package evidence

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// heldBytes is how much source a Change keeps in memory.
const heldBytes = 32 << 20

func (c *Change) hold(source *Source) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if at := (place{source.Side, source.Path}); c.sources[at] == nil && c.held+len(source.raw) <= heldBytes {
		c.sources[at] = source
		c.held += len(source.raw)
	}
}

func (c *Change) heldSource(side report.Side, path string) *Source {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sources[place{side, path}]
}

// orHead reads an empty side as the head.
func orHead(side report.Side) report.Side { return cmp.Or(side, report.Head) }

// entry finds a file on one side. A changed file needs no listing of the commit.
func (c *Change) entry(ctx context.Context, side report.Side, path string) (git.Entry, bool, error) {
	if i, isChanged := c.byPath[place{side, path}]; isChanged {
		entry := c.deltas[i].New
		if side == report.Base {
			entry = c.deltas[i].Old
		}
		return entry, entry.Path != "", nil
	}
	files, err := c.commits.tree(ctx, side)
	if err != nil {
		return git.Entry{}, false, err
	}
	entry, found := files.find(path)
	return entry, found, nil
}

// Read returns one file. A path that is absent, or that the gate refuses, is bad input.
func (c *Change) Read(ctx context.Context, side report.Side, path string) (source *Source, err error) {
	side = orHead(side)
	entry, found, err := c.entry(ctx, side, path)
	if err != nil {
		return nil, err
	} else if !found {
		return nil, c.noSuchFile(ctx, side, path)
	}
	if reason := c.gate.refusal(side, entry, true); reason != "" {
		return nil, notServed(path, reason)
	}
	if source := c.heldSource(side, path); source != nil {
		return source, nil
	}
	err = c.commits.objects.Blobs(ctx, []string{entry.ID}, func(_ int, blob git.Blob) error {
		if blob.Missing {
			return git.MissingBlob(path, c.commits.commit(side))
		}
		if reason := c.contentOf(path, blob).unservable(); reason != "" {
			return notServed(path, reason)
		}
		source = c.newSource(side, path, blob.Text)
		c.hold(source)
		return nil
	})
	return source, err
}

func (c *Change) noSuchFile(ctx context.Context, side report.Side, path string) error {
	file, isChanged := c.File(path)
	switch {
	case isChanged && file.Status == report.Deleted:
		return fault.Errorf("%s is deleted by this change; use the side base", path)
	case isChanged && file.Status == report.Added:
		return fault.Errorf("%s is added by this change; use the side head", path)
	case isChanged:
		return fault.Errorf("%s is renamed by this change; it is %s at base and %s at head", path, file.OldPath, file.Path)
	}
	files, err := c.commits.tree(ctx, side)
	if err != nil {
		return err
	}
	paths := files.paths()
	if i := slices.IndexFunc(paths, func(other string) bool { return strings.HasPrefix(other, strings.TrimSuffix(path, "/")+"/") }); i >= 0 {
		return fault.Errorf("%s is a folder; name a file in it, such as %s", path, paths[i])
	} else if len(paths) == 0 {
		return fault.Errorf("there is no %.200q at %s, which has no files", path, side)
	}
	return fault.Errorf("there is no %.200q at %s; the nearest path is %s", path, side, nearestPath(path, paths))
}

// Served lists those of the paths that Read would, as far as their names tell.
func (c *Change) Served(ctx context.Context, side report.Side, paths []string) (entries []git.Entry, err error) {
	for _, path := range paths {
		entry, found, err := c.entry(ctx, side, path)
		if err != nil {
			return nil, err
		}
		if found && c.gate.refusal(side, entry, true) == "" {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// ReadMany returns those of the paths that Read would, using one git process at most.
func (c *Change) ReadMany(ctx context.Context, side report.Side, paths []string) (map[string]*Source, error) {
	side = orHead(side)
	entries, err := c.Served(ctx, side, paths)
	if err != nil {
		return nil, err
	}
	sources := make(map[string]*Source, len(entries))
	return sources, c.stream(ctx, side, entries, &Unread{}, func(source *Source) error {
		sources[source.Path] = source
		return nil
	})
}

// HeadPaths lists every file at head in order, whether or not its text is served.
func (c *Change) HeadPaths(ctx context.Context) ([]string, error) { return c.Tree(ctx, report.Head) }

// Tree is HeadPaths for either side.
func (c *Change) Tree(ctx context.Context, side report.Side) ([]string, error) {
	files, err := c.commits.tree(ctx, side)
	if err != nil {
		return nil, err
	}
	return files.paths(), nil
}

// Unread counts the files that a walk passed over, binary ones aside.
type Unread struct {
	// Excluded files are those that the gate refuses.
	Excluded int `json:"excluded,omitempty"`
	// Unreadable files are oversized or not text.
	Unreadable int `json:"unreadable,omitempty"`
	// Missing files have not been fetched into a partial clone.
	Missing int `json:"missing,omitempty"`
	// Failed names the unreadable and the missing ones.
	Failed []string `json:"-"`
}

// Count is the number of them all.
func (u Unread) Count() int { return u.Excluded + u.Unreadable + u.Missing }

// Walk visits the head's text files that keep accepts, in the order of their paths. A nil keep accepts all.
func (c *Change) Walk(ctx context.Context, keep func(path string) bool, visit func(*Source) error) (Unread, error) {
	entries, excluded, err := c.Searchable(ctx, keep)
	unread := Unread{Excluded: excluded}
	if err == nil {
		err = c.stream(ctx, report.Head, entries, &unread, visit)
	}
	return unread, err
}

// Searchable lists the files that Walk would read, and counts those that the gate refuses.
func (c *Change) Searchable(ctx context.Context, keep func(path string) bool) (entries []git.Entry, excluded int, err error) {
	files, err := c.commits.tree(ctx, report.Head)
	if err != nil {
		return nil, 0, err
	}
	for _, entry := range files.entries {
		if keep != nil && !keep(entry.Path) || isMedia(entry.Path) {
			continue
		}
		if reason := c.gate.refusal(report.Head, entry, false); reason == "" {
			entries = append(entries, entry)
		} else if reason != Binary {
			excluded++
		}
	}
	return entries, excluded, nil
}

// stream visits, in order, those entries that are text. Git is not asked for a source that is held.
func (c *Change) stream(ctx context.Context, side report.Side, entries []git.Entry, unread *Unread, visit func(*Source) error) error {
	var lacking []git.Entry
	held := [][]*Source{nil} // The runs before, between and after the lacking ones.
	for _, entry := range entries {
		if source := c.heldSource(side, entry.Path); source != nil {
			held[len(lacking)] = append(held[len(lacking)], source)
		} else {
			lacking, held = append(lacking, entry), append(held, nil)
		}
	}
	visitAll := func(sources []*Source) (err error) {
		for i := 0; i < len(sources) && err == nil; i++ {
			err = visit(sources[i])
		}
		return err
	}
	err := c.commits.objects.Blobs(ctx, blobIDs(lacking), func(i int, blob git.Blob) error {
		if unread.admit(lacking[i].Path, c.contentOf(lacking[i].Path, blob), blob) {
			held[i] = append(held[i], c.newSource(side, lacking[i].Path, blob.Text))
		}
		defer clear(held[i])
		return visitAll(held[i])
	})
	if err != nil {
		return err
	}
	return visitAll(held[len(lacking)])
}

// admit says whether a blob is text, and otherwise counts it.
func (u *Unread) admit(path string, found content, blob git.Blob) bool {
	switch reason := found.unservable(); {
	case blob.Missing:
		u.Missing, u.Failed = u.Missing+1, append(u.Failed, path)
	case reason == "":
		return true
	case reason == Filtered:
		u.Excluded++
	case reason != Binary:
		u.Unreadable, u.Failed = u.Unreadable+1, append(u.Failed, path)
	}
	return false
}
