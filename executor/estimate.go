package executor

import (
	"context"
	"runtime"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/parallel"
)

// bytesPerToken is typical of real prompts. docs/reference/endpoints.md has the measurement.
const bytesPerToken = 3.5

// Estimate is the least that a review asks of a model, if nothing is reused. Look-ups,
// candidates and retries add jobs.
type Estimate struct {
	Compared    string     `json:"compared"`
	Groups      [][]string `json:"execution_groups"`
	Hunks       int        `json:"reviewable_hunks"`
	Slices      int        `json:"slices"`
	Jobs        int        `json:"jobs"`
	PromptBytes int64      `json:"prompt_bytes"`
	// InputTokens is a guess from the bytes, and InputCost their price in dollars where every job's model has one.
	InputTokens int64    `json:"estimated_input_tokens"`
	InputCost   *float64 `json:"estimated_input_cost,omitempty"`
	// MaxPromptBytes is the supervisor's cap.
	MaxPromptBytes int64    `json:"max_prompt_bytes"`
	Prompts        []Prompt `json:"prompts"`
	// NothingToReview says why there are no jobs, if there are none.
	NothingToReview string `json:"nothing_to_review,omitempty"`
}

// Prompt is the size of one job.
type Prompt struct {
	Stage   Stage  `json:"stage"`
	Profile string `json:"profile"`
	Slice   int    `json:"slice"`
	Bytes   int    `json:"prompt_bytes"`
}

// Check refuses a review that cannot stay under its cap.
func (e Estimate) Check() error {
	if e.PromptBytes <= e.MaxPromptBytes {
		return nil
	}
	const headroom = 3 // For look-ups, the verifier and retries.
	return fault.Errorf("this review needs at least %d prompt bytes, and the limit is %d; "+
		"allow it with --max-prompt-bytes %d, or narrow it with --paths or --profile",
		e.PromptBytes, e.MaxPromptBytes, e.PromptBytes*headroom)
}

func (p *plan) estimate(ctx context.Context) (Estimate, error) {
	var tasks []task
	for _, group := range p.groups {
		for _, t := range p.reviewTasks(group, p.slices) {
			tasks = append(tasks, inquire(p, t))
		}
	}
	for _, t := range p.verifyTasks(nil, nil) {
		tasks = append(tasks, inquire(p, t))
	}
	e := Estimate{
		Compared: p.material.Handle.Compared, Groups: p.material.Terms.Groups(p.route), Hunks: p.material.Terms.Hunks,
		Slices: len(p.slices), Jobs: len(tasks), MaxPromptBytes: p.MaxPromptBytes, Prompts: make([]Prompt, len(tasks)),
		NothingToReview: p.material.NothingToReview(),
	}
	err := parallel.Each(runtime.GOMAXPROCS(0), tasks, func(i int, t task) error {
		job, err := t.job(ctx)
		e.Prompts[i] = Prompt{job.Stage, job.Profile, t.label().slice, len(job.Prompt)}
		return err
	})
	if len(tasks) > 0 {
		e.InputCost = new(0.0)
	}
	for _, prompt := range e.Prompts {
		tokens := int64(float64(prompt.Bytes) / bytesPerToken)
		e.PromptBytes, e.InputTokens = e.PromptBytes+int64(prompt.Bytes), e.InputTokens+tokens
		if price := p.Models[prompt.Stage].Price; price == nil {
			e.InputCost = nil
		} else if e.InputCost != nil {
			*e.InputCost += price.Of(tokens, 0, 0, 0)
		}
	}
	return e, err
}
