package export

import (
	"fmt"
	"slices"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

// lineCoverage is empty where the review was given no coverage report.
func (d *document) lineCoverage() review.LineCoverage {
	if d.Tests == nil || d.Tests.Coverage == nil {
		return review.LineCoverage{}
	}
	return *d.Tests.Coverage
}

func (d *document) linesRun() string {
	if d.Tests == nil || d.Tests.Coverage == nil {
		return ""
	}
	c := d.Tests.Coverage
	text := fmt.Sprintf("%d of %s ran", c.Run, terminal.Count(c.Run+c.Unrun, "measured added line"))
	if len(c.Unmeasured) > 0 {
		text += ", and " + terminal.Count(len(c.Unmeasured), "file") + " went unmeasured"
	}
	return text + " (not verified by git)"
}

func (d *document) unrunLines() list {
	c := d.lineCoverage()
	l := listOf("Added lines that no test ran", c.Files, func(f review.UnrunFile) entry { return entry{Subject: f.Path, Text: f.Ranges()} })
	for _, path := range c.Unmeasured {
		l.Entries = append(l.Entries, entry{Tag: "unmeasured", Subject: path, Text: "No coverage report has it as it is."})
	}
	return l
}

// isUnrun says of a file's line whether it is an added one that no test ran.
func (d *document) isUnrun(path string) func(line int) bool {
	var lines []int
	for _, f := range d.lineCoverage().Files {
		if f.Path == path {
			lines = f.Lines
		}
	}
	return func(line int) bool {
		_, found := slices.BinarySearch(lines, line)
		return found
	}
}
