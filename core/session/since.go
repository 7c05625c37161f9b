package session

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// Earlier is a finished review of a git change, here or elsewhere.
type Earlier struct {
	RunID     string
	CreatedAt time.Time
	Decided   bool
	Status    string
	Lineage   evidence.Lineage
	Load      func() (*review.Review, error)
}

func (e Earlier) isWhole() bool {
	return e.Decided && e.Status == string(review.Completed) && !e.Lineage.Part
}

// Last returns the baseline of a line of work's latest review with verdicts, or failing that of its latest finished one, or nil.
// No review hides a finding of those before it that it was not asked about.
func (s *Store) Last(ctx context.Context, repository, dir string, continues func(evidence.Lineage) bool, elsewhere []Earlier) (*review.Baseline, error) {
	var line []Earlier
	isOwn := ofRepository(ctx, repository, dir)
	err := s.eachPlaced(ctx, isOwn, func(l listing) bool {
		if l.Evidence == review.GitVerified && isOwn(l) && l.CurrentStep == workflow.Finished && continues(l.Lineage) {
			line = append(line, Earlier{l.RunID, l.CreatedAt, l.Decided, l.Status, l.Lineage, func() (*review.Review, error) { return s.Review(ctx, l.RunID) }})
		}
		return true
	})
	line = append(line, lists.Where(elsewhere, func(e Earlier) bool { return continues(e.Lineage) })...)
	if err != nil || len(line) == 0 {
		return nil, err
	}
	slices.SortStableFunc(line, func(a, b Earlier) int { return b.CreatedAt.Compare(a.CreatedAt) })
	line = slices.CompactFunc(line, func(a, b Earlier) bool { return a.RunID == b.RunID })
	if slices.ContainsFunc(line, func(e Earlier) bool { return e.Decided }) {
		return merged(slices.DeleteFunc(line, func(e Earlier) bool { return !e.Decided }))
	}
	return merged(line[:1])
}

// merged is the first review's baseline, with what the next ones left open, down to one that accounts for all before it.
// It also has what they found gone: a review of the index or of an older commit lacks lines that the work still has.
func merged(line []Earlier) (baseline *review.Baseline, err error) {
	const farthest = 20
	known, judged, isAccounted := map[string]bool{}, map[string]bool{}, false
	var whole *review.Change
	for i, earlier := range line {
		r, err := earlier.Load()
		if err != nil {
			return nil, err
		}
		older := r.Baseline()
		if whole != nil { // A review of the whole has set the requirements anew, and says which work this is.
			if older.Contradicted = nil; !isSameWork(whole, r.Change) {
				break
			}
		} else if earlier.isWhole() {
			whole = r.Change
		}
		older.Findings = slices.DeleteFunc(older.Findings, func(f review.Finding) bool { return judged[f.ShortID] })
		if baseline == nil {
			baseline = older
		} else if !isAccounted {
			baseline.Join(older)
		}
		note(known, baseline.Findings)
		baseline.Gone = append(baseline.Gone, lists.Where(r.Resolved, func(f review.Finding) bool { return f.LostItsLine() && !known[f.ShortID] })...)
		note(known, r.Earlier, r.Resolved)
		note(judged, r.Earlier, r.Resolved)
		if isAccounted = isAccounted || i+1 < len(line) && r.Since == line[i+1].RunID; isAccounted && i >= farthest {
			break
		}
	}
	return baseline, nil
}

func isSameWork(a, b *review.Change) bool {
	return b != nil && (a.BaseSHA == b.BaseSHA || a.Branch != "" && a.Branch == b.Branch)
}

func note(ids map[string]bool, findings ...[]review.Finding) {
	for _, f := range slices.Concat(findings...) {
		ids[f.ShortID] = true
	}
}

// Latest finds the newest session, or the newest with verdicts, of the repository that holds dir, and of its branch. Failing that,
// one of the very commit that is checked out, or one that is bound to no repository, will do. Outside a repository it is the newest of all.
func (s *Store) Latest(ctx context.Context, dir string, decided bool) (string, error) {
	head := evidence.CheckedOut(ctx, dir)
	repository, branch, outside := evidence.Checkout(ctx, dir)
	var own, unbound string
	isOwn := ofRepository(ctx, repository, dir)
	continues := evidence.Lineage{Commit: "HEAD"}.Continues(ctx, dir)
	isSameLife := evidence.Lineage{Branch: branch}.Continues(ctx, dir)
	err := s.eachPlaced(ctx, isOwn, func(l listing) bool {
		if decided && !l.Decided || branch != "" && isOwn(l) && l.Lineage.Branch == branch && !isSameLife(l.Lineage) {
			return true
		}
		onBranch := l.Lineage.Commit == "" || !l.Placed && l.Lineage.Checkout == branch || l.Lineage.Branch == branch && branch != ""
		if outside != nil || isOwn(l) && (onBranch || l.Placed && continues(l.Lineage)) {
			own = l.RunID
		} else if l.Evidence != review.GitVerified || isOwn(l) && l.Snapshot == nil && l.Lineage.Commit == head {
			unbound = cmp.Or(unbound, l.RunID)
		}
		return own == ""
	})
	if err == nil && own == "" && unbound == "" {
		err = fault.Errorf("no stored review is of this repository and branch; 'qa-orch reviews list' shows those that exist")
	}
	return cmp.Or(own, unbound), err
}
