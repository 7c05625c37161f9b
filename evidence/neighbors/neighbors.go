// Package neighbors finds the code that a careful reviewer would open beside a change: the callers of
// what it edits or removes, the definitions that its new lines call, and the related tests.
//
// Each changed file's neighbours are ranked by themselves, so that an edit elsewhere does not reorder them.
package neighbors

import (
	"fmt"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/language"
)

// How many neighbours one changed file may have, and how many of them one name may give.
const (
	maxNeighbors   = 16
	maxCallers     = 4
	maxStaleUses   = 8
	maxTests       = 2
	maxDefinitions = 2
)

// Relation is why a neighbour matters.
type Relation string

// The relations.
const (
	// StaleUse is a use of a name that the change removed or renamed.
	StaleUse   Relation = "stale_use"
	Caller     Relation = "caller"
	Definition Relation = "definition"
	Test       Relation = "test"
)

// Neighbor is a run of lines at the head that bears on a changed file.
type Neighbor struct {
	// Of is the changed file.
	Of       string   `json:"changed_path"`
	Relation Relation `json:"relation"`
	// Symbol is empty for a test that is related only by its file's name.
	Symbol string `json:"symbol,omitempty"`
	Path   string `json:"path"`
	syntax.Span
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
}

// Set is the neighbours of a change, by changed file and then by rank.
type Set struct {
	SHA256    string     `json:"neighbor_set_sha256"`
	Neighbors []Neighbor `json:"neighbors"`
	Omissions []Omission `json:"omissions"`
}

// Lines returns the text of a file that holds a neighbour.
func (c *Corpus) Lines(path string) syntax.Lines { return c.byPath[path].lines() }

// Sources yields the path and text of each file.
func (c *Corpus) Sources(yield func(path, text string) bool) {
	for _, f := range c.files {
		if !yield(f.path, f.source.Text) {
			return
		}
	}
}

// Find ranks the neighbours of each subject.
func (c *Corpus) Find(subjects []Subject) Set {
	searches := make([]search, len(subjects))
	shared := &survey{Corpus: c, names: map[string]map[string]*places{}, added: map[string]syntax.Spans{}, modules: map[string]int{}, tests: map[string][]*file{}}
	parallel(len(subjects), func(i int) {
		searches[i] = search{survey: shared, Subject: subjects[i], leads: subjects[i].leads()}
	})
	shared.prepare(searches)
	parallel(len(searches), func(i int) { searches[i].run() })

	set := Set{Neighbors: []Neighbor{}, Omissions: append([]Omission{}, c.omissions...)}
	var bound strings.Builder
	for _, s := range searches {
		set.Neighbors = append(set.Neighbors, s.found...)
		set.Omissions = append(set.Omissions, s.omitted...)
		for _, n := range s.found {
			fmt.Fprintf(&bound, "%s %d %d %s\x00", n.SHA256, n.Start, n.End, n.Path)
		}
	}
	set.SHA256 = digest.Bytes(bound.String())
	return set
}

// survey is what all the searches of one change share.
type survey struct {
	*Corpus
	// names is by family of languages first: a namesake in another is no rival.
	names map[string]map[string]*places
	// added holds each changed file's new lines, whose calls are up to date and under review already.
	added map[string]syntax.Spans
	// modules counts the files that are imported by each word.
	modules map[string]int
	// tests holds test files by the name of the file that they are named after.
	tests map[string][]*file
}

func (v *survey) prepare(searches []search) {
	for _, s := range searches {
		v.added[s.File.Path] = s.Added
		family := language.For(s.File.Path).Family
		if v.names[family] == nil {
			v.names[family] = map[string]*places{}
		}
		want := func(name string) {
			if v.names[family][name] == nil {
				v.names[family][name] = &places{}
			}
		}
		want(s.oldModule())
		for _, e := range s.leads.changed {
			want(e.name)
		}
		for _, m := range s.leads.called {
			want(m.name)
		}
	}
	for _, f := range v.files {
		v.modules[f.module]++
		if f.test {
			v.tests[testedStem(f.path)] = append(v.tests[testedStem(f.path)], f)
		}
	}
	v.index(v.names)
}

func testedStem(test string) string {
	name := strings.TrimPrefix(stem(test), "test_")
	for _, suffix := range []string{"_test", "_spec", "Tests", "Test", "-test", "-spec"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}
