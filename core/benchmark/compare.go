package benchmark

import (
	"slices"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// Comparison sets a candidate configuration against a baseline.
type Comparison struct {
	Judgement
	Basis
	Baseline  Score `json:"baseline"`
	Candidate Score `json:"candidate"`
	// QualityChange is the candidate's figure less the baseline's. It is known only if both ran the same cases.
	QualityChange Quality[Difference] `json:"quality_change"`

	// Pairs counts the runs that have a partner with the same case and repetition. All that follows rests on them.
	Pairs        int `json:"pairs"`
	UnpairedRuns int `json:"unpaired_runs"`
	// PairedRepetitions is the least number of pairs that any case has.
	PairedRepetitions int `json:"paired_repetitions"`
	// Speedup is the median of the baseline's time over the candidate's.
	Speedup         *float64 `json:"median_paired_speedup"`
	BaselineTiming  Timing   `json:"baseline_timing"`
	CandidateTiming Timing   `json:"candidate_timing"`
	TokenSavings    Savings  `json:"token_savings"`
	Order           Order    `json:"order"`
}

// Difference is that between two figures, with its interval from a paired bootstrap.
type Difference struct {
	Difference float64   `json:"difference"`
	Interval   *Interval `json:"interval_95"`
}

// Savings are the fractions of the baseline's tokens that the candidate did without.
type Savings struct {
	Input  *float64 `json:"input_tokens"`
	Output *float64 `json:"output_tokens"`
}

// Order says whether a drift in a provider's speed could have favoured one side.
type Order string

// The orders.
const (
	// Interleaved means that the recorded order has the two runs of every pair next to each other.
	Interleaved    Order = "interleaved"
	NotInterleaved Order = "not_interleaved"
	// RandomizedAsDeclared cannot be checked.
	RandomizedAsDeclared Order = "randomized_as_declared"
	UnknownOrder         Order = "unknown"
)

type pair struct{ baseline, candidate *Run }

// Compare sets two configurations side by side. With a policy, both have to meet it.
func (b *Benchmark) Compare(baselineID, candidateID string, policy *Policy) (*Comparison, error) {
	if baselineID == candidateID {
		return nil, fault.Errorf("the baseline and the candidate are both %q; name two configurations", baselineID)
	}
	sides, err := b.choose(baselineID, candidateID)
	if err != nil {
		return nil, err
	}
	baseline, candidate := sides[0], sides[1]
	c := &Comparison{Judgement: newJudgement(Exploratory), Basis: b.Dataset.basis(), Baseline: baseline.score(), Candidate: candidate.score()}
	if slices.EqualFunc(baseline.runs, candidate.runs, func(a, b []*Run) bool { return (a == nil) == (b == nil) }) {
		c.compareQuality(bootstrap(baseline.caseCounts()), bootstrap(candidate.caseCounts()))
	}
	var pairs []pair
	for i := range baseline.runs {
		ofCase := pairUp(baseline.runs[i], candidate.runs[i])
		pairs = append(pairs, ofCase...)
		if i == 0 || len(ofCase) < c.PairedRepetitions {
			c.PairedRepetitions = len(ofCase)
		}
	}
	c.compareCost(pairs)
	c.Order = b.Results.Schedule.order(pairs)
	if policy != nil {
		c.judge(policy, b.Dataset)
	}
	return c, nil
}

func pairUp(baseline, candidate []*Run) (pairs []pair) {
	partners := map[int]*Run{}
	for _, run := range candidate {
		partners[run.Repetition] = run
	}
	for _, run := range baseline {
		if partner := partners[run.Repetition]; partner != nil {
			pairs = append(pairs, pair{run, partner})
		}
	}
	return pairs
}

func (c *Comparison) compareQuality(baselineDraws, candidateDraws []Counts) {
	before, after := c.Baseline.Quality, c.Candidate.Quality
	differences := Quality[float64]{
		subtract(after.Precision, before.Precision), subtract(after.Recall, before.Recall),
		subtract(after.GoldPrecision, before.GoldPrecision), subtract(after.F1, before.F1),
	}
	c.QualityChange = derive(differences, func(difference *float64, m measure) *Difference {
		if difference == nil {
			return nil
		}
		return &Difference{*difference, interval(difference, len(baselineDraws), func(i int) *float64 {
			return subtract(m(candidateDraws[i]), m(baselineDraws[i]))
		})}
	})
}

func subtract(a, b *float64) *float64 {
	if a == nil || b == nil {
		return nil
	}
	return new(*a - *b)
}

func (c *Comparison) compareCost(pairs []pair) {
	var baseline, candidate []*Run
	for _, p := range pairs {
		baseline, candidate = append(baseline, p.baseline), append(candidate, p.candidate)
	}
	c.Pairs, c.UnpairedRuns = len(pairs), c.Baseline.Runs+c.Candidate.Runs-2*len(pairs)
	c.BaselineTiming, c.CandidateTiming = timingOf(baseline), timingOf(candidate)
	c.Speedup = sampleOf(pairs, func(p pair) *float64 {
		if p.baseline.ElapsedMS == nil || p.candidate.ElapsedMS == nil {
			return nil
		}
		return ratio(*p.baseline.ElapsedMS, *p.candidate.ElapsedMS)
	}).median()
	before, after := usageOf(baseline), usageOf(candidate)
	c.TokenSavings = Savings{saving(before.InputTokens, after.InputTokens), saving(before.OutputTokens, after.OutputTokens)}
}

func saving(before, after *int64) *float64 {
	if before == nil || after == nil {
		return nil
	}
	return ratio(*before-*after, *before)
}

// order checks the recorded order, and does not take the declared strategy's word for it.
func (s *Schedule) order(pairs []pair) Order {
	if s == nil || len(pairs) == 0 {
		return UnknownOrder
	}
	if s.Strategy == "randomized" {
		return RandomizedAsDeclared
	}
	partner := map[string]string{}
	for _, p := range pairs {
		partner[p.baseline.ID], partner[p.candidate.ID] = p.candidate.ID, p.baseline.ID
	}
	order := lists.Where(s.RunOrder, func(id string) bool { return partner[id] != "" })
	if len(order) < len(partner) {
		return UnknownOrder
	}
	for two := range slices.Chunk(order, 2) {
		if partner[two[0]] != two[1] {
			return NotInterleaved
		}
	}
	return Interleaved
}

func (c *Comparison) judge(policy *Policy, dataset *Dataset) {
	c.Judgement = policy.judge(dataset, c.Baseline, c.Candidate)
	needed := max(policy.MinSpeedRepetitions, 1)
	c.blockIf(c.PairedRepetitions < needed, "too few pairs: a case has %d, and each needs %d", c.PairedRepetitions, needed)
	c.blockIf(c.Speedup == nil, "the speed-up is unknown, because runs lack a partner or a time")
	c.blockIf(c.Order == NotInterleaved, "the runs were not interleaved, so a drift in speed may favour one side")
	c.blockIf(c.Order == UnknownOrder, "the order of the runs was not recorded")
}
