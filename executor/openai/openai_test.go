package openai_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/executor/openai"
)

func execute(t *testing.T, baseURL string) (executor.Result, *executor.Error) {
	job := executor.Job{Prompt: strings.Repeat("code ", 20_000), OutputSchema: []byte("{}")}
	result, err := openai.Executor{BaseURL: baseURL, Key: modeltest.Key}.Execute(t.Context(), job)
	failure, _ := errors.AsType[*executor.Error](err)
	return result, failure
}

func TestRetryAfterIsPassedOn(t *testing.T) {
	for _, after := range []string{"90", time.Now().Add(90 * time.Second).UTC().Format(http.TimeFormat)} {
		server := modeltest.NewServer(t, modeltest.Always(modeltest.Reply{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {after}}}))
		if _, err := execute(t, server.URL+"/v1/"); err == nil || err.RetryAfter < time.Minute || err.RetryAfter > 90*time.Second {
			t.Errorf("%s: got %#v", after, err)
		}
	}
}

func TestARepeatedKeyIsHidden(t *testing.T) {
	server := modeltest.NewServer(t, func(request modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Status: http.StatusUnauthorized, Text: "bad: " + request.Header.Get("Authorization")}
	})
	if _, err := execute(t, server.URL+"/v1"); err == nil || !strings.Contains(err.Message, "bad: Bearer [key]") {
		t.Errorf("got %v", err)
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	elsewhere := modeltest.NewServer(t, modeltest.Always(modeltest.Reply{Text: "{}"}))
	location := http.Header{"Location": {elsewhere.URL + "/v1/chat/completions"}}
	server := modeltest.NewServer(t, modeltest.Always(modeltest.Reply{Status: http.StatusTemporaryRedirect, Header: location}))
	if _, err := execute(t, server.URL+"/v1"); err == nil || !strings.Contains(err.Message, "redirects") || len(elsewhere.Requests()) > 0 {
		t.Errorf("got %v", err)
	}
}

func TestWhatLocalServersSend(t *testing.T) {
	const choices = `"choices":[{"message":{"content":"<think>Hm.</think>{}"}}]`
	const parts = `[{"type":"thinking","text":"Hm."},{"type":"text","text":"{"},{"type":"text","text":"}"}]`
	for body, want := range map[string]string{
		`{"choices":[{"message":{"content":` + parts + `}}]}`:                                "{}",
		`{` + choices + `,"system_fingerprint":"fp_ollama","usage":{"prompt_tokens":25000}}`: "{}",
		`{` + choices + `,"system_fingerprint":"fp_ollama","usage":{"prompt_tokens":4096}}`:  "raise OLLAMA_CONTEXT_LENGTH",
		`{"choices":[{"message":{"refusal":"No."}}]}`:                                        "refused to answer (No.)",
		`<html>Sign in</html>`: "check --base-url",
	} {
		server := modeltest.NewServer(t, nil)
		server.Mux.HandleFunc("POST /local/chat/completions", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
		result, err := execute(t, server.URL+"/local")
		if (err == nil && string(result.Answer) != want) || (err != nil && !strings.Contains(err.Message, want)) {
			t.Errorf("%s: got %s, %v", body, result.Answer, err)
		}
	}
}
