package server_test

import (
	"flag"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/reportgen"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

var screenshots = flag.String("screenshots", "", "keep the browser test's screenshots in this `folder`")

// fill gives the shop a default branch that has turned red, a test that has turned flaky, and a review.
func fill(t *testing.T, s *site, token string) {
	repo := newShop(t)
	ci := s.client(repo, token)
	for i := range 24 {
		failing := map[bool]string{true: "test_tax "}[i > 8 && i%4 == 1] + map[bool]string{true: "test_refund"}[i > 20]
		repo.Commit(testkit.Files{"notes.md": fmt.Sprintln(i)})
		ci.send(0, failing, "--time", time.Now().Add(time.Duration(i-24)*5*time.Hour).Format(time.RFC3339))
	}
	for number := range 3 {
		ci.pipe(0, junit(reportgen.Run{Tests: 2000, Number: number}), "tests", "import", "-", "--project", "example.com/acme/billing", "--cycle", "e2e", "--commit", fmt.Sprintf("HEAD~%d", 2-number))
	}
	ci.send(0, "", "--project", "example.com/acme/<img src=x>")
	plant(repo)
	ci.send(0, "test_refund test_total")
	model := modeltest.NewServer(t, modeltest.Reviewer)
	repo.Commit(testkit.Files{"debug.py": "breakpoint()\n"})
	signal := ci.review(model).Signals[0]
	repo.Git("checkout", "-q", "main")
	ci.run(0, "dismiss", signal.Fingerprint, "--reason", "For the demo")
	repo.Commit(nil)
	repo.Git("checkout", "-q", "topic")
	ci.review(model)
}

func TestThePagesInChromium(t *testing.T) {
	chromium, playwright := testkit.Tool(t, "chromium"), testkit.Tool(t, "playwright-core")
	gitea, address := testkit.StartGitea(t), testkit.FreeAddress(t)
	var application struct {
		ID     string `json:"client_id"`
		Secret string `json:"client_secret"`
	}
	gitea.Call(t, testkit.GiteaAdmin, "POST /user/applications/oauth2",
		`{"name": "qa-orch", "confidential_client": true, "redirect_uris": ["http://`+address+`/oidc/callback"]}`, &application)
	gitea.AddUser(t, "ana")
	issuer := decode[struct{ Issuer string }]((&site{machine: machine{t: t}, url: gitea.URL}).expect(200, "", "GET /.well-known/openid-configuration", "").body).Issuer
	s := serveAt(t, address, []string{"--url", "http://" + address, "--oidc-issuer", issuer, "--oidc-client-id", application.ID},
		"QA_ORCHESTRATOR_OIDC_CLIENT_SECRET="+application.Secret)
	token := s.token("admin", "--name", "lead")
	contains(t, s.expect(200, token, "GET /", "").body, "qa-orch token create", "QA_ORCHESTRATOR_SERVER="+s.url)
	s.expect(401, "", "GET /oidc/callback?code=made-up&state=", "")
	fill(t, s, s.token("writer", "--name", "ci"))

	cmd := exec.Command("node", "--test-reporter=spec", "testdata/browser.cjs")
	cmd.Env = slices.Concat(s.env, []string{
		"CHROMIUM=" + chromium, "PLAYWRIGHT=" + playwright, "SCREENSHOTS=" + *screenshots, "QA_ORCH=" + testkit.Binary(t),
		"SITE=" + s.url, "SHOP=" + shopPage, "TOKEN=" + token, "PASSWORD=" + testkit.GiteaPassword,
	})
	if out, err := cmd.CombinedOutput(); err != nil {
		s.kill()
		t.Errorf("%v\n%s\n%q", err, out, regexp.MustCompile(`.*"level":"(WARN|ERROR)".*`).FindAll(s.log.Bytes(), -1))
	}
}
