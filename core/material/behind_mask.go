package material

import (
	"context"
	"slices"

	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// maskedAdditions visits each file in which the change adds lines with a secret, and gives their numbers.
func maskedAdditions(ctx context.Context, change *evidence.Change, visit func(*evidence.Source, map[int]bool)) error {
	var paths []string
	added := map[string]map[int]bool{}
	for _, hunk := range change.Hunks {
		if !secret.IsMasked(hunk.CheckText) {
			continue
		}
		if added[hunk.Path] == nil {
			paths, added[hunk.Path] = append(paths, hunk.Path), map[int]bool{}
		}
		for line := range hunk.Lines() {
			added[hunk.Path][line.New] = line.Op == '+'
		}
	}
	sources, err := change.ReadMany(ctx, report.Head, paths)
	for _, path := range paths {
		if source := sources[path]; source != nil {
			visit(source, added[path])
		}
	}
	return err
}

// matchBehindMasks runs the rules' patterns on the added text that the modules get masked.
func matchBehindMasks(ctx context.Context, change *evidence.Change, rules []report.Rule) (signals []report.Signal, err error) {
	if len(rules) == 0 {
		return nil, nil
	}
	err = maskedAdditions(ctx, change, func(source *evidence.Source, added map[int]bool) {
		signals = append(signals, slices.DeleteFunc(catalog.BehindMasks(rules, source), func(s report.Signal) bool { return !added[s.Line] })...)
	})
	return signals, err
}

// maskEchoes hides the change's secrets in a linter's messages.
func maskEchoes(ctx context.Context, change *evidence.Change, signals []report.Signal) error {
	echoes, err := change.Echoes(ctx)
	for i, s := range signals {
		signals[i].Message = echoes.Mask(s.Message)
	}
	return err
}
