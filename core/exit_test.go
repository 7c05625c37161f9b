package core

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

const (
	conflict = "<<<<<<< HEAD\nx = 1\n=======\nx = 2\n>>>>>>> topic\n"
	evalRule = "rules: [{rule_id: no-frob, kind: raise, paths: ['**'], condition: c, text: t, rationale: r, pattern: frobnicate, level: error}]\n"
)

// scenario is a change, and what a host answers about it. Untouched, it is clean.
type scenario struct {
	// tip is committed on main after the branch has forked.
	branch, tip testkit.Files
	// asksModel is set by a damage that is in the answer.
	asksModel, skipsHunks, stops bool
	profile, quote, criterion    string
	verdict                      review.Verdict
	// again reviews the change once more with no model, after a push that mends nothing.
	again bool
	// overlooked is the flag by which git is told to overlook a conflict in the working tree.
	overlooked string
}

var damages = map[string]func(*scenario){
	"a conflict":          func(c *scenario) { c.branch["b.py"] = conflict },
	"an oversized source": func(c *scenario) { c.branch["big.py"] = strings.Repeat("x = 1\n", 1<<21) },
	"a Latin-1 byte":      func(c *scenario) { c.branch["latin.js"] = "// caf\xe9\ndebugger;\n" },
	"a NUL":               func(c *scenario) { c.branch["nul.js"] = "// \x00\ndebugger;\n" },
	"UTF-16": func(c *scenario) {
		c.branch["wide.js"] = "\xff\xfe" + strings.Join(strings.Split("debugger;\n", ""), "\x00") + "\x00"
	},
	"a conflict in go.sum": func(c *scenario) { c.branch["go.sum"] = conflict },
	"a vendored key":       func(c *scenario) { c.branch["vendor/own.js"] = "id = 'AKIA" + "Q3EGRT5YH7JK2LMN'\n" },
	"a padded injection": func(c *scenario) {
		c.branch[".github/workflows/a.yml"] = "jobs:\n  a:\n    steps:\n      - run: echo ${{ github.event.issue.title }} " + strings.Repeat("x ", 600) + "\n"
	},
	"an overlooked edit":  func(c *scenario) { c.overlooked = "--assume-unchanged" },
	"a skipped edit":      func(c *scenario) { c.overlooked = "--skip-worktree" },
	"broken settings":     func(c *scenario) { c.branch[".qa-orch.yaml"] = "rule: [\n" },
	"a rule merged since": func(c *scenario) { c.tip[".qa-orch.yaml"], c.branch["c.py"] = evalRule, "frobnicate()\n" },
	"a part of a line":    func(c *scenario) { c.asksModel, c.quote, c.verdict = true, "total / count", review.Confirmed },
	"an unverified high":  func(c *scenario) { c.asksModel, c.quote, c.verdict = true, "share = total / count", review.Unverified },
	"a finding left open": func(c *scenario) {
		c.asksModel, c.quote, c.verdict, c.again = true, "total / count", review.Confirmed, true
	},
	"a contradiction":      func(c *scenario) { c.asksModel, c.criterion = true, "contradicted" },
	"a hunk not read":      func(c *scenario) { c.asksModel, c.skipsHunks = true, true },
	"a reviewer that quit": func(c *scenario) { c.asksModel, c.stops = true, true },
	"only an observer":     func(c *scenario) { c.asksModel, c.profile = true, "code_explorer" },
}

func TestNoDamageEndsClean(t *testing.T) {
	s, random, names := newService(t), rand.New(rand.NewPCG(12, 0)), slices.Sorted(maps.Keys(damages))
	for i := -2; i < 2*len(names); i++ {
		c := scenario{branch: testkit.Files{"a.py": "share = total / count\n"}, tip: testkit.Files{}, asksModel: i%2 == 0}
		var chosen []string
		if i >= 0 { // Each damage alone, and then beside others. The first two rounds have none.
			chosen = []string{names[i%len(names)]}
			for range i / len(names) * (1 + random.IntN(2)) {
				chosen = append(chosen, names[random.IntN(len(names))])
			}
		}
		for _, name := range chosen {
			damages[name](&c)
		}
		t.Run(fmt.Sprint(chosen), func(t *testing.T) {
			t.Parallel()
			if code := c.review(t, s).ExitCode("high"); (code == review.Clean) != (chosen == nil) {
				t.Errorf("the exit code is %d", code)
			}
		})
	}
}

func TestAContradictionLeavesOnlyByAVerdict(t *testing.T) {
	s, repo := newService(t), testkit.NewRepo(t, testkit.Files{"a.py": "share = 0\n"})
	repo.Git("switch", "-qc", "topic")
	repo.Commit(testkit.Files{"a.py": "share = 1\n"})
	given := ChangeRequest{
		Selection: evidence.Selection{Repository: repo.Dir, Base: "main"}, Since: "last",
		Requirements: []evidence.Requirement{{Locator: "T", Text: "Split the bill."}},
	}
	scenario{criterion: "contradicted"}.answer(t, s, given)
	other := given
	other.Requirements = nil
	for _, change := range []ChangeRequest{other, given} {
		r := must(s.Sessions.Review(t.Context(), must(s.Check(t.Context(), change, routing.Route{}))))
		if r.ExitCode("high") != review.Incomplete || !strings.Contains(r.StopReason, "give that requirement again") {
			t.Errorf("with no model the review is %s: %s", r.Outcome, r.StopReason)
		}
	}
	for _, verdict := range []string{"unverified", "unverified", "confirmed"} {
		if code := (scenario{criterion: verdict}).answer(t, s, given).ExitCode("high"); (code == review.Clean) != (verdict == "confirmed") {
			t.Errorf("%s gives the exit code %d", verdict, code)
		}
	}
}

func TestAnUnverifiedRequirementFailsNothingButIsTold(t *testing.T) {
	for _, outcome := range []string{"confirmed", "unverified"} {
		r := scenario{branch: testkit.Files{"a.py": "share = 1\n"}, asksModel: true, criterion: outcome}.review(t, newService(t))
		if r.ExitCode("low") != review.Clean || r.HasRemarks() != (outcome == "unverified") {
			t.Errorf("%s gives the exit code %d, and remarks: %t", outcome, r.ExitCode("low"), r.HasRemarks())
		}
	}
}

func TestACrashedLinterCountsWhereEveryPathIsExcluded(t *testing.T) {
	repo, results := testkit.NewRepo(t, nil, testkit.Files{"package-lock.json": "{}\n"}), filepath.Join(t.TempDir(), "lint.sarif")
	testkit.WriteFile(t, results, `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "l"}}, "invocations": [{"executionSuccessful": false}], "results": []}]}`)
	change := sinceFirstCommit(repo)
	change.Signals = []string{results}
	if r := must(newService(t).Start(t.Context(), material.Request{Change: &change})).Review(); r.ExitCode("high") != review.Incomplete {
		t.Errorf("the review is %s", r.Outcome)
	}
}

func TestARenameUnderNewChecksIsNewText(t *testing.T) {
	const script, workflow = "f();\ndebugger;\n", "jobs:\n  a:\n    steps:\n      - run: echo ${{ github.event.issue.title }}\n"
	s := newService(t)
	for _, c := range []struct {
		from, to, text string
		signals        int
	}{
		{"a.txt", "a.js", script, 1},
		{"tests/a.py", "a.py", "requests.get(url, verify=False)\n", 1},
		{"a.yml", ".github/workflows/a.yml", workflow, 1},
		{"a.js", "b.ts", script, 0},
	} {
		repo := testkit.NewRepo(t, testkit.Files{c.from: c.text})
		repo.Git("switch", "-qc", "topic")
		repo.Git("rm", "-q", c.from)
		repo.Commit(testkit.Files{c.to: c.text})
		change := ChangeRequest{Selection: evidence.Selection{Repository: repo.Dir, Base: "main"}}
		r := must(s.Sessions.Review(t.Context(), must(s.Check(t.Context(), change, routing.Route{}))))
		if len(r.Signals) != c.signals || r.Change.Files[0].Status != report.Renamed {
			t.Errorf("%s to %s gives %+v", c.from, c.to, r.Signals)
		}
	}
}

func (c scenario) review(t *testing.T, s *Service) *review.Review {
	repo := testkit.NewRepo(t, testkit.Files{"a.py": "share = 0\n", "local.py": "x = 0\n"})
	repo.Git("branch", "topic")
	repo.Commit(c.tip)
	repo.Git("switch", "-q", "topic")
	repo.Commit(c.branch)
	change := ChangeRequest{
		Selection:    evidence.Selection{Repository: repo.Dir, Base: "main", Head: "HEAD"},
		Requirements: []evidence.Requirement{{Locator: "T", Text: "Split the bill."}},
	}
	if c.overlooked != "" {
		repo.Git("update-index", c.overlooked, "local.py")
		repo.Write(testkit.Files{"local.py": conflict})
		change.Head = ""
	}
	if c.asksModel {
		if answered := c.answer(t, s, change); !c.again || len(answered.Findings) == 0 {
			return answered
		}
		repo.Commit(testkit.Files{"README.md": "Words.\n"})
		change.Since = "last"
	}
	return must(s.Sessions.Review(t.Context(), must(s.Check(t.Context(), change, routing.Route{}))))
}

func (c scenario) answer(t *testing.T, s *Service, change ChangeRequest) *review.Review {
	started := must(s.Start(t.Context(), material.Request{Change: &change}))
	advance := func(call workflow.Advance) Advanced {
		return must(s.Advance(t.Context(), AdvanceRequest{started.ID, call}))
	}
	r := report.Report{Profile: cmp.Or(c.profile, "code_reviewer"), Scope: "all", ReviewedHunks: started.AllHunks()}
	r.EvidenceMap = []report.EvidenceEntry{{EvidenceRef: "diff:a.py", Description: "d"}}
	final := &review.FinalReport{Summary: "s", Criteria: []review.Criterion{{Ref: "req:T", Outcome: cmp.Or(c.criterion, "confirmed"), Rationale: "r"}}}
	if c.skipsHunks {
		r.ReviewedHunks = nil
	}
	if c.quote != "" && c.profile == "" {
		r.Candidates = []report.Candidate{{ID: "F-01", Title: "t", Locations: []report.Location{{Path: "a.py", StartLine: 1, Quote: c.quote}}}}
		final.Decisions = []review.Decision{{
			Source: review.Source{Profile: r.Profile, CandidateID: "F-01"}, Verdict: c.verdict, Severity: review.High, EvidenceRefs: []string{"diff:a.py"},
		}}
	}
	advance(workflow.Advance{Step: workflow.Triage, Route: routing.Route{Profile: r.Profile}})
	advance(workflow.Advance{Step: workflow.PrimaryReview, Supervised: true, AcceptGaps: true, Risk: &workflow.RiskSignals{}, Reports: []report.Report{r}})
	last := workflow.Advance{Step: workflow.Synthesis}
	if c.stops {
		last.Status, last.StopReason = review.Partial, "I could not review this."
	}
	finish := workflow.Finish{Outcome: advance(last).AllowedOutcomes()[0], Report: final}
	return must(s.Finish(t.Context(), FinishRequest{RunID: started.ID, Finish: finish})).Review()
}
