// Package forge is what qa-orch needs of GitHub, GitLab or Gitea: one pull request, its comments and a commit's status.
//
// The packages github, gitlab and gitea each translate that for one forge. Package pull decides what is posted.
package forge

import (
	"context"

	"github.com/qa-orch/qa-orch/core/export"
)

// Name is the context of the review's commit status, and TestsName that of the tests'.
const (
	Name      = "qa-orch"
	TestsName = Name + "/tests"
)

// Marker starts every comment that qa-orch writes.
const Marker = "<!-- " + Name + " "

// Forge is one pull request, seen by one account. A refusal is an [*Error].
type Forge interface {
	Request(ctx context.Context) (Request, error)
	// Comments lists those of the conversation and those on the diff. Within each, the oldest is first.
	Comments(ctx context.Context) ([]Comment, error)
	// MayWrite says whether an account may push to the repository.
	MayWrite(ctx context.Context, account Account) (bool, error)

	// Say adds a comment to the conversation.
	Say(ctx context.Context, body string) error
	// StartThread adds a comment to the diff of the request's head.
	StartThread(ctx context.Context, request Request, at export.Anchor, body string) error
	Edit(ctx context.Context, comment Comment, body string) error
	Delete(ctx context.Context, comment Comment) error
	// Resolve folds or unfolds the thread that a comment started. Not every server or token can.
	Resolve(ctx context.Context, comment Comment, resolved bool) error
	SetStatus(ctx context.Context, request Request, name string, state State, description, link string) error
	// Statuses lists all of the review's that [Forge.SetStatus] would replace or follow, whichever request set them.
	Statuses(ctx context.Context, request Request) ([]Status, error)

	// Suggestion is the language of a code block that replaces its comment's line and some above it.
	// It is empty on a forge that has no suggestions.
	Suggestion(linesAbove int) string
}

// Request is a pull request or a merge request, at one moment.
type Request struct {
	Title, Text string
	// Head is the request's own last commit.
	Head string
	// Branch is its own, unless that is in a fork.
	Branch string
	// Target is the tip of the branch that it is to be merged into. Of a closed request, it is what that was then.
	Target string
	Open   bool
	// Native is what the forge's own package keeps about this moment.
	Native any
}

// Account is a user or a bot.
type Account struct {
	ID   int64
	Name string
	// IsCI says that it is the forge's own CI, or an installed app. Those are no members, so MayWrite does not know them.
	IsCI bool
}

// Comment is one that anybody wrote.
type Comment struct {
	// ID is unique within the conversation, or within the diff. A later comment has a higher one.
	ID int64
	// Thread is shared by a comment on the diff and the replies to it. It is empty in the conversation.
	Thread string
	Author Account
	// Ours says that the author is the token's account.
	Ours      bool
	Body, URL string
}

// Status is one that a commit has or had.
type Status struct {
	// ID is higher for a later one.
	ID          int64
	Red         bool
	Description string
}

// State is a commit status, in GitHub's and Gitea's words.
type State string

// The states of a commit.
const (
	Pending State = "pending"
	Success State = "success"
	Failure State = "failure"
	// Broken is for a review that did not look at everything.
	Broken State = "error"
)
