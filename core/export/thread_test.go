package export_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/export"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestAPullRequestsComments(t *testing.T) {
	s := sample(t)
	first := &s.Findings[0]
	first.Fix = []report.Edit{{Path: "billing/refund.go", StartLine: 18, Original: "\tif cents > order.Paid {\n", Text: "\tif order.Refunded+cents > order.Paid {"}}
	first.Proof = &review.Proof{Status: review.Reproduced, Reason: "It fails at the head, and passes at the base."}
	first.Proof.Path, first.Proof.Content = "billing/twice_test.go", "package billing\n"
	first.Proof.Command, first.Proof.Dir, first.Proof.HeadSHA = "go test ./billing", ".", s.Change.HeadSHA
	talk := export.Conversation{Links: map[string]string{}, New: []string{review.ShortID(first.Fingerprint)}, Fixed: s.Resolved}
	var threads strings.Builder
	for n, thread := range export.Threads(s.Review, s.Hunks, func(int) string { return "suggestion" }) {
		fmt.Fprintf(&threads, "\n\n<!-- %+v -->\n%s", *thread.At, thread.Suggesting)
		talk.Links[review.ShortID(thread.Fingerprint)] = fmt.Sprint("https://forge.example/", n)
	}
	testkit.Golden(t, "testdata/golden/pull_request.md", export.Summary(s.Review, talk, 65536)+threads.String()+"\n")
}
