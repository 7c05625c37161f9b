package material

import (
	"context"

	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/sdk/mask"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// matchBehindMasks runs the rules' patterns on the added text that the modules get masked.
func matchBehindMasks(ctx context.Context, change *evidence.Change, rules []report.Rule) (signals []report.Signal, err error) {
	if len(rules) == 0 {
		return nil, nil
	}
	masked := lists.Where(change.Hunks, func(hunk evidence.DiffHunk) bool { return mask.In(hunk.CheckText) })
	files := lists.GroupBy(masked, func(hunk evidence.DiffHunk) string { return hunk.Path })
	sources, err := change.ReadMany(ctx, report.Head, lists.Map(files, func(hunks []evidence.DiffHunk) string { return hunks[0].Path }))
	for _, hunks := range files {
		if source, added := sources[hunks[0].Path], lists.Set(addedLines(hunks)); source != nil {
			signals = append(signals, lists.Where(catalog.BehindMasks(rules, source), func(s report.Signal) bool { return added[s.Line] })...)
		}
	}
	return signals, err
}
