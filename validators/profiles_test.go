package validators_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
)

func candidate(edits ...func(*report.Candidate)) report.Report {
	c := report.Candidate{
		ID:               "F-01",
		Title:            "An order of exactly 50 euros loses its discount",
		Locations:        []report.Location{{Path: "billing/discount.py", StartLine: 2, EndLine: 4}},
		FailureCondition: "total is 5000",
		ActualBehavior:   "discount(5000) is 0",
	}
	for _, edit := range edits {
		edit(&c)
	}
	return report.Report{Profile: "python_reviewer", Candidates: []report.Candidate{c}}
}

func at(path string, line int) func(*report.Candidate) {
	return func(c *report.Candidate) { c.Locations = []report.Location{{Path: path, StartLine: line}} }
}

func details(text string) func(*report.Candidate) {
	return func(c *report.Candidate) { c.Details = json.RawMessage(text) }
}

func titled(title string) func(*report.Candidate) {
	return func(c *report.Candidate) { c.Title = title }
}

func negativeTotal(c *report.Candidate) {
	c.FailureCondition, c.ActualBehavior = "total is negative", "the refund is discounted"
}

func TestValidators(t *testing.T) {
	const repeat = "error /finding_candidates/0"
	const offStack = "warning /finding_candidates/0/source_locations"
	module := load(t)
	for _, tc := range []struct {
		name, profile string
		report        report.Report
		want          []string
	}{
		{"no map", "code_explorer", report.Report{}, []string{"error /evidence_map"}},
		{"a map", "code_explorer", report.Report{EvidenceMap: []report.EvidenceEntry{{EvidenceRef: "search:x", Description: "No caller."}}}, nil},
		{"no gaps", "pr_test_analyzer", report.Report{}, nil},
		{
			"a gap without evidence", "pr_test_analyzer",
			report.Report{CoverageGaps: []report.Note{{Text: "a", EvidenceRefs: []string{"diff:a"}}, {Text: "b"}}},
			[]string{"error /coverage_gaps/1/evidence_refs"},
		},
		{"any file", "code_reviewer", candidate(at("Makefile", 1)), nil},
		{"an id", "security_reviewer", candidate(details(`{"cwe":"CWE-89","entry_point":"GET /users"}`)), nil},
		{"an id with its name", "security_reviewer", candidate(details(`{"cwe":"cwe 89: SQL Injection","entry_point":"q"}`)), nil},
		{
			"no id and a blank", "security_reviewer", candidate(details(`{"cwe":"SQL injection","entry_point":" "}`)),
			[]string{"error /finding_candidates/0/details/cwe", "error /finding_candidates/0/details/entry_point"},
		},
		{"a failure", "silent_failure_hunter", candidate(details(`{"hidden_failure":"The write fails."}`)), nil},
		{"a blank", "silent_failure_hunter", candidate(details(`{"hidden_failure":""}`)), []string{"error /finding_candidates/0/details/hidden_failure"}},
		{"its own file", "python_reviewer", candidate(), nil},
		{"its own file", "ruby_reviewer", candidate(at("api/Gemfile", 1)), nil},
		{"a related file", "typescript_reviewer", candidate(at("src/a.js", 1)), nil},
		{"a related file", "react_reviewer", candidate(at("src/useCart.ts", 1)), nil},
		{"a related file", "mobile_reviewer", candidate(at("App.tsx", 1)), nil},
		{"another stack", "python_reviewer", candidate(at("main.go", 1)), []string{offStack}},
		{"another stack", "ruby_reviewer", candidate(), []string{offStack}},
		{"another stack", "typescript_reviewer", candidate(), []string{offStack}},
		{"another stack", "react_reviewer", candidate(), []string{offStack}},
		{"another stack", "mobile_reviewer", candidate(), []string{offStack}},
		{"a copy", "omission_auditor", candidate(), []string{repeat}},
		{"a new title", "omission_auditor", candidate(titled("Off by one"), at("billing/discount.py", 3)), []string{repeat}},
		{"the same title", "omission_auditor", candidate(negativeTotal), []string{repeat}},
		{"another defect on those lines", "omission_auditor", candidate(titled("A refund loses its discount"), negativeTotal), nil},
		{"the same mistake elsewhere", "omission_auditor", candidate(at("billing/discount.py", 9)), nil},
	} {
		t.Run(tc.profile+"/"+tc.name, func(t *testing.T) {
			reply := call[sdk.ValidateReply](t, module, sdk.Request{
				Op: sdk.OpValidate, Profile: tc.profile, Report: &tc.report, PreviousReports: []report.Report{candidate()},
			})
			var got []string
			for _, diagnostic := range reply.Diagnostics {
				got = append(got, string(diagnostic.Level)+" "+diagnostic.Pointer)
			}
			if !slices.Equal(got, tc.want) {
				t.Errorf("got %v, want %v", reply.Diagnostics, tc.want)
			}
		})
	}
}
