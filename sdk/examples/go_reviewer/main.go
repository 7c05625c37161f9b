// This program is go_reviewer, a profile for Go. Its checks parse each changed file with go/parser,
// so comments and strings never match, and report only what the change added.
package main

import (
	_ "embed"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// largestFile keeps a syntax tree well within the sandbox's memory and time.
const largestFile = 1 << 20

//go:embed checklist.md
var checklist string

var profile = sdk.Profile{
	Description: sdk.Description{
		ID:          "go_reviewer",
		Version:     "1.0.0",
		DisplayName: "Go Reviewer",
		Focus:       "errors, goroutines, locks, contexts and resources in Go",
		Checklist:   checklist,
		Paths:       []string{"*.go"},
		WantsSource: true,
		DetailsSchema: []byte(`{"type": "object", "required": ["symptom"], "additionalProperties": false,
			"properties": {"symptom": {"type": "string", "enum": ["wrong_value", "panic", "race", "deadlock", "leak", "broken_caller"]}}}`),
	},
	Check:    check,
	Validate: validate,
}

func main() { sdk.Main(profile) }

func validate(submission sdk.Submission) (diagnostics []sdk.Diagnostic) {
	for i, candidate := range submission.Report.Candidates {
		if !slices.ContainsFunc(candidate.Locations, func(l report.Location) bool { return strings.HasSuffix(l.Path, ".go") }) {
			diagnostics = append(diagnostics, sdk.Warningf(sdk.CandidatePointer(i, "source_locations"), "no location is in a Go file; cite the Go code at fault"))
		}
	}
	return diagnostics
}

func check(file report.File, _ []report.Rule) []report.Signal {
	c := checker{files: token.NewFileSet(), added: map[int]bool{}}
	for line := range sdk.Added(file) {
		c.added[line.Number] = true
	}
	if len(c.added) == 0 {
		return nil
	}
	if len(file.HeadText) > largestFile {
		return notChecked("it is larger than 1 MiB")
	}
	tree, err := parser.ParseFile(c.files, file.Path, file.HeadText, parser.SkipObjectResolution)
	if err != nil {
		return notChecked(err.Error())
	}
	ast.Inspect(tree, c.visit)
	return c.signals
}

func notChecked(reason string) []report.Signal {
	return []report.Signal{{RuleID: "go_reviewer/not-checked", Level: report.Notice, Message: "This file was not checked: " + reason + "."}}
}

type checker struct {
	files   *token.FileSet
	added   map[int]bool
	signals []report.Signal
}

// warn gives a signal at node, if the change added its first line.
func (c *checker) warn(node ast.Node, rule, message string) {
	if line := c.files.PositionFor(node.Pos(), false).Line; c.added[line] {
		c.signals = append(c.signals, report.Signal{RuleID: "go_reviewer/" + rule, Level: report.Warning, Line: line, Message: message})
	}
}
