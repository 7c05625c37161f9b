package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/qa-orch/qa-orch/core/team"
	"github.com/qa-orch/qa-orch/executor/modeltest"
)

func TestEveryOperationAnswersAsOpenAPISays(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	token := s.token("admin")
	ci := s.client(repo, token)
	plant(repo)
	for _, failing := range []string{"test_tax", "", "test_tax test_refund"} {
		ci.send(0, failing)
	}
	reviewed, run := ci.review(modeltest.NewServer(t, modeltest.Reviewer)), ci.runs().Runs[0]
	fields := map[string]string{
		"tests/import": `, "archives": [` + ci.run(0, "tests", "export").stdout + "]", "tests/mark": `, "message": "x", "cause": "other"`, "tests/prune": `, "dry_run": true, "keep": 0`,
		"tests/show": `, "traces": true, "grid": true, "run_id": "` + run.ID + `"`, "tests/history": `, "test": "test_tax"`,
		"tests/compare": fmt.Sprintf(`, "baseline_id": %q, "current_id": %[1]q`, run.ID), "tests/for-review": `, "commit": "` + run.Commit + `"`,
		"reviews/put": `, "review": ` + ci.run(0, "reviews", "show", "last", "--json").stdout, "reviews/get": `, "run_id": "` + reviewed.RunID + `"`,
		"reviews/delete": `, "run_id": "` + reviewed.RunID + `"`, "checkpoints/put": `, "key": "k", "answer": "a"`,
	}
	// With no other property allowed, a field that the description lacks fails too.
	document := strings.ReplaceAll(s.expect(200, token, "GET /api/v1/openapi.json", "").body, `"properties":{`, `"additionalProperties":false,"properties":{`)
	compiler := jsonschema.NewCompiler()
	must(0, compiler.AddResource("api.json", strings.NewReader(document)))
	for _, op := range team.Operations() {
		path := team.APIPath + op.About().Name
		request := `{"project": "` + shop + `"` + fields[op.About().Name] + "}"
		for part, body := range map[string]string{"requestBody": request, "responses/200": s.expect(200, token, "POST "+path, request).body} {
			schema := must(compiler.Compile("api.json#/paths/" + strings.ReplaceAll(path, "/", "~1") + "/post/" + part + "/content/application~1json/schema"))
			if err := schema.Validate(decode[any](body)); err != nil {
				t.Errorf("%s: %#v", path, err)
			}
		}
	}
}

func TestMCP(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	writer, viewer := s.token("writer"), s.token("viewer")
	ci := s.client(repo, writer)
	ci.send(0, "", "--branch", "early")
	contains(t, s.expect(200, viewer, "POST /api/v1/tests/failing", `{"project": "`+shop+`"}`).body, `branch \"early\", as the default branch has no run`)
	ci.send(0, "test_tax")
	plant(repo)
	ci.send(0, "")
	reviewed := ci.review(modeltest.NewServer(t, modeltest.Reviewer))
	request := func(token, method, params string) string {
		return s.expect(200, token, "POST /mcp", fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": %q, "params": %s}`, method, params),
			"Content-Type", "application/json", "Accept", "application/json, text/event-stream").body
	}
	call := func(token, tool, arguments string) string {
		return request(token, "tools/call", fmt.Sprintf(`{"name": %q, "arguments": %s}`, tool, arguments))
	}
	contains(t, request(viewer, "tools/list", "{}"), "failing_tests", "!mark_failure_cause")
	contains(t, call(writer, "mark_failure_cause", `{"message": "got 7 <b>", "cause": "test_bug"}`), `"matches":1`)
	contains(t, call(viewer, "mark_failure_cause", `{"message": "got 7 <b>", "cause": "other"}`), "!matches")
	contains(t, call(viewer, "failing_tests", "{}"), "test_tax", "test_bug", "!selector")
	contains(t, call(viewer, "failing_tests", `{"paths": ["cart.py"]}`), "no files can be read here")
	s.client(repo, s.token("contributor")).send(0, "", "--branch", "theirs")
	contains(t, call(viewer, "failing_tests", `{"branch": "theirs"}`), `"gate":"passed"`)
	contains(t, s.expect(200, viewer, "POST /api/v1/tests/failing", `{"project": "`+shop+`"}`).body, `this is the branch \"main\"`, `"gate":"failed"`)
	contains(t, call(viewer, "list_projects", "{}"), shop)
	contains(t, call(viewer, "list_reviews", "{}"), reviewed.RunID)
	contains(t, call(viewer, "get_review", `{"run_id": "`+reviewed.RunID+`"}`), reviewed.Findings[0].Fingerprint)
	contains(t, call(s.token("admin", "--project", "other"), "failing_tests", `{"project": "`+shop+`"}`), "has no role", "!test_tax")
}
