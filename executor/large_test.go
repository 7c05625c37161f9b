package executor_test

import (
	"cmp"
	"fmt"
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
func newGofrRig(b *testing.B) (*rig, *testkit.Repo) {
	clone, repo := testkit.Clone(b, "gofr"), testkit.NewRepo(b)
	objects := repo.Git("-C", clone, "rev-parse", "--path-format=absolute", "--git-path", "objects")
	testkit.WriteFile(b, filepath.Join(repo.Dir, ".git", "objects", "info", "alternates"), objects+"\n")
	r := newRig(b, repo.Dir)
	r.request.Change.Selection = evidence.Selection{Repository: repo.Dir, Base: gofrBase, Head: gofrHead}
	return r, repo
}

// maxReReviewShare is the most, in percent of a review's prompt bytes, that a fix to one file may cost.
const maxReReviewShare = 10

// generatedFile has six functions, each far enough from the next to be a hunk of its own.
func generatedFile(file int, version string) string {
	var text strings.Builder
	for i := range 6 {
		steps := strings.Repeat("\tn++\n", 4)
		fmt.Fprintf(&text, "\nfunc step%d_%d(n int) {\n%s\tprintln(%q, %[1]d, %[2]d)\n%[3]s}\n", file, i, steps, version)
	}
	return "package p\n" + text.String()
}

func TestALargeChangeIsCoveredWholeAndReReviewedCheaply(t *testing.T) {
	base, head := testkit.Files{}, testkit.Files{}
	for i := range 200 {
		path := fmt.Sprintf("area%d/part%d/file%d.go", i%5, i%20, i)
		base[path], head[path] = generatedFile(i, "old"), generatedFile(i, "new")
	}
	var table strings.Builder
	for i := range 2000 { // One hunk, which takes several slices.
		fmt.Fprintf(&table, "row %d\n", i)
	}
	head["table.txt"] = table.String()
	repo := testkit.NewRepo(t, base, head)
	r := newRig(t, repo.Dir)
	r.SliceBytes = 16_000
	r.request.Change.Selection = evidence.Selection{Repository: repo.Dir, Base: repo.Git("rev-parse", "HEAD^"), Head: "HEAD"}
	first := r.expect(review.Completed)
	if lines := r.checkCoverage(repo, first); lines != 4400 || first.Coverage.AttestedHunks != 1201 {
		t.Errorf("%d changed lines, with the coverage %+v", lines, first.Coverage)
	}
	repo.Commit(testkit.Files{"area2/part7/file7.go": generatedFile(7, "fixed")})
	if paid := promptBytes(r.expect(review.Completed)); paid == 0 || 100*paid > maxReReviewShare*promptBytes(first) {
		t.Errorf("the second review took %d prompt bytes, and the first %d", paid, promptBytes(first))
	}
}

// BenchmarkCoverage reviews the large change, and fails unless all of it reached the reviewer.
func BenchmarkCoverage(b *testing.B) {
	r, repo := newGofrRig(b)
	r.NoCache = true
	for b.Loop() {
		result := r.expect(review.Completed)
		b.ReportMetric(float64(r.checkCoverage(repo, result)), "lines")
		b.ReportMetric(float64(result.Coverage.AttestedHunks), "hunks")
		b.ReportMetric(float64(promptBytes(result)), "prompt-bytes")
	}
}

// checkCoverage holds the rig's last review against git, and returns the number of changed lines.
func (r *rig) checkCoverage(repo *testkit.Repo, result *review.Review) int {
	if c := result.Coverage; c.AttestedHunks != c.ReviewableHunks || c.AttestedHunks == 0 {
		r.t.Errorf("the coverage is %+v", c)
	}
	// Git's own diff is the check: each line that it adds or removes has to have reached the reviewer.
	shown := map[string]bool{}
	for _, job := range r.model.calls("code_reviewer") {
		for line := range strings.SplitSeq(job.Prompt, "\n") {
			gutter, text, _ := strings.Cut(line, "|")
			shown[strings.TrimLeft(gutter, " 0123456789")+text] = true
		}
	}
	args := []string{"diff", "--find-renames", "--unified=0", "--output-indicator-new=>", "--output-indicator-old=<", result.Change.BaseSHA, result.Change.HeadSHA, "--"}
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
			r.t.Errorf("not shown: %s%.100s", signs[i], line)
		}
	}
	return len(lines)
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
	if worst := shares[len(shares)-1]; worst > maxReReviewShare {
		b.Errorf("a fix cost %.1f%% of the first review", worst)
	}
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
