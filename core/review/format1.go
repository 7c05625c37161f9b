package review

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// In format 1, a fingerprint was a digest of the path and the quoted code. A stored review and a file keep theirs.

func digest1(kind, path, code string) string {
	return digest.Bytes(kind + "\x00" + path + "\x00" + strings.Join(strings.Fields(code), " "))
}

func fingerprint1(c report.Candidate) string {
	at := c.Locations[0]
	return digest1("finding", at.Path, cmp.Or(at.Quote, fmt.Sprint(at.StartLine, at.LastLine())))
}

func repeats1(a, b report.Candidate) bool { return fingerprint1(a) == fingerprint1(b) }

// occurrences keeps equal fingerprints apart.
type occurrences map[string]int

func (o occurrences) distinguish(fingerprint string) string {
	if o[fingerprint]++; o[fingerprint] == 1 {
		return fingerprint
	}
	return digest.Bytes(fmt.Sprint(fingerprint, o[fingerprint]))
}

func identify1(findings []*Finding, dismissals Dismissals) {
	seen := occurrences{}
	for _, f := range findings {
		if f.Fingerprint == "" {
			f.Fingerprint = seen.distinguish(fingerprint1(f.Candidate))
			f.DismissedReason = dismissals[f.Fingerprint]
		}
	}
}

// IdentifyFormat1 is Identify for a review of format 1.
func IdentifyFormat1(signals []RecordedSignal, change *evidence.Change, dismissals Dismissals) {
	seen := occurrences{}
	for i, signal := range signals {
		code := ""
		for _, hunk := range change.HunksOf(signal.Path) {
			for line := range hunk.Lines() {
				if signal.Line > 0 && (signal.Side == report.Base && line.Old == signal.Line || signal.Side != report.Base && line.New == signal.Line) {
					code = line.Text
				}
			}
		}
		fingerprint := seen.distinguish(digest1("signal "+signal.RuleID, signal.Path, cmp.Or(code, signal.Message)))
		signals[i].ID, signals[i].Fingerprint, signals[i].DismissedReason = "S-"+fingerprint[:10], fingerprint, dismissals[fingerprint]
	}
}
