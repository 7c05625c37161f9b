package core

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestNoCallOfAHostRepeatsAMaskedValue(t *testing.T) {
	repo := testkit.NewRepo(t,
		testkit.Files{"a.py": "password = 'removedish'\n", "old.py": "secret = 'citedish'\n", ".env": "A=1\n"},
		testkit.Files{"a.py": "password = 'heronish'\nrun()\n", ".env": "DB_PASSWORD=withheldish\n"})
	s := newService(t)
	id := must(s.Start(t.Context(), material.Request{Change: new(sinceFirstCommit(repo))})).ID
	fill := strings.NewReplacer("§", "heronish, removedish, withheldish and citedish", "RUN", id, "REFS", `["head:old.py:1-1", "search:heronish"]`).Replace
	for _, call := range []string{
		`{"run_id": "RUN", "completed_step": "triage", "selected_profile": "code_reviewer"}`,
		`{"run_id": "RUN", "completed_step": "primary_review", "risk_signals": {}, "profile_reports": [{"profile": "code_reviewer", "scope": "§", "reviewed_diff_hunk_indexes": [0],
			"coverage_gaps": [{"text": "§"}], "finding_candidates": [{"candidate_id": "F-01", "title": "§", "description": "§", "failure_condition": "§", "flip_condition": "§",
			"affected_area": "§", "details": {"path": "§"}, "evidence_refs": REFS, "fix": [{"path": "a.py", "start_line": 2, "text": "run('heronish')"}],
			"source_locations": [{"path": "a.py", "start_line": 1, "quote": "password = '[masked]'"}]}]}]}`,
		`{"run_id": "RUN", "completed_step": "synthesis"}`,
	} {
		var request AdvanceRequest
		if err := json.Unmarshal([]byte(fill(call)), &request); err != nil {
			t.Fatal(err)
		}
		must(s.Advance(t.Context(), request))
		must(readAll(t, s, id))
	}
	var finish FinishRequest
	if err := json.Unmarshal([]byte(fill(`{"run_id": "RUN", "outcome": "completed", "final_review_report": {"summary": "Has §.", "unverified": [{"text": "§"}], "candidate_decisions": [
		{"source": {"profile": "code_reviewer", "candidate_id": "F-01"}, "verdict": "confirmed", "severity": "high", "rationale": "§", "next_step": "§", "evidence_refs": REFS}]}}`)), &finish); err != nil {
		t.Fatal(err)
	}
	text := string(page.Marshal(must(s.Finish(t.Context(), finish)).Review()))
	for _, value := range []string{"heronish", "removedish", "withheldish", "citedish"} {
		if strings.Contains(text, value) || !strings.Contains(text, "Has [masked], [masked], [masked] and [masked].") {
			t.Fatalf("%s: the review is %s", value, text)
		}
	}
}

func TestAnAuthorsTextRepeatsNoMaskedValue(t *testing.T) {
	repo := testkit.NewRepo(t, nil, testkit.Files{"a.py": "password = 'heronish'\n"})
	repo.Git("commit", "--amend", "-qm", "Move staging to heronish")
	change := sinceFirstCommit(repo)
	change.Intent, change.Requirements = "Now with heronish.", []evidence.Requirement{{Locator: "T", Text: "Use heronish."}}
	stored := must(newService(t).Start(t.Context(), material.Request{Change: &change}))
	commits := must(must(stored.Material.Change(t.Context())).Messages(t.Context()))
	for _, text := range []string{commits[0].Message, stored.Material.Intent, stored.Material.Requirements[0].Text} {
		if strings.Contains(text, "heronish") || !strings.Contains(text, "[masked]") {
			t.Errorf("got %q", text)
		}
	}
}

func TestAnAuthorsTextRepeatsNoValueThatOnlyACommitShows(t *testing.T) {
	repo := testkit.NewRepo(t, nil, testkit.Files{"a.py": "password = 'heronish'\n", ".env": "DB_PASSWORD=withheldish\n", "other.py": "secret = 'outsideish'\n"})
	repo.Git("commit", "--amend", "-qm", "Try heronish, withheldish and outsideish")
	repo.Git("rm", "-q", ".env")
	repo.Write(testkit.Files{"a.py": "run()\n"})
	repo.Git("commit", "-qam", "Drop heronish")
	request := sinceFirstCommit(repo)
	request.Base, request.Paths, request.Intent = "HEAD~2", []string{"a.py"}, "No more heronish."
	stored := must(newService(t).Start(t.Context(), material.Request{Change: &request}))
	commits := must(must(stored.Material.Change(t.Context())).Messages(t.Context()))
	got := commits[1].Message + ". " + commits[0].Message + ". " + stored.Material.Intent
	if got != "Try [masked], [masked] and [masked]. Drop [masked]. No more [masked]." {
		t.Errorf("got %q", got)
	}
}

// messageOf gives the last commit's message as reviewers see it.
func messageOf(t *testing.T, repo *testkit.Repo, message string) string {
	repo.Git("commit", "--amend", "-qm", message)
	stored := must(newService(t).Start(t.Context(), material.Request{Change: new(sinceFirstCommit(repo))}))
	return must(must(stored.Material.Change(t.Context())).Messages(t.Context()))[0].Message
}

func TestWordsThatTheChangeShowsAnywayAreNotHidden(t *testing.T) {
	far := "tag = 'avatar'\n" + strings.Repeat("run()\n", 20)
	repo := testkit.NewRepo(t, testkit.Files{"form.py": far}, testkit.Files{
		"form.py":       far + "form.login('avatar')\n",
		"millwork/a.py": "password = 'millwork'\nsecret = 'jaeger'\npwd = 'heronish'\npasswd = 'Plover'\npw = 'kestrel4417'\n",
		"b.py":          "import jaeger, heronishly, plover, kestrel4417\n",
		".env":          "# Or else withheldish.\nDB_PASSWORD=withheldish\n",
	})
	got := messageOf(t, repo, "Show avatar, millwork and jaeger; hide heronish, Plover, kestrel4417 and withheldish")
	if got != "Show avatar, millwork and jaeger; hide [masked], [masked], [masked] and [masked]" {
		t.Errorf("got %q", got)
	}
}

func TestAnyUncommonValueOfACredentialFileIsHidden(t *testing.T) {
	repo := testkit.NewRepo(t, nil, testkit.Files{"a.py": "run()\n",
		".env": "MODE=production\nPORT=3000\nHOST=localhost\n\n\nDOOR=heronish\r\nexport GATE='plover runs far' # Ours.\nOLD = 73914682\nHATCH=h3r$$n(ish\n"})
	got := messageOf(t, repo, "Try heronish, plover runs far, h3r$$n(ish and 73914682 in production on localhost:3000")
	if got != "Try [masked], [masked], [masked] and [masked] in production on localhost:3000" {
		t.Errorf("got %q", got)
	}
}
