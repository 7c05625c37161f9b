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

const (
	largestLog = 128 << 20
	pathAdvice = "run qa-orch in the folder where the linter ran, or have the linter write absolute paths"
)

// Change is what a linter's results are held against.
type Change struct {
	// Root is the work tree's folder, or empty for a bare repository.
	Root string
	// Folder is the current one, below Root. Unless it is empty, it ends in a slash.
	Folder string
	// Caller is the caller's own folder, in full, which may lie outside Root.
	Caller string
	// Paths are all the files of the head.
	Paths []string
	// Files are the changed files, with their hunks.
	Files []report.File
}

// Results are what a SARIF file says about a change.
type Results struct {
	// Signals are the results that touch an added line, each on the first such line.
	Signals []report.Signal
	// Warnings say where silence may not mean a clean result.
	Warnings []string
	// Unfinished tells of each linter that may not have read all of the change, or whose errors in it may be lost.
	Unfinished []string
}

// Read holds the SARIF file at path against a change.
func Read(path string, change Change) (Results, error) {
	data, err := plaintext.ReadFile(path, largestLog)
	if err != nil {
		return Results{}, err
	}
	runs, err := parse(data)
	if err != nil {
		return Results{}, fault.Errorf("%s is not a SARIF 2.1.0 file: %w; ask the linter for that format", path, err)
	}
	r := reader{tree: newTree(change), changed: map[string][]int{}}
	for _, file := range change.Files {
		lines := []int{}
		for line := range sdk.Added(file) {
			lines = append(lines, line.Number)
		}
		r.changed[file.Path] = lines
	}
	if len(runs) == 0 {
		r.Warnings = append(r.Warnings, path+": holds no run of a linter, so it says nothing about the change")
	}
	for _, run := range runs {
		if run.failed() {
			r.Unfinished = append(r.Unfinished, fmt.Sprintf("%s: %.80s did not run to the end, so results may be missing", path, run.Tool.Driver.Name))
		} else if stumbles := run.stumbles(); len(stumbles) > 0 {
			list := &r.Warnings
			if slices.ContainsFunc(stumbles, func(n notification) bool { return !r.isElsewhere(run, n) }) {
				list = &r.Unfinished
			}
			*list = append(*list, fmt.Sprintf("%s: %.80s tells of an error of its own, so results may be missing; see the notifications in that file", path, run.Tool.Driver.Name))
		}
		if err := r.read(run); err != nil {
			return Results{}, fault.Errorf("%s: %w; %s", path, err, pathAdvice)
		}
	}
	if r.stray != "" {
		r.Unfinished = append(r.Unfinished, fmt.Sprintf("%s: %s; %s", path, r.stray, pathAdvice))
	}
	if len(r.unplaced) > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s: left out %d of its results, which name no file of the reviewed code (the first: %.200q)",
			path, len(r.unplaced), r.unplaced[0]))
	}
	return r.Results, nil
}

type reader struct {
	Results
	tree *tree
	// changed has each changed file's added lines, ascending.
	changed  map[string][]int
	unplaced []string
	// stray tells of an unplaced error that may be about the change.
	stray string
}

// isElsewhere says whether a linter's own error is only about files that the change leaves alone.
func (r *reader) isElsewhere(run run, n notification) bool {
	return len(n.Locations) > 0 && !slices.ContainsFunc(n.Locations, func(at location) bool {
		address := run.address(at.Physical.Artifact)
		paths := r.tree.find(address)
		changed, _ := r.touched(paths, region{})
		return changed >= 0 || len(paths) == 0 && !r.tree.isOnDisk(address)
	})
}

func (r *reader) read(run run) error {
	rules := run.ruleFinder()
	couldRunIn := r.tree.folderTest(run)
	for _, result := range run.Results {
		if !result.stands() {
			continue
		}
		if len(result.Locations) == 0 {
			r.unplaced = append(r.unplaced, result.RuleID)
		}
		for _, location := range result.Locations {
			address := run.address(location.Physical.Artifact)
			paths := r.tree.find(address)
			if len(paths) == 0 {
				r.unplaced = append(r.unplaced, address.uri)
				paths = r.tree.sameName(address)
				if i, _ := r.touched(paths, location.Physical.Region); i >= 0 && !r.tree.isOnDisk(address) && result.signal(rules(result), "").Level == report.Error {
					r.stray = fmt.Sprintf("an error is in %.200q, which is no file here but may mean %s", address.uri, paths[i])
				}
				break
			}
			if i, _ := r.touched(paths, location.Physical.Region); i < 0 {
				paths = append(paths[:len(paths):len(paths)], r.tree.namesakes(address, paths[0], couldRunIn)...)
			}
			if i, line := r.touched(paths, location.Physical.Region); i >= 0 {
				if len(paths) > 1 {
					return fmt.Errorf("%.200q may be %s or %s", address.uri, paths[i], paths[(i+1)%len(paths)])
				}
				signal := result.signal(rules(result), run.Tool.Driver.Name)
				signal.Path, signal.Line, signal.Side = paths[i], line, report.Head
				r.Signals = append(r.Signals, signal)
				break
			}
		}
	}
	return nil
}

// touched finds the first of the paths where the change touches a region, or -1, and the first added line there.
// A result with no lines is about the whole file.
func (r *reader) touched(paths []string, region region) (index, line int) {
	for index, path := range paths {
		added, isChanged := r.changed[path]
		if region.StartLine < 1 && isChanged {
			return index, 0
		}
		if i, _ := slices.BinarySearch(added, region.StartLine); i < len(added) && added[i] <= region.lastLine() {
			return index, added[i]
		}
	}
	return -1, 0
}
