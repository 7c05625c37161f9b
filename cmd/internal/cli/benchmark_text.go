package cli

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/qa-orch/qa-orch/core/benchmark"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

// figure shows a value that may be unknown.
func figure[T any](value *T, show func(T) string) string {
	if value == nil {
		return "unknown"
	}
	return show(*value)
}

func plainFigure[T any](value *T) string {
	return figure(value, func(v T) string { return fmt.Sprint(v) })
}

func percentFigure(fraction *float64) string {
	return figure(fraction, func(f float64) string { return fmt.Sprintf("%.1f%%", 100*f) })
}

func timeFigure(milliseconds *float64) string {
	return figure(milliseconds, func(ms float64) string { return (time.Duration(ms) * time.Millisecond).String() })
}

func rangeFigure(fraction *float64, interval *benchmark.Interval, lowerBound bool) string {
	text := percentFigure(fraction)
	if fraction != nil && lowerBound {
		text = "≥" + text
	}
	if interval != nil {
		text += fmt.Sprintf(" (%.0f–%.0f)", 100*interval.Low, 100*interval.High)
	}
	return text
}

func printBasis(p *terminal.Printer, basis benchmark.Basis) {
	p.Printf("%s and %s (%s)\n%v\n\n", terminal.Count(basis.Cases, "case"), terminal.Count(basis.GoldFindings, "gold finding"),
		basis.DatasetKind, terminal.Dim.Of("dataset_sha256 "+basis.DatasetSHA256))
}

func printScores(p *terminal.Printer, scores benchmark.Scores) {
	printBasis(p, scores.Basis)
	printQuality(p, scores.Configurations...)
	printRecallBy(p, scores.Configurations, "RECALL BY SEVERITY", func(s benchmark.Score) map[string]*benchmark.GroupRecall { return s.RecallBySeverity })
	printRecallBy(p, scores.Configurations, "RECALL BY CATEGORY", func(s benchmark.Score) map[string]*benchmark.GroupRecall { return s.RecallByCategory })
	printCost(p, scores.Configurations)
	p.Printf("\n%v\n", terminal.Dim.Of("Ranges are 95% intervals. ≥ marks a figure that may rise once every candidate has a verdict."))
	for _, s := range scores.Configurations {
		printUnknowns(p, s.ConfigurationID, s.Unknowns)
	}
}

func printQuality(p *terminal.Printer, scores ...benchmark.Score) {
	rows := [][]any{terminal.Header("CONFIGURATION", "RUNS", "CANDIDATES", "PRECISION", "RECALL", "GOLD PRECISION", "F1", "HIGH MISSED")}
	for _, s := range scores {
		rows = append(rows, []any{
			terminal.Bold.Of(s.ConfigurationID), s.Runs, s.Candidates,
			rangeFigure(s.Precision, s.Intervals.Precision, s.LowerBound), rangeFigure(s.Recall, s.Intervals.Recall, s.LowerBound),
			percentFigure(s.GoldPrecision), percentFigure(s.F1), plainFigure(s.MissedHighImpact),
		})
	}
	p.Table("", rows)
}

// printRecallBy shows a breakdown, where the gold falls into more than one group.
func printRecallBy(p *terminal.Printer, scores []benchmark.Score, title string, groups func(benchmark.Score) map[string]*benchmark.GroupRecall) {
	var names []string
	var rows [][]any
	for _, s := range scores {
		if len(groups(s)) < 2 {
			continue
		}
		names = slices.Sorted(maps.Keys(groups(s)))
		slices.SortStableFunc(names, func(a, b string) int { return review.Severity(b).Rank() - review.Severity(a).Rank() })
		row := []any{s.ConfigurationID}
		for _, name := range names {
			row = append(row, fmt.Sprintf("%d/%d", groups(s)[name].GoldMatched, groups(s)[name].Gold))
		}
		rows = append(rows, row)
	}
	if len(rows) > 0 {
		p.Printf("\n")
		p.Table("", slices.Insert(rows, 0, terminal.Header(slices.Insert(names, 0, title)...)))
	}
}

func printCost(p *terminal.Printer, scores []benchmark.Score) {
	if !slices.ContainsFunc(scores, func(s benchmark.Score) bool { return s.MedianElapsedMS != nil || s.Usage != review.Usage{} }) {
		return
	}
	rows := [][]any{terminal.Header("COST", "MEDIAN", "P95", "INPUT TOKENS", "CACHED", "OUTPUT TOKENS")}
	for _, s := range scores {
		rows = append(rows, []any{
			s.ConfigurationID, timeFigure(s.MedianElapsedMS), timeFigure(s.P95ElapsedMS),
			plainFigure(s.InputTokens), plainFigure(s.CachedInputTokens), plainFigure(s.OutputTokens),
		})
	}
	p.Printf("\n")
	p.Table("", rows)
}

func printUnknowns(p *terminal.Printer, configuration string, unknowns []string) {
	for _, unknown := range unknowns {
		p.Printf("%v %s\n", terminal.Yellow.Of(configuration+":"), unknown)
	}
}

func printReliability(p *terminal.Printer, all benchmark.Reliabilities) {
	printBasis(p, all.Basis)
	rows := [][]any{terminal.Header("CONFIGURATION", "CASES", "GOLD", "FOUND ALWAYS", "FOUND EVER", "PAIRS", "JACCARD")}
	for _, r := range all.Configurations {
		rows = append(rows, []any{
			terminal.Bold.Of(r.ConfigurationID), r.Cases, r.Gold,
			plainFigure(r.FoundAlways), plainFigure(r.FoundEver), r.Pairs, percentFigure(r.Jaccard),
		})
	}
	p.Table("", rows)
	for _, r := range all.Configurations {
		printUnknowns(p, r.ConfigurationID, r.Unknowns)
	}
}

func printComparison(p *terminal.Printer, c *benchmark.Comparison) {
	printBasis(p, c.Basis)
	printQuality(p, c.Baseline, c.Candidate)
	p.Printf("\n%s against %s, on %s (%d unpaired):\n", c.Candidate.ConfigurationID, c.Baseline.ConfigurationID,
		terminal.Count(c.Pairs, "pair"), c.UnpairedRuns)
	against := func(candidate, baseline *float64) string {
		return timeFigure(candidate) + " against " + timeFigure(baseline)
	}
	p.Table("  ", [][]any{
		{"Precision", figure(c.QualityChange.Precision, describeQualityChange)},
		{"Recall", figure(c.QualityChange.Recall, describeQualityChange)},
		{"Speed-up", figure(c.Speedup, func(times float64) string { return fmt.Sprintf("%.2f×", times) })},
		{"Median time", against(c.CandidateTiming.MedianElapsedMS, c.BaselineTiming.MedianElapsedMS)},
		{"p95 time", against(c.CandidateTiming.P95ElapsedMS, c.BaselineTiming.P95ElapsedMS)},
		{"Tokens saved", percentFigure(c.TokenSavings.Input) + " of input, " + percentFigure(c.TokenSavings.Output) + " of output"},
		{"Order", c.Order},
	})
	if c.Status != benchmark.Exploratory {
		printJudgement(p, c.Judgement)
		return
	}
	p.Printf("\n%v: no policy judged this; give --quality-policy for a verdict\n", terminal.Bold.Of(c.Status))
	printUnknowns(p, c.Baseline.ConfigurationID, c.Baseline.Unknowns)
	printUnknowns(p, c.Candidate.ConfigurationID, c.Candidate.Unknowns)
}

func describeQualityChange(change benchmark.Difference) string {
	text := fmt.Sprintf("%+.1f points", 100*change.Difference)
	if change.Interval == nil {
		return text + ", with cases too few or too alike for an interval"
	}
	text += fmt.Sprintf(" (%+.1f to %+.1f)", 100*change.Interval.Low, 100*change.Interval.High)
	if change.Interval.Low <= 0 && change.Interval.High >= 0 {
		text += ", no clear difference"
	}
	return text
}

func printGate(p *terminal.Printer, gate *benchmark.Gate) {
	printBasis(p, gate.Basis)
	printQuality(p, gate.Configurations...)
	printJudgement(p, gate.Judgement)
}

func printJudgement(p *terminal.Printer, j benchmark.Judgement) {
	style := map[benchmark.Status]terminal.Style{benchmark.Passed: terminal.Green, benchmark.Failed: terminal.Red, benchmark.Blocked: terminal.Yellow}
	p.Printf("\nQuality gate (experimental): %v\n", style[j.Status].Of(j.Status))
	for _, reason := range j.BlockingReasons {
		p.Printf("  cannot tell: %s\n", reason)
	}
	for _, reason := range j.FailureReasons {
		p.Printf("  missed: %s\n", reason)
	}
}

func printBenchmarkStep(p *terminal.Printer, step benchmark.Ended) {
	p.Printf("[%d/%d] ", step.Number, step.Total)
	if step.Failure != nil {
		p.Printf("%v: %v\n", step.Failure.Slot, terminal.Red.Of("failed"))
		p.Block("  ", step.Failure.Reason)
		return
	}
	p.Printf("%v: %s in %s\n", step.Run.Slot, terminal.Count(len(step.Run.Candidates), "finding"), timeFigure(step.Run.ElapsedMS))
}

func printTally(p *terminal.Printer, tally *benchmark.Tally) {
	p.Printf("%s: %d completed, %d already done, %d failed.\n", tally.Results, tally.Completed, tally.Resumed, len(tally.Failures))
	if len(tally.Failures) > 0 {
		p.Printf("Run the same command again to retry the failures.\n")
	}
	if tally.Unverified > 0 {
		p.Printf("Give a verdict to its %s, and then run 'qa-orch benchmark score'.\n", terminal.Count(tally.Unverified, "unverified candidate"))
	}
}
