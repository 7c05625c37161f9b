// Package executor takes a change to verified findings with a model.
//
// A [Supervisor] splits the review into jobs, hands each to an [Executor] and checks every
// answer against git. The subpackages hold the built-in executors; a host may bring its own.
package executor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/workflow"
)

// Executor puts prompts to a model. It must be safe for concurrent use.
type Executor interface {
	// Identify is called once, before any job. An error, such as a missing program, stops the review.
	Identify(ctx context.Context) (Identity, error)
	// Execute answers one job, and returns soon after ctx ends. Only an [*Error] can ask for a retry.
	// The usage in the result is recorded even beside an error.
	Execute(ctx context.Context, job Job) (Result, error)
}

// Identity tells executors apart. An answer is reused only under the identity that gave it.
type Identity struct {
	// Name is shown in the review as who decided.
	Name string
	// Version is anything else that can change an answer, such as a release or an endpoint. Only its digest is kept.
	Version string
}

// Stage is the part of a review that a job belongs to.
type Stage = workflow.Step

// The stages, in order. Synthesis is the verifier's.
const (
	PrimaryReview = workflow.PrimaryReview
	DeepReview    = workflow.DeepReview
	Synthesis     = workflow.Synthesis
	// Proof writes a test for a finding, once the review is finished.
	Proof Stage = "proof"
)

// Job is one call to a model. Prompt and OutputSchema are all that the model needs;
// the lists repeat parts of the prompt for programs.
type Job struct {
	Stage   Stage  `json:"stage"`
	Profile string `json:"profile"`
	// Round counts from 1, and rises after each answer that asks for look-ups.
	Round int `json:"round"`
	// Attempt counts the calls for this round, from 1.
	Attempt      int             `json:"attempt"`
	Prompt       string          `json:"prompt"`
	OutputSchema json.RawMessage `json:"output_schema"`
	// PrefixBytes are rising offsets in Prompt, up to each of which another call has the same text. A provider can cache those.
	PrefixBytes []int `json:"-"`
	// HunkIndexes are the hunks in the prompt, which numbers them from 0.
	HunkIndexes []int    `json:"hunk_indexes"`
	Paths       []string `json:"paths"`
	// Candidates are those that a deep review starts from, or that the verifier has to decide.
	Candidates []review.Entry `json:"candidates"`
	Model
}

// Model names a model and how hard it should reason. What is empty is left to the executor.
type Model struct {
	Name      string `json:"model,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
	// Price, if set, gives each call its cost.
	Price *config.Price `json:"-"`
}

// cost is unknown without a price, and without the counts.
func (m Model) cost(u review.Usage) *float64 {
	if m.Price == nil || u.InputTokens == nil || u.OutputTokens == nil {
		return nil
	}
	return new(m.Price.Of(*u.InputTokens, *u.OutputTokens, *cmp.Or(u.CachedInputTokens, new(int64)), u.CacheWriteTokens))
}

// Models gives each stage its model.
type Models map[Stage]Model

// Result is what a model said.
type Result struct {
	// Answer should be JSON that fits the job's schema. The supervisor checks that.
	Answer []byte
	Usage  review.Usage
}

// Kind says what a supervisor should do about an error.
type Kind int

// The kinds of error.
const (
	// Failed ends this job, as any plain error does.
	Failed Kind = iota
	// Transient is retried a few times, after pauses: a server error, a lost connection.
	Transient
	// Invalid is retried with the error's text as the fault: a cut-off answer, or none.
	Invalid
	// Unavailable would end every job, so no more are started: a missing login, a spent quota.
	Unavailable
	// Busy slows every job down, and is retried for as long as a job may take: a rate limit, an overloaded server.
	// So is a Transient error that names a pause.
	Busy
)

// Error is a job's failure.
type Error struct {
	Kind    Kind
	Message string
	// RetryAfter is the pause that the provider asked for, if it did.
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an error of this kind.
func (k Kind) Errorf(format string, args ...any) *Error {
	return &Error{Kind: k, Message: fmt.Sprintf(format, args...)}
}
