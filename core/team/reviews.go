package team

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/session"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// A review has three records: itself, by id, and its summary and its witness, in order of time.
const (
	reviewPrefix  = "team/review/"
	summaryPrefix = "team/summary/"
	witnessPrefix = "team/witness/"
)

// ReviewUpload is a finished review.
type ReviewUpload struct {
	testhistory.Scope
	Summary   session.Summary    `json:"summary"`
	Lineage   evidence.Lineage   `json:"lineage,omitzero"`
	Footprint evidence.Footprint `json:"footprint,omitzero"`
	Dismissed []string           `json:"dismissed,omitempty" doc:"The fingerprints of the dismissals in force."`
	// TakenAt orders the states of one review, to which proofs may be added.
	TakenAt time.Time       `json:"taken_at"`
	File    json.RawMessage `json:"review" doc:"A review file, as --json writes it."`
}

// ReviewSummary is a review in a list.
type ReviewSummary struct {
	session.Summary
	Project string           `json:"project"`
	Lineage evidence.Lineage `json:"lineage,omitzero"`
	TakenAt time.Time        `json:"taken_at"`
	By      string           `json:"by"`
	ByID    string           `json:"by_id"`
	// Untrusted says that a contributor sent it.
	Untrusted bool `json:"untrusted,omitempty"`
	Decided   bool `json:"decided,omitempty"`
	// Open counts its findings by severity, and doubts as [Unverified].
	Open    map[review.Severity]int `json:"open,omitempty"`
	Signals int                     `json:"signals,omitempty" doc:"How many the rule checks raised."`
	Usage
	Cost string `json:"cost,omitempty"`
}

// Unverified stands for the severity of a candidate that was neither confirmed nor refuted.
const Unverified review.Severity = "unverified"

func severityOf(f review.Finding) review.Severity {
	if f.Doubted {
		return Unverified
	}
	return f.Severity
}

// SharedReview is a review as the server keeps it.
type SharedReview struct {
	Summary ReviewSummary   `json:"summary"`
	File    json.RawMessage `json:"review"`
}

// Parse reads the review file.
func (s SharedReview) Parse() (*review.Review, error) {
	return review.Parse("the server's review", s.File)
}

func (s *ReviewSummary) count(r *review.Review) {
	s.RunID, s.CreatedAt, s.Decided, s.Cost, s.Findings = r.RunID, r.CreatedAt, r.DecidedBy != "", r.Cost(), r.FindingCount()
	s.Open, s.Signals = map[review.Severity]int{}, len(r.Signals)
	for _, finding := range r.Open() {
		s.Open[severityOf(finding)]++
	}
	for _, call := range r.Attempts {
		if call.InputTokens == nil || call.OutputTokens == nil {
			s.Uncounted++
		}
		s.InputTokens += *cmp.Or(call.InputTokens, new(int64))
		s.OutputTokens += *cmp.Or(call.OutputTokens, new(int64))
	}
}

func (r *records) putReview(ctx context.Context, upload ReviewUpload) (ReviewSummary, error) {
	caller, keys := r.db.caller, r.db.keys()
	summary := ReviewSummary{
		Summary: upload.Summary, Project: upload.Project, Lineage: upload.Lineage, TakenAt: upload.TakenAt,
		By: caller.Name, ByID: caller.ID, Untrusted: !r.db.isTrusted(),
	}
	parsed, err := review.Parse("the review", upload.File)
	if err != nil {
		return summary, err
	}
	if isID, _ := regexp.MatchString(`^qar-[0-9a-f]{32}$`, parsed.RunID); !isID || parsed.Outcome == review.InProgress {
		return summary, fault.Errorf("the review is not finished, or has no valid run id")
	}
	summary.count(parsed)
	r.db.admit = func(p *projectEntry) error {
		if p.noteNewest(summaryPrefix, summary.Cursor()); summary.Untrusted {
			return p.admit(summary.Branch)
		}
		return nil
	}
	r.db.subject = parsed.RunID
	err = r.db.updateReviews(ctx, func(tx *store.Tx) error {
		key := keys.Key(reviewPrefix + parsed.RunID)
		switch stored, err := store.GetJSON[SharedReview](tx, key); {
		case errors.Is(err, store.ErrNotFound):
		case err != nil:
			return err
		case summary.Untrusted && stored.Summary.ByID != caller.ID:
			return fault.Errorf("%w: a contributor cannot replace another's review", ErrForbidden)
		case !summary.TakenAt.After(stored.Summary.TakenAt):
			summary = stored.Summary
			return nil
		default:
			if err := removeReview(tx, keys, stored.Summary); err != nil {
				return err
			}
		}
		return errors.Join(
			store.PutJSON(tx, key, SharedReview{summary, upload.File}), store.PutJSON(tx, keys.Key(summaryPrefix+summary.Cursor()), summary),
			store.PutJSON(tx, keys.Key(witnessPrefix+summary.Cursor()), witnessOf(parsed, summary, upload.Footprint, upload.Dismissed)),
		)
	})
	return summary, err
}

func removeReview(tx *store.Tx, keys store.Project, s ReviewSummary) error {
	return errors.Join(tx.Delete(keys.Key(reviewPrefix+s.RunID)), tx.Delete(keys.Key(summaryPrefix+s.Cursor())), tx.Delete(keys.Key(witnessPrefix+s.Cursor())))
}

// ReviewRequest names a review.
type ReviewRequest struct {
	testhistory.Scope
	RunID string `json:"run_id"`
}

func findReview(tx *store.Tx, projects []projectEntry, name string) (SharedReview, error) {
	var keys []string
	if start := strings.TrimPrefix(name, "qar-"); start != "" && len(start) <= 32 {
		for _, project := range projects {
			keys = slices.AppendSeq(keys, tx.Scan(store.Range{Prefix: project.key(reviewPrefix + "qar-" + start)}))
		}
	}
	switch len(keys) {
	case 0:
		return SharedReview{}, fault.Errorf("%w: no stored review matches %.60q; 'qa-orch reviews list' shows those that exist", ErrNotFound, name)
	case 1:
		return store.GetJSON[SharedReview](tx, keys[0])
	}
	return SharedReview{}, fault.Errorf("%q matches %d reviews; give more of the id", name, len(keys))
}

func (r *records) getReview(ctx context.Context, request ReviewRequest) (SharedReview, error) {
	return overProjects(ctx, r, Viewer, func(tx *store.Tx, projects []projectEntry) (SharedReview, error) {
		return findReview(tx, projects, request.RunID)
	})
}

func (r *records) deleteReview(ctx context.Context, request ReviewRequest) (deleted ReviewSummary, err error) {
	err = r.db.updateReviews(ctx, func(tx *store.Tx) error {
		projects, err := r.visible(tx, Viewer)
		if err != nil {
			return err
		}
		found, err := findReview(tx, projects, request.RunID)
		if err != nil {
			return err
		}
		deleted, r.db.subject = found.Summary, found.Summary.RunID
		return removeReview(tx, r.db.keys(), deleted)
	})
	return deleted, err
}

// ReviewsRequest asks for the reviews of a project, or with none named of all that the caller can see.
type ReviewsRequest struct {
	testhistory.Scope
	Window
	Branch  string `json:"branch,omitempty"`
	Trusted bool   `json:"trusted,omitempty" doc:"Leave out what other contributors sent."`
}

// Reviews is a page of reviews.
type Reviews struct {
	testhistory.Offline
	Reviews    []ReviewSummary `json:"reviews"`
	NextCursor string          `json:"next_cursor,omitempty"`
}

var knownSummaries store.Memo[ReviewSummary]

func (r *records) listReviews(ctx context.Context, request ReviewsRequest) (Reviews, error) {
	return overProjects(ctx, r, Viewer, func(tx *store.Tx, projects []projectEntry) (Reviews, error) {
		reviews, next, err := newest(tx, &knownSummaries, projects, summaryPrefix, request.Window, func(s *ReviewSummary) bool {
			return s.Branch == cmp.Or(request.Branch, s.Branch) && (!request.Trusted || !s.Untrusted || s.ByID == r.db.caller.ID)
		})
		return Reviews{Reviews: reviews, NextCursor: next}, err
	})
}
