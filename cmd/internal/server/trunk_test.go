package server_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/core/team"
	th "github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestThePagesFollowTheQuarantine(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	token := s.token("writer")
	ci := s.client(repo, token)
	page := func(path string) string { return s.expect(200, token, "GET "+path, "").body }
	standing := func() th.CycleStanding {
		return decode[team.Projects](s.expect(200, token, "POST /api/v1/projects/list", "{}").body).Projects[0].Cycles[0]
	}
	push := func(files testkit.Files, failing string, flags ...string) string {
		commit := repo.Commit(files)
		ci.send(0, failing, append(flags, "--job", "unit")...)
		return commit
	}
	first := push(testkit.Files{"a": "1"}, "test_tax")
	ci.send(0, "test_tax", "--cycle", "nightly", "--job", "unit")
	contains(t, page("/"), "1 of 1 project red")

	push(testkit.Files{".qa-orch.yaml": `quarantine:
  - {tests: test_other, reason: Unused., expires: 2990-01-01}
  - {tests: test_tax, reason: The tax service is down., expires: 2999-01-01}
  - {tests: test_total, reason: Over., expires: 2001-01-01}
`}, "test_tax")
	ci.run(0, "tests", "failing", "--cycle", "default")
	ci.send(0, "test_tax", "--commit", first, "--job", "late")
	noClone := ci
	noClone.dir = t.TempDir()
	noClone.send(0, "", "--project", shop, "--cycle", "report", "--branch", "main", "--commit", repo.Git("rev-parse", "HEAD"), "--job", "report")
	contains(t, page("/"), "No default branch is red", ">quarantined<", "!failing since")
	contains(t, page(shopPage+"?cycle=default"), "fails only quarantined tests", ">quarantined<")
	contains(t, page(shopPage+"/runs/"+standing().ID), "all quarantined", "The tax service is down.")
	contains(t, page(shopPage+"/test?cycle=default&name=test_tax"), "The tax service is down.")
	contains(t, s.expect(200, token, "POST /mcp", `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "failing_tests", "arguments": {"cycle": "default"}}}`,
		"Content-Type", "application/json", "Accept", "application/json, text/event-stream").body, `"gate":"passed"`)
	if got := standing(); got.GateThrough != "2999-01-01" {
		t.Errorf("got %+v", got)
	} else if got.GateThrough = time.Now().AddDate(0, 0, -2).Format(time.DateOnly); got.State() != th.Failed {
		t.Errorf("after its last day, the state is %s", got.State())
	}

	broken := push(testkit.Files{"a": "2"}, "test_tax", "--environment", "linux")
	ci.send(0, "test_tax test_total", "--job", "unit")
	if got := standing(); got.State() != th.Failed || got.Failed != 2 || got.RedSince.Commit != broken {
		t.Errorf("got %+v", got)
	}

	// Neither a laptop's commit nor a contributor excuses a failure of the default branch.
	repo.Commit(testkit.Files{".qa-orch.yaml": "quarantine: [{tests: '*', reason: Mine.}]"})
	ci.send(0, "test_total")
	s.client(repo, s.token("contributor")).send(0, "test_total", "--branch", "topic")
	contains(t, page("/"), "1 of 1 project red")

	push(testkit.Files{".qa-orch.yaml": ""}, "test_tax")
	contains(t, page("/"), "1 of 1 project red", "!>quarantined<")
}

func TestThePagesNameAllThatIsRed(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	token := s.token("writer")
	ci := s.client(repo, token)
	page := func(path string) string { return s.expect(200, token, "GET "+path, "").body }
	ci.send(0, "", "--environment", "linux")
	ci.send(0, "test_tax", "--environment", "win")
	repo.Commit(testkit.Files{".qa-orch.yaml": "quarantine: [{tests: test_refund, reason: Down.}]"})
	ci.send(0, "", "--environment", "linux")
	contains(t, page(shopPage), "main incomplete</small>", "no run is recorded in win")

	for environment, failing := range map[string]string{"linux": "test_tax", "mac": "test_refund", "win": "test_tax test_total"} {
		ci.send(0, failing, "--environment", environment)
	}
	contains(t, page("/"), "1 of 3 on linux", "2 of 3 on win", "!on mac")
	contains(t, page(shopPage), "main failed on linux, win</small>", "when it failed on win, or earlier: no pass before that is on record on win",
		"on linux had 1 failing", "on win had 2 failing")

	ci.send(0, "", "--cycle", "lint")
	ci.send(0, "test_tax", "--cycle", "e2e")
	contains(t, page(shopPage), "<small>main failed in default on linux, win; main failed in e2e</small>")
	contains(t, page(shopPage+"?cycle=lint"), "<small>main passed in lint; main failed in default on linux, win; main failed in e2e</small>")
}

func TestTheServerKnowsOfAFailingTestThatIsLeftOut(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	token := s.token("writer")
	ci := s.client(repo, token)
	repo.Commit(testkit.Files{"tests/test_cart.py": "def test_tax(): pass\n"})
	ci.send(0, "test_tax")
	for _, c := range []struct {
		source, want string
		code         int
	}{{"def test_tax(): return\n", "incomplete", 3}, {"\n", "passed", 0}} {
		repo.Commit(testkit.Files{"tests/test_cart.py": c.source})
		sent := ci.pipe(0, `<testsuite name="unit"><testcase classname="tests.test_cart" file="tests/test_cart.py" name="test_total"/></testsuite>`, "tests", "import", "-", "--json")
		contains(t, sent.stdout, "!unrun", "!unchanged")
		ci.run(c.code, "tests", "failing")
		contains(t, s.expect(200, token, "POST /api/v1/tests/failing", `{"project": "`+shop+`"}`).body, `"gate":"`+c.want, "!unrun")
		contains(t, s.expect(200, token, "GET /", "").body, ">"+c.want+"<")
	}
	if total := ci.runs().Total; total != 3 {
		t.Errorf("got %d runs", total)
	}
}

func TestThePagesTellWhatIsMissingAndCallNoBrokenTestFlaky(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	token := s.token("writer")
	for i := range 3 {
		repo.Commit(testkit.Files{".qa-orch.yaml": "quarantine: [{tests: test_tax, reason: Down.}]", "n": fmt.Sprint(i)})
		s.client(repo, token).send(0, "test_tax", "--shard", "1/2")
	}
	contains(t, s.expect(200, token, "GET /", "").body, ">incomplete<", "1 of 2 shards were imported")
	contains(t, s.expect(200, token, "GET "+shopPage, "").body, "No test is flaky", "Broken tests", "failed last three runs")
}

func TestPullRequestsCrowdOutNothingOfTheDefaultBranch(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	token := s.token("admin")
	ci, job := s.client(repo, token), s.client(repo, s.token("contributor"))
	page := func(path string) string { return s.expect(200, token, "GET "+path, "").body }
	ci.send(0, "test_tax")
	ci.send(0, "")
	repo.Git("checkout", "-qb", "topic")
	repo.Commit(testkit.Files{"a": "1"})
	for i := range th.DefaultWindow {
		job.send(0, "", "--branch", fmt.Sprint("topic", i))
	}
	contains(t, page("/"), "1 flaky", "!fewer than before")
	contains(t, page(shopPage), "passed and failed on same code")
	contains(t, page(shopPage+"/test?name=test_tax"), ">flaky<")
	contains(t, ci.run(0, "tests", "flaky").stdout, "test_tax")
	contains(t, ci.run(0, "tests", "flaky", "--window", "20").stdout, "!test_tax")
	job.send(0, "test_tax")
	contains(t, job.run(1, "tests", "failing", "--json").stdout, `"flaky": true`)

	contains(t, ci.run(0, "tests", "prune", "--keep", "2").stdout, "Removed 19 runs and kept 4")
	contains(t, page("/"), "No default branch is red", "1 flaky", "!no run of")
}

func TestARerunBringsNoFormerOwnerBack(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	token := s.token("writer")
	ci := s.client(repo, token)
	ci.send(0, "")
	repo.Commit(testkit.Files{"CODEOWNERS": "tests/ @acme/checkout\n"})
	ci.send(0, "")
	repo.Git("checkout", "-q", "HEAD~")
	ci.send(0, "", "--branch", "main", "--attempt", "2")
	contains(t, s.expect(200, token, "GET "+shopPage, "").body, "@acme/checkout", "!@acme/cart")
}

func TestOwnersAreThoseOfTheDefaultBranchInCI(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	token := s.token("writer")
	user := s.client(repo, token)
	page := func() string { return s.expect(200, token, "GET "+shopPage, "").body }
	repo.Commit(testkit.Files{"CODEOWNERS": "tests/ @acme/laptop\n"})
	user.send(0, "")
	repo.Git("reset", "-q", "--hard", "HEAD~")
	user.send(0, "", "--job", "unit")
	contains(t, page(), "@acme/cart", "!@acme/laptop")

	repo.Git("rm", "-q", "CODEOWNERS")
	user.send(0, "")
	repo.Git("reset", "-q", "--hard")
	contains(t, page(), "@acme/cart")

	repo.Git("sparse-checkout", "set", "--no-cone", "/tests/")
	user.send(0, "", "--job", "sparse")
	repo.Git("sparse-checkout", "disable")
	contains(t, page(), "@acme/cart")

	repo.Git("rm", "-q", "CODEOWNERS")
	repo.Git("commit", "-qm", "Disown the tests")
	repo.Git("branch", "-m", "topic") // The clone no longer knows the default branch.
	user.send(0, "", "--job", "unit")
	contains(t, page(), "@acme/cart")

	repo.Git("branch", "-m", "main")
	user.send(0, "", "--job", "unit")
	contains(t, page(), "test_tax", "!@acme/cart")
}

func TestABackportDoesNotBecomeTheDefaultBranch(t *testing.T) {
	t.Parallel()
	for name, runs := range map[string][]string{
		"after its run":       {"develop", "fix>release"},
		"before its runs":     {"fix>release", "topic>develop", "develop"},
		"beside a busy topic": {"develop", "topic", "topic"},
		"after a wrong guess": {"topic", "topic", "topic>develop", "topic", "develop"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, repo := serve(t), newShop(t)
			repo.Git("branch", "-m", "develop")
			token := s.token("writer")
			for i, run := range runs {
				branch, base, _ := strings.Cut(run, ">")
				s.client(repo, token).send(0, "test_tax", "--branch", branch, "--base-branch", base, "--run-key", fmt.Sprint(i))
			}
			contains(t, s.expect(200, token, "GET /", "").body, "1 of 1 project red", "develop")
			job := s.client(repo, s.token("contributor"))
			job.send(2, "", "--branch", "develop")
			if runs[0] == "develop" {
				job.send(0, "", "--branch", "release")
			}
		})
	}
}

func TestTheListOfProjectsGivesNoPullRequestsState(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	token := s.token("writer")
	s.client(repo, token).send(0, "")
	s.client(repo, s.token("contributor")).send(0, "test_tax", "--branch", "topic", "--cycle", "added")
	contains(t, s.expect(200, token, "POST /api/v1/projects/list", "{}").body, `"outcome":"passed"`, `"other_cycles":["added"]`, `!"outcome":"failed"`, "!topic")
	contains(t, s.expect(200, token, "GET /", "").body, "No default branch is red", "no run of main")
	contains(t, s.expect(200, token, "GET "+shopPage+"?cycle=added", "").body, "topic failed in added", "stands in")
}
