package builtin

import (
	"slices"
	"strings"
	"unicode"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
)

func refuseRepeats(submission sdk.Submission) []sdk.Diagnostic {
	var diagnostics []sdk.Diagnostic
	for i, candidate := range submission.Report.Candidates {
		for _, previous := range submission.Previous {
			repeated := slices.IndexFunc(previous.Candidates, func(earlier report.Candidate) bool { return repeats(candidate, earlier) })
			if repeated >= 0 {
				diagnostics = append(diagnostics, sdk.Errorf(sdk.CandidatePointer(i, ""),
					"this repeats %s of %s; remove it, or if it is another defect, say how in its title and failure_condition",
					previous.Candidates[repeated].ID, previous.Profile))
				break
			}
		}
	}
	return diagnostics
}

// repeats says whether two candidates are the same defect. One line can hold two defects,
// and one mistake can be made in two places, so both the place and the account must agree.
func repeats(a, b report.Candidate) bool {
	if !sharesLines(a.Locations, b.Locations) {
		return false
	}
	sameTitle := similarity(a.Title, b.Title)
	sameTrigger := similarity(a.FailureCondition, b.FailureCondition) >= nearlySame
	sameResult := similarity(a.ActualBehavior, b.ActualBehavior) >= nearlySame
	return sameTitle == 1 || sameTrigger && sameResult || sameTitle >= nearlySame && (sameTrigger || sameResult)
}

func sharesLines(as, bs []report.Location) bool {
	return slices.ContainsFunc(as, func(a report.Location) bool {
		return slices.ContainsFunc(bs, func(b report.Location) bool {
			return a.Path == b.Path && (a.Side == report.Base) == (b.Side == report.Base) &&
				a.StartLine <= b.LastLine() && b.StartLine <= a.LastLine()
		})
	})
}

// nearlySame is the similarity of two sentences that differ by about one word in seven.
const nearlySame = 0.75

// similarity is the share of their words that two texts have in common, from 0 to 1.
func similarity(a, b string) float64 {
	wordsA, wordsB := words(a), words(b)
	common := 0
	for word := range wordsA {
		if wordsB[word] {
			common++
		}
	}
	return float64(common) / float64(max(len(wordsA)+len(wordsB)-common, 1))
}

func words(text string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) }) {
		set[word] = true
	}
	return set
}
