package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/qa-orch/qa-orch/core/internal/forge"
)

// What follows is all that GitHub's REST API cannot do.

const (
	viewerQuery  = `query { viewer { login } }`
	threadsQuery = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    nodes { id comments(first: 1) { nodes { fullDatabaseId } } }
    pageInfo { hasNextPage endCursor }
  } } }
}`
	resolveMutation   = `mutation($thread: ID!) { resolveReviewThread(input: {threadId: $thread}) { thread { id } } }`
	unresolveMutation = `mutation($thread: ID!) { unresolveReviewThread(input: {threadId: $thread}) { thread { id } } }`
)

type variables struct {
	Owner  string `json:"owner,omitempty"`
	Name   string `json:"name,omitempty"`
	Number int    `json:"number,omitempty"`
	After  string `json:"after,omitempty"`
	Thread string `json:"thread,omitempty"`
}

func (p *pull) graphQL(ctx context.Context, query string, with variables, data any) error {
	request, err := p.api.NewRequest(ctx, http.MethodPost, strings.TrimSuffix(p.API, "/v3")+"/graphql", struct {
		Query     string    `json:"query"`
		Variables variables `json:"variables"`
	}{query, with})
	if err != nil {
		return err
	}
	reply := struct {
		Data   any
		Errors []struct{ Message string }
	}{Data: data}
	if _, err = p.api.Do(request, &reply); err == nil && len(reply.Errors) > 0 {
		return errors.New(reply.Errors[0].Message)
	}
	return err
}

func (p *pull) viewer(ctx context.Context) (string, error) {
	var data struct{ Viewer struct{ Login string } }
	err := p.graphQL(ctx, viewerQuery, variables{}, &data)
	// Only an app comes here. Without the suffix, its name could be a person's.
	return strings.TrimSuffix(data.Viewer.Login, "[bot]") + "[bot]", err
}

func (p *pull) Resolve(ctx context.Context, comment forge.Comment, resolved bool) error {
	thread, err := p.threadOf(ctx, comment)
	if err != nil {
		return err
	}
	mutation := unresolveMutation
	if resolved {
		mutation = resolveMutation
	}
	return p.graphQL(ctx, mutation, variables{Thread: thread}, nil)
}

func (p *pull) threadOf(ctx context.Context, comment forge.Comment) (string, error) {
	for with, more := (variables{Owner: p.owner, Name: p.name, Number: p.Number}), true; more; {
		var data struct {
			Repository struct {
				PullRequest struct{ ReviewThreads threadPage }
			}
		}
		if err := p.graphQL(ctx, threadsQuery, with, &data); err != nil {
			return "", err
		}
		page := data.Repository.PullRequest.ReviewThreads
		for _, thread := range page.Nodes {
			if first := thread.Comments.Nodes; len(first) > 0 && first[0].FullDatabaseID == comment.Thread {
				return thread.ID, nil
			}
		}
		with.After, more = page.PageInfo.EndCursor, page.PageInfo.HasNextPage
	}
	return "", fmt.Errorf("comment %d starts no thread", comment.ID)
}

type threadPage struct {
	Nodes []struct {
		ID       string
		Comments struct {
			Nodes []struct{ FullDatabaseID string }
		}
	}
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}
