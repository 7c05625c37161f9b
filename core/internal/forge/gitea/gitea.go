// Package gitea is a pull request on Gitea or Forgejo.
package gitea

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"code.gitea.io/sdk/gitea"

	"github.com/qa-orch/qa-orch/core/export"
	"github.com/qa-orch/qa-orch/core/internal/forge"
)

type pull struct {
	forge.Site
	client      *gitea.Client
	owner, name string
	index       int64

	// The rest is set by Comments.
	self int64
	// alone gives the review of each comment that is all there is to it.
	alone map[int64]int64
	// drafting says that a person has an unsent review under the token's account, which a new thread would send.
	drafting bool
}

// Open makes no call.
func Open(site forge.Site) (forge.Forge, error) {
	client, err := gitea.NewClient(site.URL, gitea.SetHTTPClient(site.Client()), gitea.SetGiteaVersion(""))
	owner, name := site.OwnerAndName()
	return &pull{Site: site, client: client, owner: owner, name: name, index: int64(site.Number)}, err
}

func (p *pull) api(ctx context.Context) *gitea.Client {
	p.client.SetContext(ctx)
	return p.client
}

func (p *pull) Request(ctx context.Context) (forge.Request, error) {
	got, _, err := p.api(ctx).GetPullRequest(p.owner, p.name, p.index)
	if err != nil {
		return forge.Request{}, err
	}
	if got.Head == nil || got.Base == nil {
		return forge.Request{}, errors.New("the answer is no pull request")
	}
	request := forge.Request{Title: got.Title, Text: got.Body, Head: got.Head.Sha, Target: got.Base.Sha, Open: got.State == gitea.StateOpen}
	if got.Head.RepoID == got.Base.RepoID {
		request.Branch = got.Head.Ref
	}
	if !request.Open {
		request.Target = got.MergeBase
	}
	return request, nil
}

func (p *pull) MayWrite(ctx context.Context, account forge.Account) (bool, error) {
	got, _, err := p.api(ctx).CollaboratorPermission(p.owner, p.name, account.Name)
	if forge.Is(err, http.StatusForbidden) {
		return p.isAssignable(ctx, account)
	}
	return got != nil && writes(got.Permission), err
}

func writes(mode gitea.AccessMode) bool {
	return mode == gitea.AccessModeWrite || mode == gitea.AccessModeAdmin || mode == gitea.AccessModeOwner
}

// isAssignable serves a token that is no admin's, and so may not ask for another's permission.
// Those who can be assigned are the writers, and the members of the repository's teams.
func (p *pull) isAssignable(ctx context.Context, account forge.Account) (bool, error) {
	users, _, err := p.api(ctx).GetAssignees(p.owner, p.name)
	if err != nil || !slices.ContainsFunc(users, func(u *gitea.User) bool { return u.ID == account.ID }) {
		return false, err
	}
	teams, _, err := p.api(ctx).GetRepoTeams(p.owner, p.name)
	if forge.Is(err, http.StatusMethodNotAllowed) { // A person's repository has none.
		return true, nil
	}
	if slices.ContainsFunc(teams, func(t *gitea.Team) bool {
		return !writes(t.Permission) && !writes(gitea.AccessMode(t.UnitsMap["repo.code"]))
	}) {
		return false, errors.New("a team may only read here, and Gitea tells who may write only to an admin of the repository; make the token's account one")
	}
	return err == nil, err
}

func (p *pull) Say(ctx context.Context, body string) error {
	_, _, err := p.api(ctx).CreateIssueComment(p.owner, p.name, p.index, gitea.CreateIssueCommentOption{Body: body})
	return err
}

// StartThread makes a review for each thread, as only its review tells a reply from one to another thread on that line.
func (p *pull) StartThread(ctx context.Context, request forge.Request, at export.Anchor, body string) error {
	if p.drafting {
		return &forge.Error{Status: http.StatusUnprocessableEntity, Message: "the token's account has a pending review"}
	}
	comment := gitea.CreatePullReviewComment{Path: at.Path, Body: body, NewLineNum: int64(at.New)}
	if at.New == 0 {
		comment.OldLineNum = int64(at.Old)
	}
	_, _, err := p.api(ctx).CreatePullReview(p.owner, p.name, p.index, gitea.CreatePullReviewOptions{
		State: gitea.ReviewStateComment, CommitID: request.Head, Comments: []gitea.CreatePullReviewComment{comment},
	})
	return err
}

func (p *pull) Edit(ctx context.Context, comment forge.Comment, body string) error {
	_, _, err := p.api(ctx).EditIssueComment(p.owner, p.name, comment.ID, gitea.EditIssueCommentOption{Body: body})
	return err
}

func (p *pull) Delete(ctx context.Context, comment forge.Comment) (err error) {
	if review, found := p.alone[comment.ID]; found {
		_, err = p.api(ctx).DeletePullReview(p.owner, p.name, p.index, review)
	} else {
		_, err = p.api(ctx).DeleteIssueComment(p.owner, p.name, comment.ID)
	}
	return err
}

// Resolve needs a Gitea later than 1.25.
func (p *pull) Resolve(ctx context.Context, comment forge.Comment, resolved bool) (err error) {
	if resolved {
		_, err = p.api(ctx).ResolvePullReviewComment(p.owner, p.name, comment.ID)
	} else {
		_, err = p.api(ctx).UnresolvePullReviewComment(p.owner, p.name, comment.ID)
	}
	return err
}

func (p *pull) SetStatus(ctx context.Context, request forge.Request, name string, state forge.State, description, link string) error {
	_, _, err := p.api(ctx).CreateStatus(p.owner, p.name, request.Head, gitea.CreateStatusOption{
		State: gitea.StatusState(state), Context: name, Description: description, TargetURL: link,
	})
	return err
}

func (p *pull) Statuses(ctx context.Context, request forge.Request) (ours []forge.Status, err error) {
	all, err := everyPage(func(s *gitea.Status) int64 { return s.ID }, func(page gitea.ListOptions) ([]*gitea.Status, *gitea.Response, error) {
		return p.api(ctx).ListStatuses(p.owner, p.name, request.Head, gitea.ListStatusesOption{ListOptions: page})
	})
	for _, s := range all {
		if s.Context == forge.Name {
			ours = append(ours, forge.Status{ID: s.ID, Red: s.State != gitea.StatusSuccess, Description: s.Description})
		}
	}
	return ours, err
}

func (*pull) Suggestion(int) string { return "" }
