package server_test

import (
	"fmt"
	"html"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/team"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestPagesFollowEachWrite(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	token := s.token("writer")
	ci := s.client(repo, token)
	page := func(path string) string { return s.expect(200, token, "GET "+path, "").body }
	contains(t, page("/"), "token create --role writer", "tests import")
	contains(t, s.expect(200, s.token("viewer"), "GET /", "").body, "Ask whoever runs this server", "!token create", "!tests import")
	ci.send(0, "")
	green := repo.Git("rev-parse", "HEAD")
	contains(t, page("/"), "No default branch is red")
	contains(t, page(shopPage), "@acme/cart", "test_tax")
	red := repo.Commit(testkit.Files{"a": "1"})
	ci.send(0, "test_tax")
	repo.Commit(testkit.Files{"a": "2"})
	ci.send(0, "test_tax")
	ci.send(0, "", "--branch", "topic")
	contains(t, page("/"), "1 of 1 project red")
	contains(t, page(shopPage), ">"+red[:8]+"</a>")
	contains(t, page(shopPage+"/test?name=test_tax"), "git log "+green[:12]+".."+red[:12], "Traceback", "got 41 &lt;b&gt;")
	contains(t, page(shopPage+"/test?name=test_"), "Several tests fit")
	contains(t, page(shopPage+"/runs/"+ci.runs().Runs[0].ID), "Run passed")
	contains(t, page("/reviews"), "None yet")
	for _, path := range []string{"/p/absent", shopPage + "/runs/ffff", shopPage + "?cycle=absent", shopPage + "/test", shopPage + "/reviews/qar-0"} {
		s.expect(404, token, "GET "+path, "")
	}
	s.expect(403, token, "GET /audit", "")
	repo.Commit(testkit.Files{"debug.py": "breakpoint()\n"})
	ci.run(1, "review", "--commit", "HEAD")
	contains(t, page("/reviews"), "No model has given verdicts", "1 signal")
}

func TestThePagesSayOnlyWhatTheDefaultBranchDid(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	token := s.token("writer")
	ci := s.client(repo, token)
	page := func(path string) string { return s.expect(200, token, "GET "+path, "").body }
	s.client(repo, s.token("contributor")).send(0, "test_tax", "--branch", "topic")
	contains(t, page("/"), "No default branch is known to be red", "no run of a default branch")
	ci.send(0, "test_tax", "--branch", "topic")
	contains(t, page("/"), "1 project with results missing", "no run of main")
	ci.send(0, "test_tax", "--environment", "windows")
	ci.send(0, "", "--environment", "linux")
	ci.send(0, "", "--cycle", "e2e")
	contains(t, page("/"), "1 of 1 project red", "e2e")
	contains(t, page(shopPage+"/test?cycle=default&name=test_tax"), "failed on main windows")
	contains(t, page(shopPage+"?cycle=default"), "latest run</a> on windows had 1 failing")
	ci.send(0, "", "--branch", "trunk", "--base-branch", "trunk")
	contains(t, page("/"), "No default branch is red", "no run of trunk")
	ci.send(0, "", "--branch", "main", "--base-branch", "main")
	contains(t, page("/"), "no run of trunk")
}

func TestThePagesAgreeWithTheGate(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	token := s.token("writer")
	ci := s.client(repo, token)
	page := func(path string) string { return s.expect(200, token, "GET "+path, "").body }
	const other = `<testsuite><testcase classname="c" name="test_other"><flakyFailure message="reset">socket.py line 9</flakyFailure></testcase></testsuite>`
	testkit.WriteFile(t, filepath.Join(repo.Dir, "cart.py"), "total = 2\n")
	for range 2 { // With the edit, and with its commit.
		ci.send(0, "test_tax")
		ci.pipe(0, other, "tests", "import", "-")
		link := regexp.MustCompile(`href="([^"]+)"><span class="tag error">failed`).FindStringSubmatch(page("/"))[1]
		contains(t, page(html.UnescapeString(link)), "2 runs of a commit failed", "test_tax")
		repo.Git("commit", "-qam", "Edit", "--allow-empty")
	}
	contains(t, page(shopPage+"/test?name=test_other"), "after a retry", "socket.py line 9")
	repo.Commit(testkit.Files{"a": "1"})
	ci.pipe(0, `<testsuite><testcase classname="c" name="test_other"/></testsuite>`, "tests", "import", "-", "--partial")
	ci.run(3, "tests", "failing")
	contains(t, page(shopPage+"/runs/"+ci.runs().Runs[0].ID), "Run passed", "that of its commit is incomplete", "test_tax")
	contains(t, page("/"), "1 project with results missing")
}

func TestALateRunOfAnOlderCommit(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	token := s.token("writer")
	ci := s.client(repo, token)
	older := repo.Commit(testkit.Files{"a": "1"})
	ci.send(0, "", "--job", "unit")
	whole := ci.runs().Runs[0].ID
	repo.Commit(testkit.Files{"a": "2"})
	ci.send(0, "test_tax", "--job", "unit", "--environment", "windows")
	ci.pipe(0, `<testsuite><testcase name="test_other"/></testsuite>`, "tests", "import", "-", "--job", "lint", "--commit", older, "--branch", "main")
	contains(t, s.expect(200, token, "GET "+shopPage, "").body, "% windows</span>")
	contains(t, ci.run(0, "tests", "history", "test_tax").stdout, "It passed in run "+whole)
}

func TestThePassRateIsNotFullWhileTheBranchIsBroken(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	token := s.token("writer")
	ci := s.client(repo, token)
	shows := func(runs, headline string) {
		t.Helper()
		page := s.expect(200, token, "GET "+shopPage, "").body
		contains(t, page, "the last "+runs+" of main")
		contains(t, page, `Pass rate <span class="muted">`+headline+"</span>")
	}
	ci.send(0, "test_tax", "--job", "unit")
	ci.send(0, "", "--job", "race")
	shows("1 full run", "66.66%")
	for _, flags := range []string{"--partial", "--shard 1/2", "--exit-code 139", "--exit-code 1"} {
		repo.Commit(testkit.Files{"a": flags})
		ci.send(0, "", strings.Fields("--job unit "+flags)...)
		shows("1 full run", "")
	}
	repo.Commit(testkit.Files{"a": "matrix"})
	ci.send(0, "test_tax", "--job", "unit", "--environment", "windows")
	ci.send(0, "", "--job", "unit", "--environment", "linux")
	shows("3 full runs", "66.66% windows")
	repo.Commit(testkit.Files{"a": "windows is late"})
	ci.send(0, "", "--job", "unit", "--environment", "linux")
	shows("3 full runs", "")
}

func TestAnUnpushedCommitHidesNoFailure(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	token := s.token("writer")
	m := s.client(repo, token)
	m.send(0, "test_tax", "--job", "unit")
	repo.Commit(testkit.Files{"a": "1"})
	m.send(0, "")
	contains(t, s.expect(200, token, "GET /", "").body, "1 of 1 project red")
	contains(t, s.expect(200, token, "GET "+shopPage, "").body, "the last 1 full run of main")
	contains(t, s.expect(200, token, "GET "+shopPage+"/test?name=test_tax", "").body, "failed on main")
	m.run(0, "tests", "failing", "--branch", "main")
	repo.Git("reset", "-q", "--hard", "HEAD~")
	m.run(1, "tests", "failing", "--branch", "main")
}

func TestJenkinsIsCIOutsideAStage(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	token := s.token("writer")
	newMachine(t, repo.Dir, "QA_ORCHESTRATOR_SERVER="+s.url, "QA_ORCHESTRATOR_TOKEN="+token, "JENKINS_URL=x", "BUILD_TAG=shop-1").send(0, "test_tax")
	repo.Commit(testkit.Files{"a": "1"})
	s.client(repo, token).send(0, "")
	contains(t, s.expect(200, token, "GET /", "").body, "1 of 1 project red")
}

func TestGrowthIsThatOfTheCountShown(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	token := s.token("writer")
	ci := s.client(repo, token)
	type count struct {
		Flaky  int
		Growth int `json:"flaky_growth"`
	}
	shown := []int{0}
	for i, result := range "PFPFPPPPFP" {
		repo.Commit(testkit.Files{"a": fmt.Sprint(i)})
		ci.send(0, map[rune]string{'F': "test_tax"}[result])
		got := decode[struct{ Projects []struct{ Cycles []count } }](s.expect(200, token, "POST /api/v1/projects/list", "{}").body).Projects[0].Cycles[0]
		shown = append(shown, got.Flaky)
		if got.Growth != got.Flaky-shown[len(shown)/2] {
			t.Errorf("growth %d, after the counts %v", got.Growth, shown)
		}
	}
}

func TestAPruneBlamesNoLaterCommitAndIsAudited(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	token := s.token("admin")
	ci := s.client(repo, token)
	for i, failing := range []string{"", "test_tax", "test_tax"} {
		repo.Commit(testkit.Files{"a": fmt.Sprint(i)})
		ci.send(0, failing)
	}
	for _, want := range []string{"!or earlier", "or earlier"} {
		contains(t, s.expect(200, token, "GET /", "").body, want)
		contains(t, s.expect(200, token, "GET "+shopPage, "").body, want)
		ci.run(0, "tests", "prune", "--keep", "1")
	}
	ci.run(0, "tests", "mark", "--message", "got 41", "--cause", "test_bug")
	contains(t, s.run(0, "serve", "audit").stdout, "test_bug: got _", "runs of each cycle before", "but for the latest 1")
	contains(t, s.expect(200, token, "POST /api/v1/projects/list", "{}").body, shop, "!newest", "!certainty")
}

// A server remembers what it has read, and a prune renumbers the tests.
func TestReplicasAnswerAlikeAfterAPrune(t *testing.T) {
	t.Parallel()
	env := "QA_ORCHESTRATOR_DATA_DIR=" + t.TempDir()
	a, b, repo := serve(t, env), serve(t, env), newShop(t)
	token := a.token("admin")
	writer, reader := a.client(repo, token), b.client(repo, token)
	writer.pipe(0, `<testsuite><testcase classname="c" name="test_gone"/></testsuite>`, "tests", "import", "-")
	repo.Commit(testkit.Files{"a": "1"})
	writer.send(0, "test_refund")
	for range 2 {
		contains(t, reader.run(1, "tests", "failing").stdout, "test_refund", "!test_tax")
		writer.run(0, "tests", "prune", "--keep", "1")
	}
	contains(t, b.expect(200, token, "GET "+shopPage, "").body, "1 on all branches")
}

func TestListsSpanProjectsInOrder(t *testing.T) {
	t.Parallel()
	s := serve(t)
	token, want := s.token("admin"), []string{}
	for i := range 30 {
		s.expect(200, token, "POST /api/v1/checkpoints/put", fmt.Sprintf(`{"project": "p%d", "key": "k%d", "answer": "a"}`, i*i%7, i))
		want = slices.Insert(want, 0, fmt.Sprint("k", i))
	}
	var got []string
	for log, more := (team.Audit{}), true; more; more = log.NextCursor != "" {
		log = decode[team.Audit](s.expect(200, token, "POST /api/v1/audit/list", `{"limit": 4, "cursor": "`+log.NextCursor+`"}`).body)
		for _, event := range log.Events {
			got = append(got, event.Subject)
		}
	}
	if len(got) != len(want)+1 || !slices.Equal(got[:len(want)], want) { // The token was made first.
		t.Errorf("got %q", got)
	}
}
