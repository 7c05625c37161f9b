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
	"github.com/qa-orch/qa-orch/core/remedy"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/verify"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// proven is a branch with a reproduced finding. Each further review goes on from the one before it.
type proven struct {
	*rig
	repo *testkit.Repo
	site *proof.Site
	last *review.Review
}

func newProven(t *testing.T) *proven {
	r, repo, site := newProofRig(t, review.Confirmed, testOf("assert add(1, 2) == 3"))
	return &proven{r, repo, site, r.prove(site)}
}

// rewritten mends add with too few of its words to count as an edit of the faulty line.
const rewritten = "sum(locals().values())"

func addIs(expression string) testkit.Files {
	return testkit.Files{"calc.py": "def add(a, b):\n    return " + expression + "\n"}
}

// again reviews with a verifier that has one verdict for everything, and checks that the result verifies.
func (p *proven) again(verdict review.Verdict, prove bool) *review.Review {
	p.t.Helper()
	p.request.Change.Selection = evidence.Selection{Repository: p.repo.Dir, Base: p.last.Change.BaseSHA, Head: "HEAD"}
	p.request.Change.Since = p.last.RunID
	p.model.edit = func(_ context.Context, _ executor.Job, answer *modeltest.Answer) error {
		for i := range answer.Decisions {
			answer.Decisions[i].Verdict, answer.Decisions[i].Severity, answer.Decisions[i].Refutation = verdict, review.Low, review.Refutation{}
		}
		return nil
	}
	var site *proof.Site
	if prove {
		p.last, site = p.prove(p.site), p.site
	} else {
		p.last = p.expect(review.Completed)
	}
	saved, _ := json.Marshal(p.last)
	file := filepath.Join(p.t.TempDir(), "review.json")
	testkit.WriteFile(p.t, file, string(saved))
	if got, err := verify.File(p.t.Context(), p.Service, p.repo.Dir, file, site); err != nil || !got.Verified {
		p.t.Errorf("got %+v, %v", got, err)
	}
	return p.last
}

func textOf(t *testing.T, r *review.Review) string {
	var text strings.Builder
	if err := export.Write(&text, "text", r, nil); err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

func TestAFindingStaysOpenWhileItsTestFails(t *testing.T) {
	elsewhere := testkit.Files{"other.py": "x = 1\n"}
	for name, test := range map[string]struct {
		push    testkit.Files
		verdict review.Verdict
		// late has the test run only by a later review.
		late bool
	}{
		"called fixed":           {elsewhere, review.Fixed, false},
		"rejected":               {elsewhere, review.Rejected, false},
		"rejected with no proof": {elsewhere, review.Rejected, true},
		"a wrong edit":           {addIs("a * b"), review.Rejected, false},
		"a wrong edit, no proof": {addIs("a * b"), review.Rejected, true},
		"no line succeeds it":    {testkit.Files{"calc.py": "add = max\n"}, review.Rejected, false},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProven(t)
			id := p.last.Findings[0].ShortID
			p.repo.Commit(test.push)
			for i := 0; test.late && i < 2; i++ {
				if text := textOf(t, p.again(test.verdict, false)); p.last.ExitCode("medium") != review.Failed || !strings.Contains(text, "Review again with --prove, or dismiss it") || strings.Contains(text, "Resolved - ") {
					t.Fatal(text)
				}
			}
			for _, prove := range []bool{true, false, true} {
				got := p.again(test.verdict, prove)
				if open := got.Open(); len(open) != 1 || open[0].ShortID != id || open[0].Severity != review.Medium ||
					len(got.Resolved) > 0 || open[0].Untested || got.ExitCode(review.OnlyReproduced) != review.Failed {
					t.Fatal(textOf(t, got))
				}
			}
			if len(p.model.jobs) > 0 {
				t.Errorf("the same code cost %d calls", len(p.model.jobs))
			}
		})
	}
}

func TestATestIsKeptUntilItGivesAResult(t *testing.T) {
	unloadable := func(files testkit.Files) testkit.Files {
		return testkit.Files{"calc.py": files["calc.py"] + "import absent\n"}
	}
	untouched, edited := addIs("a - b  # "+modeltest.Marker), addIs("max(locals().values())")
	isUntested := func(f review.Finding) bool { return f.Untested }
	type step struct {
		push     testkit.Files
		exit     review.ExitCode
		untested int
	}
	for name, steps := range map[string][]step{
		"open, then edited":   {{unloadable(untouched), review.Failed, 0}, {edited, review.Failed, 0}},
		"closed, then run":    {{unloadable(edited), review.Failed, 1}, {testkit.Files{"other.py": "x = 1\n"}, review.Failed, 1}, {edited, review.Failed, 0}},
		"closed, then mended": {{unloadable(untouched), review.Failed, 0}, {unloadable(edited), review.Failed, 1}, {addIs(rewritten), review.Clean, 0}},
		"its name is taken":   {{testkit.Files{"tests/test_sum.py": "x = 1\n"}, review.Failed, 0}, {edited, review.Failed, 0}, {addIs(rewritten), review.Clean, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProven(t)
			for i, step := range steps {
				p.repo.Commit(step.push)
				got := p.again(review.Confirmed, true)
				text := textOf(t, got)
				if got.ExitCode(review.OnlyReproduced) != step.exit || lists.Count(got.Open(), isUntested) != step.untested || step.untested > 0 && !strings.Contains(text, "its test has given no result") {
					t.Fatalf("push %d exits %d: %s", i, got.ExitCode(review.OnlyReproduced), text)
				}
			}
		})
	}
}

func TestOnlyItsTestOrADismissalClosesAReproducedFinding(t *testing.T) {
	guarded := testkit.Files{"conftest.py": "import calc\n\ncalc.add = lambda a, b: a + b\n"}
	for _, test := range []struct {
		push    testkit.Files
		verdict review.Verdict
	}{{addIs(rewritten), review.Confirmed}, {addIs("b + a"), review.Fixed}, {guarded, review.Fixed}, {guarded, review.Rejected}} {
		p := newProven(t)
		p.repo.Commit(test.push)
		if got := p.again(test.verdict, false); got.ExitCode("medium") != review.Failed {
			t.Fatal(textOf(t, got))
		}
		if got := p.again(test.verdict, true); got.ExitCode("low") != review.Clean || len(got.Resolved) != 1 || len(p.model.calls("proof")) > 0 {
			t.Error(textOf(t, got))
		}
	}

	p := newProven(t)
	p.repo.Commit(testkit.Files{"calc.py": "import absent\n" + addIs("b + a")["calc.py"]})
	held := p.again(review.Confirmed, true)
	request := remedy.DismissRequest{Dir: p.repo.Dir, Review: held.RunID, IDs: []string{held.Open()[0].ShortID}, Reason: "It needs a package that CI lacks."}
	if _, err := remedy.Dismiss(t.Context(), p.Service, request); err != nil {
		t.Fatal(err)
	}
	branch := p.repo.Git("rev-parse", "HEAD")
	p.repo.Git("switch", "-qd", held.Change.BaseSHA)
	p.last.Change.BaseSHA = p.repo.Commit(nil)
	p.repo.Git("switch", "-qd", branch)
	if got := p.again(review.Confirmed, false); got.ExitCode("low") != review.Clean || len(got.DismissedFindings) != 1 {
		t.Error(textOf(t, got))
	}
}

func TestAWronglyMendedFindingMovesToTheNewLine(t *testing.T) {
	p := newProven(t)
	p.repo.Commit(addIs("max(locals().values())"))
	if got := p.again(review.Confirmed, true).Open()[0].Locations[0]; got.Quote != "    return max(locals().values())" {
		t.Errorf("it stands at %+v", got)
	}
	p.repo.Commit(testkit.Files{"other.py": "x = 1\n"})
	if got := p.again(review.Confirmed, false); len(got.Findings) != 1 {
		t.Fatal(textOf(t, got))
	}
	prompt := p.model.calls("synthesis")[0].Prompt
	for _, want := range []string{"2-|    return a + b\n2+|    return max(locals().values())\n", `confirmed as medium, and reproduced by the failing test "test_sum"`} {
		if !strings.Contains(prompt, want) {
			t.Errorf("%q is not in %s", want, prompt)
		}
	}
	p.repo.Commit(addIs("b + a"))
	if got := p.again(review.Confirmed, true); len(got.Open()) > 0 || !strings.Contains(textOf(t, got), "Its test now passes.") {
		t.Error(textOf(t, got))
	}
}

func TestATestThatPassedOnlyWithTheFixKeepsItsFindingOpen(t *testing.T) {
	r, repo, site := newProofRig(t, review.Confirmed, testOf("assert add(1, 2) == 3"))
	repo.Git("reset", "-q", "--hard", "HEAD~")
	repo.Commit(addIs("None"))
	repo.Commit(addIs("a - b  # " + modeltest.Marker))
	p := &proven{r, repo, site, r.prove(site)}
	repo.Commit(addIs("a * b"))
	if got := p.again(review.Confirmed, true); got.ExitCode(review.OnlyReproduced) != review.Failed {
		t.Error(textOf(t, got))
	}
}

func TestARefutedFixIsNeitherOfferedNorAppliedUnnamed(t *testing.T) {
	for fix, why := range map[string]string{"a * b": "the finding's test does not pass with it", "3": "it breaks"} {
		r, repo, site := newProofRig(t, review.Confirmed, testOf("assert add(1, 2) == 3"))
		r.on("code_reviewer", func(_ executor.Job, answer *modeltest.Answer) error {
			answer.Candidates[0].Fix = []report.Edit{{Path: "calc.py", StartLine: 2, Text: "    return " + fix}}
			return nil
		})
		p := &proven{r, repo, site, r.prove(site)}
		for _, got := range []*review.Review{p.last, p.again(review.Confirmed, false)} {
			thread := export.Threads(got, nil, func(int) string { return "suggestion" })[0].Suggesting
			if text := textOf(t, got); strings.Contains(text, "To apply") || !strings.Contains(text, "left out: "+why) || strings.Contains(thread, "return "+fix) {
				t.Errorf("%s\n%s", text, thread)
			}
			if fixes, err := remedy.Fixes(t.Context(), r.Service, remedy.FixRequest{Dir: repo.Dir, Review: got.RunID, All: true}); err != nil || fixes[0].Applied {
				t.Errorf("--all gave %+v, %v", fixes, err)
			}
		}
		named := remedy.FixRequest{Dir: repo.Dir, Review: p.last.RunID, IDs: []string{p.last.Findings[0].ShortID}}
		if fixes, err := remedy.Fixes(t.Context(), r.Service, named); err != nil || !fixes[0].Applied {
			t.Errorf("by name: %+v, %v", fixes, err)
		}
	}
}

func TestALaterReviewErasesNoProof(t *testing.T) {
	r, repo, site := newProofRig(t, review.Confirmed, testOf("assert add(1, 2) == 3"))
	r.on("code_reviewer", func(_ executor.Job, answer *modeltest.Answer) error {
		for i := range answer.Candidates {
			answer.Candidates[i].Fix = []report.Edit{{Path: "calc.py", StartLine: 2, Text: "    return a * b"}}
		}
		return nil
	})
	r.prove(site)
	plain := r.expect(review.Completed)
	if fixes, err := remedy.Fixes(t.Context(), r.Service, remedy.FixRequest{Dir: repo.Dir, Review: "last", All: true}); err != nil || fixes[0].Applied || plain.Findings[0].Proof != nil {
		t.Errorf("--all gave %+v, %v", fixes, err)
	}
	if _, err := r.Service.Check(t.Context(), r.request.Change, r.request.Route); err != nil {
		t.Fatal(err)
	}
	if id, err := r.Service.OwnRunID(t.Context(), "last", repo.Dir); id != plain.RunID {
		t.Errorf("the review to prove is %q, %v", id, err)
	}
	repo.Commit(addIs("a * b"))
	plain.RunID = "last"
	if got := (&proven{r, repo, site, plain}).again(review.Fixed, true); got.ExitCode(review.OnlyReproduced) != review.Failed {
		t.Error(textOf(t, got))
	}
}

func TestAnotherTestStandsInForOneThatNoLongerRuns(t *testing.T) {
	const (
		mended = "func Add(a, b int) int {\n\treturn b + a\n}\n"
		wrong  = "func Add(a, b int) int {\n\treturn a * b\n}\n"
		gone   = "the code that its test called is gone"
		open   = "Still open"
	)
	goTest := func(name, holds string) string {
		return fmt.Sprintf("package calc\n\nimport \"testing\"\n\nfunc %s(t *testing.T) {\n\tif !(%s) {\n\t\tt.Fatal(\"wrong\")\n\t}\n}\n", name, holds)
	}
	answer := func(name, holds string) string {
		return fmt.Sprintf(`{"path": "%s_test.go", "test": %[1]q, "content": %q}`, name, goTest(name, holds))
	}
	code := func(text string) testkit.Files { return testkit.Files{"calc.go": "package calc\n\n" + text} }
	pasted := func(text string) testkit.Files {
		return testkit.Files{"calc.go": code(text)["calc.go"], "calc_test.go": goTest("TestSum", "Add(1, 2) == 3")}
	}
	answers := []string{answer("TestSum", "Add(1, 2) == 3")}
	r, repo, site := newProofRig(t, review.Confirmed, answers...)
	repo.Git("reset", "-q", "--hard", "HEAD~")
	repo.Commit(testkit.Files{"go.mod": "module calc\n", "calc.go": "package calc\n\nfunc Add(a, b int) int {\n\treturn a + b\n}\n"})
	repo.Commit(code("func Add(a, b int) int {\n\treturn a - b // " + modeltest.Marker + "\n}\n"))
	r.model.edit = nil
	first := r.prove(site)
	renamed := strings.NewReplacer("Add", "Plus").Replace
	for name, test := range map[string]struct {
		push         testkit.Files
		answer, want string
	}{
		"pasted":              {pasted(mended), answer("TestAgain", "Add(1, 2) == 3"), "Its test now passes."},
		"pasted, a weak test": {pasted(mended), answer("TestAgain", "Add(1, 0) == 1"), open},
		"pasted, no test":     {pasted(mended), `{"reason": "None."}`, open},
		"pasted, not mended":  {pasted(wrong), answer("TestAgain", "Add(1, 2) == 3"), "(reproduced)"},
		"renamed":             {code(renamed(mended)), answer("TestAgain", "Plus(1, 2) == 3"), gone},
		"renamed, not mended": {code(renamed(wrong)), answer("TestAgain", "Plus(1, 2) == 3"), open},
		"a new signature":     {code("func Add(n [2]int) int {\n\treturn n[0] + n[1]\n}\n"), answer("TestAgain", "Add([2]int{1, 2}) == 3"), gone},
		"deleted":             {code("const Zero = 0\n"), `{"reason": "Add is gone."}`, gone},
		"its file is deleted": {testkit.Files{"other.go": "package calc\n"}, `{"reason": "Add is gone."}`, gone},
	} {
		answers[0] = test.answer
		if repo.Git("reset", "-q", "--hard", first.Change.HeadSHA); test.push["calc.go"] == "" {
			repo.Git("rm", "-q", "calc.go")
		}
		repo.Commit(test.push)
		r.NoCache = true // Some cases ask the same question.
		got := (&proven{r, repo, site, first}).again(review.Fixed, true)
		if text := textOf(t, got); !strings.Contains(text, test.want) || (len(got.Open()) > 0) != (test.want == open || test.want == "(reproduced)") {
			t.Errorf("%s: %s", name, text)
		}
		if prompt := r.model.calls("proof")[0].Prompt; !strings.Contains(prompt, "func TestSum") {
			t.Errorf("%s: %s", name, prompt)
		}
	}
}
