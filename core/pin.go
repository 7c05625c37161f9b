package core

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Pin pins a change, under the settings of its base commit, which it returns too.
func (s *Service) Pin(ctx context.Context, selection evidence.Selection) (*evidence.Change, config.Repository, error) {
	commits, err := evidence.Resolve(ctx, s.Settings.DataDir, selection)
	if err != nil {
		return nil, config.Repository{}, err
	}
	return diffUnderSettings(ctx, commits)
}

func (m *Material) pin(ctx context.Context, request ChangeRequest, set *catalog.Set, forModel bool) error {
	m.service.Catalog.Warm()
	if err := m.setRequirements(request.Requirements); err != nil {
		return err
	}
	change, settings, err := m.service.Pin(ctx, request.Selection)
	if err != nil {
		return err
	}
	if err := request.checkFiles(ctx, change); err != nil {
		return err
	}
	m.change.Set(change)
	m.Terms.Evidence, m.Handle, m.Files = review.GitVerified, new(change.Handle()), change.Files
	rules, err := m.matchingRules(request, settings.Rules)
	if err != nil {
		return err
	}
	m.Context = new(change.Context(m.Requirements, rules))
	if err := m.obey(settings, set); err != nil {
		return err
	}
	if request.Since != "" {
		if err := m.carryOver(ctx, change, request); err != nil {
			return err
		}
	}
	if m.Tests, err = testhistory.New(m.service.Store, m.service.Settings).ForReview(ctx, request.Repository, change); err != nil {
		return err
	}
	check := func() error { return m.collectSignals(ctx, change, request, set) }
	if forModel {
		return m.packWhile(ctx, change, check)
	}
	return check()
}

// packWhile packs the change while check runs, as the two take about as long.
func (m *Material) packWhile(ctx context.Context, change *evidence.Change, check func() error) error {
	var checking errgroup.Group
	checking.Go(check)
	plan, err := m.pack(ctx, change, func() []pack.Extra {
		_ = checking.Wait() // Its error is returned below.
		return m.factExtras()
	})
	if err = cmp.Or(checking.Wait(), err); err != nil {
		return err
	}
	m.plan.Set(plan)
	m.Context.NeighborSetSHA256, m.Slices = plan.Neighbors.SHA256, len(plan.Slices)
	return nil
}

func (m *Material) setRequirements(requirements []evidence.Requirement) error {
	var faults fault.List
	size, seen := 0, map[string]bool{}
	for i, r := range requirements {
		if seen[r.Locator] {
			faults.Add(fault.Pointer("/change/requirements", i, "locator"), "%.80q names two requirements; give each its own locator", r.Locator)
		}
		if strings.TrimSpace(r.Text) == "" || !utf8.ValidString(r.Text) || strings.ContainsRune(r.Text, 0) {
			faults.Add(fault.Pointer("/change/requirements", i, "text"), "%.80s is empty or not text; state the task in UTF-8", r.Locator)
		}
		size, seen[r.Locator] = size+len(r.Locator)+len(r.Text), true
	}
	if size > MaxRequirementBytes {
		faults.Add("/change/requirements", "hold %d bytes, and the limit is 1 MiB; give only the parts that bear on this change", size)
	}
	if len(faults) > 0 {
		return faults
	}
	for _, r := range requirements {
		m.Requirements = append(m.Requirements, evidence.Requirement{Locator: secret.Mask(r.Locator), Text: secret.Mask(r.Text)})
	}
	return nil
}

func (m *Material) matchingRules(request ChangeRequest, rules []report.Rule) ([]report.Rule, error) {
	if request.Rules != "" {
		given, err := config.ReadRuleset(request.file(request.Rules))
		if err != nil {
			return nil, err
		}
		if rules, err = config.MergeRules(rules, given); err != nil {
			return nil, err
		}
	}
	rules = config.MatchingRules(rules, m.reviewablePaths())
	for i, rule := range rules {
		rules[i].Condition, rules[i].Text, rules[i].Rationale = secret.Mask(rule.Condition), secret.Mask(rule.Text), secret.Mask(rule.Rationale)
	}
	return rules, nil
}

// obey takes over the repository's required profiles and its dismissals.
func (m *Material) obey(settings config.Repository, set *catalog.Set) error {
	required, err := set.Require(settings.Profiles)
	for _, profile := range required {
		if slices.ContainsFunc(m.reviewablePaths(), profile.Matches) {
			m.Terms.Required = append(m.Terms.Required, profile.ID)
		}
	}
	m.Dismissed = dismissals(settings)
	return err
}
