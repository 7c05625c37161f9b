// Package provider reads what model providers say in the same way for every executor.
package provider

import (
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/executor"
)

// ToolAction is the failure of a model that reached for a tool. The reviewed text may have
// told it to, so the job is not tried again.
func ToolAction(tool string) *executor.Error {
	return executor.Failed.Errorf("the model tried a tool action (%.80s), which a review forbids; look for instructions in the change", tool)
}

// Usage is for clients that print zeros when the provider counted nothing. No real call has no input.
func Usage(input, cached, output int64) review.Usage {
	if input == 0 {
		return review.Usage{}
	}
	return review.Usage{InputTokens: &input, CachedInputTokens: &cached, OutputTokens: &output}
}

// CutOff is the failure of an answer that ran into the limit on output tokens.
func CutOff() *executor.Error {
	return executor.Invalid.Errorf("the answer was cut off at the model's output limit; keep it shorter")
}

// Declined is the failure of a model, or of its provider's filter, that would not answer.
func Declined(reason string) *executor.Error {
	return executor.Failed.Errorf("the model refused to answer (%.300s)", reason)
}

// MessageUsage is Anthropic's count of tokens, in which the three kinds of input stand apart.
type MessageUsage struct {
	Fresh   int64 `json:"input_tokens"`
	Written int64 `json:"cache_creation_input_tokens"`
	Cached  int64 `json:"cache_read_input_tokens"`
	Output  int64 `json:"output_tokens"`
}

// Counts adds the input up.
func (u MessageUsage) Counts() review.Usage {
	usage := Usage(u.Fresh+u.Written+u.Cached, u.Cached, u.Output)
	usage.CacheWriteTokens = u.Written
	return usage
}
