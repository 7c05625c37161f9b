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
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// checkDiff runs the module's checks on a unified diff.
func checkDiff(ctx context.Context, set *catalog.Set, path string) ([]string, error) {
	text, err := plaintext.ReadFile(path, largestFixture)
	if err != nil {
		return nil, err
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	patches, _, err := gitdiff.Parse(bytes.NewReader(text))
	if err != nil || len(patches) == 0 {
		return nil, fmt.Errorf("%w; save the output of `git diff` here", cmp.Or(err, errors.New("not a diff")))
	}
	texts := catalog.Texts{report.Head: {}, report.Base: {}}
	in := catalog.Input{Source: texts}
	for _, patch := range patches {
		if !bytes.Contains(text, []byte("diff --git ")) { // Only that header has the parser drop the prefixes.
			patch.OldName, patch.NewName = strings.TrimPrefix(patch.OldName, "a/"), strings.TrimPrefix(patch.NewName, "b/")
		}
		file := changedFile(patch)
		if in.Files = append(in.Files, file); file.Status != report.Deleted {
			texts[report.Head][file.Path] = sideText(file, '+')
		}
		if file.Status != report.Added {
			texts[report.Base][cmp.Or(file.OldPath, file.Path)] = sideText(file, '-')
		}
	}
	return checkChange(ctx, set, in)
}

func checkChange(ctx context.Context, set *catalog.Set, in catalog.Input) (lines []string, err error) {
	paths := lists.Map(in.Files, func(file report.File) string { return file.Path })
	if !slices.ContainsFunc(set.Profiles(), func(p catalog.Profile) bool { return p.Checks(paths, in.Excluded) }) {
		return nil, errors.New("no file of the diff matches the profile's paths, so nothing was checked")
	}
	if err := set.CheckSettings(in.Settings, paths, in.Excluded...); err != nil {
		return nil, err
	}
	signals, errs := set.Check(ctx, in)
	for _, s := range signals {
		place := fmt.Sprintf("%s:%d", s.Path, s.Line)
		if s.Column+s.EndColumn > 0 {
			place += fmt.Sprintf(":%d-%d:%d", s.Column, max(s.Line, s.EndLine), s.EndColumn)
		} else if s.EndLine > s.Line {
			place += fmt.Sprintf("-%d", s.EndLine)
		}
		if s.Side == report.Base {
			place += " (base)"
		}
		lines = append(lines, fmt.Sprintf("%s: %s: %s [%s]", place, s.Level, s.Message, s.RuleID))
		for _, edit := range s.Fix {
			lines = append(lines, fmt.Sprintf("%s:%d-%d: fix: %q", edit.Path, edit.StartLine, edit.LastLine(), edit.Text))
		}
	}
	for _, err := range errs {
		if failure, isModule := errors.AsType[*catalog.ModuleError](err); isModule && failure.Said != "" {
			lines = append(lines, "error: "+failure.Said)
		} else {
			return lines, err
		}
	}
	return lines, nil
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

// sideText is as much of the new (+) or the old (-) file as its hunks show, with a blank line for each that they do not.
func sideText(file report.File, mark byte) string {
	var text strings.Builder
	written := 0
	for _, hunk := range file.Hunks {
		start := hunk.NewStart
		if mark == '-' {
			start = hunk.OldStart
		}
		gap := max(min(start-1, largestFixture)-written, 0)
		text.WriteString(strings.Repeat("\n", gap))
		written += gap
		for line := range sdk.Lines(hunk) {
			if line.Mark == mark || line.Mark == ' ' {
				text.WriteString(line.Text + "\n")
				written++
			}
		}
	}
	return text.String()
}

// validateReport runs a profile's validator on a report, or on the last of a list, after the others.
// The changed files are those that the reports' candidates point at.
func validateReport(ctx context.Context, set *catalog.Set, path string) ([]string, error) {
	text, err := plaintext.ReadFile(path, largestFixture)
	if err != nil {
		return nil, err
	}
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
