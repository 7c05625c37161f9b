package mcp

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/core/session"
	"github.com/qa-orch/qa-orch/core/workflow"
)

func newHost(t *testing.T) host {
	h := host{core.Open(config.Defaults(t.TempDir()))}
	t.Cleanup(func() { _ = h.Close() })
	return h
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestABrokenPolicyChangesNothing(t *testing.T) {
	s := newHost(t)
	id := must(s.start(t.Context(), material.Request{})).RunID
	if err := os.WriteFile(s.Settings.PolicyPath, []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := s.advance(t.Context(), core.AdvanceRequest{RunID: id, Advance: workflow.Advance{Step: workflow.Triage, Route: routing.Route{Bundle: "security"}}})
	if !strings.Contains(fmt.Sprint(err), "model-policy.json") {
		t.Errorf("got %v", err)
	}
	if revision := must(s.list(t.Context(), listRequest{})).Sessions[0].Revision; revision != 0 {
		t.Errorf("the revision is %d", revision)
	}
}

func TestListPagesThroughEverySession(t *testing.T) {
	s := newHost(t)
	var want, got []string
	for range 90 {
		want = append([]string{must(s.start(t.Context(), material.Request{})).RunID}, want...)
	}
	for list := (session.List{}); got == nil || list.NextCursor != ""; {
		list = must(s.list(t.Context(), listRequest{list.NextCursor})).List
		for _, summary := range list.Sessions {
			got = append(got, summary.RunID)
		}
		if size := len(page.Marshal(list)); size > page.MaxBytes {
			t.Errorf("a page has %d bytes", size)
		}
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %d sessions, want %d, newest first", len(got), len(want))
	}
}

func TestAFaultNamesTheToolThatMendsIt(t *testing.T) {
	h, now := newHost(t), time.Now()
	h.Sessions.Now = func() time.Time { return now }
	id := must(h.start(t.Context(), material.Request{})).RunID
	now = now.Add(h.Settings.Lease())
	_, err := h.advance(t.Context(), core.AdvanceRequest{RunID: id, Advance: workflow.Advance{Step: workflow.Triage}})
	if strings.Contains(err.Error(), "_qa_") || !strings.Contains(withRemedies(err).Error(), "; call renew_qa_orchestration") {
		t.Errorf("got %v", err)
	}
}
