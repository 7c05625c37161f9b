package review

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/qa-orch/qa-orch/sdk/report"
)

// Settle derives the findings, and all that is listed beside them, from the review's reports, decisions and earlier findings.
// Unchecked are the earlier findings whose code could not be looked at.
func (r *Review) Settle(unchecked []Finding, sites Sites, dismissals Dismissals, proofs Proofs) {
	ledger := Ledger(r.Reports)
	s := settlement{Review: r, proofs: proofs, decisions: map[Source]Decision{}, duplicates: map[Source][]Finding{}}
	for _, d := range r.Decisions {
		s.decisions[d.Source] = d
	}
	same := repeats
	if r.SchemaVersion == 1 {
		same = repeats1
	}
	var unrepeated []Finding
	s.earlier, unrepeated = match(r.Earlier, ledger, same)
	unrepeated = append(unrepeated, s.reopenUnmended()...)
	for _, entry := range ledger {
		s.take(entry)
	}
	for _, finding := range slices.Concat(unrepeated, unchecked) {
		s.keepOpen(finding)
	}
	s.joinDuplicates()
	s.inherit()

	var all []*Finding
	for _, list := range [][]Finding{s.confirmed, s.unsettled, s.doubts, s.elsewhere} {
		slices.SortStableFunc(list, func(a, b Finding) int {
			first, second := a.Locations[0], b.Locations[0]
			return cmp.Or(cmp.Compare(first.Path, second.Path), cmp.Compare(first.StartLine, second.StartLine))
		})
		for i := range list {
			all = append(all, &list[i])
		}
	}
	if r.SchemaVersion == 1 {
		identify1(all, dismissals)
	} else {
		s.identify(all, sites, dismissals)
	}
	r.DismissedFindings, r.Duplicates = nil, nil
	s.showElsewhere()
	r.Findings, r.Unsettled, r.Doubts = s.undismissed(s.confirmed), s.undismissed(s.unsettled), s.undismissed(s.doubts)
	if r.SchemaVersion > 1 {
		r.UnusedDismissals = dismissals.unused(r)
	}
}

// ReopenUnread takes back, and returns, the findings that count as resolved because their line was edited, where no
// model has read the edit: it may not have mended them.
func (r *Review) ReopenUnread() (reopened []Finding) {
	if r.Outcome == Completed || r.Outcome == NothingToReview {
		return nil
	}
	for _, finding := range r.Resolved {
		finding.Label = "open"
		reopened = append(reopened, finding)
		r.CoverageGaps = append(r.CoverageGaps, report.Note{Text: fmt.Sprintf(
			"The line of the earlier finding %.200q has changed. It stays open until a review with a model has read the edit.", finding.Title)})
	}
	r.Resolved = nil
	return reopened
}

// settlement sorts a ledger by its verdicts.
type settlement struct {
	*Review
	decisions map[Source]Decision
	proofs    Proofs
	// earlier gives the earlier finding for which a candidate stands.
	earlier map[Source]Finding
	// duplicates are listed under the candidate that they name. Elsewhere has those that stand at a place of their own.
	duplicates                              map[Source][]Finding
	confirmed, unsettled, doubts, elsewhere []Finding
}

// reopenUnmended takes back the findings whose line was edited, and whose test still shows them. A doubt ends with its line, unlisted.
func (s *settlement) reopenUnmended() (reopened []Finding) {
	s.Resolved = slices.DeleteFunc(slices.Clone(s.Resolved), func(f Finding) bool {
		if f.Proof = s.proofs.unmended(f); f.Proof != nil {
			f.Label, f.Fix, f.Sources = "open", nil, []Source{{Profile: EarlierProfile, CandidateID: f.ShortID}}
			reopened = append(reopened, f)
		}
		return f.Proof != nil || f.Doubted
	})
	return reopened
}

func (s *settlement) take(entry Entry) {
	if len(entry.Locations) == 0 {
		return
	}
	d := s.decisions[entry.Source]
	finding := Finding{Candidate: entry.Candidate, Severity: d.Severity, NextStep: d.NextStep, Sources: []Source{entry.Source}}
	finding.Impact, finding.AffectedArea = cmp.Or(d.Impact, entry.Impact), cmp.Or(d.AffectedArea, entry.AffectedArea)
	if s.Since != "" {
		finding.Label = "new"
	}
	earlier, isEarlier := s.earlier[entry.Source]
	finding.Proof = s.proofs.of(entry.Source)
	earlier.Proof = cmp.Or(s.proofs.unmended(earlier), finding.Proof, earlier.Proof)
	switch {
	case d.Verdict == Rejected:
	case d.Verdict == Duplicate && d.DuplicateOf != nil:
		s.duplicates[*d.DuplicateOf] = append(s.duplicates[*d.DuplicateOf], finding)
	case d.Verdict == Confirmed:
		s.confirmed = append(s.confirmed, finding)
	case d.Verdict == Unverified && finding.Reproduced():
		// Nobody has weighed it, and it must not pass for that.
		finding.Severity = cmp.Or(finding.Severity, earlier.Severity, High)
		s.confirmed = append(s.confirmed, finding)
	case d.Verdict == Fixed && s.isAsJudged(earlier):
		s.CoverageGaps = append(slices.Clip(s.CoverageGaps), report.Note{Text: fmt.Sprintf(
			"The earlier finding %.200q was called fixed, but no code has changed since it was found. It stays open.", earlier.Title)})
		earlier.Sources = finding.Sources
		s.keepOpen(earlier)
	case d.Verdict == Fixed && s.proofs.unmended(earlier) == nil:
		earlier.Label, earlier.FixedBecause = "resolved", d.Rationale
		if isEarlier {
			s.Resolved = append(slices.Clip(s.Resolved), earlier)
		}
	case isEarlier:
		earlier.Sources = finding.Sources
		s.keepOpen(earlier)
	default:
		finding.Doubted = true
		s.doubts = append(s.doubts, finding)
	}
}

// keepOpen keeps an earlier finding, or an earlier doubt, that got no verdict of its own.
func (s *settlement) keepOpen(earlier Finding) {
	if earlier.Doubted {
		s.doubts = append(s.doubts, earlier)
	} else {
		s.unsettled = append(s.unsettled, earlier)
	}
}

// joinDuplicates adds each duplicate to its finding. One at another place is also kept as a finding,
// so that the place is dismissed, carried and resolved by itself.
func (s *settlement) joinDuplicates() {
	var joined []Finding
	inFile := map[string][]int{}
	for _, finding := range s.confirmed {
		places := []Finding{finding}
		for _, duplicate := range s.duplicates[finding.Sources[0]] {
			finding.Sources = append(finding.Sources, duplicate.Sources...)
			if i := slices.IndexFunc(places, duplicate.sharesALine); i >= 0 {
				places[i].Sources = slices.Concat(places[i].Sources, duplicate.Sources)
			} else if s.SchemaVersion > 1 {
				duplicate.Severity, duplicate.NextStep = cmp.Or(duplicate.Severity, finding.Severity), cmp.Or(duplicate.NextStep, finding.NextStep)
				places = append(places, duplicate)
			}
		}
		for _, place := range places[1:] {
			place.Severity = s.gravest(place)
			s.elsewhere = append(s.elsewhere, place)
		}
		finding.Severity = s.gravest(finding)
		path := finding.Locations[0].Path
		if n := slices.IndexFunc(inFile[path], func(i int) bool { return s.oneDefect(joined[i], finding) }); n >= 0 {
			same := &joined[inFile[path][n]]
			same.Sources = append(same.Sources, finding.Sources...)
		} else {
			inFile[path], joined = append(inFile[path], len(joined)), append(joined, finding)
		}
	}
	s.confirmed = joined
}

// inherit gives each finding the proof of its sources, and the id of any earlier finding among them. An id goes to one finding only.
func (s *settlement) inherit() {
	inherited := map[string]bool{}
	for _, list := range [][]Finding{s.confirmed, s.elsewhere} {
		for i, finding := range list {
			earlier, found := s.ancestor(finding)
			list[i].Proof = cmp.Or(s.proofs.of(finding.Sources...), earlier.Proof)
			if found && !inherited[earlier.Fingerprint] {
				if list[i].Label, inherited[earlier.Fingerprint] = "open", true; s.SchemaVersion > 1 {
					list[i].ShortID = earlier.ShortID
				}
			}
		}
	}
}

// showElsewhere adds each duplicate's place to its finding. Where either is dismissed they part: a dismissal waives one place.
func (s *settlement) showElsewhere() {
	for _, duplicate := range s.elsewhere {
		original := &s.confirmed[slices.IndexFunc(s.confirmed, func(f Finding) bool { return slices.Contains(f.Sources, duplicate.Sources[0]) })]
		if original.DismissedReason+duplicate.DismissedReason != "" {
			s.confirmed = append(s.confirmed, duplicate)
			continue
		}
		if s.Duplicates = append(s.Duplicates, duplicate); !slices.ContainsFunc(original.Locations, duplicate.isAt) {
			original.Locations = append(slices.Clip(original.Locations), duplicate.Locations[0])
		}
	}
}

// gravest is the highest severity that a finding or one of its duplicates was given.
// An earlier finding keeps its own unless it is confirmed with another.
func (s *settlement) gravest(finding Finding) Severity {
	severities := []Severity{finding.Severity}
	for _, source := range finding.Sources {
		if d := s.decisions[source]; s.SchemaVersion > 1 && d.Verdict != Confirmed {
			severities = append(severities, d.Severity, s.earlier[source].Severity)
		}
	}
	return slices.MaxFunc(severities, func(a, b Severity) int { return a.Rank() - b.Rank() })
}

func (s *settlement) ancestor(finding Finding) (earlier Finding, found bool) {
	for _, source := range finding.Sources {
		if earlier, found = s.earlier[source]; found {
			break
		}
	}
	return earlier, found
}

// oneDefect says whether two confirmed candidates are one finding, though no verdict says so: they are as severe as each other,
// and on one line one repeats the other's title, or a new one meets an earlier one.
func (s *settlement) oneDefect(a, b Finding) bool {
	if s.SchemaVersion == 1 || a.Severity != b.Severity || !a.sharesALine(b) {
		return false
	}
	_, aIsEarlier := s.ancestor(a)
	_, bIsEarlier := s.ancestor(b)
	return aIsEarlier != bIsEarlier || !aIsEarlier && repeats(a.Candidate, b.Candidate)
}

// undismissed moves the dismissed findings to their own list, and returns the others, the most severe first.
func (s *settlement) undismissed(findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Severity.Rank(), a.Severity.Rank()) })
	open := []Finding{}
	for _, finding := range findings {
		if finding.DismissedReason == "" {
			open = append(open, finding)
		} else {
			s.DismissedFindings = append(s.DismissedFindings, finding)
		}
	}
	return open
}

// identify gives each finding its fingerprint, and applies the dismissals. An earlier finding keeps its id.
func (s *settlement) identify(findings []*Finding, sites Sites, dismissals Dismissals) {
	taken, inherited := ids{}, map[string][]string{}
	for _, f := range slices.Concat(s.Earlier, s.Resolved, s.unsettled) {
		taken[f.ShortID]++
	}
	for _, f := range s.Earlier {
		inherited[f.ShortID] = sites.of(f.Locations[0]).Keys
	}
	remarks := make([]remark, len(findings))
	for i, f := range findings {
		own := sites.of(f.Locations[0])
		var lines []string
		if earlier, ok := parseFingerprint(f.Fingerprint); ok && inherited[f.ShortID] == nil {
			lines = []string{earlier.line} // Its code could not be looked at.
		} else {
			f.FaultyLine, f.Declaration, f.Lookalikes, f.Copies = own.Line, own.Declaration, own.Lookalikes, own.Copies
		}
		for _, key := range slices.Concat(inherited[f.ShortID], own.Keys) {
			lines = append(lines, lineOf("finding", key))
		}
		if f.ShortID == "" {
			f.ShortID = taken.next(lines[0])
		}
		remarks[i] = remark{fingerprint{f.ShortID, lines[0], cmp.Or(f.Severity, High).Rank()}, lines[1:], &f.DismissedReason}
		f.Fingerprint, f.DismissedReason = remarks[i].String(), ""
	}
	dismissals.waive(remarks)
}
