package mcp

import (
	"github.com/mark3labs/mcp-go/server"

	"github.com/qa-orch/qa-orch/core"
)

func historyTools(*core.Service, Options) []server.ServerTool { return nil }
