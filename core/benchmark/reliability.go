package benchmark

import (
	"slices"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

// Reliabilities is the reliability of every configuration.
type Reliabilities struct {
	Basis
	Configurations []Reliability `json:"configurations"`
}

// Reliability says whether a configuration finds the same gold each time.
// It rests on the cases that have two or more runs, every candidate of which has a verdict.
type Reliability struct {
	ConfigurationID string `json:"configuration_id"`
	Cases           int    `json:"cases"`
	Gold            int    `json:"gold"`
	FoundAlways     *int   `json:"gold_found_always"`
	FoundEver       *int   `json:"gold_found_ever"`
	// Pairs counts the pairs of runs of one case. Two runs that both found nothing have no overlap to measure, and are left out.
	Pairs    int      `json:"pairs"`
	Jaccard  *float64 `json:"mean_pairwise_jaccard"`
	Unknowns []string `json:"unknowns"`
}

// Reliability measures every configuration over its repetitions.
func (b *Benchmark) Reliability() Reliabilities {
	return Reliabilities{b.Dataset.basis(), lists.Map(b.configurations(), (*configuration).reliability)}
}

func (c *configuration) reliability() Reliability {
	r := Reliability{ConfigurationID: c.id, Unknowns: []string{}}
	var always, ever int
	var overlap float64
	var unrepeated, unjudged []string
	for i, runs := range c.runs {
		each := c.dataset.Cases[i]
		switch {
		case len(runs) < 2:
			unrepeated = append(unrepeated, each.ID)
			continue
		case slices.ContainsFunc(runs, func(run *Run) bool { return run.count(Unverified) > 0 }):
			unjudged = append(unjudged, each.ID)
			continue
		}
		var sets []map[string]bool
		for _, run := range runs {
			found := run.found()
			for _, earlier := range sets {
				if both, either := commonAndAll(earlier, found); either > 0 {
					r.Pairs, overlap = r.Pairs+1, overlap+*ratio(both, either)
				}
			}
			sets = append(sets, found)
		}
		common, all := commonAndAll(sets...)
		r.Cases, r.Gold, always, ever = r.Cases+1, r.Gold+len(each.Gold), always+common, ever+all
	}
	if r.Cases > 0 {
		r.FoundAlways, r.FoundEver, r.Jaccard = &always, &ever, ratio(overlap, float64(r.Pairs))
	}
	if len(unrepeated) > 0 {
		r.Unknowns = append(r.Unknowns, "left out for having fewer than two runs: "+nameCases(unrepeated))
	}
	if len(unjudged) > 0 {
		r.Unknowns = append(r.Unknowns, "left out for having candidates without a verdict: "+nameCases(unjudged))
	}
	if c.failures > 0 {
		r.Unknowns = append(r.Unknowns, "left out: "+terminal.Count(c.failures, "failed run"))
	}
	return r
}

// commonAndAll returns the sizes of the intersection and of the union.
func commonAndAll(sets ...map[string]bool) (common, all int) {
	times := map[string]int{}
	for _, set := range sets {
		for id := range set {
			if times[id]++; times[id] == len(sets) {
				common++
			}
		}
	}
	return common, len(times)
}
