package openai

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/modeltest"
)

var job = executor.Job{Prompt: strings.Repeat("code ", 19_000), OutputSchema: []byte("{}")}

func open(t *testing.T, baseURL string, env ...string) *Executor {
	e, err := New(Options{BaseURL: baseURL, Env: append([]string{"OPENAI_API_KEY=" + modeltest.Key}, env...)})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func answerTo(t *testing.T, reply modeltest.Reply) (executor.Result, *executor.Error) {
	result, err := open(t, modeltest.NewServer(t, modeltest.Always(reply)).URL+"/v1/").Execute(t.Context(), job)
	failure, _ := errors.AsType[*executor.Error](err)
	return result, failure
}

func events(data ...string) string {
	return "data: " + strings.Join(data, "\r\n\r\ndata:") + "\r\n\r\n"
}

func TestAnswersAsEndpointsSendThem(t *testing.T) {
	const stop = `{"choices":[{"delta":{},"finish_reason":"stop"}]}`
	for name, body := range map[string]string{
		"no stream":        "\n \n" + `{"error":null,"choices":[{"message":{"content":"{}"}}]}`,
		"Mistral's parts":  `{"choices":[{"message":{"content":[{"type":"thinking","text":"Hm."},{"type":"text","text":"{"},{"type":"text","text":"}"}]}}]}`,
		"an object":        `{"choices":[{"message":{"content":{}}}]}`,
		"only reasoning":   `{"choices":[{"message":{"content":null,"reasoning_content":"{}"}}]}`,
		"Ollama":           `{"choices":[{"message":{"content":"{}","reasoning":"Hm."}}],"system_fingerprint":"fp_ollama","usage":{"prompt_tokens":25000}}`,
		"Azure's filters":  events(`{"choices":[],"prompt_filter_results":[]}`, `{"choices":[{"delta":{"content":"{}"}}]}`, stop, `{"choices":[{}]}`, "[DONE]"),
		"OpenRouter":       ": OPENROUTER PROCESSING\n\n" + events(`{"choices":[{"delta":{"reasoning":"{"}}]}`, `{"choices":[{"delta":{"reasoning":"}"}}]}`, stop),
		"no finish_reason": events(`{"choices":[{"delta":{"content":"{"}}]}`, `{"choices":[{"delta":{"content":"}"}}]}`, "[DONE]"),
	} {
		if result, err := answerTo(t, modeltest.Reply{Body: body}); err != nil || strings.TrimPrefix(string(result.Answer), "<think>") != "{}" {
			t.Errorf("%s: got %s, %v", name, result.Answer, err)
		}
	}
}

func TestFailuresAsEndpointsSendThem(t *testing.T) {
	gemini := func(quota string) string {
		return `[{"error":{"code":429,"message":"You exceeded your current quota. Quota exceeded for metric: requests, limit: 10","status":"RESOURCE_EXHAUSTED",
			"details":[{"violations":[{"quotaId":"GenerateRequests` + quota + `-FreeTier"}]},{"retryDelay":"26s"}]}}]`
	}
	const begun = `{"choices":[{"delta":{"content":"{}"}}]}`
	for _, test := range []struct {
		status int
		body   string
		kind   executor.Kind
		pause  time.Duration
		want   string
	}{
		{429, gemini("PerMinutePerProject"), executor.Busy, 26 * time.Second, "rate limit"},
		{429, gemini("PerDayPerProject"), executor.Unavailable, 26 * time.Second, "quota is spent"},
		{429, `{"error":{"message":"You exceeded your current quota","type":"insufficient_quota"}}`, executor.Unavailable, 0, "quota is spent"},
		{400, `[{"error":{"code":400,"message":"API key not valid. Please pass a valid API key."}}]`, executor.Unavailable, 0, "OPENAI_API_KEY"},
		{401, `{"error":"bad: ` + modeltest.Key + `"}`, executor.Unavailable, 0, "bad: [key]"},
		{400, `{"error":{"message":"Failed to validate JSON against the schema.","code":"json_validate_failed"}}`, executor.Invalid, 0, "shape"},
		{502, `<html>Bad Gateway</html>`, executor.Transient, 0, "Bad Gateway"},
		{200, `{"error":{"message":"Provider returned error","code":429,"metadata":{"raw":"m is temporarily rate-limited upstream"}}}`, executor.Busy, 0, "upstream"},
		{200, `{"error":{"message":"Insufficient credits","code":402}}`, executor.Unavailable, 0, "quota is spent"},
		{400, `{"error":{"message":"Provider returned error","metadata":{"raw":"{\"error\":{\"message\":\"prompt is too long\"}}"}}}`, executor.Failed, 0, "--slice-bytes"},
		{200, `{"choices":[{"message":{"content":"{}"},"finish_reason":"error","error":{"code":502,"message":"Upstream died"}}]}`, executor.Transient, 0, "Upstream died"},
		{200, events(begun, `{"error":{"code":"server_error","message":"Gone"},"choices":[{"finish_reason":"error"}]}`), executor.Transient, 0, "Gone"},
		{200, events(begun, `{"choices":[{"finish_reason":"error"}]}`, "[DONE]"), executor.Transient, 0, "during the answer"},
		{200, events(begun), executor.Transient, 0, "broke off"},
		{200, `{"choices":[{"message":{"reasoning":"{}"},"finish_reason":"length"}]}`, executor.Invalid, 0, "cut off"},
		{200, `{"choices":[{"message":{"refusal":"No."}}]}`, executor.Failed, 0, "refused to answer (No.)"},
		{200, events(begun, `{"system_fingerprint":"fp_ollama","usage":{"prompt_tokens":4096}}`, "[DONE]"), executor.Unavailable, 0, "OLLAMA_CONTEXT_LENGTH"},
		{200, events(begun, `{"system_fingerprint":"fp_ollama","usage":{"prompt_tokens":16386}}`, "[DONE]"), executor.Unavailable, 0, "OLLAMA_CONTEXT_LENGTH"},
		{200, events(`{"object":"error","message":"The maximum context length is 4096","code":400}`, "[DONE]"), executor.Failed, 0, "too long"},
		{200, `error: {"code":400,"message":"the request exceeds the available context size"}` + "\n\n" + events("[DONE]"), executor.Failed, 0, "too long"},
		{200, events(begun, `{"choices":[{"finish_reason":"RECITATION"}]}`), executor.Failed, 0, "refused to answer (RECITATION)"},
		{200, events(begun, `{"choices":[{"finish_reason":"MAX_TOKENS"}]}`), executor.Invalid, 0, "cut off"},
		{200, events("[DONE]"), executor.Transient, 0, "empty answer"},
		{200, `{"error":"Unexpected endpoint or method. (POST /chat/completions)"}`, executor.Unavailable, 0, "--base-url"},
		{200, `<html>Sign in</html>`, executor.Unavailable, 0, "check --base-url"},
	} {
		_, err := answerTo(t, modeltest.Reply{Status: test.status, Body: test.body})
		if err == nil || err.Kind != test.kind || err.RetryAfter != test.pause || !strings.Contains(err.Message, test.want) {
			t.Errorf("%s: got %#v", test.body, err)
		}
	}
}

func TestReasoningIsMarkedAndCacheWritesAreCounted(t *testing.T) {
	result, err := answerTo(t, modeltest.Reply{Body: `{"choices":[{"message":{"reasoning":"{} or not"}}],
		"usage":{"prompt_tokens":9,"prompt_tokens_details":{"cache_write_tokens":7}}}`})
	if err != nil || string(result.Answer) != "<think>{} or not" || result.Usage.CacheWriteTokens != 7 {
		t.Errorf("got %s, %+v, %v", result.Answer, result.Usage, err)
	}
}

func TestRetryAfterIsPassedOn(t *testing.T) {
	date := time.Now().Add(90 * time.Second).UTC().Format(http.TimeFormat)
	for _, header := range []http.Header{{"Retry-After": {"90"}}, {"Retry-After": {date}}, {"Retry-After-Ms": {"90000"}}} {
		if _, err := answerTo(t, modeltest.Reply{Status: http.StatusTooManyRequests, Header: header}); err == nil || err.RetryAfter.Round(time.Minute*3/2) != 90*time.Second {
			t.Errorf("%s: got %#v", header, err)
		}
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	elsewhere := modeltest.NewServer(t, modeltest.Always(modeltest.Reply{Text: "{}"}))
	location := http.Header{"Location": {elsewhere.URL + "/v1/chat/completions"}}
	_, err := answerTo(t, modeltest.Reply{Status: http.StatusTemporaryRedirect, Header: location})
	if err == nil || !strings.Contains(err.Message, "redirects") || len(elsewhere.Requests()) > 0 {
		t.Errorf("got %v", err)
	}
}

func TestWhatAnEndpointRefusesIsAskedOfItOnce(t *testing.T) {
	for _, test := range []struct {
		refuses, says, keeps string
		refusals             int
	}{
		{`"json_schema"`, "This response_format type is unavailable now", `"json_object"`, 1},
		{`"json_schema"`, "Request contains an invalid argument.", `"json_object"`, 1},
		{`"response_format"`, "Unknown parameter: response_format", `"stream"`, 2},
		{`"stream_options"`, "Extra inputs are not permitted: stream_options", `"stream":true`, 1},
		{`"stream"`, "Your organization must be verified to stream this model.", `"json_schema"`, 1},
	} {
		server := modeltest.NewServer(t, func(request modeltest.Request) modeltest.Reply {
			if strings.Contains(string(request.Body), test.refuses) {
				return modeltest.Reply{Status: http.StatusBadRequest, Text: test.says}
			}
			return modeltest.Reply{Text: "{}"}
		})
		e := open(t, server.URL+"/v1")
		_, err := e.Execute(t.Context(), job)
		var jobs sync.WaitGroup
		for range 3 {
			jobs.Go(func() { _, _ = e.Execute(t.Context(), job) })
		}
		jobs.Wait()
		if requests := server.Requests(); err != nil || len(requests) != 4+test.refusals || !strings.Contains(string(requests[4].Body), test.keeps) {
			t.Errorf("%s: %d requests, and %v", test.says, len(requests), err)
		}
	}
}

func TestAddresses(t *testing.T) {
	const azure, deployed = "https://r.openai.azure.com", "/openai/deployments/d"
	for given, want := range map[string]string{
		"http://localhost:11434/v1/chat/completions/":              "http://localhost:11434/v1%s",
		"https://api.deepseek.com":                                 "https://api.deepseek.com%s",
		"https://generativelanguage.googleapis.com/v1beta/openai/": "https://generativelanguage.googleapis.com/v1beta/openai%s",
		azure + "/":                    azure + "/openai/v1%s",
		azure + "/openai/v1/":          azure + "/openai/v1%s",
		azure + "/openai/v1/responses": azure + "/openai/v1%s",
		azure + "/openai/responses?api-version=2025-04-01-preview": azure + "/openai/v1%s",
		azure + deployed: azure + deployed + "%s?api-version=" + azureVersion,
		azure + deployed + chatRoute + "?api-version=2025-01-01-preview":   azure + deployed + "%s?api-version=2025-01-01-preview",
		"https://r.services.ai.azure.com/api/projects/p":                   "https://r.services.ai.azure.com/openai/v1%s",
		"https://r.services.ai.azure.com/models?api-version=2024-05-01-pr": "https://r.services.ai.azure.com/models%s?api-version=2024-05-01-pr",
	} {
		if base, _ := url.Parse(given); route(*base) != fmt.Sprintf(want, chatRoute) {
			t.Errorf("%s gives %s", given, route(*base))
		}
	}
}

func TestAzuresKeyGoesOnlyToAzure(t *testing.T) {
	server := modeltest.NewServer(t, modeltest.Always(modeltest.Reply{Text: "{}"}))
	for _, path := range []string{"/openai/deployments/d/chat/completions?api-version=2025-01-01-preview", "/v1"} {
		if _, err := open(t, server.URL+path, "AZURE_OPENAI_API_KEY=made-up-for-azure").Execute(t.Context(), job); err != nil {
			t.Fatal(err)
		}
	}
	azure, other := server.Requests()[0], server.Requests()[1]
	if azure.Header.Get("Api-Key") != "made-up-for-azure" || azure.Model != "d" || azure.URL.RawQuery == "" || strings.Contains(fmt.Sprint(other.Header), "azure") {
		t.Errorf("the headers are %v and %v", azure.Header, other.Header)
	}
}
