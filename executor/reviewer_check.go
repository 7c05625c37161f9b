package executor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/vetting"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const candidatesAt = "/finding_candidates"

// check holds an answer against the packet, git and the profile's validator.
// Claims that the evidence does not bear out are set aside, so that they cost the rest of the report nothing.
func (t *reviewTask) check(ctx context.Context, text []byte) (judgement, error) {
	var answer reviewAnswer
	if faults := decode(text, &answer); faults != nil {
		return judgement{faults: faults}, nil //nolint:nilerr // The answer is at fault, and the check is not.
	}
	packet := t.packet()
	result := &part{Report: answer.Report, risk: answer.Risk}
	fatal, unread := t.takeAttestation(result)
	unfounded := result.dropUnshownRefs(packet)
	unanchored, refused, err := t.anchor(ctx, result, packet)
	if err != nil {
		return judgement{}, err
	}
	fatal = append(fatal, refused...)
	if risk := result.risk; risk.Any() && (strings.TrimSpace(risk.Rationale) == "" || len(risk.EvidenceRefs) == 0) {
		fatal.Add("/risk_signals", "a true signal needs a rationale and evidence_refs; add them, or make it false")
	}
	j := judgement{faults: slices.Concat(fatal, unanchored, unfounded, unread).Err(), keep: func() { t.result = result }}
	switch {
	case len(fatal) > 0:
		j.grade = unusable
	case len(unread) > 0:
		j.grade = incomplete
	case j.faults != nil:
		j.grade = mended
	default:
		j.grade = sound
	}
	return j, nil
}

// takeAttestation moves what the report claims to have read out of it, in the change's own numbers.
func (t *reviewTask) takeAttestation(p *part) (fatal, unread fault.List) {
	const at = "/reviewed_diff_hunk_indexes"
	if p.Profile != t.reviewer.ID {
		fatal.Add("/profile", "is %.80q; write %q", p.Profile, t.reviewer.ID)
		p.Profile = t.reviewer.ID
	}
	read := map[int]bool{}
	for _, hunks := range p.ReviewedHunks {
		if hunks.Last >= len(t.slice.Hunks) {
			fatal.Add(at, "there is no hunk %d; the evidence holds %d, numbered from 0", hunks.Last, len(t.slice.Hunks))
			continue
		}
		for _, hunk := range t.slice.Hunks[hunks.First : hunks.Last+1] {
			read[hunk] = true
		}
	}
	p.hunks = slices.DeleteFunc(slices.Clone(t.slice.Parts), func(piece pack.Part) bool { return !read[piece.Hunk] })
	var missedHunks []int
	for local, hunk := range t.slice.Hunks {
		if !read[hunk] {
			missedHunks = append(missedHunks, local)
		}
	}
	var missedPaths []string
	for _, path := range t.slice.HunklessPaths {
		if slices.Contains(p.ReviewedPaths, path) {
			p.paths = append(p.paths, path)
		} else {
			missedPaths = append(missedPaths, path)
		}
	}
	if t.reviewer.mustAttest && missedHunks != nil {
		unread.Add(at, "leaves out hunk %s; review it too, and list it if you did", workflow.Some(report.Ranges(missedHunks)))
	}
	if t.reviewer.mustAttest && missedPaths != nil {
		unread.Add("/reviewed_changed_paths", "leaves out %s; consider it too, and list it if you did", workflow.Some(missedPaths))
	}
	p.ReviewedHunks, p.ReviewedPaths = nil, nil
	return fatal, unread
}

// dropUnshownRefs removes each citation of what the packet did not hold. A candidate stands or falls by its quotes.
func (p *part) dropUnshownRefs(packet *pack.Packet) fault.List {
	cited := citations{shown: packet.Holds}
	for i, c := range p.Candidates {
		p.Candidates[i].EvidenceRefs = cited.keep(fault.Pointer(candidatesAt, i), c.EvidenceRefs)
	}
	for i, note := range p.CoverageGaps {
		p.CoverageGaps[i].EvidenceRefs = cited.keep(fault.Pointer("/coverage_gaps", i), note.EvidenceRefs)
	}
	for i, note := range p.Unverified {
		p.Unverified[i].EvidenceRefs = cited.keep(fault.Pointer("/unverified", i), note.EvidenceRefs)
	}
	p.EvidenceMap = slices.DeleteFunc(p.EvidenceMap, func(e report.EvidenceEntry) bool { return !cited.allows("/evidence_map", e.EvidenceRef) })
	p.risk.EvidenceRefs = cited.keep("/risk_signals", p.risk.EvidenceRefs)
	p.risk.Rationale = secret.Mask(p.risk.Rationale)
	return cited.faults
}

// anchor vets the report as the service will, and makes an unverified note of each candidate that has no footing in the packet.
func (t *reviewTask) anchor(ctx context.Context, p *part, packet *pack.Packet) (unanchored, fatal fault.List, err error) {
	for i := range p.Candidates {
		c := &p.Candidates[i]
		if c.ID = workflow.CandidateID(i); c.Details != nil {
			c.Details = plainDetails(c.Details)
		}
	}
	vetting := vetting.New(t.material)
	p.Report = vetting.Report(ctx, "", p.Report)
	// A digest of all rules in this slice's later prompts would tie them to the other slices. The service adds it again.
	p.RulesSHA256 = ""
	faults := slices.Concat(vetting.Faults, workflow.State{Terms: t.material.Terms}.CheckReport(p.Report))
	reasons := map[int]string{}
	for _, fault := range faults {
		i, field, ok := item(fault.Pointer, candidatesAt)
		if !ok || !slices.Contains([]string{"source_locations", "evidence_refs", "change_origin"}, field) {
			fatal = append(fatal, fault)
			continue
		}
		unanchored, reasons[i] = append(unanchored, fault), cmp.Or(reasons[i], fault.Message)
	}
	for i, c := range p.Candidates {
		if reasons[i] == "" && slices.ContainsFunc(c.Locations, func(l report.Location) bool { return !packet.HoldsLocation(l) }) {
			reasons[i] = "a location lies outside the evidence that was given; quote only lines that it holds"
			unanchored.Add(fault.Pointer(candidatesAt, i, "source_locations"), "%s", reasons[i])
		}
	}
	stated := p.setAside(reasons)

	vetting.Faults, vetting.Paths = nil, t.slice.Paths
	vetting.Validate(ctx, "", p.Report, t.slice.reports())
	for _, f := range vetting.Faults {
		// The model knows its candidates by where it put them.
		if i, _, ok := item(f.Pointer, candidatesAt); ok && i >= 0 && i < len(stated) {
			f.Pointer = fault.Pointer(candidatesAt, stated[i]) + strings.TrimPrefix(f.Pointer, fault.Pointer(candidatesAt, i))
		}
		fatal = append(fatal, f)
	}
	return unanchored, fatal, vetting.Err
}

// setAside turns the candidates that have a reason into notes. It returns where each of the others stood before.
func (p *part) setAside(reasons map[int]string) (stated []int) {
	var kept []report.Candidate
	for i, c := range p.Candidates {
		if reason, _, _ := strings.Cut(reasons[i], ";"); reason != "" {
			text := fmt.Sprintf("%s suspects %.200q, which could not be anchored (%.300s): %.500s", p.Profile, c.Title, reason, c.Description)
			p.Unverified = append(p.Unverified, report.Note{Text: secret.Mask(text)})
			continue
		}
		c.ID = workflow.CandidateID(len(kept))
		kept, stated = append(kept, c), append(stated, i)
	}
	p.Candidates, p.unanchored = kept, len(reasons)
	return stated
}
