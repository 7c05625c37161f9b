// Package mcp serves the review and test-history tools to coding agents over stdio.
// A tool decodes its arguments, calls one service method and returns the result.
package mcp

import (
	"context"
	_ "embed"
	"io"
	"slices"

	"github.com/mark3labs/mcp-go/server"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

//go:embed instructions.md
var instructions string

// Options chooses what a server offers.
type Options struct {
	Version string
	// Repository is used where a call names none. The default is the current folder, or outside a project the host's root.
	Repository string
	// Toolsets holds "review", "history" or both, which is the default.
	Toolsets []string
	// AllowWrites adds the tools that change the test history.
	AllowWrites bool
	// AllowRun adds the tool that runs an agent's test in the sandbox.
	AllowRun bool
}

// Instructions are the rules that a host is given when it connects.
func Instructions() string { return instructions }

// Serve answers the messages of in on out, until in ends or ctx is cancelled.
func Serve(ctx context.Context, service *core.Service, options Options, in io.Reader, out io.Writer) error {
	for _, name := range options.Toolsets {
		if name != "review" && name != "history" {
			return fault.Errorf("there is no toolset %q; use review, history or both", name)
		}
	}
	offers := func(toolset string) bool {
		return len(options.Toolsets) == 0 || slices.Contains(options.Toolsets, toolset)
	}
	s := server.NewMCPServer("qa-orchestrator", options.Version,
		server.WithInstructions(instructions), server.WithToolCapabilities(false), server.WithRecovery(), server.WithToolHandlerMiddleware(withRoots))
	if offers("review") {
		s.AddTools(reviewTools(service, options)...)
		s.AddPrompts(reviewPrompt())
	}
	if offers("review") && options.AllowRun {
		s.AddTools(proveTool(service, options))
	}
	if offers("history") {
		s.AddTools(historyTools(service.History(), options.inRepository, options.AllowWrites)...)
		s.AddPrompts(redBuildPrompt())
	}
	return serveLines(ctx, s, in, out)
}
