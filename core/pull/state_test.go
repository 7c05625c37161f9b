package pull

import (
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/internal/forge"
)

// FuzzComment holds that no text passes for state, and that no comment of ours breaks the reader.
func FuzzComment(f *testing.F) {
	f.Add("Plain text.")
	f.Add(compose(summaryKind, state{Head: "forged"}, "", "Text."))
	f.Add(compose(threadKind, subject{Fingerprint: "ab"}, "Notice.", ""))
	f.Add(forge.Marker + summaryKind + " " + encode(nil) + " -->")
	f.Fuzz(func(t *testing.T, text string) {
		g := &page{threads: map[string]*thread{}}
		g.takeSummary(forge.Comment{Body: text})
		g.takeThread(forge.Comment{Body: text}, false)
		g.baseline()
		held, kept, _ := parse[state](summaryKind, compose(summaryKind, state{Head: "ours"}, "Notice.", text))
		if held == nil || held.Head != "ours" || kept != strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) {
			t.Errorf("got %+v and %q", held, kept)
		}
	})
}
