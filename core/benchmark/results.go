package benchmark

import (
	"cmp"
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// Results holds the reviews of a dataset's cases, and the verdict on each thing that they reported.
type Results struct {
	SchemaVersion int       `json:"schema_version"`
	DatasetSHA256 string    `json:"dataset_sha256,omitempty"`
	Schedule      *Schedule `json:"schedule,omitempty"`
	Runs          []Run     `json:"runs"`
	Failures      []Failure `json:"failures" schema:"optional"`
}

// Schedule says in which order the runs were made.
type Schedule struct {
	Strategy string   `json:"strategy" enum:"interleaved,randomized"`
	RunOrder []string `json:"run_order" schema:"optional"`
}

// Slot is one review that a benchmark calls for.
type Slot struct {
	CaseID          string `json:"case_id"`
	ConfigurationID string `json:"configuration_id"`
	Repetition      int    `json:"repetition" schema:"optional"`
}

func (s Slot) String() string {
	return fmt.Sprintf("%s, case %s, repetition %d", s.ConfigurationID, s.CaseID, s.Repetition)
}

// Run is a review that was completed.
type Run struct {
	ID string `json:"run_id"`
	Slot
	Inputs
	ElapsedMS   *float64 `json:"elapsed_ms" schema:"optional"`
	QueueWaitMS *float64 `json:"queue_wait_ms" schema:"optional"`
	review.Usage
	Candidates    []Claim        `json:"candidates"`
	Adjudicator   string         `json:"adjudicator" schema:"optional"`
	Adjudications []Adjudication `json:"adjudications" schema:"optional"`
}

// Inputs identifies what a run was given.
type Inputs struct {
	Model           string `json:"model,omitempty"`
	Reasoning       string `json:"reasoning,omitempty"`
	SettingsSHA256  string `json:"settings_sha256,omitempty"`
	ChecklistSHA256 string `json:"checklist_sha256,omitempty"`
	RulesSHA256     string `json:"review_rules_sha256,omitempty"`
	PacketSHA256    string `json:"evidence_packet_sha256,omitempty"`
}

// Claim is something that a run reported.
type Claim struct {
	ID    string `json:"candidate_id"`
	Title string `json:"title,omitempty"`
	Remark
}

// Adjudication is the verdict on one candidate. A candidate without one counts as Unverified.
type Adjudication struct {
	CandidateID string   `json:"candidate_id"`
	Verdict     Grade    `json:"verdict" enum:"matched,valid_unlisted,false_positive,duplicate,unverified"`
	GoldIDs     []string `json:"gold_ids" schema:"optional"`
	Rationale   string   `json:"rationale" schema:"optional"`
}

// Grade is what a candidate turned out to be.
type Grade string

// The verdicts.
const (
	Matched       Grade = "matched"
	ValidUnlisted Grade = "valid_unlisted"
	FalsePositive Grade = "false_positive"
	Duplicate     Grade = "duplicate"
	Unverified    Grade = "unverified"
)

// Failure is a review that was not completed.
type Failure struct {
	RunID string `json:"run_id,omitempty"`
	Slot
	Reason string `json:"reason,omitempty"`
}

// LoadResults reads a results file and checks it against the dataset.
func LoadResults(path string, dataset *Dataset) (*Results, error) {
	var r Results
	if _, err := load(path, &r, func() fault.List { return r.Check(dataset) }); err != nil {
		return nil, err
	}
	return &r, nil
}

// Check finds the mistakes that a schema cannot.
func (r *Results) Check(dataset *Dataset) (faults fault.List) {
	checkVersion(&faults, r.SchemaVersion)
	if r.DatasetSHA256 != "" && !dataset.hasDigest(r.DatasetSHA256) {
		faults.Add("/dataset_sha256", "is another dataset's digest; give that dataset, "+
			"or, if the verdicts still hold for this one, set it to %s", dataset.SHA256)
		return faults
	}
	cases, gold := idSet{}, map[string]idSet{}
	for _, c := range dataset.Cases {
		cases[c.ID], gold[c.ID] = "", idSet{}
		for _, g := range c.Gold {
			gold[c.ID][g.ID] = ""
		}
	}
	runs, slots, spellings := idSet{}, idSet{}, map[string]string{}
	checkSlot := func(at string, slot Slot) bool {
		slots.add(&faults, at, slot.String())
		id, folded := slot.ConfigurationID, fold(slot.ConfigurationID)
		if spellings[folded] = cmp.Or(spellings[folded], id); spellings[folded] != id {
			faults.Add(at+"/configuration_id", "%+q is nearly %+q; spell one configuration one way, and give two clearly different names", id, spellings[folded])
		}
		return cases.expect(&faults, at+"/case_id", slot.CaseID, "a case of the dataset")
	}
	for i, run := range r.Runs {
		at := fmt.Sprint("/runs/", i)
		runs.add(&faults, at+"/run_id", run.ID)
		run.checkFigures(&faults, at)
		if checkSlot(at, run.Slot) {
			run.checkVerdicts(&faults, at, gold[run.CaseID])
		}
	}
	for i, failure := range r.Failures {
		at := fmt.Sprint("/failures/", i)
		checkSlot(at, failure.Slot)
		if failure.RunID != "" {
			runs.add(&faults, at+"/run_id", failure.RunID)
		}
	}
	if r.Schedule != nil {
		ordered := idSet{}
		for i, id := range r.Schedule.RunOrder {
			at := fmt.Sprint("/schedule/run_order/", i)
			ordered.add(&faults, at, id)
			runs.expect(&faults, at, id, "a run in this file")
		}
	}
	return faults
}

// fold removes the differences between ids that are slips of typing, which would split a configuration in two.
func fold(id string) string { return strings.Trim(strings.ToLower(norm.NFKC.String(id)), " \t.") }

func (r Run) checkFigures(faults *fault.List, at string) {
	checkCount(faults, at+"/repetition", &r.Repetition)
	checkCount(faults, at+"/elapsed_ms", r.ElapsedMS)
	checkCount(faults, at+"/queue_wait_ms", r.QueueWaitMS)
	checkCount(faults, at+"/input_tokens", r.InputTokens)
	checkCount(faults, at+"/cached_input_tokens", r.CachedInputTokens)
	checkCount(faults, at+"/output_tokens", r.OutputTokens)
}

func checkCount[N number](faults *fault.List, pointer string, count *N) {
	if count != nil && *count < 0 {
		faults.Add(pointer, "is negative; give 0 or more")
	}
}

func (r Run) checkVerdicts(faults *fault.List, run string, gold idSet) {
	candidates, judged := idSet{}, idSet{}
	for i, candidate := range r.Candidates {
		candidates.add(faults, fmt.Sprintf("%s/candidates/%d/candidate_id", run, i), candidate.ID)
	}
	for i, a := range r.Adjudications {
		at := fmt.Sprint(run, "/adjudications/", i)
		judged.add(faults, at+"/candidate_id", a.CandidateID)
		candidates.expect(faults, at+"/candidate_id", a.CandidateID, "a candidate of this run")
		switch {
		case a.Verdict == Matched && len(a.GoldIDs) == 0:
			faults.Add(at+"/gold_ids", "is empty; name the gold that was matched, or use the verdict %s", ValidUnlisted)
		case a.Verdict != Matched && a.Verdict != Duplicate && len(a.GoldIDs) > 0:
			faults.Add(at+"/gold_ids", "does not go with the verdict %s; empty it, or use the verdict %s", a.Verdict, Matched)
		}
		named := idSet{}
		for j, id := range a.GoldIDs {
			named.add(faults, fmt.Sprint(at, "/gold_ids/", j), id)
			gold.expect(faults, fmt.Sprint(at, "/gold_ids/", j), id, "a gold finding of case "+r.CaseID)
		}
	}
}
