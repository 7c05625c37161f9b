package builtin

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
)

func requireEvidenceMap(submission sdk.Submission) []sdk.Diagnostic {
	if len(submission.Report.EvidenceMap) > 0 {
		return nil
	}
	return []sdk.Diagnostic{sdk.Errorf("/evidence_map",
		"code_explorer must map its evidence; add at least one {evidence_ref, description}, such as the changed code or a caller of it")}
}

func requireEvidenceForGaps(submission sdk.Submission) (diagnostics []sdk.Diagnostic) {
	for i, gap := range submission.Report.CoverageGaps {
		if len(gap.EvidenceRefs) == 0 {
			diagnostics = append(diagnostics, sdk.Errorf(fmt.Sprintf("/coverage_gaps/%d/evidence_refs", i),
				"a test gap needs evidence; cite the untested code or the weak test, or move the note to unverified"))
		}
	}
	return diagnostics
}

// stack keeps a profile to its own files, and warns of each candidate that has no location in them or in
// related ones. Both are lists of file name globs. It only warns, since the defect may still be real.
func stack(name, own, related string) trait {
	inStack := func(location report.Location) bool {
		return slices.ContainsFunc(strings.Fields(own+" "+related), func(glob string) bool {
			matched, _ := path.Match(glob, path.Base(location.Path))
			return matched
		})
	}
	return func(p *sdk.Profile) {
		p.Paths = strings.Fields(own)
		p.Validate = func(submission sdk.Submission) (diagnostics []sdk.Diagnostic) {
			for i, candidate := range submission.Report.Candidates {
				if !slices.ContainsFunc(candidate.Locations, inStack) {
					diagnostics = append(diagnostics, sdk.Warningf(sdk.CandidatePointer(i, "source_locations"),
						"no location is in a %s file; add the one that is affected, or leave the defect to code_reviewer", name))
				}
			}
			return diagnostics
		}
	}
}

// A detail is a text that each of a profile's candidates must give.
type detail struct {
	name, holds string
	valid       func(value string) bool
}

// details has the host require the fields, and refuses the values that fit its schema and still say nothing.
func details(fields ...detail) trait {
	var names, properties []string
	for _, field := range fields {
		names = append(names, strconv.Quote(field.name))
		properties = append(properties, fmt.Sprintf(`%q:{"type":"string","description":%q}`, field.name, field.holds))
	}
	return func(p *sdk.Profile) {
		p.DetailsSchema = fmt.Appendf(nil, `{"type":"object","required":[%s],"properties":{%s}}`, strings.Join(names, ","), strings.Join(properties, ","))
		p.Validate = func(submission sdk.Submission) (diagnostics []sdk.Diagnostic) {
			for i, candidate := range submission.Report.Candidates {
				var values map[string]any
				_ = json.Unmarshal(candidate.Details, &values) // The schema refuses what is not an object.
				for _, field := range fields {
					if value, given := values[field.name].(string); given && !field.accepts(strings.TrimSpace(value)) {
						diagnostics = append(diagnostics, sdk.Errorf(sdk.CandidatePointer(i, "details/"+field.name), "%.40q will not do; give %s", value, field.holds))
					}
				}
			}
			return diagnostics
		}
	}
}

func (d detail) accepts(value string) bool { return value != "" && (d.valid == nil || d.valid(value)) }

// namesWeakness accepts an id however it is spelled: "CWE-89", "cwe 89", "89" or "CWE-89: SQL Injection".
func namesWeakness(cwe string) bool {
	id := strings.TrimLeft(strings.TrimPrefix(strings.ToUpper(cwe), "CWE"), "-_: ")
	number, err := strconv.Atoi(strings.TrimSuffix(id, strings.TrimLeft(id, "0123456789")))
	return err == nil && number > 0
}
