package neighbors

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/qa-orch/qa-orch/evidence/base/memo"
	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/secret"
)

// outcome is what the search for one changed file finds.
type outcome struct {
	found   []Neighbor
	omitted []Omission
	// gone are the names whose spellings are sought once all searches have ended.
	gone []string
}

// marks hash the added lines of each changed file, which a search treats as seen.
func (v *survey) marks(subjects []Subject) map[*names.File]uint64 {
	marks := map[*names.File]uint64{}
	for _, subject := range subjects {
		for _, f := range []*names.File{subject.Head, subject.Base} {
			if added, isChanged := v.added[f.Path]; isChanged {
				marks[f] = xxhash.Sum64String(memo.Input(added))
			}
		}
	}
	return marks
}

// recall runs a subject's search, unless an earlier push has its outcome. All that a search reads of the survey,
// other than through the index, has to be named here.
func (v *survey) recall(subject Subject, marks map[*names.File]uint64) outcome {
	plain := subject
	plain.Head, plain.Base, plain.Enclosing = nil, nil, slices.Clone(subject.Enclosing)
	for i := range plain.Enclosing {
		plain.Enclosing[i].Body = "" // It follows from the head, and is long.
	}
	key := memo.Of("neighbours", memo.Input(plain), secret.OwnDigest(),
		memo.Input([]int{v.modules[subject.Head.Module], v.modules[subject.Base.Module]}), memo.Input(v.File(subject.Head.Path) == subject.Head))
	own, tests := []*names.File{subject.Head, subject.Base}, v.tests[names.Stem(subject.Head.Path)]
	return names.Keep(v.Index, names.Search{Key: key, Own: own, Given: tests, Marks: marks}, func(index *names.Index) outcome {
		traced := *v
		traced.Index = index
		s := search{survey: &traced, Subject: subject}
		s.run()
		return s.outcome
	})
}
