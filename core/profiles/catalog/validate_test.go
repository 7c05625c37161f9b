package catalog

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
)

func TestDetailsFollowTheSchema(t *testing.T) {
	p := Profile{Description: sdk.Description{DetailsSchema: []byte(
		`{"required": ["table"], "properties": {"table": {"$ref": "#/$defs/name"}}, "$defs": {"name": {"type": "string"}}}`)}}
	diagnostics, err := p.checkCandidates([]report.Candidate{{Details: []byte(`{"table": "users"}`)}, {}, {Details: []byte(`{"table": 3}`)}})
	want := []sdk.Diagnostic{
		sdk.Errorf("/finding_candidates/1/details", "missing properties: 'table'; follow the profile's schema for details"),
		sdk.Errorf("/finding_candidates/2/details/table", "expected string, but got number; follow the profile's schema for details"),
	}
	if diff := cmp.Diff(want, diagnostics); diff != "" || err != nil {
		t.Errorf("error %v (-want +got):\n%s", err, diff)
	}
}

func TestProfileThatReportsNoFindingsTakesNoCandidate(t *testing.T) {
	p := Profile{Description: sdk.Description{MayReportFindings: new(false)}}
	if diagnostics, _ := p.checkCandidates([]report.Candidate{{}}); len(diagnostics) != 1 || diagnostics[0].Level != report.Error {
		t.Errorf("got %v", diagnostics)
	}
}

func TestExponentialSchemaIsStopped(t *testing.T) {
	var levels strings.Builder
	for i := range 60 {
		fmt.Fprintf(&levels, `"d%d": {"allOf": [{"$ref": "#/$defs/d%d"}, {"$ref": "#/$defs/d%[2]d"}]},`, i, i+1)
	}
	p := Profile{Description: sdk.Description{DetailsSchema: []byte(`{"$ref": "#/$defs/d0", "$defs": {` + levels.String() + `"d60": true}}`)}}
	if _, err := p.checkCandidates([]report.Candidate{{}}); err == nil || !strings.Contains(err.Error(), "too long") {
		t.Errorf("got %v", err)
	}
}
