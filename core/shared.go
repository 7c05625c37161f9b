package core

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/session"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/team"
	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence"
)

// This file joins this machine's reviews with those on the team's server.

var errUnlisted = errors.New("the server's reviews could not be listed, and the local data has no answer")

func scopeOf(origin string) testhistory.Scope {
	return testhistory.Scope{Project: store.ProjectName(origin)}
}

// share sends a finished review, unless it belongs to no project.
func (s *Service) share(ctx context.Context, finished session.Session) {
	if m := finished.Material; m.Origin() != "" {
		upload := team.ReviewUpload{
			Scope: scopeOf(m.Origin()), Summary: finished.Summary(), Lineage: m.Lineage(ctx), TakenAt: time.Now(), File: page.Marshal(finished.Review()),
		}
		upload.Summary.Branch = testhistory.Lane(upload.Lineage.Branch)
		if change, err := m.Change(ctx); err == nil { // With no footprint, a review closes fewer findings.
			if footprint, err := change.Footprint(ctx); err == nil {
				upload.Footprint = footprint
			}
		}
		upload.Dismissed = slices.Sorted(maps.Keys(m.Dismissed))
		s.Team.Offer(ctx, team.PutReview, &upload)
	}
}

// SharedCheckpoints are the server's for a review. They are nil where no server is set.
func (s *Service) SharedCheckpoints(m *material.Material) *team.Checkpoints {
	if s.Team == nil {
		return nil
	}
	lineage := cmp.Or(m.Handle, &evidence.Handle{}).Lineage
	return &team.Checkpoints{Client: s.Team, Project: scopeOf(m.Origin()).Project, Branch: cmp.Or(testhistory.Lane(lineage.Branch), lineage.Commit)}
}

// ReviewList is a page of reviews, the newest first.
type ReviewList struct {
	session.List
	testhistory.Offline
}

// ListReviews returns up to limit reviews from cursor on. A limit of 0 means all.
func (s *Service) ListReviews(ctx context.Context, filter session.Filter, cursor string, limit int) (list ReviewList, err error) {
	if list.List, err = s.Sessions.List(ctx, filter, cursor, limit); err != nil || s.Team == nil {
		return list, err
	}
	if info, err := os.Stat(filter.Repository); err == nil && info.IsDir() {
		filter.Repository, _, _ = evidence.Checkout(ctx, filter.Repository) // The local list has met any error.
	}
	request := team.ReviewsRequest{Scope: scopeOf(filter.Repository), Window: team.Window{Cursor: cursor, Limit: 200}, Branch: filter.Branch}
	for count, more := 0, true; more; more = request.Cursor != "" && (limit <= 0 || count <= limit) {
		shared, err := team.ListReviews.Call(ctx, s.Team, request)
		if err != nil {
			return list, err
		}
		for _, summary := range shared.Reviews {
			list.Sessions = append(list.Sessions, summary.Summary)
		}
		list.Offline, request.Cursor, count = shared.Offline, shared.NextCursor, count+len(shared.Reviews)
	}
	if list.LocalData != "" && len(list.Sessions) == 0 && cursor == "" {
		return list, errUnlisted
	}
	slices.SortStableFunc(list.Sessions, func(a, b session.Summary) int { return cmp.Compare(b.Cursor(), a.Cursor()) })
	list.Sessions = slices.CompactFunc(list.Sessions, func(a, b session.Summary) bool { return a.RunID == b.RunID })
	if limit > 0 && len(list.Sessions) > limit {
		list.Sessions, list.NextCursor = list.Sessions[:limit], list.Sessions[limit-1].Cursor()
	}
	return list, nil
}

// DeleteReviews deletes the named reviews here, and on the server, which takes an admin. It returns their ids.
func (s *Service) DeleteReviews(ctx context.Context, names []string, dir string) (runIDs []string, err error) {
	var shared []team.ReviewRequest
	for _, name := range names {
		if name == "last" && s.Team != nil {
			last, err := s.Recall(ctx, name, dir)
			if err != nil {
				return nil, err
			}
			name = last.RunID
		}
		runID, err := s.Sessions.Find(ctx, name, dir)
		if s.Team != nil {
			found, teamErr := team.GetReview.Call(ctx, s.Team, team.ReviewRequest{RunID: cmp.Or(runID, name)})
			if teamErr == nil {
				runID, err = found.Summary.RunID, nil
				shared = append(shared, team.ReviewRequest{Scope: scopeOf(found.Summary.Project), RunID: runID})
			} else if !errors.Is(teamErr, team.ErrNotFound) {
				err = teamErr
			}
		}
		if runIDs = append(runIDs, runID); err != nil {
			return nil, err
		}
	}
	for _, request := range shared {
		if _, err := team.DeleteReview.Call(ctx, s.Team, request); err != nil {
			return nil, err
		}
	}
	return runIDs, s.Sessions.Delete(ctx, runIDs...)
}

func (s *Service) fetch(ctx context.Context, request team.ReviewRequest) (*review.Review, error) {
	found, err := team.GetReview.Call(ctx, s.Team, request)
	if err != nil {
		return nil, err
	}
	return found.Parse()
}

// recallShared returns nil where the branch has no last review. A commit's own review, if one is given, will do in its place.
func (s *Service) recallShared(ctx context.Context, name, dir, commit string, decided bool) (*review.Review, error) {
	if name != "last" {
		return s.fetch(ctx, team.ReviewRequest{RunID: name})
	}
	repository, branch, _ := evidence.Checkout(ctx, dir) // Outside a repository there is no branch.
	if branch = testhistory.Lane(branch); branch+commit == "" || repository == "" {
		return nil, nil
	}
	for _, branch := range slices.Compact([]string{branch, ""}) {
		list, err := team.ListReviews.Call(ctx, s.Team, team.ReviewsRequest{Scope: scopeOf(repository), Branch: branch, Trusted: true, Window: team.Window{Limit: 200}})
		if err == nil && list.LocalData != "" {
			err = errUnlisted
		}
		for _, r := range list.Reviews {
			if err == nil && (r.Decided || !decided) && (branch != "" || r.Lineage.Commit == commit) {
				found, err := s.fetch(ctx, team.ReviewRequest{Scope: scopeOf(repository), RunID: r.RunID})
				if err != nil || branch != "" || found.Change != nil && !found.Change.Snapshot {
					return found, err
				}
			}
		}
		if err != nil || commit == "" {
			return nil, err
		}
	}
	return nil, nil
}

// earlierReviews are those that a review can go on from.
type earlierReviews struct{ *Service }

func (e earlierReviews) Named(ctx context.Context, name string) (*review.Review, error) {
	recalled, err := e.recallStored(ctx, name, "", false)
	return recalled.Review, err
}

// Last takes no review that another contributor sent, as it would vouch for code that then goes unread.
func (e earlierReviews) Last(ctx context.Context, repository, dir string, continues func(evidence.Lineage) bool) (*review.Baseline, error) {
	var shared []session.Earlier
	if e.Team != nil {
		list, err := team.ListReviews.Call(ctx, e.Team, team.ReviewsRequest{Scope: scopeOf(repository), Trusted: true, Window: team.Window{Limit: 1000}})
		if err != nil {
			return nil, err
		}
		for _, s := range list.Reviews {
			load := func() (*review.Review, error) {
				return e.fetch(ctx, team.ReviewRequest{Scope: scopeOf(repository), RunID: s.RunID})
			}
			if s.Evidence == review.GitVerified {
				shared = append(shared, session.Earlier{RunID: s.RunID, CreatedAt: s.CreatedAt, Decided: s.Decided, Status: s.Status, Lineage: s.Lineage, Load: load})
			}
		}
	}
	return e.Sessions.Last(ctx, repository, dir, continues, shared)
}
