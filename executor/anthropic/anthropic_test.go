package anthropic

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/modeltest"
)

var job = executor.Job{Prompt: "Review this.", OutputSchema: []byte("{}"), Model: executor.Model{Name: "m", Reasoning: "high"}}

func open(t *testing.T, script modeltest.Script) (*Executor, *modeltest.Server) {
	server := modeltest.NewServer(t, script)
	e, err := New(Options{Env: []string{"ANTHROPIC_BASE_URL=" + server.URL + "/v1/", "ANTHROPIC_API_KEY=" + modeltest.Key}})
	if err != nil {
		t.Fatal(err)
	}
	return e, server
}

func TestTheRequest(t *testing.T) {
	e, server := open(t, modeltest.Always(modeltest.Reply{Text: "{}"}))
	if _, err := e.Execute(t.Context(), job); err != nil {
		t.Fatal(err)
	}
	const want = `{"model":"m","max_tokens":64000,"stream":true,` +
		`"messages":[{"role":"user","content":[{"type":"text","text":"Review this.","cache_control":{"type":"ephemeral"}}]}],` +
		`"thinking":{"type":"adaptive"},"output_config":{"effort":"high","format":{"type":"json_schema","schema":{}}}}`
	if got := server.Requests()[0]; string(got.Body) != want || got.Header.Get("X-Api-Key") != modeltest.Key || got.Header.Get("Anthropic-Version") == "" {
		t.Errorf("got %s with %v", got.Body, got.Header)
	}
	if _, err := New(Options{Env: []string{}}); err == nil || !strings.Contains(err.Error(), "set ANTHROPIC_API_KEY") {
		t.Errorf("with no key: %v", err)
	}
}

func TestCacheMarks(t *testing.T) {
	for want, prefixes := range map[string][]int{
		"abcde é\n*":      {0, 7, 8, 9, 99},
		"a*bcde é\n*":     {1, 1},
		"a*b|c|d*e* é\n*": {5, 1, 2, 3, 4, 6},
	} {
		var got []string
		for _, b := range blocks("abcde é\n", prefixes, true) {
			got = append(got, b.Text, map[string]string{"": "|", "ephemeral": "*"}[b.Cache.Type])
		}
		if strings.Join(got, "") != want {
			t.Errorf("%v gives %q, want %q", prefixes, got, want)
		}
	}
}

func TestAnOlderModelGetsAPlainerRequest(t *testing.T) {
	e, server := open(t, func(request modeltest.Request) modeltest.Reply {
		for sent, complaint := range map[string]string{
			"64000":       "max_tokens: 64000 > 32000, which is the maximum allowed number of output tokens",
			"adaptive":    "adaptive thinking is not supported on this model",
			"json_schema": "output_config.format: Extra inputs are not permitted",
		} {
			if strings.Contains(string(request.Body), sent) {
				return modeltest.Reply{Status: http.StatusBadRequest, Text: complaint}
			}
		}
		return modeltest.Reply{Text: "{}"}
	})
	for range 2 {
		if _, err := e.Execute(t.Context(), job); err != nil {
			t.Fatal(err)
		}
	}
	if got := len(server.Requests()); got != 5 {
		t.Errorf("there were %d requests", got)
	}
}

func TestStreams(t *testing.T) {
	const start = `event: message_start
data: {"type":"message_start","message":{"content":[],"usage":{"input_tokens":3,"cache_creation_input_tokens":10,"cache_read_input_tokens":40,"output_tokens":1}}}

data: {"type":"ping"}

data: {"type":"content_block_delta","delta":{"type":"thinking_delta","thinking":"Hm."}}

data: {"type":"content_block_delta","delta":{"type":"text_delta","text":"{}"}}

`
	for _, body := range []string{
		start + `data: {"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"input_tokens":null,"output_tokens":20}}`,
		`{"content":[{"type":"text","text":"{}"}],"stop_reason":"end_turn","usage":{"input_tokens":13,"cache_read_input_tokens":40,"output_tokens":20}}`,
	} {
		e, _ := open(t, modeltest.Always(modeltest.Reply{Body: body}))
		if got, err := e.Execute(t.Context(), job); err != nil || string(got.Answer) != "{}" || *got.Usage.InputTokens != 53 || *got.Usage.OutputTokens != 20 {
			t.Errorf("%s: got %+v, %v", body, got, err)
		}
	}
	for end, want := range map[string]executor.Kind{
		`data: {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`: executor.Busy,
		`data: {"type":"message_delta","delta":{"stop_reason":"refusal"}}`:                  executor.Failed,
		`data: {"type":"content_block_del`:                                                  executor.Transient,
	} {
		e, _ := open(t, modeltest.Always(modeltest.Reply{Body: start + end}))
		_, err := e.Execute(t.Context(), job)
		if failure, ok := errors.AsType[*executor.Error](err); !ok || failure.Kind != want {
			t.Errorf("%s: got %#v", end, err)
		}
	}
}
