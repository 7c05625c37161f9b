package material

import (
	"math"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/report"
)

var (
	condition = lazy.Regexp(`^(?:\} *)?(?:if|unless|else|elif|elsif|case|when)\b([ (]*(?i:false|0)\b[ ){:]*$)?`)
	// comments has the marks that open and close a comment of several lines, or a string that serves as one.
	comments = [][2]string{{"/*", "*/"}, {`"""`, `"""`}, {"'''", "'''"}, {"=begin", "=end"}, {"<!--", "-->"}, {"--[[", "]]"}, {"#if", "#endif"}}
)

// cover follows one side of a file, and knows what keeps its next line from running.
type cover struct {
	// closer ends the comment that is open.
	closer string
	// guards has the indentation of each open condition, twice for one that is never true.
	guards []int
}

// weight is higher the less likely the next line is to run.
func (c *cover) weight() int {
	if c.closer != "" {
		return math.MaxInt
	}
	return len(c.guards)
}

// read returns the weight of what covers a line.
func (c *cover) read(line string) int {
	text := strings.TrimSpace(line)
	if text == "" || c.closer != "" {
		weight := c.weight()
		if strings.Contains(text, c.closer) {
			c.closer = ""
		}
		return weight
	}
	depth := strings.Index(line, text)
	for len(c.guards) > 0 && c.guards[len(c.guards)-1] >= depth && text[0] != ')' && text != "{" {
		c.guards = c.guards[:len(c.guards)-1]
	}
	weight := c.weight()
	c.open(text, depth)
	return weight
}

func (c *cover) open(text string, depth int) {
	if strings.IndexByte("}iuecw", text[0]) >= 0 {
		if found := condition().FindStringSubmatch(text); found != nil {
			c.guards = append(c.guards, slices.Repeat([]int{depth}, 1+min(len(found[1]), 1))...)
		}
	}
	if !strings.ContainsAny(text, `*"'=-#`) {
		return
	}
	for _, marks := range comments {
		before, after, found := strings.Cut(text, marks[0])
		isMark := before == "" || marks[0] == marks[1] || after == "" && strings.ContainsAny(before[len(before)-1:], " {")
		if found && isMark && !strings.Contains(after, marks[1]) {
			c.closer = marks[1]
		}
	}
}

// checkHunks gives a file's hunks as the checks get them. A line that the change revives, by taking
// it out of a comment or a condition, is an added one there. lines gives the new file's.
func checkHunks(hunks []evidence.DiffHunk, lines func() []string) (all []report.Hunk) {
	var base, head cover
	for i, hunk := range hunks {
		if hunk.Text = hunk.CheckText; hunk.OldCount > 0 && hunk.NewCount > 0 {
			next := math.MaxInt
			if i+1 < len(hunks) {
				next = hunks[i+1].NewStart
			}
			hunk.Text = revive(hunk, &base, &head) + reviveBetween(lines, hunk.NewStart+hunk.NewCount, next, &base, &head)
		}
		all = append(all, report.Hunk{OldStart: hunk.OldStart, NewStart: hunk.NewStart, Text: hunk.Text})
	}
	return all
}

// revive blanks the base's copy of each line that the head covers less.
func revive(hunk evidence.DiffHunk, base, head *cover) string {
	var weights [][2]int
	isCovered := false
	added := map[string]int{}
	for line := range hunk.Lines() {
		var was, is int
		if line.Op != '+' {
			was = base.read(line.Text)
		}
		if line.Op != '-' {
			is = head.read(line.Text)
		}
		isCovered = isCovered || was > is
		if weights = append(weights, [2]int{was, is}); line.Op == '+' {
			added[strings.TrimSpace(line.Text)] = is
		}
	}
	if !isCovered {
		return hunk.Text
	}
	var text strings.Builder
	text.Grow(len(hunk.Text))
	for line := range hunk.Lines() {
		was, is := weights[0][0], weights[0][1]
		if weights = weights[1:]; line.Op == ' ' && was > is {
			text.WriteString("-\n")
			line.Op = '+'
		} else if is, isMoved := added[strings.TrimSpace(line.Text)]; line.Op == '-' && isMoved && was > is {
			line.Text = ""
		}
		text.WriteByte(line.Op)
		text.WriteString(line.Text)
		text.WriteByte('\n')
	}
	return text.String()
}

// reviveBetween goes on through the lines from first up to next, which no hunk shows, as long as they are revived.
func reviveBetween(lines func() []string, first, next int, base, head *cover) string {
	var text strings.Builder
	for number := first; number < next; number++ {
		if base.weight() <= head.weight() || number > len(lines()) || base.read(lines()[number-1]) <= head.read(lines()[number-1]) {
			*base, *head = cover{}, cover{}
			break
		}
		text.WriteString("-\n+" + lines()[number-1] + "\n")
	}
	return text.String()
}
