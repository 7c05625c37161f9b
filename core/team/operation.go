// Package team is what a team shares through `qa-orch serve`: test history, finished reviews and checkpoints.
//
// Each operation is declared once, in operations.go. A [Service] runs it for a caller, and a [Client] sends it to a server.
// The HTTP API and its OpenAPI description are derived from the same list. See docs/reference/server.md.
package team

import (
	"context"
	"slices"

	"github.com/qa-orch/qa-orch/core/testhistory"
)

// APIPath and an operation's name make its URL's path.
const APIPath = "/api/v1/"

// Problem is the body of every refusal.
type Problem struct {
	Error string `json:"error"`
}

// Request is a pointer to any operation's request.
type Request interface{ Where() *testhistory.Scope }

// Transport runs operations, here or on a server. The reply is a pointer to the operation's.
type Transport interface {
	Do(ctx context.Context, op Operation, request Request, reply any) error
}

// Operation is any [Op].
type Operation interface {
	About() About
	// New returns pointers to an empty request and an empty reply.
	New() (request Request, reply any)
	run(ctx context.Context, r *records, request Request, reply any) error
}

// About describes an operation.
type About struct {
	Name, Summary string
	Needs         Role
	traits        trait
}

type trait int

const (
	// spansProjects lets a request name no project, and so ask about all that the caller can see.
	spansProjects trait = 1 << iota
	// spooled is kept, and sent later, while the server is down.
	spooled
	// local runs on this machine's store while the server is down.
	local
	// advisory does so on a refusal too, as a review can do without it.
	advisory
)

func (a About) is(t trait) bool { return a.traits&t != 0 }

// Op is an operation with the types of its request and its reply.
type Op[In, Out any] struct {
	about About
	call  func(*records, context.Context, In) (Out, error)
}

var declared []Operation

// declare adds an operation to the API.
func declare[In, Out any](name string, needs Role, traits trait, call func(*records, context.Context, In) (Out, error), summary string) *Op[In, Out] {
	op := &Op[In, Out]{About{name, summary, needs, traits}, call}
	declared = append(declared, op)
	return op
}

// Operations lists the whole API.
func Operations() []Operation { return slices.Clone(declared) }

// About describes the operation.
func (o *Op[In, Out]) About() About { return o.about }

// New returns pointers to an empty request and an empty reply.
func (o *Op[In, Out]) New() (Request, any) { return any(new(In)).(Request), new(Out) }

// Call runs the operation.
func (o *Op[In, Out]) Call(ctx context.Context, via Transport, request In) (reply Out, err error) {
	err = via.Do(ctx, o, any(&request).(Request), &reply)
	return reply, err
}

func (o *Op[In, Out]) run(ctx context.Context, r *records, request Request, reply any) (err error) {
	*reply.(*Out), err = o.call(r, ctx, *any(request).(*In))
	return err
}
