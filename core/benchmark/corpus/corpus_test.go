package corpus

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/qa-orch/qa-orch/core/benchmark"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func mustImport(t *testing.T, name, path string) *Summary {
	t.Helper()
	summary, err := Import(name, path, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if dataset, err := benchmark.LoadDataset(summary.Dataset); err != nil || dataset.SHA256 != summary.DatasetSHA256 {
		t.Fatalf("the dataset does not read back with its digest: %v", err)
	}
	return summary
}

func TestImport(t *testing.T) {
	for _, name := range Names() {
		summary := mustImport(t, name, filepath.Join("testdata", name))
		dataset, _ := os.ReadFile(summary.Dataset)
		results, _ := os.ReadFile(summary.Results)
		testkit.Golden(t, filepath.Join("testdata", name+".golden"), string(dataset)+string(results))
	}
}

func TestAnotherBenchmarksFileIsRefused(t *testing.T) {
	files := map[string]string{
		"martian": "martian/some-judge/evaluations.json", "aacr": "aacr/positive_samples.json", "reviewbench": "reviewbench/golden/shop.json",
	}
	for name := range files {
		for other, file := range files {
			if _, err := Import(name, filepath.Join("testdata", file), t.TempDir()); errors.Is(err, fault.ErrBad) == (name == other) {
				t.Errorf("importing %s as %s: %v", file, name, err)
			}
		}
	}
}

func TestImportOverwritesNoWork(t *testing.T) {
	source := filepath.Join("testdata", "martian")
	summary := mustImport(t, "martian", source)
	if _, err := Import("martian", source, filepath.Dir(summary.Results)); err != nil {
		t.Errorf("a second import: %v", err)
	}
	testkit.WriteFile(t, summary.Results, "edited")
	_, err := Import("martian", source, filepath.Dir(summary.Results))
	if text, _ := os.ReadFile(summary.Results); err == nil || string(text) != "edited" {
		t.Errorf("got %v, and the file holds %.20q", err, text)
	}
}

func TestMartianScoresEqualThePublishedRows(t *testing.T) {
	source := testkit.Shared(t, "benchmarks/martian")
	summary := mustImport(t, "martian", source)
	benchmark, err := benchmark.Load(summary.Dataset, summary.Results)
	if err != nil {
		t.Fatal(err)
	}
	judge := strings.TrimPrefix(benchmark.Results.Runs[0].Adjudicator, "model-labelled: ")
	got := bytes.NewBufferString("judge\ttool\tprs\ttp\tfp\tfn\tcandidates\tprecision\trecall\tf1\n")
	for _, s := range benchmark.Score().Configurations {
		fmt.Fprintf(got, "%s\t%s\t%d\t%d\t%d\t%d\t%d\t%.1f\t%.1f\t%.1f\n", judge, s.ConfigurationID, s.Cases,
			s.GoldMatched, s.FalsePositives, s.Gold-s.GoldMatched, s.Candidates, *s.GoldPrecision*100, *s.Recall*100, *s.F1*100)
	}
	want, _ := os.ReadFile(filepath.Join(source, "expected.tsv"))
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Error(diff)
	}
}

func TestAACRImportsWhole(t *testing.T) {
	s := mustImport(t, "aacr", testkit.Shared(t, "benchmarks/aacr-bench"))
	if s.Cases != 200 || s.Gold != 1505 || s.FalseAlarms != 640 {
		t.Errorf("got %+v", s)
	}
}
