package review

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/sdk/report"
)

// verdict is a candidate on the first line of a.go, with what was decided of it.
type verdict struct {
	title    string
	verdict  Verdict
	severity Severity
}

func settled(earlier []Finding, dismissals Dismissals, verdicts ...verdict) *Review {
	r := &Review{SchemaVersion: SchemaVersion, Earlier: earlier, Reports: []report.Report{{Profile: "p"}}}
	if earlier != nil {
		r.Since = "earlier"
	}
	for i, v := range verdicts {
		candidate := candidateAt(fmt.Sprint("F-0", i), 1, "x")
		candidate.Title = v.title
		r.Reports[0].Candidates = append(r.Reports[0].Candidates, candidate)
		r.Decisions = append(r.Decisions, Decision{Source: Source{"p", candidate.ID}, Verdict: v.verdict, Severity: v.severity, Rationale: "why"})
	}
	r.Settle(nil, nil, dismissals, nil)
	return r
}

func describe(r *Review) (text string) {
	for i, list := range [][]Finding{r.Findings, r.Unsettled, r.Doubts, r.Resolved, r.DismissedFindings} {
		for _, f := range list {
			text += strings.TrimSpace(fmt.Sprint([]string{"found", "unsettled", "doubted", "gone", "dismissed"}[i], " ", f.Title, " ", f.Label)) + "; "
		}
	}
	return strings.TrimSuffix(text, "; ")
}

func TestAnEarlierFindingLeavesOnlyByItsOwnVerdict(t *testing.T) {
	earlier := settled(nil, nil, verdict{"crash", Confirmed, Blocker}).Findings
	earlier[0].Label = "open"
	for want, verdicts := range map[string][]verdict{
		"unsettled crash open":                   {{"typo", Rejected, ""}},
		"found crash open":                       {{"typo", Rejected, ""}, {"crash", Confirmed, Blocker}},
		"found crash open; found typo new":       {{"typo", Confirmed, Low}, {"crash", Confirmed, Blocker}},
		"found panic open":                       {{"panic", Confirmed, Blocker}, {"crash", Confirmed, Blocker}},
		"unsettled crash open; doubted typo new": {{"typo", Unverified, ""}, {"crash", Unverified, ""}},
		"gone crash resolved":                    {{"crash", Fixed, ""}},
		"":                                       {{"crash", Rejected, ""}},
	} {
		r := settled(earlier, nil, verdicts...)
		if got := describe(r); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		for _, f := range r.Open() {
			if (f.Fingerprint == earlier[0].Fingerprint) != (f.Label == "open") || f.ShortID != f.Fingerprint[:IDLength] {
				t.Errorf("%s: %s has the id %s and the fingerprint %s", want, f.Title, f.ShortID, f.Fingerprint)
			}
		}
	}
}

func TestAnEarlierFindingKeepsItsSeverityAsADuplicate(t *testing.T) {
	earlier := settled(nil, nil, verdict{"crash", Confirmed, Blocker}).Findings
	for _, given := range []Severity{"", Low} {
		r := settled(earlier, nil, verdict{"typo", Confirmed, Low}, verdict{"crash", Duplicate, given})
		r.Decisions[1].DuplicateOf = &r.Decisions[0].Source
		if r.Settle(nil, nil, nil, nil); len(r.Findings) != 1 || r.Findings[0].Severity != Blocker {
			t.Errorf("given %q: got %+v, want one blocker", given, r.Findings)
		}
	}
}

func TestADismissalWaivesNoDuplicateOnAnotherLine(t *testing.T) {
	r, dismissals := settled(nil, nil, verdict{"known", Confirmed, High}, verdict{"twin", Duplicate, ""}), Dismissals{}
	dismissals.Add(r.Findings[0].Fingerprint, "", "known")
	r.Decisions[1].DuplicateOf = &r.Decisions[0].Source
	for line, want := range map[int]string{1: "dismissed known", 9: "found twin; dismissed known"} {
		r.Reports[0].Candidates[1].Locations = candidateAt("", line, "x").Locations
		if r.Settle(nil, nil, dismissals, nil); describe(r) != want {
			t.Errorf("got %q, want %q", describe(r), want)
		}
	}
}

func TestAnEarlierFindingAtAnotherPlaceKeepsItsIdentityAsADuplicate(t *testing.T) {
	earlier := settled(nil, nil, verdict{"crash", Confirmed, Blocker}).Findings
	r := settled(earlier, nil, verdict{"cause", Confirmed, Low}, verdict{"crash", Duplicate, ""})
	r.Decisions[1].DuplicateOf, r.Reports[0].Candidates[0].Locations = &r.Decisions[0].Source, candidateAt("", 9, "y").Locations
	r.Settle(nil, nil, nil, nil)
	if describe(r) != "found cause new" || r.Findings[0].Severity != Blocker || r.Duplicates[0].Fingerprint != earlier[0].Fingerprint {
		t.Fatalf("got %+v", r.Standing())
	}
	if r.Settle(nil, nil, Dismissals{r.Findings[0].Fingerprint: "known"}, nil); describe(r) != "found crash open; dismissed cause new" {
		t.Errorf("got %q", describe(r))
	}
}

func TestADismissalWaivesOneThingUpToItsSeverity(t *testing.T) {
	fingerprint := settled(nil, nil, verdict{"style", Confirmed, Medium}).Findings[0].Fingerprint
	for _, c := range []struct {
		ceiling, want string
		unused        int
		verdicts      []verdict
	}{
		{"", "dismissed reworded", 0, []verdict{{"reworded", Confirmed, Low}}},
		{"", "found crash", 1, []verdict{{"crash", Confirmed, Blocker}}},
		{"", "found crash; found nit; dismissed style", 0, []verdict{{"crash", Confirmed, Blocker}, {"nit", Confirmed, Low}, {"style", Confirmed, Medium}}},
		{"", "doubted crash", 1, []verdict{{"crash", Unverified, ""}}},
		{"high", "dismissed worse", 0, []verdict{{"worse", Confirmed, High}}},
		{"low", "found style", 1, []verdict{{"style", Confirmed, Medium}}},
	} {
		dismissals := Dismissals{}
		dismissals.Add(strings.ToUpper(fingerprint), c.ceiling, "known")
		if r := settled(nil, dismissals, c.verdicts...); describe(r) != c.want || len(r.UnusedDismissals) != c.unused {
			t.Errorf("got %q and %v, want %q", describe(r), r.UnusedDismissals, c.want)
		}
	}
}

func TestADismissalWaivesNoOtherDefectOnItsLine(t *testing.T) {
	known := settled(nil, nil, verdict{"slow", Confirmed, High})
	fingerprint := known.Findings[0].Fingerprint
	dismissals := Dismissals{fingerprint: "known"}
	known.Settle(nil, nil, dismissals, nil)
	slow, crash := verdict{"Too slow", Confirmed, High}, verdict{"crash", Confirmed, High}
	for want, r := range map[string]*Review{
		"found crash":                              settled(nil, nil, crash),
		"dismissed Too slow":                       settled(nil, nil, slow),
		"found crash; dismissed Too slow":          settled(nil, nil, crash, slow),
		"found crash new; dismissed slow":          settled(known.DismissedFindings, nil, crash),
		"found crash new; dismissed Too slow open": settled(known.DismissedFindings, nil, crash, slow),
	} {
		r.Dismissed = []Dismissed{{Fingerprint: fingerprint, Title: "slow"}}
		if r.Settle(nil, nil, dismissals, nil); describe(r) != want || len(r.Findings) > 0 && r.Findings[0].Fingerprint == fingerprint {
			t.Errorf("got %q, want %q with a fingerprint of its own", describe(r), want)
		}
	}
}

func TestADismissalOfFormat1IsNamed(t *testing.T) {
	old := fingerprint1(candidateAt("F-00", 1, "x"))
	r := settled(nil, Dismissals{old: "known"}, verdict{"style", Confirmed, Low})
	if len(r.Findings) != 1 || len(r.UnusedDismissals) != 1 || r.UnusedDismissals[0].Fingerprint != old {
		t.Errorf("got %q and %v", describe(r), r.UnusedDismissals)
	}
}

func TestABaselineHidesWhatAnEarlierReleaseShowed(t *testing.T) {
	const line = `os.system("mysql -pSup3rS3cret shop")`
	old := Review{SchemaVersion: 1, Findings: []Finding{{Candidate: report.Candidate{Description: line, Locations: []report.Location{{Quote: line}}}}}}
	carried := old.Baseline().Findings[0]
	if text := carried.Description + carried.Locations[0].Quote; strings.Count(text, "-p[masked") != 2 || old.Findings[0].Locations[0].Quote != line {
		t.Errorf("it carries %s, of %+v", text, old.Findings[0])
	}
}

func TestReviewsOfFormat1RepeatNoFinding(t *testing.T) {
	of := func(fingerprints ...string) *Baseline {
		old := Review{SchemaVersion: 1}
		for _, digit := range fingerprints {
			old.Findings = append(old.Findings, Finding{Fingerprint: strings.Repeat(digit, 64)})
		}
		return old.Baseline()
	}
	joined := of("a", "b")
	joined.Join(of("a", "a", "c"))
	if joined.Join(of("a", "b", "c")); len(joined.Findings) != 4 {
		t.Errorf("it has %d findings, for a, a, b and c", len(joined.Findings))
	}
}
