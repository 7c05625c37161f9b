// Package anthropic runs jobs on Anthropic's Messages API, or on any endpoint that speaks it.
package anthropic

import (
	"context"
	"net/http"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/internal/endpoint"
	"github.com/qa-orch/qa-orch/executor/internal/process"
)

const (
	ownURL = "https://api.anthropic.com"
	// apiVersion is the one that gateways and other makers take too. Later ones change nothing that a job uses.
	apiVersion = "2023-06-01"
)

// Options say which endpoint to call. The zero value calls the one that the environment names.
type Options struct {
	// BaseURL is the address before /v1/messages. The default is ANTHROPIC_BASE_URL, and then Anthropic's own.
	BaseURL string
	// Env holds ANTHROPIC_API_KEY, or ANTHROPIC_AUTH_TOKEN for a gateway. The default is this process's.
	Env []string
}

// Executor calls one endpoint. Make one with New.
type Executor struct{ client endpoint.Client[dialect] }

// New works out the address and the key. It sends nothing.
func New(options Options) (*Executor, error) {
	env := process.Inherit(options.Env)
	base, err := endpoint.Address(options.BaseURL, env, "ANTHROPIC_BASE_URL", ownURL)
	if err != nil {
		return nil, err
	}
	base.Path = strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/messages"), "/v1") + "/v1/messages"
	target := endpoint.Endpoint{
		URL: base.String(), Header: http.Header{"Anthropic-Version": {apiVersion}}, Login: "set ANTHROPIC_API_KEY to a key for this endpoint",
	}
	if target.Key = strings.TrimSpace(env.Get("ANTHROPIC_API_KEY")); target.Key != "" {
		target.Header.Set("X-Api-Key", target.Key)
	} else if target.Key = strings.TrimSpace(env.Get("ANTHROPIC_AUTH_TOKEN")); target.Key != "" {
		target.Header.Set("Authorization", "Bearer "+target.Key)
	} else if strings.HasPrefix(target.URL, ownURL+"/") {
		return nil, fault.Errorf("the anthropic executor needs a key; set ANTHROPIC_API_KEY, or use a subscription with --executor claude")
	}
	return &Executor{endpoint.Client[dialect]{Endpoint: target}}, nil
}

// Identify names the endpoint. It sends nothing.
func (e *Executor) Identify(context.Context) (executor.Identity, error) {
	return executor.Identity{Name: "anthropic", Version: e.client.URL}, nil
}

// Execute runs one job.
func (e *Executor) Execute(ctx context.Context, job executor.Job) (executor.Result, error) {
	var reply message
	err := e.client.Call(ctx, job, func() endpoint.Reply { reply = message{}; return &reply })
	result := executor.Result{Answer: reply.text, Usage: reply.usage.Counts()}
	if err == nil {
		err = reply.failure()
	}
	return result, err
}
