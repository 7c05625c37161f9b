package executor_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// newShop changes a caller, whose callee's callee and whose field's other writer stand outside the packet.
func newShop(t testing.TB) *rig {
	r := newRig(t, testkit.NewRepo(t,
		testkit.Files{
			"sum.go":        "package sum\n\nfunc Sum(a, b int) int {\n\treturn a + b\n}\n",
			"tax/rate.go":   "package tax\n\nfunc RateOf(region string) int {\n\treturn 19 // percent\n}\n",
			"tax/secret.go": "package tax\n\nvar password = \"correct-horse-9\"\n",
			".env":          "KEY=do-not-show\n",
		},
		testkit.Files{"sum.go": "package sum\n\nfunc Sum(a, b int) int {\n" + buggyLine + "\n}\n"},
	).Dir)
	r.request.Route = routing.Route{}
	return r
}

// asking makes one profile or stage ask for the refs of each round, and then answer.
func (r *rig) asking(name string, rounds ...[]string) {
	r.on(name, func(job executor.Job, answer *modeltest.Answer) error {
		if job.Round <= len(rounds) {
			*answer = modeltest.Answer{Lookups: rounds[job.Round-1]}
		}
		return nil
	})
}

func TestTheDefaultRouteIsOneReviewerAndOneVerifier(t *testing.T) {
	r := newRig(t, testkit.NewRepo(t, testkit.Files{"a": "a\n"}, testkit.Files{"app.py": "x = 1\n", "test_app.py": "y = 2\n"}).Dir)
	r.request.Route, r.Language = routing.Route{}, "German"
	result := r.expect(review.Completed)
	if len(r.model.jobs) != 1 || result.Summary != "It changes test_app.py." {
		t.Fatalf("%d jobs gave the summary %q", len(r.model.jobs), result.Summary)
	}
	prompt := r.model.jobs[0].Prompt
	for text, want := range map[string]bool{
		"late-bound closures": true, "injection": true, "Assertions that cannot fail": true, "Untested branches": false, "Missing tests": false,
		"more evidence": false, `"German"`: true, "Rails": false, "risk_signals": false,
	} {
		if strings.Contains(prompt, text) != want {
			t.Errorf("the prompt holds %q: %v", text, !want)
		}
	}
	r = newShop(t)
	if result = r.expect(review.Completed); len(r.model.jobs) != 2 || len(result.Findings) != 1 {
		t.Errorf("%d jobs gave %+v", len(r.model.jobs), result.Findings)
	}
}

func TestLookUpsAreServedCitedAndCheckpointed(t *testing.T) {
	r := newShop(t)
	r.on("code_reviewer", func(job executor.Job, answer *modeltest.Answer) error {
		if job.Round == 1 {
			*answer = modeltest.Answer{Lookups: []string{"def:RateOf", "def:RateOff", "head:.env", "head:tax/secret.go", "nonsense"}}
			return nil
		}
		answer.Candidates = append(answer.Candidates, modeltest.Candidate("tax/rate.go", 4, "return 19 // percent"))
		answer.Candidates[0].EvidenceRefs = []string{"def:RateOf", "head:tax/rate.go:3-5"}
		return nil
	})
	result := r.expect(review.Completed)
	calls := r.model.calls("code_reviewer")
	added, continues := strings.CutPrefix(calls[1].Prompt, calls[0].Prompt)
	if len(calls) != 2 || !continues || !strings.Contains(added, "return 19") || strings.Contains(added, "do-not-show") || strings.Contains(added, "correct-horse") {
		t.Fatalf("after %d calls the prompt is %s", len(calls), calls[1].Prompt)
	}
	if len(result.Findings) != 2 || !slices.Contains(result.Findings[0].EvidenceRefs, "def:RateOf") || result.Attempts[1].Round != 2 {
		t.Errorf("the findings are %+v", result.Findings)
	}
	if prompt := r.model.calls("synthesis")[0].Prompt; !strings.Contains(prompt, "func RateOf") || !strings.HasPrefix(prompt, calls[0].Prompt[:calls[0].PrefixBytes[0]]) {
		t.Errorf("the verifier's prompt is %s", prompt)
	}
	if again := r.expect(review.Completed); again.Reused != 3 || len(again.Findings) != 2 {
		t.Errorf("%d answers were reused", again.Reused)
	}
}

func TestACandidateThatComesWithLookUpsIsInTheNextPrompt(t *testing.T) {
	r := newShop(t)
	r.on("code_reviewer", func(job executor.Job, answer *modeltest.Answer) error {
		if job.Round == 1 {
			answer.Lookups = []string{"def:RateOf"}
		}
		return nil
	})
	title := r.expect(review.Completed).Findings[0].Title
	if prompt := r.model.calls("code_reviewer")[1].Prompt; !strings.Contains(prompt, title) {
		t.Errorf("the prompt is %s", prompt)
	}
}

func TestLookUpsAreBounded(t *testing.T) {
	r := newShop(t)
	r.Lookups = executor.Lookups{Rounds: 2, Count: 1}
	r.asking("code_reviewer", slices.Repeat([][]string{{"head:tax/secret.go", "def:RateOf"}}, 9)...)
	result := r.expect(review.Partial)
	var last []bool
	for _, job := range r.model.calls("code_reviewer") {
		last = append(last, strings.Contains(job.Prompt, "This is the last round"))
		if strings.Contains(job.Prompt, "return 19") {
			t.Errorf("a second look-up was served in round %d", job.Round)
		}
	}
	if fmt.Sprint(last) != "[false false true true]" || result.Coverage.AttestedHunks != 0 {
		t.Errorf("the last rounds were %v", last)
	}

	r.Lookups = executor.Lookups{Off: true}
	r.on("code_reviewer", func(job executor.Job, answer *modeltest.Answer) error {
		if job.Attempt == 1 {
			answer.Candidates, answer.Lookups = nil, []string{"def:RateOf"}
		}
		return nil
	})
	if result = r.expect(review.Completed); len(result.Findings) != 1 || strings.Contains(r.model.jobs[0].Prompt, "ookups") {
		t.Errorf("an unfinished answer was taken, or the prompt offers look-ups: %s", r.model.jobs[0].Prompt)
	}
}

func TestAnAnswerThatStillAsksForCodeCoversNothing(t *testing.T) {
	r := newShop(t)
	r.on("code_reviewer", func(_ executor.Job, answer *modeltest.Answer) error {
		answer.Candidates, answer.Lookups = nil, []string{"def:RateOf"}
		return nil
	})
	r.expect(review.Partial)
}

func TestTheVerifierLooksUpAndDecidesASuspicion(t *testing.T) {
	r := newShop(t)
	r.model.edit = func(_ context.Context, job executor.Job, answer *modeltest.Answer) error {
		if job.Stage == executor.PrimaryReview {
			answer.Candidates, answer.Unverified = nil, []report.Note{{Text: "Sum may subtract.", EvidenceRefs: []string{"diff:" + job.Paths[0]}}, {Text: "It names no place."}}
		} else if job.Round == 1 {
			*answer = modeltest.Answer{Lookups: []string{"uses:RateOf"}}
		}
		return nil
	}
	if result := r.expect(review.Completed); len(result.Findings) != 1 || result.Findings[0].Title != "Sum may subtract." || len(result.Unverified) != 1 || len(result.Attempts) != 3 {
		t.Errorf("the findings are %+v, and the notes %+v", result.Findings, result.Unverified)
	}
}

func TestDuplicatesMeetAcrossSlices(t *testing.T) {
	r := newRig(t, newWideRepo(t, 12).Dir)
	r.SliceBytes, r.request.Route = 5000, routing.Route{}
	r.on("synthesis", mergeAll)
	result := r.expect(review.Completed)
	if len(r.model.calls("code_reviewer")) < 2 || len(result.Findings) != 1 || len(result.Findings[0].Sources) != 12 {
		t.Errorf("the findings are %+v", result.Findings)
	}
}

func TestTheGravestWordOnADefectStands(t *testing.T) {
	for name, edit := range map[string]func(executor.Job, *modeltest.Answer){
		"decided twice": func(_ executor.Job, answer *modeltest.Answer) {
			again := answer.Decisions[0]
			again.Severity = review.Blocker
			answer.Decisions[0].Verdict, answer.Decisions[0].Refutation.Status = review.Rejected, ""
			answer.Decisions = append(answer.Decisions, again)
		},
		"a duplicate": func(job executor.Job, answer *modeltest.Answer) {
			answer.Decisions[1].Verdict, answer.Decisions[1].DuplicateOf = review.Duplicate, &job.Candidates[0].Source
			answer.Decisions[1].Severity = review.Blocker
		},
	} {
		r := newRig(t, newWideRepo(t, 12).Dir)
		r.SliceBytes, r.request.Route = 5000, routing.Route{}
		r.on("synthesis", func(job executor.Job, answer *modeltest.Answer) error {
			for i := range answer.Decisions {
				answer.Decisions[i].Severity = review.Low
			}
			edit(job, answer)
			return nil
		})
		if findings := r.expect(review.Completed).Findings; !slices.ContainsFunc(findings, func(f review.Finding) bool { return f.Severity == review.Blocker }) {
			t.Errorf("%s: the blocker is lost among %d findings", name, len(findings))
		}
	}
}

func TestAModelThatCouldNotReviewLeavesTheReviewPartial(t *testing.T) {
	r := newShop(t)
	r.NoCache = true
	r.on("code_reviewer", func(_ executor.Job, answer *modeltest.Answer) error {
		answer.Candidates, answer.CoverageGaps = nil, []report.Note{{Text: "The text is cut off."}}
		return nil
	})
	say := func(kind string) {
		r.model.rewrite = func(_ executor.Job, text string) string {
			return strings.Replace(text, `cut off."`, `cut off."`+kind, 1)
		}
	}
	say(`, "kind": "could_not_review"`)
	if result := r.expect(review.Partial); !strings.Contains(result.StopReason, "The text is cut off.") || result.Coverage.AttestedHunks != 0 {
		t.Errorf("%s, with the coverage %+v", result.StopReason, result.Coverage)
	}
	for _, kind := range []string{"", `, "kind": null`, `, "kind": "missing_test"`, `, "kind": "outside_change"`} {
		say(kind)
		r.expect(review.Completed)
	}
}

func TestAFixIsKeptOnlyIfItAppliesAndParses(t *testing.T) {
	for name, test := range map[string]struct {
		edit report.Edit
		kept bool
	}{
		"sound":        {report.Edit{Path: "sum.go", StartLine: 4, Text: "\treturn a + b"}, true},
		"unparsable":   {report.Edit{Path: "sum.go", StartLine: 4, Text: "\treturn (a"}, false},
		"past the end": {report.Edit{Path: "sum.go", StartLine: 40, Text: "x"}, false},
		"backwards":    {report.Edit{Path: "sum.go", StartLine: 4, EndLine: 3, Text: "\treturn a + b"}, false},
		"no change":    {report.Edit{Path: "sum.go", StartLine: 4, Text: buggyLine}, false},
		"no such file": {report.Edit{Path: "../sum.go", StartLine: 1, Text: "x"}, false},
		"on a secret":  {report.Edit{Path: "tax/secret.go", StartLine: 3, Text: "var password = 1"}, false},
	} {
		r := newShop(t)
		r.on("code_reviewer", func(_ executor.Job, answer *modeltest.Answer) error {
			answer.Candidates[0].Fix = []report.Edit{test.edit}
			return nil
		})
		if fix := r.expect(review.Completed).Findings[0].Fix; (fix != nil) != test.kept || (test.kept && fix[0].Original != buggyLine+"\n") {
			t.Errorf("%s: the fix is %+v", name, fix)
		}
	}
}

func TestAFixIsDroppedWhereItsLinesAreAGuess(t *testing.T) {
	for name, guess := range map[string]func(*report.Candidate){
		"miscounted": func(c *report.Candidate) {
			c.Locations[0].StartLine, c.Locations[0].EndLine = 2, 2
			c.Fix = []report.Edit{{Path: "sum.go", StartLine: 2, Text: "var a = 1"}}
		},
		"unseen": func(c *report.Candidate) {
			c.Fix = []report.Edit{{Path: "tax/rate.go", StartLine: 4, Text: "\treturn 7"}}
		},
	} {
		r := newShop(t)
		r.on("code_reviewer", func(_ executor.Job, answer *modeltest.Answer) error {
			guess(&answer.Candidates[0])
			return nil
		})
		if fix := r.expect(review.Completed).Findings[0].Fix; fix != nil {
			t.Errorf("%s: the fix is %+v", name, fix)
		}
	}
}

func TestAJoinedProfileJudgesItsOwnCandidates(t *testing.T) {
	r := newShop(t)
	r.request.Route.Extra = []string{"security_reviewer"}
	r.model.rewrite = func(job executor.Job, text string) string {
		details := map[int]string{1: `{"cwe":"none","entry_point":"x"}`, 2: `{"cwe":"CWE-682","entry_point":"x"}`}[job.Attempt]
		return strings.Replace(text, `"title"`, `"checklist":"security_reviewer","details":`+details+`,"title"`, 1)
	}
	result := r.expect(review.Completed)
	if len(result.Findings) != 1 || result.Findings[0].Sources[0].Profile != "security_reviewer" || outcomes(result, "code_reviewer") != "retryable_error completed" {
		t.Errorf("the findings are %+v, after %+v", result.Findings, result.Attempts)
	}
}

func TestAJobIsToldEachFaultOnceAndInItsOwnTerms(t *testing.T) {
	for _, test := range []struct {
		profile, want, unwanted string
		candidates, bytes       int
	}{
		{"security_reviewer", "schema for details", "details_schema", 1, 10},
		{"code_reviewer", "256 KiB; shorten it", "more: true", 100, 3000},
		{"code_explorer", "reports no candidates", "reports no findings", 1, 10},
	} {
		r := newShop(t)
		r.request.Route = routing.Route{Profile: test.profile}
		r.model.rewrite = func(executor.Job, string) string {
			candidate := `{"title":"a","failure_condition":"b","flip_condition":"c","description":"` + strings.Repeat("d ", test.bytes/2) +
				`","source_locations":[{"path":"sum.go","start_line":3,"quote":"func Sum(a, b int) int {"}]}`
			return `{"summary":"e","reviewed_diff_hunk_indexes":[0],"finding_candidates":[` + strings.Repeat(candidate+",", test.candidates-1) + candidate + `]}`
		}
		if reason := r.expect(review.Partial).StopReason; !strings.Contains(reason, test.want) || strings.Contains(reason, test.unwanted) {
			t.Errorf("%s is told: %s", test.profile, reason)
		}
	}
}

func TestTheVerifierIsShownWhatAFlipConditionNames(t *testing.T) {
	r := newShop(t)
	r.on("code_reviewer", func(_ executor.Job, answer *modeltest.Answer) error {
		answer.Candidates[0].FlipCondition = "It is harmless if RateOf is negative, e.g. for a noSuchName."
		return nil
	})
	r.expect(review.Completed)
	if prompt := r.model.calls("synthesis")[0].Prompt; !strings.Contains(prompt, "return 19") || strings.Count(prompt, "noSuchName") != 1 {
		t.Errorf("the prompt is %s", prompt)
	}
}

func TestTheVerifierIsShownAPlaceThatAFlipConditionGivesWithoutItsFolders(t *testing.T) {
	r := newRig(t, testkit.NewRepo(t, testkit.Files{"conf/deep/limits.txt": strings.Repeat("far\n", 60) + "the ceiling is 19\n"},
		testkit.Files{"b.py": "fetch() # " + modeltest.Marker + "\n"}).Dir)
	r.request.Route = routing.Route{}
	r.on("code_reviewer", func(_ executor.Job, answer *modeltest.Answer) error {
		answer.Candidates[0].FlipCondition = "It is harmless if the ceiling (limits.txt:61) is higher, or nowhere.txt:3 says so."
		return nil
	})
	r.expect(review.Completed)
	if prompt := r.model.calls("synthesis")[0].Prompt; !strings.Contains(prompt, "the ceiling is 19") || strings.Count(prompt, "far\n") != 15 {
		t.Errorf("the prompt is %s", prompt)
	}
}

func TestTheVerifierIsSparedALargePacket(t *testing.T) {
	r := newRig(t, testkit.NewRepo(t, testkit.Files{"a": "1\n"}, testkit.Files{
		"b.py": "fetch() # " + modeltest.Marker + "\n", "c.py": strings.Repeat("unrelated()\n", 2000),
	}).Dir)
	r.request.Route = routing.Route{}
	r.expect(review.Completed)
	prompt := r.model.calls("synthesis")[0].Prompt
	if strings.Contains(prompt, "unrelated()") || !strings.Contains(prompt, "|fetch()") || !strings.Contains(prompt, "== the commit messages") {
		t.Errorf("the prompt is %.3000s", prompt)
	}
}

func TestTheVerifierIsSparedAWideCitation(t *testing.T) {
	r := newRig(t, testkit.NewRepo(t, testkit.Files{"long.txt": "first\n" + strings.Repeat("between\n", 300) + "last\n"},
		testkit.Files{"b.py": "fetch() # " + modeltest.Marker + "\n"}).Dir)
	r.request.Route = routing.Route{}
	r.on("code_reviewer", func(job executor.Job, answer *modeltest.Answer) error {
		if job.Round == 1 {
			*answer = modeltest.Answer{Lookups: []string{"head:long.txt:1-1", "head:long.txt:302-302"}}
		} else {
			answer.Candidates[0].EvidenceRefs = []string{"head:long.txt:1-302", "head:long.txt:302-302"}
		}
		return nil
	})
	r.expect(review.Completed)
	if prompt := r.model.calls("synthesis")[0].Prompt; strings.Contains(prompt, "|between") || !strings.Contains(prompt, "302 |last") {
		t.Errorf("the prompt is %.3000s", prompt)
	}
}

func TestACredentialOfThisProcessReachesNoPrompt(t *testing.T) {
	const token = "5d41402abc4b2a76b9719d911017c5925d41402a"
	secret.Own(token)
	r := newRig(t, testkit.NewRepo(t, testkit.Files{"a": token + "\n"}, testkit.Files{"b.py": "fetch('" + token + "') # " + modeltest.Marker + "\n"}).Dir)
	r.request.Route = routing.Route{}
	r.asking("code_reviewer", []string{"head:a"})
	if found := r.expect(review.Completed).Findings; len(found) != 1 || !strings.Contains(found[0].Locations[0].Quote, secret.Hidden) {
		t.Errorf("the line as it was shown gave the findings %+v", found)
	}
	if prompt := r.model.jobs[1].Prompt; strings.Contains(prompt, token) || strings.Count(prompt, secret.Hidden) < 2 {
		t.Errorf("the prompt is %s", prompt)
	}
}

func TestARefIsNarrowedToWhatWasShown(t *testing.T) {
	r := newShop(t)
	r.on("synthesis", func(job executor.Job, answer *modeltest.Answer) error {
		if job.Round == 1 {
			*answer = modeltest.Answer{Lookups: []string{"head:tax/rate.go:3-4", "def:noSuchThing"}}
		} else {
			answer.Decisions[0].EvidenceRefs = []string{"head:tax/rate.go:1-5", "head:tax/rate.go:4-90", "head:tax/rate.go:1-2", "def:noSuchThing"}
		}
		return nil
	})
	if got := r.expect(review.Completed).Decisions[0].EvidenceRefs; !slices.Equal(got, []string{"head:tax/rate.go:3-4", "head:tax/rate.go:4-4"}) {
		t.Errorf("the verdict cites %q", got)
	}
}
