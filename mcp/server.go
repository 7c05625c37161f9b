// Package mcp serves the review and test-history tools to coding agents over stdio.
// A tool decodes its arguments, calls one service method and returns the result.
package mcp

import (
	"context"
	_ "embed"
	"io"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

var (
	//go:embed instructions.md
	instructions string
	//go:embed review_prompt.md
	reviewPrompt string
)

// Options chooses what a server offers.
type Options struct {
	Version string
	// Repository is used where a call names none. The default is the current folder.
	Repository string
	// Toolsets holds "review", "history" or both, which is the default.
	Toolsets []string
	// AllowWrites adds the tools that change the test history.
	AllowWrites bool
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
		server.WithInstructions(instructions), server.WithToolCapabilities(false), server.WithRecovery())
	if offers("review") {
		s.AddTools(reviewTools(service, options)...)
		s.AddPrompt(mcp.NewPrompt("review",
			mcp.WithPromptDescription("Review a git change, with every quote checked."),
			mcp.WithArgument("change", mcp.ArgumentDescription("What to review. Default: the current branch's work.")),
		), promptForReview)
	}
	if offers("history") {
		s.AddTools(historyTools(service, options)...)
	}
	return serveLines(ctx, s, in, out)
}

func promptForReview(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	text := reviewPrompt
	if change := strings.TrimSpace(request.Params.Arguments["change"]); change != "" {
		text += "\nThe change to review: " + change + "\n"
	}
	return mcp.NewGetPromptResult("", []mcp.PromptMessage{mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(text))}), nil
}
