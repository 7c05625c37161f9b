package identity

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/sdk/lex"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// mostKin bounds what a site remembers. A line beyond it costs a verdict at worst.
const mostKin = 16

// aboutItsPlace is how many lines of a declaration may be the one in a line's place, as code above it comes and goes.
const aboutItsPlace = 200

func wordsOf(line string) (words []string) {
	const most = 50
	for _, word := range lex.Words(line) {
		if len(words) < most && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

var anyName = lazy.Regexp(`[\pL_][\pL\pN_]*`)

// shape is a line with its names set aside. Where that leaves only brackets, as of a plain call, the first name is all that tells it.
func (f *File) shape(line string) string {
	shape := f.Bare(anyName().ReplaceAllString(line, "_"))
	if strings.Trim(shape, "_(),") == "" {
		return anyName().FindString(line) + shape
	}
	return shape
}

// resembling lists the lines of a declaration that differ from a line, the nearest first: those that share most of the shorter
// one's words with it, and those about its place that have its shape.
func (f *File) resembling(line, declaration string, near int) (worded, shaped []int) {
	own, bare, shape := wordsOf(line), f.Bare(line), f.shape(line)
	numbers := lists.Where(f.code, func(number int) bool { return f.lines[number-1].scope.id() == declaration })
	slices.SortStableFunc(numbers, func(a, b int) int { return max(a-near, near-a) - max(b-near, near-b) })
	for i, number := range numbers {
		other := f.lines[number-1].text
		words := wordsOf(other)
		if shared := lists.Count(own, func(word string) bool { return slices.Contains(words, word) }); 2*shared > min(len(own), len(words)) {
			worded = append(worded, number)
		} else if i < aboutItsPlace && len(shaped) < mostKin && f.shape(other) == shape {
			shaped = append(shaped, number)
		}
	}
	isEqual := func(number int) bool { return f.Bare(f.lines[number-1].text) == bare }
	return slices.DeleteFunc(worded, isEqual), slices.DeleteFunc(shaped, isEqual)
}

func (f *File) kinName(number int) string { return digest.Bytes(f.Bare(f.lines[number-1].text))[:4] }

func (f *File) kinOf(number int) []string {
	worded, shaped := f.resembling(f.lines[number-1].text, f.lines[number-1].scope.id(), number)
	return slices.Compact(slices.Sorted(slices.Values(lists.Map(append(shaped, worded[:min(len(worded), mostKin)]...), f.kinName))))
}

// EditsOf lists the lines of a site's declaration that resemble its faulty line, and did not stand there before.
func (f *File) EditsOf(earlier report.Location, site Site) []int {
	faulty, _ := site.Faulty(earlier)
	if site.Line == 0 {
		return nil
	}
	worded, shaped := f.resembling(faulty, site.Declaration, site.Line)
	// Half as many as the site remembers, so that a shift of a few lines brings no old one into view.
	return slices.DeleteFunc(append(worded, shaped[:min(len(shaped), mostKin/2)]...), func(number int) bool { return slices.Contains(site.Kin, f.kinName(number)) })
}

// RestOf lists where the other lines of a quote still stand in their declaration, if half of them do. The fault may have been in any of them.
// The file's lines are given as the quote saw them.
func (f *File) RestOf(earlier report.Location, site Site, lines []string) (numbers []int) {
	stands := map[string]bool{}
	for i, line := range strings.Split(earlier.Quote, "\n") {
		if site.Line > 0 && IsCode(strings.TrimSpace(line)) && earlier.QuoteStart()+i != site.Line {
			stands[f.Bare(line)] = false
		}
	}
	keeps, standing := f.keeps(site.Declaration), 0
	for i, line := range lines {
		if isCounted, isQuoted := stands[f.Bare(line)]; isQuoted && keeps(i+1) && !f.lines[i].declares {
			if numbers, stands[f.Bare(line)] = append(numbers, i+1), true; !isCounted {
				standing++
			}
		}
	}
	if 2*standing < len(stands) {
		return nil
	}
	return numbers
}
