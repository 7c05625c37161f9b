package catalog

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/memo"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// recall takes out of c.Files those whose signals an earlier run has kept, and returns a function that keeps the others'.
// Only the built-in module is known to judge each file alone, and only a pinned change can name a file's content.
func (c *check) recall() (keep func()) {
	source, isPinned := c.Source.(gated)
	if !c.module.builtIn || !isPinned {
		return func() {}
	}
	given, places := digest.JSON(c.Rules)+digest.JSON(c.Settings), map[string]memo.Result{}
	c.Files = slices.DeleteFunc(slices.Clone(c.Files), func(file report.File) bool {
		var signals []report.Signal
		inputs, bare := []string{c.module.sha256, given, source.change.Identity(file.Path)}, file
		bare.Hunks = nil
		for _, hunk := range file.Hunks {
			inputs = append(inputs, memo.Input([]int{hunk.OldStart, hunk.NewStart}), hunk.Text)
		}
		place := memo.Of("signals", append(inputs, memo.Input(bare))...)
		found := place.Load(&signals)
		if c.signals = append(c.signals, signals...); !found {
			places[file.Path] = place
		}
		return found
	})
	return func() {
		for ref := range c.answers {
			if !strings.HasPrefix(ref, "parse:") {
				return // Its answer may follow from any file.
			}
		}
		signals := map[string][]report.Signal{}
		for _, signal := range c.signals {
			signals[signal.Path] = append(signals[signal.Path], signal)
		}
		for path, place := range places {
			place.Save(new(signals[path]))
		}
	}
}
