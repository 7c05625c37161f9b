package executor_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestAnInterruptedReviewResumes(t *testing.T) {
	r := newRig(t, newRepo(t).Dir)
	ctx, interrupt := context.WithCancel(t.Context())
	// The answer arrives just as the review is cancelled.
	r.on("omission_auditor", func(executor.Job, *modeltest.Answer) error {
		interrupt()
		return nil
	})
	result, err := r.Review(ctx, r.request)
	if !errors.Is(err, context.Canceled) || result.Outcome != review.Partial || len(result.Reports) != 4 {
		t.Fatalf("got %+v, %v", result, err)
	}
	if result = r.expect(review.Completed); result.Reused != 4 || len(result.Attempts) != 1 || len(result.Findings) != 1 {
		t.Errorf("%d answers were reused, and %d paid for", result.Reused, len(result.Attempts))
	}
}

func TestWhatRetiresACheckpoint(t *testing.T) {
	damage := func(change func(string) string) func(*rig) {
		return func(r *rig) {
			err := r.Service.Store.Update(t.Context(), func(tx *store.Tx) (err error) {
				for key := range tx.Scan(store.Range{}) {
					if !strings.Contains(key, "/checkpoint/") {
						continue
					}
					value, _ := tx.Get(key)
					err = errors.Join(err, tx.Set(key, []byte(change(string(value)))))
				}
				return err
			})
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	repo := newRepo(t)
	for name, test := range map[string]struct {
		change func(*rig)
		reused int
	}{
		"a new commit id":   {func(*rig) { repo.Git("commit", "--amend", "--no-edit", "--date=2001-01-01") }, 5},
		"no cache":          {func(r *rig) { r.NoCache = true }, 0},
		"one stage's model": {func(r *rig) { r.Models = executor.Models{executor.Synthesis: {Reasoning: "high"}} }, 4},
		"cut short":         {damage(func(value string) string { return value[:len(value)/2] }), 0},
		"altered":           {damage(strings.NewReplacer("whole packet", "first half", "guards", "stops").Replace), 0},
	} {
		r := newRig(t, repo.Dir)
		r.expect(review.Completed)
		test.change(r)
		if result := r.expect(review.Completed); result.Reused != test.reused || len(result.Attempts) != 5-test.reused {
			t.Errorf("%s: %d answers were reused, want %d", name, result.Reused, test.reused)
		}
	}
}

func TestAReReviewPaysForWhatChangedAndLabelsFindings(t *testing.T) {
	repo := newWideRepo(t, 30)
	r := newRig(t, repo.Dir)
	r.SliceBytes = 5000
	r.request.Change.Commit, r.request.Change.Base, r.request.Change.Head = "", repo.Git("rev-parse", "HEAD^"), "HEAD"
	first := r.expect(review.Completed)

	// The fix is in the first file, so every later candidate's number changes.
	repo.Commit(testkit.Files{"part000/notes.txt": "fixed\n" + strings.Repeat("some more text\n", 40)})
	r.request.Change.Since = "last"
	r.on("code_reviewer", func(_ executor.Job, answer *modeltest.Answer) error {
		answer.Candidates = append(answer.Candidates, modeltest.Candidate("part000/notes.txt", 1, "fixed"))
		answer.Candidates[0].Title = "Another defect"
		return nil
	})
	second := r.expect(review.Completed)
	labels := map[string]int{}
	for _, finding := range second.Findings {
		labels[finding.Label]++
	}
	if labels["open"] != 29 || labels["new"] != 1 || len(second.Resolved) != 1 {
		t.Errorf("the labels are %v, with %d resolved", labels, len(second.Resolved))
	}
	if reviewed := r.model.calls("code_reviewer"); len(reviewed) != 1 || len(reviewed[0].Paths) != 1 || second.Coverage.CarriedHunks != first.Coverage.AttestedHunks-1 {
		t.Errorf("%d slices were read again, and the coverage is %+v", len(reviewed), second.Coverage)
	}

	if len(second.Resolved) > 0 && second.Resolved[0].FixedBecause == "" {
		t.Error("the finding whose line was replaced got no verdict")
	}

	// With nothing changed, nothing goes to the model. Without the cache, all does.
	if third := r.expect(review.Completed); len(r.model.jobs) != 0 || len(third.Findings) != 30 || third.Read == nil {
		t.Errorf("the third review has %d findings, and %d calls", len(third.Findings), len(third.Attempts))
	}
	r.NoCache, r.model.edit = true, nil
	if fresh := r.expect(review.Completed); fresh.Coverage.CarriedHunks != 0 {
		t.Errorf("the coverage is %+v", fresh.Coverage)
	}
}

func TestAReReviewIsShownOnlyTheSignalsOfWhatItReads(t *testing.T) {
	text := "function a() {\n  debugger;\n}\n\n" + strings.Repeat("function same() {}\n\n", 10) + "function b() {\n  return 1;\n}\n"
	repo := testkit.NewRepo(t, testkit.Files{"README.md": "A project.\n"})
	r := newRig(t, repo.Dir)
	r.request.Change.Commit, r.request.Change.Base, r.request.Change.Head = "", repo.Git("rev-parse", "HEAD"), "HEAD"
	repo.Commit(testkit.Files{"a.js": text})
	r.request.Change.Since = r.expect(review.Completed).RunID
	repo.Commit(testkit.Files{"a.js": strings.Replace(text, "return 1", "debugger", 1)})
	result := r.expect(review.Completed)
	if prompt := r.model.calls("code_reviewer")[0].Prompt; strings.Contains(prompt, "head:a.js:2:") || !strings.Contains(prompt, "head:a.js:26:") || len(result.Signals) != 2 {
		t.Errorf("the signals are %+v, after the prompt %s", result.Signals, prompt)
	}
}

func TestAnEarlierFindingOutsideTheChangeIsShownWithItsCode(t *testing.T) {
	repo := newRepo(t)
	r := newRig(t, repo.Dir)
	first := r.expect(review.Completed)
	r.request.Change.Since = first.RunID
	r.request.Change.Commit = repo.Commit(testkit.Files{"other.txt": "edited\n"})
	result := r.expect(review.Completed)
	if prompt := r.model.calls("synthesis")[0].Prompt; !strings.Contains(prompt, "func Sum(a, b int)") || result.Findings[0].Label != "open" {
		t.Errorf("the findings are %+v, after the prompt %s", result.Findings, prompt)
	}
}

func TestAnEarlierFindingOnARemovedLineIsShownWithTheHead(t *testing.T) {
	padding := strings.Repeat("padding\n", 40)
	for want, edit := range map[string]testkit.Files{
		"81 |open\n82 |write\n": {"a.txt": strings.Repeat("new\n", 40) + padding + "open\nwrite\n"},
		"42-|lock\n":            nil,
	} {
		repo := testkit.NewRepo(t, testkit.Files{"a.txt": padding + "open\nlock\nwrite\n"})
		r := newRig(t, repo.Dir)
		r.request.Change.Commit, r.request.Change.Base, r.request.Change.Head = "", repo.Git("rev-parse", "HEAD"), "HEAD"
		repo.Git("rm", "a.txt")
		repo.Commit(edit)
		r.on("code_reviewer", func(_ executor.Job, answer *modeltest.Answer) error {
			answer.Candidates = append(answer.Candidates, modeltest.Candidate("a.txt", 42, "lock"))
			answer.Candidates[0].Locations[0].Side = "base"
			return nil
		})
		r.request.Change.Since, r.model.edit = r.expect(review.Completed).RunID, nil
		repo.Commit(testkit.Files{"more.py": "more = 1\n"})
		r.expect(review.Completed)
		if prompt := r.model.calls("synthesis")[0].Prompt; !strings.Contains(prompt, want) {
			t.Errorf("%q is not in %s", want, prompt)
		}
	}
}

func TestSinceShowsWhatAPushTookBack(t *testing.T) {
	const password = "Zq8vTn2Lw7Rk"
	text := func(guard, n string) string {
		return "def erase(user):\n" + guard + "    wipe(user)\n\n" + strings.Repeat("def same(): pass\n\n", 9) + "def far():\n    return " + n + "\n"
	}
	repo := testkit.NewRepo(t, testkit.Files{"a.py": text("", "1")})
	r := newRig(t, repo.Dir)
	r.request.Change.Commit, r.request.Change.Base, r.request.Change.Head = "", repo.Git("rev-parse", "HEAD"), "HEAD"
	guard := "    require_admin(user, '" + password + "')\n" + strings.Repeat("    check(user)\n", 500)
	repo.Commit(testkit.Files{"a.py": text(guard, "2"), "b.py": "password = '" + password + "'\n"})
	r.request.Change.Since = r.expect(review.Completed).RunID
	repo.Commit(testkit.Files{"a.py": text("", "2"), "b.py": "password = ask()\n"})
	r.on("code_reviewer", func(_ executor.Job, answer *modeltest.Answer) error {
		answer.Candidates = append(answer.Candidates[:0], modeltest.Candidate("a.py", 2, "wipe(user)"))
		return nil
	})
	result := r.expect(review.Completed)
	prompt := r.model.calls("code_reviewer")[0].Prompt
	if !strings.Contains(prompt, " |a.py:2, in erase\n |- require_admin(user, ") || strings.Contains(prompt, password) || strings.Count(prompt, "check(user)") > 50 {
		t.Errorf("the prompt is %s", prompt)
	}
	if !slices.ContainsFunc(result.Findings, func(f review.Finding) bool { return f.Locations[0].StartLine == 2 }) {
		t.Errorf("the findings are %+v", result.Findings)
	}
}
