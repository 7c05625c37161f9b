package server_test

import (
	"io"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// Each scenario that does not apply to this server, and the answer that proves it. All others must pass.
var inapplicable = []struct{ scenarios, why, answer string }{
	{`^(logging-|tools-call-with-logging|completion-|resources-|prompts-)`, "the server does not declare that capability", `-32601: \w+ not supported`},
	{`^tools-call-(image|audio|embedded-resource|mixed-content)`, "every tool answers with text", `-32602: tool 'test_\w+' not found`},
	{`^(tools-call-(with-progress|sampling|elicitation)|elicitation-)`, "no tool reports progress, or asks the client anything", `-32602: tool 'test_\w+' not found`},
	{`^json-schema-2020-12`, "it looks for the schema of the suite's sample tool", `Tool 'json_schema_2020_12_tool' not found`},
	{`^server-sse-`, "the server keeps no session, so that any replica can answer", `"id": "server-sse-[a-z-]+-session"`},
}

func TestMCPConformance(t *testing.T) {
	t.Parallel()
	node, suite, s := testkit.Tool(t, "node22"), testkit.Tool(t, "mcp-conformance"), serve(t)
	token := s.token("writer")
	// The suite can send no token, and calls its sample server's tools: real ones stand in for them.
	standIns := strings.NewReplacer(`"test_simple_text"`, `"list_projects"`, `"test_error_handling"`, `"failing_tests"`)
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(must(url.Parse(s.url)))
		r.Out.Header.Set("Authorization", "Bearer "+token)
		body := standIns.Replace(string(must(io.ReadAll(r.In.Body))))
		r.Out.Host, r.Out.Body, r.Out.ContentLength = r.In.Host, io.NopCloser(strings.NewReader(body)), int64(len(body))
	}})
	defer proxy.Close()
	results := t.TempDir()
	out, _ := exec.Command(node, suite, "server", "--url", proxy.URL+"/mcp", "--suite", "all", "--output-dir", results).CombinedOutput() // Those that do not apply fail it.
	scenarios := regexp.MustCompile(`(?m)^\S+ (\S+): (\d+) passed, (\d+) failed`).FindAllStringSubmatch(string(out), -1)
	if len(scenarios) < 32 {
		t.Fatalf("only %d scenarios ran:\n%s", len(scenarios), out)
	}
	for _, scenario := range scenarios {
		name, passed, failed := scenario[1], scenario[2], scenario[3]
		t.Run(name, func(t *testing.T) {
			checks := must(os.ReadFile(must(filepath.Glob(filepath.Join(results, "server-"+name+"-2*", "checks.json")))[0]))
			for _, excuse := range inapplicable {
				if regexp.MustCompile(excuse.scenarios).MatchString(name) && regexp.MustCompile(excuse.answer).Match(checks) {
					t.Skip("does not apply: " + excuse.why)
				}
			}
			if passed == "0" || failed != "0" {
				t.Errorf("%s", checks)
			}
		})
	}
}
