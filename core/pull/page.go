package pull

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/internal/forge"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// page is what the request's comments say, at one moment. Only those of our account, of CI and of writers hold state.
type page struct {
	// summary is nil before the first post. Its state is empty where it is damaged.
	summary *forge.Comment
	state   state
	// threads has each finding's first, by its id.
	threads map[string]*thread
	// all has every thread of ours, the oldest first.
	all []*thread
	// spare are the summaries and threads that another run posted at the same time, and the summaries that a later account's replaces.
	spare []forge.Comment
	// merged are the findings whose code the target has come to hold, so that they are no longer this request's.
	merged []review.Finding

	dismissals review.Dismissals
	// retired are the requirements that were dismissed, as [review.RequirementWord] spells them.
	retired  []string
	waived   map[string]string
	meant    map[string]review.Dismissed
	unheeded []string
}

// thread is one that we started.
type thread struct {
	forge.Comment
	subject
	text string
}

// read needs a token, without which no comment is ours.
func (p *pull) read(ctx context.Context) (*page, error) {
	g := &page{threads: map[string]*thread{}, dismissals: review.Dismissals{}, waived: map[string]string{}, meant: map[string]review.Dismissed{}}
	if p.Site.Token == "" {
		return g, nil
	}
	comments, err := p.forge.Comments(ctx)
	if err != nil {
		return nil, err
	}
	sizes := map[string]int{}
	for _, comment := range comments {
		sizes[comment.Thread]++
	}
	started := map[string]bool{}
	for _, comment := range comments {
		switch holds, err := p.holdsState(ctx, comment); {
		case err != nil:
			return nil, err
		case holds && comment.Thread == "":
			g.takeSummary(comment)
		case holds && !started[comment.Thread]:
			g.takeThread(comment, sizes[comment.Thread] > 1)
		}
		started[comment.Thread] = true
	}
	for _, comment := range comments {
		if err := p.heed(ctx, g, comment); err != nil {
			return nil, err
		}
	}
	p.findMerged(ctx, g)
	return g, nil
}

func (p *pull) holdsState(ctx context.Context, comment forge.Comment) (bool, error) {
	if isMarked := strings.HasPrefix(comment.Body, forge.Marker); !isMarked || comment.Ours || comment.Author.IsCI {
		return isMarked, nil
	}
	return p.mayWrite(ctx, comment.Author)
}

// findMerged looks for what a new target, or the merge of a request below this one, has taken out of the diff.
// A finding with no place that ever was in the diff, such as a caller that the request forgot, stays.
func (p *pull) findMerged(ctx context.Context, g *page) {
	read := cmp.Or(g.state.Baseline.Read, &review.Read{}).Files
	wasInDiff := func(f review.Finding) bool {
		if t := g.threads[review.ShortID(f.Fingerprint)]; t != nil && t.Base != "" {
			return t.Base != p.base
		}
		return g.state.Base != p.base && slices.ContainsFunc(f.Locations, func(at report.Location) bool { return read[at.Path] != "" })
	}
	isOurs := func(at report.Location) bool {
		line, _, _ := strings.Cut(strings.TrimSpace(at.Quote), "\n")
		before, errBefore := p.repo.ReadFile(ctx, p.base, at.Path)
		after, errAfter := p.repo.ReadFile(ctx, p.at.Head, at.Path)
		isUndone := bytes.Contains(after, []byte(line)) == (at.Side == report.Base)
		return errBefore != nil || errAfter != nil || !bytes.Equal(before, after) || isUndone
	}
	g.merged = slices.DeleteFunc(g.findings(), func(f review.Finding) bool { return !wasInDiff(f) || slices.ContainsFunc(f.Locations, isOurs) })
	if len(g.merged) > 0 {
		g.state.Baseline.Read = nil // Should that code return to the diff, it must not count as read.
	}
}

// takeSummary keeps the first summary of the account that took over last.
func (g *page) takeSummary(comment forge.Comment) {
	held, _, isSummary := parse[state](summaryKind, comment.Body)
	switch {
	case !isSummary:
		return
	case g.summary != nil && g.summary.Author.ID == comment.Author.ID:
		g.spare = append(g.spare, comment)
		return
	case g.summary != nil:
		g.spare = append(g.spare, *g.summary)
	}
	g.summary = &comment
	if held != nil && !slices.ContainsFunc(slices.Concat(held.Baseline.Findings, held.Fixed), func(f review.Finding) bool { return !isUsable(f) }) {
		if g.state = *held; !comment.Ours {
			g.state.Baseline.Read = nil // Another account's word spares this one's model no reading.
		}
	}
}

func (g *page) takeThread(comment forge.Comment, answered bool) {
	about, text, _ := parse[subject](threadKind, comment.Body)
	if about == nil || about.Finding != nil && !isUsable(*about.Finding) {
		return
	}
	t, id := &thread{comment, *about, text}, review.ShortID(about.Fingerprint)
	switch {
	case g.threads[id] == nil:
		g.threads[id] = t
	case !answered:
		g.spare = append(g.spare, comment)
		return
	}
	g.all = append(g.all, t)
}

// findings are those that the summary or a thread holds to be open or dismissed.
func (g *page) findings() []review.Finding {
	findings := slices.Clone(g.state.Baseline.Findings)
	for _, t := range g.all {
		isOver := t.Standing.isOver() || !t.Ours && byID(g.state.Fixed, t.Fingerprint) != nil // We may not be allowed to mark it.
		if t.Finding != nil && !isOver && byID(findings, t.Fingerprint) == nil {
			findings = append(findings, *t.Finding)
		}
	}
	return slices.DeleteFunc(findings, func(f review.Finding) bool { return byID(g.merged, f.Fingerprint) != nil })
}

// gone are the findings of the fixed threads, apart from those that are known already.
func (g *page) gone(known []review.Finding) (gone []review.Finding) {
	for _, t := range g.all {
		if t.Finding != nil && t.Standing == fixed && byID(known, t.Fingerprint) == nil && byID(gone, t.Fingerprint) == nil {
			gone = append(gone, *t.Finding)
		}
	}
	return gone
}

// goOnFrom gives a review its earlier findings and its dismissals.
func (p *pull) goOnFrom(g *page, baseline *review.Baseline) {
	change := &p.Change
	if baseline != nil {
		baseline.AwaitsModel = g.state.modelAt(p.at.Head, p.base) == awaited
	}
	change.Baseline, change.Dismissed = baseline, g.dismissals
	change.DismissedFindings = lists.Map(slices.Sorted(maps.Keys(g.meant)), func(key string) review.Dismissed { return g.meant[key] })
}

// baseline is nil for a first review.
func (g *page) baseline() *review.Baseline {
	baseline := g.state.Baseline
	baseline.Findings = g.findings()
	baseline.Contradicted = slices.DeleteFunc(slices.Clone(baseline.Contradicted), func(ref string) bool {
		return slices.Contains(g.retired, review.RequirementWord(ref))
	})
	if baseline.Gone = g.gone(baseline.Findings); baseline.RunID == "" && len(baseline.Findings)+len(baseline.Gone) == 0 {
		return nil
	}
	baseline.RunID = cmp.Or(baseline.RunID, "the request's threads")
	return &baseline
}
