// Package github is a pull request on GitHub or GitHub Enterprise.
package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/google/go-github/v93/github"

	"github.com/qa-orch/qa-orch/core/export"
	"github.com/qa-orch/qa-orch/core/internal/forge"
)

const pageSize = 100

type pull struct {
	forge.Site
	api         *github.Client
	owner, name string
	// self is the token's login, once it has been asked for.
	self string
}

// Open makes no call.
func Open(site forge.Site) (forge.Forge, error) {
	api, err := github.NewClient(github.WithHTTPClient(site.Client()), github.WithURLs(&site.API, nil), github.WithDisableRateLimitCheck())
	owner, name := site.OwnerAndName()
	return &pull{Site: site, api: api, owner: owner, name: name}, err
}

func (p *pull) Request(ctx context.Context) (forge.Request, error) {
	got, _, err := p.api.PullRequests.Get(ctx, p.owner, p.name, p.Number)
	if err != nil {
		return forge.Request{}, err
	}
	request := forge.Request{Title: got.GetTitle(), Text: got.GetBody(), Head: got.GetHead().GetSHA(), Target: got.GetBase().GetSHA()}
	if got.GetHead().GetRepo().GetID() == got.GetBase().GetRepo().GetID() {
		request.Branch = got.GetHead().GetRef()
	}
	if request.Open = got.GetState() == "open"; !request.Open {
		return request, nil
	}
	// The request's base does not follow the branch.
	tip, _, err := p.api.Git.GetRef(ctx, p.owner, p.name, "heads/"+got.GetBase().GetRef())
	request.Target = tip.GetObject().GetSHA()
	return request, err
}

func (p *pull) Comments(ctx context.Context) (comments []forge.Comment, err error) {
	if p.self == "" {
		if p.self, err = p.login(ctx); err != nil {
			return nil, err
		}
	}
	add := func(id int64, thread string, user *github.User, body, url string) {
		author := forge.Account{ID: user.GetID(), Name: user.GetLogin(), IsCI: user.GetType() == "Bot"}
		comments = append(comments, forge.Comment{ID: id, Thread: thread, Author: author, Ours: author.Name == p.self, Body: body, URL: url})
	}
	page := github.ListOptions{PerPage: pageSize}
	for c, err := range p.api.Issues.ListCommentsIter(ctx, p.owner, p.name, p.Number, &github.IssueListCommentsOptions{ListOptions: page}) {
		if err != nil {
			return nil, err
		}
		add(c.GetID(), "", c.User, c.GetBody(), c.GetHTMLURL())
	}
	for c, err := range p.api.PullRequests.ListCommentsIter(ctx, p.owner, p.name, p.Number, &github.PullRequestListCommentsOptions{ListOptions: page}) {
		if err != nil {
			return nil, err
		}
		add(c.GetID(), fmt.Sprint(cmp.Or(c.GetInReplyTo(), c.GetID())), c.User, c.GetBody(), c.GetHTMLURL())
	}
	return comments, nil
}

// login asks GraphQL where REST refuses, as it does an app's token, and so a workflow's.
func (p *pull) login(ctx context.Context) (string, error) {
	user, _, err := p.api.Users.Get(ctx, "")
	if forge.Is(err, http.StatusForbidden) {
		return p.viewer(ctx)
	}
	return user.GetLogin(), err
}

func (p *pull) MayWrite(ctx context.Context, account forge.Account) (bool, error) {
	level, _, err := p.api.Repositories.GetPermissionLevel(ctx, p.owner, p.name, account.Name)
	if forge.Is(err, http.StatusNotFound) {
		return false, nil
	}
	return level.GetPermission() == "admin" || level.GetPermission() == "write", err
}

func (p *pull) Say(ctx context.Context, body string) error {
	_, _, err := p.api.Issues.CreateComment(ctx, p.owner, p.name, p.Number, github.IssueCommentRequest{Body: body})
	return err
}

// StartThread posts no review of several comments: GitHub would refuse all for one, and a review cannot be deleted.
func (p *pull) StartThread(ctx context.Context, request forge.Request, at export.Anchor, body string) error {
	comment := github.CreatePullRequestCommentRequest{Body: body, CommitID: request.Head, Path: at.Path, Line: &at.New, Side: new("RIGHT")}
	if at.New == 0 {
		comment.Line, comment.Side = &at.Old, new("LEFT")
	} else if at.Above > 0 {
		comment.StartLine, comment.StartSide = new(at.New-at.Above), comment.Side
	}
	_, _, err := p.api.PullRequests.CreateComment(ctx, p.owner, p.name, p.Number, comment)
	return err
}

func (p *pull) Edit(ctx context.Context, comment forge.Comment, body string) (err error) {
	if comment.Thread == "" {
		_, _, err = p.api.Issues.UpdateComment(ctx, p.owner, p.name, comment.ID, github.IssueCommentRequest{Body: body})
	} else {
		_, _, err = p.api.PullRequests.UpdateComment(ctx, p.owner, p.name, comment.ID, github.UpdatePullRequestCommentRequest{Body: body})
	}
	return err
}

func (p *pull) Delete(ctx context.Context, comment forge.Comment) (err error) {
	if comment.Thread == "" {
		_, err = p.api.Issues.DeleteComment(ctx, p.owner, p.name, comment.ID)
	} else {
		_, err = p.api.PullRequests.DeleteComment(ctx, p.owner, p.name, comment.ID)
	}
	return err
}

func (p *pull) SetStatus(ctx context.Context, request forge.Request, name string, state forge.State, description, link string) error {
	status := github.RepoStatus{State: new(string(state)), Context: &name, Description: &description}
	if link != "" {
		status.TargetURL = &link
	}
	_, _, err := p.api.Repositories.CreateStatus(ctx, p.owner, p.name, request.Head, status)
	return err
}

func (p *pull) Statuses(ctx context.Context, request forge.Request) (ours []forge.Status, _ error) {
	for s, err := range p.api.Repositories.ListStatusesIter(ctx, p.owner, p.name, request.Head, &github.ListOptions{PerPage: pageSize}) {
		if err != nil {
			return nil, err
		}
		if s.GetContext() == forge.Name {
			ours = append(ours, forge.Status{ID: s.GetID(), Red: s.GetState() != string(forge.Success), Description: s.GetDescription()})
		}
	}
	return ours, nil
}

func (*pull) Suggestion(int) string { return "suggestion" }
