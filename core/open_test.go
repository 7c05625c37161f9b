package core

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

const madeUpKey = "AKIA" + "Q3EGRT5YH7JK2L"

func checkedIn(t *testing.T, s *Service, dir, since string) *review.Review {
	change := ChangeRequest{Selection: evidence.Selection{Repository: dir, Base: "main"}, Since: since}
	return must(s.Sessions.Review(t.Context(), must(s.Check(t.Context(), change, routing.Route{}))))
}

// withFinding gives a branch whose review confirmed a finding that quotes both of its added lines.
func withFinding(t *testing.T, s *Service) *testkit.Repo {
	const lines = "count = len(people)\nshare = total / count"
	repo := testkit.NewRepo(t, testkit.Files{"a.py": "share = 0\n"})
	repo.Git("switch", "-qc", "topic")
	repo.Commit(testkit.Files{"a.py": lines + "\n"})
	change := ChangeRequest{
		Selection: evidence.Selection{Repository: repo.Dir, Base: "main"}, Since: "last",
		Requirements: []evidence.Requirement{{Locator: "T", Text: "Split the bill."}},
	}
	scenario{quote: lines, verdict: review.Confirmed}.answer(t, s, change)
	return repo
}

func TestLastIsSharedByWorkTrees(t *testing.T) {
	s, linked := newService(t), filepath.Join(t.TempDir(), "linked")
	repo := withFinding(t, s)
	repo.Git("switch", "-q", "main")
	repo.Git("worktree", "add", "-q", linked, "topic")
	if r := checkedIn(t, s, linked, "last"); len(r.Open()) != 1 {
		t.Errorf("%d findings are open", len(r.Open()))
	}
}

func TestAFindingStandsWithAnyAddedLineOfAShortQuote(t *testing.T) {
	for text, carried := range map[string]int{"n = size()\nshare = total / count\n": 1, "count = len(guests)\nsplit()\n": 1, "n = size()\nsplit()\n": 0} {
		s := newService(t)
		repo := withFinding(t, s)
		repo.Commit(testkit.Files{"a.py": text})
		if r := checkedIn(t, s, repo.Dir, "last"); len(r.Earlier) != carried {
			t.Errorf("%q carries %d findings", text, len(r.Earlier))
		}
	}
}

func TestADismissedSignalHidesNoneThatItCounts(t *testing.T) {
	keys := func(count int) (text string) {
		for i := range count {
			text += fmt.Sprintf("k%d = '%sM%c'\n", i, madeUpKey, 'A'+i)
		}
		return text
	}
	for _, file := range []string{"a.py", "vendor/a.py"} {
		s, repo := newService(t), testkit.NewRepo(t, testkit.Files{"README.md": "Words.\n"})
		repo.Git("switch", "-qc", "topic")
		repo.Commit(testkit.Files{file: keys(21)})
		settings := []byte("dismissed:\n")
		for _, signal := range checkedIn(t, s, repo.Dir, "").Signals {
			settings = fmt.Appendf(settings, "- {fingerprint: %q, reason: fake}\n", signal.Fingerprint)
		}
		repo.Git("switch", "-q", "main")
		repo.Commit(testkit.Files{".qa-orch.yaml": string(settings)})
		repo.Git("switch", "-q", "topic")
		for open, text := range []string{keys(21), keys(22)} {
			repo.Commit(testkit.Files{file: text})
			if r := checkedIn(t, s, repo.Dir, ""); len(r.Signals) != open {
				t.Errorf("%s has %+v, not %d", file, r.Signals, open)
			}
		}
	}
}

func TestATokenCountsInAnEmptyCommitAndInAMerge(t *testing.T) {
	for _, command := range [][]string{{"commit", "--allow-empty"}, {"merge", "--no-ff", "main"}} {
		repo := testkit.NewRepo(t, testkit.Files{"a.py": "share = 0\n"})
		repo.Git("branch", "topic")
		repo.Commit(testkit.Files{"b.py": "b = 0\n"})
		repo.Git("switch", "-q", "topic")
		repo.Git(append(command, "-qm", "Use "+madeUpKey+"MN")...)
		if r := checkedIn(t, newService(t), repo.Dir, ""); len(r.Signals) != 1 {
			t.Errorf("%s gives %+v", command[0], r.Signals)
		}
	}
}

func TestAReviewThatStopsEarlyHidesNoFindingFromLast(t *testing.T) {
	s := newService(t)
	repo := withFinding(t, s)
	for range 2 {
		change := ChangeRequest{Selection: evidence.Selection{Repository: repo.Dir, Base: "main"}}
		started := must(s.Start(t.Context(), material.Request{Change: &change}))
		must(s.Submit(t.Context(), Submission{RunID: started.ID, Summary: "s", StopReason: "No time."}))
	}
	if r := checkedIn(t, s, repo.Dir, "last"); len(r.Open()) != 1 {
		t.Errorf("%d findings are open", len(r.Open()))
	}
}

func TestAHostsProseRepeatsNoSecretThatItQuotes(t *testing.T) {
	s, repo := newService(t), testkit.NewRepo(t, nil, testkit.Files{"a.py": "password = 'heronish'\n"})
	in := Submission{RunID: must(s.Start(t.Context(), material.Request{Change: new(sinceFirstCommit(repo))})).ID}
	must(readAll(t, s, in.RunID))
	if err := json.Unmarshal([]byte(`{"summary": "Adds heronish.", "reviewed_diff_hunk_indexes": [0], "findings": [{"title": "Drop heronish", "description": "d",
		"failure_condition": "x", "flip_condition": "y", "rationale": "It is heronish.", "verdict": "confirmed", "severity": "high", "details": {"seen": ["heronish"]},
		"source_locations": [{"path": "a.py", "start_line": 1, "quote": "password = 'heronish'"}]}]}`), &in); err != nil {
		t.Fatal(err)
	}
	if text := string(page.Marshal(must(s.Submit(t.Context(), in)).Review())); strings.Contains(text, "heronish") || !strings.Contains(text, "Drop [masked]") {
		t.Errorf("the review is %s", text)
	}
}
