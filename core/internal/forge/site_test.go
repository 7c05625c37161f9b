package forge_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/internal/forge"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestLocate(t *testing.T) {
	const actions = "GITHUB_ACTIONS=true GITHUB_SERVER_URL=https://git.example GITHUB_REPOSITORY=a/b GITHUB_API_URL=https://git.example/api/v3"
	for _, c := range []struct {
		remote, env, event string
		given              forge.Site
		want               string
	}{
		{remote: "git@github.com:a/b.git", want: "https://api.github.com a/b of-github"},
		{remote: "ssh://git@gitlab.com:2222/a/b/c.git", want: "https://gitlab.com/api/v4 a/b/c of-gitlab"},
		{remote: "https://Codeberg.org/a/b/", want: "https://codeberg.org/api/v1 a/b of-gitea"},
		{remote: "https://github.com/a/b", given: forge.Site{Kind: "gitea"}, want: "https://api.github.com a/b of-github"},
		{remote: "https://acme.ghe.com/a/b", given: forge.Site{Kind: "github"}, want: "https://api.acme.ghe.com a/b of-github"},
		{remote: "http://h:3000/git/a/b.git", given: forge.Site{Kind: "forgejo", URL: "http://h:3000/git/"}, want: "http://h:3000/git/api/v1 a/b of-gitea"},
		{remote: "/srv/b.git", given: forge.Site{URL: "https://github.com", Repository: "a/b"}, want: "https://api.github.com a/b of-github"},
		{remote: "https://gitlab.com.example/a/b", want: "give --forge"},
		{remote: `C:\src\b`, want: "names no server"},
		{remote: "https://github.com/a/b", given: forge.Site{URL: "https://me:secret@h"}, want: "no user name"},
		{env: actions, event: `{"pull_request": {"number": 7}}`, want: "https://git.example/api/v3 a/b of-github"},
		{env: actions + " GITEA_ACTIONS=true", event: `{"issue": {"number": 7, "pull_request": {}}}`, want: "https://git.example/api/v1 a/b of-gitea"},
		{env: actions, event: `{"issue": {"number": 7}}`, want: "give --pr"},
		{env: "GITLAB_CI=true CI_SERVER_URL=https://h CI_PROJECT_PATH=fork/b CI_MERGE_REQUEST_PROJECT_PATH=a/b CI_MERGE_REQUEST_IID=7", want: "https://h/api/v4 a/b of-gitlab"},
	} {
		t.Run(c.want, func(t *testing.T) {
			event := filepath.Join(t.TempDir(), "event.json")
			testkit.WriteFile(t, event, c.event)
			t.Setenv("GITHUB_EVENT_PATH", event)
			for entry := range strings.FieldsSeq("GITHUB_ACTIONS= GITLAB_CI= GITHUB_TOKEN=of-github GITLAB_TOKEN=of-gitlab GITEA_TOKEN=of-gitea " + c.env) {
				name, value, _ := strings.Cut(entry, "=")
				t.Setenv(name, value)
			}
			if c.env == "" {
				c.given.Number = 7
			}
			site, err := forge.Locate(c.given, c.remote)
			if err != nil && !strings.Contains(err.Error(), c.want) {
				t.Error(err)
			} else if err == nil && (site.API+" "+site.Repository+" "+site.Token != c.want || site.Number != 7 || os.Getenv("GITLAB_TOKEN") != "") {
				t.Errorf("got %+v", site)
			}
		})
	}
}

func TestATokenLeavesTheEnvironmentUnderEveryName(t *testing.T) {
	for _, name := range []string{"GITEA_TOKEN", "GH_TOKEN", "OPENAI_API_KEY"} {
		t.Setenv(name, "made-up-token")
	}
	t.Setenv("REPO_URL", "https://bot:made-up-token@example.com/a/b")
	_, _ = forge.Locate(forge.Site{}, "https://gitea.com/a/b") // Even a refusal takes the tokens.
	if left := os.Getenv("GITEA_TOKEN") + os.Getenv("GH_TOKEN") + os.Getenv("REPO_URL"); left != "" || os.Getenv("OPENAI_API_KEY") == "" {
		t.Errorf("the environment still has %q, or lost the model's key", left)
	}
	if text := secret.Mask("try made-up-token"); text != "try "+secret.Hidden {
		t.Errorf("a prompt would hold %q", text)
	}
}
