package forge

import (
	"cmp"
	"encoding/json"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// Kind is a forge's software.
type Kind string

// The kinds of forge. Forgejo has Gitea's API.
const (
	GitHub Kind = "github"
	GitLab Kind = "gitlab"
	Gitea  Kind = "gitea"
)

var kinds = []Kind{GitHub, GitLab, Gitea}

// TokenVariable names the environment variable that holds the token.
func (k Kind) TokenVariable() string { return strings.ToUpper(string(k)) + "_TOKEN" }

// TokenRights says what a token needs in order to post.
func (k Kind) TokenRights() string {
	return map[Kind]string{
		GitHub: "write access to pull requests and statuses, and read access to contents",
		GitLab: "the scope api and the role Developer",
		Gitea:  "the scopes write:repository, write:issue and read:user, of an account that may write there",
	}[k]
}

// Site says where a pull request is.
type Site struct {
	Kind Kind
	// URL is the server's home page, with no final slash.
	URL string
	// API is the root of the REST API, with no final slash.
	API string
	// Repository is OWNER/NAME, with any subgroups between them.
	Repository string
	Number     int
	// Job is the page of the CI job that is running, if any.
	Job   string
	Token string
}

// Locate completes what the user gave, from the CI job's variables or else from the address of the remote.
// It takes every forge's token out of this process's environment, so that no program that it starts inherits one.
func Locate(given Site, remote string) (Site, error) {
	if given.Kind == "forgejo" {
		given.Kind = Gitea
	}
	if given.Kind != "" && !slices.Contains(kinds, given.Kind) {
		return Site{}, fault.Errorf("--forge is %q; use github, gitlab, gitea or forgejo", given.Kind)
	}
	if err := config.CheckBaseURL(given.URL); err != nil {
		return Site{}, fault.Errorf("--forge-url must be the server's home page, such as https://git.example.com, with no user name or query")
	}
	given.URL = strings.TrimRight(given.URL, "/")
	found := fromCI()
	if found.Kind == "" || found.Kind != cmp.Or(given.Kind, found.Kind) || found.URL != cmp.Or(given.URL, found.URL) {
		found = fromRemote(given, remote)
	}
	site := found
	site.Repository, site.Number = cmp.Or(given.Repository, found.Repository), cmp.Or(given.Number, found.Number)
	site.API = cmp.Or(site.API, site.usualAPI())
	site.Token = strings.TrimSpace(os.Getenv(site.Kind.TokenVariable()))
	config.WithdrawTokens()
	return site, site.check()
}

func (s Site) check() error {
	switch owner, name := s.OwnerAndName(); {
	case s.URL == "":
		return fault.Errorf("the remote origin names no server; give --forge and --forge-url")
	case s.Kind == "":
		return fault.Errorf("a token is sent only to a forge that you name, and %s may be any; give --forge github, gitlab or gitea", s.URL)
	case owner == "" || name == "":
		return fault.Errorf("the remote origin names no repository on %s; give --forge-repo OWNER/NAME", s.URL)
	case s.Number <= 0:
		return fault.Errorf("this is no CI job of a pull request; give --pr and the request's number")
	}
	return nil
}

// OwnerAndName splits Repository.
func (s Site) OwnerAndName() (owner, name string) {
	owner, name, _ = strings.Cut(s.Repository, "/")
	return owner, name
}

func (s Site) usualAPI() string {
	switch {
	case s.Kind == GitLab:
		return s.URL + "/api/v4"
	case s.Kind == Gitea:
		return s.URL + "/api/v1"
	case s.URL == "https://github.com" || strings.HasSuffix(s.URL, ".ghe.com"):
		return strings.Replace(s.URL, "://", "://api.", 1)
	}
	return s.URL + "/api/v3"
}

func fromCI() Site {
	env := func(name string) string { return strings.TrimRight(os.Getenv(name), "/") }
	if env("GITLAB_CI") != "" {
		number, _ := strconv.Atoi(env("CI_MERGE_REQUEST_IID"))
		return Site{
			Kind: GitLab, URL: env("CI_SERVER_URL"), API: env("CI_API_V4_URL"), Number: number, Job: env("CI_JOB_URL"),
			Repository: cmp.Or(env("CI_MERGE_REQUEST_PROJECT_PATH"), env("CI_PROJECT_PATH")),
		}
	}
	site := Site{URL: env("GITHUB_SERVER_URL"), Repository: env("GITHUB_REPOSITORY")}
	switch {
	case env("GITEA_ACTIONS")+env("FORGEJO_ACTIONS") != "": // These set GitHub's variables too.
		site.Kind = Gitea
	case env("GITHUB_ACTIONS") != "":
		site.Kind, site.URL, site.API = GitHub, cmp.Or(site.URL, "https://github.com"), env("GITHUB_API_URL")
		if run := env("GITHUB_RUN_ID"); run != "" {
			site.Job = site.URL + "/" + site.Repository + "/actions/runs/" + run
		}
	default:
		return Site{}
	}
	site.Number = numberInEvent(env("GITHUB_EVENT_PATH"))
	return site
}

// numberInEvent finds the request in an event about it, or about a comment on it.
func numberInEvent(path string) int {
	var event struct {
		PullRequest struct{ Number int } `json:"pull_request"`
		Issue       struct {
			Number      int
			PullRequest *struct{} `json:"pull_request"`
		}
	}
	if data, err := plaintext.ReadFile(path, 32<<20); err != nil || json.Unmarshal(data, &event) != nil {
		return 0
	}
	if event.Issue.PullRequest != nil {
		return event.Issue.Number
	}
	return event.PullRequest.Number
}

// fromRemote takes no host for a forge by the look of its name, as that would hand a token to whoever chose the name.
func fromRemote(given Site, remote string) Site {
	server, path := splitRemote(remote)
	site := Site{Kind: given.Kind, URL: cmp.Or(given.URL, server)}
	public := map[string]Kind{"https://github.com": GitHub, "https://gitlab.com": GitLab, "https://gitea.com": Gitea, "https://codeberg.org": Gitea}
	if known := public[site.URL]; known != "" && (given.URL == "" || given.Kind == "") {
		site.Kind = known
	}
	if home, err := url.Parse(site.URL); err == nil {
		path = strings.TrimPrefix(path, home.Path+"/")
	}
	site.Repository = strings.TrimSuffix(strings.Trim(path, "/"), ".git")
	return site
}

// splitRemote gives the web address of a remote's host, and the path there. A folder has neither.
func splitRemote(remote string) (server, path string) {
	if host, rest, isShort := strings.Cut(remote, ":"); isShort && len(host) > 1 && !strings.HasPrefix(rest, "//") && !strings.Contains(host, "/") {
		remote = "ssh://" + host + "/" + strings.TrimPrefix(rest, "/")
	}
	address, err := url.Parse(remote)
	switch {
	case err != nil || address.Host == "":
		return "", ""
	case address.Scheme == "http" || address.Scheme == "https":
		return address.Scheme + "://" + strings.ToLower(address.Host), address.Path
	}
	return "https://" + strings.ToLower(address.Hostname()), address.Path
}
