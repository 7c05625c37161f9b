package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// seen is the code that a job's prompts have held. An answer may cite nothing else.
type seen struct {
	material *material.Material
	// packet is nil for a job that has none.
	packet *pack.Packet
	served []string
}

// lookUp serves refs in at most budget bytes. A miss says why.
func (s *seen) lookUp(ctx context.Context, refs []string, budget int) (string, error) {
	citations, err := s.material.Citations(ctx)
	if err != nil {
		return "", err
	}
	var all strings.Builder
	for _, ref := range refs {
		_, text, err := citations.Resolve(ctx, ref)
		switch {
		case errors.Is(err, fault.ErrBad):
			text = err.Error() + "\n"
		case err != nil:
			return "", err
		case all.Len()+len(text) > budget:
			text = "It does not fit; ask for fewer lines.\n"
		default:
			s.served = append(s.served, ref)
		}
		fmt.Fprintf(&all, "== %q\n%s", ref, text)
	}
	return all.String(), nil
}

// offer serves those of the refs that exist and have not been seen.
func (s *seen) offer(ctx context.Context, refs []string, budget int) (string, error) {
	citations, err := s.material.Citations(ctx)
	if err != nil {
		return "", err
	}
	return s.lookUp(ctx, slices.DeleteFunc(refs, func(ref string) bool {
		_, _, err := citations.Resolve(ctx, ref)
		return err != nil || s.holds(ref)
	}), budget)
}

func (s *seen) holds(ref string) bool {
	return slices.Contains(s.served, ref) || (s.packet != nil && s.packet.Holds(ref))
}

func (s *seen) holdsQuote(l report.Location) bool {
	return (s.packet != nil && s.packet.HoldsLocation(l)) || slices.ContainsFunc(s.served, func(ref string) bool {
		at, isSource := evidence.ParseSourceRef(ref)
		return isSource && at.Path == l.Path && at.Side == l.Side && (at.StartLine == 0 || (at.StartLine <= l.StartLine && l.LastLine() <= at.EndLine))
	})
}

// only returns the refs to what was seen.
func (s *seen) only(refs []string) []string {
	return slices.DeleteFunc(slices.Clone(refs), func(ref string) bool { return !s.holds(ref) })
}

func (s *seen) onlyIn(notes []report.Note) []report.Note {
	for i, note := range notes {
		notes[i].EvidenceRefs = s.only(note.EvidenceRefs)
	}
	return notes
}
