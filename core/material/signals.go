package material

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/sarif"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// collectSignals runs the profiles' checks and reads the linters' results.
func (g *gathering) collectSignals(ctx context.Context, change *evidence.Change, request ChangeRequest, set *catalog.Set) error {
	files := moduleFiles(change)
	signals, err := g.readLinters(ctx, change, request, files)
	if err != nil {
		return err
	}
	checked, failures := set.Check(ctx, files, g.Context.Rules, func(path string) (string, error) {
		source, err := change.Read(ctx, report.Head, path)
		if err != nil {
			return "", err
		}
		return source.CheckText(), nil
	})
	for _, failure := range failures {
		if _, isModule := errors.AsType[*catalog.ModuleError](failure); !isModule {
			return failure
		}
		g.FailedChecks = append(g.FailedChecks, failure.Error())
	}
	g.Terms.Obstacles = append(g.Terms.Obstacles, g.FailedChecks...)
	g.identify(change, append(signals, checked...))
	return nil
}

// moduleFiles are the reviewable files, and the bare names of the credential files that the change adds.
func moduleFiles(change *evidence.Change) (files []report.File) {
	for _, f := range change.Files {
		file := report.File{Path: f.Path, OldPath: f.OldPath, Status: f.Status, Language: language.Of(f.Path), Test: language.IsTest(f.Path)}
		if f.Excluded == "credential" && (f.Status == report.Added || f.Status == report.Renamed) {
			file.Language = sdk.Credential
		} else if !f.Reviewable() {
			continue
		}
		for _, hunk := range change.HunksOf(f.Path) {
			file.Hunks = append(file.Hunks, report.Hunk{OldStart: hunk.OldStart, NewStart: hunk.NewStart, Text: hunk.CheckText})
		}
		files = append(files, file)
	}
	return files
}

func (g *gathering) readLinters(ctx context.Context, change *evidence.Change, request ChangeRequest, files []report.File) ([]report.Signal, error) {
	if len(request.Signals) == 0 {
		return nil, nil
	}
	paths, err := change.HeadPaths(ctx)
	if err != nil {
		return nil, err
	}
	repo, err := git.Open(ctx, request.Repository)
	if err != nil {
		return nil, err
	}
	var all []report.Signal
	for _, name := range request.Signals {
		signals, warnings, err := sarif.Read(request.file(name), sarif.Change{Root: repo.WorkTree, Paths: paths, Files: files})
		if err != nil {
			return nil, err
		}
		all, g.Caveats = append(all, signals...), append(g.Caveats, warnings...)
	}
	return all, nil
}

// identify gives each signal its fingerprint, and an id that does not depend on other files.
func (g *gathering) identify(change *evidence.Change, signals []report.Signal) {
	slices.SortStableFunc(signals, func(a, b report.Signal) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	seen := review.Occurrences{}
	var lines map[place]string
	for i, signal := range signals {
		if i == 0 || signal.Path != signals[i-1].Path {
			lines = linesOf(change.HunksOf(signal.Path))
		}
		signal.Message = secret.Mask(signal.Message)
		code := cmp.Or(lines[place{signal.Side == report.Base, signal.Line}], signal.Message)
		fingerprint := seen.Distinguish(review.CodeFingerprint("signal "+signal.RuleID, signal.Path, code))
		g.Signals = append(g.Signals, review.Signal{
			Signal: signal, ID: "S-" + fingerprint[:10], Fingerprint: fingerprint, DismissedReason: g.Dismissed[fingerprint],
		})
	}
}

type place struct {
	base bool
	line int
}

func linesOf(hunks []evidence.Hunk) map[place]string {
	lines := map[place]string{}
	for _, hunk := range hunks {
		for line := range hunk.Lines() {
			if line.Op != '+' {
				lines[place{true, line.Old}] = line.Text
			}
			if line.Op != '-' {
				lines[place{false, line.New}] = line.Text
			}
		}
	}
	return lines
}
