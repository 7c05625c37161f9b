package builtin

import (
	"cmp"
	"context"
	"os"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/benchmark"
	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/executor"
)

// Reviewer prepares a benchmark's configuration, so that its mistakes show before any model is paid.
// The file of rules, if any, starts at the current folder.
func (c Choice) Reviewer(s executor.Supervisor, route routing.Route, rules string) (r benchmark.Reviewer, err error) {
	s.NoCache = true
	if s.Executor, err = c.Open(); err != nil {
		return r, err
	}
	profiles, err := s.Service.Catalog.Current()
	if err != nil {
		return r, err
	}
	if err := checkRoute(route, profiles); err != nil {
		return r, err
	}
	// These can change a review's findings or its time. Limits are left out, so that a failure can be retried with more.
	settings := []any{c, route, s.Jobs, s.SliceBytes, profiles.Modules()}
	if rules != "" {
		ruleset, err := config.ReadRuleset(rules)
		if err != nil {
			return r, err
		}
		settings = append(settings, ruleset)
	}
	model := c.Models[executor.PrimaryReview]
	r.Inputs = benchmark.Inputs{Model: model.Name, Reasoning: model.Reasoning, SettingsSHA256: digest.JSON(settings)}
	folder, err := os.Getwd()
	r.Review = func(ctx context.Context, selection evidence.Selection) (*review.Review, error) {
		return s.Review(ctx, executor.Request{Change: core.ChangeRequest{Selection: selection, Rules: rules, Folder: folder}, Route: route})
	}
	return r, err
}

func checkRoute(route routing.Route, profiles *catalog.Set) error {
	var terms workflow.Terms
	for _, profile := range profiles.Profiles() {
		terms.Profiles = append(terms.Profiles, profile.ID)
	}
	if route.Profile == "" { // Each change chooses its own bundle, so any will do here.
		route.Bundle = cmp.Or(route.Bundle, routing.Bundles()[0].Name)
	}
	if faults := terms.CheckRoute(route); len(faults) > 0 {
		return fault.Errorf("%s", faults[0].Message)
	}
	return nil
}
