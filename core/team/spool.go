package team

import (
	"bytes"
	"fmt"
	"iter"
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

// open takes a folder for each role, so that what a contributor left is never sent with a writer's token.
func (s *spool) open(dataDir, server string, role Role) {
	s.dir = filepath.Join(dataDir, "spool", digest.JSON([]string{server, string(role)})[:12])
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
