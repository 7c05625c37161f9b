// Package endpoint is the HTTP that the openai and anthropic executors share.
package endpoint

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/internal/provider"
)

const (
	// maxResponseBytes allows for a stream, which wraps each token in some hundred bytes.
	maxResponseBytes = 128 << 20
	maxRefusalBytes  = 1 << 20
)

// Endpoint is an address that answers a prompt.
type Endpoint struct {
	URL    string
	Header http.Header
	// Key is the credential in Header. Some servers repeat the one that they refuse.
	Key string
	// Login says how to sign in.
	Login string
}

// Reply gathers an answer from the events of a stream, or from one whole body where the server did not stream.
type Reply interface {
	// Read takes one JSON value.
	Read(event []byte) error
	// Whole says that the answer has come to its end.
	Whole() bool
}

// post sends a request and feeds the response to reply. It calls begun when the first of an answer has come.
func (e Endpoint) post(ctx context.Context, body any, reply Reply, begun func()) error {
	text, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL, bytes.NewReader(text))
	if err != nil {
		return err
	}
	request.Header = e.Header.Clone()
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "qa-orch")
	// The code goes to the address that the user chose and nowhere else.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return refused{provider.Refusal{Message: err.Error()}}
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return refusalOf(response)
	}
	return e.receive(io.LimitReader(response.Body, maxResponseBytes), reply, begun)
}

func (e Endpoint) receive(body io.Reader, reply Reply, begun func()) error {
	read := func(event []byte) error {
		if err := failureIn(event); err != nil {
			return err
		}
		begun()
		return reply.Read(event)
	}
	var err error
	if reader := bufio.NewReader(body); isStream(reader) {
		err = readEvents(reader, read)
	} else if body, broken := io.ReadAll(reader); broken != nil || len(body) == 0 {
		err = broken
	} else if err = read(body); !reply.Whole() && !errors.As(err, new(refused)) {
		kind := executor.Unavailable
		if body[0] == '{' { // A gateway may send an empty or a broken one now and then.
			kind = executor.Transient
		}
		return kind.Errorf("%s sent no model's answer (%.200s); check --base-url and --executor", e.URL, e.hideKey(string(body)))
	}
	switch {
	case errors.As(err, new(refused)):
		return err
	case errors.Is(err, errDone) || reply.Whole():
		return nil
	}
	return refused{provider.Refusal{Message: "the answer broke off: " + cmp.Or(err, io.ErrUnexpectedEOF).Error()}}
}

// explain turns what post returned into a job's failure.
func (e Endpoint) explain(err error) error {
	failure, _ := errors.AsType[*executor.Error](err)
	if r, ok := errors.AsType[refused](err); ok {
		r.Message = e.hideKey(r.Message) // Before it is cut short.
		failure = r.Explain(e.Login)
	}
	if failure == nil {
		return err
	}
	failure.Message = e.hideKey(failure.Message)
	return failure
}

func (e Endpoint) hideKey(text string) string {
	const shortestKey = 8 // Local servers are given words such as "ollama".
	if len(e.Key) < shortestKey {
		return text
	}
	return strings.ReplaceAll(text, e.Key, "[key]")
}
