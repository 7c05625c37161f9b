package core

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/core/session"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestReviewsShareTheirProjectWithTestHistory(t *testing.T) {
	s := newService(t)
	local := testkit.NewRepo(t, testkit.Files{"a.py": "a = 1\n"}, testkit.Files{"a.py": "a = 2\n"})
	remote := testkit.NewRepo(t, testkit.Files{"b.py": "b = 1\n"}, testkit.Files{"b.py": "b = 2\n"})
	remote.Git("remote", "add", "origin", "git@example.com:Shop.git")
	linked := filepath.Join(t.TempDir(), "linked")
	local.Git("worktree", "add", "--detach", linked)

	var ids []string
	for _, dir := range []string{local.Dir, remote.Dir, linked, remote.Dir} {
		var request ChangeRequest
		request.Repository, request.Commit = dir, "HEAD"
		ids = append(ids, must(s.Check(t.Context(), request, routing.Route{})))
		var imported testhistory.ImportRequest
		imported.Repository, imported.Paths, imported.Stdin = dir, []string{"-"}, strings.NewReader(`<testsuite><testcase name="a"/></testsuite>`)
		must(testhistory.New(s.Store, s.Settings).Import(t.Context(), imported))
	}
	keys := func() (projects []store.Project, reviews []string) {
		must(0, s.Store.View(t.Context(), func(tx *store.Tx) error {
			projects = slices.Collect(store.Projects(tx))
			reviews = slices.DeleteFunc(slices.Collect(tx.Scan(store.Range{})), func(key string) bool { return !strings.Contains(key, "qar-") })
			return nil
		}))
		return projects, reviews
	}
	if projects, _ := keys(); len(projects) != 3 || !slices.Contains(projects, store.ProjectNamed("example.com/shop")) {
		t.Errorf("got %q, want the two repositories' projects and NoProject", projects)
	}

	cursor := ""
	for _, id := range slices.Backward(ids) {
		list := must(s.Sessions.List(t.Context(), session.Filter{}, cursor, 1))
		if cursor = list.NextCursor; list.Sessions[0].RunID != id || must(s.Sessions.Find(t.Context(), id[:16], "")) != id {
			t.Errorf("got %+v, want %s", list, id)
		}
	}
	must(0, s.Sessions.Delete(t.Context(), ids...))
	if _, left := keys(); len(left) > 0 {
		t.Errorf("deleting left %q", left)
	}
}
