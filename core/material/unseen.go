package material

import (
	"context"
	"fmt"
	"slices"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/sdk/mask"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// secretsOffTheDiff signals the credentials that no added line shows: in a new file's name, a commit's message, or only the index or the commits in between.
func secretsOffTheDiff(ctx context.Context, change *evidence.Change) (signals []report.Signal, err error) {
	add := func(path, kind, message string) {
		hunk := report.Hunk{NewStart: 1, Text: "+" + mask.Marker(kind) + " \n"}
		for _, signal := range screenFile(report.File{Path: path, Status: report.Added, Hunks: []report.Hunk{hunk}}) {
			signal.Line, signal.Message = 0, message
			signals = append(signals, signal)
		}
	}
	for _, file := range change.Files {
		if kinds := mask.Kinds(file.Path); kinds != nil && (file.Status == report.Added || file.Status == report.Renamed) {
			add(file.Path, kinds[0], "The file's name holds a credential. Revoke it, and rename the file.")
		}
	}
	commits, err := change.OwnCommits(ctx)
	if err != nil {
		return nil, err
	}
	for _, commit := range commits {
		paths := commit.Paths
		if paths == nil { // The message of a merge or an empty commit is told at the repository's top.
			paths = []string{"."}
		}
		if kinds, i := mask.Kinds(commit.Message), slices.IndexFunc(paths, change.Selects()); kinds != nil && i >= 0 {
			add(paths[i], kinds[0], fmt.Sprintf("The message of commit %.12s holds a credential. Revoke it, and reword the commit.", commit.ID))
		}
	}
	staged, err := change.Staged(ctx)
	if err != nil {
		return nil, err
	}
	for _, s := range staged {
		add(s.Path, s.Kind, fmt.Sprintf("A credential (%s) is gone from the working tree but still staged (%.12s), so the next commit would hold it. Stage the file again.", s.Kind, s.Blob))
	}
	buried, err := change.Buried(ctx)
	for _, b := range buried {
		add(b.Path, b.Kind, fmt.Sprintf("A credential (%s) was committed and removed again, so the history still holds it. "+
			"Revoke it, and rewrite the commits that git log --find-object=%.12s lists.", b.Kind, b.Blob))
	}
	return signals, err
}
