package inspect

import (
	"context"
	"errors"
	"slices"

	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/lookup"
	"github.com/qa-orch/qa-orch/evidence/pack"
)

// Answered is the answers to some look-ups.
type Answered struct {
	Change  evidence.Pin `json:"change"`
	Answers []Answer     `json:"answers"`
	// Refused joins the reasons of the refs that were not served.
	Refused error `json:"-"`
}

// Answer is what a reviewer who asked for Ref would be shown.
type Answer struct {
	Ref string `json:"evidence_ref"`
	// Total counts the results of def:, uses:, outline:, files: and search:.
	Total    int            `json:"total"`
	Sections []pack.Section `json:"sections"`
	// Refused is true for a ref that is malformed or not served. Its section says why.
	Refused bool `json:"refused,omitempty"`
}

// Read answers look-ups, each in at most the given bytes. It fails only where every ref is refused.
func Read(ctx context.Context, from material.Sources, selection evidence.Selection, refs []string, bytes int) (*Answered, error) {
	if bytes < lookup.MinBytes {
		return nil, fault.Errorf("an answer cannot be given in %d bytes; allow at least %d", bytes, lookup.MinBytes)
	}
	change, _, err := from.Pin(ctx, selection)
	if err != nil {
		return nil, err
	}
	reader, answered := lookup.New(change), &Answered{Change: change.Pin}
	for _, ref := range refs {
		answer, err := reader.Read(ctx, lookup.Request{Ref: ref, Bytes: bytes})
		if err != nil {
			return nil, err
		}
		answered.Answers = append(answered.Answers, Answer{ref, answer.Total, answer.Sections, answer.Refused != nil})
		answered.Refused = errors.Join(answered.Refused, answer.Refused)
	}
	if !slices.ContainsFunc(answered.Answers, func(a Answer) bool { return !a.Refused }) {
		return nil, answered.Refused
	}
	return answered, nil
}
