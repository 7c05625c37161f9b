package material

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Pin pins a change, under the settings of its base ref, which it returns too.
func (s Sources) Pin(ctx context.Context, selection evidence.Selection) (*evidence.Change, Settings, error) {
	return s.pin(ctx, selection, nil)
}

func (s Sources) pin(ctx context.Context, selection evidence.Selection, onNewFiles func()) (*evidence.Change, Settings, error) {
	commits, err := evidence.ResolveExcluding(ctx, s.DataDir, selection, func(commits *evidence.Range) []string {
		settings, _ := ReadSettings(ctx, commits, commits.SettingsCommit(), "") // Broken ones are dealt with below.
		return settings.Exclude
	})
	if err != nil {
		return nil, Settings{}, err
	}
	commits.OnNewFiles = onNewFiles
	return diffUnderSettings(ctx, commits, commits.SettingsCommit())
}

func (g *gathering) pin(ctx context.Context, request ChangeRequest, forModel bool) error {
	if err := g.setRequirements(request.Requirements); err != nil {
		return err
	}
	change, settings, err := g.from.pin(ctx, request.Selection, g.from.Catalog.Warm)
	if err != nil {
		return err
	}
	g.Guidelines = settings.Guidelines
	if err := g.setAuthorsText(ctx, change, request.Intent); err != nil {
		return err
	}
	if err := request.checkFiles(ctx, change); err != nil {
		return err
	}
	if err := g.bind(ctx, change); err != nil {
		return err
	}
	set, err := g.obey(g.withoutUnusable(ctx, change, settings))
	if err != nil {
		return err
	}
	rules, err := g.matchingRules(request, set.Rules(settings.Rules))
	if err != nil {
		return err
	}
	g.Context = new(change.Context(g.Requirements, rules))
	if from := change.SettingsCommit(); from != change.BaseSHA {
		g.Context.SettingsSHA = from
	}
	g.Caveats = append(g.Caveats, config.FutileGlobs(rules)...)
	g.Caveats = append(g.Caveats, staleBase(ctx, change, request.Selection)...)
	g.Pending, g.Requested, g.RequestedFor = pendingDismissals(ctx, change, settings.dismissals()), request.Dismissed, request.DismissedFindings
	if err := g.takeDismissals(ctx, change, settings); err != nil {
		return err
	}
	earlier, err := g.from.baseline(ctx, request, change)
	if g.NoEarlier = request.Since != "" && earlier == nil; err == nil && earlier != nil {
		g.carryContradictions(earlier, forModel, request.Baseline != nil)
		if earlier.AwaitsModel && !forModel && slices.ContainsFunc(change.Files, evidence.File.Reviewable) {
			g.Terms.Obstacles = append(g.Terms.Obstacles, "a model reviews this request, and has not read all of this commit; run it with a model, or delete the summary to go on without one")
		}
		g.isOfIndex = request.Staged
		err = g.carryFindings(ctx, change, earlier, forModel)
	}
	if err != nil {
		return err
	}
	if err := g.gatherTests(ctx, change, request); err != nil {
		return err
	}
	check := func() error { return g.collectSignals(ctx, change, request, set) }
	if forModel {
		passages, err := g.digestPassages(ctx, change)
		if err != nil {
			return err
		}
		if err := g.carryCoverage(ctx, change, passages, earlier); err != nil {
			return err
		}
		return g.packWhile(ctx, change, check)
	}
	return check()
}

// bind takes from the change what follows from git alone.
func (g *gathering) bind(ctx context.Context, change *evidence.Change) (err error) {
	g.change.Set(change)
	g.Terms.Evidence, g.Handle, g.Files = review.GitVerified, new(change.Handle()), change.Files
	if g.CodeSHA256, err = change.CodeDigest(ctx); err != nil {
		return err
	}
	g.languages, err = languagesOf(ctx, change)
	g.Scripts = maps.Clone(g.languages)
	maps.DeleteFunc(g.Scripts, func(path, name string) bool { return name == language.Of(path) })
	return err
}

// packWhile packs the change while check runs, as the two take about as long.
func (g *gathering) packWhile(ctx context.Context, change *evidence.Change, check func() error) error {
	var checking errgroup.Group
	checking.Go(check)
	plan, err := g.pack(ctx, change, func(read *evidence.Change) []pack.Extra {
		_ = checking.Wait() // Its error is returned below.
		return g.factExtras(read)
	})
	if err = cmp.Or(checking.Wait(), err); err != nil {
		return err
	}
	g.plan.Set(plan)
	g.Context.NeighborSetSHA256, g.Slices = plan.Neighbors.SHA256, len(plan.Slices)
	return nil
}

func (g *gathering) setRequirements(requirements []evidence.Requirement) error {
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
		g.Requirements = append(g.Requirements, evidence.Requirement{Locator: secret.Mask(r.Locator), Text: secret.MaskLog(r.Text)})
	}
	return nil
}

// setAuthorsText keeps the intent, and hides the change's secrets in it and in the requirements.
func (g *gathering) setAuthorsText(ctx context.Context, change *evidence.Change, intent string) error {
	if intent == "" && len(g.Requirements) == 0 {
		return nil
	}
	echoes, err := change.Echoes(ctx)
	g.Intent = pack.KeptIntent(echoes.Mask(intent))
	for i, r := range g.Requirements {
		g.Requirements[i].Text = echoes.Mask(r.Text)
	}
	return err
}

func (g *gathering) matchingRules(request ChangeRequest, rules []report.Rule) ([]report.Rule, error) {
	if request.Rules != "" {
		given, err := config.ReadRuleset(request.file(request.Rules))
		if err != nil {
			return nil, err
		}
		if rules, err = config.MergeRules(rules, given); err != nil {
			return nil, err
		}
	}
	rules = config.MatchingRules(rules, g.languages)
	for i, rule := range rules {
		rules[i].Condition, rules[i].Text, rules[i].Rationale = secret.MaskProse(rule.Condition), secret.MaskProse(rule.Text), secret.MaskProse(rule.Rationale)
	}
	return rules, nil
}

// obey takes over the repository's required profiles, and returns the set that has them.
func (g *gathering) obey(settings Settings) (*catalog.Set, error) {
	set, required, err := g.from.Catalog.For(settings.Profiles)
	if err != nil {
		return nil, err
	}
	g.profiles.Set(set)
	g.settings = settings.Repository
	displaced, err := g.from.Catalog.Displaced(required)
	if err != nil {
		return nil, err
	}
	for _, module := range displaced {
		g.Caveats = append(g.Caveats, fmt.Sprintf("The installed profile %s (sha256 %.12s) did not run: %s requires another of that id.", module.ID, module.SHA256, config.RepositoryFile))
	}
	for _, profile := range required {
		if slices.ContainsFunc(g.reviewablePaths(), profile.Matches) {
			g.Terms.Required = append(g.Terms.Required, profile.ID)
		}
	}
	if settings.caveat != "" {
		g.Caveats = append(g.Caveats, settings.caveat)
	}
	return set, nil
}
