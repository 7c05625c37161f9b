// Package openai runs jobs on any endpoint that speaks OpenAI's chat completions API,
// such as OpenAI's own, Azure, Gemini, OpenRouter, DeepSeek, Ollama or llama.cpp.
package openai

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/internal/endpoint"
	"github.com/qa-orch/qa-orch/executor/internal/process"
)

// Options say which endpoint to call. The zero value calls the one that the environment names.
type Options struct {
	// BaseURL is the address before /chat/completions, such as http://localhost:11434/v1, or one that Azure's portal shows.
	// The default is OPENAI_BASE_URL, and then OpenAI's own.
	BaseURL string
	// Env holds OPENAI_API_KEY, which a local server may not need, or AZURE_OPENAI_API_KEY. The default is this process's.
	Env []string
}

// Executor calls one endpoint. Make one with New.
type Executor struct {
	client     endpoint.Client[dialect]
	deployment string
}

// New works out the address and the key. It sends nothing.
func New(options Options) (*Executor, error) {
	env := process.Inherit(options.Env)
	base, err := endpoint.Address(options.BaseURL, env, "OPENAI_BASE_URL", "https://api.openai.com/v1")
	if err != nil {
		return nil, err
	}
	target := endpoint.Endpoint{
		URL: route(*base), Header: http.Header{}, Key: strings.TrimSpace(env.Get("OPENAI_API_KEY")),
		Login: "set OPENAI_API_KEY to a key for this endpoint",
	}
	if isAzure(base) {
		target.Key = cmp.Or(strings.TrimSpace(env.Get("AZURE_OPENAI_API_KEY")), target.Key)
		target.Login = "set AZURE_OPENAI_API_KEY to the resource's key, or to an Entra ID token"
	}
	switch {
	case target.Key == "":
	case isAzure(base) && !strings.HasPrefix(target.Key, "eyJ"): // An Entra ID token is a JWT, and goes as any other key.
		target.Header.Set("Api-Key", target.Key)
	default:
		target.Header.Set("Authorization", "Bearer "+target.Key)
	}
	return &Executor{client: endpoint.Client[dialect]{Endpoint: target}, deployment: deployment(base)}, nil
}

// NamesModel says whether an address, or else the default one, names a model, as that of an Azure deployment does.
func NamesModel(baseURL string) bool {
	e, err := New(Options{BaseURL: baseURL})
	return err == nil && e.deployment != ""
}

// Identify names the endpoint. It sends nothing.
func (e *Executor) Identify(context.Context) (executor.Identity, error) {
	return executor.Identity{Name: "openai", Version: e.client.URL}, nil
}

// Execute runs one job.
func (e *Executor) Execute(ctx context.Context, job executor.Job) (executor.Result, error) {
	job.Name = cmp.Or(job.Name, e.deployment)
	var reply completion
	err := e.client.Call(ctx, job, func() endpoint.Reply { reply = completion{}; return &reply })
	if err != nil {
		return executor.Result{Usage: reply.usage()}, err
	}
	return reply.result(len(job.Prompt))
}
