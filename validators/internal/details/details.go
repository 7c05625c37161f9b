// Package details derives a profile's details schema and its validator from one list of fields.
package details

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/sdk"
)

// Field is a text that each of a profile's candidates must give in its details.
type Field struct {
	Name string
	// Holds completes the sentence "The field holds ...".
	Holds string
	// Valid, if set, judges a value that is not blank.
	Valid func(value string) bool
}

// Fields are all the details of one profile.
type Fields []Field

// Schema is the JSON Schema with which the host requires the fields.
func (fields Fields) Schema() json.RawMessage {
	var names, properties []string
	for _, field := range fields {
		names = append(names, strconv.Quote(field.Name))
		properties = append(properties, fmt.Sprintf(`%q:{"type":"string","description":%q}`, field.Name, field.Holds))
	}
	return fmt.Appendf(nil, `{"type":"object","required":[%s],"properties":{%s}}`, strings.Join(names, ","), strings.Join(properties, ","))
}

// Validate refuses the values that fit the schema and still say nothing.
func (fields Fields) Validate(submission sdk.Submission) []sdk.Diagnostic {
	var diagnostics []sdk.Diagnostic
	for i, candidate := range submission.Report.Candidates {
		var values map[string]any
		if json.Unmarshal(candidate.Details, &values) != nil {
			continue // The schema refuses these.
		}
		for _, field := range fields {
			if value, given := values[field.Name].(string); given && !field.accepts(strings.TrimSpace(value)) {
				diagnostics = append(diagnostics, sdk.Errorf(sdk.CandidatePointer(i, "details/"+field.Name),
					"%.40q will not do; give %s", value, field.Holds))
			}
		}
	}
	return diagnostics
}

func (field Field) accepts(value string) bool {
	return value != "" && (field.Valid == nil || field.Valid(value))
}
