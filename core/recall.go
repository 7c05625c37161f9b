package core

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// Recalled is a review from the store or from a file.
type Recalled struct {
	*review.Review
	// Reopen pins its change again. That fails where the repository is out of reach.
	Reopen func(context.Context) (*evidence.Change, error)
}

// Recall finds a review by a file's name, a run id, the start of one, or "last". The repository is the one that holds dir.
func (s *Service) Recall(ctx context.Context, name, dir string) (Recalled, error) {
	file, err := os.Stat(name)
	if isFile := err == nil && !file.IsDir(); name != "last" && (isFile || strings.ContainsAny(name, `./\`)) {
		r, err := review.ReadFile(name)
		return s.foreign(r, dir), err
	}
	return s.recallStored(ctx, name, dir, false)
}

// foreign is a review whose change is not stored here.
func (s *Service) foreign(r *review.Review, dir string) Recalled {
	return Recalled{r, func(ctx context.Context) (*evidence.Change, error) { return s.Sessions.Sources.ChangeOf(ctx, r, dir) }}
}

// RecallDecided finds the review that "last" would name if only those with verdicts counted.
func (s *Service) RecallDecided(ctx context.Context, dir string) (Recalled, error) {
	return s.recallStored(ctx, "last", dir, true)
}

// OwnRunID is the id of the stored review that Recall finds, which must have been made on this machine.
// "last" passes over a review with no verdicts, such as the commit hook's.
func (s *Service) OwnRunID(ctx context.Context, name, dir string) (string, error) {
	recalled, err := s.recallStored(ctx, name, dir, name == "last")
	if err != nil && name == "last" {
		recalled, err = s.recallStored(ctx, name, dir, false)
	}
	if err != nil {
		return "", err
	}
	if _, err := s.Sessions.Find(ctx, recalled.RunID, dir); err != nil {
		return "", fault.Errorf("review %s is only on the server, and its change is not stored here; run 'qa-orch review --prove'", recalled.RunID)
	}
	return recalled.RunID, nil
}

func (s *Service) recallStored(ctx context.Context, name, dir string, decided bool) (Recalled, error) {
	recalled, err := s.recallOwn(ctx, name, dir, decided)
	if s.Team == nil || err == nil && name != "last" {
		return recalled, err
	}
	var commit string
	if err != nil {
		commit = evidence.CheckedOut(ctx, dir)
	}
	shared, teamErr := s.recallShared(ctx, name, dir, commit, decided)
	if shared != nil && (recalled.Review == nil || shared.CreatedAt.After(recalled.CreatedAt)) {
		return s.foreign(shared, dir), nil
	} else if err != nil {
		err = cmp.Or(teamErr, err)
	}
	return recalled, err
}

func (s *Service) recallOwn(ctx context.Context, name, dir string, decided bool) (Recalled, error) {
	runID, err := s.Sessions.Find(ctx, name, dir)
	if decided {
		runID, err = s.Sessions.Latest(ctx, dir, true)
	}
	if err != nil {
		return Recalled{}, err
	}
	stored, err := s.Sessions.Load(ctx, runID)
	if err != nil {
		return Recalled{}, err
	}
	return Recalled{stored.Review(), stored.Material.Change}, nil
}

// Hunks returns the text of the review's hunks, or nil where its change is out of reach.
func (r Recalled) Hunks(ctx context.Context) []evidence.DiffHunk {
	change, err := r.Reopen(ctx)
	if err != nil {
		return nil
	}
	return append([]evidence.DiffHunk{}, change.Hunks...)
}
