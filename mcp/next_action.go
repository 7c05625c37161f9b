package mcp

import (
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"sync"
	"text/template"
	"time"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/core/session"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/sdk/report"
)

//go:embed next_action.tmpl
var nextActionText string

var nextActionTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"some": workflow.Some[string], "ranges": workflow.Some[report.HunkRange]}).Parse(nextActionText))
})

// nextAction tells a host with no other instructions how to make its next call.
func nextAction(r session.Session, now time.Time) string {
	m := r.Material
	data := struct {
		workflow.State
		RunID                  string
		Advised                routing.Route
		Pinned, Expired, Gated bool
		Signalled              bool
		Slices                 int
		Candidates             []string
		// Earlier counts the earlier findings that are yet to become candidates, and Paths are the unattested.
		Earlier int
		Paths   []string
	}{
		State: r.State, RunID: r.ID, Advised: m.Advice.First(), Slices: m.Slices, Signalled: len(m.ActiveSignals()) > 0,
		Pinned: m.Handle != nil, Expired: r.Expired(now), Gated: r.Closed == routing.LastReviewGroup(r.Groups),
	}
	data.Earlier, data.Paths = len(review.Unrepeated(r.Terms.Carried, review.Ledger(r.Reports))), r.Coverage().Unattested.Paths
	for _, entry := range review.Ledger(r.Reports) {
		data.Candidates = append(data.Candidates, entry.Source.String())
	}
	var text strings.Builder
	if err := nextActionTemplate().Execute(&text, data); err != nil {
		panic(fmt.Sprint("next_action.tmpl: ", err))
	}
	return plaintext.OneLine(text.String())
}

// remedies name the call that mends a fault of the workflow.
var remedies = map[fault.Kind]string{
	workflow.NoSession:     "list_qa_orchestrations shows those that exist",
	workflow.LeaseExpired:  "call renew_qa_orchestration, then repeat this call",
	workflow.StaleRevision: "read it with get_qa_orchestration, then decide again",
	workflow.Unserved:      "read it with read_qa_evidence, following next_cursor, before you attest it",
	workflow.StepLeft:      "complete it with advance_qa_orchestration, or stop there with status partial or blocked and a stop_reason",
	workflow.NoStepLeft:    "call finish_qa_orchestration",
}

func withRemedies(err error) error {
	faults, _ := errors.AsType[fault.List](err)
	for i, f := range faults {
		if remedy := remedies[f.Kind]; remedy != "" {
			faults[i].Message += "; " + remedy
		}
	}
	return err
}
