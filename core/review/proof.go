package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// Proof is a test for one finding, and what came of running it. It shows that a behavior is real, not that it is unwanted.
type Proof struct {
	Status ProofStatus `json:"status" enum:"reproduced,not_reproduced,inconclusive"`
	Reason string      `json:"reason"`
	// FixVerified says that the finding's fix makes the test pass, and that the tests beside it, if any, ran and none broke.
	FixVerified bool `json:"fix_verified"`
	// FixRefuted keeps what spoke against the fix, in a later review, which lacks the runs.
	FixRefuted string `json:"fix_refuted,omitempty"`
	// ReproducedAt is an earlier head on which this test was reproduced, where it now gives no result, or passes in no state of the code.
	ReproducedAt string `json:"reproduced_at,omitempty"`
	// HeadSHA is the head that the test ran on. A finding keeps its proof in later reviews, until it gets another.
	HeadSHA string `json:"head_sha"`
	// ProofTest is absent where no test can show the finding.
	ProofTest
	// Command runs the test from the folder Dir.
	Command string     `json:"command,omitempty"`
	Dir     string     `json:"dir,omitempty"`
	Runs    []ProofRun `json:"runs,omitempty"`
}

// ProofTest is one new test file.
type ProofTest struct {
	Path    string `json:"path,omitempty" doc:"A new file."`
	Content string `json:"content,omitempty"`
	Test    string `json:"test,omitempty" doc:"The name of the test in it."`
}

// ProofStatus is what a proof shows.
type ProofStatus string

// The statuses of a proof.
const (
	Reproduced    ProofStatus = "reproduced"
	NotReproduced ProofStatus = "not_reproduced"
	Inconclusive  ProofStatus = "inconclusive"
)

// ProofRun is one run of the test, or of the tests beside it.
type ProofRun struct {
	State  CodeState `json:"state" enum:"head,base,fix,suite,found"`
	Result RunResult `json:"result" enum:"passed,failed,error,stopped"`
	// Detail is the failure's message, or why there is no verdict.
	Detail string `json:"detail,omitempty"`
	// Output is the masked start and end of what the runner printed.
	Output  string  `json:"output,omitempty"`
	Seconds float64 `json:"seconds"`
}

// CodeState is the code that a run had.
type CodeState string

// The states of the code.
const (
	AtHead  CodeState = "head"
	AtBase  CodeState = "base"
	WithFix CodeState = "fix"
	// SuiteWithFix is a run of the tests beside the proof. It fails if one fails that passes without the fix.
	SuiteWithFix CodeState = "suite"
	// AsFound is the earlier head on which another test reproduced the finding.
	AsFound CodeState = "found"
)

// RunResult is what the runner's report says of a test.
type RunResult string

// The results of a run.
const (
	RunPassed RunResult = "passed"
	// RunFailed is an assertion or a crash in the test.
	RunFailed RunResult = "failed"
	// RunError means that the test did not build, load or run.
	RunError RunResult = "error"
	// RunStopped means that it reached a limit of the sandbox.
	RunStopped RunResult = "stopped"
)

// Judged returns the proof with the status, the reason and FixVerified that follow from its runs. With no runs, the reason stays.
func (p Proof) Judged() Proof {
	head, base, fix, suite := p.runs(AtHead), p.runs(AtBase)[0], p.runs(WithFix)[0], p.runs(SuiteWithFix)[0]
	p.Status, p.FixVerified = Inconclusive, false
	switch {
	case head[0].Result == "":
		return p
	case head[0].Result == RunPassed:
		p.Status, p.Reason = NotReproduced, "The test passes at the head."
		if found := p.runs(AsFound); p.TakesOver() {
			p.Reason += " Where the finding was made, it fails."
		} else if found[0].Result != "" {
			p.Reason += " It must fail twice where the finding was made, but there " + found[len(found)-3].describe() + "."
		}
	case head[0].Result != RunFailed:
		p.Reason = "At the head, " + head[0].describe() + "."
	case head[1].Result != RunFailed:
		p.Reason = "The test is unsteady. It failed at the head, and the second time " + head[1].describe() + "."
	default:
		p.Reason = "The test fails at the head, twice. At the base, " + base.describe() + "."
		if fix.Result != "" {
			p.Reason += " With the fix, " + fix.describe() + "."
		}
		if base.Result == RunPassed || fix.Result == RunPassed || p.ReproducedAt != "" {
			p.Status = Reproduced
		}
		if p.FixVerified = fix.Result == RunPassed && suite.Result == RunPassed; fix.Result == RunPassed && !p.FixVerified {
			p.Reason += " The fix is not verified: " + suite.Detail + "."
		}
	}
	if p.ReproducedAt != "" {
		p.Reason += fmt.Sprintf(" It was reproduced at %.12s.", p.ReproducedAt)
	}
	return p
}

// After judges a new run of a test that has reproduced its finding. That showed it to be sound, so it now needs only to fail.
func (p Proof) After(earlier Proof) Proof {
	if p.Status != Inconclusive {
		return p
	}
	p.ReproducedAt = cmp.Or(earlier.ReproducedAt, earlier.HeadSHA)
	return p.Judged()
}

// TakesOver says that a new test passes, and has shown itself fit to stand for the one that reproduced its finding.
func (p Proof) TakesOver() bool {
	return p.Status == NotReproduced && p.runs(AsFound)[1].Result == RunFailed
}

// FailsAtHead says that the test failed there, whatever that shows.
func (p Proof) FailsAtHead() bool { return p.runs(AtHead)[0].Result == RunFailed }

// NeedsNewCode says that a new test passes, and does not build or load where its finding was made.
func (p Proof) NeedsNewCode() bool {
	return p.Status == NotReproduced && p.runs(AsFound)[0].Result == RunError
}

// Lapsed is the proof of a test that can never run again, as the code that it called is gone. It holds nothing open.
func (p Proof) Lapsed() Proof {
	p.ReproducedAt = ""
	return p.Judged()
}

// FixRefuted says what the finding's proof has shown against its fix, if anything.
func (f Finding) FixRefuted() string {
	if f.Proof == nil || len(f.Fix) == 0 {
		return ""
	}
	switch fix, suite := f.Proof.runs(WithFix)[0], f.Proof.runs(SuiteWithFix)[0]; {
	case fix.Result != "" && fix.Result != RunPassed:
		return "the finding's test does not pass with it"
	case suite.Result == RunFailed:
		return suite.Detail
	}
	return f.Proof.FixRefuted
}

// Beside says how the tests beside the proof fared with a verified fix. A later review, which lacks the runs, has nothing to say.
func (p Proof) Beside() string {
	if !p.FixVerified {
		return ""
	}
	return p.runs(SuiteWithFix)[0].Detail
}

// runs lists the runs in one state, and then two that stand for none.
func (p Proof) runs(state CodeState) []ProofRun {
	return append(slices.DeleteFunc(slices.Clone(p.Runs), func(r ProofRun) bool { return r.State != state }), ProofRun{}, ProofRun{})
}

func (r ProofRun) describe() string {
	return cmp.Or(map[RunResult]string{RunPassed: "it passes", RunFailed: "it fails too"}[r.Result], r.Detail, "it was not run")
}

// Proofs holds each proof under its finding's [Finding.ProofName].
type Proofs map[string]Proof

// ProofName is an earlier finding's id, and otherwise the name of its candidate.
func (f Finding) ProofName() string {
	if f.ShortID != "" && f.Label != "" && f.Label != "new" {
		return f.ShortID
	}
	return f.Sources[0].String()
}

// Keep adds a finding's proof, unless it has one that tells more.
func (p Proofs) Keep(f Finding, proof Proof) {
	if kept, found := p[f.ProofName()]; found {
		f.Proof = &kept
	}
	p[f.ProofName()] = *proof.or(f.Proof)
}

// best is the most telling of a proof, which may be nil, and those of some candidates.
func (p Proofs) best(proof *Proof, sources ...Source) *Proof {
	for _, source := range slices.Backward(sources) {
		if next, found := p[source.String()]; found {
			proof = next.or(proof)
		}
	}
	return proof
}

// onto gives an earlier finding what has come of its proof on this head.
func (p Proofs) onto(earlier Finding) Finding {
	if proof, found := p[earlier.ShortID]; found {
		earlier.Proof = &proof
	}
	return earlier
}

// or picks the proof that tells more. A weak test refutes nothing, so one that has reproduced its finding
// gives way only to another that does, or on a later head to its own run or one that takes over.
func (p Proof) or(old *Proof) *Proof {
	switch was := (Finding{Proof: old}); {
	case old == nil, p.Status == Reproduced, was.NeedsRerun() && (p.ProofTest == old.ProofTest || p.TakesOver()):
	case was.WasReproduced(), old.Runs != nil && (p.Runs == nil || old.Status == NotReproduced && p.Status == Inconclusive):
		return old
	}
	return &p
}

// Reproduced says whether a test has shown the finding.
func (f Finding) Reproduced() bool { return f.Proof != nil && f.Proof.Status == Reproduced }

// WasReproduced says whether a test has shown the finding, and has not passed since. A run that gave no result changes nothing.
func (f Finding) WasReproduced() bool {
	return f.Reproduced() || f.Proof != nil && f.Proof.ReproducedAt != ""
}

// NeedsRerun says that the test which has shown the finding has given no result on this head.
func (f Finding) NeedsRerun() bool {
	return f.WasReproduced() && (f.Proof.Runs == nil || !f.Reproduced())
}

// Unproved lists the open findings for which no test has given a result.
func (r *Review) Unproved() []Finding {
	return lists.Where(r.Open(), func(f Finding) bool { return f.Proof == nil || f.Proof.Status == Inconclusive })
}

// Provable returns the open findings that the names mean, or all where there is none.
// A name is the start of an id or of a fingerprint, or a candidate's, such as "code_reviewer/F-01".
func (r *Review) Provable(names ...string) (findings []Finding, err error) {
	open := slices.DeleteFunc(r.Open(), func(f Finding) bool { return len(f.Sources) == 0 })
	if len(names) == 0 {
		return open, nil
	}
	for _, name := range names {
		meant := slices.DeleteFunc(slices.Clone(open), func(f Finding) bool {
			isSource := func(s Source) bool { return s.String() == name || s.CandidateID == name }
			return (name == "" || !strings.HasPrefix(f.Fingerprint, name)) && !slices.ContainsFunc(f.Sources, isSource)
		})
		if len(meant) != 1 {
			ids := lists.Map(open, func(f Finding) string { return f.Fingerprint[:IDLength] })
			return nil, fault.Errorf("%.80q names %d of the review's confirmed and unverified findings; their ids are: %.400s",
				name, len(meant), cmp.Or(strings.Join(ids, ", "), "none"))
		}
		findings = append(findings, meant[0])
	}
	return slices.CompactFunc(findings, func(a, b Finding) bool { return a.Fingerprint == b.Fingerprint }), nil
}
