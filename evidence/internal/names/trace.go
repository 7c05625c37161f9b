package names

import (
	"slices"

	"github.com/qa-orch/qa-orch/evidence/base/memo"
)

// A question is what a search asked of an index. All that it can learn of other files comes from the answers.
type question struct {
	kind kind
	// word is the name that is sought, or for byPath the path.
	word string
	// The scope's home is the search's own file with the number own-1, or else the indexed one at the path home.
	home       string
	own, files int
}

type kind uint8

const (
	holding kind = iota
	declaring
	namedAfter
	byPath
	counting
)

// trace is a search's questions, in order, and a hash of their answers.
type trace struct {
	questions []question
	answers   uint64

	own   []*File
	marks map[*File]uint64
	asked map[question]bool
}

// Search is a search of an index whose result is kept for later changes, until one of them gives another answer to a question that it asked.
type Search struct {
	// Key covers all that the search knows beside those answers.
	Key memo.Result
	// Own are the files that it starts from, and Given any others that it has without asking.
	Own, Given []*File
	// Marks hash what it knows of some files beside their text.
	Marks map[*File]uint64
}

// Keep returns the search's kept result, or else lets work find it in an index that only work may use.
func Keep[T any](x *Index, s Search, work func(*Index) T) T {
	var kept struct {
		questions []question
		answers   uint64
		result    T
	}
	begin := func() *Index {
		t := &trace{own: s.Own, marks: s.Marks}
		t.hash(slices.Concat(s.Own, s.Given))
		return &Index{Files: x.Files, Unread: x.Unread, Distant: x.Distant, words: x.words, trace: t}
	}
	if s.Key.Load(&kept) && begin().replay(kept.questions) == kept.answers {
		return kept.result
	}
	traced := begin()
	traced.trace.asked = map[question]bool{}
	kept.result = work(traced)
	kept.questions, kept.answers = traced.trace.questions, traced.trace.answers
	s.Key.Save(&kept)
	return kept.result
}

func (x *Index) replay(questions []question) uint64 {
	for _, q := range questions {
		scope := Scope{Files: q.files}
		if q.own > 0 {
			scope.Home = x.trace.own[q.own-1]
		} else if q.home != "" {
			scope.Home = x.find(q.home)
		}
		if q.kind == counting {
			x.Count(q.word)
		} else {
			x.ask(q.kind, q.word, scope)
		}
	}
	return x.trace.answers
}

// note takes in a question and its answer, unless it was asked before.
func (t *trace) note(kind kind, word string, scope Scope, count int, files []*File) {
	if t == nil {
		return
	}
	if t.asked != nil {
		q := question{kind: kind, word: word, files: scope.Files, own: slices.Index(t.own, scope.Home) + 1}
		if q.own == 0 && scope.Home != nil {
			q.home = scope.Home.Path
		}
		if t.asked[q] {
			return
		}
		t.questions, t.asked[q] = append(t.questions, q), true
	}
	t.mix(uint64(count))
	t.hash(files)
}

func (t *trace) hash(files []*File) {
	for _, f := range files {
		t.mix(f.version)
		t.mix(t.marks[f])
	}
	t.mix(uint64(len(files)))
}

func (t *trace) mix(value uint64) { t.answers = asDeclared(t.answers^value) + 1 }
