package testhistory

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

// Unrun is a test that failed when it last ran, and that a later state has no result for. Only the source tells a test
// that was left out from one that is gone, so a Client looks there, and asks again with Checkout.LeftOut.
type Unrun struct {
	Key string `json:"key"`
	Selector
	// Skipped says that a later report has it, as Jest and Vitest list what a filter leaves out.
	Skipped bool `json:"skipped,omitempty"`
	// Namesakes are the stems of tests that ran, which end in the same word and may be this one under another name.
	Namesakes []string `json:"namesakes,omitempty"`
	// Apart says that all of them ran beside it before, in other classes of its file.
	Apart bool `json:"apart,omitempty"`

	id identity
	// known are the state in which it failed and those before, and later those after.
	known baseline
	later runs
}

const (
	maxUnrun     = 1000
	maxNamesakes = 50
)

// unrun lists them for all the states, where there is a clone to look in that has not yet been.
func (t trial) unrun() (all []Unrun) {
	for _, state := range t.states {
		if t.checkout.Commit != "" && len(t.checkout.LeftOut) == 0 {
			all = append(all, t.unrunIn(state)...)
		}
	}
	return all
}

// settleUnrun lists them for the sender of an import. What that then finds in the source is kept for those who have no clone.
func (b *book) settleUnrun(h *Header) []Unrun {
	if len(b.checkout.LeftOut) > 0 {
		b.setJSON(leftOutPart+h.ID, lists.First(b.checkout.LeftOut, maxUnrun))
	}
	return trial{book: b, states: b.states(h.Cycle).inLane(h.lane()).withCode(h.code())}.unrun()
}

// leftOut samples those that a Client has found in the source.
func (t trial) leftOut(state *run) (left *Sample) {
	keys := t.checkout.LeftOut
	for _, h := range state.imports {
		if t.checkout.NoClone {
			keys = append(keys, decode[[]string](t.records, t.find(leftOutPart+h.ID))...)
		}
	}
	if len(keys) == 0 {
		return nil
	}
	isLeftOut := lists.Set(keys)
	for _, u := range t.unrunIn(state) {
		if isLeftOut[u.Key] {
			left = left.with(u.id, false)
		}
	}
	return left
}

func tellLeftOut(left *Sample) string {
	return cut("the run left out "+left.tell("that failed before and that the source still has")) +
		"; run each (check filters and build tags), or skip, delete or quarantine it"
}

// answerForLeftOut makes the block of one run incomplete for them, if the run is meant to be whole. Otherwise it adds a note.
func (b *book) answerForLeftOut(block *Failures, r *run) {
	state := b.all.inCycle(r.Cycle).inLane(r.lane()).withCode(r.code()).prefer(func(other *run) bool { return other.isOfCI() == r.isOfCI() }).state()
	t := trial{book: b, states: runs{state}}
	block.Unrun = t.unrun()
	if left := t.leftOut(state); left != nil && block.Gate == Passed && r.isMeantWhole(state, t.commitsBefore(state)[0]) {
		block.doubt(tellLeftOut(left))
	} else if left != nil {
		block.Notes = append(block.Notes, tellLeftOut(left))
	} else if short := shortfall(state, t.baselineOf(state)); short != "" && !r.isOfCI() { // In CI, other jobs may be running the rest.
		block.Notes = append(block.Notes, short)
	}
}

// isMeantWhole holds in CI once its state has each job of the commit before, and by hand where it ran all that passed there.
func (r *run) isMeantWhole(state, before *run) bool {
	if !r.isOfCI() {
		return !before.marks().any(func(test int) bool { return before.marks().passed(test) && !r.marks().ran(test) })
	}
	return !slices.ContainsFunc(jobsOf(before.imports), func(job []*Header) bool {
		come := lists.Where(state.imports, func(h *Header) bool { return h.Job == job[0].Job })
		return job[0].isOfCI() && (len(come) == 0 || copiesOf(come) < copiesOf(job))
	})
}

func (t trial) unrunIn(state *run) (found []Unrun) {
	if state.Commit == "" || state.isPartial() && !state.isRerun() {
		return nil
	}
	before := t.commitsBefore(state)
	for i, earlier := range before {
		if state.lacksFailureOf(earlier) {
			found = append(found, t.lastFailedIn(earlier, slices.Concat(runs{state}, before[:i]), baseline(before[i:]))...)
		}
	}
	found = lists.First(found, maxUnrun)
	t.addNamesakes(found, state)
	return found
}

// lastFailedIn lists an earlier state's failures that none of the later ones has run. The first of those is the one that is judged.
func (t trial) lastFailedIn(earlier *run, later runs, known baseline) (found []Unrun) {
	state, ids := later[0], t.tests(earlier.Cycle)
	quarantine, _ := t.quarantine()
	hasNewTest := sync.OnceValue(func() bool {
		return state.marks().any(func(test int) bool { return state.marks().ran(test) && known.lastKnown(test) == nil })
	})
	skippedFiles := sync.OnceValue(func() []identity { return later.skippedFiles(ids) })
	for _, test := range slices.Sorted(maps.Keys(earlier.failures())) {
		f, id := earlier.failures()[test], ids[test]
		isSkipped := later.haveSkipped(test) || slices.ContainsFunc(skippedFiles(), func(file identity) bool { return file.holds(id) })
		ranInstead := func(s *run) bool { return s.fold().ranInstead(earlier, test) }
		switch {
		case !earlier.marks().fails(test) || later.haveRun(test) || slices.ContainsFunc(later, ranInstead):
		case isSkipped && !filtersBySkipping(f.Runner):
		case f.isOwn() && quarantine.reason(id, f.File) != "":
		case f.Synthetic && hasNewTest(): // A suite that did not load has no name to go by, so any new test may be its own.
		case state.any(func(h *Header) bool { return h.Job == "" || h.Job == f.from.Job }): // Another job may not run for every commit.
			key := shortDigest(state.Cycle, state.Environment, string(id))
			found = append(found, Unrun{Key: key, Selector: *selectorOf(id, f), Skipped: isSkipped, id: id, known: known, later: later})
		}
	}
	return found
}

func filtersBySkipping(runner testreport.Runner) bool {
	return runner == testreport.Jest || runner == testreport.Vitest
}

// commitsBefore returns the nearest committed states: other branches' of the same code, the lane's, and its ancestors' on other branches.
func (t trial) commitsBefore(state *run) runs {
	isSame := func(s *run) bool { return s.code() == state.code() }
	lane := t.laneUpTo(state).newestFirst().where(func(s *run) bool { return !isSame(s) })
	ancestors := t.statesBefore(state, state.Commit, state.Branch)
	return lists.First(runs(union(slices.Concat(ancestors.where(isSame), lane), ancestors)).where(func(s *run) bool {
		return s.Tree == "" && s.Environment == state.Environment
	}), DefaultWindow)
}

func (r *run) lacksFailureOf(earlier *run) bool {
	if !slices.ContainsFunc(earlier.imports, (*Header).hasFailures) {
		return false
	}
	before := earlier.marks()
	return before.any(func(test int) bool { return before.fails(test) && !r.marks().ran(test) })
}

// addNamesakes takes them from a test's own file, from the tests that came after its failure, and from other cycles.
func (t trial) addNamesakes(found []Unrun, state *run) {
	if len(found) == 0 {
		return
	}
	byWord := map[string][]*Unrun{}
	for i, u := range found {
		word := lastWord(stem(u.Name))
		byWord[word] = append(byWord[word], &found[i])
	}
	add := func(cycle string, counts func(u *Unrun, test int, id identity) bool) {
		for test, id := range t.tests(cycle) {
			name := stem(id.name())
			for _, u := range byWord[lastWord(name)] {
				if len(u.Namesakes) < maxNamesakes && counts(u, test, id) {
					isApart := cycle == state.Cycle && id.group() != u.id.group() && u.known.lastKnown(test) != nil
					u.Apart = isApart && (u.Apart || len(u.Namesakes) == 0)
					u.Namesakes = union(u.Namesakes, []string{name})
				}
			}
		}
	}
	add(state.Cycle, func(u *Unrun, test int, id identity) bool {
		hasRun, isSkipped := u.later.haveRun(test), u.later.haveSkipped(test)
		if !hasRun && isSkipped && filtersBySkipping(u.Runner) {
			u.Skipped = u.Skipped || id.home() == u.id.home() && u.known.lastKnown(test) == nil
			return false
		}
		return (hasRun || isSkipped) && (id.home() == u.id.home() || u.known.lastKnown(test) == nil)
	})
	for _, other := range lists.GroupBy(t.all.where(func(r *run) bool { return r.Cycle != state.Cycle && r.code() == state.code() }), cycleOf) {
		add(other[0].Cycle, func(_ *Unrun, test int, _ identity) bool { return other.haveRun(test) })
	}
}

func (rs runs) haveRun(test int) bool {
	return slices.ContainsFunc(rs, func(r *run) bool { return r.marks().ran(test) })
}

func (rs runs) haveSkipped(test int) bool {
	return slices.ContainsFunc(rs, func(r *run) bool { return r.marks().skipped(test) })
}

// skippedFiles are the skips without a group, which is how pytest lists a module that skips itself.
func (rs runs) skippedFiles(ids []identity) (files []identity) {
	for test, id := range ids {
		if rs.haveSkipped(test) && id.group() == (testreport.Group{}) {
			files = append(files, id)
		}
	}
	return files
}

// stem is a function's name without its parameters or subtests. A title stays whole.
func stem(name string) string {
	if end := lex.WordLength(name); end > 0 && end < len(name) && strings.ContainsAny(name[end:end+1], "[(/") {
		return name[:end]
	}
	return name
}

func lastWord(name string) string { return name[strings.LastIndex(name, " ")+1:] }

// home tells a test's file or package: its group, without a class in the module.
func (id identity) home() string {
	g := id.group()
	if dot := strings.LastIndex(g.Class, "."); dot >= 0 && strings.IndexFunc(g.Class[dot+1:], unicode.IsUpper) == 0 {
		g.Class = g.Class[:dot]
	}
	return cmp.Or(g.File, g.Class, g.Suite)
}
