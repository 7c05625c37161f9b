package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/core/schema"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/mcp/internal/paging"
)

// effect is what a tool does to our own store. No tool touches anything else.
type effect int

const (
	reads      effect = iota
	writes            // A second call does more.
	writesOnce        // A second call does nothing.
	deletes
)

// plainText is a result that is sent as text alone, and sets its own size.
type plainText string

// tool makes a tool of a function. The schema and the checks of its arguments come from the type In.
func tool[In, Out any](name, description string, does effect, call func(context.Context, In) (Out, error)) server.ServerTool {
	definition := mcp.NewToolWithRawSchema(name, description, schema.Compact(reflect.TypeFor[In]()))
	definition.Annotations = mcp.ToolAnnotation{
		ReadOnlyHint:    new(does == reads),
		DestructiveHint: new(does == deletes),
		IdempotentHint:  new(does != writes),
		OpenWorldHint:   new(false),
	}
	handler := func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		arguments := request.Params.RawArguments
		if request.Params.Arguments == nil {
			arguments = json.RawMessage("{}")
		}
		var in In
		if err := schema.Decode(arguments, &in); err != nil {
			return failure(err), nil
		}
		out, err := call(ctx, in)
		if err != nil {
			return failure(err), nil
		}
		return success(out), nil
	}
	return server.ServerTool{Tool: definition, Handler: handler}
}

func success(result any) *mcp.CallToolResult {
	if text, isText := result.(plainText); isText {
		return mcp.NewToolResultText(string(text))
	}
	data := paging.Fit(page.Marshal(result), page.MaxBytes)
	return mcp.NewToolResultStructured(json.RawMessage(data), string(data))
}

// failure is text alone, as hosts differ in which part of an error they show.
func failure(err error) *mcp.CallToolResult {
	opening := "Failed: "
	if errors.Is(err, fault.ErrBad) {
		opening = "Refused, and nothing was changed. "
	}
	return mcp.NewToolResultError(opening + paging.FitList(secret.Mask(withRemedies(err).Error()), paging.ItemBytes))
}
