package material

import (
	"math"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/report"
)

var (
	// switchOff matches a line that keeps those below it from running: a condition, or the start of a comment.
	switchOff = lazy.Regexp(`^\s*(?:(?:if|unless)\b|(#\s*if|\{?/\*|"""|'''|=begin|=pod|<!--|--\[\[|<#))`)
	// closers end such a comment, by the last byte of its mark.
	closers = map[byte]string{'f': "endif", '*': "*/", '"': `"""`, '\'': "'''", 'n': "=end", 'd': "=cut", '-': "-->", '[': "]]", '#': "#>"}
)

// dormant is the run of the base's lines below a removed switchOff.
type dormant struct {
	// closer ends a comment. A condition has none, and ends with its indentation.
	closer string
	depth  int
}

// dormantBelow is nil unless the hunk removes the line as a switchOff, and puts none of its kind in its place.
func dormantBelow(line string, added func() additions) *dormant {
	found := switchOff().FindStringSubmatch(line)
	if found == nil {
		return nil
	}
	run := &dormant{depth: indentOf(line)}
	if mark := found[1]; mark != "" {
		if run.closer = closers[mark[len(mark)-1]]; strings.Contains(line[len(found[0]):], run.closer) {
			return nil
		}
	}
	if depth, isReplaced := added().switches[found[1]]; isReplaced && depth <= run.depth {
		return nil
	}
	return run
}

func (d *dormant) holds(line string) bool {
	if d.closer != "" {
		return !strings.Contains(line, d.closer)
	}
	return indentOf(line) > d.depth || strings.TrimSpace(line) == ""
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// checkHunks gives a file's hunks as the checks get them. A line that the change revives, by taking
// away the comment marks or the condition around it, is an added one there. head gives the new file's lines.
func checkHunks(hunks []evidence.DiffHunk, head func() []string) (all []report.Hunk) {
	var run *dormant
	for i, hunk := range hunks {
		if hunk.Text = hunk.CheckText; run == nil && (hunk.OldCount == 0 || hunk.NewCount == 0) {
			all = append(all, report.Hunk{OldStart: hunk.OldStart, NewStart: hunk.NewStart, Text: hunk.Text})
			continue
		}
		var text strings.Builder
		added := sync.OnceValue(func() additions { return additionsOf(hunk) })
		for line := range hunk.Lines() {
			switch {
			case line.Op == '+':
			case run != nil && !run.holds(line.Text):
				run = nil
			case run != nil && line.Op == ' ':
				text.WriteString("-\n")
				line.Op = '+'
			case run != nil && added().lines[strings.TrimSpace(line.Text)]:
				line.Text = ""
			case run == nil && line.Op == '-':
				run = dormantBelow(line.Text, added)
			}
			text.WriteString(string(line.Op) + line.Text + "\n")
		}
		all = append(all, report.Hunk{OldStart: hunk.OldStart, NewStart: hunk.NewStart, Text: text.String()})
		if run == nil {
			continue
		}
		next := math.MaxInt
		if i+1 < len(hunks) {
			next = hunks[i+1].NewStart
		}
		run = run.pass(&text, head(), max(hunk.NewStart, 1)+hunk.NewCount, next)
		all[i].Text = text.String()
	}
	return all
}

// pass writes the run's part of the lines from first up to next, which no hunk shows. It returns the run if that goes on.
func (d *dormant) pass(text *strings.Builder, lines []string, first, next int) *dormant {
	for number := first; number < next && number <= len(lines); number++ {
		if !d.holds(lines[number-1]) {
			return nil
		}
		text.WriteString("-\n+" + lines[number-1] + "\n")
	}
	return d
}

// additions has a hunk's added lines without their indentation, and the least indentation of each kind of switchOff among them.
type additions struct {
	lines    map[string]bool
	switches map[string]int
}

func additionsOf(hunk evidence.DiffHunk) additions {
	added := additions{map[string]bool{}, map[string]int{}}
	for line := range hunk.Lines() {
		if line.Op != '+' {
			continue
		}
		added.lines[strings.TrimSpace(line.Text)] = true
		if found := switchOff().FindStringSubmatch(line.Text); found != nil {
			if depth, isKnown := added.switches[found[1]]; !isKnown || indentOf(line.Text) < depth {
				added.switches[found[1]] = indentOf(line.Text)
			}
		}
	}
	return added
}
