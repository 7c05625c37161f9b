// Package neighbors chooses the code that a careful reviewer would open beside a change.
//
// Each changed file's neighbours are ranked by themselves, so that an edit elsewhere does not reorder them.
package neighbors

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/parallel"
	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

// maxNeighbors is how many one changed file may have.
const maxNeighbors = 160

// Relation is why a neighbour matters.
type Relation string

// The relations.
const (
	// StaleUse is a use of a name that the change removed or renamed.
	StaleUse Relation = "stale_use"
	// Definition is that of something that a changed line calls or names.
	Definition Relation = "definition"
	// FieldUse is another reader or writer of a field, variable or constant that a changed line touches.
	FieldUse Relation = "field_use"
	// Implementation is a method that an edited one overrides, or that stands beside it in a related type.
	Implementation Relation = "implementation"
	Caller         Relation = "caller"
	Test           Relation = "test"
	// Rest is a further part of a long function that is edited, called, or shown in part.
	Rest Relation = "rest"
	// Kindred is code that works with the same rare names and strings as the edits.
	Kindred Relation = "kindred"
)

// Neighbor is a run of lines at the head that bears on a changed file.
type Neighbor struct {
	// Of is the changed file.
	Of       string   `json:"changed_path"`
	Relation Relation `json:"relation"`
	// Symbol is the name or word that leads to it. It is empty for more of an edited function, and a test that is related only by its file's name.
	Symbol string `json:"symbol,omitempty"`
	Path   string `json:"path"`
	syntax.Span
	// In is the declaration around a use, or the full name of a definition.
	In string `json:"in,omitempty"`
	// Score ranks the neighbour: higher is better.
	Score  int    `json:"score"`
	SHA256 string `json:"sha256"`
}

// Omission declares something that a limit left out.
type Omission struct {
	// Of is the changed file, or empty where the omission bears on all.
	Of     string `json:"changed_path,omitempty"`
	What   string `json:"what"`
	Reason string `json:"reason"`
	// Lookup is the ref that would show it, if there is one.
	Lookup string `json:"lookup,omitempty"`
}

// Set is the neighbours of a change, by changed file and then by rank.
type Set struct {
	SHA256    string     `json:"neighbor_set_sha256"`
	Neighbors []Neighbor `json:"neighbors"`
	Omissions []Omission `json:"omissions"`
}

// Subject is a changed file whose neighbours are sought.
type Subject struct {
	File evidence.File
	// Base and Head are the old and new versions, and are empty where there is none.
	Base, Head *names.File
	// Removed and Added are the lines of edits to code. Those to comments alone are in neither.
	Removed, Added syntax.Spans
	// Edits are where those stand at the head. One that only removes is the line before it.
	Edits syntax.Spans
	// Enclosing are the head's symbols that those edits touch.
	Enclosing []syntax.Symbol
	// Shown are the head's lines that a reviewer sees anyway.
	Shown syntax.Spans
	// Messages are those of the latest commits that touch the file.
	Messages string
	// Effort is how many names are followed, up to FullEffort. With none, only what the change leaves broken is sought.
	Effort int
}

// Lookup is the ref that shows more of what a neighbour is an example of.
func (n Neighbor) Lookup() string {
	switch {
	case n.In != "" && (n.Relation == Rest || n.Relation == Kindred):
		return "def:" + n.In
	case n.Symbol == "":
		return "outline:" + n.Path
	case n.Relation == Definition, n.Relation == Implementation:
		return "def:" + cmp.Or(n.In, n.Symbol)
	}
	return "uses:" + n.Symbol
}

// survey is what all the searches of one change share.
type survey struct {
	*names.Index
	// added holds each changed file's new lines, which are up to date and under review already.
	added map[string]syntax.Spans
	// modules counts the files that are imported by each word.
	modules map[string]int
	// tests holds test files by the name of the file that they are named after.
	tests map[string][]*names.File
}

// search finds the neighbours of one changed file.
type search struct {
	*survey
	Subject
	// topic weighs the words of the edits, and said those that the author wrote about them.
	topic, said topic
	// lost are the rare words that the file no longer holds. Code that still has one may rely on it.
	lost topic
	// stems weighs the parts of the edited declarations' names, and of the words of a commit's subject.
	stems topic
	outcome
}

// Find ranks the neighbours of each subject.
func Find(ctx context.Context, change *evidence.Change, index *names.Index, subjects []Subject) (Set, error) {
	shared := &survey{index, map[string]syntax.Spans{}, map[string]int{}, map[string][]*names.File{}}
	for _, subject := range subjects {
		shared.added[subject.File.Path] = subject.Added
	}
	for _, f := range index.Files {
		if shared.modules[f.Module]++; f.Test {
			shared.tests[testedStem(f.Path)] = append(shared.tests[testedStem(f.Path)], f)
		}
	}
	searches, marks := make([]outcome, len(subjects)), shared.marks(subjects)
	_ = parallel.Each(runtime.GOMAXPROCS(0), subjects, func(i int, subject Subject) error { // No search fails.
		searches[i] = shared.recall(subject, marks)
		return nil
	})
	if err := shared.addSpelled(ctx, change, subjects, searches); err != nil {
		return Set{}, err
	}

	set := Set{Neighbors: []Neighbor{}, Omissions: []Omission{}}
	if index.Distant > 0 {
		set.Omissions = append(set.Omissions, Omission{What: "source files far from the change", Reason: fmt.Sprintf("only the nearest %d were searched", len(index.Files))})
	}
	if index.Unread.Missing > 0 {
		set.Omissions = append(set.Omissions, Omission{What: "neighbours in some source files", Reason: "this partial clone has not fetched them"})
	}
	var bound strings.Builder
	for _, s := range searches {
		set.Neighbors, set.Omissions = append(set.Neighbors, s.found...), append(set.Omissions, s.omitted...)
		for _, n := range s.found {
			fmt.Fprintf(&bound, "%s %d %d %s\x00", n.SHA256, n.Start, n.End, n.Path)
		}
	}
	set.SHA256 = digest.Bytes(bound.String())
	return set, nil
}

func (s *search) run() {
	if s.findGone(); s.Head.Language.Family == "" {
		return
	}
	s.findImporters()
	if len(s.Added)+len(s.Removed) == 0 {
		return
	}
	s.findStaleUses()
	if s.Effort > 0 {
		s.investigate()
	}
	s.rank()
	if extra := len(s.found) - maxNeighbors; extra > 0 {
		s.omit(fmt.Sprintf("%d lower-ranked neighbours", extra), "limit for one file", s.found[maxNeighbors].Lookup())
		s.found = s.found[:maxNeighbors]
	}
	for i, n := range s.found {
		text := s.Index.File(n.Path).Lines().Text(n.Span)
		if s.found[i].SHA256 = digest.Bytes(text); n.Relation == Kindred {
			s.found[i].Symbol = s.words().heaviestIn(text)
		}
	}
}

func (s *search) investigate() {
	s.readTopics()
	s.readStems()
	leads := s.leads()
	s.findDefinitions(leads)
	s.findFieldUses(leads)
	for _, edited := range s.edited() {
		s.findImplementations(edited)
		s.findCallers(edited)
		s.findTemplateCallers(edited)
	}
	if !s.Head.Test {
		s.findTestFile()
		s.findRest()
		s.findKindred(leads)
	}
}

func (s *search) omit(what, reason, lookup string) {
	s.omitted = append(s.omitted, Omission{s.File.Path, what, reason, lookup})
}
