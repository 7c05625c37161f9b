package weaktests

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/sdk/language"
)

// Report is the audit of a commit's tests.
type Report struct {
	Commit string `json:"commit"`
	// Files and Tests count what was audited.
	Files   int    `json:"files"`
	Tests   int    `json:"tests"`
	Signals []Lead `json:"signals"`
	// Unaudited are the test files about which the audit says nothing.
	Unaudited []Unaudited `json:"unaudited"`
}

// Unaudited is a test file that was not looked at.
type Unaudited struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Commit audits the test files at the head of a change whose paths are wanted.
func Commit(ctx context.Context, change *evidence.Change, wanted func(path string) bool) (*Report, error) {
	paths, err := change.HeadPaths(ctx)
	if err != nil {
		return nil, err
	}
	result := &Report{Commit: change.HeadSHA, Signals: []Lead{}, Unaudited: []Unaudited{}}
	// A reason stays here until its file has been audited.
	reasons := map[string]string{}
	for _, path := range paths {
		switch family := language.For(path).Family; {
		case !wanted(path):
		case Covers(path):
			reasons[path] = "excluded or unreadable"
		case language.IsTest(path) && family != "" && habitsOf[family].tests == nil:
			reasons[path] = "no rules for this language"
		}
	}
	var mutex sync.Mutex
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	var sources []*names.File
	_, err = change.Walk(ctx, Covers, func(source *evidence.Source) error {
		f := names.NewFile(source.Path, source.Text)
		if sources = append(sources, f); !wanted(source.Path) {
			return nil // It may still hold a helper.
		}
		group.Go(func() error {
			outline := f.Outline()
			tests, signals := File(source.Path, source.Text, outline)
			mutex.Lock()
			defer mutex.Unlock()
			if reasons[source.Path] = string(outline.Unparsed); outline.Unparsed == "" {
				result.Files, result.Tests, result.Signals = result.Files+1, result.Tests+len(tests), append(result.Signals, signals...)
			}
			return nil
		})
		return nil
	})
	if err = cmp.Or(group.Wait(), err); err != nil {
		return nil, err
	}
	for _, path := range paths {
		if reasons[path] != "" {
			result.Unaudited = append(result.Unaudited, Unaudited{path, reasons[path]})
		}
	}
	result.Signals = FindHelpers(result.Signals, sources).Clear(result.Signals)
	slices.SortStableFunc(result.Signals, func(a, b Lead) int { return cmp.Compare(a.Path, b.Path) })
	return result, nil
}
