package executor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/lookup"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// seen is the code that a job's prompts have held. An answer may cite nothing else.
type seen struct {
	*pack.Packet
	material *material.Material
}

// lookUp serves refs in about budget bytes. A miss says so, with the nearest names.
func (s *seen) lookUp(ctx context.Context, refs []string, budget int) (string, error) {
	reader, err := s.material.Lookups(ctx)
	if err != nil {
		return "", err
	}
	answers, err := reader.ReadAll(ctx, refs, budget, s.Packet)
	var text strings.Builder
	for _, answer := range answers {
		s.Packet = s.With(answer.Packet)
		text.WriteString(answer.Text())
	}
	return text.String(), err
}

// offer serves, unasked, as many of the refs as fit. It leaves out misses, names too common to mean one thing, and what has been seen.
func (s *seen) offer(ctx context.Context, refs []string, budget int) (string, error) {
	reader, err := s.material.Lookups(ctx)
	if err != nil {
		return "", err
	}
	const mostNamesakes = 4
	var hits []string
	for _, ref := range refs {
		at, isSource := evidence.ParseSourceRef(ref)
		if len(hits) == budget/lookup.MinBytes || slices.Contains(hits, ref) || (isSource && s.Shows(at)) || (!isSource && s.Holds(ref)) {
			continue
		}
		answer, err := reader.Read(ctx, lookup.Request{Ref: ref, Bytes: lookup.MinBytes})
		if err != nil {
			return "", err
		}
		if answer.Hit() && (answer.Total <= mostNamesakes || !strings.HasPrefix(ref, "def:")) {
			hits = append(hits, ref)
		}
	}
	return s.lookUp(ctx, hits, budget)
}

// only returns the refs to what was seen, and those that are granted. A range that was seen in part is narrowed to that part.
func (s *seen) only(refs []string, granted ...string) []string {
	kept := slices.Clone(refs)[:0]
	for _, ref := range refs {
		if !s.Holds(ref) && !slices.Contains(granted, ref) {
			ref = s.partOf(ref)
		}
		if ref != "" && !slices.Contains(kept, ref) {
			kept = append(kept, ref)
		}
	}
	return kept
}

// partOf is the ref from the first to the last line of a range that was seen, or empty.
func (s *seen) partOf(ref string) string {
	at, _ := evidence.ParseSourceRef(ref)
	runs := slices.DeleteFunc(s.Shown(), func(run report.Location) bool {
		return run.Side != at.Side || run.Path != at.Path || run.EndLine < at.StartLine || run.StartLine > at.LastLine()
	})
	if len(runs) == 0 {
		return ""
	}
	return fmt.Sprintf("%s:%s:%d-%d", at.Side, at.Path, max(at.StartLine, runs[0].StartLine), min(at.LastLine(), runs[len(runs)-1].EndLine))
}

func (s *seen) onlyIn(notes []report.Note) []report.Note {
	for i, note := range notes {
		notes[i].EvidenceRefs = s.only(note.EvidenceRefs)
	}
	return notes
}
