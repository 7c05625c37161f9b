package workflow

import (
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// RiskSignals are the host's reasons, if any, to look deeper. Missing CI or device runs are none.
type RiskSignals struct {
	HighRiskDomain          bool     `json:"high_risk_domain,omitempty"`
	EvidenceUncertain       bool     `json:"evidence_uncertain,omitempty"`
	EvidenceConflict        bool     `json:"evidence_conflict,omitempty"`
	CrossSystemScope        bool     `json:"cross_system_scope,omitempty"`
	MultiplePlausibleCauses bool     `json:"multiple_plausible_causes,omitempty"`
	NonReproducible         bool     `json:"non_reproducible,omitempty"`
	HighBlastRadius         bool     `json:"high_blast_radius,omitempty"`
	Rationale               string   `json:"rationale,omitempty" doc:"With evidence_refs, needed if any is true."`
	EvidenceRefs            []string `json:"evidence_refs,omitempty"`
}

// Assessment says whether the signals call for a deep review.
type Assessment struct {
	ShouldEscalate bool     `json:"should_escalate"`
	TriggeredRules []string `json:"triggered_rules"`
}

// Assess applies the deep-review rules.
func (r RiskSignals) Assess() Assessment {
	rules := []string{}
	if r.HighRiskDomain && r.EvidenceUncertain {
		rules = append(rules, "high_risk_with_uncertainty")
	}
	if r.complexity() >= 2 {
		rules = append(rules, "multiple_complexity_signals")
	}
	if r.EvidenceConflict && (r.HighRiskDomain || r.CrossSystemScope || r.HighBlastRadius) {
		rules = append(rules, "critical_evidence_conflict")
	}
	return Assessment{len(rules) > 0, rules}
}

// Any says whether a signal is true.
func (r RiskSignals) Any() bool {
	return r.HighRiskDomain || r.EvidenceUncertain || r.EvidenceConflict || r.complexity() > 0
}

func (r RiskSignals) complexity() (count int) {
	for _, signal := range []bool{r.CrossSystemScope, r.MultiplePlausibleCauses, r.NonReproducible, r.HighBlastRadius} {
		if signal {
			count++
		}
	}
	return count
}

// Check adds the faults of a true signal that has no grounds.
func (r RiskSignals) Check(faults *fault.List) {
	if r.Any() && strings.TrimSpace(r.Rationale) == "" {
		faults.Add("/risk_signals/rationale", "is missing; say why the signals are true")
	}
	if r.Any() && len(r.EvidenceRefs) == 0 {
		faults.Add("/risk_signals/evidence_refs", "is missing; cite what shows that the signals are true")
	}
}
