package evidence

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/memo"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/internal/identity"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Passage is a run of a hunk's lines, from one declaration or unchanged blank line to the next. A review remembers what it read passage
// by passage, so that a small fix to a large new file is not a change to all of it.
type Passage struct {
	// From and To count the hunk's lines from 0. To is not included.
	Hunk int `json:"hunk"`
	From int `json:"from"`
	To   int `json:"to"`
}

// FilePassages are a file's passages, each with a short digest. A file with no hunks has one digest, and no passage.
type FilePassages struct {
	Passages []Passage
	Digests  []string
}

// Passages cuts each reviewable file's hunks into passages. A digest is of the path's salt, the text and its place in the base,
// so that the same edit in a twin function is another. Line numbers are no part of it.
func (c *Change) Passages(ctx context.Context, salt func(path string) string) (map[string]*FilePassages, error) {
	all := map[string]*FilePassages{}
	kept := func(file File) memo.Result { return memo.Of("passages", c.Identity(file.Path), salt(file.Path)) }
	cut := func(file File, base string) {
		*all[file.Path] = c.cutPassages(file, base, salt(file.Path))
		kept(file).Save(all[file.Path])
	}
	var edited []File
	var bases []string
	for i, file := range c.Files {
		if !file.Reviewable() {
			continue
		}
		switch all[file.Path] = new(FilePassages); {
		case kept(file).Load(all[file.Path]):
		case file.Hunks == 0 || file.Status == report.Added:
			cut(file, "")
		default:
			edited, bases = append(edited, file), append(bases, c.deltas[i].Old.ID)
		}
	}
	err := c.commits.objects.Blobs(ctx, bases, func(i int, blob git.Blob) error {
		cut(edited[i], blob.Text)
		return nil
	})
	for path, file := range all {
		for i, passage := range file.Passages {
			file.Passages[i].Hunk = c.HunksOf(path)[passage.Hunk].Index
		}
	}
	return all, err
}

// cutPassages counts hunks within the file, so that its result holds in any change.
func (c *Change) cutPassages(file File, base, salt string) (cut FilePassages) {
	sum := func(text string) string {
		whole := sha256.Sum256([]byte(strings.Join([]string{salt, file.OldPath, file.OldMode, file.NewMode, string(file.Status), text}, "\x00")))
		return base64.RawURLEncoding.EncodeToString(whole[:12])
	}
	if file.Hunks == 0 {
		return FilePassages{Digests: []string{sum("")}}
	}
	place := identity.Places(file.Path, base)
	for i, hunk := range c.HunksOf(file.Path) {
		lines, from, baseLine := splitLines(hunk.Text), 0, hunk.OldStart
		for _, to := range passageEnds(file.Path, lines) {
			if slices.ContainsFunc(lines[from:to], func(line string) bool { return line[0] != ' ' }) {
				cut.Passages = append(cut.Passages, Passage{i, from, to})
				cut.Digests = append(cut.Digests, sum(place(baseLine)+strings.Join(lines[from:to], "")))
			}
			for ; from < to; from++ {
				if lines[from][0] != '+' {
					baseLine++
				}
			}
		}
	}
	return cut
}

// passageEnds cuts after an unchanged blank line, and after the blank line before a declaration. That depends on those lines alone, so an edit moves no other cut.
func passageEnds(path string, lines []string) (ends []int) {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line[1:])
	}
	afterBlank := 0
	for i, declares := range identity.Declarations(path, text.String()) {
		switch line := strings.TrimSpace(lines[i][1:]); {
		case line == "" && lines[i][0] == ' ':
			ends, afterBlank = append(ends, i+1), 0
		case line == "":
			afterBlank = i + 1
		case identity.IsCode(line) && !strings.HasPrefix(line, "@"):
			if declares && afterBlank > 0 {
				ends = append(ends, afterBlank)
			}
			afterBlank = 0
		}
	}
	return append(ends, len(lines))
}

// Narrowing is the part of a change that is still to be read.
type Narrowing struct {
	Passages []Passage `json:"passages,omitempty"`
	// HunklessPaths are changed files with no hunks.
	HunklessPaths []string `json:"hunkless_paths,omitempty"`
}

// Narrowed is the change with only those hunks, each cut down to its passages. They keep their indexes, so
// one may be missing or stand more than once. It is for packing: every file can still be read, but no digest is of it.
func (c *Change) Narrowed(to Narrowing) *Change {
	narrow := &Change{
		Pin: c.Pin, commits: c.commits, exclude: c.exclude, gate: c.gate, local: c.local,
		byPath: map[place]int{}, sources: map[place]*Source{}, searches: map[string]*Matches{},
	}
	hunks := map[string][]DiffHunk{}
	for _, passage := range joinPassages(to.Passages) {
		hunk := c.Hunks[passage.Hunk].Part(passage.From, passage.To)
		hunks[hunk.Path] = append(hunks[hunk.Path], hunk)
	}
	kept := map[int]int{}
	for i, file := range c.Files {
		if hunks[file.Path] == nil && !slices.Contains(to.HunklessPaths, file.Path) {
			continue
		}
		file.Hunks, kept[i] = len(hunks[file.Path]), len(narrow.Files)
		narrow.Files, narrow.deltas = append(narrow.Files, file), append(narrow.deltas, c.deltas[i])
		narrow.firstHunks, narrow.Hunks = append(narrow.firstHunks, len(narrow.Hunks)), append(narrow.Hunks, hunks[file.Path]...)
	}
	for at, i := range c.byPath {
		if now, isKept := kept[i]; isKept {
			narrow.byPath[at] = now
		}
	}
	return narrow
}

func joinPassages(passages []Passage) (joined []Passage) {
	for _, p := range passages {
		if last := len(joined) - 1; last >= 0 && joined[last].Hunk == p.Hunk && joined[last].To == p.From {
			joined[last].To = p.To
		} else {
			joined = append(joined, p)
		}
	}
	return joined
}

// Part is the hunk that some of its lines make.
func (h DiffHunk) Part(from, to int) DiffHunk {
	lines := splitLines(h.Text)
	to = min(to, len(lines))
	from = min(from, to)
	side := func(start, count int, lacking byte) (int, int) {
		on := func(lines []string) int {
			return len(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line[0] == lacking }))
		}
		if count == 0 {
			return start, 0
		}
		if start, count = start+on(lines[:from]), on(lines[from:to]); count == 0 {
			start-- // As git has it, an empty side starts at the line before.
		}
		return start, count
	}
	h.OldStart, h.OldCount = side(h.OldStart, h.OldCount, '+')
	h.NewStart, h.NewCount = side(h.NewStart, h.NewCount, '-')
	h.OldUnterminated, h.NewUnterminated = h.OldUnterminated && to == len(lines), h.NewUnterminated && to == len(lines)
	h.Text, h.CheckText = strings.Join(lines[from:to], ""), ""
	return h
}
