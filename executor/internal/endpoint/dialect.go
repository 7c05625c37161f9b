package endpoint

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/internal/provider"
)

// headStart is how long other jobs wait for a model's first request to be taken or refused. A refusal comes quickly.
const headStart = 500 * time.Millisecond

// Dialect is what a request leaves out because the endpoint has refused it. The zero value leaves out nothing.
type Dialect[D any] interface {
	comparable
	// Request is the body for a job.
	Request(job executor.Job) any
	// Without leaves out what a refusal complains of. It returns itself where there is nothing more to leave out.
	Without(refusal provider.Refusal) D
}

// Client calls an endpoint, and remembers what it takes for each model.
type Client[D Dialect[D]] struct {
	Endpoint
	models sync.Map // A model's name to its *learned[D].
}

type learned[D any] struct {
	mu      sync.Mutex
	dialect D
	// known is closed when the first request has been taken, or has failed.
	known chan struct{}
}

// Call puts a job to the endpoint, more plainly each time that it refuses a feature. Each response goes to a new reply.
func (c *Client[D]) Call(ctx context.Context, job executor.Job, newReply func() Reply) error {
	entry, seen := c.models.LoadOrStore(job.Name, &learned[D]{known: make(chan struct{})})
	model, begun := entry.(*learned[D]), func() {}
	if seen {
		select {
		case <-model.known:
		case <-time.After(headStart):
		}
	} else {
		begun = sync.OnceFunc(func() { close(model.known) })
		defer begun()
	}
	for {
		model.mu.Lock()
		dialect := model.dialect
		model.mu.Unlock()
		err := c.post(ctx, dialect.Request(job), newReply(), begun)
		r, ok := errors.AsType[refused](err)
		if !ok || !blamesRequest(r.Refusal) || dialect.Without(r.Refusal) == dialect {
			return c.explain(err)
		}
		model.mu.Lock()
		if model.dialect == dialect {
			model.dialect = dialect.Without(r.Refusal)
		}
		model.mu.Unlock()
	}
}

// blamesRequest allows for servers that answer a request that they cannot parse with a server error.
func blamesRequest(r provider.Refusal) bool {
	switch r.Status {
	case http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusNotFound:
		return r.Explain("").Kind != executor.Invalid
	case http.StatusInternalServerError, http.StatusNotImplemented:
		return r.Says(`response_format|json_schema|grammar`)
	}
	return false
}

// RefusesSchema says whether an endpoint takes no schema, or not this one. Gemini may say no more than "invalid argument".
func RefusesSchema(r provider.Refusal) bool {
	return r.Says(`response.format|output_config|schema|structured.output|json.(object|mode)|grammar|contains an invalid argument|handle the requested parameters`)
}
