// Package remedy acts on a review's findings in the working tree: it dismisses them, or applies their fixes.
package remedy

import (
	"context"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/git"
)

// Subject is a finding or a signal.
type Subject struct {
	ID          string `json:"id"`
	Fingerprint string `json:"fingerprint"`
	Title       string `json:"title,omitempty"`
	Path        string `json:"path,omitempty"`

	// meant is zero for a signal.
	meant review.Dismissed
}

func subjectOf(f review.Finding) Subject {
	s := Subject{ID: review.ShortID(f.Fingerprint), Fingerprint: f.Fingerprint, Title: f.Title}
	if len(f.Locations) > 0 {
		s.Path, s.meant = f.Locations[0].Path, f.AsDismissed()
	}
	return s
}

func subjectOfSignal(s review.RecordedSignal) Subject {
	return Subject{review.ShortID(s.Fingerprint), s.Fingerprint, s.Message, s.Path, review.Dismissed{}}
}

// find takes an id, or any start of a fingerprint that is long enough to be meant.
func find(r *review.Review, id string) (Subject, error) {
	const shortest = 4
	all := lists.Map(slices.Concat(r.Open(), r.DismissedFindings), subjectOf)
	for _, s := range slices.Concat(r.Signals, r.DismissedSignals) {
		all = append(all, subjectOfSignal(s))
	}
	start := strings.TrimPrefix(strings.ToLower(id), "s-")
	all = slices.DeleteFunc(all, func(s Subject) bool { return len(start) < shortest || !strings.HasPrefix(s.Fingerprint, start) })
	switch {
	case len(all) == 0:
		return Subject{}, fault.Errorf("review %s has no finding or signal %.70q; 'qa-orch reviews show %[1]s' prints their ids", r.RunID, id)
	case len(all) > 1:
		return Subject{}, fault.Errorf("%q matches %d findings and signals; give the whole id", id, len(all))
	}
	return all[0], nil
}

// recall finds the named review. Where the last one lacks what is wanted, the last with verdicts may have it:
// the hook stores a review with no model at each commit, and that must not hide a model's findings.
func recall(ctx context.Context, service *core.Service, name, dir string, suits func(*review.Review) bool) (core.Recalled, error) {
	recalled, err := service.Recall(ctx, name, dir)
	if err != nil || name != "last" || suits(recalled.Review) || recalled.Outcome == review.Completed {
		return recalled, err
	}
	if decided, err := service.RecallDecided(ctx, dir); err == nil && suits(decided.Review) {
		return decided, nil
	}
	return recalled, nil
}

func workTree(ctx context.Context, dir string) (string, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return "", err
	}
	if repo.WorkTree == "" {
		return "", fault.Errorf("%s is a bare repository, and has no files to edit; run this in a checkout", repo.CommonDir)
	}
	return repo.WorkTree, nil
}
