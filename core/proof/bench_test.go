package proof_test

import (
	"testing"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/proof"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// BenchmarkOwnWork proves a planted defect in gofr, whose modules must be in the module cache.
// It reports the share of a whole proof's time, from finding the sandbox to removing the copy, in which no test runs.
func BenchmarkOwnWork(b *testing.B) {
	testkit.OnPath(b, "bwrap")
	const path = "pkg/gofr/http/planted.go"
	repo := testkit.NewRepo(b)
	testkit.WriteFile(b, repo.Dir+"/.git/objects/info/alternates",
		repo.Git("-C", testkit.Clone(b, "gofr"), "rev-parse", "--path-format=absolute", "--git-path", "objects")+"\n")
	repo.Git("checkout", "-q", "--detach", "2c0c0997cad66a1ee1e47f95db6a830394157c00")
	repo.Commit(testkit.Files{path: "package http\nconst planted = 1\n"})
	repo.Commit(testkit.Files{path: "package http\nconst planted = 2\n"})
	settings := config.Defaults(b.TempDir())
	change := &review.Change{Pin: must(evidence.Resolve(b.Context(), settings.DataDir, evidence.Selection{Repository: repo.Dir, Commit: "HEAD"})).Pin}
	prove := func() (seconds float64) {
		lab := must(must(proof.NewSite(b.Context(), settings, repo.Dir, proof.Limits{})).Open(b.Context(), change))
		defer lab.Close()
		got := must(lab.Prove(b.Context(), review.ProofTest{
			Path: "pkg/gofr/http/planted_test.go", Test: "TestPlanted",
			Content: "package http\nimport \"testing\"\nfunc TestPlanted(t *testing.T) { if planted != 1 { t.Fail() } }\n",
		}, []report.Edit{{Path: path, StartLine: 2, Text: "const planted = 1"}}))
		if !got.FixVerified {
			b.Fatalf("got %+v", got)
		}
		for _, run := range got.Runs {
			seconds += run.Seconds
		}
		return seconds
	}
	prove()
	var running float64
	for b.Loop() {
		running += prove()
	}
	b.ReportMetric(100*(1-running/b.Elapsed().Seconds()), "own-%")
}
