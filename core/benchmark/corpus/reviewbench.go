package corpus

import (
	"fmt"
	"strings"

	"github.com/qa-orch/qa-orch/core/benchmark"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

type reviewBenchFile struct {
	PR struct {
		Repo, Base, Head string
		Number           int `json:"pr_number"`
	}
	Findings []struct {
		File, Message, Severity, Category string
		Label                             string `json:"tp_fp"`
		StartLine                         int    `json:"start_line"`
		EndLine                           int    `json:"end_line"`
	}
}

func readReviewBench(path string, dataset *benchmark.Dataset) error {
	files, err := find(path, "golden/*.json", "*.json")
	if err != nil {
		return err
	}
	dataset.Source = "ReviewBench, https://github.com/review-bench/ReviewBench"
	dataset.LabelledBy = "the ReviewBench project, whose methodology says how"
	seen := map[string]bool{}
	for _, file := range files {
		c, err := readReviewBenchCase(file)
		if err != nil {
			return err
		}
		if seen[c.ID] { // The same pull request at another commit.
			c.ID = fmt.Sprintf("%s@%.8s", c.ID, c.HeadSHA)
		}
		seen[c.ID] = true
		dataset.Cases = append(dataset.Cases, c)
	}
	return nil
}

func readReviewBenchCase(file string) (benchmark.Case, error) {
	var golden reviewBenchFile
	if err := readJSON(file, &golden); err != nil {
		return benchmark.Case{}, err
	}
	repository := golden.PR.Repo
	if repository != "" && !strings.Contains(repository, "://") {
		repository = "https://github.com/" + repository
	}
	c, err := newCase(file, fmt.Sprint(repository, "/pull/", golden.PR.Number))
	if err != nil {
		return c, err
	}
	c.BaseSHA, c.HeadSHA = golden.PR.Base, golden.PR.Head
	for i, f := range golden.Findings {
		label := strings.ToLower(f.Label)
		if label != "tp" && label != "fp" {
			return c, fault.Errorf(`%s: /findings/%d/tp_fp is %q; label it "tp" or "fp"`, file, i, f.Label)
		}
		addRemark(&c, benchmark.Remark{
			Description: f.Message, Severity: severity(f.Severity), Category: f.Category,
			Path: f.File, StartLine: f.StartLine, EndLine: f.EndLine,
		}, label == "tp")
	}
	return c, nil
}
