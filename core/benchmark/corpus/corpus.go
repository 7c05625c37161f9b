// Package corpus converts public code review benchmarks into datasets and results.
package corpus

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/qa-orch/qa-orch/core/benchmark"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// Names lists the benchmarks that Import knows.
func Names() []string { return []string{"martian", "aacr", "reviewbench"} }

// Summary says what an import wrote.
type Summary struct {
	Dataset       string `json:"dataset"`
	DatasetSHA256 string `json:"dataset_sha256"`
	// Results is empty where the source has no verdicts.
	Results     string `json:"results,omitempty"`
	Cases       int    `json:"cases"`
	Gold        int    `json:"gold_findings"`
	FalseAlarms int    `json:"false_alarms"`
	Runs        int    `json:"runs"`
}

// Import converts the benchmark at path, and writes dataset.json, and any results.json, into the folder output.
func Import(name, path, output string) (*Summary, error) {
	dataset := &benchmark.Dataset{SchemaVersion: benchmark.SchemaVersion, Kind: "reference"}
	var results *benchmark.Results
	var err error
	switch name {
	case "martian":
		results, err = readMartian(path, dataset)
	case "aacr":
		err = readAACR(path, dataset)
	case "reviewbench":
		err = readReviewBench(path, dataset)
	default:
		err = fault.Errorf("unknown benchmark %q; choose from %s", name, strings.Join(Names(), ", "))
	}
	if err != nil {
		return nil, err
	}
	dataset.SHA256 = digest.JSON(dataset)
	faults := dataset.Check()
	if results != nil {
		results.DatasetSHA256 = dataset.SHA256
		faults = append(faults, results.Check(dataset)...)
	}
	if err := faults.Err(); err != nil {
		return nil, fault.Errorf("%s does not convert as %s data: %w", path, name, err)
	}
	return write(output, dataset, results)
}

func write(output string, dataset *benchmark.Dataset, results *benchmark.Results) (*Summary, error) {
	s := &Summary{
		Dataset: filepath.Join(output, "dataset.json"), DatasetSHA256: dataset.SHA256,
		Cases: len(dataset.Cases), Gold: dataset.GoldCount(),
	}
	for _, c := range dataset.Cases {
		s.FalseAlarms += len(c.FalseAlarms)
	}
	files := map[string][]byte{s.Dataset: benchmark.Encode(dataset)}
	if results != nil {
		s.Results, s.Runs = filepath.Join(output, "results.json"), len(results.Runs)
		files[s.Results] = benchmark.Encode(results)
	}
	for path, data := range files {
		// Someone may have adjudicated there since.
		if old, err := os.ReadFile(path); err == nil && !bytes.Equal(old, data) {
			return nil, fault.Errorf("%s exists and holds something else; move it away, or choose another --output", path)
		}
	}
	for path, data := range files {
		if err := benchmark.Save(path, data); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// find returns path if it is a file, and otherwise the matches of the first pattern that has any in that folder.
func find(path string, patterns ...string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fault.Errorf("%w; check the path", err)
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	for _, pattern := range patterns {
		matches, _ := fs.Glob(os.DirFS(path), pattern) // Fails only on a malformed pattern.
		for i, match := range matches {
			matches[i] = filepath.Join(path, match)
		}
		if len(matches) > 0 {
			return matches, nil
		}
	}
	return nil, fault.Errorf("%s holds no %s; give the benchmark's folder or the file itself", path, patterns[0])
}

// readJSON ignores unknown keys, since these formats are other people's.
func readJSON(path string, into any) error {
	data, err := plaintext.ReadFile(path, benchmark.MaxFileBytes)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fault.Errorf("%s is not in this benchmark's format (%w); check the benchmark's name and the path", path, err)
	}
	return nil
}

// newCase names the case of a pull request as OWNER/NAME#NUMBER.
func newCase(file, pullRequest string) (benchmark.Case, error) {
	repository, number, _ := strings.Cut(pullRequest, "/pull/")
	address, err := url.Parse(repository)
	if err != nil || address.Host == "" || number == "" {
		return benchmark.Case{}, fault.Errorf("%s: %.80q is not a pull request's address; check the benchmark's name and the path", file, pullRequest)
	}
	id := strings.Trim(address.Path, "/") + "#" + number
	return benchmark.Case{ID: id, Repository: repository, GoldComplete: true, Gold: []benchmark.Gold{}}, nil
}

// addRemark files a labelled comment as gold or as a false alarm, with its lines in order.
func addRemark(c *benchmark.Case, remark benchmark.Remark, correct bool) {
	if remark.EndLine > 0 && remark.EndLine < remark.StartLine {
		remark.StartLine, remark.EndLine = remark.EndLine, remark.StartLine
	}
	if correct {
		c.Gold = append(c.Gold, benchmark.Gold{ID: fmt.Sprint("G", len(c.Gold)+1), Remark: remark})
	} else {
		c.FalseAlarms = append(c.FalseAlarms, remark)
	}
}

// severity leaves a level that we do not have unknown.
func severity(label string) review.Severity {
	if strings.EqualFold(label, "critical") {
		return review.Blocker
	}
	if level := review.Severity(strings.ToLower(label)); level.Rank() > 0 {
		return level
	}
	return ""
}
