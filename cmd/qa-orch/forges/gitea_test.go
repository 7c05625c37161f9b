package forges_test

import (
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// gitea is the real one, with a private repository, a bot that is no admin, and pages of two.
type gitea struct {
	*testkit.Gitea
	http.Handler
	t     *testing.T
	token string
}

const giteaRepo = "/repos/" + writer + "/shop"

func startGitea(t *testing.T) server {
	g := &gitea{Gitea: testkit.StartGitea(t, "[api]\nMAX_RESPONSE_ITEMS = 2"), t: t}
	address, _ := url.Parse(g.URL)
	g.Handler, g.token = httputil.NewSingleHostReverseProxy(address), g.AddUser(t, bot)
	g.AddUser(t, writer)
	g.AddUser(t, reader)
	g.Call(t, writer, "POST /user/repos", `{"name": "shop", "private": true, "default_branch": "main"}`, nil)
	g.Call(t, writer, "PUT "+giteaRepo+"/collaborators/"+bot, `{"permission": "write"}`, nil)
	g.Call(t, writer, "PUT "+giteaRepo+"/collaborators/"+reader, `{"permission": "read"}`, nil)
	return g
}

func (g *gitea) about() (kind, repository, remote, token string) {
	return "gitea", writer + "/shop", strings.Replace(g.URL, "://", "://"+writer+":"+testkit.GiteaPassword+"@", 1) + "/" + writer + "/shop.git", g.token
}

func (g *gitea) open() {
	// Gitea takes note of a first push from a queue.
	for repo := (struct{ Empty bool }{true}); repo.Empty; time.Sleep(50 * time.Millisecond) {
		g.Call(g.t, writer, "GET "+giteaRepo, "", &repo)
	}
	g.Call(g.t, writer, "POST "+giteaRepo+"/pulls", fmt.Sprintf(`{"head": "feature", "base": "main", "title": %q, "body": %q}`, title, description), nil)
}

func (g *gitea) say(user string, thread *comment, body string) {
	if thread == nil {
		g.Call(g.t, user, "POST "+giteaRepo+"/issues/1/comments", fmt.Sprintf(`{"body": %q}`, body), nil)
		return
	}
	g.Call(g.t, user, "POST "+giteaRepo+"/pulls/1/reviews",
		fmt.Sprintf(`{"event": "COMMENT", "comments": [{"path": %q, "new_position": %d, "body": %q}]}`, thread.Path, thread.Line, body), nil)
}

func (g *gitea) remove(c comment) {
	g.Call(g.t, testkit.GiteaAdmin, fmt.Sprint("DELETE ", giteaRepo, "/issues/comments/", c.ID), "", nil)
}

func (g *gitea) comments() (all []comment) {
	type entry struct {
		ID         int64
		User       struct{ Login string }
		Body, Path string
		Position   int
	}
	list := func(path string) (entries []entry) {
		g.Call(g.t, writer, "GET "+giteaRepo+path, "", &entries)
		return entries
	}
	entries := list("/issues/1/comments")
	for page := 1; ; page++ {
		reviews := list(fmt.Sprint("/pulls/1/reviews?page=", page))
		if len(reviews) == 0 {
			break
		}
		for _, review := range reviews {
			entries = append(entries, list(fmt.Sprint("/pulls/1/reviews/", review.ID, "/comments"))...)
		}
	}
	for _, e := range entries {
		all = append(all, comment{ID: e.ID, Author: e.User.Login, Body: e.Body, Path: e.Path, Line: e.Position})
	}
	slices.SortFunc(all, byID)
	return all
}

func (g *gitea) status(commit, name string) string {
	var combined struct {
		Statuses []struct{ Context, Status string }
	}
	g.Call(g.t, writer, "GET "+giteaRepo+"/commits/"+commit+"/status", "", &combined)
	for _, status := range combined.Statuses {
		if status.Context == name {
			return status.Status
		}
	}
	return ""
}

func TestACleanRequestLeavesItsTwinRed(t *testing.T) {
	g := startGitea(t).(*gitea)
	r := newRequest(t, g)
	r.push(testkit.Files{"rates.py": "rate = 1\n"})
	_, _, remote, _ := g.about()
	r.author.Git("push", "-q", remote, "HEAD:refs/heads/twin")
	g.Call(t, writer, "POST "+giteaRepo+"/pulls", `{"head": "twin", "base": "main", "title": "Twin"}`, nil)
	after := func(state, verdict, want string) {
		t.Helper()
		g.Call(t, writer, "POST "+giteaRepo+"/statuses/"+r.head, fmt.Sprintf(`{"context": "qa-orch", "state": %q, "description": %q}`, state, verdict), nil)
		for range 2 {
			if r.post(0); g.status(r.head, "qa-orch") != want {
				t.Errorf("after %q the status is %s", verdict, g.status(r.head, "qa-orch"))
			}
		}
	}
	after("failure", "#2: 1 high finding", "failure")
	after("failure", "#2: Passes, but #1 has the same commit", "success")
	g.Call(t, writer, "PATCH "+giteaRepo+"/pulls/2", `{"state": "closed"}`, nil)
	after("failure", "#2: 1 high finding", "success")
}
