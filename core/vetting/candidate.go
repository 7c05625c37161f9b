package vetting

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/qa-orch/qa-orch/core/schema"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const doubtfulOrigin fault.Kind = "doubtful_origin"

// Locate anchors one location of c in a pinned change. The error says why it does not hold.
func (v *Vetting) Locate(ctx context.Context, c *report.Candidate, location report.Location) (report.Location, error) {
	if !v.hasEvidence(ctx) {
		return location, v.Err
	}
	anchored, err := v.change.Anchor(ctx, location)
	if err != nil && !errors.Is(err, fault.ErrBad) {
		v.Err = err
	}
	dropMisnumberedFix(c, anchored)
	return anchored.Location, err
}

// Mended vets a candidate whose locations hold. An origin that they do not bear out becomes unknown.
func (v *Vetting) Mended(ctx context.Context, c report.Candidate) report.Candidate {
	v.candidate(ctx, "", &c)
	if last := len(v.Faults) - 1; last >= 0 && v.Faults[last].Kind == doubtfulOrigin {
		v.Faults, c.Origin = v.Faults[:last], report.UnknownOrigin
	}
	return masked(ctx, v, c)
}

func (v *Vetting) candidate(ctx context.Context, at string, c *report.Candidate) {
	c.Origin = cmp.Or(c.Origin, report.UnknownOrigin)
	c.Details = schema.WithoutNulls(c.Details)
	if err := v.fix(ctx, c); err != nil {
		v.Warnings.Add(at+"/fix", "was dropped: %v", err)
	}
	inChange := v.Refs(ctx, at+"/evidence_refs", c.EvidenceRefs)
	c.Locations = slices.Clone(c.Locations)
	for i := range c.Locations {
		located := v.locate(ctx, fault.Pointer(at, "source_locations", i), c, &c.Locations[i])
		inChange = inChange || !located || v.touchesChange(c.Locations[i])
	}
	if c.Origin == report.Introduced && !inChange && len(c.Locations) > 0 {
		v.Faults.AddKind(doubtfulOrigin, at+"/change_origin", "is introduced, but no location is in a changed hunk and the diff is not cited; "+
			"add the changed lines or a diff ref, or make it pre_existing or unknown")
	}
}

func (v *Vetting) locate(ctx context.Context, at string, c *report.Candidate, location *report.Location) bool {
	if v.material.Handle == nil {
		location.QuoteLine = 0 // Only git could tell.
		return v.note(at, v.material.Context.CheckLocation(*location, c.EvidenceRefs))
	}
	if !v.hasEvidence(ctx) {
		return false
	}
	anchor := v.change.Anchor
	if v.IsStored {
		anchor = v.change.AnchorRecorded
	}
	anchored, err := anchor(ctx, *location)
	if !v.note(at, err) {
		return false
	}
	if sent := location.QuoteLine; sent != 0 && sent != anchored.Location.QuoteStart() {
		v.Faults.Add(at+"/quote_line", "is not where the quote starts; leave it out, and the server fills it in")
	}
	if anchored.Moved {
		v.Warnings.Add(at, "the quote is not at line %d of %s, and was moved to line %d", location.StartLine, location.Path, anchored.Location.StartLine)
	}
	if dropMisnumberedFix(c, anchored) {
		v.Warnings.Add(at, "the fix was dropped, as its line numbers may be wrong too")
	}
	*location, v.Records = anchored.Location, append(v.Records, anchored.Record)
	if !slices.Contains(c.EvidenceRefs, anchored.Record.Ref) {
		c.EvidenceRefs = append(slices.Clip(c.EvidenceRefs), anchored.Record.Ref)
	}
	return true
}

func (v *Vetting) touchesChange(location report.Location) bool {
	if v.change != nil {
		return v.change.Touches(location)
	}
	declared := v.material.Context
	if declared.Hunks == nil {
		return slices.Contains(declared.ChangedFiles, location.Path)
	}
	return slices.ContainsFunc(declared.Hunks, func(h evidence.DiffHunk) bool { return h.Path == location.Path && h.Overlaps(location) })
}
