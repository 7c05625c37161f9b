package benchmark

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

// unlabelled is the group of gold findings that have no severity or category.
const unlabelled = "unknown"

// Basis says which gold a report rests on.
type Basis struct {
	DatasetSHA256 string `json:"dataset_sha256"`
	DatasetKind   string `json:"dataset_kind"`
	LabelledBy    string `json:"labelled_by,omitempty"`
	Cases         int    `json:"cases"`
	GoldFindings  int    `json:"gold_findings"`
}

func (d *Dataset) basis() Basis {
	return Basis{d.SHA256, d.Kind, d.LabelledBy, len(d.Cases), d.GoldCount()}
}

// Scores is the score of every configuration.
type Scores struct {
	Basis
	Configurations []Score `json:"configurations"`
}

// Score pools all runs of one configuration.
type Score struct {
	ConfigurationID string `json:"configuration_id"`
	// Cases counts those that have a run, and Repetitions is the least number of runs that any case has.
	Cases       int `json:"cases"`
	Repetitions int `json:"repetitions"`
	Runs        int `json:"runs"`
	FailedRuns  int `json:"failed_runs"`
	Counts
	Quality[float64]
	// LowerBound says that precision and recall may yet rise, because some candidates are unverified.
	LowerBound bool              `json:"lower_bound"`
	Intervals  Quality[Interval] `json:"intervals_95"`

	RecallBySeverity map[string]*GroupRecall `json:"recall_by_severity"`
	RecallByCategory map[string]*GroupRecall `json:"recall_by_category"`
	// MissedHighImpact counts the misses of high and blocker gold, in all runs.
	MissedHighImpact *int `json:"missed_high_impact"`

	Timing
	review.Usage
	// Unknowns says why figures are missing or are only bounds.
	Unknowns []string `json:"unknowns"`
}

// GroupRecall is the recall of one severity or category.
type GroupRecall struct {
	Gold        int      `json:"gold"`
	GoldMatched int      `json:"gold_matched"`
	Recall      *float64 `json:"recall"`
}

// Timing describes how long runs took. It is unknown unless every run has a time.
type Timing struct {
	MedianElapsedMS *float64 `json:"median_elapsed_ms"`
	P95ElapsedMS    *float64 `json:"p95_elapsed_ms"`
}

func timingOf(runs []*Run) Timing {
	times := sampleOf(runs, func(r *Run) *float64 { return r.ElapsedMS })
	return Timing{times.median(), times.quantile(950)}
}

func usageOf(runs []*Run) review.Usage {
	return totalUsage(runs, func(r *Run) review.Usage { return r.Usage })
}

// Score computes the figures of every configuration.
func (b *Benchmark) Score() Scores { return b.scores(b.configurations()) }

func (b *Benchmark) scores(configurations []*configuration) Scores {
	return Scores{b.Dataset.basis(), lists.Map(configurations, (*configuration).score)}
}

func (c *configuration) score() Score {
	runs, cases := slices.Concat(c.runs...), c.caseCounts()
	s := Score{
		ConfigurationID: c.id, Cases: len(cases), Runs: len(runs), FailedRuns: c.failures,
		Repetitions: len(slices.MinFunc(c.runs, func(a, b []*Run) int { return len(a) - len(b) })),
		Timing:      timingOf(runs), Usage: usageOf(runs), Unknowns: c.gaps(),
	}
	for i := range cases {
		s.add(&cases[i])
	}
	if !s.unjudged() {
		s.Precision, s.GoldPrecision = s.precision(), s.goldPrecision()
		if len(s.Unknowns) == 0 && s.Gold > 0 {
			s.Recall, s.F1 = s.recall(), s.f1()
			s.RecallBySeverity = c.recallBy(func(g Gold) string { return string(g.Severity) })
			s.RecallByCategory = c.recallBy(func(g Gold) string { return g.Category })
			s.MissedHighImpact = missedHighImpact(s.RecallBySeverity)
		}
	}
	if s.LowerBound = s.Unverified > 0; s.LowerBound {
		s.Unknowns = append(s.Unknowns, fmt.Sprintf("no verdict on %d of %s", s.Unverified, terminal.Count(s.Candidates, "candidate")))
	}
	draws := bootstrap(cases)
	s.Intervals = derive(s.Quality, func(figure *float64, m measure) *Interval {
		return interval(figure, len(draws), func(i int) *float64 { return m(draws[i]) })
	})
	return s
}

// gaps lists what keeps recall from being known.
func (c *configuration) gaps() []string {
	var missing, incomplete []string
	for i, each := range c.dataset.Cases {
		if len(c.runs[i]) == 0 {
			missing = append(missing, each.ID)
		}
		if !each.GoldComplete {
			incomplete = append(incomplete, each.ID)
		}
	}
	gaps := []string{}
	if len(missing) > 0 {
		gaps = append(gaps, "no run of "+nameCases(missing))
	}
	if c.failures > 0 {
		gaps = append(gaps, terminal.Count(c.failures, "failed run"))
	}
	if len(incomplete) > 0 {
		gaps = append(gaps, "gold_complete is not set for "+nameCases(incomplete))
	}
	return gaps
}

func nameCases(ids []string) string {
	if len(ids) == 1 {
		return "case " + ids[0]
	}
	return fmt.Sprintf("%d cases, such as %s", len(ids), ids[0])
}

func (c *configuration) recallBy(label func(Gold) string) map[string]*GroupRecall {
	groups := map[string]*GroupRecall{}
	for i, runs := range c.runs {
		for _, run := range runs {
			found := run.found()
			for _, gold := range c.dataset.Cases[i].Gold {
				name := cmp.Or(label(gold), unlabelled)
				if groups[name] == nil {
					groups[name] = &GroupRecall{}
				}
				groups[name].Gold++
				if found[gold.ID] {
					groups[name].GoldMatched++
				}
			}
		}
	}
	for _, group := range groups {
		group.Recall = ratio(group.GoldMatched, group.Gold)
	}
	return groups
}

// missedHighImpact is unknown if any gold that was missed has no severity.
func missedHighImpact(bySeverity map[string]*GroupRecall) *int {
	missed := func(severity review.Severity) int {
		group := cmp.Or(bySeverity[string(severity)], &GroupRecall{})
		return group.Gold - group.GoldMatched
	}
	if missed(unlabelled) > 0 {
		return nil
	}
	return new(missed(review.Blocker) + missed(review.High))
}
