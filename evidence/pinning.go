package evidence

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/glob"
	"github.com/qa-orch/qa-orch/evidence/base/memo"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// pinning fills a new change from git. Nothing writes to the change's fields after it.
type pinning struct{ *Change }

// pending is a changed file whose hunks and content are still being read.
type pending struct {
	git.Delta
	// excluded is what the file's names alone decide.
	excluded      string
	hunks         []git.RawHunk
	before, after version

	settled
	// kept is where settled is, or will be, for later runs.
	kept      memo.Result
	isSettled bool
}

type version struct {
	content
	// masked holds the lines that have a secret, by number.
	masked map[int]string
}

// Diff compares the range's commits. exclude holds the globs that the base's settings exclude.
func (r *Range) Diff(ctx context.Context, exclude []string) (*Change, error) {
	configured, err := glob.Compile(exclude)
	if err != nil {
		return nil, err
	}
	c := pinning{&Change{
		Pin: r.Pin, commits: r, Files: []File{}, Hunks: []DiffHunk{}, exclude: exclude,
		gate:   gate{configured: configured, changed: map[place]string{}},
		byPath: map[place]int{}, sources: map[place]*Source{}, searches: map[string]*Matches{},
	}}
	var files, fresh []*pending
	group, reading := errgroup.WithContext(ctx)
	group.Go(func() error {
		_, err := r.baseAttributes(reading) // Wanted as soon as git has listed the paths.
		return err
	})
	readLocal := sync.OnceFunc(func() { c.local = ReadWorkTree(reading, r.workTree).local })
	group.Go(func() error { readLocal(); return nil })
	group.Go(func() error {
		return r.objects.Diff(reading, r.BaseSHA, r.HeadSHA, func(deltas []git.Delta, patch *git.Patch) (err error) {
			if files, err = c.choose(reading, deltas); err != nil {
				return err
			}
			readLocal()
			if fresh = c.recall(files); len(fresh) > 0 {
				group.Go(func() error { return c.checkGrowth(reading, files) })
				group.Go(func() error { return c.readVersions(reading, fresh) })
			}
			read := func(deltas []git.Delta, patch *git.Patch) error {
				return readHunks(deltas, fresh, patch, keptBytes(files))
			}
			if few := fewOf(fresh, files); few != nil {
				group.Go(func() error { return r.objects.DiffOnly(reading, r.BaseSHA, r.HeadSHA, few, read) })
				return nil
			}
			return read(deltas, patch)
		})
	})
	if err := r.explain(ctx, group.Wait()); err != nil {
		return nil, err
	}
	if err := c.diffOpaque(ctx, fresh); err != nil {
		return nil, err
	}
	var listing strings.Builder
	for _, file := range files {
		c.add(file)
		listing.WriteString(describe(file.Delta))
	}
	c.DiffSHA256 = digest.Bytes(listing.String())
	return c.Change, nil
}

// describe is the text by which a changed path enters a digest. Blob ids stand for the content.
func describe(d git.Delta) string {
	return strings.Join([]string{d.Old.Mode, d.New.Mode, d.Old.ID, d.New.ID, d.Old.Path, d.New.Path, ""}, "\x00")
}

// choose keeps the deltas that the pin's paths select. The gate learns of every exclusion, selected or not.
func (c pinning) choose(ctx context.Context, deltas []git.Delta) (files []*pending, err error) {
	if c.gate.attributes, err = c.commits.baseAttributes(ctx); err != nil {
		return nil, err
	}
	selected := c.Selects()
	for _, delta := range deltas {
		excluded := c.gate.exclusionOf(delta)
		if excluded != "" {
			c.gate.close(delta, excluded)
		}
		if selected(delta.Path()) || delta.Old.Path != "" && selected(delta.Old.Path) {
			files = append(files, &pending{Delta: delta, excluded: excluded})
		}
	}
	if len(files) > git.MaxPaths {
		return nil, fault.Errorf("the change has %d paths, more than the limit of %d; check the base, or narrow it with paths", len(files), git.MaxPaths)
	}
	return files, nil
}

// readHunks takes the files' hunks from the patch. size is that of the hunks that the change has beside them.
func readHunks(deltas []git.Delta, files []*pending, patch *git.Patch, size int) error {
	for ; len(files) > 0 && size <= git.MaxDiffBytes; deltas = deltas[1:] {
		hunks, err := patch.Next(deltas[0])
		if err != nil {
			return err
		}
		if file := files[0]; file.Delta == deltas[0] {
			for _, hunk := range hunks {
				file.diffBytes += len(hunk.Body)
			}
			file.hunks, files, size = hunks, files[1:], size+file.diffBytes
		}
	}
	if size > git.MaxDiffBytes {
		return diffTooLarge()
	}
	return nil
}

func diffTooLarge() error {
	return fault.Errorf("the diff is larger than the limit of %d MiB; check the base, or narrow it with paths", git.MaxDiffBytes>>20)
}

// checkGrowth refuses a change whose text files grow or shrink by more than the limit.
// Their sizes tell that long before git has written so much diff.
func (c pinning) checkGrowth(ctx context.Context, files []*pending) error {
	var ids []string
	for _, file := range files {
		if file.excluded == "" && isText(file.Path()) {
			ids = append(ids, file.Old.ID, file.New.ID)
		}
	}
	if len(ids)/2*git.MaxBlobSize <= git.MaxDiffBytes {
		return nil
	}
	sizes, err := c.commits.objects.Sizes(ctx, ids)
	var growth int64
	for pair := range slices.Chunk(sizes, 2) {
		if larger := slices.Max(pair); larger <= git.MaxBlobSize {
			growth += larger - slices.Min(pair)
		}
	}
	if growth > git.MaxDiffBytes {
		return diffTooLarge()
	}
	return err
}

// readVersions looks at both versions of each file whole: a hunk alone shows neither a
// generator's header nor that its lines are the middle of a private key.
func (c pinning) readVersions(ctx context.Context, files []*pending) error {
	var entries []git.Entry
	var versions []*version
	var sides []report.Side
	want := func(side report.Side, entry git.Entry, into *version) {
		if entry.Path != "" && entry.Mode != git.SubmoduleMode {
			entries, versions, sides = append(entries, entry), append(versions, into), append(sides, side)
		}
	}
	for _, file := range files {
		want(report.Base, file.Old, &file.before)
		want(report.Head, file.New, &file.after)
	}
	return c.commits.objects.Blobs(ctx, blobIDs(entries), func(i int, blob git.Blob) error {
		if blob.Missing {
			return c.commits.explain(ctx, fmt.Errorf("unable to read %s", entries[i].Path))
		}
		versions[i].content = c.contentOf(entries[i].Path, blob)
		if versions[i].unservable() == "" {
			source := c.newSource(sides[i], entries[i].Path, blob.Text)
			versions[i].masked = source.maskedLines()
			c.hold(source) // Excerpts and rule checks want it next.
		}
		return nil
	})
}

// diffOpaque finds the hunks of the text that git takes for binary: UTF-16, or source with a stray NUL.
func (c pinning) diffOpaque(ctx context.Context, files []*pending) error {
	var ids []string
	var opaque []*pending
	for _, file := range files {
		if (file.before.opaque || file.after.opaque) && file.before.unservable()+file.after.unservable() == "" {
			none := c.commits.store.EmptyTree() // It reads as no bytes.
			opaque, ids = append(opaque, file), append(ids, cmp.Or(file.Old.ID, none), cmp.Or(file.New.ID, none))
		}
	}
	var before string
	return c.commits.objects.Blobs(ctx, ids, func(i int, blob git.Blob) (err error) {
		if text := decoded(blob.Text); i%2 == 0 {
			before = text
		} else {
			opaque[i/2].hunks, err = git.DiffText(before, text)
		}
		return err
	})
}

// settle decides a file's fate, and masks its hunks if it is to be reviewed.
func (c pinning) settle(p *pending) {
	file := newFile(p.Delta)
	if file.Excluded = p.excluded; file.Excluded == "" {
		file.Excluded, file.Unreadable = judge(file.Path, p.before.content, p.after.content, c.gate.attributes.of(file.Path))
	}
	if p.Old.ID == p.New.ID {
		file.Unreadable = "" // Only its name or mode changed, and those can be reviewed.
	}
	if file.Reviewable() {
		for _, raw := range p.hunks {
			hunk := newHunk(0, file.Path, raw, p.before.masked, p.after.masked)
			if file.count(hunk); c.commits.Format1 {
				file.ElidedBytes, file.HidesCode = 0, false
			}
			if hunk.CheckText == hunk.Text {
				hunk.CheckText = ""
			}
			p.shown = append(p.shown, hunk)
		}
	}
	p.file = file
	p.kept.Save(&p.settled)
}

// add appends a file.
func (c pinning) add(p *pending) {
	if !p.isSettled {
		c.settle(p)
	}
	file := p.file
	c.firstHunks = append(c.firstHunks, len(c.Hunks))
	for _, hunk := range p.shown {
		hunk.Index, hunk.CheckText = len(c.Hunks), cmp.Or(hunk.CheckText, hunk.Text)
		c.Hunks = append(c.Hunks, hunk)
	}
	c.gate.close(p.Delta, file.Excluded)
	if p.Old.Path != "" {
		c.byPath[place{report.Base, p.Old.Path}] = len(c.Files)
	}
	c.byPath[place{report.Head, file.Path}] = len(c.Files)
	c.Files, c.deltas = append(c.Files, file), append(c.deltas, p.Delta)
}
