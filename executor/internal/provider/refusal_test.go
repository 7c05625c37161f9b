package provider

import (
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/executor"
)

func TestALimitThatPassesIsToldFromASpentAccount(t *testing.T) {
	for _, test := range []struct {
		status  int
		message string
		kind    executor.Kind
		pause   time.Duration
	}{
		{429, "Quota exceeded for aiplatform.googleapis.com/online_prediction_requests_per_base_model", executor.Busy, 0},
		{429, "Quota exceeded for quota metric 'Requests' and limit 'Requests per minute'", executor.Busy, 0},
		{429, "Quota exceeded for quota metric 'Requests' and limit 'Requests per day'", executor.Unavailable, 0},
		{429, "You exceeded your current quota. Please retry in 3.5s.", executor.Busy, 3500 * time.Millisecond},
		{429, "Rate limit reached on tokens per day (TPD). Please try again in 1m2s.", executor.Busy, 62 * time.Second},
		{429, "Rate limit reached on tokens per min (TPM). Please try again in 174ms.", executor.Busy, 174 * time.Millisecond},
		{429, "Requests have exceeded token rate limit. Please retry after 6 seconds.", executor.Busy, 6 * time.Second},
		{429, "Request too large for gpt on tokens per min (TPM): Limit 30000, Requested 45000.", executor.Failed, 0},
		{429, "Rate limit exceeded: free-models-per-day.", executor.Unavailable, 0},
		{429, "You've hit your limit · resets 3pm (UTC)", executor.Unavailable, 0},
		{0, "You've hit your session limit", executor.Unavailable, 0},
		{429, "API Error: Server is temporarily limiting requests (not your usage limit)", executor.Busy, 0},
		{400, "You've hit your usage limit. Try again in 20 minutes.", executor.Unavailable, 20 * time.Minute},
		{400, "Quota exceeded. Check your plan and billing details.", executor.Unavailable, 0},
		{400, "Your credit balance is too low", executor.Unavailable, 0},
		{0, "API Error: Repeated 529 Overloaded errors", executor.Busy, 0},
		{429, "Rate limit of 50 per 86400s exceeded. Please wait 3600 seconds before retrying.", executor.Busy, time.Hour},
		{429, "You exceeded your current quota. See https://help.aliyun.com/zh/model-studio/error-code#token-limit", executor.Busy, 0},
		{403, `m requires moderation. Your input was flagged for "violence".`, executor.Failed, 0},
		{524, "The origin took too long", executor.Transient, 0},
	} {
		if got := (Refusal{Status: test.status, Message: test.message}).Explain(""); got.Kind != test.kind || got.RetryAfter != test.pause {
			t.Errorf("%s: got %#v", test.message, got)
		}
	}
}
