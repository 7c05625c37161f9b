// Package forges_test runs the built program through the life of a pull request: on a real Gitea, and on mocks of GitHub and GitLab.
package forges_test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// The accounts of every forge. The bot's token is the program's.
const (
	bot    = "bot"
	writer = "wanda"
	reader = "rolf"
)

// server is a forge with one repository, as its users see it.
type server interface {
	http.Handler
	// about gives the value of --forge, the repository's name, where to push, and the bot's token.
	about() (kind, repository, remote, token string)
	// open makes request 1, of the branch feature into main.
	open()
	// say adds a comment to a thread, or where that is nil to the conversation.
	say(user string, thread *comment, body string)
	remove(c comment)
	comments() []comment
	// status is success, failure, error or pending. GitLab has no error, and gives failure.
	status(commit, name string) string
}

type comment struct {
	ID         int64
	Author     string
	Body, Path string
	Line       int
	Resolved   bool
	// root is the comment that started its thread.
	root int64
}

// eachForge runs a test on every kind.
func eachForge(t *testing.T, test func(*testing.T, *request)) {
	for kind, start := range map[string]func(*testing.T) server{"github": startGitHub, "gitlab": startGitLab, "gitea": startGitea} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(t, newRequest(t, start(t)))
		})
	}
}

// request is a pull request with its author's clone, a model, and a gate before the forge.
type request struct {
	server
	t      *testing.T
	kind   string
	url    string
	author *testkit.Repo
	head   string
	model  *modeltest.Server
	// gate may answer a call in the forge's place, and says whether it has.
	gate atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
	// answer may change what the model says.
	answer atomic.Pointer[func(*modeltest.Answer)]
}

const shop = `def total(prices):
    return sum(prices)


def tax(amount):
    rate = 0.2
    return amount * rate
`

func newRequest(t *testing.T, s server) *request {
	if !strings.HasPrefix(t.Name(), "TestTheLifeOfARequest") {
		testkit.Tool(t, "gitea") // The others are slow, and run only with the extra tools.
	}
	r := &request{server: s, t: t, author: testkit.NewRepo(t, testkit.Files{"shop.py": shop, "README.md": "A shop.\n"})}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, call *http.Request) {
		if gate := r.gate.Load(); gate == nil || !(*gate)(w, call) {
			s.ServeHTTP(w, call)
		}
	}))
	t.Cleanup(front.Close)
	r.model = modeltest.NewServer(t, r.reply)
	var remote string
	r.kind, _, remote, _ = s.about()
	r.url = front.URL
	r.author.Git("remote", "add", "origin", remote)
	r.author.Git("push", "-q", "origin", "main")
	r.author.Git("switch", "-qc", "feature")
	r.push(testkit.Files{"README.md": "A shop, with tax.\n"})
	s.open()
	return r
}

// reply finds each planted line, and offers to take its comment off.
func (r *request) reply(call modeltest.Request) modeltest.Reply {
	answer := modeltest.Read(call.Prompt)
	for i := 0; answer.Report != nil && i < len(answer.Candidates); i++ {
		c := &answer.Candidates[i]
		at := c.Locations[0]
		code, name, _ := strings.Cut(at.Quote, "  # "+modeltest.Marker)
		c.ID, c.Title = fmt.Sprintf("F-%02d", i+1), "Defect"+name
		c.Fix = []report.Edit{{Path: at.Path, StartLine: at.StartLine, Text: code + "  # mended"}}
	}
	if change := r.answer.Load(); change != nil {
		(*change)(&answer)
	}
	return modeltest.Reply{Text: answer.String()}
}

func (r *request) grade(severity review.Severity) {
	r.answer.Store(new(func(a *modeltest.Answer) {
		for i := range a.Decisions {
			a.Decisions[i].Severity = severity
		}
	}))
}

func (r *request) setGate(gate func(http.ResponseWriter, *http.Request) bool) { r.gate.Store(&gate) }

// planted is a file with a function for each name, and a defect in each.
func planted(names ...string) (text string) {
	for _, name := range names {
		text += fmt.Sprintf("def %s(x):\n    return x / %[1]s_rate  # %s %[1]s\n\n\n", name, modeltest.Marker)
	}
	return text + "VERSION = 1\n"
}

func (r *request) push(files testkit.Files) {
	r.head = r.author.Commit(files)
	r.author.Git("push", "-qf", "origin", "feature")
}

// job is one run of the program.
type job struct {
	*exec.Cmd
	output strings.Builder
}

// clone is a fresh runner's: one commit deep, of main alone, and with no credentials.
func (r *request) clone() string {
	_, repository, remote, _ := r.about()
	if !strings.Contains(remote, "://") {
		remote = "file://" + remote
	}
	dir := r.t.TempDir()
	r.author.Git("clone", "-q", "--depth", "1", "--branch", "main", remote, dir)
	r.author.Git("-C", dir, "remote", "set-url", "origin", r.url+"/"+repository+".git")
	return dir
}

func (r *request) env() []string {
	_, _, _, token := r.about()
	return slices.Concat(testkit.Env(r.t), testkit.GitEnv, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + r.t.TempDir(), "OPENAI_API_KEY=made-up", strings.ToUpper(r.kind) + "_TOKEN=" + token,
	})
}

func (r *request) job(flags ...string) *job {
	j := &job{Cmd: exec.Command(testkit.Binary(r.t), append([]string{
		"review", "--pr", "1", "--forge", r.kind, "--executor", "openai", "--model", "scripted", "--base-url", r.model.URL + "/v1",
	}, flags...)...)}
	j.Dir, j.Env, j.Stdout, j.Stderr = r.clone(), r.env(), &j.output, &j.output
	return j
}

func (r *request) finish(j *job, wantCode int) string {
	r.t.Helper()
	if j.Process == nil {
		if err := j.Start(); err != nil {
			r.t.Fatal(err)
		}
	}
	_ = j.Wait()
	if code := j.ProcessState.ExitCode(); code != wantCode {
		r.t.Fatalf("exit code %d, want %d:\n%s", code, wantCode, &j.output)
	}
	if _, _, _, token := r.about(); strings.Contains(j.output.String(), token) {
		r.t.Errorf("the token was printed:\n%s", &j.output)
	}
	return j.output.String()
}

// post runs the program on a fresh runner.
func (r *request) post(wantCode int) string {
	r.t.Helper()
	return r.finish(r.job("--post"), wantCode)
}

// together runs jobs at once.
func (r *request) together(wantCode int, jobs ...*job) {
	r.t.Helper()
	for _, j := range jobs {
		if err := j.Start(); err != nil {
			r.t.Fatal(err)
		}
	}
	for _, j := range jobs {
		r.finish(j, wantCode)
	}
}

// meeting holds each of n callers until all have come. Later ones pass.
func meeting(n int) func() {
	var arrived atomic.Int32
	all := make(chan struct{})
	release := sync.OnceFunc(func() { close(all) })
	return func() {
		if int(arrived.Add(1)) >= n {
			release()
		}
		<-all
	}
}

func (r *request) ours(inline bool) []comment {
	return slices.DeleteFunc(r.comments(), func(c comment) bool { return c.Author != bot || (c.Path != "") != inline })
}

// expect holds the request to one summary with these texts, a number of threads and a status. A text after "!" must be absent.
func (r *request) expect(status string, threads int, texts ...string) {
	r.t.Helper()
	summaries := r.ours(false)
	if got := len(r.ours(true)); len(summaries) != 1 || got != threads {
		r.t.Fatalf("%d summaries and %d threads, want 1 and %d: %+v", len(summaries), got, threads, r.comments())
	}
	if r.kind == "gitlab" && status == "error" {
		status = "failure"
	}
	if got := r.status(r.head, "qa-orch"); got != status {
		r.t.Errorf("the status is %q, want %q", got, status)
	}
	holds(r.t, summaries[0].Body, texts...)
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, must := strings.CutPrefix(part, "!"); strings.Contains(text, absent) == must {
			t.Errorf("want %q in:\n%.6000s", part, text)
		}
	}
}

func (r *request) thread(about string) *comment {
	r.t.Helper()
	threads := r.ours(true)
	i := slices.IndexFunc(threads, func(c comment) bool { return strings.Contains(c.Body, about) })
	if i < 0 {
		r.t.Fatalf("no thread is about %q: %+v", about, threads)
	}
	return &threads[i]
}

// promptsDuring returns all that the model was sent.
func (r *request) promptsDuring(work func()) (text string) {
	before := len(r.model.Requests())
	work()
	for _, call := range r.model.Requests()[before:] {
		text += call.Prompt
	}
	return text
}

func isWrite(call *http.Request) bool {
	return call.Method != http.MethodGet && !strings.Contains(call.URL.Path, ".git/") && !strings.HasSuffix(call.URL.Path, "/graphql")
}

func startsThread(call *http.Request) bool {
	ends := func(end string) bool { return strings.HasSuffix(call.URL.Path, end) }
	return call.Method == http.MethodPost && slices.ContainsFunc([]string{"/pulls/1/comments", "/discussions", "/pulls/1/reviews"}, ends)
}

func byID(a, b comment) int { return cmp.Compare(a.ID, b.ID) }
