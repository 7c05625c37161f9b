package server_test

import (
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func (m machine) review(model *modeltest.Server, flags ...string) review.Review {
	m.t.Helper()
	return m.reviewWith(model, append([]string{"--base", "main"}, flags...)...)
}

func (m machine) reviewWith(model *modeltest.Server, flags ...string) review.Review {
	m.t.Helper()
	got := m.run(0, append([]string{"review", "--executor", "openai", "--base-url", model.URL + "/v1", "--model", "scripted", "--fail-on", "never", "--json"}, flags...)...)
	contains(m.t, strings.ReplaceAll(got.stderr, "on the server: a viewer's", ""), "!server")
	return decode[review.Review](got.stdout)
}

func plant(repo *testkit.Repo) {
	repo.Git("checkout", "-q", "-b", "topic")
	repo.Commit(testkit.Files{"cart.py": "total = 1\nrefund = total - 2  # " + modeltest.Marker + "\n"})
}

func TestAJobIsPaidForOnce(t *testing.T) {
	t.Parallel()
	s, repo, model := serve(t), newShop(t), modeltest.NewServer(t, modeltest.Reviewer)
	plant(repo)
	contributor, writer := s.token("contributor"), s.token("writer")
	for i, step := range []struct {
		token, branch string
		pays          bool
	}{
		{contributor, "topic", true}, {contributor, "topic", false}, {contributor, "other", true}, {s.token("contributor"), "topic", true},
		{writer, "topic", true}, {writer, "other", false}, {s.token("viewer"), "third", false},
	} {
		repo.Git("checkout", "-q", "-B", step.branch)
		before := len(model.Requests())
		if r := s.client(repo, step.token).review(model); len(model.Requests()) > before != step.pays || len(r.Findings) != 1 {
			t.Errorf("step %d made %d calls, and found %d", i, len(model.Requests())-before, len(r.Findings))
		}
	}
}

func TestReviewsAreShared(t *testing.T) {
	t.Parallel()
	s, repo, model := serve(t), newShop(t), modeltest.NewServer(t, modeltest.Reviewer)
	plant(repo)
	writer, contributor := s.token("writer"), s.token("contributor")
	runner, laptop := s.client(repo, writer), s.client(repo, s.token("viewer"))
	first := runner.review(model)
	untrusted := s.client(repo, contributor).review(model)
	contains(t, laptop.run(0, "reviews", "prune", "--older-than", "0d").stderr, "the server's reviews stay")
	contains(t, laptop.run(0, "reviews", "list").stdout, first.RunID, untrusted.RunID)
	for _, name := range []string{first.RunID[:12], "last"} {
		if got, want := laptop.run(0, "reviews", "show", name, "--json"), runner.run(0, "reviews", "show", first.RunID, "--json"); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	tools := testkit.Serve(t, "test", laptop.env)
	contains(t, tools.Call("list_qa_orchestrations", "{}").Text(), first.RunID)
	contains(t, tools.Call("get_qa_orchestration", `{"run_id": "`+first.RunID+`"}`).Text(), first.Findings[0].Fingerprint)
	if next := s.client(repo, writer).review(model, "--since", "last"); next.Since != first.RunID {
		t.Errorf("the review went on from %q, want %q", next.Since, first.RunID)
	}

	file := runner.run(0, "reviews", "show", first.RunID, "--json").stdout
	put := func(status int, token, year, summary string) {
		t.Helper()
		s.expect(status, token, "POST /api/v1/reviews/put", `{"project": "`+shop+`", "taken_at": "`+year+`-01-01T00:00:00Z", "review": `+
			strings.Replace(file, first.Summary, summary, 1)+"}")
	}
	put(403, contributor, "2200", "Forged")
	put(200, writer, "2100", "Proved since")
	put(200, writer, "2000", "Stale")
	contains(t, s.expect(200, writer, "GET "+shopPage+"/reviews/"+first.RunID, "").body, "Proved since")
	laptop.run(2, "reviews", "delete", first.RunID)
	s.client(repo, s.token("admin")).run(0, "reviews", "delete", first.RunID)
	laptop.run(2, "reviews", "show", first.RunID)
}

func TestLastMeansOneReviewInEveryCommand(t *testing.T) {
	t.Parallel()
	s, repo, model := serve(t), newShop(t), modeltest.NewServer(t, modeltest.Reviewer)
	plant(repo)
	admin := s.token("admin")
	laptop, fresh := s.client(repo, admin), s.client(repo, admin)
	own, newer := laptop.review(model), s.client(repo, admin).review(model)
	contains(t, laptop.run(2, "prove", "last").stderr, newer.RunID+" is only on the server")
	contains(t, laptop.run(0, "reviews", "delete", "last", "--json").stdout, newer.RunID, "!"+own.RunID)
	contains(t, testkit.Serve(t, "test", fresh.env).Call("delete_qa_orchestration", `{"run_id": "`+own.RunID+`"}`).Text(), "The team server keeps")

	repo.Git("switch", "-qc", "mine")
	contains(t, fresh.run(0, "reviews", "show", "last").stdout, own.RunID)
	repo.Git("switch", "-q", "topic")

	fresh.run(0, "review", "--base", "main")
	fresh.run(0, "dismiss", own.Findings[0].Fingerprint[:8], "--reason", "A review with no model does not hide it.")
}

func TestAnUnverifiedCandidateIsListedAlikeEverywhere(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	model := modeltest.NewServer(t, func(request modeltest.Request) modeltest.Reply {
		if reply := modeltest.Reviewer(request); !strings.Contains(reply.Text, `"verdict"`) {
			return reply
		}
		return modeltest.Reply{Text: "No verdict."}
	})
	plant(repo)
	runner := s.client(repo, s.token("writer"))
	contains(t, runner.run(3, "review", "--executor", "openai", "--base-url", model.URL+"/v1", "--model", "scripted").stdout, "1 unverified candidate")
	if got, want := s.client(repo, s.token("viewer")).run(0, "reviews", "list"), runner.run(0, "reviews", "list"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	runner.run(3, "review", "--paths", "cart.py", "--executor", "openai", "--base-url", model.URL+"/v1", "--model", "scripted")
	contains(t, s.expect(200, s.token("viewer"), "GET /reviews", "").body, "<b>1</b>unverified")
}

func TestAReviewSaysThatTheServerWasLeftOut(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	ci := s.client(repo, s.token("writer"))
	contains(t, ci.run(0, "review", "--commit", "HEAD", "--fail-on", "never").stdout, "!team server")
	s.kill()
	contains(t, ci.run(0, "review", "--commit", "HEAD", "--fail-on", "never", "--quiet").stderr, "out of reach", "the upload is kept")
	contains(t, ci.run(0, "reviews", "show", "last").stdout, "The team server was out of reach or refused the token", "!nothing was run")
}
