package mcp

import (
	"context"
	_ "embed"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

var (
	//go:embed review_prompt.md
	reviewText string
	//go:embed red_build_prompt.md
	redBuildText string
)

func reviewPrompt() server.ServerPrompt {
	return prompt("review", "Review this change", "Review a git change, with every quote checked.", reviewText,
		mcp.PromptArgument{Name: "change", Title: "The change to review", Description: "What to review. Default: the current branch's work."})
}

func redBuildPrompt() server.ServerPrompt {
	return prompt("red_build", "Why is the build red?", "Tell the new test failures from the old and the flaky, and find their cause.", redBuildText,
		mcp.PromptArgument{Name: "run", Title: "The run to explain", Description: "A test run or report files. Default: the current branch's latest run."})
}

// prompt is a command that a host shows to its user. What they give as its one argument follows the text.
func prompt(name, title, description, text string, argument mcp.PromptArgument) server.ServerPrompt {
	return server.ServerPrompt{
		Prompt: mcp.Prompt{Name: name, Title: title, Description: description, Arguments: []mcp.PromptArgument{argument}},
		Handler: func(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			text := text
			if value := strings.TrimSpace(request.Params.Arguments[argument.Name]); value != "" {
				text += "\n" + argument.Title + ": " + value + "\n"
			}
			return mcp.NewGetPromptResult(description, []mcp.PromptMessage{mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(text))}), nil
		},
	}
}
