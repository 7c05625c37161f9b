package runner

import (
	"bytes"
	"io"
	"os/exec"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

// complaint matches what Jest, Vitest and pytest-cov say of a failure that is in no report, and has the exit code of a failed test.
var complaint = lazy.Regexp(`^(?:\x1b\[[\d;]*m)*(` +
	`(?:Jest: (?:".*" coverage threshold|Coverage (?:data )?for|Uncovered count)|ERROR: (?:Coverage for|Uncovered) .* threshold|` +
	`FAIL Required test coverage|Vitest caught \d+ unhandled error)[^\x1b\r\n]*)`)

// Watcher passes on a runner's output, and keeps its first complaint.
type Watcher struct {
	Complaint string

	out  io.Writer
	line []byte
}

// Watch puts a Watcher on the stream to which the runner complains.
func (c Command) Watch(process *exec.Cmd) *Watcher {
	w := &Watcher{}
	switch c.Runner {
	case testreport.Pytest:
		w.out, process.Stdout = process.Stdout, w
	case testreport.Jest, testreport.Vitest:
		w.out, process.Stderr = process.Stderr, w
	}
	return w
}

func (w *Watcher) Write(text []byte) (int, error) {
	const longest = 1000
	for part := range bytes.Lines(text) {
		w.line = append(w.line, part[:min(len(part), longest-len(w.line))]...)
		if part[len(part)-1] != '\n' {
			break
		}
		if match := complaint().FindSubmatch(w.line); match != nil && w.Complaint == "" {
			w.Complaint = string(match[1])
		}
		w.line = w.line[:0]
	}
	if w.out != nil {
		_, _ = w.out.Write(text) // The run is recorded even if nobody reads along.
	}
	return len(text), nil
}
