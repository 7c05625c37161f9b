package testhistory

import (
	"slices"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
)

// run is a set of imports, seen as one: those of a run, or those of all the runs that make up the state of a commit.
type run struct {
	// Header is the latest import's.
	*Header
	ID      string
	imports []*Header
	// members are the runs of a state that has several.
	members runs
	// sisters are the imports of its pipeline's other attempts, which may hold the shards that it did not repeat.
	sisters []*Header
	// number is its place among the project's runs, by time.
	number int
	// position orders runs by their commits, or with none by time.
	position int64

	db      *records
	folded  *fold
	partial *bool
}

func (r *run) isSingle() bool { return len(r.imports) == 1 }

// fold reads only the marks of a single import: most runs are asked for nothing else.
func (r *run) fold() *fold {
	if r.folded == nil && r.isSingle() {
		r.folded = &fold{marks: r.db.marks(r.Header), standing: r.imports}
	} else if r.folded == nil {
		r.folded = r.db.fold(r.imports)
	}
	return r.folded
}

// isOneAttempt says that its imports are shards or jobs of which none repeats another. What fails in one then fails in the run,
// which spares a walk back through a long series of failures the folds.
func (r *run) isOneAttempt() bool {
	return !slices.ContainsFunc(r.imports, func(h *Header) bool { return h.execution() != r.execution() || h.Retry || h.Partial })
}

func (r *run) hasFailed() bool {
	return r.isOneAttempt() && slices.ContainsFunc(r.imports, (*Header).hasFailures) || r.outcome() == Failed
}

func (r *run) fails(test int) bool {
	return r.isOneAttempt() && slices.ContainsFunc(r.imports, func(h *Header) bool { return r.db.marks(h).fails(test) }) || r.marks().fails(test)
}

func (r *run) marks() marks { return r.fold().marks }

func (r *run) failures() map[int]failure {
	if r.fold().failures == nil {
		r.folded.failures = r.db.foldOne(r.Header).failures
	}
	return r.folded.failures
}

func (r *run) standing() []*Header {
	if r.isSingle() {
		return r.imports
	}
	return r.fold().standing
}

func (r *run) counts() testreport.Counts {
	if r.isSingle() {
		return r.Counts
	}
	return r.marks().counts()
}

// millis gives each test's longest time.
func (r *run) millis() []uint32 {
	longest := make([]uint32, len(r.marks()))
	for _, h := range r.imports {
		for test, millis := range r.db.millis(h) {
			if test < len(longest) {
				longest[test] = max(longest[test], millis)
			}
		}
	}
	return longest
}

func (r *run) totalMillis() (total int64) {
	for _, h := range r.standing() {
		total += h.Millis
	}
	return total
}

func (r *run) any(holds func(*Header) bool) bool { return slices.ContainsFunc(r.standing(), holds) }
