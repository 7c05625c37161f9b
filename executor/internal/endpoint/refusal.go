package endpoint

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/internal/provider"
)

// refused is a refusal that a plainer request may yet get past.
type refused struct{ provider.Refusal }

func (r refused) Error() string { return r.Message }

// apiError is the union of the providers' error objects.
type apiError struct {
	Message, Type, Code, Status, Param text
	// Details name Gemini's quota and its pause.
	Details text
	// Metadata.Raw is what the provider behind OpenRouter said.
	Metadata struct{ Raw text }
}

// text is a JSON string, or any other value as it is written.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(t)) != nil {
		*t = text(data)
	}
	return nil
}

// errorIn finds the error in a body: {"error": {...}} or {"error": "..."}, which Gemini puts in a list, and OpenRouter in a choice.
// vLLM's may be the body itself.
func errorIn(body []byte) (found apiError, ok bool) {
	type holder struct{ Error text }
	var outer struct {
		holder
		Choices []holder
		Object  text
	}
	if !bytes.Contains(body, []byte(`"error"`)) {
		return found, false
	}
	_ = json.Unmarshal(bytes.Trim(body, "[] \r\n"), &outer) // What is no JSON holds none.
	if outer.Object == "error" {
		outer.Error = cmp.Or(outer.Error, text(body))
	}
	for _, h := range append(outer.Choices, outer.holder) {
		if h.Error != "" && h.Error != "false" && h.Error != "{}" {
			_ = json.Unmarshal([]byte(h.Error), &found) // It may be plain words.
			found.Message = cmp.Or(found.Message, h.Error)
			return found, true
		}
	}
	return found, false
}

func (a apiError) refusal(status int) provider.Refusal {
	message := string(a.Message)
	if raw := a.Metadata.Raw; raw != "" {
		inner, _ := errorIn([]byte(raw))
		message += ": " + string(cmp.Or(inner.Message, raw))
	}
	return provider.Refusal{
		Status: status,
		// A validator may go on to repeat the prompt, whose words say nothing of the failure.
		Message: fmt.Sprintf("HTTP %d: %.2000s", status, plaintext.OneLine(message)),
		Codes:   fmt.Sprintf("%s %s %s %s %.8000s %.8000s", a.Type, a.Code, a.Status, a.Param, a.Details, a.Metadata.Raw),
	}
}

// failureIn is the error in an event or a body that came with status 200, if there is one.
func failureIn(event []byte) error {
	found, ok := errorIn(event)
	if !ok {
		return nil
	}
	status, _ := strconv.Atoi(string(found.Code))
	if status < http.StatusBadRequest || status > 599 {
		status = cmp.Or(map[text]int{
			"invalid_request_error": http.StatusBadRequest, "authentication_error": http.StatusUnauthorized,
			"rate_limit_error": http.StatusTooManyRequests, "overloaded_error": provider.StatusOverloaded,
		}[found.Type], http.StatusInternalServerError)
	}
	return refused{found.refusal(status)}
}

func refusalOf(response *http.Response) error {
	if location := response.Header.Get("Location"); location != "" {
		return executor.Unavailable.Errorf("the endpoint redirects to %.300s; give that as --base-url if you trust it", location)
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusalBytes)) // The status is the main thing.
	found, ok := errorIn(body)
	if !ok {
		_ = json.Unmarshal(body, &found) // Mistral's and Bedrock's stand bare, and a proxy's is a page.
		found.Message = cmp.Or(found.Message, text(body), text(http.StatusText(response.StatusCode)))
	}
	refusal := found.refusal(response.StatusCode)
	after := response.Header.Get("Retry-After")
	if pause, err := time.ParseDuration(response.Header.Get("Retry-After-Ms") + "ms"); err == nil {
		refusal.RetryAfter = pause
	} else if pause, err := time.ParseDuration(after + "s"); err == nil {
		refusal.RetryAfter = pause
	} else if date, err := http.ParseTime(after); err == nil {
		refusal.RetryAfter = time.Until(date)
	}
	return refused{refusal}
}
