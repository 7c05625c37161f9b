package identity

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/sdk/lex"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// mostKin bounds what a site remembers. A line beyond it costs a verdict at worst.
const mostKin = 16

func wordsOf(line string) (words []string) {
	const most = 50
	for _, word := range lex.Words(line) {
		if len(words) < most && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// resembling lists the lines of a declaration that differ from a line, yet share most of the shorter one's words with it, the nearest first.
func (f *File) resembling(line, declaration string, near int) []int {
	own, bare := wordsOf(line), f.Bare(line)
	numbers := lists.Where(f.code, func(number int) bool {
		other := f.lines[number-1]
		if other.scope.id() != declaration {
			return false
		}
		words := wordsOf(other.text)
		shared := lists.Where(own, func(word string) bool { return slices.Contains(words, word) })
		return 2*len(shared) > min(len(own), len(words)) && f.Bare(other.text) != bare
	})
	slices.SortStableFunc(numbers, func(a, b int) int { return max(a-near, near-a) - max(b-near, near-b) })
	return numbers
}

func (f *File) kinName(number int) string { return digest.Bytes(f.Bare(f.lines[number-1].text))[:4] }

func (f *File) kinOf(number int) []string {
	numbers := f.resembling(f.lines[number-1].text, f.lines[number-1].scope.id(), number)
	return slices.Compact(slices.Sorted(slices.Values(lists.Map(numbers[:min(len(numbers), mostKin)], f.kinName))))
}

// EditsOf lists the lines of a site's declaration that resemble its faulty line, and did not stand there before.
func (f *File) EditsOf(earlier report.Location, site Site) []int {
	faulty, _ := site.Faulty(earlier)
	if site.Line == 0 {
		return nil
	}
	return slices.DeleteFunc(f.resembling(faulty, site.Declaration, site.Line), func(number int) bool { return slices.Contains(site.Kin, f.kinName(number)) })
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
