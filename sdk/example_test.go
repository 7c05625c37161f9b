package sdk_test

import (
	"fmt"
	"os"
	"strings"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
)

var todoReviewer = sdk.Profile{
	Description: sdk.Description{
		ID: "todo_reviewer", Version: "1.0.0", DisplayName: "TODO Reviewer",
		Focus: "unfinished work", Checklist: "Find work that the change leaves undone.",
	},
	Check: func(file report.File, _ []report.Rule) (signals []report.Signal) {
		for line := range sdk.Added(file) {
			if strings.Contains(line.Text, "TODO") {
				signals = append(signals, line.Signal("todo", report.Notice, "Finish this, or file it."))
			}
		}
		return signals
	},
	Validate: func(s sdk.Submission) (diagnostics []sdk.Diagnostic) {
		for i, candidate := range s.Report.Candidates {
			if candidate.Impact == "" {
				diagnostics = append(diagnostics, sdk.Errorf(sdk.CandidatePointer(i, "impact"), "say who is affected"))
			}
		}
		return diagnostics
	},
}

func ExampleModule_Check() {
	file := sdk.NewFile("cart.go", "package cart\n\n// TODO: add tax\n")
	for _, s := range (sdk.Module{todoReviewer}).Check([]report.File{file}, nil) {
		fmt.Printf("%s:%d: %s\n", s.Path, s.Line, s.Message)
	}
	// Output: cart.go:3: Finish this, or file it.
}

func ExampleModule_Validate() {
	r := report.Report{Profile: "todo_reviewer", Candidates: []report.Candidate{{ID: "F-01"}}}
	fmt.Println(sdk.Module{todoReviewer}.Validate(sdk.Submission{Report: r}))
	// Output: [{error /finding_candidates/0/impact say who is affected}]
}

func ExampleModule_Serve() {
	request := `{"abi": 1, "op": "check", "profiles": ["todo_reviewer"], "files": [
		{"path": "a.go", "status": "modified", "hunks": [{"old_start": 7, "new_start": 7, "text": " x\n+// TODO\n"}]}]}`
	if err := (sdk.Module{todoReviewer}).Serve(strings.NewReader(request), os.Stdout); err != nil {
		fmt.Println(err)
	}
	// Output: {"signals":[{"rule_id":"todo","level":"note","path":"a.go","line":8,"side":"head","message":"Finish this, or file it."}]}
}

func ExampleLines() {
	hunk := report.Hunk{OldStart: 10, NewStart: 20, Text: " keep\n-old\r\n\\ No newline at end of file\n+new\n+newer"}
	for line := range sdk.Lines(hunk) {
		fmt.Printf("%c%d %q\n", line.Mark, line.Number, line.Text)
	}
	// Output:
	//  20 "keep"
	// -11 "old"
	// +21 "new"
	// +22 "newer"
}
