package forges_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cgi"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/qa-orch/qa-orch/testdata/testkit"
)

const (
	title       = "Charge tax on every order"
	description = "Finance wants it before April."
	mockToken   = "made-up-token-of-the-bot"
	// pageSize makes every list one of several pages.
	pageSize = 2
)

type object = map[string]any

// mock is what the mocks of GitHub and GitLab share: a private repository that real git serves, and the comments.
type mock struct {
	t                *testing.T
	kind, repository string
	git              *testkit.Repo
	api              *http.ServeMux
	// opened is main's tip at the time, which is what both forges go on giving as the request's base.
	opened string

	mu       sync.Mutex
	all      []comment
	lastID   int64
	statuses map[string]string
}

func newMock(t *testing.T, kind, repository string) *mock {
	git := testkit.NewRepo(t)
	git.Git("config", "core.bare", "true")
	return &mock{t: t, kind: kind, repository: repository, git: git, api: http.NewServeMux(), statuses: map[string]string{}}
}

func (m *mock) about() (kind, repository, remote, token string) {
	return m.kind, m.repository, m.git.Dir, mockToken
}

func (m *mock) open() { m.opened = m.tip("main") }

func (m *mock) tip(branch string) string { return m.git.Git("rev-parse", branch) }

func (m *mock) ServeHTTP(w http.ResponseWriter, call *http.Request) {
	_, password, _ := call.BasicAuth()
	_, gitPath, isGit := strings.Cut(call.URL.Path, ".git/")
	switch {
	case isGit && password == mockToken && len(call.Header["Authorization"]) == 1:
		git, _ := exec.LookPath("git")
		(&cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{
			"GIT_HTTP_EXPORT_ALL=1", "GIT_PROJECT_ROOT=" + filepath.Dir(m.git.Dir), "PATH_INFO=/" + filepath.Base(m.git.Dir) + "/" + gitPath,
		}}).ServeHTTP(w, call)
	case call.Header.Get("Authorization") == "Bearer "+mockToken:
		m.mu.Lock()
		defer m.mu.Unlock()
		m.api.ServeHTTP(w, call)
	default:
		respond(w, http.StatusUnauthorized, object{"message": "Bad credentials"})
	}
}

// handle adds a route whose handler gets the decoded body, and returns a status and a reply.
func (m *mock) handle(pattern string, handler func(w http.ResponseWriter, call *http.Request, body object) (int, any)) {
	m.api.HandleFunc(pattern, func(w http.ResponseWriter, call *http.Request) {
		var body object
		_ = json.NewDecoder(call.Body).Decode(&body)
		status, reply := handler(w, call, body)
		respond(w, status, reply)
	})
}

func respond(w http.ResponseWriter, status int, reply any) {
	w.Header().Set("Content-Type", "application/json")
	if w.WriteHeader(status); reply != nil {
		_ = json.NewEncoder(w).Encode(reply)
	}
}

// paged sets the headers of both forges.
func paged[T any](w http.ResponseWriter, call *http.Request, all []T) []T {
	query := call.URL.Query()
	page, _ := strconv.Atoi(query.Get("page"))
	page = max(page, 1)
	if page*pageSize < len(all) {
		query.Set("page", fmt.Sprint(page+1))
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, call.Host, call.URL.EscapedPath(), query.Encode()))
		w.Header().Set("X-Next-Page", query.Get("page"))
	}
	return append([]T{}, all[min(len(all), (page-1)*pageSize):min(len(all), page*pageSize)]...)
}

func (m *mock) add(c comment) comment {
	m.lastID++
	if c.ID = m.lastID + 1<<32; c.root == 0 {
		c.root = c.ID
	}
	m.all = append(m.all, c)
	return c
}

// find returns nil where no comment has the id.
func (m *mock) find(id any) *comment {
	if i := slices.IndexFunc(m.all, func(c comment) bool { return fmt.Sprint(c.ID) == id }); i >= 0 {
		return &m.all[i]
	}
	return nil
}

func (m *mock) deleteComment(_ http.ResponseWriter, call *http.Request, _ object) (int, any) {
	if m.find(call.PathValue("id")) == nil {
		return http.StatusNotFound, object{"message": "Not Found"}
	}
	m.all = slices.DeleteFunc(m.all, func(c comment) bool { return fmt.Sprint(c.ID) == call.PathValue("id") })
	return http.StatusNoContent, nil
}

func (m *mock) say(user string, thread *comment, body string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	c := comment{Author: user, Body: body}
	if thread != nil {
		c.Path, c.Line, c.root = thread.Path, thread.Line, thread.root
	}
	m.add(c)
}

func (m *mock) remove(gone comment) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.all = slices.DeleteFunc(m.all, func(c comment) bool { return c.ID == gone.ID })
}

func (m *mock) comments() []comment {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.all)
}

func (m *mock) status(commit, name string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.statuses[commit+name]
}

func accountID(user string) int { return 1 + slices.Index([]string{bot, writer, reader}, user) }

// diffLine has 0 for a side that lacks it.
type diffLine struct{ hunk, old, new int }

// diffOf is a file's part of the request's diff at a commit.
func (m *mock) diffOf(commit, path string) (oldPath string, lines []diffLine) {
	files, _, err := gitdiff.Parse(strings.NewReader(m.git.Git("diff", "-M", "main..."+commit) + "\n"))
	if err != nil {
		m.t.Error(err)
	}
	for _, file := range files {
		if file.NewName != path && (!file.IsDelete || file.OldName != path) {
			continue
		}
		if oldPath = file.OldName; file.IsNew {
			oldPath = path
		}
		for hunk, fragment := range file.TextFragments {
			oldLine, newLine := int(fragment.OldPosition), int(fragment.NewPosition)
			for _, text := range fragment.Lines {
				line := diffLine{hunk: hunk}
				if text.Old() {
					line.old, oldLine = oldLine, oldLine+1
				}
				if text.New() {
					line.new, newLine = newLine, newLine+1
				}
				lines = append(lines, line)
			}
		}
	}
	return oldPath, lines
}

func number(value any) int {
	n, _ := value.(float64)
	return int(n)
}
