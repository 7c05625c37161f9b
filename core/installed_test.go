package core

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
	"github.com/qa-orch/qa-orch/wasm/testdata/guests"
)

// elsewhere is the catalog of another process on the service's data folder.
func elsewhere(t *testing.T, s *Service) *catalog.Catalog {
	c := catalog.New(s.Settings)
	t.Cleanup(c.Close)
	return c
}

func TestInstalledProfileJoinsARunningService(t *testing.T) {
	s := newService(t)
	builtIn := len(must(s.Catalog.Current()).Profiles())
	must(elsewhere(t, s).Install(t.Context(), catalog.File{Binary: guests.Unruly(t, "unruly")}))
	if offered := must(s.Catalog.Current()).Profiles(); len(offered) != builtIn+1 || offered[builtIn].ID != "unruly" {
		t.Fatalf("offered %v", offered)
	}
	change := sinceFirstCommit(testkit.NewRepo(t, nil, testkit.Files{"a.py": "x = 1\n"}))
	start := func(route routing.Route) Advanced {
		id := must(s.Start(t.Context(), material.Request{Change: &change})).ID
		return must(s.Advance(t.Context(), AdvanceRequest{id, workflow.Advance{Step: workflow.Triage, Route: route}}))
	}
	if groups := start(routing.Route{Bundle: "ordinary_mr", Extra: []string{"unruly"}}).Groups; !slices.Contains(groups[1], "unruly") {
		t.Errorf("groups: %v", groups)
	}

	started := start(routing.Route{Profile: "unruly"})
	if _, err := elsewhere(t, s).Remove(t.Context(), "unruly"); err != nil {
		t.Fatal(err)
	}
	must(readAll(t, s, started.ID))
	submit := func(order string) error {
		r := report.Report{Profile: "unruly", Scope: order, ReviewedHunks: started.Coverage().Unattested.Hunks}
		_, err := s.Advance(t.Context(), AdvanceRequest{started.ID, workflow.Advance{
			Step: workflow.PrimaryReview, Reports: []report.Report{r}, Risk: &workflow.RiskSignals{},
		}})
		return err
	}
	err := submit("panic oops")
	wantError(t, err, "module unruly")
	if errors.Is(err, fault.ErrBad) {
		t.Errorf("the report was blamed: %v", err)
	}
	wantError(t, submit(`print {"diagnostics": [{"level": "error", "pointer": "/scope", "message": "say more"}]}`), "/profile_reports/0/scope")
	if err := submit(`print {"diagnostics": []}`); err != nil {
		t.Error(err)
	}
}

func TestFailedCheckMakesAReviewPartial(t *testing.T) {
	s := newService(t)
	must(s.Catalog.Install(t.Context(), catalog.File{Binary: guests.Unruly(t, "unruly")}))
	change := sinceFirstCommit(testkit.NewRepo(t, nil, testkit.Files{"allocate": "x\n"}))
	r := must(s.Sessions.Review(t.Context(), must(s.Check(t.Context(), change, routing.Route{}))))
	if r.Outcome != review.Partial || !strings.Contains(r.StopReason, "module unruly") {
		t.Errorf("got %s: %s", r.Outcome, r.StopReason)
	}
}
