package mcp

import (
	"context"
	"strings"

	"github.com/mark3labs/mcp-go/server"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/page"
)

type (
	noArguments    struct{}
	prepareRequest struct {
		Profile string `json:"agent_profile"`
	}
	deleteRequest struct {
		RunID string `json:"run_id"`
	}
	deleted struct {
		Deleted bool   `json:"deleted"`
		Note    string `json:"note,omitempty"`
	}
)

func reviewTools(service *core.Service, options Options) []server.ServerTool {
	h := host{service}
	return []server.ServerTool{
		tool("get_qa_orchestration_catalog", "List the reviewer profiles and their bundles.", reads,
			func(context.Context, noArguments) (Offer, error) { return h.offer() }),

		tool("prepare_qa_orchestration", "Get one profile's checklist. Starts no session.", reads,
			func(_ context.Context, in prepareRequest) (Briefing, error) { return h.brief(in.Profile) }),

		tool("get_qa_orchestration_model_policy", "Get the models that the user wants for each stage.", reads,
			func(context.Context, noArguments) (config.Policy, error) { return service.Policy() }),

		tool("start_qa_orchestration", "Start a code review: pin a git change, run rule checks and advise a route. Then follow next_action.", writes,
			func(ctx context.Context, in material.Request) (view View, err error) {
				if in.Change != nil {
					if in.Change.Repository, err = options.repository(ctx, in.Change.Repository); err != nil {
						return view, err
					}
				}
				return h.start(ctx, in)
			}),

		// It notes which hunks were served, as a log would, but moves neither the revision nor the lease.
		tool("read_qa_evidence", "Read the pinned change, with line and hunk numbers. By default the whole packet; or one of slice, refs, search.", reads,
			func(ctx context.Context, in readRequest) (plainText, error) {
				if in.MaxBytes == 0 && isCodex(ctx) {
					in.MaxBytes = page.MaxBytes
				}
				text, err := h.read(ctx, in)
				return plainText(text), err
			}),

		tool("submit_qa_review", "End a review in one call, after start and read: the hunks read, and each finding with its verdict. Quotes are checked.", writesOnce, h.submit),

		tool("advance_qa_orchestration", "The full workflow: complete the current step, or stop at it. Quotes and citations are checked. A report holds up to 256 KiB.", writes, h.advance),

		tool("finish_qa_orchestration", "End a review, with a verdict on each candidate.", writesOnce, h.finish),

		tool("get_qa_orchestration", "Get a session, or a page of one of its parts.", reads, h.get),

		tool("list_qa_orchestrations", "List the sessions, newest first.", reads, h.list),

		tool("renew_qa_orchestration", "Extend a session's lease, also after it has expired.", writes, h.renew),

		tool("delete_qa_orchestration", "Delete a session and its reports for good.", deletes,
			func(ctx context.Context, in deleteRequest) (deleted, error) {
				reply := deleted{Deleted: true}
				if service.Team != nil { // An agent does not delete what the team shares.
					reply.Note = "Only on this machine. The team server keeps a finished review until an admin runs 'qa-orch reviews delete'."
				}
				return reply, service.Sessions.Delete(ctx, in.RunID)
			}),
	}
}

// isCodex says whether the client is Codex, which cuts the middle out of a long result.
func isCodex(ctx context.Context) bool {
	session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo)
	return ok && strings.Contains(strings.ToLower(session.GetClientInfo().Name), "codex")
}
