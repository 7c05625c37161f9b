package material

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/sarif"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/validators"
)

// collectSignals runs the profiles' checks and reads the linters' results, of which a review file has recorded some.
func (g *gathering) collectSignals(ctx context.Context, change *evidence.Change, request ChangeRequest, set *catalog.Set, recorded ...report.Signal) error {
	files, err := moduleFiles(ctx, change, g.languages)
	if err != nil {
		return err
	}
	for _, file := range change.Files {
		if file.ElidedBytes > 0 {
			g.Caveats = append(g.Caveats, fmt.Sprintf("%s: %d bytes of very long lines are elided for reviewers. The checks read them.", file.Path, file.ElidedBytes))
		}
	}
	imported, err := g.readLinters(ctx, change, request, files)
	if err != nil {
		return err
	}
	checked, err := g.check(ctx, change, set, files)
	if err != nil {
		return err
	}
	return g.identify(ctx, change, append(recorded, imported...), checked)
}

// check gives the signals that follow from git, the rules and the modules alone.
func (g *gathering) check(ctx context.Context, change *evidence.Change, set *catalog.Set, files []report.File) ([]report.Signal, error) {
	settings, err := g.profileSettings(ctx, change, set)
	if err != nil {
		return nil, err
	}
	configured, idle := set.Configured(settings, g.settings.Profiles)
	for _, profile := range idle {
		if profile.Checks(g.reviewablePaths(), ExcludedFiles(change)) {
			g.Caveats = append(g.Caveats, fmt.Sprintf("The checks of %s did not run: they need settings.%[1]s in %s.", profile.ID, config.RepositoryFile))
		}
	}
	checked, failures := configured.Check(ctx, catalog.Input{Files: files, Excluded: ExcludedFiles(change), Rules: g.Context.Rules, Settings: settings, Source: catalog.SourceOf(change)})
	moved, failed := matchMovedIn(ctx, change, configured, g.Context.Rules, files)
	checked, failures = catalog.InOrder(append(checked, moved...)), append(failures, failed...)
	for _, failure := range failures {
		if _, isModule := errors.AsType[*catalog.ModuleError](failure); !isModule {
			return nil, failure
		}
		g.FailedChecks = append(g.FailedChecks, failure.Error())
	}
	g.Terms.Obstacles = append(g.Terms.Obstacles, g.FailedChecks...)
	broken, err := g.checkSettings(ctx, change, set)
	if err != nil {
		return nil, err
	}
	unseen, err := secretsOffTheDiff(ctx, change)
	if err != nil {
		return nil, err
	}
	withheld, err := change.Screened(ctx)
	return maskMessages(slices.Concat(checked, broken, unseen, slices.Concat(lists.Map(withheld, screenFile)...)), secret.Mask), err
}

// screenFile looks for secrets and conflict markers in a file that no reviewer or module sees.
func screenFile(file report.File) []report.Signal {
	if file.Test = language.IsTest(file.Path); evidence.IsCredential(file.Path) {
		file.Language = sdk.Credential
	}
	return validators.Screen(file)
}

// isKeyStore knows a credential file that has no lines to check, so that any edit may have added a key.
func isKeyStore(file string) bool {
	return slices.Contains([]string{".p12", ".pfx", ".jks", ".keystore"}, strings.ToLower(path.Ext(file)))
}

func addsCredential(f evidence.File) bool {
	return f.Excluded == "credential" && (f.Status == report.Added || f.Status == report.Renamed || f.Status == report.Modified && isKeyStore(f.Path))
}

// ExcludedFiles are the bare names of the changed files that ModuleFiles leaves out.
func ExcludedFiles(change *evidence.Change) (files []report.File) {
	for _, f := range change.Files {
		if !f.Reviewable() && !addsCredential(f) {
			file := report.File{Path: f.Path, OldPath: f.OldPath, Status: f.Status, Language: sdk.Excluded, Test: language.IsTest(f.Path)}
			if f.Excluded == evidence.Credential {
				file.Language = sdk.Credential
			}
			files = append(files, file)
		}
	}
	return files
}

// ModuleFiles are the reviewable files, and the bare names of the credential files that the change adds.
func ModuleFiles(ctx context.Context, change *evidence.Change) ([]report.File, error) {
	languages, err := languagesOf(ctx, change)
	if err != nil {
		return nil, err
	}
	return moduleFiles(ctx, change, languages)
}

func moduleFiles(ctx context.Context, change *evidence.Change, languages map[string]string) (files []report.File, err error) {
	recast, err := recastFiles(ctx, change, languages)
	if err != nil {
		return nil, err
	}
	whole, err := change.ReadMany(ctx, report.Head, recast)
	for _, f := range change.Files {
		file := report.File{Path: f.Path, OldPath: f.OldPath, Status: f.Status, Language: languages[f.Path], Test: language.IsTest(f.Path)}
		if addsCredential(f) {
			file.Language = sdk.Credential
		} else if !f.Reviewable() {
			continue
		}
		file.Hunks = checkHunks(change.HunksOf(f.Path), sync.OnceValue(func() []string {
			source, failure := change.Read(ctx, report.Head, f.Path)
			if failure != nil {
				err = cmp.Or(err, failure)
				return nil
			}
			return strings.Split(strings.TrimSuffix(source.CheckText(), "\n"), "\n")
		}))
		if source := whole[f.Path]; source != nil && source.Text != "" {
			file.Hunks = allAdded(source)
		}
		files = append(files, file)
	}
	return files, err
}

// languagesOf has the language of each reviewable file, by its name or else by its first line.
func languagesOf(ctx context.Context, change *evidence.Change) (map[string]string, error) {
	languages := map[string]string{}
	var unknown []string
	for _, path := range reviewablePaths(change.Files) {
		if languages[path] = language.Of(path); languages[path] == "" && language.For(path).Role != language.Data {
			unknown = append(unknown, path)
		}
	}
	sources, err := change.ReadMany(ctx, report.Head, unknown)
	for path, source := range sources {
		languages[path] = language.ForText(path, source.Text).Name
	}
	return languages, err
}

// recastFiles lists those that a new name or a new first line puts under other checks.
func recastFiles(ctx context.Context, change *evidence.Change, languages map[string]string) (recast []string, err error) {
	var scripts []string
	for _, f := range change.Files {
		if f.Reviewable() && (meetsNewChecks(f) || change.WasExcluded(f)) {
			recast = append(recast, f.Path)
		} else if f.Status == report.Modified && languages[f.Path] != "" && language.Of(f.Path) == "" {
			scripts = append(scripts, f.Path)
		}
	}
	before, err := change.ReadMany(ctx, report.Base, scripts)
	for path, source := range before {
		if language.ForText(path, source.Text).Name != languages[path] {
			recast = append(recast, path)
		}
	}
	return recast, err
}

// meetsNewChecks says whether a rename puts a file under checks that its old name was spared, so that all its text is new to them.
func meetsNewChecks(f evidence.File) bool {
	if f.Status != report.Renamed {
		return false
	}
	return !language.Alike(f.Path, f.OldPath) && language.For(f.Path).Role == language.Checked ||
		language.IsTest(f.OldPath) && !language.IsTest(f.Path) || language.IsWorkflow(f.Path) && !language.IsWorkflow(f.OldPath)
}

func (g *gathering) readLinters(ctx context.Context, change *evidence.Change, request ChangeRequest, files []report.File) ([]report.Signal, error) {
	if len(request.Signals) == 0 {
		return nil, nil
	}
	paths, pathsErr := change.HeadPaths(ctx)
	repo, err := git.Open(ctx, request.Repository)
	if err = cmp.Or(pathsErr, err); err != nil {
		return nil, err
	}
	caller, _ := filepath.EvalSymlinks(request.Folder) // As git gives the work tree. Without it, paths are read from there alone.
	var all []report.Signal
	for _, name := range request.Signals {
		results, err := sarif.Read(request.file(name), sarif.Change{Root: repo.WorkTree, Folder: repo.Prefix, Caller: caller, Paths: paths, Files: files})
		if err != nil {
			return nil, err
		}
		all, g.Caveats = append(all, results.Signals...), append(g.Caveats, results.Warnings...)
		g.FailedChecks = append(g.FailedChecks, results.Unfinished...)
	}
	echoes, err := change.Echoes(ctx)
	return maskMessages(all, echoes.MaskProse), err
}

func maskMessages(signals []report.Signal, mask func(string) string) []report.Signal {
	for i, signal := range signals {
		signals[i].Message = mask(signal.Message)
	}
	return signals
}

// identify gives each signal its fingerprint, and an id that does not depend on other files.
func (g *gathering) identify(ctx context.Context, change *evidence.Change, imported, checked []report.Signal) error {
	var locations []report.Location
	for i, signal := range slices.Concat(imported, checked) {
		g.Signals = append(g.Signals, review.RecordedSignal{Signal: signal, Imported: i < len(imported)})
	}
	slices.SortStableFunc(g.Signals, func(a, b review.RecordedSignal) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	for _, signal := range g.Signals {
		at := report.Location{Path: signal.Path, StartLine: signal.Line, EndLine: signal.EndLine, Side: signal.Side}
		if strings.HasSuffix(signal.Message, " more in this file)") { // Its dismissal must not waive matches that come later.
			at.StartLine = evidence.WholeFile
		}
		locations = append(locations, at)
	}
	sites, err := change.Sites(ctx, locations)
	if err == nil {
		review.Identify(g.Signals, sites, g.Dismissed)
	}
	return err
}
