package gitea

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"code.gitea.io/sdk/gitea"

	"github.com/qa-orch/qa-orch/core/internal/forge"
	"github.com/qa-orch/qa-orch/evidence/base/parallel"
)

func (p *pull) Comments(ctx context.Context) (comments []forge.Comment, err error) {
	api := p.api(ctx)
	if p.self == 0 {
		user, _, err := api.GetMyUserInfo()
		if err != nil {
			return nil, err
		}
		p.self = user.ID
	}
	said, err := everyPage(func(c *gitea.Comment) int64 { return c.ID }, func(page gitea.ListOptions) ([]*gitea.Comment, *gitea.Response, error) {
		return api.ListIssueComments(p.owner, p.name, p.index, gitea.ListIssueCommentOptions{ListOptions: page})
	})
	if err != nil {
		return nil, err
	}
	for _, c := range said {
		comments = append(comments, p.comment(c.ID, c.Poster, c.Body, c.HTMLURL))
	}
	onDiff, err := p.reviewComments(api)
	return append(comments, p.threaded(onDiff)...), err
}

func (p *pull) comment(id int64, user *gitea.User, body, url string) forge.Comment {
	const actionsUser = -2
	user = cmp.Or(user, &gitea.User{})
	return forge.Comment{ID: id, Author: forge.Account{ID: user.ID, Name: user.UserName, IsCI: user.ID == actionsUser}, Ours: user.ID == p.self, Body: body, URL: url}
}

// reviewComments lists the comments of all reviews that were sent, the oldest first.
func (p *pull) reviewComments(api *gitea.Client) ([]*gitea.PullReviewComment, error) {
	reviews, err := everyPage(func(r *gitea.PullReview) int64 { return r.ID }, func(page gitea.ListOptions) ([]*gitea.PullReview, *gitea.Response, error) {
		return api.ListPullReviews(p.owner, p.name, p.index, gitea.ListPullReviewsOptions{ListOptions: page})
	})
	if err != nil {
		return nil, err
	}
	lists := make([][]*gitea.PullReviewComment, len(reviews))
	err = parallel.Each(4, reviews, func(i int, review *gitea.PullReview) (err error) {
		lists[i], _, err = api.ListPullReviewComments(p.owner, p.name, p.index, review.ID)
		if forge.Is(err, http.StatusNotFound) { // It has just been deleted.
			return nil
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	p.alone, p.drafting = map[int64]int64{}, false
	for i, review := range reviews {
		if review.State == gitea.ReviewStatePending {
			own := review.Reviewer != nil && review.Reviewer.ID == p.self
			p.drafting = p.drafting || own && slices.ContainsFunc(lists[i], func(c *gitea.PullReviewComment) bool { return !isMarked(c) })
			lists[i] = nil
		} else if len(lists[i]) == 1 && review.Body == "" {
			p.alone[lists[i][0].ID] = review.ID
		}
	}
	all := slices.Concat(lists...)
	slices.SortFunc(all, func(a, b *gitea.PullReviewComment) int { return cmp.Compare(a.ID, b.ID) })
	return all, nil
}

func isMarked(c *gitea.PullReviewComment) bool { return strings.HasPrefix(c.Body, forge.Marker) }

// threaded finds the threads, for which Gitea has no id. A reply from its pages joins the review that it answers.
// One that is sent with a review of its own shows under the latest thread on its line.
func (p *pull) threaded(onDiff []*gitea.PullReviewComment) (comments []forge.Comment) {
	latest, threads := map[string]string{}, map[string]string{}
	for _, c := range onDiff {
		line := fmt.Sprint(c.OldLineNum, ":", c.LineNum, ":", c.Path)
		inReview := fmt.Sprint(c.ReviewID, ":", line)
		comment := p.comment(c.ID, c.Reviewer, c.Body, c.HTMLURL)
		comment.Thread = cmp.Or(threads[inReview], latest[line])
		// Two runs at once may share a review, so a comment of ours is a reply to none.
		if comment.Thread == "" || isMarked(c) {
			comment.Thread = fmt.Sprint(c.ID)
		}
		if threads[inReview] == "" {
			threads[inReview], latest[line] = comment.Thread, comment.Thread
		}
		comments = append(comments, comment)
	}
	return comments
}

// everyPage reads until a page brings nothing new: these lists have no Link header, and one ignores the page's number.
func everyPage[T any](id func(T) int64, list func(gitea.ListOptions) ([]T, *gitea.Response, error)) (all []T, err error) {
	seen := map[int64]bool{}
	for page := 1; ; page++ {
		items, _, err := list(gitea.ListOptions{Page: page, PageSize: 50})
		items = slices.DeleteFunc(items, func(item T) bool { return seen[id(item)] })
		if err != nil || len(items) == 0 {
			return all, err
		}
		for _, item := range items {
			all, seen[id(item)] = append(all, item), true
		}
	}
}
