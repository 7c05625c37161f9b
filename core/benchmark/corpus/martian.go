package corpus

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/benchmark"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// martianReview is a judge's account of one tool on one pull request. Comments are known only by their text.
type martianReview struct {
	Skipped         bool
	Errors          []json.RawMessage
	TruePositives   []martianGold                `json:"true_positives"`
	FalseNegatives  []martianGold                `json:"false_negatives"`
	FalsePositives  []struct{ Candidate string } `json:"false_positives"`
	TotalCandidates int                          `json:"total_candidates"`
}

type martianGold struct {
	Comment             string `json:"golden_comment"`
	Candidate           string `json:"matched_candidate"`
	Severity, Reasoning string
}

// maxMartianCandidates keeps a wrong total from taking all memory.
const maxMartianCandidates = 10_000

func readMartian(path string, dataset *benchmark.Dataset) (*benchmark.Results, error) {
	files, err := find(path, "evaluations.json", "*/evaluations.json", "offline/results/*/evaluations.json")
	if err != nil {
		return nil, err
	}
	if len(files) > 1 {
		return nil, fault.Errorf("%s holds the verdicts of several judges; give one of %s", path, strings.Join(files, ", "))
	}
	var evaluations map[string]map[string]martianReview
	if err := readJSON(files[0], &evaluations); err != nil {
		return nil, err
	}
	dataset.Source = "Code Review Bench, https://github.com/withmartian/code-review-benchmark (MIT)"
	dataset.LabelledBy = "Martian, which describes its gold comments as verified by people"
	folder, _ := filepath.Abs(filepath.Dir(files[0])) // The source names the folder after the judge.
	results := &benchmark.Results{SchemaVersion: benchmark.SchemaVersion, Runs: []benchmark.Run{}, Failures: []benchmark.Failure{}}
	for _, address := range slices.Sorted(maps.Keys(evaluations)) {
		c, err := newCase(files[0], address)
		if err != nil {
			return nil, err
		}
		reviews := evaluations[address]
		tools := slices.Sorted(maps.Keys(reviews))
		goldIDs := addMartianGold(&c, tools, reviews)
		dataset.Cases = append(dataset.Cases, c)
		for _, tool := range tools {
			r, slot := reviews[tool], benchmark.Slot{CaseID: c.ID, ConfigurationID: tool, Repetition: 1}
			if r.Skipped || len(r.Errors) > 0 {
				results.Failures = append(results.Failures, benchmark.Failure{Slot: slot, Reason: "the judge skipped this review or failed on it"})
				continue
			}
			if r.TotalCandidates > maxMartianCandidates {
				return nil, fault.Errorf("%s: %s has %d candidates; the limit is %d", files[0], slot, r.TotalCandidates, maxMartianCandidates)
			}
			run := r.run(goldIDs)
			run.ID, run.Slot, run.Adjudicator = tool+"/"+c.ID, slot, "model-labelled: "+filepath.Base(folder)
			results.Runs = append(results.Runs, run)
		}
	}
	return results, nil
}

// addMartianGold gathers the gold that any tool found or missed, and returns each comment's id.
func addMartianGold(c *benchmark.Case, tools []string, reviews map[string]martianReview) map[string]string {
	severities := map[string]string{}
	for _, tool := range tools {
		for _, gold := range slices.Concat(reviews[tool].TruePositives, reviews[tool].FalseNegatives) {
			severities[gold.Comment] = gold.Severity
		}
	}
	ids := map[string]string{}
	for i, comment := range slices.Sorted(maps.Keys(severities)) {
		addRemark(c, benchmark.Remark{Description: comment, Severity: severity(severities[comment])}, true)
		ids[comment] = c.Gold[i].ID
	}
	c.GoldComplete = len(c.Gold) > 0 // With none, every review of it was skipped.
	return ids
}

func (r martianReview) run(goldIDs map[string]string) benchmark.Run {
	run := benchmark.Run{Candidates: []benchmark.Claim{}, Adjudications: []benchmark.Adjudication{}}
	add := func(text string, verdict benchmark.Grade, rationale string) {
		id := fmt.Sprint("C", len(run.Candidates)+1)
		run.Candidates = append(run.Candidates, benchmark.Claim{ID: id, Remark: benchmark.Remark{Description: text}})
		run.Adjudications = append(run.Adjudications, benchmark.Adjudication{CandidateID: id, Verdict: verdict, GoldIDs: []string{}, Rationale: rationale})
	}
	matched := map[string]int{} // One candidate may match several gold comments.
	for _, match := range r.TruePositives {
		if _, known := matched[match.Candidate]; !known {
			matched[match.Candidate] = len(run.Candidates)
			add(match.Candidate, benchmark.Matched, match.Reasoning)
		}
		ids := &run.Adjudications[matched[match.Candidate]].GoldIDs
		*ids = append(*ids, goldIDs[match.Comment])
	}
	for _, wrong := range r.FalsePositives {
		add(wrong.Candidate, benchmark.FalsePositive, "The judge matched it to no gold comment.")
	}
	for len(run.Candidates) < r.TotalCandidates {
		add("", benchmark.Unverified, "The source counts this candidate, and lists it as neither true nor false.")
	}
	return run
}
