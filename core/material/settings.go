package material

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// misnamedFile is what people call the settings by mistake. To pass over it would be to drop their rules.
const misnamedFile = ".qa-orch.yml"

// touchedSettings names the settings file that the change touches, if it does.
func touchedSettings(change *evidence.Change) string {
	for _, name := range []string{config.RepositoryFile, misnamedFile} {
		if _, touched := change.File(name); touched {
			return name
		}
	}
	return ""
}

// Settings are those of the repository that a review obeys.
type Settings struct {
	config.Repository
	// caveat says why they are not the base's.
	caveat string
}

// ReadSettings reads the settings of a commit. Errors speak of the commit as role.
func ReadSettings(ctx context.Context, commits *evidence.Range, commit, role string) (config.Repository, error) {
	text, err := commits.ReadAt(ctx, commit, config.RepositoryFile)
	if err != nil {
		return config.Repository{}, err
	}
	if text == nil {
		if text, err = commits.ReadAt(ctx, commit, misnamedFile); text != nil {
			err = fault.Errorf("%s%s would not be read; rename it to %s", misnamedFile, role, config.RepositoryFile)
		}
		return config.Repository{}, err
	}
	return config.ParseRepository(config.RepositoryFile+role, text)
}

// staleBase says where the base that was given lags a remote's copy of it that has other settings.
func staleBase(ctx context.Context, change *evidence.Change, selection evidence.Selection) []string {
	if selection.Base == "" || selection.Branch != "" {
		return nil
	}
	repo, err := git.Open(ctx, selection.Repository)
	if err != nil {
		return nil
	}
	for _, ahead := range repo.CopiesAhead(ctx, selection.Base) {
		obeyed, _ := repo.ReadFile(ctx, change.SettingsCommit(), config.RepositoryFile)
		if newer, err := repo.ReadFile(ctx, ahead.Commit, config.RepositoryFile); err == nil && !bytes.Equal(newer, obeyed) {
			return []string{fmt.Sprintf("%s is behind %s, whose %s differs and was not applied. Update it, or give %[2]s as the base.",
				selection.Base, ahead.Name, config.RepositoryFile)}
		}
	}
	return nil
}

func isBroken(err error) bool { return errors.Is(err, fault.ErrBad) && !errors.Is(err, git.ErrMissing) }

// diffUnderSettings compares the commits under the settings of the commit from, which it returns too.
// Where those are broken, only a change that repairs them can be reviewed.
func diffUnderSettings(ctx context.Context, commits *evidence.Range, from string) (*evidence.Change, Settings, error) {
	settings, broken := ReadSettings(ctx, commits, from, fmt.Sprintf(" (at the base, %.12s)", from))
	if broken != nil && !isBroken(broken) {
		return nil, Settings{}, broken
	}
	change, err := commits.Diff(ctx, settings.Exclude)
	if err != nil || broken == nil {
		return change, Settings{Repository: settings}, err
	}
	if touchedSettings(change) == "" {
		return nil, Settings{}, fault.Errorf("%w\nRepair that file first: a change that does so can be reviewed", broken)
	}
	repaired, err := ReadSettings(ctx, commits, commits.HeadSHA, "")
	// A change never excludes, dismisses or excuses anything for itself.
	settings.Rules = slices.DeleteFunc(repaired.Rules, func(rule report.Rule) bool { return rule.Kind != report.Raise })
	return change, Settings{settings, "The base's " + config.RepositoryFile + " is broken, and this change repairs it. " +
		"The repaired file's raise rules were applied, and nothing else of it."}, err
}

// withoutUnusable lets a change be reviewed that drops or mends a required file which cannot be synced, or drops one of two with the same id.
// The rest still apply.
func (g *gathering) withoutUnusable(ctx context.Context, change *evidence.Change, settings Settings) Settings {
	clash := g.from.Catalog.Clash(settings.Profiles) != nil
	kept := slices.DeleteFunc(slices.Clone(settings.Profiles), func(p config.RequiredProfile) bool {
		_, isEdited := change.File(path.Clean(p.Source))
		if !isEdited && touchedSettings(change) == "" {
			return false
		}
		isUnusable := g.from.Catalog.Intact(p.SHA256) == nil && g.unsyncable(ctx, change, change.SettingsCommit(), p, false) != nil
		if head, err := ReadSettings(ctx, change.Commits(), change.HeadSHA, ""); err == nil && !slices.Contains(head.Profiles, p) {
			return clash || isUnusable
		}
		return isUnusable && isEdited && g.unsyncable(ctx, change, change.HeadSHA, p, true) == nil
	})
	if len(kept) < len(settings.Profiles) {
		settings.Profiles = kept
		settings.caveat = "The base requires a module that cannot be used, and this change repairs that. Those that it keeps were applied."
	}
	return settings
}

// unsyncable says what is wrong with a commit's copy of a required file. A module that is not there may be a build's, unless it was removed.
func (g *gathering) unsyncable(ctx context.Context, change *evidence.Change, commit string, module config.RequiredProfile, removed bool) error {
	name := path.Clean(module.Source)
	if catalog.IsURL(module.Source) || !fs.ValidPath(name) {
		return nil
	}
	content, err := change.Commits().ReadAt(ctx, commit, name)
	if err == nil && content == nil && !removed && path.Ext(name) == ".wasm" {
		if project, err := change.Commits().ReadAt(ctx, commit, path.Join(path.Dir(name), "go.mod")); project != nil || err != nil {
			return nil //nolint:nilerr // What cannot be read is not known to be wrong.
		}
	}
	// A snapshot's stand-in does not tell the digest, and Git LFS's pointer holds it.
	_, isStandIn := git.Blob{Text: string(content)}.StandIn()
	file, hasDigest := catalog.File{Name: name, Binary: content}.Pinned(module.SHA256)
	switch isKnown := err == nil && !isStandIn && !bytes.Contains(content, []byte(module.SHA256)); {
	case !isKnown:
	case content == nil:
		return fault.Errorf("There is no such file. Commit it, or remove the entry.")
	case !hasDigest:
		return fault.Errorf("It has another digest. Run `qa-orch profile add %s`, or remove the entry.", name)
	case !file.IsModule(): // A change's own module is never run.
		_, release, err := g.from.Catalog.Try(ctx, file)
		if err != nil {
			return err
		}
		release()
	}
	return nil
}

// checkRequired gives an error signal to a change after which a required file of the repository cannot be synced.
func (g *gathering) checkRequired(ctx context.Context, change *evidence.Change, required []config.RequiredProfile) (signals []report.Signal) {
	for _, module := range required {
		name, at := path.Clean(module.Source), config.RepositoryFile
		i := slices.IndexFunc(change.Files, func(f evidence.File) bool { return f.Path == name || f.Status == report.Renamed && f.OldPath == name })
		if i >= 0 {
			at = change.Files[i].Path
		} else if slices.Contains(g.settings.Profiles, module) {
			continue
		}
		if err := g.unsyncable(ctx, change, change.HeadSHA, module, i >= 0); err != nil {
			signals = append(signals, report.Signal{
				RuleID: "broken-settings", Level: report.Error, Path: at, Side: report.Head,
				Message: fmt.Sprintf("%s requires %s, and once this is merged, nobody can sync it. %s", config.RepositoryFile, name, plaintext.OneLine(err.Error())),
			})
		}
	}
	return signals
}

// profileSettings are the base's. Where those do not fit the profiles, only a change that repairs them can be reviewed.
func (g *gathering) profileSettings(ctx context.Context, change *evidence.Change, set *catalog.Set) (map[string]json.RawMessage, error) {
	check := func(settings map[string]json.RawMessage) error {
		configured, _ := set.Configured(settings, g.settings.Profiles)
		return configured.CheckSettings(settings, g.reviewablePaths(), ExcludedFiles(change)...)
	}
	misfit := check(g.settings.Settings)
	if misfit == nil || touchedSettings(change) == "" {
		return g.settings.Settings, misfit
	}
	repaired, err := ReadSettings(ctx, change.Commits(), change.HeadSHA, "")
	g.Caveats = append(g.Caveats, "The base's settings for its profiles are broken, and this change repairs them. The repaired ones were applied.")
	return repaired.Settings, cmp.Or(err, check(repaired.Settings))
}

// checkSettings gives an error signal to a change that leaves the settings broken, as every review after it would be refused.
func (g *gathering) checkSettings(ctx context.Context, change *evidence.Change, set *catalog.Set) ([]report.Signal, error) {
	name := touchedSettings(change)
	if name == "" {
		return g.checkRequired(ctx, change, g.settings.Profiles), nil
	}
	head, err := ReadSettings(ctx, change.Commits(), change.HeadSHA, "")
	if err == nil && slices.ContainsFunc(config.MatchingRules(head.Rules, g.languages), g.lacksRule) {
		g.Caveats = append(g.Caveats, "The rules that this change adds or edits apply once it is merged. To try them now, run `qa-orch rules scan`.")
	}
	if err == nil && slices.Equal(head.Profiles, g.settings.Profiles) { // The schemas of other modules are not at hand.
		set, _ = set.Configured(head.Settings, head.Profiles)
		err = set.CheckSettings(set.Emptied(g.settings.Settings, head.Settings), nil)
	} else if err == nil {
		err = g.from.Catalog.Clash(head.Profiles)
	}
	if !isBroken(err) {
		return g.checkRequired(ctx, change, head.Profiles), err
	}
	signal := report.Signal{
		RuleID: "broken-settings", Level: report.Error, Path: name, Side: report.Head,
		Message: "Once this is merged, every review is refused. " + plaintext.OneLine(err.Error()),
	}
	if match := regexp.MustCompile(regexp.QuoteMeta(config.RepositoryFile) + `:(\d+):`).FindStringSubmatch(err.Error()); match != nil {
		signal.Line, _ = strconv.Atoi(match[1])
	}
	return []report.Signal{signal}, nil
}

// lacksRule says whether a rule, as it is worded, is not among those in force, whose prose this or another release has masked.
func (g *gathering) lacksRule(rule report.Rule) bool {
	return !slices.ContainsFunc(g.Context.Rules, func(r report.Rule) bool {
		fits := secret.Fits(r.Condition, rule.Condition) && secret.Fits(r.Text, rule.Text) && secret.Fits(r.Rationale, rule.Rationale)
		r.Condition, r.Text, r.Rationale = rule.Condition, rule.Text, rule.Rationale
		return fits && digest.JSON(r) == digest.JSON(rule)
	})
}
