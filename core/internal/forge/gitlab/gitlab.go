// Package gitlab is a merge request on GitLab.
package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/qa-orch/qa-orch/core/export"
	"github.com/qa-orch/qa-orch/core/internal/forge"
)

type merge struct {
	forge.Site
	api *gitlab.Client
	iid int64
	// self is the token's account, once it has been asked for.
	self int64
}

// Open makes no call.
func Open(site forge.Site) (forge.Forge, error) {
	api, err := gitlab.NewAuthSourceClient(gitlab.Unauthenticated{}, gitlab.WithBaseURL(site.API), gitlab.WithHTTPClient(site.Client()), gitlab.WithoutRetries())
	return &merge{Site: site, api: api, iid: int64(site.Number)}, err
}

func (m *merge) Request(ctx context.Context) (forge.Request, error) {
	got, _, err := m.api.MergeRequests.GetMergeRequest(m.Repository, m.iid, nil, gitlab.WithContext(ctx))
	if err != nil {
		return forge.Request{}, err
	}
	request := forge.Request{Title: got.Title, Text: got.Description, Head: got.SHA, Target: got.DiffRefs.StartSha, Native: got}
	if got.SourceProjectID == got.ProjectID {
		request.Branch = got.SourceBranch
	}
	if request.Open = got.State == "opened"; !request.Open {
		return request, nil
	}
	// The diff's start does not follow the branch.
	branch, _, err := m.api.Branches.GetBranch(m.Repository, got.TargetBranch, gitlab.WithContext(ctx))
	if err == nil && branch.Commit != nil {
		request.Target = branch.Commit.ID
	}
	return request, err
}

func (m *merge) Comments(ctx context.Context) (comments []forge.Comment, err error) {
	if m.self == 0 {
		user, _, err := m.api.Users.CurrentUser(gitlab.WithContext(ctx))
		if err != nil {
			return nil, err
		}
		m.self = user.ID
	}
	discussions, err := gitlab.ScanAndCollect(func(page gitlab.PaginationOptionFunc) ([]*gitlab.Discussion, *gitlab.Response, error) {
		options := &gitlab.ListMergeRequestDiscussionsOptions{ListOptions: gitlab.ListOptions{PerPage: 100}}
		return m.api.Discussions.ListMergeRequestDiscussions(m.Repository, m.iid, options, page, gitlab.WithContext(ctx))
	})
	for _, discussion := range discussions {
		for _, note := range discussion.Notes {
			comment := forge.Comment{
				ID: note.ID, Author: forge.Account{ID: note.Author.ID, Name: note.Author.Username}, Ours: note.Author.ID == m.self,
				Body: note.Body, URL: fmt.Sprintf("%s/%s/-/merge_requests/%d#note_%d", m.URL, m.Repository, m.iid, note.ID),
			}
			if discussion.Notes[0].Type == gitlab.DiffNote {
				comment.Thread = discussion.ID
			}
			if !note.System {
				comments = append(comments, comment)
			}
		}
	}
	slices.SortFunc(comments, func(a, b forge.Comment) int { return cmp.Compare(a.ID, b.ID) })
	return comments, err
}

func (m *merge) MayWrite(ctx context.Context, account forge.Account) (bool, error) {
	member, _, err := m.api.ProjectMembers.GetInheritedProjectMember(m.Repository, account.ID, gitlab.WithContext(ctx))
	if forge.Is(err, http.StatusNotFound) {
		return false, nil
	}
	return err == nil && member.AccessLevel >= gitlab.DeveloperPermissions, err
}

func (m *merge) Say(ctx context.Context, body string) error {
	_, _, err := m.api.Notes.CreateMergeRequestNote(m.Repository, m.iid, &gitlab.CreateMergeRequestNoteOptions{Body: &body}, gitlab.WithContext(ctx))
	return err
}

func (m *merge) StartThread(ctx context.Context, request forge.Request, at export.Anchor, body string) error {
	version := request.Native.(*gitlab.MergeRequest).DiffRefs
	if version.HeadSha != request.Head {
		return &forge.Error{Status: http.StatusBadRequest, Message: "GitLab has not made this commit's diff yet"}
	}
	position := gitlab.PositionOptions{
		PositionType: new("text"), BaseSHA: &version.BaseSha, StartSHA: &version.StartSha, HeadSHA: &version.HeadSha,
		OldPath: &at.OldPath, NewPath: &at.Path,
	}
	if at.Old > 0 {
		position.OldLine = new(int64(at.Old))
	}
	if at.New > 0 {
		position.NewLine = new(int64(at.New))
	}
	options := &gitlab.CreateMergeRequestDiscussionOptions{Body: &body, Position: &position}
	_, _, err := m.api.Discussions.CreateMergeRequestDiscussion(m.Repository, m.iid, options, gitlab.WithContext(ctx))
	return err
}

func (m *merge) Edit(ctx context.Context, comment forge.Comment, body string) error {
	_, _, err := m.api.Notes.UpdateMergeRequestNote(m.Repository, m.iid, comment.ID, &gitlab.UpdateMergeRequestNoteOptions{Body: &body}, gitlab.WithContext(ctx))
	return err
}

func (m *merge) Delete(ctx context.Context, comment forge.Comment) error {
	_, err := m.api.Notes.DeleteMergeRequestNote(m.Repository, m.iid, comment.ID, gitlab.WithContext(ctx))
	return err
}

func (m *merge) Resolve(ctx context.Context, comment forge.Comment, resolved bool) error {
	options := &gitlab.ResolveMergeRequestDiscussionOptions{Resolved: &resolved}
	_, _, err := m.api.Discussions.ResolveMergeRequestDiscussion(m.Repository, m.iid, comment.Thread, options, gitlab.WithContext(ctx))
	return err
}

// SetStatus joins the request's pipeline. A status on a commit that has none starts a pipeline of its own,
// which would then stand for the request in place of a merged-results pipeline and its tests.
func (m *merge) SetStatus(ctx context.Context, request forge.Request, name string, state forge.State, description, link string) error {
	got, commit := request.Native.(*gitlab.MergeRequest), request.Head
	states := map[forge.State]gitlab.BuildStateValue{forge.Pending: gitlab.Running, forge.Success: gitlab.Success}
	options := gitlab.SetCommitStatusOptions{State: cmp.Or(states[state], gitlab.Failed), Name: &name, Description: &description, Ref: &got.SourceBranch}
	if link != "" {
		options.TargetURL = &link
	}
	refs := fmt.Sprintf("refs/merge-requests/%d/", m.iid)
	if p := got.HeadPipeline; p != nil && p.ProjectID == got.ProjectID && (p.SHA == commit || p.Ref == refs+"merge" || p.Ref == refs+"train") {
		commit, options.Ref, options.PipelineID = p.SHA, &p.Ref, &p.ID
	} else if request.Branch == "" {
		options.Ref = new(refs + "head") // A fork's branch may have the name of one of ours.
	}
	_, _, err := m.api.Commits.SetCommitStatus(m.Repository, commit, &options, gitlab.WithContext(ctx))
	if state == forge.Pending && forge.Is(err, http.StatusBadRequest) && strings.Contains(err.Error(), "Cannot transition") {
		return nil // Another run has said so already.
	}
	return err
}

// Statuses are those of the source branch. A status in a request's own pipeline is shared with no other.
func (m *merge) Statuses(ctx context.Context, request forge.Request) (ours []forge.Status, err error) {
	got := request.Native.(*gitlab.MergeRequest)
	if request.Branch == "" || got.HeadPipeline != nil && strings.HasPrefix(got.HeadPipeline.Ref, "refs/merge-requests/") {
		return nil, nil
	}
	all, err := gitlab.ScanAndCollect(func(page gitlab.PaginationOptionFunc) ([]*gitlab.CommitStatus, *gitlab.Response, error) {
		options := &gitlab.GetCommitStatusesOptions{Ref: &request.Branch, Name: new(forge.Name), All: new(true)}
		return m.api.Commits.GetCommitStatuses(m.Repository, request.Head, options, page, gitlab.WithContext(ctx))
	})
	for _, s := range all {
		ours = append(ours, forge.Status{ID: s.ID, Red: s.Status != string(gitlab.Success), Description: s.Description})
	}
	return ours, err
}

func (*merge) Suggestion(linesAbove int) string { return fmt.Sprintf("suggestion:-%d+0", linesAbove) }
