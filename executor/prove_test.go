package executor_test

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/export"
	"github.com/qa-orch/qa-orch/core/proof"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/core/verify"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/schematest"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// newProofRig reviews a change that breaks add. Its model writes the given tests in turn.
func newProofRig(t *testing.T, verdict review.Verdict, answers ...string) (*rig, *testkit.Repo, *proof.Site) {
	testkit.OnPath(t, "bwrap", "pytest")
	repo := testkit.NewRepo(t,
		testkit.Files{"calc.py": "def add(a, b):\n    return a + b\n", "tests/test_calc.py": "from calc import add\n\ndef test_zero():\n    assert add(1, 0) == 1\n"},
		testkit.Files{"calc.py": "def add(a, b):\n    return a - b  # " + modeltest.Marker + "\n"},
	)
	r := newRig(t, repo.Dir)
	r.request.Route = routing.Route{}
	r.model.edit = func(_ context.Context, job executor.Job, answer *modeltest.Answer) error {
		if job.Stage == executor.PrimaryReview && len(answer.Candidates) > 0 {
			answer.Candidates[0].Fix = []report.Edit{{Path: "calc.py", StartLine: 2, Text: "    return a + b"}}
		} else if job.Stage == executor.Synthesis {
			answer.Decisions[0].Verdict, answer.Decisions[0].Severity, answer.Decisions[0].Refutation = verdict, review.Medium, review.Refutation{}
		}
		return nil
	}
	r.model.rewrite = func(job executor.Job, text string) string {
		if job.Stage == executor.Proof {
			return answers[min(job.Round, len(answers))-1]
		}
		return text
	}
	site, err := proof.NewSite(t.Context(), r.Service.Settings, repo.Dir, proof.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return r, repo, site
}

func testOf(body string) string {
	return fmt.Sprintf(`{"path": "tests/test_sum.py", "test": "test_sum", "content": %q}`, "from calc import add\n\ndef test_sum():\n    "+body+"\n")
}

func (r *rig) prove(site *proof.Site) *review.Review {
	r.t.Helper()
	result, err := r.Prove(r.t.Context(), site, r.expect(review.Completed).RunID)
	if err != nil {
		r.t.Fatal(err)
	}
	return result
}

func TestAProofRepeatsNoSecretOfTheChange(t *testing.T) {
	r, repo, site := newProofRig(t, review.Unverified, testOf("import calc; assert calc.WORD == 'x'  # marmaladetoast"))
	repo.Write(testkit.Files{"calc.py": "def add(a, b):\n    return a - b  # " + modeltest.Marker + "\n\nPASSWORD = 'marmaladetoast'\nWORD = PASSWORD\n"})
	repo.Git("commit", "--amend", "-qam", "Break add")
	saved, _ := json.Marshal(r.prove(site))
	if text := string(saved); strings.Contains(text, "marmaladetoast") || !strings.Contains(text, "AssertionError") {
		t.Errorf("the review is %s", text)
	}
}

func TestAProofIsRepairedAndConfirmsADoubt(t *testing.T) {
	r, repo, site := newProofRig(t, review.Unverified, `{"lookups": ["uses:add"]}`, testOf("assert add(1, 2 == 3"), testOf("assert add(1, 2) == 3"))
	result := r.prove(site)
	jobs := r.model.calls("proof")
	if len(jobs) != 3 || !strings.Contains(jobs[0].Prompt, "def test_zero") || !strings.Contains(strings.TrimPrefix(jobs[2].Prompt, jobs[1].Prompt), "SyntaxError") {
		t.Fatalf("the jobs were %+v", jobs)
	}
	schematest.Check(t, jobs[0].OutputSchema)
	if len(result.Findings) != 1 || !result.Findings[0].Proof.FixVerified || len(result.Attempts) != 5 || result.ExitCode(review.OnlyReproduced) != review.Failed {
		t.Fatalf("the review is %+v", result)
	}
	for _, format := range export.Formats() {
		var text strings.Builder
		if err := export.Write(&text, format, result, nil); err != nil || !strings.Contains(strings.ToLower(text.String()), "reproduced") {
			t.Errorf("%s does not show the status: %v", format, err)
		}
		if (format == "text" || format == "html") && !strings.Contains(text.String(), "assert add(1, 2) == 3") {
			t.Errorf("%s does not show the test", format)
		}
	}

	clone := t.TempDir()
	repo.Git("clone", "-q", repo.Dir, clone)
	elsewhere, _ := proof.NewSite(t.Context(), r.Service.Settings, clone, proof.Limits{})
	saved, _ := json.Marshal(result)
	for _, test := range []struct {
		old, forged string
		site        *proof.Site
		verified    bool
	}{
		{"", "", elsewhere, true},
		{"2) == 3", "0) == 1", nil, true},
		{"2) == 3", "0) == 1", elsewhere, false},
		{`"result":"failed"`, `"result":"passed"`, nil, false},
	} {
		file := filepath.Join(t.TempDir(), "review.json")
		testkit.WriteFile(t, file, strings.ReplaceAll(string(saved), test.old, test.forged))
		if got, err := verify.File(t.Context(), r.Service, clone, file, test.site); err != nil || got.Verified != test.verified {
			t.Errorf("with %q: %+v, %v", test.forged, got, err)
		}
	}
}

func TestAProofThatShowsNothingChangesNoVerdict(t *testing.T) {
	for _, test := range []struct {
		answers []string
		calls   int
		status  review.ProofStatus
		exit    review.ExitCode
	}{
		{[]string{testOf("assert 0"), testOf("assert 0 * 1"), testOf("assert 0 * 2"), testOf("assert add(1, 2) == 3")}, 3, review.Inconclusive, review.Incomplete},
		{[]string{testOf("pass"), `{"reason": "The code is right."}`}, 2, review.NotReproduced, review.Clean},
		{[]string{strings.Replace(testOf("assert add(1, 2) == 3"), "test_sum.py", "test_calc.py", 1)}, 2, review.Inconclusive, review.Incomplete},
		{[]string{testOf("(")}, 2, review.Inconclusive, review.Incomplete},
		{[]string{strings.Replace(testOf("pass"), "from calc", "from absent", 1), `{"reason": "It cannot load."}`}, 2, review.Inconclusive, review.Incomplete},
		{[]string{`{"reason": "It needs a network."}`}, 1, review.Inconclusive, review.Incomplete},
	} {
		r, _, site := newProofRig(t, review.Confirmed, test.answers...)
		result := r.prove(site)
		if got := result.Findings[0].Proof; got.Status != test.status || len(r.model.calls("proof")) != test.calls || result.ExitCode(review.OnlyReproduced) != test.exit {
			t.Errorf("after %d calls: %+v", len(r.model.calls("proof")), got)
		}
	}
	r, _, site := newProofRig(t, review.Rejected, testOf("assert add(1, 2) == 3"))
	if result := r.prove(site); len(result.Findings)+len(r.model.calls("proof")) > 0 {
		t.Errorf("a rejection was overruled: %+v", result.Findings)
	}
}

func TestAFindingWithoutAProofIsNeverGreen(t *testing.T) {
	r, _, site := newProofRig(t, review.Confirmed, "prose")
	result, err := r.Prove(t.Context(), site, r.expect(review.Completed).RunID)
	if err == nil || result.ExitCode(review.OnlyReproduced) != review.Incomplete {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestAProofFollowsItsFindingAndIsRunAgainWithoutAModel(t *testing.T) {
	r, repo, site := newProofRig(t, review.Confirmed, testOf("assert add(1, 2) == 3"))
	first := r.prove(site)
	head := repo.Commit(testkit.Files{"README": "Sums.\n"})
	r.request.Change.Selection = evidence.Selection{Repository: repo.Dir, Base: first.Change.BaseSHA, Head: head}
	r.request.Change.Since = first.RunID
	if code := r.expect(review.Completed).ExitCode(review.OnlyReproduced); code != review.Failed {
		t.Errorf("a push made the exit code %d", code)
	}
	if got := r.prove(site).Findings[0].Proof; got.HeadSHA != head || got.Status != review.Reproduced || len(r.model.calls("proof")) > 0 {
		t.Errorf("the proof is %+v", got)
	}
}
