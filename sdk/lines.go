package sdk

import (
	"iter"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/report"
)

// Line is one line of a hunk.
type Line struct {
	// Mark is '+' for an added line, '-' for a removed one and ' ' for context.
	Mark byte
	// Number counts from 1: in the old file for a removed line, and otherwise in the new one.
	Number int
	// Text has no mark and no line ending.
	Text string
	// path is known to Added and Removed, which are given the file.
	path string
}

// Signal makes a signal on this line.
func (l Line) Signal(ruleID string, level report.Level, message string) report.Signal {
	side := report.Head
	if l.Mark == '-' {
		side = report.Base
	}
	return report.Signal{RuleID: ruleID, Level: level, Path: l.path, Line: l.Number, Side: side, Message: message}
}

// Lines yields a hunk's lines in order.
func Lines(hunk report.Hunk) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		oldNumber, newNumber := hunk.OldStart, hunk.NewStart
		for text := range strings.Lines(hunk.Text) {
			line := Line{Mark: text[0], Number: newNumber, Text: strings.TrimSuffix(strings.TrimSuffix(text[1:], "\n"), "\r")}
			switch line.Mark {
			case '\\': // No newline at end of file.
				continue
			case '+':
				newNumber++
			case '-':
				line.Number = oldNumber
				oldNumber++
			default:
				line.Mark = ' '
				oldNumber++
				newNumber++
			}
			if !yield(line) {
				return
			}
		}
	}
}

// Added yields the lines that the change adds to a file.
func Added(file report.File) iter.Seq[Line] { return marked(file, '+') }

// Removed yields the lines that the change removes from a file.
func Removed(file report.File) iter.Seq[Line] { return marked(file, '-') }

func marked(file report.File, mark byte) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for _, hunk := range file.Hunks {
			for line := range Lines(hunk) {
				if line.path = file.Path; line.Mark == mark && !yield(line) {
					return
				}
			}
		}
	}
}

// NewFile is a change that adds a file with this text, for unit tests.
func NewFile(path, text string) report.File {
	var body strings.Builder
	for line := range strings.Lines(text) {
		body.WriteString("+" + line)
	}
	return report.File{Path: path, Status: report.Added, HeadText: text, Hunks: []report.Hunk{{NewStart: 1, Text: body.String()}}}
}

// Edited says whether the change adds or removes lines in a file that remains.
func Edited(file report.File) bool { return file.Status != report.Deleted && len(file.Hunks) > 0 }
