package benchmark

import (
	"fmt"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// Policy is the least that a team accepts, on one exact dataset.
type Policy struct {
	SchemaVersion       int     `json:"schema_version,omitempty"`
	DatasetKind         string  `json:"dataset_kind" enum:"reference,curated"`
	DatasetSHA256       string  `json:"dataset_sha256" doc:"'qa-orch benchmark score' prints it"`
	MinCases            int     `json:"min_cases"`
	MinGoldFindings     int     `json:"min_gold_findings"`
	MinPrecision        float64 `json:"min_precision"`
	MinRecall           float64 `json:"min_recall"`
	MaxMissedHighImpact int     `json:"max_missed_high_impact"`
	// MinSpeedRepetitions is how often each case must have run.
	MinSpeedRepetitions int `json:"min_speed_repetitions,omitempty"`
}

// LoadPolicy reads and checks a policy file.
func LoadPolicy(path string) (*Policy, error) {
	p := Policy{SchemaVersion: SchemaVersion}
	if _, err := load(path, &p, p.check); err != nil {
		return nil, err
	}
	return &p, nil
}

func (p *Policy) check() (faults fault.List) {
	checkVersion(&faults, p.SchemaVersion)
	checkCount(&faults, "/min_cases", &p.MinCases)
	checkCount(&faults, "/min_gold_findings", &p.MinGoldFindings)
	checkCount(&faults, "/max_missed_high_impact", &p.MaxMissedHighImpact)
	checkCount(&faults, "/min_speed_repetitions", &p.MinSpeedRepetitions)
	checkFraction := func(pointer string, value float64) {
		if value < 0 || value > 1 {
			faults.Add(pointer, "is %v; give a fraction from 0 to 1", value)
		}
	}
	checkFraction("/min_precision", p.MinPrecision)
	checkFraction("/min_recall", p.MinRecall)
	return faults
}

// Status is the answer of a gate or a comparison.
type Status string

// The statuses.
const (
	Passed Status = "passed"
	// Failed means that a threshold was missed.
	Failed Status = "failed"
	// Blocked means that the evidence is too thin to tell.
	Blocked Status = "blocked"
	// Exploratory is a comparison that no policy judged.
	Exploratory Status = "exploratory"
)

// Judgement is a status with its reasons.
type Judgement struct {
	Status          Status   `json:"status"`
	BlockingReasons []string `json:"blocking_reasons"`
	FailureReasons  []string `json:"failure_reasons"`
}

func newJudgement(status Status) Judgement { return Judgement{status, []string{}, []string{}} }

func (j *Judgement) blockIf(condition bool, format string, args ...any) {
	if condition {
		j.Status, j.BlockingReasons = Blocked, append(j.BlockingReasons, fmt.Sprintf(format, args...))
	}
}

func (j *Judgement) fail(format string, args ...any) {
	j.FailureReasons = append(j.FailureReasons, fmt.Sprintf(format, args...))
	if j.Status != Blocked {
		j.Status = Failed
	}
}

// Gate is a policy's judgement of some configurations.
type Gate struct {
	Judgement
	// Experimental is always set: no threshold has been shown to predict how useful reviews are.
	Experimental bool `json:"experimental"`
	Scores
}

// Gate holds the named configurations, or all of them, to the policy.
func (b *Benchmark) Gate(policy *Policy, ids []string) (*Gate, error) {
	chosen, err := b.choose(ids...)
	if err != nil {
		return nil, err
	}
	scores := b.scores(chosen)
	return &Gate{policy.judge(b.Dataset, scores.Configurations...), true, scores}, nil
}

func (p *Policy) judge(dataset *Dataset, scores ...Score) Judgement {
	j, basis := newJudgement(Passed), dataset.basis()
	j.blockIf(!dataset.hasDigest(p.DatasetSHA256), "the dataset's digest is %s, and the policy pins %s", basis.DatasetSHA256, p.DatasetSHA256)
	j.blockIf(basis.DatasetKind != p.DatasetKind, "the dataset's kind is %s, and the policy pins %s", basis.DatasetKind, p.DatasetKind)
	j.blockIf(basis.Cases < p.MinCases, "too few cases: %d, and min_cases is %d", basis.Cases, p.MinCases)
	j.blockIf(basis.GoldFindings < p.MinGoldFindings, "too little gold: %d, and min_gold_findings is %d", basis.GoldFindings, p.MinGoldFindings)
	for _, s := range scores {
		p.judgeScore(&j, s)
	}
	return j
}

func (p *Policy) judgeScore(j *Judgement, s Score) {
	id := s.ConfigurationID
	j.blockIf(s.Repetitions < p.MinSpeedRepetitions,
		"%s: too few repetitions: %d, and min_speed_repetitions is %d", id, s.Repetitions, p.MinSpeedRepetitions)
	for _, unknown := range s.Unknowns {
		j.blockIf(true, "%s: %s", id, unknown)
	}
	if len(s.Unknowns) > 0 {
		return // A lower bound that misses a threshold is no failure yet.
	}
	j.blockIf(s.Precision == nil, "%s: precision is unknown, because it reported nothing", id)
	j.blockIf(s.Recall == nil, "%s: recall is unknown, because there is no gold", id)
	j.blockIf(s.Recall != nil && s.MissedHighImpact == nil, "%s: it missed gold that has no severity", id)
	if s.Precision != nil && *s.Precision < p.MinPrecision {
		j.fail("%s: precision is %.4g, and min_precision is %v", id, *s.Precision, p.MinPrecision)
	}
	if s.Recall != nil && *s.Recall < p.MinRecall {
		j.fail("%s: recall is %.4g, and min_recall is %v", id, *s.Recall, p.MinRecall)
	}
	if s.MissedHighImpact != nil && *s.MissedHighImpact > p.MaxMissedHighImpact {
		j.fail("%s: misses of high-impact gold are %d, and max_missed_high_impact is %d", id, *s.MissedHighImpact, p.MaxMissedHighImpact)
	}
}
