package benchmark

import (
	"maps"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// Benchmark is a dataset with results that were checked against it.
type Benchmark struct {
	Dataset *Dataset
	Results *Results
}

// Load reads a dataset and its results.
func Load(datasetPath, resultsPath string) (*Benchmark, error) {
	dataset, err := LoadDataset(datasetPath)
	if err != nil {
		return nil, err
	}
	results, err := LoadResults(resultsPath, dataset)
	if err != nil {
		return nil, err
	}
	if len(results.Runs)+len(results.Failures) == 0 {
		return nil, fault.Errorf("%s holds no runs; make some with 'qa-orch benchmark run'", resultsPath)
	}
	return &Benchmark{dataset, results}, nil
}

// configuration is the results of one way to review.
type configuration struct {
	id      string
	dataset *Dataset
	// runs holds each case's runs, at the case's index in the dataset.
	runs     [][]*Run
	failures int
}

// configurations groups the results, in the order of their ids.
func (b *Benchmark) configurations() []*configuration {
	caseIndex := map[string]int{}
	for i, c := range b.Dataset.Cases {
		caseIndex[c.ID] = i
	}
	byID := map[string]*configuration{}
	of := func(id string) *configuration {
		if byID[id] == nil {
			byID[id] = &configuration{id: id, dataset: b.Dataset, runs: make([][]*Run, len(b.Dataset.Cases))}
		}
		return byID[id]
	}
	for i, run := range b.Results.Runs {
		runs := &of(run.ConfigurationID).runs[caseIndex[run.CaseID]]
		*runs = append(*runs, &b.Results.Runs[i])
	}
	for _, failure := range b.Results.Failures {
		of(failure.ConfigurationID).failures++
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b *configuration) int { return strings.Compare(a.id, b.id) })
}

// choose returns the configurations with these ids, or all where none is given.
func (b *Benchmark) choose(ids ...string) ([]*configuration, error) {
	all := b.configurations()
	if len(ids) == 0 {
		return all, nil
	}
	var chosen []*configuration
	for _, id := range ids {
		i := slices.IndexFunc(all, func(c *configuration) bool { return c.id == id })
		if i < 0 {
			return nil, fault.Errorf("the results have no configuration %q; choose from %s", id, plaintext.Join(", ", all, func(c *configuration) string { return c.id }))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

// found is the set of gold ids that the run matched.
func (r *Run) found() map[string]bool {
	found := map[string]bool{}
	for _, a := range r.Adjudications {
		if a.Verdict == Matched {
			for _, id := range a.GoldIDs {
				found[id] = true
			}
		}
	}
	return found
}

func (r *Run) count(verdict Grade) int {
	count := lists.Count(r.Adjudications, func(a Adjudication) bool { return a.Verdict == verdict })
	if verdict == Unverified {
		count += len(r.Candidates) - len(r.Adjudications)
	}
	return count
}
