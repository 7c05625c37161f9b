package verify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/session"
	"github.com/qa-orch/qa-orch/core/vetting"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/mask"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const reportsSay = "the reports give"

// checkReview works the review out again from its reports and decisions.
func (c *checking) checkReview(ctx context.Context) {
	r := &c.file.Review
	state := workflow.State{Terms: c.material.Terms, Groups: r.Groups, Reports: r.Reports}
	final := review.FinalReport{Summary: r.Summary, Decisions: r.Decisions, Criteria: r.Criteria}
	if r.DecidedBy != "" || len(r.Decisions) > 0 || r.Outcome == review.Completed {
		state.Final = &final
	}
	c.material.Unchecked = unchecked(r)
	actual := session.Session{Run: session.Run{State: state, Proofs: c.proofs()}, Material: c.material.Material}.Review()
	if state.Final == nil && r.Since != "" { // Its rows are carried, and rest on the earlier review's file.
		actual.Criteria = r.Criteria
	}
	c.prove(func() string { return c.checkCitations(ctx, final) })
	c.prove(func() string { return c.checkCoverage(state, actual) })
	c.prove(func() string { return c.checkLedger(state, actual) })
	c.prove(func() string { return c.checkFindings(ctx, actual) })
	c.prove(func() string { return c.checkSignals(actual) })
}

// checkCitations vets the reports as the server did when it took them.
func (c *checking) checkCitations(ctx context.Context, final review.FinalReport) string {
	vetting, quotes := vetting.New(c.material.Material), 0
	vetting.IsStored = true
	for i, r := range c.file.Reports {
		at, before := fault.Pointer("/profile_reports", i), len(c.Faults)
		for j, candidate := range r.Candidates {
			for k, location := range candidate.Locations {
				if location.Quote != "" || c.file.Evidence == review.GitVerified {
					c.checkQuote(ctx, fault.Pointer(at, "finding_candidates", j, "source_locations", k), location)
					quotes++
				}
			}
		}
		// A wrong quote would be reported twice. An earlier review's candidates are carried over without citations.
		if len(c.Faults) == before && r.Profile != workflow.Earlier {
			c.compare(at, r, vetting.Report(ctx, at, r), "the evidence gives")
		}
	}
	final.CoverageGaps, final.Unverified = c.file.CoverageGaps, c.file.Unverified
	vetting.FinalReport(ctx, "", final)
	c.Faults, c.err = append(c.Faults, vetting.Faults...), cmp.Or(c.err, vetting.Err)
	c.requireRegistered(vetting.Records)
	if len(c.file.Reports) == 0 {
		return ""
	}
	return fmt.Sprintf("Every citation resolves, and the stated lines hold %s.", terminal.Count(quotes, "quote"))
}

func (c *checking) checkQuote(ctx context.Context, at string, stated report.Location) {
	anchored, err := c.change.AnchorRecorded(ctx, stated)
	if !c.ok(at, err) {
		return
	}
	if _, err := c.change.Anchor(ctx, stated); err != nil {
		c.maskedOtherwise++
	}
	if c.file.Evidence == review.GitVerified {
		c.compare(at, stated, anchored.Location, gitSays)
	} else if anchored.Moved {
		c.compare(at+"/start_line", stated.StartLine, anchored.Location.StartLine, gitSays)
	}
}

func (c *checking) checkCoverage(state workflow.State, actual *review.Review) string {
	route := slices.Concat(c.file.Groups...)
	// Which hunks were served is not in the file, and the size limits are on a report's parts.
	fresh := workflow.State{Terms: state.Terms}.Serve(state.AllHunks())
	for i, r := range c.file.Reports {
		at := fault.Pointer("/profile_reports", i)
		if !slices.Contains(route, r.Profile) && r.Profile != workflow.Host && r.Profile != workflow.Earlier {
			c.Faults.Add(at+"/profile", "is %.80q, which is not in /execution_groups", r.Profile)
		}
		c.Faults = append(c.Faults, fresh.CheckReport(outline(r)).Under(at)...)
	}
	if len(c.file.Coverage.Carried.Hunks)+len(c.file.Coverage.Carried.Paths) > 0 && c.file.Since == "" {
		c.Faults.Add("/coverage/carried", "needs an earlier review, and there is no /since")
	}
	if c.file.Read != nil {
		c.checkRead(route)
	}
	c.compare("/coverage", c.file.Coverage, actual.Coverage, reportsSay)
	if reason := c.objection(state, actual.Coverage); reason != "" {
		c.Faults.Add("/outcome", "is %s, but %s", c.file.Outcome, reason)
	}
	return fmt.Sprintf("The reports attest %d of %s, and the outcome %s is allowed.",
		actual.Coverage.AttestedHunks, terminal.Count(actual.Coverage.ReviewableHunks, "hunk"), c.file.Outcome)
}

// checkRead compares digests of masked text, which another masker gives otherwise.
func (c *checking) checkRead(route []string) {
	actual := review.Read{Profiles: route, Files: maps.Clone(c.material.Passages)}
	for _, hunk := range c.change.Hunks {
		if stated := c.file.Read.Files[hunk.Path]; stated != "" && mask.In(hunk.Text) && stated != actual.Files[hunk.Path] {
			actual.Files[hunk.Path] = stated
			c.cannotProve("Which passages of %.200q were read: it may have been masked otherwise.", hunk.Path)
		}
	}
	c.compare("/read", c.file.Read, actual, gitSays)
}

// outline is a report without its prose: its attestation, and which candidates it has.
func outline(r report.Report) report.Report {
	short := report.Report{Profile: r.Profile, ReviewedHunks: r.ReviewedHunks}
	for _, candidate := range r.Candidates {
		short.Candidates = append(short.Candidates, report.Candidate{ID: candidate.ID, Locations: make([]report.Location, min(len(candidate.Locations), 1))})
	}
	return short
}

// objection says why the review cannot have ended as it states, if it cannot.
func (c *checking) objection(state workflow.State, coverage review.Coverage) string {
	reported := func(profile string) bool {
		return slices.ContainsFunc(c.file.Reports, func(r report.Report) bool { return r.Profile == profile })
	}
	route := slices.Concat(c.file.Groups...)
	switch c.file.Outcome {
	case review.NothingToReview:
		if c.material.NothingToReview() == "" {
			return "the change has paths that are not excluded"
		}
	case review.ChecksOnly:
		if len(state.Terms.Obstacles) > 0 && c.file.SchemaVersion > 1 {
			return state.Terms.Obstacles[0]
		}
		if state.Final != nil || slices.ContainsFunc(route, reported) {
			return "the review has reports or verdicts"
		}
	case review.Completed:
		switch silent := slices.DeleteFunc(slices.Clone(route), reported); {
		case len(state.Terms.Obstacles) > 0:
			return state.Terms.Obstacles[0]
		case len(coverage.Unattested.Hunks)+len(coverage.Unattested.Paths) > 0:
			return "part of the change is unattested"
		case len(route) == 0:
			return "no profile was asked"
		case len(silent) > 0 && !state.Terms.NothingToRead():
			return "there is no report from " + workflow.Some(silent)
		case c.file.StopReason != "":
			return "the review has a stop_reason"
		}
	}
	return ""
}

func (c *checking) checkLedger(state workflow.State, actual *review.Review) string {
	c.compare("/criterion_coverage", c.file.Criteria, actual.Criteria, "the requirements give")
	c.requireNotes("/coverage_gaps", c.file.CoverageGaps, actual.CoverageGaps)
	c.requireNotes("/unverified", c.file.Unverified, actual.Unverified)
	if state.Final == nil {
		return ""
	}
	before := len(c.Faults)
	c.Faults = append(c.Faults, unsealed(*state.Final).Check(c.file.Reports, state.Terms.Assessable())...)
	if len(c.Faults) == before {
		sealed := state.Final.Sealed(c.file.Reports, digest.JSON(c.file.Context))
		for i, decision := range sealed.Decisions {
			c.compare(fault.Pointer("/candidate_decisions", i), c.file.Decisions[i], decision,
				fmt.Sprintf("the context and the candidate %s, as they now stand, give", decision.Source))
		}
	}
	return fmt.Sprintf("The ledger has one decision for each of %s, bound to it and to the context by digest.",
		terminal.Count(len(review.Ledger(c.file.Reports)), "candidate"))
}

// unsealed leaves the candidates' digests to the comparison, whose fault names the candidate.
func unsealed(final review.FinalReport) review.FinalReport {
	final.Decisions = slices.Clone(final.Decisions)
	for i := range final.Decisions {
		final.Decisions[i].Refutation.CandidateSHA256 = ""
	}
	return final
}

// requireNotes reports each of the reports' notes that was not carried over.
func (c *checking) requireNotes(at string, stated, carried []report.Note) {
	listed := lists.Set(lists.Map(stated, func(note report.Note) string { return note.Text }))
	for _, note := range carried {
		if !listed[note.Text] {
			c.Faults.Add(at, "lacks %.200q, which %s", note.Text, reportsSay)
		}
	}
}

func (c *checking) checkFindings(ctx context.Context, actual *review.Review) string {
	const source = "the decisions and the base's dismissals give"
	c.compare("/findings", c.unlabelled(c.file.Findings), c.unlabelled(actual.Findings), source)
	c.compare("/dismissed_findings", c.unlabelled(c.file.DismissedFindings), c.unlabelled(actual.DismissedFindings), source)
	if c.file.SchemaVersion > 1 {
		c.compare("/duplicate_findings", c.file.Duplicates, actual.Duplicates, source)
		c.compare("/unsettled_findings", c.file.Unsettled, actual.Unsettled, source)
		c.compare("/unverified_candidates", c.file.Doubts, actual.Doubts, source)
		c.compare("/resolved_findings", slices.DeleteFunc(slices.Clone(c.file.Resolved), isGone), actual.Resolved, source)
	}
	for i, finding := range c.file.Resolved {
		if at := fault.Pointer("/resolved_findings", i); isGone(finding) && len(finding.Locations) > 0 {
			if now, stands, err := c.change.FindQuote(ctx, finding.Locations[0], finding.Site()); c.ok(at, err) && stands {
				c.Faults.Add(at, "is not resolved: its code stands at %s:%d", now.Path, now.StartLine)
			}
		}
	}
	return fmt.Sprintf("The decisions give %s, and the base's settings dismiss %d.",
		terminal.Count(len(actual.Findings)+len(actual.DismissedFindings), "finding"), len(actual.DismissedFindings))
}

func isGone(resolved review.Finding) bool { return resolved.FixedBecause == "" }

// unchecked lists the earlier findings that the review keeps open without having found their code.
func unchecked(r *review.Review) []review.Finding {
	return slices.DeleteFunc(slices.Concat(r.Unsettled, r.Doubts, r.DismissedFindings), func(f review.Finding) bool {
		stands := func(earlier review.Finding) bool { return earlier.ShortID == f.ShortID }
		return r.SchemaVersion < 2 || f.Label != "open" || len(f.Locations) == 0 || slices.ContainsFunc(r.Earlier, stands)
	})
}

func (c *checking) checkSignals(actual *review.Review) string {
	source, statement := "the checks and the base's dismissals give", "The checks, run again, give the same signals."
	if len(c.NotRerun) > 0 || c.file.Evidence == review.HostDeclared {
		source, statement = "the code and the base's dismissals give", ""
	}
	if missing := c.material.MissingModules; len(missing) > 0 {
		c.Faults.Add("/modules", "lacks %s, which every review of this change runs", workflow.Some(missing))
	}
	c.compare("/signals", c.file.Signals, actual.Signals, source)
	dismissed := slices.Clone(c.file.DismissedSignals)
	for i, signal := range dismissed {
		dismissed[i].DismissedReason = secret.MaskProse(signal.DismissedReason) // An earlier release may have masked less.
	}
	c.compare("/dismissed_signals", dismissed, actual.DismissedSignals, source)
	return statement
}

// unlabelled drops the labels of format 1, which does not hold the earlier findings that they follow from.
func (c *checking) unlabelled(findings []review.Finding) []review.Finding {
	findings = slices.Clone(findings)
	for i, finding := range findings {
		findings[i].DismissedReason = secret.MaskProse(finding.DismissedReason) // An earlier release may have masked less.
		if c.file.SchemaVersion < 2 && c.file.Since != "" && finding.Label != "resolved" {
			findings[i].Label = ""
		}
	}
	return findings
}
