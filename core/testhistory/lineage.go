package testhistory

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/git"
)

// Ancestry is a line of commits, each an ancestor of the one before: the first digits of their ids, end to end.
type Ancestry string

const ancestorDigits = 10

func ancestryOf(commits []string) Ancestry {
	var line strings.Builder
	for _, commit := range commits {
		if git.IsID(commit) {
			line.WriteString(commit[:ancestorDigits])
		}
	}
	return Ancestry(line.String())
}

// node is a commit's name in a lineage.
func node(commit string) string {
	if git.IsID(commit) {
		return commit[:ancestorDigits]
	}
	return commit
}

// lineage is all that the imports and the request know of the commit graph.
type lineage struct {
	parents, children map[string][]string
	// times are those of the commits with runs: git's, or else that of the first run.
	times  map[string]int64
	places map[string]int64
	lines  map[string]Ancestry
	// settled are the commits that trusted imports tell of, while the others are being added.
	settled map[string]int64
}

func newLineage(imports []*Header) *lineage {
	l := &lineage{map[string][]string{}, map[string][]string{}, map[string]int64{}, map[string]int64{}, map[string]Ancestry{}, nil}
	l.learn(lists.Where(imports, func(h *Header) bool { return !h.Untrusted }))
	// A contributor must not be able to reorder the commits of others.
	if untrusted := lists.Where(imports, func(h *Header) bool { return h.Untrusted }); len(untrusted) > 0 {
		l.settled = maps.Clone(l.times)
		for name := range l.children {
			l.settled[name] = l.times[name]
		}
		l.learn(untrusted)
		maps.Copy(l.times, l.settled)
		l.settled = nil
	}
	return l
}

func (l *lineage) learn(imports []*Header) {
	for _, h := range slices.Backward(imports) {
		l.times[node(h.Commit)] = h.CreatedAt.UnixNano()
	}
	for _, h := range imports {
		l.add(h.Commit, h.Ancestors)
		l.add(h.Fork, h.ForkAncestors)
		if !h.CommittedAt.IsZero() {
			l.times[node(h.Commit)] = h.CommittedAt.UnixNano()
		}
	}
}

func (l *lineage) add(commit string, ancestors Ancestry) {
	for child := node(commit); len(ancestors) >= ancestorDigits; ancestors = ancestors[ancestorDigits:] {
		if _, isSettled := l.settled[child]; isSettled || strings.HasPrefix(string(l.lines[child]), string(ancestors)) {
			return // Most commits repeat their parent's line.
		}
		l.lines[child] = ancestors
		parent := string(ancestors[:ancestorDigits])
		if !slices.Contains(l.parents[child], parent) {
			l.parents[child], l.children[parent] = append(l.parents[child], parent), append(l.children[parent], child)
		}
		child = parent
	}
}

// place orders commits: by time, but always after their ancestors, whatever the clocks said.
func (l *lineage) place(name string) int64 {
	if place, known := l.places[name]; known {
		return place
	}
	l.places[name] = l.times[name] // This also ends a cycle, which only false input has.
	for _, parent := range l.parents[name] {
		l.places[name] = max(l.places[name], l.place(parent)+1)
	}
	return l.places[name]
}

// sortByCommit keeps the order of their times, which runs must be given in, within a commit.
func (rs runs) sortByCommit() {
	first := map[string]int{}
	for i, r := range slices.Backward(rs) {
		first[r.Commit] = i
	}
	slices.SortStableFunc(rs, func(a, b *run) int {
		return cmp.Or(cmp.Compare(a.position, b.position), first[a.Commit]-first[b.Commit])
	})
}

// upFrom says of a run whether it is of the commit or of one known to come before it, and downFrom after it.
func (l *lineage) upFrom(commit string) func(*run) bool   { return reach(l.parents, node(commit)).has }
func (l *lineage) downFrom(commit string) func(*run) bool { return reach(l.children, node(commit)).has }

// mayLeadTo is false for a run whose commit is known to branch off the commit's line, as one that a forced push discarded does.
func (l *lineage) mayLeadTo(commit string) func(*run) bool {
	line := reach(l.parents, node(commit))
	kin := reach(l.children, slices.Collect(maps.Keys(line))...)
	return func(r *run) bool { return line.has(r) || !kin.has(r) }
}

type nodeSet map[string]bool

func (s nodeSet) has(r *run) bool { return s[node(r.Commit)] }

func reach(edges map[string][]string, queue ...string) nodeSet {
	reached := make(nodeSet, len(edges))
	for ; len(queue) > 0; queue = queue[1:] {
		if queue[0] != "" && !reached[queue[0]] {
			reached[queue[0]], queue = true, append(queue, edges[queue[0]]...)
		}
	}
	return reached
}
