// Package sarif turns the SARIF files of other tools into signals.
package sarif

import (
	"fmt"
	"slices"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const largestLog = 128 << 20

// Change is what a linter's results are held against.
type Change struct {
	// Root is the work tree's folder, or empty for a bare repository.
	Root string
	// Paths are all the files of the head.
	Paths []string
	// Files are the changed files, with their hunks.
	Files []report.File
}

// Read returns the results of the SARIF file at path that touch an added line, each on the first such line.
// Warnings say where silence may not mean a clean result.
func Read(path string, change Change) (signals []report.Signal, warnings []string, err error) {
	data, err := plaintext.ReadFile(path, largestLog)
	if err != nil {
		return nil, nil, err
	}
	runs, err := parse(data)
	if err != nil {
		return nil, nil, fault.Errorf("%s is not a SARIF 2.1.0 file: %w; ask the linter for that format", path, err)
	}
	r := reader{tree: newTree(change.Root, change.Paths), changed: map[string][]int{}}
	for _, file := range change.Files {
		lines := []int{}
		for line := range sdk.Added(file) {
			lines = append(lines, line.Number)
		}
		r.changed[file.Path] = lines
	}
	if len(runs) == 0 {
		warnings = append(warnings, path+": holds no run of a linter, so it says nothing about the change")
	}
	for _, run := range runs {
		if run.failed() {
			warnings = append(warnings, fmt.Sprintf("%s: %.80s did not run to the end, so results may be missing", path, run.Tool.Driver.Name))
		}
		r.read(run)
	}
	if len(r.unplaced) > 0 {
		warnings = append(warnings, fmt.Sprintf("%s: left out %d of its results, which name no file of the reviewed code (the first: %.200q)",
			path, len(r.unplaced), r.unplaced[0]))
	}
	return r.signals, warnings, nil
}

type reader struct {
	tree *tree
	// changed has each changed file's added lines, ascending.
	changed  map[string][]int
	signals  []report.Signal
	unplaced []string
}

func (r *reader) read(run run) {
	rules := run.ruleFinder()
	for _, result := range run.Results {
		if !result.stands() {
			continue
		}
		if len(result.Locations) == 0 {
			r.unplaced = append(r.unplaced, result.RuleID)
		}
		for _, location := range result.Locations {
			address := run.address(location.Physical.Artifact)
			path := r.tree.find(address)
			if path == "" {
				r.unplaced = append(r.unplaced, address)
				break
			}
			if line, touches := r.touched(path, location.Physical.Region); touches {
				signal := result.signal(rules(result), run.Tool.Driver.Name)
				signal.Path, signal.Line, signal.Side = path, line, report.Head
				r.signals = append(r.signals, signal)
				break
			}
		}
	}
}

// touched returns the region's first added line. A result with no lines is about the whole file.
func (r *reader) touched(path string, region region) (line int, touches bool) {
	added, isChanged := r.changed[path]
	if region.StartLine < 1 {
		return 0, isChanged
	}
	i, _ := slices.BinarySearch(added, region.StartLine)
	if i == len(added) || added[i] > region.lastLine() {
		return 0, false
	}
	return added[i], true
}
