// Package openai runs jobs on any endpoint that speaks OpenAI's chat completions API,
// such as OpenAI's own, Ollama or llama.cpp.
package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/internal/provider"
)

const (
	maxResponseBytes = 16 << 20
	loginAdvice      = "set OPENAI_API_KEY to a key for this endpoint"
)

// Executor calls one endpoint.
type Executor struct {
	// BaseURL is the address before /chat/completions, such as http://localhost:11434/v1.
	BaseURL string
	// Key is sent as a bearer token. A local server may need none.
	Key string
}

// Identify names the endpoint. It sends nothing.
func (e Executor) Identify(context.Context) (executor.Identity, error) {
	return executor.Identity{Name: "openai", Version: e.url()}, nil
}

func (e Executor) url() string {
	const route = "/chat/completions"
	return strings.TrimSuffix(strings.TrimRight(e.BaseURL, "/"), route) + route
}

// Execute runs one job.
func (e Executor) Execute(ctx context.Context, job executor.Job) (executor.Result, error) {
	body, err := json.Marshal(newRequest(job))
	if err != nil {
		return executor.Result{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url(), bytes.NewReader(body))
	if err != nil {
		return executor.Result{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	if e.Key != "" {
		request.Header.Set("Authorization", "Bearer "+e.Key)
	}
	// The code goes to the address that the user chose and nowhere else.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(io.LimitReader(response.Body, maxResponseBytes))
	}
	if err != nil {
		return executor.Result{}, provider.Refusal(0, err.Error(), loginAdvice)
	}
	var reply completion
	unreadable := json.Unmarshal(body, &reply)
	switch {
	case response.StatusCode != http.StatusOK:
		return executor.Result{}, e.refusal(response, reply.Error.String(), body)
	case unreadable != nil || len(reply.Choices) == 0:
		return executor.Result{}, executor.Transient.Errorf("%s sent no chat completion (%s); check --base-url", e.url(), e.excerpt(string(body)))
	}
	return reply.result(len(job.Prompt))
}

func (e Executor) refusal(response *http.Response, message string, body []byte) error {
	if location := response.Header.Get("Location"); location != "" {
		return executor.Unavailable.Errorf("the endpoint redirects to %s; give that as --base-url if you trust it", e.excerpt(location))
	}
	detail := fmt.Sprintf("HTTP %d: %s", response.StatusCode, e.excerpt(cmp.Or(message, string(body))))
	err := provider.Refusal(response.StatusCode, detail, loginAdvice)
	after := response.Header.Get("Retry-After")
	if seconds, bad := strconv.ParseFloat(after, 64); bad == nil {
		err.RetryAfter = time.Duration(min(seconds, 1e9) * float64(time.Second))
	} else if date, bad := http.ParseTime(after); bad == nil {
		err.RetryAfter = time.Until(date)
	}
	return err
}

// excerpt shortens what a server said. Some repeat the key that they refuse.
func (e Executor) excerpt(text string) string {
	if e.Key != "" {
		text = strings.ReplaceAll(text, e.Key, "[key]")
	}
	return fmt.Sprintf("%.300s", strings.TrimSpace(text))
}
