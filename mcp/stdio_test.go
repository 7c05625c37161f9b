package mcp

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/server"
)

// deafClient ends the server's context at its first reply, which it never takes.
type deafClient struct {
	t    *testing.T
	stop func()
}

func (c deafClient) Write([]byte) (int, error) {
	c.stop()
	<-c.t.Context().Done()
	return 0, io.ErrClosedPipe
}

func TestAClientThatStopsReadingCannotKeepTheServerAlive(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	pings := strings.Repeat(`{"jsonrpc": "2.0", "id": 1, "method": "ping"}`+"\n", 2*maxCalls)
	if err := serveLines(ctx, server.NewMCPServer("test", "1"), strings.NewReader(pings), deafClient{t, stop}); err != nil {
		t.Error(err)
	}
}
