package testkit

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
)

// Server is the built program, serving MCP to a test over stdio.
type Server struct {
	Cmd    *exec.Cmd
	t      testing.TB
	stdin  io.WriteCloser
	stdout *bufio.Reader
	lastID int
}

// Reply is a JSON-RPC response.
type Reply struct {
	ID     json.RawMessage
	Result json.RawMessage
	Error  *struct {
		Code    int
		Message string
	}
}

// Result is a tool's result.
type Result struct {
	Content           []struct{ Text string }
	StructuredContent json.RawMessage
	IsError           bool
}

// Text is the result's text part.
func (r Result) Text() string { return r.Content[0].Text }

// Serve starts "qa-orch mcp" with more variables and arguments, and shakes hands under the name client.
func Serve(t testing.TB, client string, env []string, args ...string) *Server {
	t.Helper()
	cmd := exec.Command(Binary(t), append([]string{"mcp"}, args...)...)
	cmd.Env, cmd.Stderr = append(append(os.Environ(), GitEnv...), env...), os.Stderr
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	s := &Server{Cmd: cmd, t: t, stdin: stdin, stdout: bufio.NewReader(stdout)}
	t.Cleanup(s.Close)
	s.Request("initialize", fmt.Sprintf(`{"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": %q, "version": "1"}}`, client))
	fmt.Fprintln(stdin, `{"jsonrpc": "2.0", "method": "notifications/initialized"}`)
	return s
}

// Close ends the server's input and waits for it.
func (s *Server) Close() {
	_ = s.stdin.Close()
	_ = s.Cmd.Wait()
}

// Send writes one line as it is, and reads the reply.
func (s *Server) Send(line string) (reply Reply) {
	s.t.Helper()
	fmt.Fprintln(s.stdin, line)
	text, err := s.stdout.ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(text, &reply)
	}
	if err != nil {
		s.t.Fatalf("reading the reply: %v", err)
	}
	return reply
}

// Request calls a method, with params given as JSON, and returns its result.
func (s *Server) Request(method, params string) json.RawMessage {
	s.t.Helper()
	compact, err := json.Marshal(json.RawMessage(params))
	if err != nil {
		s.t.Fatalf("%v in %s", err, params)
	}
	s.lastID++
	reply := s.Send(fmt.Sprintf(`{"jsonrpc": "2.0", "id": %d, "method": %q, "params": %s}`, s.lastID, method, compact))
	if reply.Error != nil {
		s.t.Fatalf("%s: %s", method, reply.Error.Message)
	}
	return reply.Result
}

// Call calls a tool with arguments given as JSON.
func (s *Server) Call(tool, arguments string) (result Result) {
	s.t.Helper()
	if err := json.Unmarshal(s.Request("tools/call", fmt.Sprintf(`{"name": %q, "arguments": %s}`, tool, arguments)), &result); err != nil {
		s.t.Fatal(err)
	}
	return result
}

// Expect calls a tool that must succeed, and decodes its result.
func Expect[T any](s *Server, tool, arguments string) (value T) {
	s.t.Helper()
	result := s.Call(tool, arguments)
	if result.IsError {
		s.t.Fatalf("%s: %s", tool, result.Text())
	}
	if err := json.Unmarshal(result.StructuredContent, &value); err != nil {
		s.t.Fatal(err)
	}
	return value
}
