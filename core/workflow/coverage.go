package workflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Kept is the coverage that is carried over from an earlier review.
type Kept struct {
	review.Scope
	// By are the profiles that read it.
	By []string `json:"by,omitempty"`
}

// Serves says whether the coverage holds for a route: each of its profiles has read the code, or one that stands in for it.
func (k Kept) Serves(groups [][]string) bool {
	return !slices.ContainsFunc(slices.Concat(groups...), func(p string) bool {
		return !slices.Contains(k.By, p) && (p != routing.General || !slices.ContainsFunc(k.By, routing.IsBroad))
	})
}

// FreshHunks are those that this review has to read.
func (t Terms) FreshHunks() []report.HunkRange {
	return subtract(State{Terms: t}.AllHunks(), t.Kept.Hunks)
}

// Serve records that hunks have been sent to the host, which may then attest them.
// It is no transition: the revision and the lease stay.
func (s State) Serve(hunks []report.HunkRange) State {
	s.Served = union(s.Served, hunks)
	return s
}

// Unserved lists those of the hunks that have neither been sent to the host nor carried over.
func (s State) Unserved(hunks []report.HunkRange) []report.HunkRange {
	return subtract(union(hunks), union(s.Served, s.Terms.Kept.Hunks))
}

// Coverage counts what the reports attest. Only profiles that may report findings
// count, unless the route has none.
func (s State) Coverage() review.Coverage {
	coverage := review.Coverage{ReviewableHunks: s.Terms.Hunks, CarriedHunks: count(s.Terms.Kept.Hunks), Carried: s.Terms.Kept.Scope}
	route := slices.Concat(s.Groups...)
	counted := slices.DeleteFunc(slices.Clone(route), func(p string) bool { return slices.Contains(s.Terms.Observers, p) })
	if len(counted) == 0 && len(route) > 0 && s.Bound() {
		counted, coverage.Note = route, "No profile on this route reports findings, so nobody looked for defects."
	}
	var hunks []report.HunkRange
	paths := map[string]bool{}
	for _, path := range s.Terms.Kept.Paths {
		paths[path] = true
	}
	for _, r := range s.Reports {
		if slices.Contains(counted, r.Profile) {
			hunks = union(hunks, r.ReviewedHunks)
			for _, path := range r.ReviewedPaths {
				paths[path] = true
			}
		}
	}
	coverage.Unattested.Hunks = subtract(s.Terms.FreshHunks(), hunks)
	coverage.Unattested.Paths = slices.DeleteFunc(slices.Clone(s.Terms.HunklessPaths), func(p string) bool { return paths[p] })
	coverage.AttestedHunks = s.Terms.Hunks - count(coverage.Unattested.Hunks)
	return coverage
}

func count(ranges []report.HunkRange) (hunks int) {
	for _, r := range ranges {
		hunks += r.Last - r.First + 1
	}
	return hunks
}

// AllHunks spans the reviewable hunks.
func (s State) AllHunks() []report.HunkRange {
	if s.Terms.Hunks == 0 {
		return nil
	}
	return []report.HunkRange{{First: 0, Last: s.Terms.Hunks - 1}}
}

func (s State) checkAttestation(r report.Report, faults *fault.List) {
	const at = "/reviewed_diff_hunk_indexes"
	if unknown := subtract(union(r.ReviewedHunks), s.AllHunks()); len(unknown) > 0 {
		faults.Add(at, "there is no hunk %s; the change has %d, numbered from 0", Some(unknown), s.Terms.Hunks)
	} else if unserved := s.Unserved(r.ReviewedHunks); len(unserved) > 0 && s.Terms.Evidence == review.GitVerified {
		faults.AddKind(Unserved, at, "hunk %s has not been served", Some(unserved))
	}
}

func (s *State) requireCoverage(acceptGaps bool, faults *fault.List) {
	const fix = "or send accept_gaps: true, after which the review cannot end completed"
	gaps := s.Coverage().Unattested
	if acceptGaps {
		s.GapsAccepted = len(gaps.Hunks)+len(gaps.Paths) > 0
		return
	}
	if len(gaps.Hunks) > 0 {
		faults.Add("/profile_reports", "no profile that reports findings has attested hunk %s; "+
			"review it and list it in reviewed_diff_hunk_indexes, %s", Some(gaps.Hunks), fix)
	}
	if len(gaps.Paths) > 0 {
		faults.Add("/profile_reports", "no profile that reports findings has attested %s, changed with no hunks; "+
			"list each in reviewed_changed_paths, %s", Some(gaps.Paths), fix)
	}
}

// Some writes the first items of a list, and how many more there are.
func Some[T any](items []T) string {
	const most = 20
	names := lists.Map(items[:min(len(items), most)], func(item T) string { return fmt.Sprint(item) })
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(items)-most)
	}
	return strings.Join(names, ", ")
}

// union returns the fewest ranges that cover the lists, ascending.
func union(lists ...[]report.HunkRange) (merged []report.HunkRange) {
	ranges := slices.Concat(lists...)
	slices.SortFunc(ranges, func(a, b report.HunkRange) int { return cmp.Compare(a.First, b.First) })
	for _, r := range ranges {
		if last := len(merged) - 1; last >= 0 && r.First <= merged[last].Last+1 {
			merged[last].Last = max(merged[last].Last, r.Last)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

// subtract returns what is left of from without cuts. Both are results of union.
func subtract(from, cuts []report.HunkRange) (left []report.HunkRange) {
	for _, r := range from {
		for len(cuts) > 0 && cuts[0].Last < r.First {
			cuts = cuts[1:]
		}
		for i := 0; i < len(cuts) && cuts[i].First <= r.Last; i++ {
			if cuts[i].First > r.First {
				left = append(left, report.HunkRange{First: r.First, Last: cuts[i].First - 1})
			}
			r.First = cuts[i].Last + 1
		}
		if r.First <= r.Last {
			left = append(left, r)
		}
	}
	return left
}
