package corpus

import (
	"os"
	"path/filepath"

	"github.com/qa-orch/qa-orch/core/benchmark"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const aacrCorrect, aacrWrong = "positive_samples.json", "negative_samples.json"

type aacrPullRequest struct {
	URL string `json:"githubPrUrl"`
	// The source commit is the tip of the base branch, and the target commit is the head.
	Base     string `json:"source_commit"`
	Head     string `json:"target_commit"`
	Comments []struct {
		Note, Path, Side, Category string
		FromLine                   int `json:"from_line"`
		ToLine                     int `json:"to_line"`
	}
}

// readAACR joins the correct comments with the wrong ones beside them. Some pull requests have only wrong ones.
func readAACR(path string, dataset *benchmark.Dataset) error {
	if filepath.Base(path) == aacrWrong {
		return fault.Errorf("%s holds only the comments that were found wrong; give its folder", path)
	}
	files, err := find(path, aacrCorrect, "*/"+aacrCorrect)
	if err != nil {
		return err
	}
	dataset.Source = "AACR-Bench, https://github.com/alibaba/aacr-bench (Apache-2.0)"
	dataset.LabelledBy = "GitHub reviewers and models, cross-checked by engineers, according to the source"
	if err := addAACR(dataset, files[0], true); err != nil {
		return err
	}
	wrong := filepath.Join(filepath.Dir(files[0]), aacrWrong)
	if _, err := os.Stat(wrong); os.IsNotExist(err) {
		return nil
	}
	return addAACR(dataset, wrong, false)
}

func addAACR(dataset *benchmark.Dataset, file string, correct bool) error {
	var pullRequests []aacrPullRequest
	if err := readJSON(file, &pullRequests); err != nil {
		return err
	}
	earlier := map[string]int{}
	for i, c := range dataset.Cases {
		earlier[c.ID] = i
	}
	for _, pr := range pullRequests {
		c, err := newCase(file, pr.URL)
		if err != nil {
			return err
		}
		i, known := earlier[c.ID]
		if !known {
			c.BaseSHA, c.HeadSHA = pr.Base, pr.Head
			i, dataset.Cases = len(dataset.Cases), append(dataset.Cases, c)
		}
		for _, comment := range pr.Comments {
			remark := benchmark.Remark{
				Description: comment.Note, Category: comment.Category,
				Path: comment.Path, StartLine: comment.FromLine, EndLine: comment.ToLine,
			}
			if comment.Side == "left" {
				remark.Side = report.Base
			}
			addRemark(&dataset.Cases[i], remark, correct)
		}
	}
	return nil
}
