package team

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	json "github.com/go-json-experiment/json/v1"
	"github.com/natefinch/atomic"

	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
)

// spool holds the uploads that a server has yet to get. Each is a request's body, in TIME.PROJECT.OPERATION.json.
type spool struct {
	dir string
	mu  sync.Mutex
}

// spoolFolder is another for each role, so that what a contributor left is never sent with a writer's token.
func spoolFolder(dataDir, server string, role Role) string {
	return filepath.Join(dataDir, "spool", digest.JSON([]string{server, string(role)})[:12])
}

func fileEnd(about About) string { return "." + strings.ReplaceAll(about.Name, "/", "-") + ".json" }

func (s *spool) keep(about About, request Request) error {
	now := time.Now().UTC()
	if upload, isRun := request.(*testhistory.Upload); isRun && upload.Recording != nil && upload.Recording.Header.CreatedAt.IsZero() {
		upload.Recording.Header.CreatedAt = now // The server would date it by its arrival.
	}
	body, err := json.Marshal(request)
	if err == nil {
		err = os.MkdirAll(s.dir, 0o700)
	}
	if err != nil {
		return err
	}
	name := fmt.Sprintf("%d-%.6s.%.12s%s", now.UnixNano(), digest.Bytes(body), digest.Bytes(request.Where().Project), fileEnd(about))
	return atomic.WriteFile(filepath.Join(s.dir, name), bytes.NewReader(body))
}

// kept yields the files of a project, or of all, the oldest first.
func (s *spool) kept(project string) iter.Seq2[string, About] {
	return func(yield func(string, About) bool) {
		files, _ := os.ReadDir(s.dir) // Mostly there is no such folder.
		for _, file := range files {
			for _, op := range Operations() {
				end := fileEnd(op.About())
				if project != "" {
					end = digest.Bytes(project)[:12] + end
				}
				if op.About().is(spooled) && strings.HasSuffix(file.Name(), end) && !yield(filepath.Join(s.dir, file.Name()), op.About()) {
					return
				}
			}
		}
	}
}

// flush sends the kept uploads of a project, or of all, in order. One that the server will never take is set aside.
func (c *Client) flush(ctx context.Context, project string) error {
	c.spool.mu.Lock()
	defer c.spool.mu.Unlock()
	for path, about := range c.spool.kept(project) {
		body, err := os.ReadFile(path)
		if err != nil {
			continue // Another process has sent it.
		}
		err = c.send(ctx, about, body, new(json.RawMessage))
		switch refused, isRefused := errors.AsType[refusal](err); {
		case err == nil:
			_ = os.Remove(path) // If it stays, sending it again changes nothing.
		case !isRefused || refused.status == http.StatusUnauthorized:
			return err
		case refused.status == http.StatusForbidden && !c.hasRole(ctx, body): // Another token may send it.
		case refused.status == http.StatusRequestEntityTooLarge: // The limit may be raised.
			c.notify(fmt.Sprintf("the upload %s stays kept: %v", path, err))
		case os.Rename(path, path+".refused") == nil:
			c.notify(fmt.Sprintf("the server refused the kept upload %s.refused: %v", path, err))
		}
	}
	return nil
}

// hasRole says whether the token has a role in a request's project.
func (c *Client) hasRole(ctx context.Context, request []byte) bool {
	var scope testhistory.Scope
	_ = json.Unmarshal(request, &scope) // The server has just read it.
	_, _, err := c.Check(ctx, scope.Project)
	return err == nil
}
