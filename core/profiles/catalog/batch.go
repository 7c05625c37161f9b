package catalog

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/glob"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// batchBytes is the most that a request of several files holds. It is large enough to repay an instance's
// start, and small enough to spread a large change over the processors, well within a call's limits.
const batchBytes = 512 << 10

type rule struct {
	report.Rule
	paths glob.Set
}

func compileRules(rules []report.Rule) ([]rule, error) {
	compiled := make([]rule, len(rules))
	for i, r := range rules {
		paths, err := glob.Compile(r.Paths)
		if err != nil {
			return nil, fmt.Errorf("rule %s: %w", r.ID, err)
		}
		compiled[i] = rule{r, paths}
	}
	return compiled, nil
}

// batch is a request that is being filled. Its files all match the same profiles and rules, so no guest needs globs.
type batch struct {
	sdk.Request
	wantsSource bool
	size        int
}

// batches yields requests that between them hold, whole, each file that matches a profile.
func (c *check) batches(files []report.File, withSource bool) iter.Seq2[sdk.Request, error] {
	return func(yield func(sdk.Request, error) bool) {
		var order []*batch
		open := map[string]*batch{}
		for _, file := range files {
			b, key := c.batchFor(file.Path)
			if len(b.Profiles) == 0 {
				continue
			}
			if open[key] == nil {
				open[key], order = b, append(order, b)
			}
			b = open[key]
			var err error
			if (withSource || b.wantsSource) && hasSource(file) {
				file.HeadText, err = c.headText(file.Path)
			}
			file.Hunks = listed(file.Hunks)
			size := sizeOf(file)
			if isFull := b.size > 0 && b.size+size > batchBytes; (isFull || err != nil) && !yield(b.take(), err) {
				return
			}
			b.Files, b.size = append(b.Files, file), b.size+size
		}
		for _, b := range order {
			if !yield(b.take(), nil) {
				return
			}
		}
	}
}

// batchFor returns an empty batch for the file at path, and a key that is equal for files that can share one.
func (c *check) batchFor(path string) (*batch, string) {
	b := &batch{Request: sdk.Request{Op: sdk.OpCheck, Rules: []report.Rule{}}}
	var ruleIDs []string
	for _, profile := range c.profiles {
		if profile.Matches(path) {
			b.Profiles = append(b.Profiles, profile.ID)
			b.wantsSource = b.wantsSource || profile.WantsSource
		}
	}
	for _, r := range c.rules {
		// The built-in module has a use only for patterns, and each further rule can split a batch.
		if (r.Pattern != "" || !c.module.builtIn) && r.paths.Match(path) {
			b.Rules, ruleIDs = append(b.Rules, r.Rule), append(ruleIDs, r.ID)
		}
	}
	return b, strings.Join(slices.Concat(b.Profiles, []string{""}, ruleIDs), "\n")
}

func sizeOf(file report.File) int {
	const overhead = 64
	size := overhead + len(file.Path) + len(file.HeadText)
	for _, hunk := range file.Hunks {
		size += overhead + len(hunk.Text)
	}
	return size
}

func (b *batch) take() sdk.Request {
	request := b.Request
	b.Files, b.size = nil, 0
	return request
}

// hasSource is false for a deleted file, and for one whose text no module may see, which has no hunks.
func hasSource(file report.File) bool { return file.Status != report.Deleted && len(file.Hunks) > 0 }
