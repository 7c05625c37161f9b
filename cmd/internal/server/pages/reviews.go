package pages

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"

	"github.com/qa-orch/qa-orch/core/export"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/team"
	"github.com/qa-orch/qa-orch/core/testhistory"
)

// The sums on the reviews page are of the latest reviews, of which a page lists some.
const (
	summedReviews  = 500
	listedReviews  = 25
	listedFindings = 10
)

type reviewsView struct {
	Rows []team.ReviewSummary
	Next string
	// Summed counts the reviews behind the figures below.
	Summed      int
	HasVerdicts bool
	// Open is of each branch's reviews with verdicts, but for those that a later one of as much reach has replaced.
	Open                      map[review.Severity]int
	Worst                     []listedFinding
	Dismissed                 []dismissals
	InputTokens, OutputTokens int64
	Uncounted                 int
}

type listedFinding struct {
	team.OpenFinding
	Review *team.ReviewSummary
}

// dismissals counts the distinct remarks of a rule or a profile that were waived.
type dismissals struct {
	Kind, Name string
	Count      int
}

func (p *Pages) reviews(f *Frame) error {
	request := team.ReviewsRequest{Scope: testhistory.Scope{Project: f.Project.Name}, Window: team.Window{Limit: summedReviews}}
	found, err := team.ListReviews.Call(f.request.Context(), p.service, request)
	view := sum(found.Reviews)
	if request.Cursor, request.Limit = f.query("cursor"), listedReviews+1; request.Cursor != "" && err == nil {
		found, err = team.ListReviews.Call(f.request.Context(), p.service, request)
	}
	if view.Rows = found.Reviews; len(view.Rows) > listedReviews {
		view.Rows, view.Next = view.Rows[:listedReviews], view.Rows[listedReviews-1].Cursor()
	}
	f.Title, f.View = "Reviews", view
	return err
}

// reach is how much of a branch's work a review's verdicts speak for.
type reach int

const (
	noVerdicts reach = iota
	chosenPart
	withGaps
	allWork
)

func reachOf(r team.ReviewSummary) reach {
	switch {
	case !r.Decided:
		return noVerdicts
	case r.Uncommitted:
		return chosenPart
	case r.Since != "":
		return allWork
	case r.Lineage.Part:
		return chosenPart
	case review.Outcome(r.Status) != review.Completed:
		return withGaps
	}
	return allWork
}

// lineOfWork is what a branch's later reviews have given: their greatest reach, and each one's findings.
type lineOfWork struct {
	reach   reach
	counted []map[string]review.Severity
}

// addOpen adds what a review leaves open, but for the findings that are counted already.
func (v *reviewsView) addOpen(r *team.ReviewSummary, counted []map[string]review.Severity) {
	isCounted := func(fingerprint string) bool {
		return slices.ContainsFunc(counted, func(later map[string]review.Severity) bool { return later[fingerprint] != "" })
	}
	v.HasVerdicts = true
	for severity, count := range r.Open {
		v.Open[severity] += count
	}
	for fingerprint, severity := range r.Fingerprints {
		if isCounted(fingerprint) {
			v.Open[severity]--
		}
	}
	for _, finding := range r.Worst {
		if !isCounted(finding.Fingerprint) {
			v.Worst = append(v.Worst, listedFinding{finding, r})
		}
	}
}

func sum(newestFirst []team.ReviewSummary) *reviewsView {
	view := &reviewsView{Summed: len(newestFirst), Open: map[review.Severity]int{}}
	lines, waived := map[[2]string]lineOfWork{}, map[dismissals][]string{}
	note := func(kind string, bySource map[string][]string) {
		for name, fingerprints := range bySource {
			source := dismissals{Kind: kind, Name: name}
			waived[source] = append(waived[source], fingerprints...)
		}
	}
	for i, r := range newestFirst {
		name := [2]string{r.Project, cmp.Or(r.Branch, r.Lineage.Commit, r.RunID)}
		if line := lines[name]; reachOf(r) > line.reach {
			view.addOpen(&newestFirst[i], line.counted)
			lines[name] = lineOfWork{reachOf(r), append(line.counted, r.Fingerprints)}
		}
		note("rule", r.DismissedRules)
		note("profile", r.DismissedProfiles)
		view.InputTokens, view.OutputTokens, view.Uncounted = view.InputTokens+r.InputTokens, view.OutputTokens+r.OutputTokens, view.Uncounted+r.Uncounted
	}
	for source, fingerprints := range waived {
		source.Count = len(slices.Compact(slices.Sorted(slices.Values(fingerprints))))
		view.Dismissed = append(view.Dismissed, source)
	}
	slices.SortFunc(view.Dismissed, func(a, b dismissals) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Name, b.Name)) })
	slices.SortStableFunc(view.Worst, func(a, b listedFinding) int { return b.Severity.Rank() - a.Severity.Rank() })
	view.Worst = view.Worst[:min(len(view.Worst), listedFindings)]
	return view
}

// report serves a review's own HTML report. The sandbox gives it an origin of its own, away from the cookie.
func (p *Pages) report(w http.ResponseWriter, r *http.Request) {
	markup, err := p.reportOf(r)
	if err != nil {
		p.Fail(w, r, err)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "sandbox allow-scripts; frame-ancestors 'none'")
	_, _ = w.Write(markup)
}

func (p *Pages) reportOf(r *http.Request) ([]byte, error) {
	f, err := p.open(r)
	if err != nil {
		return nil, err
	}
	found, err := team.GetReview.Call(r.Context(), p.service, team.ReviewRequest{Scope: testhistory.Scope{Project: f.Project.Name}, RunID: r.PathValue("run")})
	if err != nil {
		return nil, err
	}
	record, err := found.Parse()
	if err != nil {
		return nil, err
	}
	var markup bytes.Buffer
	err = export.Write(&markup, "html", record, nil)
	return markup.Bytes(), err
}

func (p *Pages) audit(f *Frame) (err error) {
	f.Title = "Audit log"
	f.View, err = team.ReadAudit.Call(f.request.Context(), p.service, team.AuditRequest{Window: team.Window{Cursor: f.query("cursor")}})
	return err
}
