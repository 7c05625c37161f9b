package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Status names the outcome.
func (d *document) Status() string {
	switch d.Outcome {
	case review.Partial:
		return "Partial review"
	case review.ChecksOnly, review.NothingToReview:
		return capital(words(string(d.Outcome)))
	default:
		return "Review " + words(string(d.Outcome))
	}
}

// Caveat says why an empty list of findings would prove nothing. A completed review has none.
func (d *document) Caveat() string {
	var reason string
	if d.StopReason != "" {
		reason = " Reason: " + sentence(d.StopReason)
	}
	switch {
	case d.Outcome == review.Completed && d.LookedAtAll():
		return ""
	case d.Outcome == review.ChecksOnly:
		return "No model read this change: only the rule checks ran." + d.uncheckedLanguages()
	case d.Outcome == review.NothingToReview && len(d.Files) == 0:
		return "The change is empty."
	case d.Outcome == review.NothingToReview:
		return "Every changed file is excluded."
	case d.Outcome == review.InProgress:
		return "The review has not finished, and its candidates have no verdicts yet."
	case len(d.Reports) == 0:
		return "The review is incomplete, and no model reported on this change." + reason + d.uncheckedLanguages()
	default:
		return "The review is incomplete, so it may have missed defects." + reason
	}
}

func (d *document) uncheckedLanguages() string {
	if len(d.UncheckedLanguages) == 0 {
		return ""
	}
	return " These languages have no checks of their own, only those for any text: " + strings.Join(d.UncheckedLanguages, ", ") + "."
}

// Incomplete says that a reader must not take the review for a whole one.
func (d *document) Incomplete() bool { return d.Outcome == review.ChecksOnly || !d.LookedAtAll() }

// Tone is the level whose colour the outcome takes. It is empty where all is well.
func (d *document) Tone() report.Level {
	open := d.Open()
	switch {
	case len(d.Contradicted()) > 0 || slices.ContainsFunc(open, func(i item) bool { return i.Level == report.Error }):
		return report.Error
	case len(open) > 0 || d.Outcome != review.Completed || !d.LookedAtAll() || len(d.Unverified)+len(d.redRuns())+d.unverifiedRequirements() > 0:
		return report.Warning
	default:
		return ""
	}
}

// Headline is the outcome with what was found.
func (d *document) Headline() string {
	return strings.TrimSuffix(d.Status()+": "+d.Found(), ": ")
}

// Found counts what is open, and what is dismissed. It says "no findings" only of a whole review that leaves nothing in doubt.
func (d *document) Found() string {
	var counts []string
	count := func(n int, noun string) {
		if n > 0 {
			counts = append(counts, terminal.Count(n, noun))
		}
	}
	if findings := slices.Concat(d.Findings, d.Unsettled); len(findings) > 0 {
		counts = append(counts, tally(d.findings(findings), "finding"))
	}
	count(len(d.Contradicted()), "contradicted requirement")
	count(len(d.Doubts), "unverified candidate")
	count(d.unverifiedRequirements(), "unverified requirement")
	count(len(d.unverifiedNotes()), "unverified note")
	for _, runs := range groupBy(d.redRuns(), review.TestRun.Verdict) {
		count(len(runs.members), runs.name+" test run")
	}
	if d.Outcome == review.Completed { // Any other outcome says that there are gaps.
		count(len(d.CoverageGaps), "coverage gap")
	}
	if len(counts) == 0 && d.Outcome == review.Completed && d.LookedAtAll() {
		counts = append(counts, "no findings")
	}
	if len(d.Signals) > 0 || d.Outcome == review.ChecksOnly {
		counts = append(counts, tally(d.signals(d.Signals), "signal"))
	}
	if last := len(counts) - 1; last > 0 {
		counts = []string{strings.Join(counts[:last], ", ") + " and " + counts[last]}
	}
	if n := len(d.DismissedFindings) + len(d.DismissedSignals); n > 0 {
		counts = append(counts, fmt.Sprint(n, " dismissed"))
	}
	return strings.Join(counts, "; ")
}

func (d *document) redRuns() []review.TestRun {
	return lists.Where(cmp.Or(d.Tests, &review.Tests{}).Runs, func(run review.TestRun) bool { return run.Verdict() != "passed" })
}

func (d *document) unverifiedRequirements() int {
	return lists.Count(d.Criteria, func(c review.Criterion) bool { return c.Outcome == "unverified" })
}

// tally counts sorted items: "3 findings (1 high, 2 low)".
func tally(items []item, noun string) string {
	if len(items) == 0 {
		return "no " + noun + "s"
	}
	grades := groupBy(items, func(i item) string { return i.Grade })
	if len(grades) == 1 {
		return terminal.Count(len(items), grades[0].name+" "+noun)
	}
	return fmt.Sprintf("%s (%s)", terminal.Count(len(items), noun), plaintext.Join(", ", grades, func(g group[item]) string {
		if g.members[0].IsSignal {
			return terminal.Count(len(g.members), g.name)
		}
		return fmt.Sprint(len(g.members), " ", g.name)
	}))
}

// Scope says what was compared.
func (d *document) Scope() []fact {
	since := d.Since
	if d.NoEarlier {
		since = review.NoEarlierNote
	}
	switch {
	case d.Change != nil:
		return known(
			fact{"Compared", d.compared()},
			fact{"Only", strings.Join(d.Change.Paths, ", ")},
			fact{"Changed", d.changed()},
			fact{"Skipped", plaintext.Join(", ", d.Change.Skipped, func(folder string) string { return folder + " (another repository)" })},
			fact{"Since", since},
		)
	case d.Context != nil:
		return known(
			fact{"Compared", fmt.Sprintf("%.7s..%.7s, as the host declared; git has not verified it", d.Context.BaseSHA, d.Context.HeadSHA)},
			fact{"Changed", terminal.Count(len(d.Files), "file")},
			fact{"Since", since},
		)
	default:
		return []fact{{"Compared", "nothing: this review is bound to no change"}}
	}
}

func (d *document) compared() string {
	c := d.Change
	if c.Snapshot {
		return fmt.Sprintf("%s (from %.7s)", c.Brief(), c.BaseSHA)
	}
	return fmt.Sprintf("%s (%.7s..%.7s)", c.Brief(), c.BaseSHA, c.HeadSHA)
}

func (d *document) changed() string {
	if len(d.Files) == 0 {
		return "no files"
	}
	text := terminal.Count(len(d.Files), "file")
	skipped := groupBy(d.skippedFiles(), (*file).State)
	reviewable := lists.Where(d.Files, (*file).Reviewable)
	if len(skipped) > 0 {
		text += fmt.Sprintf(": %s, %d to review", plaintext.Join(", ", skipped, func(g group[*file]) string {
			return fmt.Sprint(len(g.members), " ", g.name)
		}), len(reviewable))
	}
	if added, deleted := lineCounts(reviewable); added+deleted > 0 {
		text += fmt.Sprintf(" (+%d -%d in %s)", added, deleted, terminal.Count(d.Coverage.ReviewableHunks, "hunk"))
	}
	return text
}

func lineCounts(files []*file) (added, deleted int) {
	for _, f := range files {
		added, deleted = added+f.Additions, deleted+f.Deletions
	}
	return added, deleted
}

// Method says how the change was reviewed, and on what the result rests.
func (d *document) Method() []fact {
	if d.Outcome == review.NothingToReview {
		return nil
	}
	route := plaintext.Join(" > ", d.Groups, func(profiles []string) string { return strings.Join(profiles, " + ") })
	routeName := "Route"
	if !d.askedModel() {
		routeName = "Would run"
	}
	return known(
		fact{routeName, route},
		fact{"Because", d.RouteReason},
		fact{"Coverage", d.coverage()},
		fact{"Tests", d.testRuns()},
		fact{"Lines run", d.linesRun()},
		fact{"Verdicts", d.DecidedBy},
		fact{"Model use", d.modelUse()},
	)
}

func (d *document) coverage() string {
	if !d.askedModel() || d.Evidence == review.NoEvidence {
		return ""
	}
	text := fmt.Sprintf("reviewers claim to have read %d of %s", d.Coverage.AttestedHunks, terminal.Count(d.Coverage.ReviewableHunks, "hunk"))
	if carried := d.Coverage.CarriedHunks; carried > 0 {
		text += fmt.Sprintf(" (%d carried over from the earlier review)", carried)
	}
	if d.Coverage.Note != "" {
		text += "; " + d.Coverage.Note
	}
	return text
}

func (d *document) testRuns() string {
	if d.Tests == nil || len(d.Tests.Runs) == 0 {
		const none = "no test run is recorded for this code"
		switch {
		case d.LacksServer():
			return "unknown: the team server was out of reach or refused the token"
		case d.linesRun() != "":
			return none
		case slices.ContainsFunc(slices.Concat(d.Review.Open(), d.Resolved), func(f review.Finding) bool { return f.Proof != nil && f.Proof.Runs != nil }):
			return "only proofs were run: " + none
		}
		return "nothing was run: " + none
	}
	return TestRuns(d.Tests.Runs) + " (not verified by git)"
}

// TestRuns says how each run ended.
func TestRuns(runs []review.TestRun) string {
	return plaintext.Join("; ", runs, func(run review.TestRun) string {
		name := run.Cycle
		if run.Environment != "" {
			name += " on " + run.Environment
		}
		failing := "failing"
		if run.Gate != "" {
			failing += " in quarantine"
		}
		counts := fmt.Sprintf("%s %s, %d of %s %s", name, run.Verdict(), run.Failed, terminal.Count(run.Tests, "test"), failing)
		if run.PassedOnRetry > 0 {
			counts += fmt.Sprintf(", %d passed only on a retry", run.PassedOnRetry)
		}
		return plaintext.JoinGiven(": ", counts, run.Problem)
	})
}

func (d *document) modelUse() string {
	if len(d.Attempts) == 0 && d.Reused == 0 {
		return ""
	}
	text := terminal.Count(len(d.Attempts), "call")
	if failed := lists.Count(d.Attempts, func(a review.Attempt) bool { return a.Outcome != "completed" }); failed > 0 {
		text += fmt.Sprintf(" (%d failed)", failed)
	}
	if d.Reused > 0 {
		text += ", " + terminal.Count(d.Reused, "answer") + " reused"
	}
	if len(d.Attempts) == 0 {
		return text
	}
	if cost := d.Cost(); cost != "" {
		text += " for " + cost
	}
	if !slices.ContainsFunc(d.Attempts, func(a review.Attempt) bool { return a.InputTokens != nil || a.OutputTokens != nil }) {
		return text
	}
	return text + "; tokens: " + strings.Join([]string{
		d.tokens("in", func(a review.Attempt) *int64 { return a.InputTokens }),
		d.tokens("cached", func(a review.Attempt) *int64 { return a.CachedInputTokens }),
		d.tokens("out", func(a review.Attempt) *int64 { return a.OutputTokens }),
	}, ", ")
}

// tokens totals one count. A call that did not report it is never taken for zero.
func (d *document) tokens(name string, count func(review.Attempt) *int64) string {
	var total int64
	var reported int
	for _, a := range d.Attempts {
		if n := count(a); n != nil {
			total += *n
			reported++
		}
	}
	switch reported {
	case 0:
		return "unknown " + name
	case len(d.Attempts):
		return thousands(total) + " " + name
	default:
		return "at least " + thousands(total) + " " + name
	}
}
