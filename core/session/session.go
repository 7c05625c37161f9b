// Package session owns the stored reviews, finished or not, and derives the record of each.
package session

import (
	"slices"
	"time"

	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Session is one review: what it is about, and where it stands.
type Session struct {
	Run
	Material *material.Material
}

// Run is the part of a session that changes.
type Run struct {
	ID        string    `json:"run_id"`
	CreatedAt time.Time `json:"created_at"`
	workflow.State
	// Cited are the records that reports have added to the registry.
	Cited []evidence.Record `json:"cited,omitempty"`
	// Sites are those of the reports' candidates.
	Sites  review.Sites  `json:"sites,omitempty"`
	Proofs review.Proofs `json:"proofs,omitempty"`
	// Cleared are the candidates that this review has rejected, or found fixed.
	Cleared []review.Finding `json:"cleared,omitempty"`
	// ServedParts are the parts of split hunks that the host has been sent.
	ServedParts []pack.Part `json:"served_parts,omitempty"`
	Execution   Execution   `json:"execution,omitzero"`

	project store.Project
}

// Execution is what a supervisor adds to the record of a review.
type Execution struct {
	DecidedBy string           `json:"decided_by,omitempty"`
	Attempts  []review.Attempt `json:"attempts,omitempty"`
	Reused    int              `json:"reused,omitempty"`
}

func (r Run) abandoned(now time.Time) bool {
	return len(r.Reports) == 0 && r.Expired(now.Add(-gracePeriod))
}

// serve records the parts of hunks as sent to the host, and says whether any is new.
func (r *Run) serve(parts []pack.Part) (changed bool) {
	for _, part := range parts {
		if part.Of > 1 && !slices.Contains(r.ServedParts, part) {
			r.ServedParts, changed = append(r.ServedParts, part), true
		}
	}
	unsplit := slices.DeleteFunc(slices.Clone(parts), func(part pack.Part) bool { return part.Of > 1 })
	hunks := report.Ranges(slices.Sorted(slices.Values(pack.WholeHunks(append(unsplit, r.ServedParts...)))))
	changed = changed || len(r.Unserved(hunks)) > 0
	r.State = r.Serve(hunks)
	return changed
}

// Place adds the sites of candidates that have been reported.
func (r *Run) Place(sites review.Sites) { r.Sites = r.Sites.With(sites) }

// Register adds the records that the registry does not hold yet.
func (s *Session) Register(records []evidence.Record) {
	if len(records) == 0 {
		return
	}
	known := lists.Set(evidence.RefsOf(slices.Concat(s.Material.Context.Registry, s.Cited)))
	for _, record := range records {
		if !known[record.Ref] {
			known[record.Ref], s.Cited = true, append(s.Cited, record)
		}
	}
}
