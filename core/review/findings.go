package review

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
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
	matched, unrepeated := match(lists.Map(r.Earlier, proofs.onto), ledger, same)
	unrepeated = s.matchReworded(matched, unrepeated, ledger)
	gone := r.Resolved
	s.earlier, r.Resolved = matched, nil
	for _, finding := range gone {
		s.close(proofs.onto(finding), "")
	}
	for _, entry := range ledger {
		s.take(entry)
	}
	for _, finding := range slices.Concat(unrepeated, lists.Map(unchecked, proofs.onto)) {
		s.keepOpen(finding)
	}
	s.joinDuplicates()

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
	s.joinElsewhere()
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

// matchReworded lets a confirmed candidate stand for the dismissed finding that it is about, and returns the other findings.
// An open one is never matched so loosely, as it would take the verdict on another suspicion.
func (s *settlement) matchReworded(matched map[Source]Finding, unrepeated []Finding, ledger []Entry) []Finding {
	return slices.DeleteFunc(unrepeated, func(f Finding) bool {
		var best Source
		most := enoughEcho - 1
		for _, e := range ledger {
			_, isTaken := matched[e.Source]
			if d := s.decisions[e.Source]; f.DismissedReason != "" && !isTaken && d.Verdict == Confirmed && len(e.Locations) > 0 && f.isAt(e.Locations[0]) {
				if n := echo(f.Title, e.Candidate); n > most {
					best, most = e.Source, n
				}
			}
		}
		if most >= enoughEcho {
			matched[best] = f
		}
		return most >= enoughEcho
	})
}

// close ends an earlier finding whose line is gone, or that a verdict has cleared for a reason. A doubt ends with its line, unlisted.
// What a test has shown stays open until that test passes: neither an edit nor a model's word outweighs it.
func (s *settlement) close(f Finding, reason string) {
	switch {
	case f.WasReproduced():
		// With its successor it keeps its id, and is to get that line's fingerprint.
		if f.Label, f.Untested = "open", f.NeedsRerun(); !f.Untested && f.Successor != nil {
			f.Locations, f.Fingerprint, f.Base = []report.Location{*f.Successor}, "", ""
		}
		if f.Successor = nil; reason == "" {
			f.Fix = nil // It is for lines that are gone.
		}
		s.keepOpen(f)
	case reason != "" || !f.Doubted:
		if f.Label, f.FixedBecause = "resolved", reason; f.Replaced != nil {
			f.Locations = []report.Location{*f.Replaced}
		}
		s.Resolved = append(s.Resolved, f)
	}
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
	earlier.Proof = s.proofs.best(earlier.Proof, entry.Source)
	if finding.Proof = earlier.Proof; isEarlier {
		earlier.Sources = finding.Sources
	}
	wasShown := isEarlier && slices.ContainsFunc(s.Earlier, func(f Finding) bool { return f.ShortID == earlier.ShortID && f.WasReproduced() })
	switch {
	case (d.Verdict == Fixed || d.Verdict == Rejected && wasShown) && s.Change.IsAsJudged(earlier):
		s.CoverageGaps = append(slices.Clip(s.CoverageGaps), report.Note{Text: fmt.Sprintf(
			"The earlier finding %.200q was called %s, but no code has changed since it was found. It stays open.", earlier.Title, d.Verdict)})
		s.keepOpen(earlier)
	case d.Verdict == Fixed && isEarlier, d.Verdict == Rejected && wasShown:
		s.close(earlier, d.Rationale)
	case d.Verdict == Fixed, d.Verdict == Rejected:
	case d.Verdict == Duplicate && d.DuplicateOf != nil:
		s.duplicates[*d.DuplicateOf] = append(s.duplicates[*d.DuplicateOf], finding)
	case d.Verdict == Confirmed:
		s.confirmed = append(s.confirmed, finding)
	case d.Verdict == Unverified && finding.Reproduced() && !finding.NeedsRerun():
		// Nobody has weighed it, and it must not pass for that.
		finding.Severity = cmp.Or(gravest(finding.Severity, earlier.Severity), High)
		s.confirmed = append(s.confirmed, finding)
	case isEarlier:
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

// joinDuplicates adds each duplicate to its finding. One at another place stays a finding for now,
// so that the place is identified and dismissed by itself.
func (s *settlement) joinDuplicates() {
	var joined []Finding
	inFile := map[string][]int{}
	for _, finding := range s.confirmed {
		places := []Finding{finding}
		for _, duplicate := range s.duplicates[finding.Sources[0]] {
			i := slices.IndexFunc(places, func(f Finding) bool { return s.SchemaVersion == 1 || f.isAt(duplicate.Locations[0]) })
			if i < 0 {
				i, places = len(places), append(places, duplicate)
				places[i].Severity = cmp.Or(duplicate.Severity, finding.Severity)
			} else {
				places[i].Sources = append(places[i].Sources, duplicate.Sources...)
			}
			if s.SchemaVersion > 1 { // An earlier finding keeps its severity unless it is confirmed with another.
				places[i].Severity = gravest(places[i].Severity, duplicate.Severity, s.earlier[duplicate.Sources[0]].Severity)
				places[0].Severity = gravest(places[0].Severity, places[i].Severity)
			}
		}
		finding, s.elsewhere = places[0], append(s.elsewhere, places[1:]...)
		path := finding.Locations[0].Path
		if n := slices.IndexFunc(inFile[path], func(i int) bool { return s.oneDefect(joined[i], finding) }); n >= 0 {
			same := &joined[inFile[path][n]]
			same.Sources = append(same.Sources, finding.Sources...)
		} else {
			inFile[path], joined = append(inFile[path], len(joined)), append(joined, finding)
		}
	}
	s.confirmed, s.elsewhere = lists.Map(joined, s.inherit), lists.Map(s.elsewhere, s.inherit)
}

// inherit gives a finding the proof of its sources, and the id of any earlier finding among them.
func (s *settlement) inherit(finding Finding) Finding {
	earlier, found := s.ancestor(finding)
	if finding.Proof = s.proofs.best(earlier.Proof, finding.Sources...); found {
		if finding.Label = "open"; s.SchemaVersion > 1 {
			finding.ShortID = earlier.ShortID
		}
		sameText := func(a, b report.Edit) bool { return a.Text == b.Text }
		if finding.Proof == earlier.Proof && earlier.FixRefuted() != "" && !slices.EqualFunc(finding.Fix, earlier.Fix, sameText) {
			finding.Proof = new(*earlier.Proof)
			finding.Proof.FixRefuted = "" // That was another fix.
		}
	}
	return finding
}

// joinElsewhere adds the other places to their findings. Where either is dismissed they stay apart: a dismissal waives one place.
func (s *settlement) joinElsewhere() {
	for _, duplicate := range s.elsewhere {
		of := *s.decisions[duplicate.Sources[0]].DuplicateOf
		original := &s.confirmed[slices.IndexFunc(s.confirmed, func(f Finding) bool { return slices.Contains(f.Sources, of) })]
		if original.DismissedReason+duplicate.DismissedReason != "" {
			s.confirmed = append(s.confirmed, duplicate)
			continue
		}
		original.Sources, original.Proof = append(original.Sources, duplicate.Sources...), cmp.Or(original.Proof, duplicate.Proof)
		if s.Duplicates = append(s.Duplicates, duplicate); !slices.ContainsFunc(original.Locations, duplicate.isAt) {
			original.Locations = append(slices.Clip(original.Locations), duplicate.Locations[0])
		}
	}
}

func gravest(severities ...Severity) Severity {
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
// and on one line one repeats the other's title, or a new one meets an earlier one that is not dismissed.
func (s *settlement) oneDefect(a, b Finding) bool {
	if s.SchemaVersion == 1 || a.Severity != b.Severity || !a.isAt(b.Locations[0]) {
		return false
	}
	aWas, aIsEarlier := s.ancestor(a)
	bWas, bIsEarlier := s.ancestor(b)
	return aIsEarlier != bIsEarlier && aWas.DismissedReason+bWas.DismissedReason == "" || !aIsEarlier && !bIsEarlier && repeats(a.Candidate, b.Candidate)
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
	kept := map[string]bool{} // A dismissal's id is for the finding that it waives.
	for _, d := range s.Dismissed {
		if id := ShortID(d.Fingerprint); d.Title != "" && taken[id] == 0 {
			kept[id], taken[id] = true, 1
		}
	}
	remarks, isNew := make([]remark, len(findings)), map[*Finding]bool{}
	for i, f := range findings {
		own := sites.of(f.Locations[0])
		var lines []string
		if earlier, ok := parseFingerprint(f.Fingerprint); ok && inherited[f.ShortID] == nil {
			lines = []string{earlier.line} // Its code could not be looked at.
		} else {
			f.SetSite(own)
		}
		for _, key := range slices.Concat(inherited[f.ShortID], own.Keys) {
			lines = append(lines, lineOf("finding", key))
		}
		if isNew[f] = f.ShortID == ""; isNew[f] {
			f.ShortID = taken.next(lines[0])
		}
		remarks[i], f.DismissedReason = remark{fingerprint{f.ShortID, lines[0], cmp.Or(f.Severity, High).Rank()}, lines[1:], f, &f.DismissedReason}, ""
	}
	waivedBy := dismissals.waive(remarks, s.Dismissed)
	for _, r := range remarks {
		if id := waivedBy[r.finding]; isNew[r.finding] && kept[id] {
			r.id, kept[id] = id, false
		}
		r.finding.ShortID, r.finding.Fingerprint = r.id, r.String()
	}
}
