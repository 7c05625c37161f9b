package forges_test

import (
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestTheLifeOfARequest(t *testing.T) {
	eachForge(t, func(t *testing.T, r *request) {
		resolved := func(name string, want bool) {
			t.Helper()
			if r.kind != "gitea" && r.thread(name).Resolved != want { // Gitea 1.25 has no call for it.
				t.Errorf("the thread of %s is resolved: %v", name, !want)
			}
		}
		r.push(testkit.Files{"rates.py": planted("alpha", "beta", "gamma")})
		holds(t, r.promptsDuring(func() { holds(t, r.finish(r.job(), 1), "Defect alpha") }), title, description)
		if len(r.comments()) > 0 || r.status(r.head, "qa-orch") != "" {
			t.Fatal("something was written without --post")
		}

		holds(t, r.post(1), "Defect alpha", "3 new threads", "The tests have no new status")
		r.expect("failure", 3, "3 high findings", "It changes rates.py", "**High** (new) [`rates.py:2`](<http", r.head[:12], "!has no thread")
		suggestion := map[string]string{"github": "```suggestion\n    return x / beta_rate  # mended\n```", "gitlab": "```suggestion:-0+0\n", "gitea": "+    return x / beta_rate  # mended"}
		if holds(t, r.thread("beta").Body, suggestion[r.kind]); r.thread("beta").Line != 6 {
			t.Errorf("the thread stands on line %d", r.thread("beta").Line)
		}

		t.Log("The same commit again changes nothing that a reader sees.")
		r.post(1)
		r.expect("failure", 3, "3 high findings", "(new)")

		t.Log("A push that mends nothing stays red, and only it is read.")
		r.push(testkit.Files{"README.md": "A shop, with tax and rates.\n"})
		holds(t, r.promptsDuring(func() { r.post(1) }), "with tax and rates", "!== diff:rates.py (added")
		r.expect("failure", 3, "3 high findings", "!(new)")

		t.Log("A rewritten branch mends one.")
		r.author.Git("reset", "-q", "--soft", "main")
		r.push(testkit.Files{"rates.py": planted("beta", "gamma")})
		r.post(1)
		r.expect("failure", 3, "2 high findings", "### Fixed\n\n- **high** `rates.py:2` Defect alpha")
		holds(t, r.thread("alpha").Body, "**Fixed** as of "+r.head[:12])
		resolved("alpha", true)

		t.Log("Only a writer dismisses, and only with a reason.")
		r.say(reader, r.thread("beta"), "/qa-orch dismiss Trust me.")
		r.say(writer, r.thread("beta"), "/qa-orch dismiss")
		r.say(writer, r.thread("beta"), "Do not /qa-orch dismiss this.")
		r.say(writer, r.thread("gamma"), "/qa-orch dismiss It is never zero, @rolf.")
		file := filepath.Join(t.TempDir(), "review.json")
		j := r.job("--post", "--output", file)
		r.finish(j, 1)
		r.expect("failure", 3, "1 high finding", "Defect gamma. Dismissed by wanda: It is never zero, @\u200brolf.",
			"by rolf: they may not write", "by wanda: it gives no reason", "Defect alpha")
		holds(t, r.thread("gamma").Body, "**Waived.** Dismissed by wanda")
		resolved("gamma", true)
		resolved("beta", false)
		verify := r.job()
		verify.Args, verify.Dir = []string{"qa-orch", "verify", file}, j.Dir
		holds(t, r.finish(verify, 0), "pull request's comments dismiss")

		t.Log("A comment in the conversation names its finding, and counts until it is deleted.")
		id := regexp.MustCompile("<sub>`(\\w{8})`").FindStringSubmatch(r.thread("beta").Body)[1]
		r.say(writer, nil, "/qa-orch dismiss "+id+" Agreed with finance.")
		r.post(0)
		r.expect("success", 3, "no findings", "Agreed with finance")
		all := r.comments()
		r.remove(all[len(all)-1])
		r.post(1)
		r.expect("failure", 3, "1 high finding", "!Agreed with finance")
		holds(t, r.thread("beta").Body, "!Waived")
		resolved("beta", false)

		t.Log("A defect that comes back has its old thread.")
		r.push(testkit.Files{"rates.py": planted("alpha", "gamma")})
		r.post(1)
		r.expect("failure", 3, "(new) [`rates.py:2`]", "### Fixed\n\n- **high** `rates.py:2` Defect beta. The mark is gone.\n\n")
		resolved("alpha", false)
		holds(t, r.thread("alpha").Body, "!**Fixed**", "!```suggestion")
	})
}

func TestADuplicateGetsAThreadOnceItsOriginalIsMended(t *testing.T) {
	r := newRequest(t, startGitHub(t))
	r.answer.Store(new(func(a *modeltest.Answer) {
		if all := a.Decisions; len(all) == 2 { // The earlier finding comes last.
			all[0].Verdict, all[0].DuplicateOf = review.Duplicate, &all[1].Source
		}
	}))
	r.push(testkit.Files{"rates.py": planted("alpha")})
	r.post(1)
	r.push(testkit.Files{"fees.py": planted("beta")})
	r.post(1)
	r.expect("failure", 1, "1 high finding")
	holds(t, r.thread("alpha").Body, "fees.py:2")
	r.push(testkit.Files{"rates.py": planted()})
	r.post(1)
	r.expect("failure", 2, "1 high finding", "Defect beta")
	holds(t, r.thread("Defect alpha").Body, "**Fixed**")
}

func TestSignalsHaveThreadsWithNoModel(t *testing.T) {
	eachForge(t, func(t *testing.T, r *request) {
		post := func(want int) {
			t.Helper()
			r.finish(r.job("--post", "--executor", "none", "--model", "", "--base-url", ""), want)
		}
		r.push(testkit.Files{"shop.py": strings.Replace(shop, "    rate =", "    breakpoint()\n    rate =", 1)})
		post(1)
		r.expect("failure", 1, "Checks only", "No model read this change", "`shop.py:6`")
		r.push(testkit.Files{"shop.py": shop})
		post(0)
		r.expect("success", 1, "### Fixed")
		holds(t, r.thread("leftover-debugger").Body, "**Fixed**")

		t.Log("A run with no model closes none of a model's findings.")
		r.push(testkit.Files{"rates.py": planted("alpha")})
		r.post(1)
		r.push(testkit.Files{"README.md": "Cheaper.\n"})
		post(3)
		r.expect("error", 2, "Defect alpha")

		t.Log("It opens one again whose fix is reverted, until a verifier rejects that.")
		r.push(testkit.Files{"rates.py": "RATE = 1\n"})
		r.post(0)
		post(0)
		r.push(testkit.Files{"rates.py": planted("alpha")})
		post(3)
		r.expect("error", 2, "1 high finding")
		holds(t, r.thread("alpha").Body, "!**Fixed**")
		r.push(testkit.Files{"rates.py": "RATE = 1\n"})
		r.post(0)
		r.push(testkit.Files{"rates.py": planted("alpha") + "LIMIT = 2\n"}) // On the very same code, it would keep its verdict.
		r.answer.Store(new(func(a *modeltest.Answer) {
			for i, d := range a.Decisions {
				a.Decisions[i] = review.Decision{Source: d.Source, Verdict: review.Rejected, Rationale: d.Rationale, EvidenceRefs: d.EvidenceRefs}
			}
		}))
		r.post(0)
		post(0)
		holds(t, r.thread("alpha").Body, "**Withdrawn")
	})
}

func TestThreadsStandOnEveryKindOfLine(t *testing.T) {
	eachForge(t, func(t *testing.T, r *request) {
		r.author.Git("mv", "shop.py", "store.py")
		r.push(testkit.Files{"store.py": strings.Replace(shop, "    rate = 0.2\n", "    rate = 0.25\n    rate += 0\n", 1)})
		on := func(id, name string, at report.Location, fix ...report.Edit) report.Candidate {
			c := modeltest.Candidate("", 0, "")
			c.ID, c.Title, c.Locations, c.Fix, c.AffectedArea = id, name, []report.Location{at}, fix, "Tax"
			return c
		}
		r.answer.Store(new(func(a *modeltest.Answer) {
			if len(r.model.Requests()) == 1 {
				*a = modeltest.Answer{Lookups: []string{"head:store.py:1-2"}}
			} else if a.Report != nil {
				a.Candidates = []report.Candidate{
					on("F-01", "Removed", report.Location{Path: "shop.py", Side: report.Base, StartLine: 6, Quote: "    rate = 0.2"}),
					on("F-02", "Context", report.Location{Path: "store.py", StartLine: 8, Quote: "    return amount * rate"}),
					on("F-03", "Range", report.Location{Path: "store.py", StartLine: 6, Quote: "    rate = 0.25"},
						report.Edit{Path: "store.py", StartLine: 6, EndLine: 7, Text: "    rate = 0.2  # ```"}),
					on("F-04", "Outside", report.Location{Path: "store.py", StartLine: 1, Quote: "def total(prices):"}),
				}
			}
		}))
		r.post(1)
		r.expect("failure", 3, "4 high findings", "which has no thread</summary>\n\n**High:** Outside")
		suggestion := map[string]string{"github": "````suggestion\n", "gitlab": "````suggestion:-1+0\n", "gitea": "````diff\n"}
		if holds(t, r.thread("Range").Body, suggestion[r.kind]); r.kind != "gitea" && r.thread("Range").Line != 7 {
			t.Errorf("the suggestion ends on line %d", r.thread("Range").Line)
		}
	})
}

func TestAnotherAccountsSummarySparesNoReading(t *testing.T) {
	eachForge(t, func(t *testing.T, r *request) {
		r.push(testkit.Files{"rates.py": planted("alpha")})
		r.answer.Store(new(func(a *modeltest.Answer) {
			if a.Report != nil {
				a.Candidates = nil
			}
		}))
		r.post(0)
		clean := r.ours(false)[0]
		r.remove(clean)
		r.say(writer, nil, clean.Body)
		r.answer.Store(nil)
		r.post(1)
		r.expect("failure", 1, "Defect alpha")

		t.Log("A finding outlives a summary that is damaged, though the model now overlooks it.")
		r.remove(r.ours(false)[0])
		r.say(bot, nil, "<!-- qa-orch summary AAAA -->\n\nNo findings.")
		r.answer.Store(new(func(a *modeltest.Answer) {
			if a.Report != nil {
				a.Candidates = nil
			}
		}))
		r.post(1)
		r.expect("failure", 1, "Defect alpha")
	})
}

func TestADismissalDoesNotFollowAFindingUpwards(t *testing.T) {
	r := newRequest(t, startGitHub(t))
	r.push(testkit.Files{"rates.py": planted("alpha")})
	r.grade(review.Low)
	r.post(0)
	r.say(writer, r.thread("alpha"), "/qa-orch dismiss A trifle.")
	r.post(0)
	r.push(testkit.Files{"rates.py": strings.Replace(planted("alpha"), "(x):\n", "(x):\n    x = load(x)\n", 1)})
	r.answer.Store(new(func(a *modeltest.Answer) {
		for i := range a.Decisions {
			a.Decisions[i].Severity = review.Blocker
		}
		if a.Report != nil {
			a.Candidates = []report.Candidate{modeltest.Candidate("rates.py", 3, "    return x / alpha_rate  # PLANTED alpha")}
		}
	}))
	for range 2 {
		r.post(1)
		holds(t, r.ours(false)[0].Body, "1 blocker finding")
	}
}

func TestSettingsComeFromTheTargetAsItIsNow(t *testing.T) {
	eachForge(t, func(_ *testing.T, r *request) {
		r.push(testkit.Files{"rates.py": planted("alpha")})
		r.post(1)
		fingerprint := regexp.MustCompile("Fingerprint `(\\w+)`").FindStringSubmatch(r.thread("alpha").Body)[1]
		r.author.Git("switch", "-q", "main")
		r.author.Commit(testkit.Files{".qa-orch.yaml": "dismissed:\n  - {fingerprint: \"" + fingerprint + "\", reason: Known.}\n", "other.py": planted("theirs")})
		for range 60 { // The merge base lies deeper than the first fetch goes.
			r.author.Git("commit", "-q", "--allow-empty", "-m", "Go on")
		}
		r.author.Git("push", "-q", "origin", "main")
		r.post(0)
		r.expect("success", 1, "Defect alpha. Known.", "!theirs")
	})
}

func TestAFindingThatTheTargetNowHoldsIsWithdrawn(t *testing.T) {
	eachForge(t, func(t *testing.T, r *request) {
		r.push(testkit.Files{"below.py": planted("alpha")})
		below := r.head
		r.push(testkit.Files{"rates.py": planted("beta")})
		r.post(1)
		r.author.Git("push", "-q", "origin", below+":refs/heads/main")
		r.post(1)
		r.expect("failure", 2, "1 high finding", "Defect beta", "!Defect alpha")
		holds(t, r.thread("alpha").Body, "**Withdrawn:** this code is now in the target branch")

		t.Log("It comes back with its code.")
		r.author.Git("push", "-qf", "origin", "main")
		r.post(1)
		r.expect("failure", 2, "2 high findings")
		holds(t, r.thread("alpha").Body, "!Withdrawn")
	})
}

func TestARetargetWithdrawsAFindingOfAPartialReviewThatQuotesOldCodeToo(t *testing.T) {
	eachForge(t, func(t *testing.T, r *request) {
		r.answer.Store(new(func(a *modeltest.Answer) {
			for i := 0; a.Report != nil && i < len(a.Candidates); i++ {
				a.Candidates[i].Locations = append(a.Candidates[i].Locations, report.Location{Path: "shop.py", StartLine: 6, Quote: "    rate = 0.2"})
			}
		}))
		r.push(testkit.Files{"below.py": planted("alpha"), "unread.py": "a = 1\rb = 2\r"})
		below := r.head
		r.push(testkit.Files{"rates.py": "rate = 1\n"})
		r.post(3)
		r.author.Git("push", "-q", "origin", below+":refs/heads/main")
		r.post(0)
		r.expect("success", 1, "!Defect alpha")
		holds(t, r.thread("alpha").Body, "**Withdrawn:** this code is now in the target branch")
	})
}

func TestAWriterDismissesARequirementThatNoLongerHolds(t *testing.T) {
	r := newRequest(t, startGitHub(t))
	r.answer.Store(new(func(a *modeltest.Answer) {
		for i := range a.Criteria {
			a.Criteria[i].Outcome, a.Criteria[i].EvidenceRefs = "contradicted", []string{"diff:README.md"}
		}
	}))
	first := r.job("--post", "--requirement", "the task.md")
	testkit.WriteFile(t, filepath.Join(first.Dir, "the task.md"), "Say nothing of tax.\n")
	r.finish(first, 1)
	const command = "/qa-orch dismiss req:the_task.md"
	r.say(reader, nil, command+" Not mine.")
	r.post(3)
	r.expect("error", 0, "`"+command+" REASON`", "they may not write")
	r.say(writer, nil, command+" The task has changed.")
	r.post(0)
	r.expect("success", 0, "!contradicted")
}

func TestTheTestsHaveAStatusThatHeedsTheQuarantine(t *testing.T) {
	eachForge(t, func(t *testing.T, r *request) {
		post := func(failed, want string, env ...string) {
			t.Helper()
			j := r.job("--post")
			j.Env = append(j.Env, env...)
			if failed != "" {
				record := exec.Command(j.Path, "tests", "import", "-", "--commit", r.head, "--branch", "feature")
				record.Dir, record.Env = j.Dir, j.Env
				record.Stdin = strings.NewReader(`<testsuite><testcase name="total"/><testcase name="` + failed + `"><failure/></testcase></testsuite>`)
				if out, err := record.CombinedOutput(); err != nil {
					t.Fatalf("%v: %s", err, out)
				}
			}
			if r.finish(j, 0); r.status(r.head, "qa-orch/tests") != want {
				t.Errorf("where %q fails, the status is %q", failed, r.status(r.head, "qa-orch/tests"))
			}
		}
		after := func(failed, want string) {
			t.Helper()
			r.push(testkit.Files{"README.md": failed + want})
			post(failed, want)
		}
		r.author.Git("switch", "-q", "main")
		r.author.Commit(testkit.Files{".qa-orch.yaml": "quarantine: [{tests: upload, reason: Slow.}]\n"})
		r.author.Git("push", "-q", "origin", "main")
		r.author.Git("switch", "-q", "feature")
		after("", "")
		down := httptest.NewServer(nil)
		down.Close()
		outage := []string{"QA_ORCHESTRATOR_SERVER=" + down.URL, "QA_ORCHESTRATOR_TOKEN=qao_writer_MADEUP"}
		post("tax", "failure", outage...)
		post("upload", "failure", outage...)
		r.expect("success", 0, "`tax`", "1 failed test run", "!no findings")
		after("tax", "failure")
		after("upload", "success")
		r.expect("success", 0, "**quarantined failure** `upload`", "!new failure", "no findings")
		if g, ok := r.server.(*gitea); ok {
			g.Call(t, writer, "PATCH "+giteaRepo+"/pulls/1", `{"state": "closed"}`, nil)
			post("upload", "success")
		}
	})
}

func TestCommitsThatAreNotPushedAreToldOf(t *testing.T) {
	r := newRequest(t, startGitHub(t))
	r.push(testkit.Files{"rates.py": planted()})
	holds(t, r.post(0), "!not reviewed")
	j := r.job("--post")
	r.author.Git("-C", j.Dir, "fetch", "-q", r.author.Dir, "HEAD")
	r.author.Git("-C", j.Dir, "switch", "-qC", "mine", r.head)
	r.author.Git("-C", j.Dir, "commit", "-qm", "More", "--allow-empty")
	holds(t, r.finish(j, 0), "not reviewed, as the request is at "+r.head[:12])
}
