package catalog

import (
	"cmp"
	"context"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/lookup"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Source is the repository behind a change. It is used concurrently.
type Source interface {
	// Texts leaves out the files that are absent or not served.
	Texts(ctx context.Context, side report.Side, paths []string) (map[string]string, error)
	// Unmasked is a file with its secrets, which no module may get. It is empty for one that is not served.
	Unmasked(ctx context.Context, side report.Side, path string) (string, error)
	// Editable is a file at the head, unless it can take no fix.
	Editable(ctx context.Context, path string) (string, error)
	// Lookup answers any ref but a whole file's. Bad input is the module's to deal with.
	Lookup(ctx context.Context, ref string) (sdk.Answer, error)
}

// SourceOf serves a pinned change through its read gate, as a reviewer is served.
func SourceOf(change *evidence.Change) Source { return gated{change, lookup.New(change)} }

type gated struct {
	change  *evidence.Change
	lookups *lookup.Reader
}

func (g gated) Texts(ctx context.Context, side report.Side, paths []string) (map[string]string, error) {
	sources, err := g.change.ReadMany(ctx, side, paths)
	texts := make(map[string]string, len(sources))
	for path, source := range sources {
		texts[path] = source.CheckText()
	}
	return texts, err
}

func (g gated) Unmasked(ctx context.Context, side report.Side, path string) (string, error) {
	sources, err := g.change.ReadMany(ctx, side, []string{path})
	if sources[path] == nil {
		return "", err
	}
	return sources[path].Unmasked(), err
}

func (g gated) Editable(ctx context.Context, path string) (string, error) {
	return g.change.Editable(ctx, path)
}

func (g gated) Lookup(ctx context.Context, ref string) (sdk.Answer, error) {
	found, err := g.lookups.Read(ctx, lookup.Request{Ref: ref})
	if err = cmp.Or(err, found.Refused); err != nil {
		return sdk.Answer{}, err
	}
	answer := sdk.Answer{Text: found.Text(), Total: found.Total}
	for _, f := range found.Found {
		answer.Places = append(answer.Places, sdk.Place{Path: f.Path, Line: f.StartLine, EndLine: f.LastLine(), Name: f.Name, Kind: f.Kind})
	}
	return answer, nil
}

// Texts is a Source of only some files, by side and path.
type Texts map[report.Side]map[string]string

// Texts implements Source.
func (t Texts) Texts(_ context.Context, side report.Side, paths []string) (map[string]string, error) {
	texts := map[string]string{}
	for _, path := range paths {
		if text, found := t[side][path]; found {
			texts[path] = text
		}
	}
	return texts, nil
}

// Unmasked implements Source.
func (t Texts) Unmasked(_ context.Context, side report.Side, path string) (string, error) {
	return t[side][path], nil
}

// Editable implements Source.
func (t Texts) Editable(_ context.Context, path string) (string, error) {
	return t[report.Head][path], nil
}

// Lookup implements Source.
func (Texts) Lookup(context.Context, string) (sdk.Answer, error) {
	return sdk.Answer{}, fault.Errorf("a diff has no repository to look in; make this fixture a folder with base and head")
}
