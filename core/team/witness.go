package team

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Sighting is a finding as one review reported it.
type Sighting struct {
	Severity review.Severity `json:"severity"`
	Title    string          `json:"title"`
	Path     string          `json:"path"`
	Line     int             `json:"line,omitempty"`
	Seen
	AsOf time.Time `json:"open_as_of,omitzero" doc:"The time of the latest review that could have closed it. A later dismissal is not known."`
}

// Seen names a review, and the code that it read.
type Seen struct {
	RunID     string    `json:"run_id"`
	At        time.Time `json:"at"`
	Branch    string    `json:"branch,omitempty"`
	Commit    string    `json:"commit,omitempty"`
	Untrusted bool      `json:"untrusted,omitempty"`
	// Uncommitted says that the finding's file had edits.
	Uncommitted bool `json:"uncommitted,omitempty"`
}

// claim is a finding, with what tells whether another review has dealt with it.
type claim struct {
	Sighting
	Fingerprint string `json:"fingerprint"`
	Profile     string `json:"profile,omitempty"`
	// Mark is that of its faulty line.
	Mark string `json:"mark,omitempty"`
	// Reproduced says that a test has shown it, which no model's word outweighs.
	Reproduced bool `json:"reproduced,omitempty"`
}

func (c claim) id() string { return review.ShortID(c.Fingerprint) }

// witness is what a review says about findings, its own and others'.
type witness struct {
	Seen
	evidence.Footprint
	ByID   string   `json:"by_id"`
	Base   string   `json:"base,omitempty"`
	Paths  []string `json:"paths,omitempty"`
	Unread []string `json:"unread,omitempty"`
	// Depth is 0 where it read a commit, 1 for the index and 2 for the working tree.
	Depth int `json:"depth,omitempty"`
	// Aside says that it was asked for a commit by name from a branch, which may well be past that.
	Aside bool `json:"aside,omitempty"`
	// Whole says that a model read all of the change, with these profiles.
	Whole    bool     `json:"whole,omitempty"`
	Profiles []string `json:"profiles,omitempty"`

	Decided bool    `json:"decided,omitempty"`
	Claims  []claim `json:"claims,omitempty"`
	// Cleared are the ids of earlier findings that it was asked about and let go, and Gone of those whose line it missed.
	Cleared []string `json:"cleared,omitempty"`
	Gone    []string `json:"gone,omitempty"`
	// Retested are the ids of earlier findings that their test no longer holds open.
	Retested []string `json:"retested,omitempty"`
	// Dismissed gives the fingerprint of each dismissal in force, by id.
	Dismissed map[string]string `json:"dismissed,omitempty"`
	// Requested are the ids of those that come from a pull request's comments, and so hold only for its branch.
	Requested []string `json:"requested,omitempty"`

	Usage
	// Waived has the fingerprints that were dismissed, by what raised them.
	Waived map[string][]string `json:"waived,omitempty"`
	// Signals gives the rule of each open signal, by id, for a dismissal that comes later.
	Signals map[string]string `json:"signals,omitempty"`
}

func witnessOf(r *review.Review, s ReviewSummary, footprint evidence.Footprint, dismissed []string) *witness {
	change := cmp.Or(r.Change, &review.Change{})
	w := &witness{
		Seen:      Seen{RunID: r.RunID, At: r.CreatedAt, Branch: s.Branch, Commit: s.Lineage.Commit, Untrusted: s.Untrusted},
		Footprint: footprint, ByID: s.ByID, Base: change.BaseSHA, Paths: change.Paths, Usage: s.Usage, Decided: s.Decided,
		Depth: 1 + slices.IndexFunc([]string{"the index", "the working tree"}, func(head string) bool { return strings.Contains(change.Compared, " to "+head) }),
		Whole: r.Change != nil && r.LookedAtAll() && r.Outcome != review.ChecksOnly, Profiles: slices.Concat(r.Groups...),
		Aside:     s.Lineage.Branch == "" && s.Lineage.Checkout != "",
		Dismissed: map[string]string{}, Waived: map[string][]string{}, Signals: map[string]string{},
	}
	for _, file := range change.Files {
		if !file.Reviewable() {
			w.Unread = append(w.Unread, file.Path)
		}
		if change.Snapshot && footprint.Lines == nil { // With no footprint, any file may have had edits.
			w.Edited = append(w.Edited, file.Path)
		}
	}
	for _, finding := range r.Open() {
		w.Claims = append(w.Claims, w.claimOf(finding))
	}
	for _, finding := range r.Earlier {
		w.Cleared = append(w.Cleared, finding.ShortID)
	}
	for _, finding := range r.Resolved {
		w.Gone = append(w.Gone, finding.ShortID)
	}
	for _, f := range slices.Concat(r.Earlier, r.Resolved, r.Standing()) {
		if f.Proof != nil && !f.WasReproduced() && (f.Label == "open" || f.Label == "resolved") {
			w.Retested = append(w.Retested, f.ShortID)
		}
	}
	for _, signal := range r.Signals {
		w.Signals[review.ShortID(signal.Fingerprint)] = signal.RuleID
	}
	for _, signal := range r.DismissedSignals {
		w.Waived["rule "+signal.RuleID] = append(w.Waived["rule "+signal.RuleID], signal.Fingerprint)
	}
	for _, fingerprint := range slices.Sorted(maps.Keys(r.RequestDismissals)) {
		w.Requested = append(w.Requested, review.ShortID(fingerprint))
	}
	for _, finding := range r.DismissedFindings {
		// A dismissal also reaches a finding that has moved to another line of its quote, and so has another id.
		if slices.Contains(slices.Collect(maps.Values(r.RequestDismissals)), finding.DismissedReason) {
			w.Requested = append(w.Requested, review.ShortID(finding.Fingerprint))
		}
		source := "profile " + w.claimOf(finding).Profile
		w.Waived[source], dismissed = append(w.Waived[source], finding.Fingerprint), append(dismissed, finding.Fingerprint)
	}
	for _, fingerprint := range dismissed {
		w.Dismissed[review.ShortID(fingerprint)] = max(fingerprint, w.Dismissed[review.ShortID(fingerprint)])
	}
	return w
}

func (w *witness) claimOf(f review.Finding) claim {
	c := claim{Sighting: Sighting{Severity: severityOf(f), Title: fmt.Sprintf("%.200s", f.Title), Seen: w.Seen}, Fingerprint: f.Fingerprint, Reproduced: f.WasReproduced()}
	for _, source := range f.Sources[:min(1, len(f.Sources))] {
		c.Profile = source.Profile
	}
	for _, at := range f.Locations[:min(1, len(f.Locations))] {
		faulty, _ := f.Site().Faulty(at)
		op := byte('+')
		if at.Side == report.Base {
			op = '-'
		}
		c.Path, c.Line, c.Uncommitted = at.Path, at.StartLine, slices.Contains(w.Edited, at.Path)
		c.Mark = evidence.LineMark(op, faulty)
	}
	return c
}
