package neighbors

import (
	"testing"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

func FuzzMentions(f *testing.F) {
	f.Add("func (c *Cart[T]) Total() {\n\tc.items.Len()\n}")
	f.Add("class Cart:\n  def self.total(a)\n    '''\n")
	f.Fuzz(func(t *testing.T, text string) {
		lines := syntax.NewLines(text)
		for _, name := range []string{"a.go", "a.py", "a.rb", "a.ts", "a.java"} {
			file := newFile(name, &evidence.Source{Text: text})
			for m := range mentions(file.lang, text, func(string, int) bool { return true }) {
				span := excerpt(place{file, m})
				if span.Start < 1 || span.Start > m.line || span.End < m.line || span.End > lines.Count() {
					t.Fatalf("%+v has the excerpt %v", m, span)
				}
			}
		}
	})
}
