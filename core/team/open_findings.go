package team

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/git"
)

// A finding is open from the review that reports it until another has evidence against it. What one review says of another's
// finding depends on those two and on their branches' dismissals alone, so the order of uploads cannot matter.
// Where evidence is lacking, the finding stays.

// has says whether a commit is known to be the reviewed one, or an ancestor of it.
func (w *witness) has(commit string) bool {
	short := git.ShortID(commit)
	return commit != "" && (commit == w.Commit || slices.Contains(w.Own, short) || slices.Contains(w.Below, short))
}

// isAfter compares the code of two reviews, by ancestry or else by the commits' dates, and only then the reviews' own times.
func (w *witness) isAfter(other *witness) bool {
	if descends, precedes := w.has(other.Commit), other.has(w.Commit); descends != precedes {
		return descends
	} else if w.Committed != other.Committed && min(w.Committed, other.Committed) > 0 {
		return w.Committed > other.Committed
	}
	return w.At.After(other.At)
}

// continues says whether this is the same work as the other's: a descendant, or that work rewritten.
// A fork's branch is not the repository's own of that name.
func (w *witness) continues(other *witness) bool {
	if w.Branch != "" && other.Branch != "" {
		return w.has(other.Commit) || w.Branch == other.Branch && w.Untrusted == other.Untrusted
	}
	return w.has(other.Commit) || len(other.OwnStamps) > 0 && slices.Contains(w.OwnStamps, other.OwnStamps[0])
}

// spans says whether this change starts no later than the other, in a file at least, so that it shows whatever is left of that.
func (w *witness) spans(other *witness, path string) bool {
	if w.Base == other.Base || w.Bases[path] != "" && w.Bases[path] == other.Bases[path] {
		return true
	}
	var first string // The other's oldest commit or, of uncommitted work, the one under it.
	if count := len(other.OwnStamps); count > 0 && !other.Cut {
		first = other.OwnStamps[count-1]
	} else if count == 0 && len(other.BelowStamps) > 0 {
		first = other.BelowStamps[0]
	}
	return slices.Contains(w.OwnStamps, first) && !slices.Contains(w.BelowStamps, first)
}

// mayClose keeps a contributor's review to the findings of its own token.
func (w *witness) mayClose(other *witness) bool { return !w.Untrusted || w.ByID == other.ByID }

// closes says whether this review has evidence against another's report of a finding, or replaces it with its own.
// Only a newer review replaces one, so no circle of reviews can lose a finding that they all report.
func (w *witness) closes(other *witness, c claim) bool {
	id, dismissal := c.id(), w.Dismissed[c.id()]
	again := slices.IndexFunc(w.Claims, func(own claim) bool { return own.id() == id })
	switch {
	case !w.mayClose(other), other.At.After(w.At) && !other.Aside: // A newer report reopens it, as after a reset.
		return false
	case again >= 0:
		return w.raised(w.Claims[again]) && w.rejudges(w.Claims[again], other, c)
	case dismissal != "" && review.Dismissals{dismissal: "waived"}.Reason(c.Fingerprint) != "":
		return w.At.After(other.At) || w.isAfter(other)
	case w.Whole && w.removes(c),
		w.continues(other) && w.mayOverrule(c) && (slices.Contains(w.Cleared, id) || w.Whole && (slices.Contains(w.Gone, id) || w.rereads(other, c))):
		return w.isAfter(other) && w.seesFile(other, c)
	}
	return false
}

// mayOverrule says whether the review's judgement counts against a report: not if that has a test, which it did not see pass.
func (w *witness) mayOverrule(c claim) bool {
	return !c.Reproduced || slices.Contains(w.Retested, c.id())
}

// rejudges says whether this review's report of a finding is a later word on the other's.
func (w *witness) rejudges(own claim, other *witness, c claim) bool {
	isAsSure := (own.Severity != Unverified || c.Severity == Unverified) && (own.Reproduced || w.mayOverrule(c))
	return isAsSure && w.Whole && w.mayClose(other) && w.At.After(other.At) && w.continues(other) && w.isAfter(other) && w.seesFile(other, c)
}

// raised says that one of the review's own profiles found it, and that it was not only carried on from an earlier review.
func (w *witness) raised(c claim) bool { return slices.Contains(w.Profiles, c.Profile) }

// removes says whether the change takes out the faulty line, which holds after a squash merge too.
func (w *witness) removes(c claim) bool {
	line, isAdded := strings.CutPrefix(c.Mark, "+")
	return isAdded && strings.Contains(w.Lines[c.Path], "-"+line)
}

// rereads says whether the review read the same work again, and either ran the finding's profile or no longer has its line.
func (w *witness) rereads(other *witness, c claim) bool {
	marks := w.Lines[c.Path]
	isGone := w.Lines != nil && marks != evidence.AnyLines && strings.Contains(other.Lines[c.Path], c.Mark) && !strings.Contains(marks, c.Mark)
	isAlike := slices.Contains(w.Profiles, c.Profile) || len(w.Profiles) == 0 || !other.raised(c)
	return (isGone || isAlike) && w.spans(other, c.Path)
}

// seesFile says whether the review read the finding's file. Uncommitted edits are known to their author alone.
func (w *witness) seesFile(other *witness, c claim) bool {
	if edited := slices.Contains(w.Edited, c.Path); edited && !c.Uncommitted ||
		c.Uncommitted && (edited || w.Commit == other.Commit) && (w.ByID != other.ByID || w.Depth < other.Depth) {
		return false
	}
	return !slices.Contains(w.Unread, c.Path) && evidence.Pin{Paths: w.Paths}.Selects()(c.Path)
}

// openFindings lists, the worst first, each finding of which some report is not closed. It takes the reviews newest first.
func openFindings(witnesses []*witness) (open []Sighting) {
	type said struct {
		claim
		by *witness
	}
	var standing []claim
	later, requested := map[string][]said{}, map[string][]string{}
	for _, w := range witnesses {
		requested[w.Branch] = append(requested[w.Branch], w.Requested...)
	}
	for _, w := range witnesses {
		for _, c := range w.Claims {
			// A branch whose request dismissed a finding has no say on another's report of it, even by having reported it too.
			hasSay := func(other *witness) bool {
				return !slices.Contains(requested[other.Branch], c.id()) || cmp.Or(w.Branch, other.Branch) == other.Branch && other.continues(w)
			}
			// A carried finding closes no report of it, but speaks for it as long as it stands itself.
			isOutdated := slices.ContainsFunc(later[c.id()], func(l said) bool { return l.by.rejudges(l.claim, w, c) && hasSay(l.by) })
			if !isOutdated && !slices.ContainsFunc(witnesses, func(other *witness) bool { return other.closes(w, c) && hasSay(other) }) {
				c.AsOf = witnesses[slices.IndexFunc(witnesses, func(other *witness) bool { return other.mayClose(w) })].At
				standing, later[c.id()] = append(standing, c), append(later[c.id()], said{c, w})
			}
		}
	}
	// The gravest report that stands speaks for a finding, and of those the latest.
	slices.SortStableFunc(standing, func(a, b claim) int { return b.Severity.Rank() - a.Severity.Rank() })
	listed := map[string]bool{}
	for _, c := range standing {
		if !listed[c.id()] {
			open, listed[c.id()] = append(open, c.Sighting), true
		}
	}
	return open
}
