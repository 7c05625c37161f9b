package executor

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/workflow"
)

// joinRisks makes true each signal that any of the parts holds true.
func joinRisks(parts []*part) workflow.RiskSignals {
	const mostRationales = 20
	var all workflow.RiskSignals
	var rationales []string
	for _, p := range parts {
		r := p.risk
		if !r.Any() {
			continue
		}
		all.HighRiskDomain = all.HighRiskDomain || r.HighRiskDomain
		all.EvidenceUncertain = all.EvidenceUncertain || r.EvidenceUncertain
		all.EvidenceConflict = all.EvidenceConflict || r.EvidenceConflict
		all.CrossSystemScope = all.CrossSystemScope || r.CrossSystemScope
		all.MultiplePlausibleCauses = all.MultiplePlausibleCauses || r.MultiplePlausibleCauses
		all.NonReproducible = all.NonReproducible || r.NonReproducible
		all.HighBlastRadius = all.HighBlastRadius || r.HighBlastRadius
		if len(rationales) < mostRationales && !slices.Contains(rationales, r.Rationale) {
			rationales = append(rationales, r.Rationale)
		}
		all.EvidenceRefs = append(all.EvidenceRefs, r.EvidenceRefs...)
	}
	slices.Sort(all.EvidenceRefs)
	all.Rationale, all.EvidenceRefs = strings.Join(rationales, "\n"), slices.Compact(all.EvidenceRefs)
	return all
}

// risk is what all reviewers have said of the change.
func (p *plan) risk() workflow.RiskSignals {
	var parts []*part
	for _, s := range p.slices {
		parts = append(parts, s.parts...)
	}
	return joinRisks(parts)
}

// riskySlices are those that get a deep review: the ones whose own signals fire a rule or,
// where a rule fires only on several slices together, all that have a signal.
func (p *plan) riskySlices() []*slice {
	var firing, signalled []*slice
	for _, s := range p.slices {
		if risk := joinRisks(s.parts); risk.Assess().ShouldEscalate {
			firing = append(firing, s)
		} else if risk.Any() {
			signalled = append(signalled, s)
		}
	}
	if len(firing) > 0 {
		return firing
	}
	return signalled
}
