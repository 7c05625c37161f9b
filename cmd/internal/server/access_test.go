package server_test

import (
	"bufio"
	"compress/gzip"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/team"
	th "github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

var shopPage = "/p/" + strings.TrimSuffix(string(store.ProjectNamed(shop)), "/")

const form = "application/x-www-form-urlencoded"

func TestOnlyTheHealthCheckNeedsNoCredential(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.expect(200, "", "GET /healthz", "")
	calls := []string{"GET /", "GET /reviews", "GET /audit", "GET " + shopPage, "GET /absent", "GET /metrics", "POST /mcp", "GET /api/v1/openapi.json"}
	for _, op := range team.Operations() {
		calls = append(calls, "POST "+team.APIPath+op.About().Name)
	}
	for _, call := range calls {
		s.expect(401, "", call, "{}")
	}
	revoked, expired := s.token("admin", "--name", "old", "--expires", "15m"), s.token("admin", "--expires", "1ns")
	cookie := s.expect(303, "", "POST /sign-in", "token="+revoked, "Content-Type", form).header.Get("Set-Cookie")
	s.expect(200, "", "GET /", "", "Cookie", cookie)
	s.expect(401, "", "POST /api/v1/projects/list", "{}", "Cookie", cookie)
	s.run(0, "token", "revoke", "old")
	s.expect(401, revoked, "GET /", "")
	s.expect(401, expired, "GET /", "")
	s.expect(401, "", "GET /", "", "Cookie", cookie)
	s.expect(401, "", "POST /sign-in", "token="+expired, "Content-Type", form)
	contains(t, s.run(0, "token", "list").stdout, "expired", "!old", "!"+expired)
	contains(t, s.run(0, "serve", "audit").stdout, "token/create", "token/revoke", "sign-in ", "sign-in/refused")
	s.run(2, "token", "create", "--role", "owner")
	s.run(2, "token", "create", "--role", "viewer", "--project", "")
	contains(t, s.run(2, "token", "create", "--role", "viewer", "--project", "a/b,c/d").stderr, "once for each project")

	backup := json.NewDecoder(must(gzip.NewReader(strings.NewReader(s.run(0, "serve", "export").stdout))))
	for backup.More() {
		var record struct{ Key, Value []byte }
		must(0, backup.Decode(&record))
		contains(t, string(record.Key)+string(record.Value), "!"+expired[len(expired)-20:])
	}
}

func TestTheAuditLogTellsTokensApart(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	for _, failing := range []string{"", "test_tax"} {
		token := s.token("admin", "--name", "ci")
		contains(t, s.run(2, "token", "create", "--role", "viewer", "--name", "ci").stderr, "already names")
		s.client(repo, token).send(0, failing)
		id := digest.Bytes(token)[:12]
		contains(t, s.expect(200, token, "GET /audit", "").body, `ci <small class="muted">`+id)
		contains(t, s.run(0, "serve", "audit").stdout, "ci ("+id+")")
		s.run(0, "token", "revoke", "ci")
	}
}

func TestAProjectIsInvisibleWithoutARole(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	outsider := s.token("admin", "--project", "example.com/acme/other")
	look := func(reviewID string) (seen []string) {
		calls := map[string]string{"GET /": "", "GET /reviews": "", "GET /metrics": "", "GET " + shopPage: "", "GET " + shopPage + "/reviews/" + reviewID: ""}
		for _, op := range team.Operations() {
			for _, body := range []string{`{}`, `{"project": "` + shop + `"}`, `{"run_id": "` + reviewID + `"}`} {
				calls["POST "+team.APIPath+op.About().Name+"?"+url.QueryEscape(body)] = body
			}
		}
		for _, call := range slices.Sorted(maps.Keys(calls)) {
			got := must(s.try(outsider, call, calls[call]))
			seen = append(seen, fmt.Sprint(call, got.status, got.body))
		}
		return seen
	}
	// The review is made first, and reaches the server only when that is back.
	ci := s.client(repo, s.token("writer", "--project", "git@example.com:acme/shop.git"))
	s.kill()
	reviewID := decode[review.Review](ci.run(0, "review", "--uncommitted", "--json").stdout).RunID
	s.start()
	before := look(reviewID)
	ci.send(0, "test_tax")
	contains(t, s.client(repo, s.token("viewer")).run(0, "reviews", "list").stdout, reviewID)
	if after := look(reviewID); !slices.Equal(before, after) {
		t.Errorf("an outsider saw a change:\n%q\n%q", before, after)
	}
	contains(t, s.client(repo, outsider).run(2, "tests", "runs").stderr, "has no role in the project")
	contains(t, s.client(repo, outsider).run(3, "reviews", "list", "--repository", ".").stderr, "has no role in the project")
}

func TestRoles(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	as := func(role string) machine { return s.client(repo, s.token(role)) }
	viewer, contributor, writer := as("viewer"), as("contributor"), as("writer")
	contains(t, viewer.run(0, "review").stderr, "a viewer's token uploads nothing")
	contains(t, viewer.send(2, "").stderr, "needs the role contributor")
	contains(t, contributor.send(2, "", "--base-branch", "other").stderr, "default branch")
	first := repo.Git("rev-parse", "HEAD")
	writer.send(0, "", "--branch", "trunk", "--base-branch", "trunk", "--commit", "aaa")
	writer.send(0, "test_tax", "--branch", "trunk", "--base-branch", "trunk", "--commit", "bbb")
	contains(t, contributor.send(2, "", "--branch", "trunk", "--base-branch", "other").stderr, "default branch")
	contains(t, contributor.pipe(2, viewer.run(0, "tests", "export").stdout, "tests", "import", "-").stderr, "cannot merge")
	contributor.send(0, "", "--branch", "topic", "--commit", first)
	contributor.run(2, "tests", "mark", "--message", "x", "--cause", "other")
	writer.run(2, "tests", "prune", "--keep", "1")

	// Neither a pass at the red commit nor a later date for the green one turns the default branch green.
	contributorToken := s.token("contributor")
	entry := decode[struct {
		Cycles []struct {
			Tests json.RawMessage
			Runs  []struct{ Results json.RawMessage }
		}
	}](viewer.run(0, "tests", "export").stdout).Cycles[0]
	for _, commit := range []string{"aaa", "bbb"} {
		s.expect(200, contributorToken, "POST /api/v1/tests/import", fmt.Sprintf(`{"project": %q, "recording": {"tests": %s, "results": %s, "header":
			{"id": "000000000%s", "cycle": "default", "branch": "topic", "commit": %[4]q, "committed_at": "%d-01-01T00:00:00Z"}}}`,
			shop, entry.Tests, entry.Runs[0].Results, commit, map[string]int{"aaa": 2200, "bbb": 2000}[commit]))
	}
	contributor.send(0, "", "--branch", "topic", "--cycle", "another")
	contains(t, viewer.run(1, "tests", "failing", "--branch", "trunk", "--json").stdout, "test_tax", `"flaky": false`)
	contains(t, as("admin").run(0, "tests", "prune", "--keep", "1").stdout, "Removed 3 runs and kept 3")
}

func TestAContributorDoesNotAnswerForTheDefaultBranch(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	writer, contributor := s.client(repo, s.token("writer")), s.client(repo, s.token("contributor"))
	for _, spelling := range []string{"refs/heads/main", "origin/main", "main ", "main linux"} {
		contains(t, contributor.send(2, "", "--branch", spelling).stderr, "default branch")
	}
	contributor.send(0, "", "--branch", "topic", "--base-branch", "other")
	writer.send(0, "test_tax", "--commit", "aaa")
	contains(t, writer.run(3, "tests", "failing").stdout, "a contributor's")
	writer.run(3, "tests", "failing", "--commit", "HEAD")
	writer.run(0, "tests", "failing", "--commit", "HEAD", "--branch", "topic")

	writer.send(0, "", "--run-key", "7", "--branch", "refs/heads/main")
	contains(t, writer.run(0, "tests", "runs", "--branch", "origin/main").stdout, "!refs/heads", "!topic")
	contains(t, s.run(0, "serve", "audit").stdout, decode[th.Failures](writer.run(0, "tests", "failing", "--json").stdout).Run.ID+" on main")
	namesake := decode[th.Imported](contributor.send(0, "", "--run-key", "7", "--branch", "topic", "--time", "2200-01-01T00:00:00Z", "--json").stdout)
	contains(t, s.run(0, "serve", "audit").stdout, namesake.ID+" on topic")
	contains(t, writer.run(0, "tests", "runs").stdout, namesake.ID, "!2200-")
}

func TestCookiesAndForms(t *testing.T) {
	t.Parallel()
	s := serve(t)
	token := s.token("writer")
	s.client(newShop(t), token).send(0, "test_tax")
	for next, want := range map[string]string{"/reviews?a=b": "/reviews?a=b", "//other.test": "/", `/\other.test`: "/", "https://other.test": "/", "/\t/other.test": "/"} {
		if got := s.expect(303, "", "POST /sign-in", "token="+token+"&next="+url.QueryEscape(next), "Content-Type", form).header.Get("Location"); got != want {
			t.Errorf("%q leads to %q", next, got)
		}
	}
	cookie := s.expect(303, "", "POST /sign-in", "token="+token, "Content-Type", form, "X-Forwarded-Proto", "https").header.Get("Set-Cookie")
	contains(t, cookie, "HttpOnly", "SameSite=Lax", "Secure", "!"+token)
	mark, headers := "POST "+shopPage+"/cause", []string{"Cookie", cookie, "Content-Type", form}
	s.expect(403, "", mark, "message=x&cause=other", append(headers, "Origin", "https://other.test")...)
	s.expect(403, "", mark, "message=x&cause=other", append(headers, "Sec-Fetch-Site", "same-site")...)
	s.expect(403, s.token("viewer"), mark, "message=x&cause=other", "Content-Type", form)
	s.expect(303, "", mark, "message=x&cause=other", headers...)
	s.expect(303, "", "POST /sign-out", "", headers...)
	s.expect(401, "", "GET /", "", headers...)
}

func TestTheTokenTravelsOnlyInConfidence(t *testing.T) {
	t.Parallel()
	repo, dir, sample := newShop(t), t.TempDir(), httptest.NewTLSServer(nil)
	sample.Close()
	pair := sample.TLS.Certificates[0]
	testkit.WriteFile(t, dir+"/cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})))
	testkit.WriteFile(t, dir+"/key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))})))
	s := serveAt(t, testkit.FreeAddress(t), []string{"--tls-cert", dir + "/cert.pem", "--tls-key", dir + "/key.pem"})
	s.url = strings.Replace(s.url, "http:", "https:", 1)
	ci := s.client(repo, s.token("writer"))
	contains(t, ci.send(2, "test_tax").stderr, "trust it", "the upload is kept")
	contains(t, ci.run(2, "tests", "failing").stderr, "trust it", "!local data")
	contains(t, ci.with("QA_ORCHESTRATOR_SERVER="+strings.Replace(s.url, "https:", "http:", 1)).run(2, "tests", "runs").stderr, "with https://")
	if runtime.GOOS == "linux" { // Elsewhere, only the system's store names the roots.
		trusting := ci.with("SSL_CERT_FILE=" + dir + "/cert.pem")
		contains(t, trusting.run(1, "tests", "failing").stdout, "test_tax")
		contains(t, trusting.send(0, "").stderr, "!qa-orch")
	}
	for address, want := range map[string]bool{"http://qa.test": false, "http://192.0.2.1": false, "http://localhost.qa.test": false, "http://[::1]:1": true, "https://qa.test": true} {
		if team.IsConfidential(must(url.Parse(address))) != want {
			t.Errorf("%s should give %v", address, want)
		}
	}
	redirecting := httptest.NewServer(http.RedirectHandler(s.url, http.StatusTemporaryRedirect))
	defer redirecting.Close()
	contains(t, ci.with("QA_ORCHESTRATOR_SERVER="+redirecting.URL).run(2, "tests", "runs").stderr, "307")
	// Were the guard to fail, the request would go to the test's own proxy.
	contains(t, ci.with("QA_ORCHESTRATOR_SERVER=http://qa.test", "HTTP_PROXY="+redirecting.URL).send(2, "").stderr, "plain HTTP")
	contains(t, ci.with("QA_ORCHESTRATOR_TOKEN=").send(2, "").stderr, "holds no token")
}

func TestLimits(t *testing.T) {
	t.Parallel()
	s := serveAt(t, testkit.FreeAddress(t), []string{"--rate", "1"})
	busy, calm := s.token("writer"), s.token("writer")
	raw := func(length int) string {
		conn := must(net.Dial("tcp", strings.TrimPrefix(s.url, "http://")))
		defer conn.Close()
		fmt.Fprintf(conn, "POST /api/v1/tests/import HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n{", calm, length)
		return must(bufio.NewReader(conn).ReadString('\n'))
	}
	contains(t, raw(team.MaxBodyBytes+1), "413")
	contains(t, s.expect(400, calm, "POST /api/v1/tests/runs", `{"projekt": "x"}`).body, "projekt")
	s.expect(400, calm, "POST /api/v1/tests/import", `{"project": "x", "recording": {}, "archives": [null]}`)
	for _, token := range []string{busy, "unknown"} {
		for count := 0; must(s.try(token, "POST /api/v1/projects/list", "{}")).status != http.StatusTooManyRequests; count++ {
			if count > 1000 {
				t.Fatal("there is no limit on the rate")
			}
		}
	}
	contains(t, s.expect(200, calm, "GET /metrics", "").body, `_count{route="POST /api/v1/projects/list",status="429"} 2`)
	t.Run("ASlowClient", func(t *testing.T) {
		if os.Getenv("QA_ORCH_TOOLS") == "" {
			t.Skip("it takes ten seconds; .ci/run runs it")
		}
		contains(t, raw(10), "408")
	})
}
