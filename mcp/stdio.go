package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"golang.org/x/sync/errgroup"

	"github.com/qa-orch/qa-orch/core/page"
)

const (
	maxLineBytes = 16 << 20
	maxCalls     = 64
)

// serveLines stands in for the library's stdio server, which puts no limit on a line
// and cancels the calls that are still running when the input ends.
func serveLines(ctx context.Context, s *server.MCPServer, in io.Reader, out io.Writer) error {
	var writing sync.Mutex
	send := func(ctx context.Context, message any) error {
		data := append(page.Marshal(message), '\n')
		written := make(chan error, 1)
		go func() { // A client that has stopped reading blocks the write for good, and must not keep the server from ending.
			writing.Lock()
			defer writing.Unlock()
			_, err := out.Write(data)
			written <- err
		}()
		select {
		case err := <-written:
			return err
		case <-ctx.Done():
			return nil
		}
	}
	roots := &rootsAsker{send: send}
	session := server.NewInProcessSessionWithHandlers("stdio", nil, nil, roots)
	if err := s.RegisterSession(ctx, session); err != nil {
		return err
	}
	calls, ctx := errgroup.WithContext(s.WithContext(ctx, session))
	calls.SetLimit(maxCalls)
	answer := func(l line) error {
		if reply := l.handle(ctx, s); reply != nil {
			return send(ctx, reply)
		}
		return nil
	}

	lines := make(chan line)
	go func() {
		for reader := bufio.NewReaderSize(in, 64<<10); ctx.Err() == nil; {
			if l := readLine(reader); !roots.takes(l.text) || l.err != nil {
				lines <- l
			}
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return calls.Wait()
		case l := <-lines:
			calls.Go(func() error { return answer(l) })
			if errors.Is(l.err, io.EOF) {
				return calls.Wait()
			} else if l.err != nil {
				return cmp.Or(calls.Wait(), l.err)
			}
		}
	}
}

// line is one message. Of one that is too long, text holds only the start and the end.
type line struct {
	text    []byte
	tooLong bool
	err     error
}

func readLine(reader *bufio.Reader) line {
	const edge = 200
	l := line{err: bufio.ErrBufferFull}
	for errors.Is(l.err, bufio.ErrBufferFull) {
		var chunk []byte
		chunk, l.err = reader.ReadSlice('\n')
		l.text = append(l.text, chunk...)
		if l.tooLong = l.tooLong || len(l.text) > maxLineBytes; l.tooLong {
			l.text = append(l.text[:edge], l.text[len(l.text)-edge:]...)
		}
	}
	l.text = bytes.TrimSpace(bytes.TrimPrefix(l.text, []byte("\ufeff")))
	return l
}

func (l line) handle(ctx context.Context, s *server.MCPServer) mcp.JSONRPCMessage {
	switch {
	case l.tooLong:
		return mcp.NewJSONRPCError(l.requestID(), mcp.INVALID_REQUEST,
			"the message is longer than the limit of 16 MiB, and nothing was changed; send reports in parts with more: true", nil)
	case len(l.text) == 0:
		return nil
	default:
		return s.HandleMessage(ctx, l.text)
	}
}

// requestID finds the id before or after the params, so that the client is not left waiting.
func (l line) requestID() (id mcp.RequestId) {
	const value = `"id"\s*:\s*(-?\d+|"[^"\\]*")`
	if match := regexp.MustCompile(`^\{[^{]*?` + value + `|` + value + `[^{}]*\}$`).FindSubmatch(l.text); match != nil {
		_ = json.Unmarshal(bytes.Join(match[1:], nil), &id) // An id that does not parse stays null.
	}
	return id
}
