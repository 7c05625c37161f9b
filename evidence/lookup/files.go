package lookup

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// source shows as many of the lines as fit.
func (a *reading) source(ctx context.Context, side report.Side, target string) error {
	source, asked, err := a.change.Excerpt(ctx, side, target)
	if err != nil {
		return err
	}
	lines := syntax.NewLines(source.Text)
	if lines.Count() == 0 {
		a.title("empty")
		return nil
	}
	span := syntax.Span{Start: asked.StartLine, End: asked.StartLine - 1}
	for span.End < asked.EndLine && lines.Offset(span.End+2)-lines.Offset(span.Start)+6*span.Len() < a.Left {
		span.End++
	}
	for span.Len() > 0 && !a.Source(side, asked.Path, lines, syntax.Spans{span}) {
		span.End -= max(1, span.Len()/20)
	}
	if span.End < asked.EndLine {
		a.Title("", fmt.Sprintf("no room for %s:%s:%d-%d", side, asked.Path, span.End+1, asked.EndLine))
	} else if !strings.HasPrefix(target, asked.Path+":") {
		a.Allow(a.ref)
	}
	return nil
}

func (a *reading) diff(ctx context.Context, path string) error {
	if _, err := a.change.Cite(ctx, a.ref); err != nil {
		return err
	}
	file, _ := a.change.File(path)
	if !file.Reviewable() {
		a.title(string(file.Status), "its text is not shown: "+cmp.Or(file.Excluded, file.Unreadable))
		return nil
	}
	hunks := a.change.HunksOf(path)
	if written := a.Diff(file, hunks); written < len(hunks) {
		a.Title("", "no room for the last "+terminal.Count(len(hunks)-written, "hunk"), fmt.Sprintf("from line %d of head:%s", hunks[written].NewStart, file.Path))
	}
	return nil
}

func (a *reading) search(ctx context.Context, literal string) error {
	matches, err := a.change.Search(ctx, literal)
	if err != nil {
		return err
	}
	var lines []string
	for _, match := range matches.Shown {
		a.found(match.Path, match.Line, match.Line, "", "", match.Text)
		lines = append(lines, fmt.Sprintf("%s:%d: %s", match.Path, match.Line, match.Text))
	}
	a.answer.Total = matches.Total
	notes := []string{fmt.Sprintf("%s in %s searched", terminal.Count(matches.Total, "line"), terminal.Count(matches.Searched, "file"))}
	if unread := matches.Unread; unread.Count() > 0 {
		notes = append(notes, fmt.Sprintf("not searched: %d excluded, %d unreadable, %d missing from this clone", unread.Excluded, unread.Unreadable, unread.Missing))
	}
	if matches.Total > len(lines) {
		notes = append(notes, fmt.Sprintf("only the first %d follow, so search for a longer literal", len(lines)))
	}
	a.title(notes...)
	a.List("matches", lines, a.Left)
	return nil
}

func (a *reading) outline(ctx context.Context, path string) error {
	source, err := a.change.Read(ctx, report.Head, path)
	if err != nil {
		return err
	}
	f := names.NewFile(path, source.Text)
	for _, symbol := range f.Outline().Symbols {
		a.found(path, symbol.Start, symbol.End, symbol.FullName(), string(symbol.Kind), f.Lines().Line(symbol.Line))
	}
	lines := outlineOf(f, syntax.Span{Start: 1, End: f.Lines().Count()})
	note := ""
	if reason := f.Outline().Unparsed; reason != "" {
		note = "some may be missing: " + string(reason)
	}
	a.title(terminal.Count(f.Lines().Count(), "line"), terminal.Count(len(lines), "declaration"), note)
	a.List("declarations, by line", lines, a.Left)
	return nil
}

// outlineOf lists the declarations that begin on some lines, with signatures that have their bodies elsewhere.
func outlineOf(f *names.File, span syntax.Span) (lines []string) {
	symbols := slices.DeleteFunc(slices.Concat(f.Outline().Symbols, f.Outline().Details), func(s syntax.Symbol) bool {
		return s.Line < span.Start || s.Line > span.End || s.Kind == syntax.Field
	})
	slices.SortStableFunc(symbols, func(a, b syntax.Symbol) int { return a.Start - b.Start })
	for _, symbol := range symbols {
		lines = append(lines, fmt.Sprintf("%d-%d %s %s", symbol.Start, symbol.End, symbol.Kind, symbol.FullName()))
	}
	return lines
}

func (a *reading) files(ctx context.Context, glob string) error {
	paths, err := a.change.Glob(ctx, glob)
	if err != nil {
		return err
	}
	for _, path := range paths {
		a.found(path, 0, 0, "", "", "")
	}
	note := ""
	if all, err := a.change.HeadPaths(ctx); err == nil && len(paths) == 0 && len(all) > 0 {
		note = "the nearest are " + plaintext.Clip(strings.Join(fault.Nearest(strings.NewReplacer("*", "", "?", "").Replace(glob), all, 3), ", "), 300)
	}
	a.title(terminal.Count(len(paths), "file"), note)
	a.List("paths", paths, a.Left)
	return nil
}

func (a *reading) log(ctx context.Context, target string) error {
	const messageBytes = 1200
	log, err := a.change.Log(ctx, target)
	switch at := fmt.Sprintf("at the base these are lines %d-%d", log.Lines.StartLine, log.Lines.EndLine); {
	case err != nil:
		return err
	case log.Lines.Path == "":
		a.title("the base has no such lines, so they have no history")
	case log.Shallow:
		a.title(at, "this clone is shallow, so its oldest commit stands for all earlier ones")
	default:
		a.title(at, "newest first")
	}
	for i, commit := range log.Commits {
		if room := a.Left / (len(log.Commits) - i); room > closingBytes/2 {
			a.List(fmt.Sprintf("commit %.12s of %s", commit.ID, commit.Date), strings.Split(plaintext.Clip(commit.Prose(), min(messageBytes, room/2)), "\n"), room)
		}
	}
	return nil
}
