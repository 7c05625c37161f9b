// Package pull reviews a pull request, and keeps its comments and status true from push to push.
//
// The request holds its own state, in our comments. Each run reads them, works out what they should be, and writes
// the difference, so a run that is killed or repeated is mended by the next.
package pull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/export"
	"github.com/qa-orch/qa-orch/core/internal/forge"
	"github.com/qa-orch/qa-orch/core/internal/forge/gitea"
	"github.com/qa-orch/qa-orch/core/internal/forge/github"
	"github.com/qa-orch/qa-orch/core/internal/forge/gitlab"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/secret"
)

// Request asks for the review of a pull request.
type Request struct {
	// Site is as much as the user gave of it.
	Site forge.Site
	// Change is completed with the request's commits, text, earlier findings and dismissals.
	Change core.ChangeRequest
	// Post allows writing to the forge.
	Post      bool
	Threshold review.Threshold
	Run       ReviewFunc
}

// ReviewFunc reviews a change and returns the stored review's id, also beside an error. A dry run returns none.
type ReviewFunc func(core.ChangeRequest) (runID string, err error)

// Result is what became of a request. It is valid beside an error too.
type Result struct {
	// RunID is empty where no review was stored.
	RunID string
	// Posted says what was written, and Unpushed that the clone has commits which the request lacks.
	Posted, Unpushed string
}

// pull is one run's view of a request.
type pull struct {
	Request
	service *core.Service
	forge   forge.Forge
	// at is the request as it was when the run began.
	at forge.Request
	// base is the merge base of its head and its target, in repo.
	base string
	repo *git.Repo
	// writers remembers who may write, by account.
	writers map[int64]bool
}

// Review reviews the request's own commits, going on from what its comments hold.
func Review(ctx context.Context, service *core.Service, request Request) (Result, error) {
	p := &pull{Request: request, service: service, writers: map[int64]bool{}}
	if err := p.open(ctx); err != nil {
		return Result{}, err
	}
	page, err := p.read(ctx)
	if err != nil {
		return Result{}, p.explain("read the comments of", err)
	}
	p.goOnFrom(page, page.baseline())
	p.fetchProved(ctx, page)
	if !p.Post {
		runID, err := p.Run(p.Change)
		return Result{RunID: runID, Unpushed: p.unpushed(ctx)}, err
	}
	// Should this run be killed, an earlier run's status must not stand for it. The last status reports a refusal.
	_ = p.forge.SetStatus(ctx, p.at, forge.Name, forge.Pending, "The review is running", p.Site.Job)
	result, err := p.reviewAndPost(ctx)
	result.Unpushed = p.unpushed(ctx)
	return result, err
}

// unpushed tells of a branch that is ahead of the request's head, or has rewritten it. CI's merge is on no branch.
func (p *pull) unpushed(ctx context.Context) string {
	branch, _ := p.repo.Branch(ctx) // What git cannot tell is not told.
	head, _ := p.repo.Commit(ctx, "HEAD")
	shared, err := p.repo.MergeBase(ctx, head, p.at.Head)
	if err != nil || branch == "" || !p.at.Open || shared == head || shared != p.at.Head && branch != p.at.Branch {
		return ""
	}
	return fmt.Sprintf("Your HEAD %.12s has commits that were not reviewed, as the request is at %.12s: push them, and run this again.", head, p.at.Head)
}

func (p *pull) open(ctx context.Context) (err error) {
	if p.repo, err = git.Open(ctx, p.Change.Repository); err != nil {
		return err
	}
	if p.Site, err = forge.Locate(p.Site, p.repo.Origin()); err != nil {
		return err
	}
	if p.Post && p.Site.Token == "" {
		return fault.Errorf("--post needs a token for %s; set %s to one with %s", p.Site.URL, p.Site.Kind.TokenVariable(), p.Site.Kind.TokenRights())
	}
	if p.forge, err = connect(p.Site); err != nil {
		return err
	}
	if p.at, err = p.forge.Request(ctx); err != nil {
		return p.explain("read", err)
	}
	p.Change.Base, p.Change.Head, p.Change.Branch = p.at.Target, p.at.Head, p.at.Branch
	p.Change.Intent = secret.MaskLog(strings.TrimSpace(p.at.Title + "\n\n" + p.at.Text + "\n\n" + p.Change.Intent))
	if err := p.fetch(ctx, p.at.Head); err != nil {
		return fmt.Errorf("cannot fetch the commits of %s: %w", p, err)
	}
	p.base, _ = p.repo.MergeBase(ctx, p.at.Target, p.at.Head) // The review reports that there is none, and sets the status.
	return nil
}

func (p *pull) fetch(ctx context.Context, head string) error {
	return p.repo.Fetch(ctx, git.Remote{Home: p.Site.URL, Repository: p.Site.Repository, Token: p.Site.Token}, p.at.Target, head)
}

// fetchProved gets the commits on which findings were reproduced, which a force push leaves out of a fresh clone.
func (p *pull) fetchProved(ctx context.Context, g *page) {
	for _, f := range g.findings() {
		if f.WasReproduced() {
			_ = p.fetch(ctx, cmp.Or(f.Proof.ReproducedAt, f.Proof.HeadSHA)) // A proof that needs the commit says so.
		}
	}
}

func connect(site forge.Site) (forge.Forge, error) {
	open := map[forge.Kind]func(forge.Site) (forge.Forge, error){forge.GitHub: github.Open, forge.GitLab: gitlab.Open, forge.Gitea: gitea.Open}
	return open[site.Kind](site)
}

func (p *pull) String() string {
	return fmt.Sprintf("request %d of %s/%s", p.Site.Number, p.Site.URL, p.Site.Repository)
}

// explain names the fix for a call that failed before the review.
func (p *pull) explain(action string, err error) error {
	if forge.Is(err, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound) {
		return fault.Errorf("cannot %s %s: %w; check the number and the forge, and that %s is set to a token that may read it; posting needs %s",
			action, p, brief(err), p.Site.Kind.TokenVariable(), p.Site.Kind.TokenRights())
	}
	return fmt.Errorf("cannot %s %s: %w", action, p, brief(err))
}

// brief drops the method and address that the HTTP client puts before a cause.
func brief(err error) error {
	if call, ok := errors.AsType[*url.Error](err); ok {
		return call.Err
	}
	return err
}

// reviewAndPost reviews again where another run has meanwhile posted findings, so that they are neither lost nor taken for fixed.
func (p *pull) reviewAndPost(ctx context.Context) (result Result, err error) {
	const maxReviews = 3
	for range maxReviews {
		runID, err := p.Run(p.Change)
		var stored core.Recalled
		if result.RunID = cmp.Or(runID, result.RunID); err == nil {
			stored, err = p.service.Recall(ctx, runID, p.Change.Repository)
		}
		if err != nil {
			return result, p.giveUp(ctx, "The review could not be done; see the job's log", err)
		}
		post := &post{pull: p, review: stored.Review, wanted: export.Threads(stored.Review, stored.Hunks(ctx), p.forge.Suggestion)}
		err = post.publish(ctx)
		if !errors.Is(err, errOutdated) {
			if err = p.conclude(ctx, post, err); err == nil {
				result.Posted = post.account()
			}
			return result, err
		}
		p.goOnFrom(post.page, post.nextBaseline())
	}
	return result, p.giveUp(ctx, "Other runs kept changing the findings", fmt.Errorf("other runs keep changing the findings of %s; run this again", p))
}

// conclude sets the status, which is true of the reviewed commit even where the comments could not be written.
func (p *pull) conclude(ctx context.Context, post *post, err error) error {
	if ctx.Err() != nil {
		return p.giveUp(ctx, "The review was cancelled", ctx.Err())
	}
	if err = cmp.Or(err, post.setTestsStatus(ctx), post.setStatus(ctx)); err != nil {
		return fmt.Errorf("the review is stored, but posting to %s failed: %v", p, brief(err)) //nolint:errorlint // Whatever the cause, it is no bad input.
	}
	return nil
}

// giveUp leaves no status pending, and returns cause.
func (p *pull) giveUp(ctx context.Context, why string, cause error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	_ = p.setVerdict(ctx, forge.Broken, why, p.Site.Job) // The cause matters more.
	return cause
}
