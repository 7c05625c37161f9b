package testhistory

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/core/internal/rerun"
	"github.com/qa-orch/qa-orch/core/page"
)

// finish gives a block its owners and its rerun commands.
func (p *project) finish(ctx context.Context, block *Failures, scope Scope, options BlockOptions) {
	owners := p.owners(ctx)
	for i, test := range block.Tests {
		block.Tests[i].Owners = owners.of(test.Selector)
		if p.repo != nil && test.Selector != nil {
			// Commands start from the folder that the request came from.
			test.Selector.From, test.Selector.File = p.repo.Prefix, strings.TrimPrefix(test.Selector.File, p.repo.Prefix)
		}
	}
	block.Finish(p.files(), scope, options)
}

// Finish writes the rerun commands of a block that came from a Service, and cuts it to the page's size.
// A Client does so itself. For a caller with none, the project may hold no files.
func (block *Failures) Finish(project fs.FS, scope Scope, options BlockOptions) {
	selectors := make([]*Selector, len(block.Tests))
	for i, test := range block.Tests {
		selectors[i], block.Tests[i].Selector = cmp.Or(test.Selector, &Selector{}), nil
	}
	from, _ := strconv.Atoi(options.Cursor) // The service has checked it.
	isPaged, count, notes := scope.PageBytes > 0 && !options.All && !options.Traces, len(selectors), block.Notes
	if isPaged && count > 1 {
		count = max(1, len(page.First(block.Tests, scope.PageBytes)))
	}
	for ; ; count -= 1 + count/8 {
		if count < len(block.Tests) {
			block.Tests, block.NextCursor, block.Truncated = block.Tests[:count], strconv.Itoa(from+count), true
		}
		var tests []rerun.Test
		for _, selector := range selectors[:count] {
			if !selector.Inherited || options.Traces { // Its failed subtests have commands, on this page or an earlier one.
				tests = append(tests, selector.Test)
			}
		}
		commands, note := rerun.Commands(project, options.Runner, tests)
		if block.Commands, block.Notes = append([]string{}, commands...), notes; note != "" {
			block.Notes = append(slices.Clip(notes), note)
		}
		if !isPaged || len(page.Marshal(block)) <= scope.PageBytes {
			return
		}
		if count <= 1 { // Half a command is worse than none.
			block.Commands, block.Notes = []string{}, append(block.Notes, "the rerun command is too long to show; see `qa-orch tests failing --all`")
			return
		}
	}
}
