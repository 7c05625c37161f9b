package forges_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// github is a mock of GitHub Enterprise, as a workflow's token sees it.
// Where the extra tools are installed, all that passes is held to GitHub's published descriptions.
type github struct {
	*mock
	exchanges []exchange
}

type exchange struct {
	Method, URL, Request, Response string
	Status                         int
}

func startGitHub(t *testing.T) server {
	g := &github{mock: newMock(t, "github", "acme/shop")}
	const repo = " /api/v3/repos/acme/shop"
	g.handle("GET /api/v3/user", func(http.ResponseWriter, *http.Request, object) (int, any) {
		return http.StatusForbidden, object{"message": "Resource not accessible by integration"}
	})
	g.handle("GET"+repo+"/pulls/1", func(http.ResponseWriter, *http.Request, object) (int, any) {
		return http.StatusOK, object{
			"state": "open", "title": title, "body": description, "head": object{"ref": "feature", "sha": g.tip("feature")}, "base": object{"ref": "main", "sha": g.opened},
		}
	})
	g.handle("GET"+repo+"/git/ref/heads/main", func(http.ResponseWriter, *http.Request, object) (int, any) {
		return http.StatusOK, object{"object": object{"sha": g.tip("main")}}
	})
	g.handle("GET"+repo+"/collaborators/{user}/permission", func(_ http.ResponseWriter, call *http.Request, _ object) (int, any) {
		return http.StatusOK, object{"permission": map[string]string{writer: "write", reader: "read"}[call.PathValue("user")]}
	})
	g.handle("POST"+repo+"/statuses/{commit}", func(_ http.ResponseWriter, call *http.Request, body object) (int, any) {
		if utf8.RuneCountInString(body["description"].(string)) > 140 {
			return invalid("description is too long")
		}
		g.statuses[call.PathValue("commit")+body["context"].(string)] = body["state"].(string)
		return http.StatusCreated, object{"state": body["state"]}
	})
	g.handle("GET"+repo+"/commits/{commit}/statuses", func(http.ResponseWriter, *http.Request, object) (int, any) {
		return http.StatusOK, []object{{"id": 1, "context": "build", "state": "failure", "description": "#2: another program's"}}
	})
	for kind, inline := range map[string]bool{"issues": false, "pulls": true} {
		g.handle("GET"+repo+"/"+kind+"/1/comments", func(w http.ResponseWriter, call *http.Request, _ object) (int, any) {
			var list []object
			for _, c := range g.all {
				if (c.Path != "") == inline {
					list = append(list, g.shown(c))
				}
			}
			return http.StatusOK, paged(w, call, list)
		})
		g.handle("POST"+repo+"/"+kind+"/1/comments", func(_ http.ResponseWriter, _ *http.Request, body object) (int, any) {
			return g.create(body, inline)
		})
		g.handle("PATCH"+repo+"/"+kind+"/comments/{id}", func(_ http.ResponseWriter, call *http.Request, body object) (int, any) {
			c := g.find(call.PathValue("id"))
			if c == nil || (c.Path != "") != inline {
				return http.StatusNotFound, object{"message": "Not Found"}
			} else if tooLong(body) {
				return invalid("body is too long")
			}
			c.Body = body["body"].(string)
			return http.StatusOK, g.shown(*c)
		})
		g.handle("DELETE"+repo+"/"+kind+"/comments/{id}", g.deleteComment)
	}
	g.handle("POST /api/graphql", g.graphQL)
	t.Cleanup(g.checkExchanges)
	return g
}

func invalid(why string) (int, any) {
	return http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": []object{{"code": "custom", "message": why}}}
}

func tooLong(body object) bool { return utf8.RuneCountInString(body["body"].(string)) > 65536 }

func (g *github) shown(c comment) object {
	login := map[string]string{bot: "github-actions[bot]", writer: writer, reader: reader}[c.Author]
	shown := object{"id": c.ID, "body": c.Body, "html_url": fmt.Sprint("https://forge.example/c/", c.ID), "user": object{"id": accountID(c.Author), "login": login}}
	if c.root != c.ID {
		shown["in_reply_to_id"] = c.root
	}
	return shown
}

func (g *github) create(body object, inline bool) (int, any) {
	c := comment{Author: bot, Body: body["body"].(string)}
	if inline {
		c.Path, c.Line = body["path"].(string), number(body["line"])
		_, lines := g.diffOf(body["commit_id"].(string), c.Path)
		hunkOf := func(side, line any) int {
			for _, l := range lines {
				if side == "RIGHT" && l.new == number(line) || side == "LEFT" && l.new == 0 && l.old == number(line) {
					return l.hunk
				}
			}
			return -1
		}
		hunk := hunkOf(body["side"], body["line"])
		if start := body["start_line"]; hunk < 0 || start != nil && (hunkOf(body["start_side"], start) != hunk || number(start) >= c.Line) {
			return invalid("line must be part of the diff")
		}
	}
	if tooLong(body) {
		return invalid("body is too long")
	}
	return http.StatusCreated, g.shown(g.add(c))
}

func (g *github) graphQL(_ http.ResponseWriter, _ *http.Request, body object) (int, any) {
	query, variables := body["query"].(string), body["variables"].(object)
	var data object
	switch {
	case strings.Contains(query, "viewer"):
		data = object{"viewer": object{"login": "github-actions[bot]"}}
	case strings.HasPrefix(query, "mutation"):
		field := "resolveReviewThread"
		if strings.Contains(query, "un"+field) {
			field = "un" + field
		}
		g.find(strings.TrimPrefix(variables["thread"].(string), "T_")).Resolved = field[0] == 'r'
		data = object{field: object{"thread": object{"id": variables["thread"]}}}
	default:
		roots := slices.DeleteFunc(slices.Clone(g.all), func(c comment) bool { return c.Path == "" || c.root != c.ID })
		at, _ := strconv.Atoi(fmt.Sprint(variables["after"]))
		node := object{"id": fmt.Sprint("T_", roots[at].ID), "comments": object{"nodes": []object{{"fullDatabaseId": fmt.Sprint(roots[at].ID)}}}}
		data = object{"repository": object{"pullRequest": object{"reviewThreads": object{
			"nodes": []object{node}, "pageInfo": object{"hasNextPage": at+1 < len(roots), "endCursor": fmt.Sprint(at + 1)},
		}}}}
	}
	return http.StatusOK, object{"data": data}
}

func (g *github) ServeHTTP(w http.ResponseWriter, call *http.Request) {
	if !strings.HasPrefix(call.URL.Path, "/api/") {
		g.mock.ServeHTTP(w, call)
		return
	}
	body, _ := io.ReadAll(call.Body)
	call.Body = io.NopCloser(bytes.NewReader(body))
	recorder := httptest.NewRecorder()
	g.mock.ServeHTTP(recorder, call)
	g.mu.Lock()
	if recorder.Code != http.StatusUnauthorized { // The descriptions leave that out.
		g.exchanges = append(g.exchanges, exchange{call.Method, call.URL.String(), string(body), recorder.Body.String(), recorder.Code})
	}
	g.mu.Unlock()
	maps.Copy(w.Header(), recorder.Header())
	w.WriteHeader(recorder.Code)
	_, _ = w.Write(recorder.Body.Bytes())
}

func (g *github) checkExchanges() {
	if os.Getenv("QA_ORCH_TOOLS") == "" {
		return
	}
	if out, err := holdToDescriptions(g.t, g.exchanges); err != nil {
		g.t.Errorf("%v\n%s", err, out)
	}
}

func holdToDescriptions(t *testing.T, exchanges []exchange) (string, error) {
	input, _ := json.Marshal(append([]exchange{}, exchanges...))
	cmd := exec.Command("node", "testdata/descriptions.cjs", testkit.Tool(t, "github-openapi.json"), testkit.Tool(t, "github-graphql-schema"))
	cmd.Stdin = bytes.NewReader(input)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func TestTheDescriptionsRefuseWhatGitHubWould(t *testing.T) {
	const comments = "/api/v3/repos/a/b/pulls/1/comments"
	out, _ := holdToDescriptions(t, []exchange{
		{"POST", comments, `{"body": "x", "path": "a", "side": "UP", "colour": 1}`, `{"id": "7"}`, 201},
		{"PUT", comments, "", "", 200},
		{"GET", comments + "?size=3", "", "[]", 418},
		{"POST", "/api/graphql", `{"query": "query { viewer { nickname } }"}`, `{"data": {}}`, 200},
		{"POST", "/api/graphql", `{"query": "query { viewer { login } }"}`, `{"data": {"viewer": {"name": "x"}}}`, 200},
	})
	holds(t, out, "lacks commit_id", "side is not one of", "colour is not described", "id is no integer", "no such operation",
		"no parameter size", "no status 418", `Cannot query field "nickname"`, "User.login")
}
