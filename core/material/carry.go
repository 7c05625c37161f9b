package material

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Carry is what a review takes over from an earlier one that has read a part of its change.
type Carry struct {
	// Fresh is what is left to read.
	Fresh    evidence.Narrowing `json:"fresh"`
	Summary  string             `json:"summary,omitempty"`
	Criteria []review.Criterion `json:"criteria,omitempty"`
}

// Continue puts the summary of what was read again after that of the first review, which is of the whole change.
func (c *Carry) Continue(summary string) string {
	const since = "\nSince then: "
	if c == nil || c.Summary == "" || summary == "" {
		return cmp.Or(summary, cmp.Or(c, &Carry{}).Summary)
	}
	first, _, _ := strings.Cut(c.Summary, since)
	return first + since + summary
}

// digestPassages notes what a review of the whole change reads, and returns each file's passages.
func (g *gathering) digestPassages(ctx context.Context, change *evidence.Change) (map[string]*evidence.FilePassages, error) {
	salts := map[string]string{}
	for _, rule := range g.ruleExtras() {
		for _, path := range rule.Paths {
			salts[path] = digest.Bytes(salts[path] + rule.Text)
		}
	}
	requirements := digest.JSON(requirementRecords(*g.Context))
	files, err := change.Passages(ctx, func(path string) string { return requirements + salts[path] })
	g.Passages = map[string]string{}
	for path, file := range files {
		g.Passages[path] = strings.Join(file.Digests, " ")
	}
	return files, err
}

// carryCoverage leaves to be read only the passages that the earlier review has not read, and those that may have relied on code which is gone.
func (g *gathering) carryCoverage(ctx context.Context, change *evidence.Change, files map[string]*evidence.FilePassages, earlier *review.Baseline) error {
	if earlier == nil || earlier.Read == nil {
		return nil
	}
	lost, isKnown, err := g.lossesSince(ctx, change, earlier.Read)
	if !isKnown || err != nil {
		return err
	}
	carry, kept := &Carry{Summary: earlier.Summary, Criteria: earlier.Criteria}, workflow.Kept{By: earlier.Read.Profiles}
	freshHunks, keepsAny := map[int]bool{}, false
	for _, path := range g.reviewablePaths() {
		passages := files[path].Passages
		for i, isFresh := range freshAmong(files[path].Digests, strings.Fields(earlier.Read.Files[path])) {
			isFresh = isFresh || len(passages) > 0 && (g.holdsResolved(change.Hunks[passages[i].Hunk], passages[i]) || lost.bearOn(ctx, change, passages[i]))
			switch keepsAny = keepsAny || !isFresh; {
			case len(passages) == 0 && isFresh:
				carry.Fresh.HunklessPaths = append(carry.Fresh.HunklessPaths, path)
			case len(passages) == 0:
				kept.Paths = append(kept.Paths, path)
			case isFresh:
				carry.Fresh.Passages, freshHunks[passages[i].Hunk] = append(carry.Fresh.Passages, passages[i]), true
			}
		}
	}
	var hunks []int
	for _, hunk := range change.Hunks {
		if !freshHunks[hunk.Index] {
			hunks = append(hunks, hunk.Index)
		}
	}
	if kept.Hunks = report.Ranges(hunks); keepsAny {
		g.Carry, g.Terms.Kept = carry, kept
	} else if fresh := carry.Fresh.Passages; len(fresh) == 1 {
		g.Mended = earlier.Read.Files[change.Hunks[fresh[0].Hunk].Path] != ""
	}
	return nil
}

// holdsResolved says that a passage has a further location of a finding whose faulty line is gone. The defect may stand there too.
func (g *gathering) holdsResolved(hunk evidence.DiffHunk, passage evidence.Passage) bool {
	for _, finding := range g.lineless {
		for _, at := range finding.Locations[1:] {
			if at.Path != hunk.Path {
				continue
			}
			longest := slices.MaxFunc(strings.Split(at.Quote, "\n"), func(a, b string) int { return len(a) - len(b) })
			if strings.Contains(strings.Join(strings.Split(hunk.Text, "\n")[passage.From:passage.To], "\n"), strings.TrimSpace(longest)) {
				return true
			}
		}
	}
	return false
}

// freshAmong marks the passages that were not read. Where one that was read is gone or has moved, those beside its place are read again.
func freshAmong(now, read []string) []bool {
	places := map[string][]int{}
	for i, sum := range read {
		places[sum] = append(places[sum], i)
	}
	const unread = -2
	was := []int{-1} // Each passage's place among those read, between the file's two ends.
	for _, sum := range now {
		if was = append(was, unread); len(places[sum]) > 0 {
			was[len(was)-1], places[sum] = places[sum][0], places[sum][1:]
		}
	}
	was = append(was, len(read))
	parted := func(before, after int) bool { return before != unread && after != unread && after != before+1 }
	fresh := make([]bool, len(now))
	for i := range now {
		fresh[i] = was[i+1] == unread || parted(was[i], was[i+1]) || parted(was[i+1], was[i+2])
	}
	return fresh
}

// For returns the material for a route. A profile that the earlier review lacked has to read the whole change.
func (m *Material) For(groups [][]string) *Material {
	if m.Terms.Kept.Serves(groups) {
		return m
	}
	return m.Uncarried()
}

// Uncarried returns the material with the whole change to be read.
func (m *Material) Uncarried() *Material {
	if m.Carry == nil {
		return m
	}
	whole, _ := m.uncarried.Get(func() (*Material, error) {
		whole := m.sources.Reopen(m.Binding, m.Terms)
		whole.Carry, whole.Withdrawn, whole.Terms.Kept = nil, nil, workflow.Kept{}
		return whole, nil
	})
	return whole
}

// FilesToRead are the changed files or, where coverage is carried over, those with something fresh.
func (b *Binding) FilesToRead() []evidence.File {
	if b.Carry == nil {
		return b.Files
	}
	fresh := lists.Set(b.Carry.Fresh.HunklessPaths)
	for _, passage := range b.Carry.Fresh.Passages {
		fresh[b.Context.Hunks[passage.Hunk].Path] = true
	}
	return slices.DeleteFunc(slices.Clone(b.Files), func(f evidence.File) bool { return !fresh[f.Path] })
}

// carryExtras tell a reviewer why the packet is not the whole change, which defects its edits may only have moved, and which are dismissed.
func (b *Binding) carryExtras() (extras []pack.Extra) {
	if b.Carry != nil {
		extras = append(extras, pack.Extra{
			Title: "a re-review",
			Text:  "An earlier review read the rest. These hunks are new, or may rely on an edit.",
		})
	}
	for _, finding := range b.Resolved {
		paths := slices.Compact(lists.Map(finding.Locations, func(at report.Location) string { return at.Path }))
		extras = append(extras, pack.Extra{
			Title: "earlier findings whose line has changed: report again any that is not mended",
			Text:  fmt.Sprintf("%s: %.200s. Trigger: %.200s", strings.Join(paths, ", "), finding.Title, finding.FailureCondition), Paths: paths, Optional: true,
		})
	}
	for _, d := range b.DismissedFindings {
		if d.Title != "" && slices.ContainsFunc(b.Files, func(f evidence.File) bool { return f.Path == d.Path }) {
			extras = append(extras, pack.Extra{
				Title: "dismissed findings: if you report one of these, keep its title",
				Text:  fmt.Sprintf("%s: %.500s", d.Path, d.Title), Paths: []string{d.Path}, Optional: true,
			})
		}
	}
	return extras
}
