package material

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Withdrawal is code that an earlier review saw, and that neither side of the change has any more.
type Withdrawal struct {
	// Line is the head's, before which the code stood. It is 0 for the places that are only counted.
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
	// Text is masked.
	Text string `json:"text"`
}

// lossesSince compares each edited file with the version that was read, and notes what no hunk shows.
// What is lost is not known where a source file has left the change, or has lost a passage of a version that is not at hand.
func (g *gathering) lossesSince(ctx context.Context, change *evidence.Change, read *review.Read) (lost losses, isKnown bool, err error) {
	lost = losses{map[name]bool{}, map[name]bool{}, map[name]bool{}}
	if withdrawsFile(change, read) {
		return lost, false, nil
	}
	since := change.Since(ctx, g.sources.DataDir, read.Head)
	var secrets []string
	var unseen, replaced []Withdrawal
	for _, path := range slices.Sorted(maps.Keys(g.Passages)) {
		if g.Passages[path] == read.Files[path] {
			continue
		}
		edits, err := since(path)
		if err != nil {
			return lost, false, err
		}
		now := lists.Set(strings.Fields(g.Passages[path]))
		if edits.FromBase && language.For(path).Family != "" && slices.ContainsFunc(strings.Fields(read.Files[path]), func(sum string) bool { return !now[sum] }) {
			return lost, false, nil
		} else if edits.Before == nil {
			continue
		}
		if secrets = append(secrets, edits.Before.Secrets()...); evidence.IsDocument(path) {
			continue
		}
		outline, shown := syntax.Parse(path, edits.Before.Text, syntax.Options{}), removedAt(change.HunksOf(path))
		for _, edit := range edits.Edits() {
			lost.add(edits.Before, outline, edit)
			kept := lists.Set(codeOf(edit.Added))
			if !slices.ContainsFunc(codeOf(edit.Removed), func(line string) bool { return !kept[line] && !shown(line, edit) }) {
				continue
			}
			if w := withdrawal(edits.Before, outline, edit); shrinks(edit) || !change.Touches(w.place()) {
				unseen = append(unseen, w)
			} else {
				replaced = append(replaced, w)
			}
		}
	}
	return lost, true, g.keepWithdrawals(ctx, change, append(unseen, replaced...), secrets)
}

// withdrawsFile says that a source file has left the change. No hunk shows that, and any of the others may have relied on it.
func withdrawsFile(change *evidence.Change, read *review.Read) bool {
	selects := change.Selects()
	for path := range read.Files {
		if _, changed := change.File(path); !changed && selects(path) && language.For(path).Family != "" {
			return true
		}
	}
	return false
}

// removedAt returns a way to tell that the change's own diff removes a line where an edit does.
func removedAt(hunks []evidence.DiffHunk) func(line string, edit evidence.Edit) bool {
	places := map[string][]evidence.Edit{}
	for _, own := range (evidence.Interdiff{Hunks: hunks}).Edits() {
		for _, line := range codeOf(own.Removed) {
			places[line] = append(places[line], own)
		}
	}
	return func(line string, edit evidence.Edit) bool {
		return slices.ContainsFunc(places[line], func(own evidence.Edit) bool {
			return own.New <= edit.New+len(edit.Added) && edit.New <= own.New+len(own.Added)
		})
	}
}

func withdrawal(before *evidence.Source, outline syntax.Outline, edit evidence.Edit) Withdrawal {
	text := fmt.Sprintf("%s:%d", before.Path, edit.New)
	if around := outline.Enclosing(syntax.Span{Start: edit.Old, End: edit.Old}); len(around) > 0 {
		text += ", in " + around[len(around)-1].FullName()
	}
	lines := lists.Where(lists.Map(before.Lines()[edit.Old-1:][:len(edit.Removed)], strings.TrimSpace), func(line string) bool { return line != "" })
	return Withdrawal{before.Path, edit.New, text + "\n- " + strings.Join(lines, "\n- ")}
}

func (w Withdrawal) place() report.Location {
	return report.Location{Path: w.Path, Side: report.Head, StartLine: w.Line}
}

// keepWithdrawals keeps the first few, without the secrets of any version. It cuts a text only after that, as a part of a secret is not found.
func (g *gathering) keepWithdrawals(ctx context.Context, change *evidence.Change, all []Withdrawal, secrets []string) error {
	const bytesOfOne, bytesOfAll, mostPlaces = 500, 1500, 8
	if len(all) == 0 {
		return nil
	}
	ofVersions, err := change.EchoesWith(ctx, secrets)
	ofCommits, commitsErr := change.Echoes(ctx)
	size := 0
	for i, w := range all {
		if size >= bytesOfAll || i == mostPlaces {
			rest := lists.Map(all[i:], func(w Withdrawal) string { return fmt.Sprintf("%s:%d", w.Path, w.Line) })
			g.Withdrawn = append(g.Withdrawn, Withdrawal{Text: plaintext.Clip(fmt.Sprintf("And at %d more: %s", len(rest), strings.Join(rest, " ")), bytesOfOne)})
			break
		}
		w.Text = plaintext.Clip(ofCommits.Mask(ofVersions.Mask(w.Text)), bytesOfOne)
		g.Withdrawn, size = append(g.Withdrawn, w), size+len(w.Text)
	}
	return cmp.Or(err, commitsErr)
}

// withdrawnExtras show each withdrawal and, where no hunk that is read does, the head's lines around it, which a finding can quote.
func (b *Binding) withdrawnExtras(ctx context.Context, read *evidence.Change) []pack.Extra {
	const around = 4
	return lists.Map(b.Withdrawn, func(w Withdrawal) pack.Extra {
		extra := pack.Extra{Title: "taken out since the earlier review: check what relied on it, and quote only lines that remain", Text: w.Text, Optional: true}
		if w.Line > 0 && !read.Touches(w.place()) {
			if source, err := read.Read(ctx, report.Head, w.Path); err == nil && source.Text != "" {
				last := len(source.Lines())
				extra.Source, extra.Lines = source, syntax.Span{Start: max(1, min(w.Line, last)-around), End: min(last, w.Line+around-1)}
			}
		}
		return extra
	})
}
