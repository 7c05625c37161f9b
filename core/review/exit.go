package review

import (
	"cmp"
	"slices"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// ExitCode is what a review means to a program that runs it.
type ExitCode int

// The exit codes of a review.
const (
	// Clean means that everything in scope was looked at, and that nothing is open at the threshold.
	Clean      ExitCode = 0
	Failed     ExitCode = 1
	Incomplete ExitCode = 3
)

// Threshold says what fails a review: a severity and all above it, OnlyReproduced or Never.
type Threshold string

// Never lets nothing that was found fail a review. An incomplete one is still not clean.
const Never Threshold = "never"

// OnlyReproduced lets nothing fail a review but a finding that a test has shown.
const OnlyReproduced Threshold = "reproduced"

// ParseThreshold reads the value of --fail-on.
func ParseThreshold(text string) (Threshold, error) {
	if Threshold(text) != Never && Threshold(text) != OnlyReproduced && Severity(text).Rank() == 0 {
		return "", fault.Errorf("--fail-on is %q; use blocker, high, medium, low, reproduced or never", text)
	}
	return Threshold(text), nil
}

// reaches takes a doubt that nobody has weighed for a serious one.
func (t Threshold) reaches(f Finding) bool {
	return cmp.Or(f.Severity, High).Rank() >= Severity(t).Rank()
}

// ExitCode decides the exit code for every mode and export.
func (r *Review) ExitCode(threshold Threshold) ExitCode {
	switch {
	case !r.LookedAtAll():
		return Incomplete
	case threshold == OnlyReproduced && slices.ContainsFunc(r.Open(), Finding.WasReproduced):
		return Failed
	case threshold == OnlyReproduced && (r.Outcome == ChecksOnly || len(r.Unproved()) > 0):
		return Incomplete
	case threshold == Never, threshold == OnlyReproduced:
		return Clean
	case slices.ContainsFunc(r.Open(), threshold.reaches), len(r.Contradicted()) > 0,
		slices.ContainsFunc(r.Signals, func(s RecordedSignal) bool { return s.Level == report.Error }):
		return Failed
	default:
		return Clean
	}
}

// LookedAtAll says whether all that is in scope was read by whoever was asked to: the checks, and any model.
// It does not take the outcome's word for that.
func (r *Review) LookedAtAll() bool {
	c := cmp.Or(r.Change, &Change{})
	if len(r.UnsettledRequirements)+len(c.Skipped) > 0 || slices.ContainsFunc(c.Files, func(f evidence.File) bool { return f.Unreadable != "" }) {
		return false
	}
	switch r.Outcome {
	case ChecksOnly, NothingToReview:
		return true
	case Completed:
		gaps, route := r.Coverage.Unattested, slices.Concat(r.Groups...)
		seeksDefects := func(profile string) bool { return !slices.Contains(r.Observers, profile) }
		return len(gaps.Hunks)+len(gaps.Paths) == 0 && slices.ContainsFunc(route, seeksDefects)
	default:
		return false
	}
}

// Open lists the findings that need attention: the confirmed, an earlier review's that are unsettled, and the doubts.
func (r *Review) Open() []Finding {
	return slices.Concat(r.Findings, r.Unsettled, r.Doubts)
}

// HasRemarks says that something is open or in doubt, at whatever threshold.
func (r *Review) HasRemarks() bool {
	return len(r.Open())+len(r.Signals)+len(r.Contradicted())+len(r.Unverified) > 0 ||
		slices.ContainsFunc(r.Criteria, func(c Criterion) bool { return c.Outcome == "unverified" })
}

// Standing lists all that a later review carries: what is open, the other places of that, and what is dismissed.
func (r *Review) Standing() []Finding {
	return slices.Concat(r.Open(), r.Duplicates, r.DismissedFindings)
}

// FindingCount is how many are open, without the doubts.
func (r *Review) FindingCount() int { return len(r.Findings) + len(r.Unsettled) }

// Contradicted lists the requirements that the change goes against.
func (r *Review) Contradicted() []Criterion {
	return slices.DeleteFunc(slices.Clone(r.Criteria), func(c Criterion) bool { return c.Outcome != "contradicted" })
}
