package review

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// In format 1, a fingerprint was a digest of the path and the quoted code. A stored review and a file keep theirs.

func fingerprint1(c report.Candidate) string {
	at := c.Locations[0]
	code := cmp.Or(at.Quote, fmt.Sprint(at.StartLine, at.LastLine()))
	return digest.Bytes("finding\x00" + at.Path + "\x00" + strings.Join(strings.Fields(code), " "))
}

func repeats1(a, b report.Candidate) bool { return fingerprint1(a) == fingerprint1(b) }

// identify1 keeps equal fingerprints apart by their count.
func identify1(findings []*Finding, dismissals Dismissals) {
	seen := map[string]int{}
	for _, f := range findings {
		if f.Fingerprint == "" {
			f.Fingerprint = fingerprint1(f.Candidate)
			if seen[f.Fingerprint]++; seen[f.Fingerprint] > 1 {
				f.Fingerprint = digest.Bytes(fmt.Sprint(f.Fingerprint, seen[f.Fingerprint]))
			}
			f.DismissedReason = dismissals[f.Fingerprint]
		}
	}
}
