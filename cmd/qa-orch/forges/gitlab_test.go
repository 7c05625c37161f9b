package forges_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// gitlab is a mock made from the API's docs, of a project in a subgroup that has merged-results pipelines.
type gitlab struct{ *mock }

func startGitLab(t *testing.T) server {
	g := &gitlab{newMock(t, "gitlab", "acme/web/shop")}
	const project = " /api/v4/projects/acme%2Fweb%2Fshop"
	const request = project + "/merge_requests/1"
	g.handle("GET /api/v4/user", func(http.ResponseWriter, *http.Request, object) (int, any) { return http.StatusOK, account(bot) })
	g.handle("GET"+request, func(http.ResponseWriter, *http.Request, object) (int, any) {
		return http.StatusOK, object{
			"id": 31, "iid": 1, "state": "opened", "title": title, "description": description, "project_id": 5, "source_project_id": 5,
			"source_branch": "feature", "target_branch": "main", "sha": g.tip("feature"), "diff_refs": g.version(),
			"head_pipeline": object{"id": 77, "project_id": 5, "ref": "refs/merge-requests/1/merge", "sha": "merged" + g.tip("feature")},
		}
	})
	g.handle("GET"+project+"/repository/branches/main", func(http.ResponseWriter, *http.Request, object) (int, any) {
		return http.StatusOK, object{"commit": object{"id": g.tip("main")}}
	})
	g.handle("GET"+project+"/members/all/{id}", func(_ http.ResponseWriter, call *http.Request, _ object) (int, any) {
		const reporter, developer = 20, 30
		levels := map[string]int{fmt.Sprint(accountID(writer)): developer, fmt.Sprint(accountID(reader)): reporter}
		return http.StatusOK, object{"access_level": levels[call.PathValue("id")]}
	})
	g.handle("POST"+project+"/statuses/{commit}", g.setStatus)
	g.handle("GET"+request+"/discussions", g.discussions)
	g.handle("POST"+request+"/discussions", g.startThread)
	g.handle("PUT"+request+"/discussions/{id}", func(_ http.ResponseWriter, call *http.Request, body object) (int, any) {
		g.find(strings.TrimPrefix(call.PathValue("id"), "d")).Resolved = body["resolved"].(bool)
		return http.StatusOK, object{}
	})
	g.handle("POST"+request+"/notes", func(_ http.ResponseWriter, _ *http.Request, body object) (int, any) {
		return http.StatusCreated, note(g.add(comment{Author: bot, Body: body["body"].(string)}))
	})
	g.handle("PUT"+request+"/notes/{id}", func(_ http.ResponseWriter, call *http.Request, body object) (int, any) {
		c := g.find(call.PathValue("id"))
		if c == nil {
			return http.StatusNotFound, object{"message": "404 Not found"}
		}
		c.Body = body["body"].(string)
		return http.StatusOK, note(*c)
	})
	g.handle("DELETE"+request+"/notes/{id}", g.deleteComment)
	return g
}

func account(user string) object { return object{"id": accountID(user), "username": user} }

func note(c comment) object {
	shown := object{"id": c.ID, "type": nil, "body": c.Body, "author": account(c.Author), "system": false}
	if c.Path != "" {
		shown["type"] = "DiffNote"
	}
	return shown
}

func (g *gitlab) version() object {
	return object{"base_sha": g.git.Git("merge-base", "main", "feature"), "start_sha": g.opened, "head_sha": g.tip("feature")}
}

func (g *gitlab) discussions(w http.ResponseWriter, call *http.Request, _ object) (int, any) {
	list := []object{{"id": "d0", "individual_note": true, "notes": []object{{"id": 1, "body": "added 1 commit", "author": account(writer), "system": true}}}}
	for _, root := range g.all {
		var notes []object
		for _, c := range g.all {
			if c.root == root.ID {
				notes = append(notes, note(c))
			}
		}
		if notes != nil {
			list = append(list, object{"id": fmt.Sprint("d", root.ID), "individual_note": root.Path == "", "notes": notes})
		}
	}
	return http.StatusOK, paged(w, call, list)
}

// startThread wants both paths, and of a line each number that it has and no other.
func (g *gitlab) startThread(_ http.ResponseWriter, _ *http.Request, body object) (int, any) {
	at, version := body["position"].(object), g.version()
	oldPath, lines := g.diffOf(version["head_sha"].(string), at["new_path"].(string))
	valid := at["position_type"] == "text" && at["old_path"] == oldPath &&
		slices.ContainsFunc(lines, func(l diffLine) bool { return l.old == number(at["old_line"]) && l.new == number(at["new_line"]) })
	for name, commit := range version {
		valid = valid && at[name] == commit
	}
	if !valid {
		return http.StatusBadRequest, object{"message": `400 Bad request - Note {:line_code=>["must be a valid line code"]}`}
	}
	c := g.add(comment{Author: bot, Body: body["body"].(string), Path: at["new_path"].(string), Line: max(number(at["new_line"]), number(at["old_line"]))})
	return http.StatusCreated, object{"id": fmt.Sprint("d", c.ID), "notes": []object{note(c)}}
}

func (g *gitlab) setStatus(_ http.ResponseWriter, call *http.Request, body object) (int, any) {
	head, joins := strings.CutPrefix(call.PathValue("commit"), "merged")
	if !joins || number(body["pipeline_id"]) != 77 || body["ref"] != "refs/merge-requests/1/merge" {
		g.t.Errorf("this status starts a pipeline of its own: %s %v", call.URL, body)
	}
	head += body["name"].(string)
	state := map[any]string{"running": "pending", "success": "success", "failed": "failure"}[body["state"]]
	if state == "" || state == "pending" && g.statuses[head] == state {
		return http.StatusBadRequest, object{"message": "Cannot transition status via :run from :running"}
	}
	g.statuses[head] = state
	return http.StatusCreated, object{}
}
