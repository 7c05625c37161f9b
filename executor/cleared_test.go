package executor_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/verify"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

const (
	guard   = "    check(p)\n"
	eraser  = "def erase(p):\n    audit(p)\n    w = 0\n    v = 0\n    u = 0\n    t = 0\n    return t\n"
	handler = "def handle(p):\n    log(p)\n    erase(p)\n\n\ndef other(p):\n" + guard + "    keep(p)\n"
)

func erasing(text string) testkit.Files {
	return testkit.Files{"app.py": strings.Replace(text, "    return", "    remove(p)  # "+modeltest.Marker+"\n    return", 1)}
}

// guarded is a branch whose reviews each go on from the one before.
type guarded struct {
	*rig
	*testkit.Repo
	byFile bool
}

func newGuarded(t *testing.T, byFile bool) guarded {
	repo := testkit.NewRepo(t, testkit.Files{"app.py": eraser, "h.py": handler})
	repo.Git("switch", "-qc", "topic")
	repo.Commit(erasing(eraser))
	g := guarded{newRig(t, repo.Dir), repo, byFile}
	g.request.Change.Selection, g.request.Change.Since = evidence.Selection{Repository: repo.Dir, Base: "main", Head: "HEAD"}, "last"
	return g
}

func (g guarded) judge(verdict review.Verdict, refs ...string) *review.Review {
	g.on("synthesis", func(_ executor.Job, answer *modeltest.Answer) error {
		for i := range answer.Decisions {
			d := &answer.Decisions[i]
			d.Verdict, d.Severity, d.Rationale, d.Refutation = verdict, review.Blocker, "It is guarded.", review.Refutation{}
			d.EvidenceRefs = append(d.EvidenceRefs, refs...)
		}
		return nil
	})
	g.model.rewrite = func(job executor.Job, text string) string {
		if lookups, _ := json.Marshal(refs); job.Stage == executor.Synthesis && job.Round == 1 && refs != nil {
			return `{"lookups": ` + string(lookups) + `}`
		}
		return text
	}
	t, result := g.t, g.expect(review.Completed)
	saved, _ := json.Marshal(result)
	file := filepath.Join(t.TempDir(), "review.json")
	testkit.WriteFile(t, file, string(saved))
	if got, err := verify.File(t.Context(), g.Service, g.Dir, file, nil); err != nil || !got.Verified {
		t.Errorf("got %+v, %v", got, err)
	}
	if g.byFile {
		g.request.Change.Since = file
	}
	return result
}

// staysClear pushes an edit that must not bring the finding before the verifier.
func (g guarded) staysClear(push testkit.Files) {
	g.Commit(push)
	if got := g.judge(review.Confirmed); len(got.Open())+len(g.model.calls("synthesis")) > 0 {
		g.t.Fatalf("after %q, the finding is judged again", push)
	}
}

func (g guarded) reopens() *review.Review {
	got := g.judge(review.Confirmed)
	if got.ExitCode("blocker") != review.Failed || len(got.Findings) != 1 || !review.IsFingerprint(got.Findings[0].Fingerprint) || len(got.Cleared) > 0 {
		g.t.Fatalf("the findings are %+v, and the cleared %+v", got.Findings, got.Cleared)
	}
	if prompt := g.model.calls("synthesis")[0].Prompt; !strings.Contains(prompt, `("It is guarded.")`) {
		g.t.Errorf("the verifier is not told what had cleared it: %s", prompt)
	}
	return got
}

func TestAFixedFindingReturnsWhenItsGuardGoes(t *testing.T) {
	for i, refs := range [][]string{{"head:h.py:2"}, {"head:h.py:1-4"}, {"diff:h.py"}, {"def:handle"}, {"uses:erase"}, {"search:check(p)"}, nil} {
		t.Run(strings.Join(refs, ""), func(t *testing.T) {
			g := newGuarded(t, i%2 == 1)
			const stays = "z = 1\n" // It keeps h.py in the change.
			id := g.judge(review.Confirmed).Findings[0].ShortID
			withGuard := strings.Replace(handler, "    log", guard+"    log", 1)
			g.Commit(testkit.Files{"h.py": withGuard})
			if got := g.judge(review.Fixed, refs...); len(got.Resolved) != 1 {
				t.Fatal(textOf(t, got))
			}
			g.staysClear(testkit.Files{"README.md": "More.\n"})
			g.staysClear(testkit.Files{"h.py": "import os\n\n\n" + withGuard + stays})
			g.Commit(testkit.Files{"h.py": "import os\n\n\n" + handler + stays})
			if got := g.reopens().Findings[0].ShortID; got != id {
				t.Errorf("its id was %s, and is %s", id, got)
			}
		})
	}
}

func TestARejectedCandidateReturnsWhenARebaseTakesItsGuard(t *testing.T) {
	for file, refs := range map[string][]string{"app.py": nil, "h.py": {"base:h.py:2"}} {
		t.Run(file, func(t *testing.T) {
			g := newGuarded(t, refs != nil)
			g.judge(review.Rejected, refs...)
			g.staysClear(testkit.Files{"more.py": "x = 1\n"})
			g.Git("switch", "-q", "main")
			g.Commit(testkit.Files{file: strings.NewReplacer("    audit(p)\n", "", "    log(p)\n", "").Replace(map[string]string{"app.py": eraser, "h.py": handler}[file])})
			g.Git("rebase", "-q", "main", "topic")
			g.reopens()
		})
	}
}

func TestAClearedCandidateEndsWithItsLine(t *testing.T) {
	g := newGuarded(t, false)
	g.judge(review.Rejected)
	g.Commit(testkit.Files{"app.py": eraser + "x = 1\n"})
	if got := g.judge(review.Confirmed); len(got.Open())+len(got.Resolved)+len(got.Cleared) > 0 {
		t.Error(textOf(t, got))
	}
}
