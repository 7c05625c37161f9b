package pages

import (
	"bytes"
	"cmp"
	"maps"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/qa-orch/qa-orch/core/export"
	"github.com/qa-orch/qa-orch/core/team"
	"github.com/qa-orch/qa-orch/core/testhistory"
)

type reviewsView struct {
	team.Overview
	List team.Reviews
}

// Unlisted counts the open findings that the table leaves out.
func (v reviewsView) Unlisted() int {
	count := -len(v.Worst)
	for _, open := range v.Open {
		count += open
	}
	return count
}

// Sources lists the rules and profiles that were dismissed, the most often first.
func (v reviewsView) Sources() []string {
	return slices.SortedFunc(maps.Keys(v.Dismissed), func(a, b string) int { return cmp.Or(v.Dismissed[b]-v.Dismissed[a], cmp.Compare(a, b)) })
}

func (p *Pages) reviews(f *Frame) error {
	var view reviewsView
	scope := testhistory.Scope{Project: f.Project.Name}
	asking, ctx := errgroup.WithContext(f.request.Context())
	asking.Go(func() (err error) {
		view.Overview, err = team.SumReviews.Call(ctx, p.service, scope)
		return err
	})
	asking.Go(func() (err error) {
		view.List, err = team.ListReviews.Call(ctx, p.service, team.ReviewsRequest{Scope: scope, Window: team.Window{Cursor: f.query("cursor"), Limit: 25}})
		return err
	})
	f.Title, f.View = "Reviews", &view
	return asking.Wait()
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
