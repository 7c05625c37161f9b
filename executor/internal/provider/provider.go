// Package provider reads what model providers say in the same way for every executor.
package provider

import (
	"net/http"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/executor"
)

// Refusal explains a failed request. The status is 0 where no response came.
// The provider's own words are in detail, and login says how to sign in.
func Refusal(status int, detail, login string) *executor.Error {
	says := func(phrases ...string) bool {
		for _, phrase := range phrases {
			if strings.Contains(strings.ToLower(detail), phrase) {
				return true
			}
		}
		return false
	}
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden || says("not logged in", "sign in again"):
		return executor.Unavailable.Errorf("not logged in (%s); %s", detail, login)
	case status == http.StatusPaymentRequired || says("usage limit", "insufficient_quota", "quota exceeded", "credit balance"):
		return executor.Unavailable.Errorf("the account's quota is spent (%s); run the review again when it is renewed", detail)
	case status == http.StatusTooManyRequests:
		return executor.Transient.Errorf("hit a rate limit (%s); wait, or lower --jobs", detail)
	case status == http.StatusRequestEntityTooLarge || says("context length", "context_length", "context size", "context window", "too long"):
		return executor.Failed.Errorf("the prompt is too long for the model (%s); lower --slice-bytes", detail)
	case status == http.StatusNotFound:
		return executor.Unavailable.Errorf("the model or endpoint was not found (%s); check --model and --base-url", detail)
	case status == http.StatusRequestTimeout || status >= http.StatusInternalServerError:
		return executor.Transient.Errorf("the provider failed (%s); try again later", detail)
	case status == 0:
		return executor.Transient.Errorf("got no answer from the provider (%s); check the network and the endpoint", detail)
	default:
		return executor.Failed.Errorf("the provider refused the request (%s)", detail)
	}
}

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
