package executor

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const (
	margin    = 15 // Lines shown on each side of a place.
	mostNamed = 6
	// widestCited is the most lines of a cited range that are shown unasked. A wider one is mostly a heading over excerpts.
	widestCited = 150
)

// refsTo lists refs to the candidates' own lines, to what their flip conditions name, and to what they cite.
func refsTo(ctx context.Context, change *evidence.Change, candidates []review.Entry, seen *seen) (refs []string, err error) {
	var named, cited []string
	for _, c := range candidates {
		for _, l := range c.Locations {
			if l.StartLine == 0 {
				refs = append(refs, "diff:"+l.Path)
			} else if !seen.Shows(l) {
				source, err := change.Read(ctx, l.Side, l.Path)
				if err != nil {
					return nil, err
				}
				reach := margin / 2 // An earlier finding comes with its hunk, and a push must not cost its whole diff again.
				if c.Source.Profile != workflow.Earlier {
					refs, reach = append(refs, "diff:"+l.Path), margin
				}
				refs = append(refs, source.Record(max(l.StartLine-reach, 1), min(l.LastLine()+reach, len(source.Lines()))).Ref)
				if l.Side == report.Base { // The base alone would show a removed line as if it were still there.
					refs = append(refs, placeAtHead(change, l))
				}
			}
		}
		if c.Source.Profile != workflow.Earlier || !seen.Shows(c.Locations[0]) { // Where a push edits a finding's place, that edit decides it.
			named = slices.Concat(named, placesNamedIn(ctx, change, c.FlipCondition), refsNamedIn(c.FlipCondition))
			cited = append(cited, c.EvidenceRefs...)
		}
	}
	return slices.Concat(refs, named, slices.DeleteFunc(cited, isWide)), nil
}

func isWide(ref string) bool {
	at, _ := evidence.ParseSourceRef(ref)
	return at.LastLine()-at.StartLine >= widestCited
}

// placeAtHead is a ref to what has become of some lines of the base.
func placeAtHead(change *evidence.Change, l report.Location) string {
	path, line := change.AtHead(l.Path, l.StartLine)
	if file, _ := change.File(path); file.Status == report.Deleted {
		return "diff:" + path
	}
	return around(path, line)
}

func around(path string, line int) string {
	return fmt.Sprintf("head:%s:%d-%d", path, max(line-margin, 1), line+margin)
}

// codeName matches a ref, or a name that prose would not have: in backticks, called, qualified, in snake_case or in camelCase.
var codeName = sync.OnceValue(func() *regexp.Regexp {
	const name = `[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*`
	return regexp.MustCompile(`\b((?:def|uses):` + name + `|(?:head|base):\S+?:\d+(?:-\d+)?)|` +
		"`(" + name + `)|(` + name + `)\(|\b(\w{2,}(?:(?:\.|::)[A-Za-z_]\w+)+|\w*(?:[A-Za-z\d]_[A-Za-z]|[a-z\d][A-Z])\w*)`)
})

func refsNamedIn(text string) (refs []string) {
	for _, match := range codeName().FindAllStringSubmatch(place().ReplaceAllString(text, "$1"), mostNamed) {
		refs = append(refs, cmp.Or(match[1], "def:"+match[2]+match[3]+match[4]))
	}
	return refs
}

// place matches a file and a line as prose gives them: renderer.ts:469, often without the folders.
var place = lazy.Regexp("(^|[\\s(`])([\\w/.-]+\\.[A-Za-z]\\w*):(\\d{1,7})")

// placesNamedIn gives the lines around each place whose file name fits one path alone.
func placesNamedIn(ctx context.Context, change *evidence.Change, text string) (refs []string) {
	for _, match := range place().FindAllStringSubmatch(text, mostNamed) {
		if paths, _ := change.Glob(ctx, "**/"+match[2]); len(paths) == 1 {
			line, _ := strconv.Atoi(match[3])
			refs = append(refs, around(paths[0], line))
		}
	}
	return refs
}
