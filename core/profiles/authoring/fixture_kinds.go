package authoring

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/core/schema"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// checkDiff runs the module's checks on a unified diff.
func checkDiff(ctx context.Context, set *catalog.Set, text []byte) ([]string, error) {
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	patches, _, err := gitdiff.Parse(bytes.NewReader(text))
	if err != nil || len(patches) == 0 {
		return nil, fmt.Errorf("%w; save the output of `git diff` here", cmp.Or(err, errors.New("not a diff")))
	}
	files := make([]report.File, len(patches))
	for i, patch := range patches {
		files[i] = changedFile(patch)
	}
	if !slices.ContainsFunc(set.Profiles(), func(p catalog.Profile) bool {
		return slices.ContainsFunc(files, func(f report.File) bool { return p.Matches(f.Path) })
	}) {
		return nil, errors.New("no file of the diff matches the profile's paths, so nothing was checked")
	}
	signals, errs := set.Check(ctx, files, nil, func(path string) (string, error) {
		return headText(files[slices.IndexFunc(files, func(f report.File) bool { return f.Path == path })]), nil
	})
	var lines []string
	for _, s := range signals {
		side := ""
		if s.Side == report.Base {
			side = " (base)"
		}
		lines = append(lines, fmt.Sprintf("%s:%d%s: %s: %s [%s]", s.Path, s.Line, side, s.Level, s.Message, s.RuleID))
	}
	return lines, errors.Join(errs...)
}

func changedFile(patch *gitdiff.File) report.File {
	path := cmp.Or(patch.NewName, patch.OldName)
	file := report.File{Path: path, Status: report.Modified, Language: language.Of(path), Test: language.IsTest(path)}
	switch {
	case patch.IsNew:
		file.Status = report.Added
	case patch.IsDelete:
		file.Status = report.Deleted
	case patch.IsRename:
		file.Status, file.OldPath = report.Renamed, patch.OldName
	}
	for _, fragment := range patch.TextFragments {
		var body strings.Builder
		for _, line := range fragment.Lines {
			body.WriteString(line.Op.String() + strings.TrimSuffix(line.Line, "\n") + "\n")
		}
		file.Hunks = append(file.Hunks, report.Hunk{OldStart: int(fragment.OldPosition), NewStart: int(fragment.NewPosition), Text: body.String()})
	}
	return file
}

// headText is as much of the new file as its hunks show, with a blank line for each that they do not.
func headText(file report.File) string {
	var text strings.Builder
	written := 0
	for _, hunk := range file.Hunks {
		for line := range sdk.Lines(hunk) {
			if line.Mark != '-' && line.Number > written && line.Number < largestFixture {
				text.WriteString(strings.Repeat("\n", line.Number-written-1) + line.Text + "\n")
				written = line.Number
			}
		}
	}
	return text.String()
}

// validateReport runs a profile's validator on a report, or on the last of a list, after the others.
// The changed files are those that the reports' candidates point at.
func validateReport(ctx context.Context, set *catalog.Set, text []byte) ([]string, error) {
	reports := make([]report.Report, 1)
	var into any = &reports[0]
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) {
		into = &reports
	}
	if err := schema.Decode(text, into); err != nil || len(reports) == 0 {
		return nil, cmp.Or(err, errors.New("the list holds no report"))
	}
	var files []report.File
	for _, r := range reports {
		for _, candidate := range r.Candidates {
			for _, location := range candidate.Locations {
				if !slices.ContainsFunc(files, func(f report.File) bool { return f.Path == location.Path }) {
					files = append(files, report.File{Path: location.Path, Status: report.Modified})
				}
			}
		}
	}
	last := len(reports) - 1
	diagnostics, err := set.Validate(ctx, reports[last].Profile, reports[last], files, reports[:last])
	var lines []string
	for _, d := range diagnostics {
		lines = append(lines, fmt.Sprintf("%s: %s: %s", cmp.Or(d.Pointer, "report"), d.Level, d.Message))
	}
	return lines, err
}
