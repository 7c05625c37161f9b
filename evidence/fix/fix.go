// Package fix is the one judge of suggested fixes, whether a model, a rule or a module wrote them.
package fix

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// standIn finds what the gate shows in place of a secret or of a very long line, which a fix would write into the file.
var standIn = lazy.Regexp(`\[[mM]asked(:[a-z0-9-]*)?\]|\[elided: \d+ bytes\]`)

// Judge checks fixes against the files that Read gives, and parses each of those once.
type Judge struct {
	Read  func(ctx context.Context, path string) (string, error)
	files map[string]*file
}

// Settle returns a fix as it is recorded: bound to the lines that it replaces, and with the brackets that its parts need.
// The error says why it must be withheld.
func (j *Judge) Settle(ctx context.Context, edits []report.Edit) (settled []report.Edit, err error) {
	var paths []string
	for _, edit := range edits {
		if edit, err = j.bind(ctx, edit); err != nil {
			return nil, err
		}
		if settled = append(settled, edit); !slices.Contains(paths, edit.Path) {
			paths = append(paths, edit.Path)
		}
	}
	for _, path := range paths {
		f := j.files[path]
		fixed, err := report.Apply(path, f.text, settled)
		if err == nil && fixed == f.text {
			err = fmt.Errorf("it leaves %s as it is", path)
		} else if err == nil {
			err = f.accepts(fixed)
		}
		if err != nil {
			return nil, err
		}
	}
	return settled, nil
}

// ErrHidden refuses a fix that would write or replace a marker.
var ErrHidden = errors.New("its lines hold a secret, or text that was not shown")

func (j *Judge) bind(ctx context.Context, edit report.Edit) (report.Edit, error) {
	f := j.files[edit.Path]
	if f == nil {
		text, err := j.Read(ctx, edit.Path)
		if err != nil {
			return edit, err
		}
		if f = newFile(edit.Path, text); j.files == nil {
			j.files = map[string]*file{}
		}
		j.files[edit.Path] = f
	}
	if edit.StartLine < 1 || edit.LastLine() >= len(f.starts) {
		return edit, fmt.Errorf("%s has %d lines", edit.Path, len(f.starts)-1)
	}
	if edit.EndLine != 0 && edit.EndLine < edit.StartLine { // It may mean an insertion, and would overwrite the line.
		return edit, fmt.Errorf("its range %d-%d runs backwards; to insert, replace a line with itself and the new ones", edit.StartLine, edit.EndLine)
	}
	start, end := f.span(edit)
	edit.EndLine, edit.Original = edit.LastLine(), f.text[start:end]
	if standIn().MatchString(edit.Original + secret.Mask(edit.Text)) {
		return edit, ErrHidden
	}
	if strings.HasPrefix(strings.TrimSpace(edit.Text), "```") && !strings.Contains(f.text, "```") && language.Of(edit.Path) != "markdown" {
		return edit, errors.New("its text is in a Markdown fence; give the bare lines")
	}
	if strings.HasSuffix(edit.Text, "\r") { // A model copies the ending of a CRLF line as far as it sees it.
		edit.Text += "\n"
	}
	var err error
	if len(edit.Parts) > 0 {
		edit.Text, err = f.bracketed(edit)
	}
	edit.Parts = nil
	return edit, err
}
