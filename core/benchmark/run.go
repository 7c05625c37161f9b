package benchmark

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

const maxRepetitions = 1000

// Reviewer is one configuration, ready to run.
type Reviewer struct {
	ID string
	// Inputs gives the model, reasoning and settings. Each run adds the rest.
	Inputs Inputs
	Review func(context.Context, evidence.Selection) (*review.Review, error)
}

// Plan says which reviews to make.
type Plan struct {
	Dataset *Dataset
	// CaseIDs narrows the dataset. Empty means all of it.
	CaseIDs []string
	// Repositories is a folder of clones.
	Repositories string
	Repetitions  int
	Reviewers    []Reviewer
	// Output is the results file. It is saved after each review, and a review that it already holds is not made again.
	Output   string
	Progress func(Ended)
}

// Ended is a review that has ended, as either a Run or a Failure.
type Ended struct {
	Number, Total int
	Run           *Run
	Failure       *Failure
}

// Tally counts the reviews of a plan.
type Tally struct {
	Results   string    `json:"results"`
	Completed int       `json:"completed"`
	Resumed   int       `json:"already_done"`
	Failures  []Failure `json:"failures"`
	// Unverified counts the candidates in the whole file that await a verdict.
	Unverified int `json:"unverified"`
}

type job struct {
	Slot
	change   Case
	reviewer Reviewer
}

// Run makes the reviews that Output lacks, one at a time so that they do not slow each other.
func (p Plan) Run(ctx context.Context) (*Tally, error) {
	jobs, err := p.jobs()
	if err != nil {
		return nil, err
	}
	// Saving first shows that the file is usable before any model is paid.
	results, err := p.update(p.checkSettings)
	if err != nil {
		return nil, err
	}
	tally := &Tally{Results: p.Output, Failures: []Failure{}}
	for i, j := range jobs {
		if results.has(j.Slot) {
			tally.Resumed++
			continue
		}
		step := Ended{Number: i + 1, Total: len(jobs)}
		if step.Run, err = p.review(ctx, j); err == nil {
			tally.Completed++
		} else if ctx.Err() != nil {
			return nil, ctx.Err()
		} else {
			step.Failure = &Failure{Slot: j.Slot, Reason: err.Error()}
			tally.Failures = append(tally.Failures, *step.Failure)
		}
		if results, err = p.update(func(r *Results) error { r.record(j.Slot, step); return nil }); err != nil {
			return nil, err
		}
		p.Progress(step)
	}
	for _, run := range results.Runs {
		tally.Unverified += run.count(Unverified)
	}
	return tally, nil
}

// jobs interleaves the configurations, and rotates which goes first, since the later ones may find a cache warm.
func (p Plan) jobs() (jobs []job, err error) {
	cases, err := p.cases()
	if err != nil {
		return nil, err
	}
	if p.Repetitions < 1 || p.Repetitions > maxRepetitions {
		return nil, fault.Errorf("--repetitions is %d; give 1 to %d", p.Repetitions, maxRepetitions)
	}
	if info, err := os.Stat(p.Repositories); err != nil || !info.IsDir() {
		return nil, fault.Errorf("%s is not a folder; give --repositories the folder that holds the clones", p.Repositories)
	}
	var faults fault.List
	names := idSet{}
	for i, reviewer := range p.Reviewers {
		names.add(&faults, fmt.Sprint("configuration ", i+1), fold(reviewer.ID))
	}
	for repetition := range p.Repetitions {
		for i, c := range cases {
			for turn := range p.Reviewers {
				reviewer := p.Reviewers[(repetition+i+turn)%len(p.Reviewers)]
				jobs = append(jobs, job{Slot{c.ID, reviewer.ID, repetition + 1}, c, reviewer})
			}
		}
	}
	return jobs, faults.Err()
}

func (p Plan) cases() (cases []Case, err error) {
	var faults fault.List
	known := idSet{}
	for i, c := range p.Dataset.Cases {
		known[c.ID] = ""
		if len(p.CaseIDs) > 0 && !slices.Contains(p.CaseIDs, c.ID) {
			continue
		}
		if c.Repository == "" || c.BaseSHA == "" || c.HeadSHA == "" {
			faults.Add(fmt.Sprint("/cases/", i), "case %s cannot be run; give it repository, base_sha and head_sha", c.ID)
		}
		cases = append(cases, c)
	}
	for _, id := range p.CaseIDs {
		known.expect(&faults, "--case", id, "a case of the dataset")
	}
	return cases, faults.Err()
}

// update reads the file afresh, because someone may be adjudicating in it while reviews run.
func (p Plan) update(change func(*Results) error) (*Results, error) {
	results, err := LoadResults(p.Output, p.Dataset)
	if errors.Is(err, fs.ErrNotExist) {
		results, err = &Results{SchemaVersion: SchemaVersion, Runs: []Run{}, Failures: []Failure{}}, nil
	}
	if err != nil {
		return nil, err
	}
	results.DatasetSHA256 = p.Dataset.SHA256
	results.Schedule = cmp.Or(results.Schedule, &Schedule{Strategy: "interleaved", RunOrder: []string{}})
	if err := change(results); err != nil {
		return nil, err
	}
	return results, Save(p.Output, Encode(results))
}

// checkSettings keeps one id from pooling the runs of different settings.
func (p Plan) checkSettings(results *Results) error {
	for _, run := range results.Runs {
		for _, reviewer := range p.Reviewers {
			if fold(run.ConfigurationID) == fold(reviewer.ID) &&
				(run.ConfigurationID != reviewer.ID || run.SettingsSHA256 != reviewer.Inputs.SettingsSHA256) {
				return fault.Errorf("%s holds runs of %q with other settings or from another release; name this configuration differently, or choose another --output",
					p.Output, run.ConfigurationID)
			}
		}
	}
	return nil
}

func (r *Results) has(slot Slot) bool {
	return slices.ContainsFunc(r.Runs, func(run Run) bool { return run.Slot == slot })
}

// record files a step in its slot, in place of any earlier failure.
func (r *Results) record(slot Slot, step Ended) {
	if r.has(slot) {
		return
	}
	if i := slices.IndexFunc(r.Failures, func(f Failure) bool { return f.Slot == slot }); i >= 0 {
		r.Schedule.RunOrder = slices.DeleteFunc(r.Schedule.RunOrder, func(id string) bool { return id == r.Failures[i].RunID })
		r.Failures = slices.Delete(r.Failures, i, i+1)
	}
	if step.Run == nil {
		r.Failures = append(r.Failures, *step.Failure)
		return
	}
	r.Runs, r.Schedule.RunOrder = append(r.Runs, *step.Run), append(r.Schedule.RunOrder, step.Run.ID)
}

func (p Plan) review(ctx context.Context, j job) (*Run, error) {
	clone, err := findClone(p.Repositories, j.change.Repository)
	if err != nil {
		return nil, err
	}
	start := time.Now()
	done, err := j.reviewer.Review(ctx, evidence.Selection{Repository: clone, Base: j.change.BaseSHA, Head: j.change.HeadSHA})
	if err != nil {
		return nil, err
	}
	if done.Outcome != review.Completed {
		return nil, fmt.Errorf("review %s ended as %s: %s", done.RunID, done.Outcome, cmp.Or(done.StopReason, done.Summary))
	}
	run := newRun(done, j.reviewer.Inputs)
	run.Slot, run.ElapsedMS = j.Slot, new(float64(time.Since(start).Milliseconds()))
	return run, nil
}

// findClone looks in dir for OWNER/NAME and then for NAME, each with or without ".git".
func findClone(dir, repository string) (string, error) {
	parts := strings.FieldsFunc(strings.TrimSuffix(repository, ".git"), func(r rune) bool { return strings.ContainsRune(`/\:`, r) })
	var tried []string
	for length := min(2, len(parts)); length > 0; length-- {
		name := filepath.Join(parts[len(parts)-length:]...)
		if !filepath.IsLocal(name) {
			continue
		}
		tried = append(tried, filepath.Join(dir, name))
		for _, clone := range []string{filepath.Join(dir, name), filepath.Join(dir, name+".git")} {
			if _, err := os.Stat(clone); err == nil {
				return clone, nil
			}
		}
	}
	return "", fmt.Errorf("there is no clone of %s; clone it into %s", repository, cmp.Or(strings.Join(tried, " or "), dir))
}

// newRun takes a review's findings, which are what its user would have read, as candidates.
func newRun(done *review.Review, inputs Inputs) *Run {
	run := &Run{ID: done.RunID, Inputs: inputs, Candidates: []Claim{}, Adjudications: []Adjudication{}}
	run.ChecklistSHA256 = digest.JSON(done.Modules)
	if done.Context != nil {
		run.RulesSHA256, run.PacketSHA256 = digest.JSON(done.Context.Rules), done.Context.PacketSHA256
	}
	run.Usage = totalUsage(done.Attempts, func(a review.Attempt) review.Usage { return a.Usage })
	run.QueueWaitMS = sum(done.Attempts, func(a review.Attempt) *float64 { return new(math.Round(1000 * a.QueueSeconds)) })
	for i, finding := range done.Findings {
		c := Claim{fmt.Sprint("C", i+1), finding.Title, Remark{Description: finding.Description, Severity: finding.Severity}}
		if len(finding.Locations) > 0 {
			at := finding.Locations[0]
			c.Path, c.Side, c.StartLine, c.EndLine = at.Path, at.Side, at.StartLine, at.LastLine()
		}
		run.Candidates = append(run.Candidates, c)
		run.Adjudications = append(run.Adjudications, Adjudication{CandidateID: c.ID, Verdict: Unverified, GoldIDs: []string{}})
	}
	return run
}
