package material

import (
	"cmp"
	"context"
	"fmt"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/coverage"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// gatherTests takes in what the test history and the coverage reports say of the change.
func (g *gathering) gatherTests(ctx context.Context, change *evidence.Change, request ChangeRequest) (err error) {
	before := g.from.LocalAnswers()
	g.Tests, err = g.from.Tests.ForReview(ctx, request.Repository, change)
	if g.from.LocalAnswers() > before {
		g.Caveats = append(g.Caveats, review.ServerGap)
	}
	if err == nil && g.Tests != nil {
		err = maskTests(ctx, change, g.Tests)
	}
	if err != nil || len(request.Coverage) == 0 {
		return err
	}
	result, err := readCoverage(ctx, change, request)
	if err != nil {
		return err
	}
	lines := &review.LineCoverage{Unmeasured: append(result.Unmeasured, result.Stale...)}
	for _, file := range result.Files {
		if lines.Run, lines.Unrun = lines.Run+file.Run, lines.Unrun+len(file.Unrun); len(file.Unrun) > 0 {
			lines.Files = append(lines.Files, review.UnrunFile{ID: digest.Bytes("coverage " + file.Path)[:12], Path: file.Path, Lines: file.Unrun})
		}
	}
	if len(result.Stale) > 0 {
		g.Caveats = append(g.Caveats, fmt.Sprintf("The coverage report has lines that %s lacks, so it is of other code. Measure the code under review.", result.Stale[0]))
	}
	g.Tests = cmp.Or(g.Tests, &review.Tests{Runs: []review.TestRun{}})
	g.Tests.Coverage = lines
	return nil
}

// maskTests hides the change's secrets, which whoever recorded the runs may not have known.
func maskTests(ctx context.Context, change *evidence.Change, tests *review.Tests) error {
	echoes, err := change.Echoes(ctx)
	for i, run := range tests.Runs {
		tests.Runs[i].Problem = echoes.Mask(run.Problem)
	}
	for i, result := range tests.Results {
		tests.Results[i].Name, tests.Results[i].Message = echoes.MaskName(result.Name), echoes.Mask(result.Message)
	}
	return err
}

func readCoverage(ctx context.Context, change *evidence.Change, request ChangeRequest) (coverage.Result, error) {
	paths, pathsErr := change.HeadPaths(ctx)
	repo, err := git.Open(ctx, request.Repository)
	if err = cmp.Or(pathsErr, err); err != nil {
		return coverage.Result{}, err
	}
	measured := coverage.Change{Root: repo.WorkTree, Folder: repo.Prefix, Paths: paths, Added: map[string][]int{}, Read: func(path string) string {
		source, err := change.Read(ctx, report.Head, path)
		if err != nil {
			return ""
		}
		return source.CheckText()
	}}
	for _, file := range change.Files {
		if file.Reviewable() && !language.IsTest(file.Path) {
			measured.Added[file.Path] = addedLines(change.HunksOf(file.Path))
		}
	}
	reports := lists.Map(request.Coverage, request.file)
	return coverage.Read(reports, measured)
}

func addedLines(hunks []evidence.DiffHunk) (added []int) {
	for _, hunk := range hunks {
		for line := range hunk.Lines() {
			if line.Op == '+' {
				added = append(added, line.New)
			}
		}
	}
	return added
}
