package team

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// Role is what a caller may do in a project. Each includes those before it.
type Role string

// The roles.
const (
	Viewer      Role = "viewer"
	Contributor Role = "contributor"
	Writer      Role = "writer"
	Admin       Role = "admin"
)

// Roles lists the roles, the weakest first.
func Roles() []Role { return []Role{Viewer, Contributor, Writer, Admin} }

// Includes says whether r may do all that other may.
func (r Role) Includes(other Role) bool {
	return slices.Index(Roles(), r) >= max(0, slices.Index(Roles(), other))
}

// EveryProject stands for a project's name in a grant that holds in all of them.
const EveryProject = "*"

// Grants gives a role for each project's name.
type Grants map[string]Role

// In is the role in a project, or "".
func (g Grants) In(project string) Role {
	if g[project].Includes(g[EveryProject]) {
		return g[project]
	}
	return g[EveryProject]
}

// Caller is a token or an account.
type Caller struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Grants Grants `json:"roles"`
}

// ErrForbidden matches the refusals that another role would not get.
var ErrForbidden = errors.New("not allowed")

// Require says the same of a project that exists as of one that does not.
func (c Caller) Require(role Role, project string) error {
	switch has := c.Grants.In(project); {
	case has.Includes(role):
		return nil
	case has == "":
		return fault.Errorf("%w: %s has no role in the project %.200q; ask for a token with one", ErrForbidden, c.Name, project)
	default:
		return fault.Errorf("%w: this needs the role %s, and %s is a %s", ErrForbidden, role, c.Name, has)
	}
}

type callerKey struct{}

// WithCaller says who makes the calls of a context. Without one, a Service refuses everything.
func WithCaller(ctx context.Context, c Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, c)
}

// CallerOf returns what WithCaller set.
func CallerOf(ctx context.Context) Caller {
	c, _ := ctx.Value(callerKey{}).(Caller)
	return c
}

// Holds says whether the caller has a role, or a higher one, in any project.
func (c Caller) Holds(role Role) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(c.Grants)), func(own Role) bool { return own.Includes(role) })
}

// Operator is the caller for whoever can open the server's store.
func Operator(name string) Caller { return Caller{Name: name, Grants: Grants{EveryProject: Admin}} }

// TokenPrefix and the role start each token, so that people and scanners can tell what it is.
const TokenPrefix = "qao_"
