package benchmark

import (
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// run makes a run from verdicts, where a list of gold ids such as "a+b" stands for a match.
func run(configuration, caseID string, repetition int, elapsedMS float64, tokens int64, verdicts ...string) Run {
	slot := Slot{caseID, configuration, repetition}
	r := Run{
		ID: fmt.Sprint(configuration, caseID, repetition), Slot: slot, ElapsedMS: &elapsedMS,
		Usage: review.Usage{InputTokens: &tokens}, Candidates: []Claim{},
	}
	for i, verdict := range verdicts {
		a := Adjudication{CandidateID: fmt.Sprint("C", i), Verdict: Grade(verdict)}
		if len(verdict) <= len("a+b") {
			a.Verdict, a.GoldIDs = Matched, strings.Split(verdict, "+")
		}
		r.Candidates, r.Adjudications = append(r.Candidates, Claim{ID: a.CandidateID}), append(r.Adjudications, a)
	}
	return r
}

// example is small enough to score on paper; the tests show the sums.
func example() *Benchmark {
	gold := func(id string, severity review.Severity, category string) Gold {
		return Gold{id, Remark{Severity: severity, Category: category}}
	}
	b := &Benchmark{
		&Dataset{SchemaVersion: 1, Kind: "curated", SHA256: "digest", Cases: []Case{
			{ID: "X", GoldComplete: true, Gold: []Gold{gold("a", review.Blocker, "security"), gold("b", review.High, "logic"), gold("c", review.Low, "logic")}},
			{ID: "Y", GoldComplete: true, Gold: []Gold{gold("d", review.Medium, "logic")}},
		}},
		&Results{SchemaVersion: 1, Schedule: &Schedule{Strategy: "interleaved"}, Runs: []Run{
			run("old", "X", 1, 100, 1000, "a+b", "false_positive", "duplicate"), run("new", "X", 1, 50, 500, "a", "b"),
			run("new", "Y", 1, 100, 500, "d"), run("old", "Y", 1, 400, 1000, "valid_unlisted"),
			run("new", "X", 2, 200, 500, "a", "b", "c"), run("old", "X", 2, 200, 1000, "a", "a", "c"),
			run("old", "Y", 2, 900, 1000, "false_positive"), run("new", "Y", 2, 300, 1500, "d", "false_positive"),
		}},
	}
	for _, r := range b.Results.Runs {
		b.Results.Schedule.RunOrder = append(b.Results.Schedule.RunOrder, r.ID)
	}
	return b
}

func scoreOf(b *Benchmark, id string) Score {
	all := b.Score().Configurations
	return all[slices.IndexFunc(all, func(s Score) bool { return s.ConfigurationID == id })]
}

func same(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-12), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestScore(t *testing.T) {
	same(t, Score{
		ConfigurationID: "old", Cases: 2, Repetitions: 2, Runs: 4,
		// Gold is 2 × (3 + 1). The first run of X matches a and b, and the second a (twice) and c.
		Counts:  Counts{Candidates: 8, Matched: 4, ValidUnlisted: 1, FalsePositives: 2, Duplicates: 1, Gold: 8, GoldMatched: 4},
		Quality: Quality[float64]{Precision: new(5.0 / 8), Recall: new(0.5), GoldPrecision: new(4.0 / 6), F1: new(2 / (6.0/4 + 8.0/4))},
		// A quarter of the draws are X twice and a quarter Y twice, so each interval runs from Y's figure to X's.
		Intervals: Quality[Interval]{&Interval{0.5, 4.0 / 6}, &Interval{0, 4.0 / 6}, &Interval{0, 4.0 / 5}, &Interval{0, 2 / (5.0/4 + 6.0/4)}},
		RecallBySeverity: map[string]*GroupRecall{
			"blocker": {2, 2, new(1.0)}, "high": {2, 1, new(0.5)}, "medium": {2, 0, new(0.0)}, "low": {2, 1, new(0.5)},
		},
		RecallByCategory: map[string]*GroupRecall{"security": {2, 2, new(1.0)}, "logic": {6, 2, new(1.0 / 3)}},
		MissedHighImpact: new(1),
		Timing:           Timing{new(300.0), new(900.0)},
		Usage:            review.Usage{InputTokens: new(int64(4000))},
	}, scoreOf(example(), "old"))
}

func TestIntervalAgreesWithTheBinomial(t *testing.T) {
	cases := make([]Counts, 400)
	for i := range cases {
		cases[i] = Counts{Gold: 1, GoldMatched: i % 2}
	}
	draws := bootstrap(cases)
	got := interval(new(0.5), len(draws), func(i int) *float64 { return draws[i].recall() })
	want := &Interval{0.5 - 1.96*0.025, 0.5 + 1.96*0.025} // The standard error is √(0.5 × 0.5 / 400).
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 0.005)); diff != "" {
		t.Error(diff)
	}
}

func TestCasesThatScoreAlikeGiveNoInterval(t *testing.T) {
	draws := bootstrap([]Counts{{Gold: 1, GoldMatched: 1}, {Gold: 2, GoldMatched: 2}})
	if got := interval(new(1.0), len(draws), func(i int) *float64 { return draws[i].recall() }); got != nil {
		t.Errorf("two cases give %v", got)
	}
}

func TestP95IsTheNearestRank(t *testing.T) {
	for size, rank := range map[int]float64{1: 1, 19: 19, 20: 19, 21: 20, 100: 95} {
		var values sample
		for i := range size {
			values = append(values, float64(i+1))
		}
		same(t, rank, *values.quantile(950))
	}
}

func TestUnknownStaysUnknown(t *testing.T) {
	unknown := func(s Score) (names []string) {
		for name, isNil := range map[string]bool{
			"precision": s.Precision == nil, "recall": s.Recall == nil, "f1": s.F1 == nil, "high": s.MissedHighImpact == nil,
			"time": s.MedianElapsedMS == nil, "tokens": s.InputTokens == nil, "bound": s.LowerBound,
		} {
			if isNil {
				names = append(names, name)
			}
		}
		slices.Sort(names)
		return names
	}
	for name, test := range map[string]struct {
		change func(*Dataset, *Results)
		want   string
		status Status
	}{
		"nothing":         {func(*Dataset, *Results) {}, "", Passed},
		"a missing case":  {func(d *Dataset, _ *Results) { d.Cases = append(d.Cases, Case{ID: "Z", GoldComplete: true}) }, "f1 high recall", Blocked},
		"incomplete gold": {func(d *Dataset, _ *Results) { d.Cases[1].GoldComplete = false }, "f1 high recall", Blocked},
		"no severity":     {func(d *Dataset, _ *Results) { d.Cases[1].Gold[0].Severity = "" }, "high", Blocked},
		"a failed run":    {func(_ *Dataset, r *Results) { r.Failures = []Failure{{Slot: Slot{"X", "old", 3}}} }, "f1 high recall", Blocked},
		"a lost verdict":  {func(_ *Dataset, r *Results) { r.Runs[3].Adjudications = nil }, "bound", Blocked},
		"a lost time":     {func(_ *Dataset, r *Results) { r.Runs[0].ElapsedMS = nil }, "time", Passed},
		"lost tokens":     {func(_ *Dataset, r *Results) { r.Runs[0].InputTokens = nil }, "tokens", Passed},
		"no verdicts": {func(_ *Dataset, r *Results) {
			for i := range r.Runs {
				r.Runs[i].Adjudications = nil
			}
		}, "bound f1 high precision recall", Blocked},
		"no candidates": {func(_ *Dataset, r *Results) {
			for i := range r.Runs {
				r.Runs[i].Candidates, r.Runs[i].Adjudications = nil, nil
			}
		}, "precision", Blocked},
	} {
		t.Run(name, func(t *testing.T) {
			b := example()
			test.change(b.Dataset, b.Results)
			same(t, strings.Fields(test.want), unknown(scoreOf(b, "old")))
			gate, _ := b.Gate(&Policy{DatasetKind: "curated", DatasetSHA256: "digest", MaxMissedHighImpact: 9}, []string{"old"})
			same(t, test.status, gate.Status)
		})
	}
}

func TestGate(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*Policy)
		status Status
		reason string
	}{
		"exactly met": {func(*Policy) {}, Passed, ""},
		"precision":   {func(p *Policy) { p.MinPrecision = 0.63 }, Failed, "old: precision is 0.625"},
		"recall":      {func(p *Policy) { p.MinRecall = 0.51 }, Failed, "old: recall is 0.5"},
		"high impact": {func(p *Policy) { p.MaxMissedHighImpact = 0 }, Failed, "old: misses of high-impact gold are 1"},
		"digest":      {func(p *Policy) { p.DatasetSHA256, p.MinRecall = "other", 1 }, Blocked, "the policy pins other"},
		"kind":        {func(p *Policy) { p.DatasetKind = "reference" }, Blocked, "kind is curated"},
		"cases":       {func(p *Policy) { p.MinCases++ }, Blocked, "too few cases: 2"},
		"gold":        {func(p *Policy) { p.MinGoldFindings++ }, Blocked, "too little gold: 4"},
		"repetitions": {func(p *Policy) { p.MinSpeedRepetitions++ }, Blocked, "too few repetitions: 2"},
	} {
		t.Run(name, func(t *testing.T) {
			policy := &Policy{1, "curated", "digest", 2, 4, 0.625, 0.5, 1, 2}
			test.change(policy)
			gate, _ := example().Gate(policy, nil)
			comparison, _ := example().Compare("old", "new", policy)
			for _, j := range []Judgement{gate.Judgement, comparison.Judgement} {
				if j.Status != test.status || !strings.Contains(fmt.Sprint(j), test.reason) {
					t.Errorf("got %v, want %s with %q", j, test.status, test.reason)
				}
			}
		})
	}
}

func TestReliability(t *testing.T) {
	b := example()
	same(t, []Reliability{
		// X: {a b} and {a b c}. Y: {d} twice.
		{ConfigurationID: "new", Cases: 2, Gold: 4, FoundAlways: new(3), FoundEver: new(4), Pairs: 2, Jaccard: new((2.0/3 + 1) / 2)},
		// X: {a b} and {a c}. Y: nothing, twice.
		{ConfigurationID: "old", Cases: 2, Gold: 4, FoundAlways: new(1), FoundEver: new(3), Pairs: 1, Jaccard: new(1.0 / 3)},
	}, b.Reliability().Configurations)

	b.Results.Runs[0].Adjudications, b.Results.Runs = nil, b.Results.Runs[:6]
	same(t, Reliability{ConfigurationID: "old", Unknowns: []string{
		"left out for having fewer than two runs: case Y", "left out for having candidates without a verdict: case X",
	}}, b.Reliability().Configurations[1])
}

func TestCompare(t *testing.T) {
	c, err := example().Compare("old", "new", nil)
	same(t, nil, err)
	same(t, []any{Exploratory, 4, 0, Interleaved}, []any{c.Status, c.Pairs, c.UnpairedRuns, c.Order})
	same(t, new(2.5), c.Speedup) // The ratios are 1, 2, 3 and 4.
	same(t, Timing{new(150.0), new(300.0)}, c.CandidateTiming)
	same(t, Savings{Input: new(0.25)}, c.TokenSavings)
	// Recall rises from 4/8 to 7/8: by 1/6 on X, and by 1 on Y.
	same(t, &Difference{3.0 / 8, &Interval{1.0 / 6, 1}}, c.QualityChange.Recall)
}

func TestCompareChecksTheOrder(t *testing.T) {
	for want, change := range map[Order]func(*Schedule){
		NotInterleaved:       func(s *Schedule) { slices.Sort(s.RunOrder) },
		UnknownOrder:         func(s *Schedule) { s.RunOrder = s.RunOrder[2:] },
		RandomizedAsDeclared: func(s *Schedule) { s.Strategy = "randomized" },
	} {
		b := example()
		change(b.Results.Schedule)
		c, _ := b.Compare("old", "new", &Policy{DatasetKind: "curated", DatasetSHA256: "digest", MaxMissedHighImpact: 1})
		same(t, []any{want, want == RandomizedAsDeclared}, []any{c.Order, c.Status == Passed})
	}
}

func TestTheOrderOfRunsChangesNoFigure(t *testing.T) {
	want := example().Score()
	rapid.Check(t, func(t *rapid.T) {
		b := example()
		b.Results.Runs = rapid.Permutation(b.Results.Runs).Draw(t, "runs")
		if diff := cmp.Diff(want, b.Score()); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestBadFilesAreRefusedWithThePlace(t *testing.T) {
	for want, change := range map[string]func(*Dataset, *Results){
		`/cases/1/case_id: "X" is already at /cases/0`:       func(d *Dataset, _ *Results) { d.Cases[1].ID = "X" },
		`/cases/0/gold/2/gold_id: "a" is already`:            func(d *Dataset, _ *Results) { d.Cases[0].Gold[2].ID = "a" },
		`/schema_version: is 2`:                              func(d *Dataset, _ *Results) { d.SchemaVersion = 2 },
		`/dataset_sha256: is another dataset's`:              func(_ *Dataset, r *Results) { r.DatasetSHA256 = "other" },
		`/runs/1/run_id: "oldX1" is already`:                 func(_ *Dataset, r *Results) { r.Runs[1].ID = "oldX1" },
		`/runs/5: "old, case X, repetition 1" is already`:    func(_ *Dataset, r *Results) { r.Runs[5].Repetition = 1 },
		`/runs/3/configuration_id: "Old " is nearly "old"`:   func(_ *Dataset, r *Results) { r.Runs[3].ConfigurationID = "Old " },
		`/runs/0/case_id: "Z" is not a case`:                 func(_ *Dataset, r *Results) { r.Runs[0].CaseID = "Z" },
		`/runs/0/elapsed_ms: is negative`:                    func(_ *Dataset, r *Results) { *r.Runs[0].ElapsedMS = -1 },
		`/runs/0/candidates/1/candidate_id: "C0" is already`: func(_ *Dataset, r *Results) { r.Runs[0].Candidates[1].ID = "C0" },
		`/runs/0/adjudications/0/gold_ids/0: "d" is not`:     func(_ *Dataset, r *Results) { r.Runs[0].Adjudications[0].GoldIDs[0] = "d" },
		`/runs/0/adjudications/0/gold_ids: is empty`:         func(_ *Dataset, r *Results) { r.Runs[0].Adjudications[0].GoldIDs = nil },
		`/runs/0/adjudications/0/gold_ids: does not go`:      func(_ *Dataset, r *Results) { r.Runs[0].Adjudications[0].Verdict = FalsePositive },
		`/runs/0/adjudications/1/candidate_id: "C9" is not`:  func(_ *Dataset, r *Results) { r.Runs[0].Adjudications[1].CandidateID = "C9" },
		`/schedule/run_order/0: "gone" is not a run`:         func(_ *Dataset, r *Results) { r.Schedule.RunOrder[0] = "gone" },
	} {
		b, dir := example(), t.TempDir()
		change(b.Dataset, b.Results)
		dataset, results := filepath.Join(dir, "dataset.json"), filepath.Join(dir, "results.json")
		same(t, nil, errors.Join(Save(dataset, Encode(b.Dataset)), Save(results, Encode(b.Results))))
		if _, err := Load(dataset, results); !errors.Is(err, fault.ErrBad) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTheDigestIgnoresLayoutAndEncoding(t *testing.T) {
	path := filepath.Join(t.TempDir(), "dataset.json")
	testkit.WriteFile(t, path, "\ufeff{\r\n \"schema_version\": 1, \"kind\": \"curated\",\r\n \"cases\": [{\"gold\": [], \"case_id\": \"X\"}]}\r\n")
	dataset, err := LoadDataset(path)
	same(t, nil, err)
	// From sha256sum, on {"cases":[{"case_id":"X","gold":[]}],"kind":"curated","schema_version":1}
	same(t, "c9802c4f3481bd16351630b1379d15e811f1582805a4dcd6ae4b0d1c86711b85", dataset.SHA256)
}

func TestAPolicyMayPinTheFilesBytes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "dataset.json")
	testkit.WriteFile(t, path, `{"schema_version": 1, "kind": "curated", "cases": [{"gold": [], "case_id": "X"}]}`)
	dataset, err := LoadDataset(path)
	same(t, nil, err)
	policy := Policy{DatasetKind: "curated", DatasetSHA256: "39850dda19ff2f1c116b8bb2e46527e75fc4ad9e5edfe0c604f25b7ee8ad3a5d"} // From sha256sum.
	same(t, Passed, policy.judge(dataset).Status)
}

func TestPlotKeepsNamesAsText(t *testing.T) {
	const name = "</text><script>\x1b"
	scores := example().Score()
	scores.Configurations[1].ConfigurationID, scores.Configurations[0].Recall = name, nil
	path := filepath.Join(t.TempDir(), "plot.svg")
	same(t, nil, scores.Plot(path))
	data, _ := os.ReadFile(path)
	var svg struct {
		Labels []string `xml:"g>text"`
		Points []struct {
			X int `xml:"cx,attr"`
			Y int `xml:"cy,attr"`
		} `xml:"g>circle"`
	}
	same(t, nil, xml.Unmarshal(data, &svg))
	same(t, []string{`</text><script>\x1b`}, svg.Labels)
	same(t, []int{plotLeft + plotSide/2, plotTop + 233}, []int{svg.Points[0].X, svg.Points[0].Y}) // 3/8 of the way down.
	if !strings.Contains(string(data), "Not drawn, for unknown figures: 1.") {
		t.Error("the plot does not say what it left out")
	}
}
