package executor

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/pack"
)

// The defaults of a [Supervisor].
const (
	DefaultJobs       = 3
	DefaultJobTimeout = 5 * time.Minute
	DefaultSliceBytes = pack.DefaultSliceBytes
	// DefaultMaxPromptBytes lets a review read a diff of about 8 MB, with every round of look-ups.
	DefaultMaxPromptBytes = 50_000_000
)

// maxSliceBytes leaves a prompt room for its instructions and for earlier reports.
const maxSliceBytes = 800_000

// Supervisor runs reviews with an executor. Only Service and Executor are required; a zero takes its default.
type Supervisor struct {
	Service  *core.Service
	Executor Executor
	Models   Models

	// Jobs is how many calls run at once. More are faster, until the provider limits their rate.
	Jobs int
	// JobTimeout bounds each call. One that times out is tried once more.
	JobTimeout time.Duration
	// SliceBytes bounds the evidence in one prompt, up to 800,000. Smaller slices suit small models, and make more jobs.
	SliceBytes int
	// MaxPromptBytes caps the prompts of one review, all together.
	MaxPromptBytes int64
	// Lookups bounds the code that a model may ask for.
	Lookups Lookups
	// Language is that of the summary and the findings, such as "German" or "ja". The default is the model's own, usually English.
	Language string
	// NoCache asks the model even where a checkpoint holds its answer.
	NoCache bool
	// Progress, if set, is told of each change, one call at a time. It should return quickly.
	Progress func(Progress)
}

// Request says what to review. With no profile or bundle in its route, one reviewer carries every checklist that applies.
type Request struct {
	Change core.ChangeRequest
	Route  routing.Route
}

// Review reviews a change and stores the review.
//
// A job's failure is no error: the review is then partial, says why, and keeps every good report.
// So is one whose ctx ends, and that one is returned beside ctx's error.
func (s Supervisor) Review(ctx context.Context, request Request) (*review.Review, error) {
	var identity Identity
	var identifying errgroup.Group
	identifying.Go(func() (err error) { identity, err = s.identify(ctx); return err })
	p, err := s.plan(ctx, request)
	if err = cmp.Or(err, identifying.Wait()); err != nil {
		return nil, err
	}
	estimate, err := p.estimate(ctx)
	if err = cmp.Or(err, estimate.Check()); err != nil {
		return nil, err
	}
	return newRun(p, identity).review(ctx, estimate.Jobs)
}

func (s Supervisor) identify(ctx context.Context) (Identity, error) {
	if s.Executor == nil {
		return Identity{}, errors.New("the supervisor has no executor")
	}
	limited, stop := context.WithTimeout(ctx, time.Minute)
	defer stop()
	identity, err := s.Executor.Identify(limited)
	if err != nil {
		err = fault.Errorf("the executor does not run: %s", forTheRecord(err))
	}
	return identity, err
}

// DryRun builds the prompts of a review. It needs no executor, and calls and stores nothing.
func (s Supervisor) DryRun(ctx context.Context, request Request) (Estimate, error) {
	p, err := s.plan(ctx, request)
	if err != nil {
		return Estimate{}, err
	}
	return p.estimate(ctx)
}

func (s Supervisor) withDefaults() (Supervisor, error) {
	if min(s.Jobs, s.SliceBytes, s.Lookups.Rounds, s.Lookups.Count, s.Lookups.Bytes) < 0 || s.JobTimeout < 0 || s.MaxPromptBytes < 0 {
		return s, fault.Errorf("a supervisor's limits cannot be negative; leave one at 0 for its default")
	}
	s.Lookups = s.Lookups.withDefaults()
	s.Jobs = cmp.Or(s.Jobs, DefaultJobs)
	s.JobTimeout = cmp.Or(s.JobTimeout, DefaultJobTimeout)
	s.SliceBytes = min(cmp.Or(s.SliceBytes, DefaultSliceBytes), maxSliceBytes)
	s.MaxPromptBytes = cmp.Or(s.MaxPromptBytes, DefaultMaxPromptBytes)
	return s, nil
}
