package review

import (
	"fmt"
	"strings"
)

// LineCoverage is what coverage reports say of the added lines that hold code, outside test files.
type LineCoverage struct {
	Run   int         `json:"run"`
	Unrun int         `json:"unrun"`
	Files []UnrunFile `json:"files,omitempty"`
	// Unmeasured are the changed files that no report has, though it has others of their kind.
	Unmeasured []string `json:"unmeasured,omitempty"`
}

// UnrunFile is a file's added lines that no test ran. It is cited as "test:" and its ID.
type UnrunFile struct {
	ID    string `json:"id"`
	Path  string `json:"path"`
	Lines []int  `json:"lines"`
}

// Ranges spells the lines as in "3-5, 9".
func (f UnrunFile) Ranges() string {
	var ranges []string
	for start, end := 0, 0; start < len(f.Lines); start = end + 1 {
		for end = start; end+1 < len(f.Lines) && f.Lines[end+1] == f.Lines[end]+1; {
			end++
		}
		if ranges = append(ranges, fmt.Sprint(f.Lines[start])); end > start {
			ranges[len(ranges)-1] += fmt.Sprint("-", f.Lines[end])
		}
	}
	return strings.Join(ranges, ", ")
}
