package core

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func newService(t *testing.T) *Service {
	settings := config.Defaults(t.TempDir())
	settings.CacheDir = testkit.CacheDir()
	s := Open(settings)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func sinceFirstCommit(repo *testkit.Repo) ChangeRequest {
	return ChangeRequest{Selection: evidence.Selection{Repository: repo.Dir, Base: repo.Git("rev-list", "--max-parents=0", "HEAD")}}
}

// readAll serves the whole packet, as a host reads it.
func readAll(t *testing.T, s *Service, id string) (string, error) {
	loaded := must(s.Sessions.Load(t.Context(), id))
	sections := must(loaded.Material.WholePacket(t.Context()))
	var parts []pack.Part
	for _, section := range sections {
		parts = append(parts, section.Parts...)
	}
	return pack.Text(sections), s.Sessions.Serve(t.Context(), loaded, parts)
}

// reported takes a change through a primary review that suspects each quoted line of a.py. "-" marks a removed one.
func reported(t *testing.T, s *Service, change ChangeRequest, quotes ...string) (Advanced, error) {
	started := must(s.Start(t.Context(), material.Request{Change: &change}))
	id := started.ID
	must(s.Advance(t.Context(), AdvanceRequest{id, workflow.Advance{Step: workflow.Triage, Route: routing.Route{Profile: "code_reviewer"}}}))
	must(readAll(t, s, id))
	r := report.Report{Profile: "code_reviewer", Scope: "all", ReviewedHunks: started.Coverage().Unattested.Hunks}
	for i, quote := range quotes {
		side := report.Head
		if removed, found := strings.CutPrefix(quote, "-"); found {
			quote, side = removed, report.Base
		}
		file := "a.py"
		if prose, found := strings.CutPrefix(quote, "README.md:"); found {
			quote, file = prose, "README.md"
		}
		r.Candidates = append(r.Candidates, report.Candidate{
			ID: workflow.CandidateID(i), Title: quote, Description: "d", Confidence: "high", Impact: "i", AffectedArea: "a",
			Locations:        []report.Location{{Path: file, StartLine: 1, EndLine: 3, Side: side, Quote: quote}},
			FailureCondition: "x", FlipCondition: "y", ExpectedBehavior: "e", ActualBehavior: "a",
		})
	}
	return s.Advance(t.Context(), AdvanceRequest{id, workflow.Advance{Step: workflow.PrimaryReview, Reports: []report.Report{r}, Risk: &workflow.RiskSignals{}}})
}

// confirmAll finishes a reported session.
func confirmAll(t *testing.T, s *Service, id string) (*review.Review, error) {
	return decideAll(t, s, id, review.Confirmed, "not_refuted")
}

func decideAll(t *testing.T, s *Service, id string, verdict review.Verdict, status string) (*review.Review, error) {
	must(s.Advance(t.Context(), AdvanceRequest{id, workflow.Advance{Step: workflow.Synthesis}}))
	final := &review.FinalReport{Summary: "s"}
	for _, entry := range review.Ledger(must(s.Sessions.Review(t.Context(), id)).Reports) {
		final.Decisions = append(final.Decisions, review.Decision{
			Source: entry.Source, Verdict: verdict, Severity: review.High, Rationale: "r",
			EvidenceRefs: []string{"search:" + entry.Title}, Refutation: review.Refutation{Status: status},
		})
	}
	if _, err := s.Finish(t.Context(), FinishRequest{RunID: id, Finish: workflow.Finish{Outcome: review.Completed, Report: final}}); err != nil {
		return nil, err
	}
	return review.Parse("the review", page.Marshal(must(s.Sessions.Review(t.Context(), id))))
}

func TestSinceLabelsFindings(t *testing.T) {
	s := newService(t)
	repo := testkit.NewRepo(t, nil, testkit.Files{"a.py": "repeated()\nforgotten()\n", "README.md": "fixed()\nWords.\n"})
	first := must(confirmAll(t, s, must(reported(t, s, sinceFirstCommit(repo), "README.md:fixed()", "repeated()", "forgotten()")).ID))

	repo.Write(testkit.Files{"a.py": "import os\nfresh()\nrepeated()\nforgotten()\n", "README.md": "Words.\n"})
	change := sinceFirstCommit(repo)
	change.Since = "last"
	second := must(confirmAll(t, s, must(reported(t, s, change, "fresh()", "repeated()")).ID))

	var got []string
	for _, f := range append(second.Findings, second.Resolved...) {
		got = append(got, fmt.Sprint(f.Title, " ", f.Locations[0].QuoteStart(), " ", f.Label))
	}
	if want := "[fresh() 2 new repeated() 3 open forgotten() 4 open fixed() 1 resolved]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
	if second.Since != first.RunID || second.Findings[1].Fingerprint != first.Findings[1].Fingerprint {
		t.Error("the second review does not follow from the first")
	}
}

func TestSinceLosesNoFinding(t *testing.T) {
	s := newService(t)
	repo := testkit.NewRepo(t, nil, testkit.Files{"a.py": "bug()\n", "b.py": "x = 1\n"})
	change := sinceFirstCommit(repo)
	must(confirmAll(t, s, must(reported(t, s, change, "bug()")).ID))
	change.Since = "last"

	doubted := must(decideAll(t, s, must(reported(t, s, change)).ID, review.Unverified, "unverified"))
	repo.Write(testkit.Files{"a.py": "bug()" + strings.Repeat("\x00", 9)})
	change.Paths = []string{"b.py"}
	unchecked := must(confirmAll(t, s, must(reported(t, s, change)).ID))
	if gaps := fmt.Sprint(unchecked.CoverageGaps); !strings.Contains(gaps, "could not be rechecked: a.py is") {
		t.Errorf("the gaps are %s", gaps)
	}
	for _, r := range []*review.Review{doubted, unchecked} {
		if len(r.Unsettled) != 1 || len(r.Findings)+len(r.Resolved) != 0 {
			t.Fatalf("the review is %s", page.Marshal(r))
		}
	}

	repo.Write(testkit.Files{"a.py": "bug()\n"})
	last := must(confirmAll(t, s, must(reported(t, s, change)).ID))
	if len(last.Findings) != 1 || last.Findings[0].Label != "open" || len(last.Unsettled) != 0 {
		t.Errorf("the review is %s", page.Marshal(last))
	}
}

func TestPartOfTheWorkResolvesOnlyWhatItSees(t *testing.T) {
	s := newService(t)
	repo := testkit.NewRepo(t, testkit.Files{"a.py": "guard()\nrun()\n"}, testkit.Files{"a.py": "run()\nbug()\n"})
	whole := sinceFirstCommit(repo)
	must(confirmAll(t, s, must(reported(t, s, whole, "-guard()", "bug()")).ID))
	whole.Since = "last"
	part := ChangeRequest{Selection: evidence.Selection{Repository: repo.Dir, Uncommitted: true}, Since: "last"}
	expect := func(change ChangeRequest, want string) {
		t.Helper()
		r := must(confirmAll(t, s, must(reported(t, s, change)).ID))
		if got := fmt.Sprintf("%d open, %d unsettled, %d resolved", len(r.Findings), len(r.Unsettled), len(r.Resolved)); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}

	repo.Write(testkit.Files{"a.py": "run()\nbug()\nmore()\n"})
	expect(part, "1 open, 1 unsettled, 0 resolved")
	expect(whole, "2 open, 0 unsettled, 0 resolved")

	repo.Git("mv", "a.py", "b.py")
	repo.Git("commit", "-m", "Rename")
	expect(part, "1 open, 1 unsettled, 0 resolved")

	repo.Git("mv", "b.py", "a.py")
	repo.Git("commit", "-m", "Rename back")
	expect(part, "1 open, 1 unsettled, 0 resolved")
	repo.Write(testkit.Files{"a.py": "guard()\nrun()\n"})
	if r := must(decideAll(t, s, must(reported(t, s, part)).ID, review.Fixed, "")); len(r.Open()) != 0 || len(r.Resolved) != 2 {
		t.Errorf("%d are open, and %d resolved", len(r.Open()), len(r.Resolved))
	}
}

func TestPartOfTheWorkKeepsALineThatMovedBeforeIt(t *testing.T) {
	s := newService(t)
	repo := testkit.NewRepo(t, testkit.Files{"a.py": "run()\n"}, testkit.Files{"a.py": "run()\nbug()\n"})
	must(confirmAll(t, s, must(reported(t, s, sinceFirstCommit(repo), "bug()")).ID))
	repo.Commit(testkit.Files{"a.py": "run()\n", "b.py": "bug()\n"})
	repo.Write(testkit.Files{"a.py": "run()\nmore()\n"})
	part := ChangeRequest{Selection: evidence.Selection{Repository: repo.Dir, Uncommitted: true}, Since: "last"}
	if r := must(confirmAll(t, s, must(reported(t, s, part)).ID)); len(r.Open()) != 1 {
		t.Errorf("%d are open, and %d resolved", len(r.Open()), len(r.Resolved))
	}
}

func TestOnlyAVerdictResolvesAnEditedLine(t *testing.T) {
	s := newService(t)
	repo := testkit.NewRepo(t, nil, testkit.Files{"a.py": "bug(1)\n", "b.py": "x = 1\n"})
	change := sinceFirstCommit(repo)
	must(confirmAll(t, s, must(reported(t, s, change, "bug(1)")).ID))
	repo.Write(testkit.Files{"a.py": "bug(2)\n"})
	change.Since = "last"
	elsewhere := change
	elsewhere.Paths = []string{"b.py"}
	for _, r := range []*review.Review{
		must(s.Sessions.Review(t.Context(), must(s.Check(t.Context(), change, routing.Route{})))),
		must(confirmAll(t, s, must(reported(t, s, elsewhere)).ID)),
	} {
		if len(r.Unsettled) != 1 || len(r.Resolved) != 0 || r.ExitCode("high") != review.Failed {
			t.Fatalf("the review is %s", page.Marshal(r))
		}
	}
	if r := must(confirmAll(t, s, must(reported(t, s, change)).ID)); len(r.Findings) != 1 || r.Findings[0].Locations[0].Quote != "bug(2)" {
		t.Errorf("the review is %s", page.Marshal(r))
	}
	repo.Write(testkit.Files{"a.py": "bug(3)\n"})
	if r := must(decideAll(t, s, must(reported(t, s, change)).ID, review.Fixed, "")); len(r.Resolved) != 1 || r.ExitCode("high") != review.Clean {
		t.Errorf("the review is %s", page.Marshal(r))
	}
}

func TestNeitherAReviewOfAPartNorARenameHidesAFindingFromLast(t *testing.T) {
	s := newService(t)
	repo := testkit.NewRepo(t, nil, testkit.Files{"a.py": "bug()\n", "b.py": "x = 1\n"})
	change := sinceFirstCommit(repo)
	must(confirmAll(t, s, must(reported(t, s, change, "bug()")).ID))
	part := change
	part.Paths, change.Since = []string{"b.py"}, "last"
	must(confirmAll(t, s, must(reported(t, s, part)).ID))
	repo.Git("branch", "-m", "renamed")
	if r := must(s.Sessions.Review(t.Context(), must(s.Check(t.Context(), change, routing.Route{})))); len(r.Unsettled) != 1 {
		t.Errorf("the review is %s", page.Marshal(r))
	}
}

func TestARequestCannotNameASecretFile(t *testing.T) {
	s := newService(t)
	repo := testkit.NewRepo(t, testkit.Files{".gitattributes": "*.vault filter=crypt\n"}, testkit.Files{".env": "a: b\n", "x.vault": "a: b\n"})
	for name, reason := range map[string]string{".env": "(credential)", "x.vault": "(filtered)"} {
		for _, change := range []ChangeRequest{{Rules: name}, {Since: name}, {Signals: []string{name}}, {RequirementFiles: []string{name}}} {
			change.Selection = sinceFirstCommit(repo).Selection
			_, err := s.Start(t.Context(), material.Request{Change: &change})
			wantError(t, err, reason)
		}
	}
}

func TestAMarkerInTheSourceIsNoSecret(t *testing.T) {
	s, markers := newService(t), "a = '[masked:github-token]'\nb = '[masked:generic-secret]'\n"
	repo := testkit.NewRepo(t, testkit.Files{"b.py": "x = 1\n"}, testkit.Files{"a.py": markers, "b.py": markers + "id = 'AKIA" + "Q3EGRT5YH7JK2LMN'\n"})
	started := must(s.Start(t.Context(), material.Request{Change: new(sinceFirstCommit(repo))}))
	if len(started.Material.Signals) != 1 || started.Material.Signals[0].Line != 3 {
		t.Errorf("the signals are %+v", started.Material.Signals)
	}
	if text := must(readAll(t, s, started.ID)); strings.Count(text, "[masked:github-token]") != 2 {
		t.Errorf("the packet is:\n%s", text)
	}
}

func TestAHostsUnregisteredRefMayBeARequirement(t *testing.T) {
	s, ctx, commit, sum := newService(t), t.Context(), strings.Repeat("1", 40), strings.Repeat("a", 64)
	id := must(s.Start(ctx, material.Request{Context: &evidence.Context{
		Repository: "app", BaseSHA: commit, HeadSHA: commit, DiffSHA256: sum, PacketSHA256: sum, EvidenceRefs: []string{"E1"},
	}})).ID
	must(s.Advance(ctx, AdvanceRequest{id, workflow.Advance{Step: workflow.Triage, Status: review.Partial, StopReason: "r"}}))
	finish := func(ref string) error {
		_, err := s.Finish(ctx, FinishRequest{RunID: id, Finish: workflow.Finish{Outcome: review.Partial, Report: &review.FinalReport{
			Summary: "s", Criteria: []review.Criterion{{Ref: ref, Outcome: "confirmed", Rationale: "r"}},
		}}})
		return err
	}
	wantError(t, finish("E2"), "not a requirement")
	if err := finish("E1"); err != nil {
		t.Fatal(err)
	}
	must(review.Parse("a review with no changed_files", page.Marshal(must(s.Sessions.Review(ctx, id)))))
}

func TestAServerWithAShorterLeaseDoesNotCutOne(t *testing.T) {
	s := newService(t)
	started := must(s.Start(t.Context(), material.Request{}))
	s.Settings.TTLSeconds = 1
	if renewed := must(s.Renew(t.Context(), RenewRequest{RunID: started.ID})); renewed.ExpiresAt.Before(started.ExpiresAt) {
		t.Errorf("the lease went from %s to %s", started.ExpiresAt, renewed.ExpiresAt)
	}
}

func TestAnUnreadableFileRulesOutCompleted(t *testing.T) {
	s := newService(t)
	repo := testkit.NewRepo(t, nil, testkit.Files{" ": "blank\n", "nuls.py": strings.Repeat("\x00", 9)})
	id := must(reported(t, s, sinceFirstCommit(repo))).ID
	_, err := confirmAll(t, s, id)
	wantError(t, err, "nuls.py (not_text)")
	must(review.Parse("a review with a blank path", page.Marshal(must(s.Sessions.Review(t.Context(), id)))))
}

func TestASecretInAReportIsMasked(t *testing.T) {
	s, token := newService(t), "ghp_"+"Zx81Kq0Lm4Np7Rs2Tu5Vw9Yb3Cd6Ef1Gh4Jk"
	line := "token = '" + token + "'"
	repo := testkit.NewRepo(t, nil, testkit.Files{"a.py": line + "\n"})
	result := must(confirmAll(t, s, must(reported(t, s, sinceFirstCommit(repo), line)).ID))
	if text := string(page.Marshal(result)); strings.Contains(text, token) || !strings.Contains(result.Findings[0].Title, "[masked:") {
		t.Errorf("the review is %s", text)
	}
}

func TestLeases(t *testing.T) {
	s, ctx, now := newService(t), t.Context(), time.Now()
	s.Sessions.Now, s.Settings.MaxSessions = func() time.Time { return now }, 2
	empty := must(s.Start(ctx, material.Request{})).ID
	holding := must(reported(t, s, sinceFirstCommit(testkit.NewRepo(t, nil, testkit.Files{"a.py": "x\n"})))).ID
	_, err := s.Start(ctx, material.Request{})
	wantError(t, err, "2 sessions are live")
	must(0, s.Sessions.Delete(ctx, must(s.Start(ctx, material.Request{SliceBytes: 1})).ID))

	now = now.Add(s.Settings.Lease() - time.Second)
	must(readAll(t, s, holding))
	now = now.Add(time.Second)
	_, err = s.Advance(ctx, AdvanceRequest{holding, workflow.Advance{Step: workflow.Synthesis}})
	wantError(t, err, "the lease expired")

	now = now.Add(24 * time.Hour)
	_, err = s.Sessions.Load(ctx, empty)
	wantError(t, err, "no session")
	must(s.Start(ctx, material.Request{}))
	must(s.Renew(ctx, RenewRequest{RunID: holding}))
	must(confirmAll(t, s, holding))
	_, err = s.Sessions.Find(ctx, empty, "")
	wantError(t, err, "no stored review")
}

func TestOnlyOneOfTwoRacingCallsApplies(t *testing.T) {
	s := newService(t)
	other := Open(s.Settings)
	defer other.Close()
	id := must(s.Start(t.Context(), material.Request{})).ID
	var errs [8]error
	var calls sync.WaitGroup
	for i := range errs {
		calls.Go(func() {
			_, errs[i] = []*Service{s, other}[i%2].Advance(t.Context(), AdvanceRequest{id, workflow.Advance{
				Step: workflow.Triage, Route: routing.Route{Bundle: "security"}, ExpectedRevision: new(0),
			}})
		})
	}
	calls.Wait()
	if applied := strings.Count(fmt.Sprint(errs), "<nil>"); applied != 1 || must(s.Sessions.Load(t.Context(), id)).Revision != 1 {
		t.Errorf("%d calls were applied: %v", applied, errs)
	}
}

func TestAHostMaySendTheDigestOfTheContextThatItSaw(t *testing.T) {
	s, ctx := newService(t), t.Context()
	id := must(reported(t, s, sinceFirstCommit(testkit.NewRepo(t, nil, testkit.Files{"a.py": "bug()\n"})), "bug()")).ID
	must(s.Advance(ctx, AdvanceRequest{id, workflow.Advance{Step: workflow.Synthesis}}))
	finish := func(sum string) error {
		_, err := s.Finish(ctx, FinishRequest{RunID: id, Finish: workflow.Finish{Outcome: review.Completed, Report: &review.FinalReport{
			Summary: "s", Decisions: []review.Decision{{
				Source: review.Source{Profile: "code_reviewer", CandidateID: "F-01"}, Verdict: review.Rejected, Rationale: "r",
				EvidenceRefs: []string{"search:new"}, Refutation: review.Refutation{Status: "refuted", ContextSHA256: sum},
			}},
		}}})
		return err
	}
	wantError(t, finish(digest.Bytes("other")), "context_sha256")
	if err := finish(digest.JSON(must(s.Sessions.Review(ctx, id)).Context)); err != nil {
		t.Error(err)
	}
}
