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
	asking, ctx := errgroup.WithContext(f.request.Context())
	asking.Go(func() (err error) {
		view.Overview, err = team.SumReviews.Call(ctx, p.service, f.scope())
		return err
	})
	asking.Go(func() (err error) {
		view.List, err = team.ListReviews.Call(ctx, p.service, team.ReviewsRequest{Scope: f.scope(), Window: team.Window{Cursor: f.query("cursor"), Limit: 25}})
		return err
	})
	f.Title, f.View = "Reviews", &view
	return asking.Wait()
}

// report serves a review's own HTML report. The sandbox gives it an origin of its own, away from the cookie.
func (p *Pages) report(w http.ResponseWriter, f *Frame) error {
	found, err := team.GetReview.Call(f.request.Context(), p.service, team.ReviewRequest{Scope: f.scope(), RunID: f.request.PathValue("run")})
	if err != nil {
		return err
	}
	record, err := found.Parse()
	if err != nil {
		return err
	}
	var markup bytes.Buffer
	if err := export.Write(&markup, "html", record, nil); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "sandbox allow-scripts; frame-ancestors 'none'")
	_, _ = markup.WriteTo(w)
	return nil
}

func (p *Pages) audit(f *Frame) (err error) {
	f.Title = "Audit log"
	f.View, err = team.ReadAudit.Call(f.request.Context(), p.service, team.AuditRequest{Window: team.Window{Cursor: f.query("cursor")}})
	return err
}
