// Package identity tells a line of code again after its file has been edited. It is pure, and reads only the text that it is given.
package identity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// shortQuote is the most lines of code in a quote of which each could be the one that is meant.
const shortQuote = 3

// Site says where a location's code stands, in terms that outlast edits elsewhere. It holds no text.
type Site struct {
	// Declaration is a digest of the names of the declarations around Line.
	Declaration string `json:"declaration,omitempty"`
	// Line is the faulty one: of the quoted lines, the first with code that the change touched.
	Line int `json:"line,omitempty"`
	// Keys identify Line and, after it, the other lines of a short quote. Each is a digest of
	// the path, the declaration, the unmasked line and its place among equal lines there.
	Keys []string `json:"keys,omitempty"`
	// Lookalikes is set where other lines of the file have Line's code. It has digests of what surrounds Line, and then the nearest of them.
	Lookalikes []string `json:"lookalikes,omitempty"`
	// Copies has a digest of the path for each time that the change adds Line's code to another file.
	Copies []string `json:"copies,omitempty"`
	// Kin has digests of the nearest lines that resemble Line, none of which is then taken for an edit of it.
	Kin []string `json:"kin,omitempty"`
}

// Faulty returns the faulty line of a location that has this site, and how many lines of the quote come before it.
func (s Site) Faulty(at report.Location) (line string, offset int) {
	lines := strings.Split(at.Quote, "\n")
	offset = min(max(s.Line-at.QuoteStart(), 0), len(lines)-1)
	return lines[offset], offset
}

// Site is that of a location in the file, given the lines that the change touched. Where there is no such line, it is zero.
func (f *File) Site(location report.Location, changed map[int]bool) Site {
	var lines []int
	for i := range strings.Count(location.Quote, "\n") + 1 {
		if number := location.QuoteStart() + i; number > 0 && number <= len(f.lines) {
			lines = append(lines, number)
		}
	}
	if len(lines) == 0 {
		return Site{}
	}
	slices.SortStableFunc(lines, func(a, b int) int { return f.weight(b, changed[b]) - f.weight(a, changed[a]) })
	others := slices.DeleteFunc(lines[1:], func(number int) bool { return !IsCode(f.lines[number-1].text) })
	if len(others) >= shortQuote {
		others = nil
	}
	site := Site{Declaration: f.lines[lines[0]-1].scope.id(), Line: lines[0], Lookalikes: f.describe(lines[0])}
	last := 0
	if location.Quote == "" { // A check's match is faulty as a whole.
		last = location.EndLine
	} else {
		site.Kin = f.kinOf(site.Line)
	}
	for _, number := range append([]int{site.Line}, others...) {
		line := f.lines[number-1]
		site.Keys = append(site.Keys, digest.JSON([]string{
			string(cmp.Or(location.Side, report.Head)), location.Path, f.exactID(line.scope), f.textFrom(number, last), fmt.Sprint(line.twin, f.twins[line.inScope]),
		}))
	}
	return site
}

// weight ranks the lines of a quote by how likely each is the one that is meant.
func (f *scopedFile) weight(number int, changed bool) (weight int) {
	line := f.lines[number-1]
	for _, likelier := range []bool{IsCode(line.text), changed, !line.declares} {
		if weight *= 2; likelier {
			weight++
		}
	}
	return weight
}

var base64Run = lazy.Regexp(`[A-Za-z0-9+/]{24}`)

// textFrom is a line, with any that follow it up to last, without their layout.
// The first lines of a key are the same for many keys, so they take in the rest.
func (f *scopedFile) textFrom(number, last int) string {
	const longest, headerLines = 200, 5
	text := f.lines[number-1].text
	begins := func(l scopedLine) bool { return strings.Contains(l.text, "-----BEGIN") }
	opensKey := begins(f.lines[number-1]) || slices.ContainsFunc(f.lines[max(0, number-headerLines):number], begins) && base64Run().MatchString(text)
	for next := number + 1; next <= min(number+longest, len(f.lines)); next++ {
		if next > last && (!opensKey || strings.Contains(text, "-----END")) {
			break
		}
		text += f.lines[next-1].text
	}
	return digest.Bytes(strings.Join(strings.Fields(text), " "))
}

// Holds returns the test for a line that may be an earlier site's own: it is in that declaration, and is no equal line that stood there already.
func (f *File) Holds(site Site) func(number int) bool {
	keeps, stoodBeside := f.keeps(site.Declaration), f.stoodBeside(site)
	return func(number int) bool { return keeps(number) && !stoodBeside(number) }
}

// MovedTo lists the lines that have a site's faulty code and did not stand there before, as when it is extracted into a new function.
// A line with more lookalikes than the site remembers is too common to follow.
func (f *File) MovedTo(earlier report.Location, site Site, lines []string) (numbers []int) {
	faulty, _ := site.Faulty(earlier)
	if site.Line == 0 || !IsCode(faulty) || len(site.Lookalikes) > lookalikesEachWay {
		return nil
	}
	stoodBeside, bare := f.stoodBeside(site), f.Bare(faulty)
	for i, line := range lines {
		if f.Bare(line) == bare && !stoodBeside(i+1) {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}
