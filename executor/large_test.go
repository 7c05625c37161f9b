package executor_test

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// gofr from v1.30.0 to v1.40.0: 478 files and 2 MB of diff.
const (
	gofrBase = "9e01054cfcb395810e229ee3675acdd4ba1f8a97"
	gofrHead = "493ab969ea2b6c40a7beb585098a75efd0ef1b6e"
)

// newGofrRig reviews the large change in a scratch repository, which borrows the clone's objects.
func newGofrRig(t testing.TB) (*rig, *testkit.Repo) {
	clones := os.Getenv("QA_ORCH_CLONES")
	if clones == "" {
		t.Skip("needs QA_ORCH_CLONES: a folder with a clone of gofr")
	}
	repo := testkit.NewRepo(t)
	objects := repo.Git("-C", filepath.Join(clones, "gofr"), "rev-parse", "--path-format=absolute", "--git-path", "objects")
	testkit.WriteFile(t, filepath.Join(repo.Dir, ".git", "objects", "info", "alternates"), objects+"\n")
	r := newRig(t, repo.Dir)
	r.request.Change.Selection = evidence.Selection{Repository: repo.Dir, Base: gofrBase, Head: gofrHead}
	return r, repo
}

func TestALargeChangeIsCoveredToTheLastHunk(t *testing.T) {
	r, repo := newGofrRig(t)
	result := r.expect(review.Completed)
	if c := result.Coverage; c.AttestedHunks != c.ReviewableHunks || c.AttestedHunks < 1000 {
		t.Errorf("the coverage is %+v", c)
	}
	// Git's own diff is the check: each line that it adds or removes has to have reached the reviewer.
	shown := map[string]bool{}
	for _, job := range r.model.calls("code_reviewer") {
		for line := range strings.SplitSeq(job.Prompt, "\n") {
			gutter, text, _ := strings.Cut(line, "|")
			shown[strings.TrimLeft(gutter, " 0123456789")+text] = true
		}
	}
	args := []string{"diff", "--find-renames", "--unified=0", "--output-indicator-new=>", "--output-indicator-old=<", gofrBase, gofrHead, "--"}
	for _, file := range result.Change.Files {
		if !file.Reviewable() {
			args = append(args, ":(exclude,literal)"+file.Path, ":(exclude,literal)"+cmp.Or(file.OldPath, file.Path))
		}
	}
	var signs, lines []string
	for line := range strings.SplitSeq(repo.Git(args...), "\n") {
		if sign := map[byte]string{'>': "+", '<': "-"}[(line + " ")[0]]; sign != "" {
			signs, lines = append(signs, sign), append(lines, line[1:])
		}
	}
	for i, line := range strings.Split(secret.Mask(strings.Join(lines, "\n")), "\n") {
		if !shown[signs[i]+line] {
			t.Errorf("not shown: %s%.100s", signs[i], line)
		}
	}
	t.Logf("%d hunks and %d changed lines in %d jobs and %d prompt bytes", result.Coverage.AttestedHunks, len(lines), len(result.Attempts), promptBytes(result))
}

// BenchmarkReReview fixes one file of the large change at a time, and reports what
// the next review pays as a share of the first one's prompt bytes.
func BenchmarkReReview(b *testing.B) {
	const everyNth = 20
	r, repo := newGofrRig(b)
	first := r.expect(review.Completed)
	files := slices.DeleteFunc(first.Change.Files, func(f evidence.File) bool { return f.Additions == 0 || !f.Reviewable() })
	var shares []float64
	for b.Loop() {
		for i := 0; i < len(files); i += everyNth {
			repo.Git("checkout", "-q", "--detach", gofrHead)
			path := files[i].Path
			r.request.Change.Head = repo.Commit(testkit.Files{path: repo.Git("show", gofrHead+":"+path) + "\n// Fixed.\n"})
			shares = append(shares, 100*float64(promptBytes(r.expect(review.Completed)))/float64(promptBytes(first)))
		}
	}
	slices.Sort(shares)
	b.ReportMetric(shares[len(shares)/2], "median-%")
	b.ReportMetric(shares[len(shares)-1], "worst-%")
}

// BenchmarkCriticalPath runs the built program through a bundle whose jobs each take two seconds,
// and reports how far it is over the time of its four steps: three groups, and synthesis.
func BenchmarkCriticalPath(b *testing.B) {
	const job, steps = 2 * time.Second, 4
	repo := newRepo(b)
	slow := func(request modeltest.Request) modeltest.Reply {
		time.Sleep(job)
		return modeltest.Reviewer(request)
	}
	newProgram(b, "openai", repo.Dir, modeltest.Reviewer).expect(b, 1, review.Completed) // Warms the module cache.
	for b.Loop() {
		newProgram(b, "openai", repo.Dir, slow, "--bundle", "ordinary_mr").expect(b, 1, review.Completed)
	}
	b.ReportMetric(100*(b.Elapsed().Seconds()/float64(b.N)/(steps*job).Seconds()-1), "over-%")
}

// BenchmarkManyFiles shows how a whole review grows with the change, given a model that takes no time.
func BenchmarkManyFiles(b *testing.B) {
	for _, files := range []int{500, 5000} {
		b.Run(strconv.Itoa(files), func(b *testing.B) {
			r := newRig(b, newWideRepo(b, files).Dir)
			r.NoCache = true
			b.ReportAllocs()
			for b.Loop() {
				if found := len(r.expect(review.Completed).Findings); found != files {
					b.Fatalf("%d findings", found)
				}
			}
		})
	}
}

func BenchmarkDryRun(b *testing.B) {
	r, _ := newGofrRig(b)
	for b.Loop() {
		if _, err := r.DryRun(b.Context(), r.request); err != nil {
			b.Fatal(err)
		}
	}
}
