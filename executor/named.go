package executor

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"sync"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
)

// refsTo lists refs to the candidates' own lines, to what their flip conditions name, and to what they cite.
func refsTo(ctx context.Context, change *evidence.Change, candidates []review.Entry, seen *seen) (refs []string, err error) {
	const margin = 15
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
				if c.Source.Profile != workflow.Earlier { // An earlier review has read that diff, and a push must not cost it again.
					refs = append(refs, "diff:"+l.Path)
				}
				refs = append(refs, source.Record(max(l.StartLine-margin, 1), min(l.LastLine()+margin, len(source.Lines()))).Ref)
			}
		}
		if c.Source.Profile != workflow.Earlier || !seen.Shows(c.Locations[0]) { // Where a push edits a finding's place, that edit decides it.
			named, cited = append(named, refsNamedIn(c.FlipCondition)...), append(cited, c.EvidenceRefs...)
		}
	}
	return slices.Concat(refs, named, cited), nil
}

// codeName matches a ref, or a name that prose would not have: in backticks, called, qualified, in snake_case or in camelCase.
var codeName = sync.OnceValue(func() *regexp.Regexp {
	const name = `[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*`
	return regexp.MustCompile(`\b((?:def|uses):` + name + `|(?:head|base):\S+?:\d+(?:-\d+)?)|` +
		"`(" + name + `)|(` + name + `)\(|\b(\w{2,}(?:(?:\.|::)[A-Za-z_]\w+)+|\w*(?:[A-Za-z\d]_[A-Za-z]|[a-z\d][A-Z])\w*)`)
})

func refsNamedIn(text string) (refs []string) {
	const most = 6
	for _, match := range codeName().FindAllStringSubmatch(text, most) {
		refs = append(refs, cmp.Or(match[1], "def:"+match[2]+match[3]+match[4]))
	}
	return refs
}
