package mcp

import (
	"context"
	"fmt"
	"slices"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/core/session"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/mcp/internal/paging"
)

// host gives the service's replies the shape and the size that an agent takes.
type host struct{ *core.Service }

// viewOf shows the session that call returns. The policy is read first, so that a broken one cannot fail a call that has been applied.
func (h host) viewOf(call func() (session.Session, error)) (View, session.Session, error) {
	policy, err := h.Policy()
	if err != nil {
		return View{}, session.Session{}, err
	}
	s, err := call()
	if err != nil {
		return View{}, s, err
	}
	s = asRouted(s)
	return newView(s, policy, h.Sessions.Now()), s, nil
}

// asRouted leaves a session only the carried coverage that holds for its route or, before triage, for the default one.
func asRouted(s session.Session) session.Session {
	groups := s.Groups
	if groups == nil {
		groups = s.Terms.DefaultGroups()
	}
	s.Material = s.Material.For(groups)
	s.Terms.Kept = s.Material.Terms.Kept
	return s
}

func (h host) start(ctx context.Context, request material.Request) (View, error) {
	view, s, err := h.viewOf(func() (session.Session, error) { return h.Start(ctx, request) })
	if err != nil {
		return view, err
	}
	return view.withChange(s.Material), nil
}

func (h host) advance(ctx context.Context, request core.AdvanceRequest) (View, error) {
	var advanced core.Advanced
	view, s, err := h.viewOf(func() (_ session.Session, err error) {
		advanced, err = h.Advance(ctx, request)
		return advanced.Session, err
	})
	if view = view.after(request.Step).withWarnings(advanced.Warnings); err != nil || advanced.SameGroup {
		return view, err
	}
	return view.withRoutes(s.Material), nil
}

func (h host) finish(ctx context.Context, request core.FinishRequest) (View, error) {
	view, s, err := h.viewOf(func() (session.Session, error) { return h.Finish(ctx, request) })
	if err != nil {
		return view, err
	}
	return view.after(workflow.AwaitingOutcome).withFindings(s), nil
}

func (h host) submit(ctx context.Context, request core.Submission) (View, error) {
	var ended core.Advanced
	view, s, err := h.viewOf(func() (_ session.Session, err error) {
		ended, err = h.Submit(ctx, request)
		return ended.Session, err
	})
	if err != nil {
		return view, err
	}
	return view.after(workflow.AwaitingOutcome).withWarnings(ended.Warnings).withFindings(s), nil
}

func (h host) renew(ctx context.Context, request core.RenewRequest) (View, error) {
	view, _, err := h.viewOf(func() (session.Session, error) { return h.Renew(ctx, request) })
	return view.after(""), err
}

type getRequest struct {
	RunID  string `json:"run_id"`
	Part   string `json:"part,omitempty" enum:"files,signals,context,reports,findings,audit"`
	Cursor string `json:"cursor,omitempty"`
}

// contexts holds the context that was paged through last.
var contexts paging.Long

// get returns a session's view, or a page of one of its parts. While a group is open, its reports are held back.
func (h host) get(ctx context.Context, request getRequest) (any, error) {
	s, err := h.Sessions.Load(ctx, request.RunID)
	if err != nil && h.Team != nil {
		if shared, teamErr := sharedReview(ctx, h.Team, sharedRequest{request.RunID, request.Cursor}); teamErr == nil {
			return shared, nil
		}
	}
	if err != nil {
		return nil, err
	}
	switch request.Part {
	case "files":
		return paging.Of(s.Material.Files, request.Cursor)
	case "signals":
		return paging.Of(s.Material.Signals, request.Cursor)
	case "context":
		if !s.Bound() {
			return paging.Of([]evidence.Context{}, request.Cursor)
		}
		return contexts.Of(fmt.Sprint(s.ID, " ", len(s.Cited)), func() any { return s.Context() }, request.Cursor)
	case "reports":
		return paging.Of(s.EarlierReports(), request.Cursor)
	case "findings":
		record := s.Review()
		return paging.Of(slices.Concat(record.Open(), record.DismissedFindings, record.Resolved), request.Cursor)
	case "audit":
		return paging.Of(s.Audit, request.Cursor)
	default: // Making the view takes time with the size of the change, so no page of a part does.
		view, _, err := h.viewOf(func() (session.Session, error) { return s, nil })
		return view, err
	}
}

type listRequest struct {
	Cursor string `json:"cursor,omitempty"`
}

// list returns as many sessions as fit a page.
func (h host) list(ctx context.Context, request listRequest) (core.ReviewList, error) {
	const moreThanFit = 100
	list, err := h.ListReviews(ctx, session.Filter{}, request.Cursor, moreThanFit)
	list.List = fitList(list.List)
	return list, err
}

func fitList(list session.List) session.List {
	if fitting := max(1, len(page.First(list.Sessions, paging.ItemBytes))); fitting < len(list.Sessions) {
		list = session.List{Sessions: list.Sessions[:fitting], NextCursor: list.Sessions[fitting-1].Cursor()}
	}
	return list
}
