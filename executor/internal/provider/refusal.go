package provider

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/executor"
)

// StatusOverloaded is Anthropic's status for a server with too much to do.
const StatusOverloaded = 529

// Refusal is a failed request.
type Refusal struct {
	// Status is 0 where no response came.
	Status int
	// Message is in the provider's words, and is shown.
	Message string
	// Codes are its names for the failure and for the quota that was passed. They are not shown.
	Codes string
	// RetryAfter is the pause that a header asked for.
	RetryAfter time.Duration
}

// Says reports whether the provider's words or codes match a regular expression, in any case.
func (r Refusal) Says(pattern string) bool {
	return regexp.MustCompile("(?i)" + pattern).MatchString(r.Message + "\n" + r.Codes)
}

// Explain says what went wrong and what to do about it. Login says how to sign in.
func (r Refusal) Explain(login string) *executor.Error {
	r.RetryAfter = cmp.Or(max(r.RetryAfter, 0), r.statedPause())
	kind, format := r.sort(strings.ReplaceAll(login, "%", "%%"))
	err := kind.Errorf(format, r.Message)
	err.RetryAfter = r.RetryAfter
	return err
}

func (r Refusal) sort(login string) (kind executor.Kind, format string) {
	// A client or a gateway may lose the status, or put a server error in its place.
	vague := r.Status == 0 || r.Status >= http.StatusInternalServerError
	switch {
	case r.Status == http.StatusUnauthorized || r.Says(`not logged in|sign in again|(invalid|incorrect|valid) api.key|api key not valid|load (aws )?credentials`):
		return executor.Unavailable, "not logged in (%.500s); " + login
	case r.Says(`request too large.*per min`): // No minute will ever have room for it.
		return executor.Failed, "the prompt is over the account's limit for a minute (%.500s); lower --slice-bytes"
	case r.isSpent():
		return executor.Unavailable, "the account's quota is spent (%.500s); run the review again when it is renewed"
	case r.Status == http.StatusTooManyRequests || r.Status == http.StatusPaymentRequired || (vague && r.Says(`rate.?limit|too many requests|quota exceeded for`)):
		return executor.Busy, "hit a rate limit (%.500s)"
	case r.Status == http.StatusForbidden && r.Says(`input was flagged`): // OpenRouter's moderation, of this prompt alone.
		return executor.Failed, "the provider refused the prompt (%.500s)"
	case r.Status == http.StatusForbidden:
		return executor.Unavailable, "access was refused (%.500s); check --model, or " + login
	case r.Status == http.StatusRequestEntityTooLarge || r.Says(`context.(length|size|window|limit)|maximum number of tokens`) || (!vague && r.Says(`too long`)):
		return executor.Failed, "the prompt is too long for the model (%.500s); lower --slice-bytes"
	case r.Status == http.StatusNotFound || r.Status == http.StatusMethodNotAllowed || r.Says(`model.not.(found|exist)|(invalid|not a valid|unknown) model|unexpected endpoint`):
		return executor.Unavailable, "the model or endpoint was not found (%.500s); check --model and --base-url"
	case r.Status == http.StatusServiceUnavailable || r.Status == StatusOverloaded || (vague && r.Says(`overloaded`)):
		return executor.Busy, "the provider is overloaded (%.500s)"
	case r.Status == 0:
		return executor.Transient, "got no answer from the provider (%.500s); check the network and the endpoint"
	case r.Status == http.StatusRequestTimeout || vague:
		return executor.Transient, "the provider failed (%.500s); try again later"
	case r.Says(`json_validate_failed`): // Groq checks an answer after the fact.
		return executor.Invalid, "the answer was not JSON of the shape that was asked for (%.500s)"
	default:
		return executor.Failed, "the provider refused the request (%.500s)"
	}
}

// isSpent tells an account that waiting will not help from a limit that passes. Both come with status 429, and speak of quotas.
func (r Refusal) isSpent() bool {
	switch {
	case r.Says(`error-code#token-limit`): // Alibaba has OpenAI's words for a spent account, and means a minute's tokens.
		return false
	case r.Says(`insufficient_quota|PerDay|quota.*per.day|limit: 0\b`): // Gemini names a pause of seconds even for these.
		return true
	case r.RetryAfter > 0 && r.Status != http.StatusBadRequest, r.Says(`per.?(min|sec)|concurren|not your usage limit|your rate limit`):
		return false
	case r.Says(`exceeded your current quota`): // Gemini says so of any limit.
		return !r.Says(`RESOURCE_EXHAUSTED`)
	}
	return r.Status == http.StatusPaymentRequired || r.Says(`per.(day|month)|(daily|weekly|monthly|usage|spend\w*|key) (limit|cap|quota)|`+
		`(hit|reached) your [\w' ]*limit|out of (extra )?(usage|credits)|credit balance|insufficient.(balance|credit)|billing_error|`+
		`credits are depleted|quota exceeded\.`)
}

// statedPause reads "Please try again in 1m2.5s", "retry after 6 seconds", "wait 6 seconds" and Gemini's "retryDelay": "26s".
func (r Refusal) statedPause() time.Duration {
	match := regexp.MustCompile(`(?i)(?:try again in|retry in|retry after|wait|retryDelay)\W+((?:\d[\d.]*[hm])*\d[\d.]*) ?(ms|milli|[hms])`).
		FindStringSubmatch(r.Message + "\n" + r.Codes)
	if match == nil {
		return 0
	}
	pause, _ := time.ParseDuration(strings.Replace(strings.ToLower(match[1]+match[2]), "milli", "ms", 1)) // What does not parse names no pause.
	return pause
}
