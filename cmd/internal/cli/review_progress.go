package cli

import (
	"fmt"
	"io"

	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/executor"
)

// progress shows a review's jobs: on a terminal as one line that is redrawn, and in a log as a line for each call.
func progress(w io.Writer) func(executor.Progress) {
	p, live := terminal.New(w), terminal.Is(w)
	testing := 0
	return func(now executor.Progress) {
		if live {
			fmt.Fprint(w, "\r\x1b[K")
		}
		if a := now.Attempt; a != nil && (a.Error != "" || !live) {
			name := executor.JobName(executor.Stage(a.Stage), a.Profile, a.Slice, now.Slices)
			p.Printf("[%d/%d] %v: %v in %.1fs\n", now.Done, now.Total, name, a.Outcome, a.ModelSeconds)
			if a.Error != a.Outcome {
				p.Block("    ", a.Error)
			}
		}
		switch {
		case now.Ended, !live && now.Testing > testing:
			p.Printf("%v\n", terminal.Dim.Of(status(now)))
		case live:
			p.Printf("%v", status(now))
		}
		testing = now.Testing
	}
}

func status(now executor.Progress) string {
	text := fmt.Sprintf("%d of %s done", now.Done-now.Failed, terminal.Count(now.Total, "job"))
	if now.Failed > 0 {
		text += fmt.Sprintf(", %d failed", now.Failed)
	}
	if now.Reused > 0 {
		text += fmt.Sprintf(", %d reused", now.Reused)
	}
	if now.Running > 0 {
		text += fmt.Sprintf(", %d running", now.Running)
	}
	if now.Testing > 0 {
		text += fmt.Sprintf(", %s running in the sandbox", terminal.Count(now.Testing, "test"))
	}
	if now.Tokens > 0 {
		text += fmt.Sprintf(", %d tokens", now.Tokens)
	}
	return text
}
