// Package modeltest stands in for model providers in tests. It serves scripted answers on loopback.
package modeltest

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"testing"
)

// Key is a made-up API key for a Server, which takes any.
const Key = "made-up-key-for-loopback"

// Every scripted answer reports these counts. The input includes what was cached.
const (
	InputTokens  = 100
	CachedTokens = 40
	OutputTokens = 20
)

// Request is one call to the model, in the same form for every API.
type Request struct {
	URL    *url.URL
	Header http.Header
	Stream bool
	// Body is all that the client sent.
	Body  []byte
	Model string
	// Prompt is the text of the user's turns.
	Prompt string
	// ToolResults are the outputs of the conversation's tool calls so far, oldest first.
	ToolResults []string
	// Schema is the JSON Schema that the answer has to fit, if there is one.
	Schema json.RawMessage

	// viaTool says that the answer is to go through Claude Code's output tool.
	viaTool bool
}

// Reply is what the model does next. Set one of Text, Tool, Status, Body and Hang.
type Reply struct {
	// Text is the answer. Where Claude Code asked for a schema, JSON goes through its output tool.
	Text string
	Tool *ToolCall
	// Status refuses the request, with Text as the message.
	Status int
	// Body is sent as it is, with Status or else 200, to play one provider's ways.
	Body string
	// Hang answers nothing until the client goes away.
	Hang bool

	Header http.Header
	// CutOff says that the answer ran into the limit on output tokens.
	CutOff bool
	// NoUsage leaves the token counts out.
	NoUsage bool
}

// ToolCall asks the client to run a tool.
type ToolCall struct {
	// Server names an MCP server as the client knows it. It is empty for a client's own tool.
	Server string
	Name   string
	// Arguments is a JSON object, or for Codex's "exec" tool, JavaScript.
	Arguments string
}

// Script plays the model. It is called concurrently.
type Script func(Request) Reply

// Always is a script with one reply.
func Always(reply Reply) Script { return func(Request) Reply { return reply } }

// Server speaks the Responses, Messages and chat completions APIs, under URL + "/v1".
type Server struct {
	URL string
	// Mux takes further routes, such as a login's.
	Mux *http.ServeMux

	script   Script
	mu       sync.Mutex
	requests []Request
}

// NewServer starts a server that ends with the test.
func NewServer(t testing.TB, script Script) *Server {
	s := &Server{script: script, Mux: http.NewServeMux()}
	s.Mux.Handle("POST /v1/responses", s.handler(writeResponse))
	s.Mux.Handle("POST /v1/messages", s.handler(writeMessage))
	s.Mux.Handle("POST /v1/chat/completions", s.handler(writeCompletion))
	s.Mux.Handle("POST /openai/", s.handler(writeCompletion)) // Azure's routes.
	server := httptest.NewServer(s.Mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Requests returns the calls so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) handler(write func(http.ResponseWriter, Request, Reply)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		request := Request{URL: r.URL, Header: r.Header, Body: body}
		if err != nil || request.parse() != nil {
			http.Error(w, "unreadable request", http.StatusBadRequest)
			return
		}
		s.mu.Lock()
		s.requests = append(s.requests, request)
		s.mu.Unlock()

		reply := s.script(request)
		maps.Copy(w.Header(), reply.Header)
		switch {
		case reply.Hang:
			<-r.Context().Done()
		case reply.Body != "":
			writeJSON(w, cmp.Or(reply.Status, http.StatusOK), "%s", reply.Body)
		case reply.Status != 0:
			writeJSON(w, reply.Status, `{"type":"error","error":{"type":"scripted","message":%s}}`, quote(reply.Text))
		default:
			write(w, request, reply)
		}
	}
}
