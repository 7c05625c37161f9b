package testhistory

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/secret"
)

// testSecrets knows the values that a report may repeat without their names: those of the work tree's credential files and of the tests' sources.
type testSecrets struct {
	tree     func() *evidence.WorkTree
	index    func() pathIndex
	failures map[[2]string]secret.Echoes
}

func newTestSecrets(ctx context.Context, root string) *testSecrets {
	tree := sync.OnceValue(func() *evidence.WorkTree { return evidence.ReadWorkTree(ctx, root) })
	return &testSecrets{tree, sync.OnceValue(func() pathIndex { return newPathIndex(tree().Files) }), map[[2]string]secret.Echoes{}}
}

// ofNames goes by the group alone, so that a test has one name whether it passes or fails.
func (s *testSecrets) ofNames(g testreport.Group) secret.Echoes {
	return s.tree().Echoes(s.index().holding(g, ""))
}

var (
	importLines = lazy.Regexp(`(?m)^.*\b(?:import|from|require\w*|using|use)\b.*$`)
	pathWord    = lazy.Regexp(`[\w-]+`)
)

// ofFailure adds the file where a test failed, those that it seems to import, and pytest's fixtures.
func (s *testSecrets) ofFailure(g testreport.Group, failedIn string) secret.Echoes {
	const mostFiles = 100
	own := [2]string{s.index().holding(g, failedIn), s.index().holding(testreport.Group{}, failedIn)}
	if _, isKnown := s.failures[own]; !isKnown {
		files, imports := slices.Clone(own[:]), strings.Join(importLines().FindAllString(s.tree().Text(own[0]), -1), "\n")
		for _, stem := range union([]string{"conftest"}, pathWord().FindAllString(imports, -1)) {
			files = append(files, s.index()[stem]...)
		}
		s.failures[own] = s.tree().Echoes(lists.First(files, mostFiles)...)
	}
	return s.failures[own]
}
