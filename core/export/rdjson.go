package export

import (
	"cmp"
	"io"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// The Reviewdog Diagnostic Format. Without columns, a range includes its end line.
type (
	rdResult struct {
		Source      rdSource       `json:"source"`
		Diagnostics []rdDiagnostic `json:"diagnostics"`
	}
	rdSource struct {
		Name string `json:"name"`
	}
	rdDiagnostic struct {
		Message     string         `json:"message"`
		Severity    string         `json:"severity"`
		Code        rdCode         `json:"code"`
		Location    rdLocation     `json:"location"`
		Suggestions []rdSuggestion `json:"suggestions,omitempty"`
	}
	rdSuggestion struct {
		Range rdRange `json:"range"`
		Text  string  `json:"text"`
	}
	rdCode struct {
		Value string `json:"value"`
	}
	rdLocation struct {
		Path  string  `json:"path"`
		Range rdRange `json:"range"`
	}
	rdRange struct {
		Start rdPosition `json:"start"`
		End   rdPosition `json:"end"`
	}
	rdPosition struct {
		Line int `json:"line"`
	}
)

func writeRDJSON(w io.Writer, d *document) error {
	severities := map[report.Level]string{report.Error: "ERROR", report.Warning: "WARNING"}
	result := rdResult{Source: rdSource{toolName}, Diagnostics: []rdDiagnostic{}}
	for _, i := range append(d.notice(), d.diagnostics()...) {
		at := d.onHead(i.At())
		var suggestions []rdSuggestion
		if len(i.Fix) == 1 && i.Fix[0].Path == at.Path { // A reader takes several for alternatives.
			edit := i.Fix[0]
			suggestions = []rdSuggestion{{rdRange{rdPosition{edit.StartLine}, rdPosition{edit.LastLine()}}, strings.Join(quotedLines(edit.Text), "\n")}}
		}
		result.Diagnostics = append(result.Diagnostics, rdDiagnostic{
			Message:     i.comment(),
			Severity:    cmp.Or(severities[i.Level], "INFO"),
			Code:        rdCode{ruleID(i.Rule)},
			Location:    rdLocation{at.Path, rdRange{rdPosition{at.StartLine}, rdPosition{at.EndLine}}},
			Suggestions: suggestions,
		})
	}
	return WriteJSON(w, result)
}

// comment is an item's plain text made safe as Markdown, for a reader that may either print it or post it.
func (i item) comment() string { return plaintext.Join("\n\n", strings.Split(i.plain(), "\n"), inline) }

// ruleID is a rule's name without markup, since readers put it in their comments unescaped.
func ruleID(rule string) string {
	return strings.Map(func(r rune) rune {
		if isWordRune(r) || strings.ContainsRune("-_./", r) {
			return r
		}
		return '_'
	}, rule)
}
