package evidence

import (
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/memo"
	"github.com/qa-orch/qa-orch/evidence/internal/identity"
)

// Passage is a run of a hunk's lines, from one declaration or unchanged blank line to the next. A review remembers what it read passage
// by passage, so that a small fix to a large new file is not a change to all of it.
type Passage struct {
	// From and To count the hunk's lines from 0. To is not included.
	Hunk int `json:"hunk"`
	From int `json:"from"`
	To   int `json:"to"`
}

// Passages cuts a reviewable file's hunks into passages, and gives each a short digest of its text and of salt.
// Line numbers are no part of it. A file with no hunks has one digest, and no passage.
func (c *Change) Passages(file File, salt string) (passages []Passage, digests []string) {
	sum := func(lines ...string) string {
		whole := sha256.Sum256([]byte(strings.Join([]string{salt, file.OldPath, file.OldMode, file.NewMode, string(file.Status), strings.Join(lines, "")}, "\x00")))
		return base64.RawURLEncoding.EncodeToString(whole[:12])
	}
	if file.Hunks == 0 {
		return nil, []string{sum()}
	}
	type digested struct {
		Passage
		digest string
	}
	hunks := c.HunksOf(file.Path)
	for _, p := range memo.Keep(memo.Of("passages", c.Identity(file.Path), salt), func() (all []digested) {
		for i, hunk := range hunks {
			lines, from := splitLines(hunk.Text), 0
			for _, to := range passageEnds(lines) {
				if slices.ContainsFunc(lines[from:to], func(line string) bool { return line[0] != ' ' }) {
					all = append(all, digested{Passage{i, from, to}, sum(lines[from:to]...)})
				}
				from = to
			}
		}
		return all
	}) {
		passages, digests = append(passages, Passage{hunks[p.Hunk].Index, p.From, p.To}), append(digests, p.digest)
	}
	return passages, digests
}

// passageEnds cuts after an unchanged blank line, and after the blank line before a declaration. That depends on those lines alone, so an edit moves no other cut.
func passageEnds(lines []string) (ends []int) {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line[1:])
	}
	afterBlank := 0
	for i, declares := range identity.Declarations(text.String()) {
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
		Pin: c.Pin, commits: c.commits, exclude: c.exclude, gate: c.gate,
		byPath: map[place]int{}, sources: map[place]*Source{}, searches: map[string]*Matches{},
	}
	hunks := map[string][]DiffHunk{}
	for _, passage := range joinPassages(to.Passages) {
		hunk := c.Hunks[passage.Hunk].part(passage.From, passage.To)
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

// part is the hunk that some of its lines make.
func (h DiffHunk) part(from, to int) DiffHunk {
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
