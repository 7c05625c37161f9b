package material

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/git"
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

// withoutClash lets a change be reviewed that drops one of two required modules with the same id. The rest still apply.
func (g *gathering) withoutClash(ctx context.Context, change *evidence.Change, settings Settings) Settings {
	if touchedSettings(change) == "" || g.from.Catalog.Clash(settings.Profiles) == nil {
		return settings
	}
	if head, err := ReadSettings(ctx, change.Commits(), change.HeadSHA, ""); err == nil {
		settings.Profiles = slices.DeleteFunc(slices.Clone(settings.Profiles), func(p config.RequiredProfile) bool { return !slices.Contains(head.Profiles, p) })
		settings.caveat = "The base requires two modules with one profile id, and this change repairs that. Those that it keeps were applied."
	}
	return settings
}

// checkDigests gives an error signal to a change that edits or deletes a required file of the repository, and leaves its digest behind.
func checkDigests(ctx context.Context, change *evidence.Change, required []config.RequiredProfile) (signals []report.Signal) {
	for _, module := range required {
		name := path.Clean(module.Source)
		i := slices.IndexFunc(change.Files, func(f evidence.File) bool { return f.Path == name || f.Status == report.Renamed && f.OldPath == name })
		if i < 0 {
			continue
		}
		content, err := change.Commits().ReadAt(ctx, change.HeadSHA, name)
		// A snapshot's stand-in does not tell the digest, and Git LFS's pointer holds it.
		_, isStandIn := git.Blob{Text: string(content)}.StandIn()
		if err == nil && !isStandIn && digest.Bytes(content) != module.SHA256 && !bytes.Contains(content, []byte(module.SHA256)) {
			signals = append(signals, report.Signal{
				RuleID: "broken-settings", Level: report.Error, Path: change.Files[i].Path, Side: report.Head,
				Message: fmt.Sprintf("%s requires %s with another digest, so once this is merged, nobody can sync it. "+
					"Run `qa-orch profile add %[2]s`, or remove the entry.", config.RepositoryFile, name),
			})
		}
	}
	return signals
}

// profileSettings are the base's. Where those do not fit the profiles, only a change that repairs them can be reviewed.
func (g *gathering) profileSettings(ctx context.Context, change *evidence.Change, set *catalog.Set) (map[string]json.RawMessage, error) {
	misfit := set.CheckSettings(g.settings.Settings, g.reviewablePaths())
	if misfit == nil || touchedSettings(change) == "" {
		return g.settings.Settings, misfit
	}
	repaired, err := ReadSettings(ctx, change.Commits(), change.HeadSHA, "")
	g.Caveats = append(g.Caveats, "The base's settings for its profiles are broken, and this change repairs them. The repaired ones were applied.")
	return repaired.Settings, cmp.Or(err, set.CheckSettings(repaired.Settings, g.reviewablePaths()))
}

// checkSettings gives an error signal to a change that leaves the settings broken, as every review after it would be refused.
func (g *gathering) checkSettings(ctx context.Context, change *evidence.Change, set *catalog.Set) ([]report.Signal, error) {
	name := touchedSettings(change)
	if name == "" {
		return checkDigests(ctx, change, g.settings.Profiles), nil
	}
	head, err := ReadSettings(ctx, change.Commits(), change.HeadSHA, "")
	if err == nil && slices.ContainsFunc(config.MatchingRules(head.Rules, g.languages), g.lacksRule) {
		g.Caveats = append(g.Caveats, "The rules that this change adds or edits apply once it is merged. To try them now, run `qa-orch rules scan`.")
	}
	if err == nil && slices.Equal(head.Profiles, g.settings.Profiles) { // The schemas of other modules are not at hand.
		err = set.CheckSettings(set.Emptied(g.settings.Settings, head.Settings), nil)
	} else if err == nil {
		err = g.from.Catalog.Clash(head.Profiles)
	}
	if !isBroken(err) {
		return checkDigests(ctx, change, head.Profiles), err
	}
	signal := report.Signal{
		RuleID: "broken-settings", Level: report.Error, Path: name, Side: report.Head,
		Message: "Once this is merged, every review is refused. " + strings.Join(strings.Fields(err.Error()), " "),
	}
	if match := regexp.MustCompile(regexp.QuoteMeta(config.RepositoryFile) + `:(\d+):`).FindStringSubmatch(err.Error()); match != nil {
		signal.Line, _ = strconv.Atoi(match[1])
	}
	return []report.Signal{signal}, nil
}

// lacksRule says whether a rule, as it is worded, is not among those in force.
func (g *gathering) lacksRule(rule report.Rule) bool {
	return !slices.ContainsFunc(g.Context.Rules, func(inForce report.Rule) bool { return digest.JSON(inForce) == digest.JSON(rule) })
}

// pendingDismissals are those that the change adds to the ones in force.
func pendingDismissals(ctx context.Context, change *evidence.Change, inForce review.Dismissals) review.Dismissals {
	if _, touched := change.File(config.RepositoryFile); !touched {
		return nil
	}
	head, _ := ReadSettings(ctx, change.Commits(), change.HeadSHA, "") // Broken ones get a signal.
	pending := Settings{Repository: head}.dismissals()
	maps.DeleteFunc(pending, func(fingerprint, _ string) bool { return inForce[fingerprint] != "" })
	return pending
}

func (s Settings) dismissals() review.Dismissals {
	dismissals := review.Dismissals{}
	for _, d := range s.Dismissed {
		dismissals.Add(d.Fingerprint, d.Severity, d.Reason)
	}
	return dismissals
}
