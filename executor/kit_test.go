package executor_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/realclient"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestMain(m *testing.M) { realclient.Main(m) }

const buggyLine = "\treturn a - b // " + modeltest.Marker

func newRepo(t testing.TB) *testkit.Repo {
	return testkit.NewRepo(t,
		testkit.Files{"sum.go": "package sum\n\nfunc Sum(a, b int) int {\n\treturn a + b\n}\n", "other.txt": "untouched\n"},
		testkit.Files{"sum.go": "package sum\n\nfunc Sum(a, b int) int {\n" + buggyLine + "\n}\n"},
	)
}

// newWideRepo changes one file in each of many folders. Each has the marker on its first line.
func newWideRepo(t testing.TB, folders int) *testkit.Repo {
	files := testkit.Files{}
	for i := range folders {
		files[fmt.Sprintf("part%03d/notes.txt", i)] = fmt.Sprintf("%s %d\n", modeltest.Marker, i) + strings.Repeat("some more text\n", 40)
	}
	return testkit.NewRepo(t, testkit.Files{"README": "base\n"}, files)
}

// model is an executor that answers as modeltest.Read does, after edit has had its say.
type model struct {
	edit func(ctx context.Context, job executor.Job, answer *modeltest.Answer) error
	// rewrite, if set, has the last word on the answer's text.
	rewrite func(job executor.Job, text string) string

	mu   sync.Mutex
	jobs []executor.Job
}

func (*model) Identify(context.Context) (executor.Identity, error) {
	return executor.Identity{Name: "scripted"}, nil
}

func (m *model) Execute(ctx context.Context, job executor.Job) (result executor.Result, err error) {
	m.mu.Lock()
	m.jobs = append(m.jobs, job)
	m.mu.Unlock()
	answer := modeltest.Read(job.Prompt)
	if m.edit != nil {
		err = m.edit(ctx, job, &answer)
	}
	text := answer.String()
	if m.rewrite != nil {
		text = m.rewrite(job, text)
	}
	return executor.Result{Answer: []byte(text)}, err
}

// calls returns the jobs of one profile or stage.
func (m *model) calls(name string) []executor.Job {
	return slices.DeleteFunc(slices.Clone(m.jobs), func(job executor.Job) bool { return job.Profile != name && string(job.Stage) != name })
}

// rig is a supervisor with a data folder of its own, and a request for a repository's last commit.
type rig struct {
	executor.Supervisor
	request executor.Request
	model   *model
	t       testing.TB
}

func newRig(t testing.TB, dir string) *rig {
	settings := config.Defaults(t.TempDir())
	settings.CacheDir = testkit.CacheDir()
	r := &rig{t: t, model: &model{}, request: executor.Request{
		Change: core.ChangeRequest{Selection: evidence.Selection{Repository: dir, Commit: "HEAD"}},
		Route:  routing.Route{Bundle: "ordinary_mr"},
	}}
	r.Service, r.Executor = core.Open(settings), r.model
	t.Cleanup(func() { r.Service.Close() })
	return r
}

// on edits the answers of one profile or stage.
func (r *rig) on(name string, edit func(job executor.Job, answer *modeltest.Answer) error) {
	r.model.edit = func(_ context.Context, job executor.Job, answer *modeltest.Answer) error {
		if job.Profile != name && string(job.Stage) != name {
			return nil
		}
		return edit(job, answer)
	}
}

// expect runs a review, which has to end with the outcome.
func (r *rig) expect(outcome review.Outcome) *review.Review {
	r.t.Helper()
	r.model.jobs = nil
	result, err := r.Review(r.t.Context(), r.request)
	if err != nil {
		r.t.Fatal(err)
	}
	if result.Outcome != outcome {
		r.t.Fatalf("the review is %s (%s), want %s", result.Outcome, result.StopReason, outcome)
	}
	return result
}

// outcomes lists how one profile's attempts ended.
func outcomes(result *review.Review, profile string) string {
	var all []string
	for _, attempt := range result.Attempts {
		if attempt.Profile == profile {
			all = append(all, attempt.Outcome)
		}
	}
	return strings.Join(all, " ")
}

func promptBytes(result *review.Review) (total int) {
	for _, attempt := range result.Attempts {
		total += attempt.PromptBytes
	}
	return total
}
