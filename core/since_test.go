package core

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// work is a branch whose review confirmed a removed guard and an added bug.
type work struct {
	*testkit.Repo
	t *testing.T
	s *Service
}

func newWork(t *testing.T) work {
	w := work{testkit.NewRepo(t, testkit.Files{"a.py": "guard()\nrun()\n", "other.py": "x = 0\n"}), t, newService(t)}
	w.Git("switch", "-qc", "topic")
	w.Commit(testkit.Files{"a.py": "run()\nbug()\n"})
	w.review(evidence.Selection{}, "", review.Confirmed, "-guard()", "bug()")
	return w
}

func (w work) review(selection evidence.Selection, since string, verdict review.Verdict, quotes ...string) *review.Review {
	selection.Repository = w.Dir
	id := must(reported(w.t, w.s, ChangeRequest{Selection: selection, Since: since}, quotes...)).ID
	return must(decideAll(w.t, w.s, id, verdict, ""))
}

var (
	// detours mend nothing.
	detours = map[string]func(work){
		"none":         func(work) {},
		"a line moves": func(w work) { w.Commit(testkit.Files{"a.py": "run()\n", "moved.py": "bug()\n"}) },
		"an amendment": func(w work) { w.Git("commit", "--amend", "-qm", "Reworded") },
		"a rebase": func(w work) {
			w.Git("switch", "-q", "main")
			w.Commit(testkit.Files{"main.py": "y = 0\n" + "# " + w.Git("rev-parse", "HEAD") + "\n"})
			w.Git("rebase", "-q", "main", "topic")
		},
	}
	parts = []evidence.Selection{
		{Base: "HEAD~1"}, {Base: "pushed"}, {Commit: "HEAD"}, {Uncommitted: true}, {Staged: true}, {Paths: []string{"other.py"}},
	}
)

func TestNoHistoryLosesAFinding(t *testing.T) {
	random, names := rand.New(rand.NewPCG(12, 1)), slices.Sorted(maps.Keys(detours))
	for i, part := range slices.Repeat(parts, 2) {
		detour, since := names[random.IntN(len(names))], "last"
		if i >= len(parts) && part.Base != "pushed" { // A whole review from another branch starts afresh.
			since = ""
		}
		t.Run(fmt.Sprint(detour, part, since), func(t *testing.T) {
			t.Parallel()
			w := newWork(t)
			detours[detour](w)
			w.Git("branch", "pushed")
			w.Commit(testkit.Files{"other.py": "x = 1\n"})
			w.Write(testkit.Files{"other.py": "x = 2\n"})
			w.Git("add", "other.py")
			if r := w.review(part, since, review.Confirmed); since != "" && len(r.Open()) != 2 {
				t.Errorf("the part has %d open, and %d resolved", len(r.Open()), len(r.Resolved))
			}
			if r := w.review(evidence.Selection{}, "last", review.Confirmed); len(r.Findings) != 2 {
				t.Errorf("the whole has %d findings, and %d resolved", len(r.Findings), len(r.Resolved))
			}
			w.Git("commit", "-qm", "More")
			detours["a rebase"](w)
			w.Write(testkit.Files{"a.py": "guard()\nrun()\n", "moved.py": "# Gone.\n"})
			if r := w.review(evidence.Selection{}, "last", review.Confirmed); r.ExitCode("low") != review.Clean {
				t.Errorf("the mended work has %d open: %v", len(r.Open()), r.CoverageGaps)
			}
		})
	}
}

func TestAReviewOfTheIndexLosesNoFindingOnUnstagedWork(t *testing.T) {
	w := newWork(t)
	w.Write(testkit.Files{"other.py": "x = 1\n", "a.py": "run()\nbug()\nunstaged()\n"})
	w.review(evidence.Selection{}, "last", review.Confirmed, "unstaged()")
	w.Git("add", "other.py")
	for range 2 {
		w.review(evidence.Selection{Staged: true}, "last", review.Confirmed)
	}
	if r := w.review(evidence.Selection{}, "last", review.Rejected); len(r.Earlier) != 3 {
		t.Errorf("%d findings are carried", len(r.Earlier))
	}
	if r := w.review(evidence.Selection{}, "last", review.Confirmed); len(r.Earlier) != 0 {
		t.Errorf("%d rejected findings are back", len(r.Earlier))
	}
}

func TestAReviewOfTheIndexResolvesNothingInAnUnstagedFile(t *testing.T) {
	w := work{testkit.NewRepo(t, testkit.Files{"a.py": "run()\n", "other.py": "x = 0\n"}), t, newService(t)}
	w.Git("switch", "-qc", "topic")
	w.Write(testkit.Files{"a.py": "run()\nbug()\n", "other.py": "x = 1\n"})
	w.review(evidence.Selection{}, "", review.Confirmed, "bug()")
	w.Git("add", "other.py")
	if r := w.review(evidence.Selection{Staged: true}, "last", review.Confirmed); len(r.Resolved) > 0 || len(r.Unsettled) != 1 {
		t.Errorf("%d are resolved, and %d unsettled", len(r.Resolved), len(r.Unsettled))
	}
}

func TestPlainReviewsOfAnEditedLineLeaveOneFinding(t *testing.T) {
	w := newWork(t)
	w.Commit(testkit.Files{"a.py": "run()\nbug()  # Still.\n"})
	w.review(evidence.Selection{}, "", review.Confirmed, "-guard()", "bug()")
	for range 2 {
		if r := w.review(evidence.Selection{}, "last", review.Confirmed); len(r.Earlier) != 2 || len(r.Open()) != 2 {
			t.Errorf("%d are carried, and %d open", len(r.Earlier), len(r.Open()))
		}
	}
}

func TestABranchThatIsMadeAnewHasNoEarlierReview(t *testing.T) {
	w := newWork(t)
	w.Git("switch", "-q", "main")
	w.Git("branch", "-qD", "topic")
	w.Git("switch", "-qc", "topic")
	w.Commit(testkit.Files{"new.py": "q = 1\n"})
	if last, err := w.s.Sessions.Find(t.Context(), "last", w.Dir); err == nil {
		t.Errorf("last is %s", last)
	}
	if r := w.review(evidence.Selection{}, "last", review.Confirmed); r.Since != "" {
		t.Errorf("it goes on from %s, with %d resolved", r.Since, len(r.Resolved))
	}
}

func TestOtherWorkResolvesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		start    []string
		resolved int
	}{
		"a sibling":   {[]string{"switch", "-qc", "other", "main"}, 0},
		"a child":     {[]string{"switch", "-qc", "other"}, 2},
		"a new name":  {[]string{"branch", "-m", "other"}, 2},
		"no relation": {nil, 0},
	} {
		w := newWork(t)
		since := must(w.s.Sessions.Find(t.Context(), "last", w.Dir))
		if c.start == nil {
			w.Repo, c.start = testkit.NewRepo(t, testkit.Files{"b.py": "z = 0\n"}), []string{"switch", "-qc", "topic"}
		}
		w.Git(c.start...)
		w.Commit(testkit.Files{"a.py": "guard()\nrun()\n", "new.py": "q = 1\n"})
		if r := w.review(evidence.Selection{}, since, review.Fixed); len(r.Resolved) != c.resolved || len(r.CoverageGaps) != 2-c.resolved || len(r.Open()) > 0 {
			t.Errorf("%s: %d resolved, %d open, and the gaps %v", name, len(r.Resolved), len(r.Open()), r.CoverageGaps)
		}
	}
}

func TestLastFollowsARepositoryAndNoOther(t *testing.T) {
	const origin = "https://example.com/a/b.git"
	elsewhere := func(w work, put func(to string) error) {
		to := filepath.Join(w.t.TempDir(), "b")
		if err := put(to); err != nil {
			w.t.Fatal(err)
		}
		w.Dir = to
	}
	moved := func(w work) { elsewhere(w, func(to string) error { return os.Rename(w.Dir, to) }) }
	copied := func(w work) { elsewhere(w, func(to string) error { return os.CopyFS(to, os.DirFS(w.Dir)) }) }
	for name, c := range map[string]struct {
		before, after string
		goes          func(work)
		same          bool
	}{
		"respelt in another clone": {origin, "git@example.com:a/b", copied, true},
		"given an origin":          {"", origin, func(work) {}, true},
		"given another origin":     {origin, origin + "/c", func(work) {}, true},
		"moved":                    {"", "", moved, true},
		"a fork on disk":           {t.TempDir(), t.TempDir(), copied, false},
		"copied":                   {"", "", copied, false},
		"a fork":                   {origin, "https://example.com/c/b.git", moved, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := work{testkit.NewRepo(t, testkit.Files{"a.py": "run()\n"}), t, newService(t)}
			w.Git("switch", "-qc", "topic")
			w.Commit(testkit.Files{"a.py": "run()\nbug()\n"})
			w.Git("config", "remote.origin.url", c.before)
			first := w.review(evidence.Selection{}, "", review.Confirmed, "bug()")
			c.goes(w)
			w.Git("config", "remote.origin.url", c.after)
			w.Commit(testkit.Files{"b.py": "y = 1\n"})
			if last, _ := w.s.Sessions.Find(t.Context(), "last", w.Dir); (last == first.RunID) != c.same {
				t.Errorf("last is %q", last)
			}
			if r := w.review(evidence.Selection{}, "last", review.Confirmed); (len(r.Findings) == 1) != c.same || r.NoEarlier == c.same {
				t.Errorf("it goes on from %q, with %d findings", r.Since, len(r.Findings))
			}
		})
	}
}

func TestABranchThatIsCheckedOutAgainGoesOn(t *testing.T) {
	w := newWork(t)
	detours["a rebase"](w)
	w.Git("switch", "-q", "--detach")
	w.Git("branch", "-qD", "topic")
	w.Git("switch", "-qc", "topic")
	if r := w.review(evidence.Selection{}, "last", review.Confirmed); len(r.Findings) != 2 {
		t.Errorf("it has %d findings", len(r.Findings))
	}
}

func TestAStaleBaseEscapesNoRule(t *testing.T) {
	w := newWork(t)
	w.Commit(testkit.Files{"b.py": "frobnicate()\n"})
	w.Git("switch", "-q", "--detach", "main")
	ahead := w.Commit(testkit.Files{".qa-orch.yaml": evalRule})
	for _, c := range []struct {
		remote         string
		signals, notes int
	}{{"stranger", 0, 1}, {"origin", 1, 0}} {
		w.Git("update-ref", "refs/remotes/"+c.remote+"/main", ahead)
		r := w.review(evidence.Selection{Base: "main", Head: "topic"}, "", review.Confirmed)
		if len(r.Signals) != c.signals || strings.Count(fmt.Sprint(r.CoverageGaps), "main is behind") != c.notes {
			t.Errorf("with %s: %v, %v", c.remote, r.Signals, r.CoverageGaps)
		}
	}
}

func TestAReviewThatMissesAFindingHidesItNot(t *testing.T) {
	w := newWork(t)
	var missed *review.Review
	for _, detour := range []string{"none", "a rebase"} {
		detours[detour](w)
		missed = w.review(evidence.Selection{}, "", review.Confirmed)
	}
	w.review(evidence.Selection{}, "", review.Confirmed)
	w.review(evidence.Selection{}, missed.RunID, review.Confirmed)
	if r := w.review(evidence.Selection{}, "last", review.Rejected); len(r.Earlier) != 2 {
		t.Errorf("%d findings are carried", len(r.Earlier))
	}
	w.review(evidence.Selection{}, "", review.Confirmed)
	if r := w.review(evidence.Selection{}, "last", review.Confirmed); len(r.Earlier) != 0 {
		t.Errorf("%d rejected findings are back", len(r.Earlier))
	}
}

func TestOnlyAnEditFixesAFinding(t *testing.T) {
	w := newWork(t)
	for _, step := range []string{"none", "an amendment"} {
		detours[step](w)
		if r := w.review(evidence.Selection{}, "last", review.Fixed); len(r.Unsettled) != 2 {
			t.Errorf("after %s, %d are resolved", step, len(r.Resolved))
		}
	}
	for file, selection := range map[string]evidence.Selection{"README.md": {}, "LICENSE-MIT": {Commit: "HEAD"}, "docs/use.txt": {Paths: []string{"a.py"}}} {
		w.Commit(testkit.Files{file: "Words.\n"})
		if r := w.review(selection, "last", review.Fixed); len(r.Unsettled) != 2 {
			t.Errorf("after %s, %d are resolved", file, len(r.Resolved))
		}
	}
	w.Write(testkit.Files{"other.py": "guard()\n"})
	w.review(evidence.Selection{}, "last", review.Unverified)
	if r := w.review(evidence.Selection{}, "last", review.Fixed); len(r.Resolved) != 2 {
		t.Errorf("after an edit, %d are open", len(r.Open()))
	}
}

func TestADocumentFixesOnlyAFindingThatQuotesOne(t *testing.T) {
	w := newWork(t)
	w.Commit(testkit.Files{"README.md": "Call walk().\n"})
	w.review(evidence.Selection{}, "last", review.Confirmed, "README.md:Call walk().")
	w.Commit(testkit.Files{"README.md": "Call walk().\nIt is to come.\n"})
	if r := w.review(evidence.Selection{}, "last", review.Fixed); len(r.Resolved) != 1 || len(r.Unsettled) != 2 {
		t.Errorf("%d are resolved, and %d open", len(r.Resolved), len(r.Unsettled))
	}
	w.Commit(testkit.Files{"requirements.txt": "guard==2\n"})
	if r := w.review(evidence.Selection{}, "last", review.Fixed); len(r.Resolved) != 2 {
		t.Errorf("after a new dependency, %d are open", len(r.Open()))
	}
}

func TestAPartOfTheWorkPassesOverNoContradiction(t *testing.T) {
	w := work{testkit.NewRepo(t, testkit.Files{"a.py": "guard()\nrun()\n"}), t, newService(t)}
	w.Git("switch", "-qc", "topic")
	w.Commit(testkit.Files{"a.py": "guard()\nrun()\nshare = 1\n"})
	change := ChangeRequest{
		Selection:    evidence.Selection{Repository: w.Dir},
		Requirements: []evidence.Requirement{{Locator: "T", Text: "Split the bill."}},
	}
	scenario{criterion: "contradicted"}.answer(t, w.s, change)
	w.Write(testkit.Files{"a.py": "guard()\nrun()\nshare = 1\nmore()\n"})
	change.Uncommitted, change.Since = true, "last"
	if r := (scenario{criterion: "not_applicable_to_diff"}).answer(t, w.s, change); r.ExitCode("high") == review.Clean {
		t.Error("the contradiction is lost")
	}
}

func TestADoubtOutlivesAnEditThatNoModelHasRead(t *testing.T) {
	w := work{testkit.NewRepo(t, testkit.Files{"a.py": "run()\n"}), t, newService(t)}
	w.Git("switch", "-qc", "topic")
	w.Commit(testkit.Files{"a.py": "bug()\n"})
	w.review(evidence.Selection{}, "", review.Unverified, "bug()")
	w.Commit(testkit.Files{"a.py": "fine()\n"})
	id := must(w.s.Check(t.Context(), ChangeRequest{Selection: evidence.Selection{Repository: w.Dir}, Since: "last"}, routing.Route{}))
	if code := must(w.s.Sessions.Review(t.Context(), id)).ExitCode("high"); code != review.Failed {
		t.Errorf("with no model, the exit code is %d", code)
	}
	if r := w.review(evidence.Selection{}, "last", review.Rejected); len(r.Open())+len(r.Resolved) != 0 {
		t.Errorf("with a model, %d are open and %d resolved", len(r.Open()), len(r.Resolved))
	}
}

func TestAReviewWithNoLineageBelongsToTheHistoryOfItsWork(t *testing.T) {
	for name, edits := range map[string]testkit.Files{"committed": nil, "uncommitted": {"other.py": "x = 1\n"}} {
		t.Run(name, func(t *testing.T) {
			w := work{testkit.NewRepo(t, testkit.Files{"a.py": "run()\n"}), t, newService(t)}
			w.Git("switch", "-qc", "topic")
			w.Commit(testkit.Files{"a.py": "run()\nbug()\n"})
			w.Write(edits)
			m := must(w.s.Gatherer().GatherUnpacked(t.Context(), ChangeRequest{Selection: evidence.Selection{Repository: w.Dir}}))
			m.Handle.Lineage = evidence.Lineage{}
			old := must(w.s.Sessions.Create(t.Context(), m, w.s.conclude(m, routing.Route{Profile: routing.General}))).ID
			w.Commit(testkit.Files{"b.py": "y = 1\n"})
			for _, at := range []struct{ revision, want string }{{"main", ""}, {"main^0", ""}, {"topic", old}} {
				w.Git("checkout", "-q", at.revision)
				if last, _ := w.s.Sessions.Find(t.Context(), "last", w.Dir); last != at.want {
					t.Errorf("at %s, last is %q, want %q", at.revision, last, at.want)
				}
			}
			for _, at := range []struct{ branch, want string }{{"main", ""}, {"topic", old}} {
				request := ChangeRequest{Selection: evidence.Selection{Repository: w.Dir, Head: at.branch}, Since: "last"}
				if since := must(w.s.Gatherer().GatherUnpacked(t.Context(), request)).Since; since != at.want {
					t.Errorf("%s goes on from %q, want %q", at.branch, since, at.want)
				}
			}
		})
	}
}

func TestARewrittenLineLeavesOnlyByAVerdict(t *testing.T) {
	const bad = "def f(u):\n    log(u)\n    bug(u)\n"
	for name, c := range map[string]struct {
		text string
		open int
	}{
		"rewritten":       {"def f(u):\n    log(u)\n    x = [1 for _ in range(3)]\n", 1},
		"and renamed":     {"def g(v):\n    x = [1 for _ in range(3)]\n", 1},
		"deleted":         {"def f(u):\n    log(u)\n", 0},
		"made a reminder": {"def f(u):\n    log(u)\n    # Nothing more.\n", 0},
	} {
		for _, commits := range []bool{true, false} {
			t.Run(fmt.Sprint(name, commits), func(t *testing.T) {
				t.Parallel()
				w := work{testkit.NewRepo(t, testkit.Files{"a.py": ""}), t, newService(t)}
				w.Git("switch", "-qc", "topic")
				edit := func(text string) {
					if w.Write(testkit.Files{"a.py": text}); commits {
						w.Git("commit", "-qam", "Edit")
					}
				}
				edit(bad)
				id := w.review(evidence.Selection{}, "", review.Confirmed, "bug(u)").Findings[0].ShortID
				edit(c.text)
				checked := must(w.s.Check(t.Context(), ChangeRequest{Selection: evidence.Selection{Repository: w.Dir}, Since: "last"}, routing.Route{}))
				if r := must(w.s.Sessions.Review(t.Context(), checked)); r.ExitCode("high") != review.Failed {
					t.Errorf("with no model, %d are resolved", len(r.Resolved))
				}
				if r := w.review(evidence.Selection{}, "last", review.Unverified); len(r.Open()) != c.open {
					t.Errorf("with no verdict, %d are open", len(r.Open()))
				}
				if r := w.review(evidence.Selection{}, "last", review.Fixed); len(r.Open()) != 0 {
					t.Errorf("%d fixed ones are open", len(r.Open()))
				}
				edit(bad)
				if r := w.review(evidence.Selection{}, "last", review.Confirmed); len(r.Findings) != 1 || r.Findings[0].ShortID != id {
					t.Errorf("after a revert, the findings are %+v", r.Findings)
				}
			})
		}
	}
}

func TestCodeIsReadAgainWhenAGuardBesideItGoes(t *testing.T) {
	const (
		guard  = "    require_admin(user)\n"
		caller = "def handle(user):\n" + guard + "    erase(user)\n"
		callee = "def store(user):\n" + guard + "    write(user)\n"
	)
	added := testkit.Files{"erase.py": "def erase(who):\n    wipe(who)\n", "save.py": "def save(who):\n    store(who)\n", "far.py": "def far():\n    return 1\n"}
	added["test_store.py"] = "def test_store():\n    store(None)\n"
	for name, c := range map[string]struct{ base, read, now, again string }{
		"from the base's caller": {caller, caller, strings.Replace(caller, guard, "", 1), "erase.py"},
		"from a new caller":      {"", caller, strings.Replace(caller, guard, "", 1), "erase.py"},
		"from a callee":          {callee, callee, strings.Replace(callee, guard, "", 1), "save.py"},
		"into a comment":         {callee, callee, strings.Replace(callee, "require", "# require", 1), "save.py"},
		"with its whole file":    {caller, caller, "", "erase.py"},
		"none goes":              {callee, callee, strings.Replace(callee, "write", "put", 1), ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := work{testkit.NewRepo(t, testkit.Files{"a.py": c.base}), t, newService(t)}
			w.Git("switch", "-qc", "topic")
			w.Write(testkit.Files{"a.py": c.read})
			w.Commit(added)
			w.review(evidence.Selection{}, "", review.Confirmed)
			if w.Commit(testkit.Files{"a.py": c.now}); c.now == "" {
				w.Git("rm", "-q", "a.py")
			}
			change := ChangeRequest{Selection: evidence.Selection{Repository: w.Dir}, Since: "last"}
			files := must(w.s.Gatherer().Gather(t.Context(), material.Request{Change: &change})).FilesToRead()
			if got := lists.Map(files, func(f evidence.File) string { return f.Path }); !slices.Equal(got, strings.Fields("a.py "+c.again)) {
				t.Errorf("%v are read again", got)
			}
		})
	}
}

func TestCodeIsReadAgainWhenANameThatItSpellsGoes(t *testing.T) {
	gap := "\n" + strings.Repeat("def same(): pass\n\n", 5)
	// The passages beside one that goes are read in any case, so another stands between.
	file := func(first, last string) string { return first + gap + "def between(): return 1\n" + gap + last }
	for name, c := range map[string]struct {
		was, is, use     string
		isHeadGone, want bool
	}{
		"an import":       {was: "import _imp\n", use: "_imp.x", want: true},
		"a constant":      {was: "limit = 1\n", is: "most = 1\n", use: "limit", want: true},
		"a field":         {was: "def init(p):\n    p.total = 0\n", is: "def init(p):\n    pass\n", use: "p.total", want: true},
		"a function":      {was: "def load(): pass\n", is: "def read(): pass\n", use: "load()", want: true},
		"a local":         {was: "def init(p):\n    n = 0\n", is: "def init(p):\n    pass\n", use: "n"},
		"another import":  {was: "import os\n", use: "sys.x"},
		"a new value":     {was: "max_size = 1\n", is: "max_size = 2\n", use: "max_size"},
		"an unknown edit": {was: "import os\n", use: "sys.x", isHeadGone: true, want: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := work{testkit.NewRepo(t, testkit.Files{"a.py": gap + gap}), t, newService(t)}
			w.Git("switch", "-qc", "topic")
			user := "def use(p):\n    return " + c.use + "\n"
			w.Commit(testkit.Files{"a.py": file(c.was, user)})
			w.review(evidence.Selection{}, "", review.Confirmed)
			w.Write(testkit.Files{"a.py": file(c.is, user)})
			if w.Git("commit", "--amend", "-qam", "Edit"); c.isHeadGone {
				w.Git("reflog", "expire", "--expire=now", "--all")
				w.Git("gc", "-q", "--prune=now")
			}
			change := ChangeRequest{Selection: evidence.Selection{Repository: w.Dir}, Since: "last"}
			m := must(w.s.Gatherer().Gather(t.Context(), material.Request{Change: &change}))
			if packet := fmt.Sprint(must(m.WholePacket(t.Context()))); strings.Contains(packet, "+|    return "+c.use) != c.want {
				t.Errorf("the packet is %s", packet)
			}
		})
	}
}
