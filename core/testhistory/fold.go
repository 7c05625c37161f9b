package testhistory

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// fold is what several imports of one code and environment say together. It does not depend on the order of their arrival.
//
// Within a job, a test's latest attempt stands. Between jobs, and within one attempt, its worst result does.
// A test that a later attempt leaves out keeps its result.
type fold struct {
	marks    marks
	failures map[int]failure
	// standing are the imports that no later attempt has redone. Only their crashes and missing files still count.
	standing []*Header
	// unrepeated counts failed imports that a later attempt seems to have redone, and cannot have: it had fewer.
	// So it is where the jobs of a matrix share a name and an environment, and only one is retried.
	unrepeated int
}

func (db *records) fold(imports []*Header) *fold {
	all := &fold{failures: map[int]failure{}}
	for _, job := range jobsOf(imports) {
		all.add(db.foldJob(job), 0)
	}
	slices.SortFunc(all.standing, byTime)
	all.standing = slices.Compact(all.standing)
	settled := results{Marks: all.marks, Failures: all.failures}
	settled.settleSubtests(func() []identity { return db.tests(imports[0].Cycle) })
	return all
}

// jobsOf splits imports by job. A rerun that names no job belongs to each.
func jobsOf(imports []*Header) [][]*Header {
	isLoose := func(h *Header) bool { return h.Job == "" && h.Partial }
	jobs := lists.GroupBy(slices.DeleteFunc(slices.Clone(imports), isLoose), func(h *Header) string { return h.Job })
	if len(jobs) == 0 {
		return [][]*Header{imports}
	}
	slices.SortFunc(jobs, func(a, b []*Header) int { return cmp.Compare(a[0].Job, b[0].Job) })
	return lists.Map(jobs, func(job []*Header) []*Header { return append(job, lists.Where(imports, isLoose)...) })
}

// execution is one attempt at a job.
type execution struct {
	run     string
	attempt int
}

func (h *Header) execution() execution { return execution{h.runID(), h.Attempt} }

// attemptsAt orders a job's imports: pipelines by time, their attempts by number, and an attempt's reruns after it.
func attemptsAt(job []*Header) [][]*Header {
	ended, isWhole := map[string]time.Time{}, map[execution]bool{}
	for _, h := range job {
		if h.CreatedAt.After(ended[h.pipeline()]) {
			ended[h.pipeline()] = h.CreatedAt
		}
		isWhole[h.execution()] = isWhole[h.execution()] || !h.Partial
	}
	isRerun := func(h *Header) bool { return h.Retry || h.Partial && isWhole[h.execution()] }
	job = slices.SortedFunc(slices.Values(job), func(a, b *Header) int {
		return cmp.Or(ended[a.pipeline()].Compare(ended[b.pipeline()]), cmp.Compare(a.pipeline(), b.pipeline()),
			cmp.Compare(a.Attempt, b.Attempt), falseFirst(a.Partial, b.Partial), falseFirst(isRerun(a), isRerun(b)), byTime(a, b))
	})
	return lists.GroupBy(job, func(h *Header) execution {
		if isRerun(h) {
			return execution{h.ID, -1}
		}
		return h.execution()
	})
}

func (db *records) foldJob(imports []*Header) *fold {
	job, pipeline := &fold{failures: map[int]failure{}}, ""
	for _, parts := range attemptsAt(imports) {
		attempt, relation := &fold{failures: map[int]failure{}}, flipped
		for _, h := range parts {
			attempt.add(db.foldOne(h), 0)
		}
		if slices.ContainsFunc(job.standing, func(h *Header) bool { return h.runID() == parts[0].runID() }) {
			relation = retried
		}
		if failed := db.retire(job, attempt); !parts[0].Partial && parts[0].Attempt > 0 && parts[0].pipeline() == pipeline {
			job.unrepeated = max(0, job.unrepeated+failed-len(parts))
		} else if !parts[0].Partial {
			job.unrepeated, pipeline = 0, parts[0].pipeline()
		}
		db.keepToOwnShare(job, attempt)
		job.dropLonePasses(attempt)
		attempt.dropLonePasses(job)
		job.add(attempt, relation)
	}
	return job
}

// keepToOwnShare drops an attempt's passes of tests that fail in another shard or node of its pipeline, as a setup that each runs may.
func (db *records) keepToOwnShare(job, next *fold) {
	for _, earlier := range job.standing {
		if !earlier.hasFailures() || slices.ContainsFunc(next.standing, func(h *Header) bool { return h.pipeline() != earlier.pipeline() || h.mayRepeat(earlier) }) {
			continue
		}
		for _, test := range db.stillFailing(earlier, job) {
			if next.marks.passed(test) {
				next.marks[test] = 0
			}
		}
	}
}

// dropLonePasses drops the passes of order-dependent tests that came with fewer tests than their failures in the other fold.
func (f *fold) dropLonePasses(other *fold) {
	for test, failure := range other.failures {
		if failure.PassedAlone && other.marks.fails(test) && f.marks.passed(test) && f.marks.counts().Ran() < failure.from.Counts.Ran() {
			f.marks[test] = 0
		}
	}
}

// mayRepeat says that it is of no other node or shard than an earlier import.
func (h *Header) mayRepeat(earlier *Header) bool {
	return (h.Node == "" || h.Node == earlier.Node) && (h.ShardCount == 0 || h.ShardCount != earlier.ShardCount || isSubset(earlier.Shards, h.Shards))
}

func (db *records) foldOne(h *Header) *fold {
	f := &fold{marks: db.marks(h), failures: maps.Clone(db.failures(h)), standing: []*Header{h}}
	for test, failure := range f.failures {
		failure.from = h
		f.failures[test] = failure
	}
	return f
}

func (f *fold) add(other *fold, relation mark) {
	for test, failure := range other.failures {
		_, isTold := f.failures[test]
		isLater := relation != 0 && other.marks.fails(test)
		if !isTold || isLater || other.marks.status(test) > max(f.marks.status(test), testreport.Passed) {
			f.failures[test] = failure
		}
	}
	f.marks = append(f.marks, make(marks, max(0, len(other.marks)-len(f.marks)))...)
	for test, mark := range other.marks {
		if mark != 0 {
			f.marks[test] = merge(f.marks[test], mark, relation)
		}
	}
	f.standing, f.unrepeated = append(f.standing, other.standing...), f.unrepeated+other.unrepeated
}

// retire drops from a job what its next attempt has put right without naming it: the crashes and vanished
// tests of the imports that it redid, and the failures of packages and suites whose tests now ran.
// It returns how many of those imports, reruns aside, were still failing.
func (db *records) retire(job, next *fold) (failed int) {
	redone := map[*Header]bool{}
	job.standing = slices.DeleteFunc(job.standing, func(h *Header) bool {
		if redone[h] = db.redoes(next, h); redone[h] && !h.Partial && (len(h.faults()) > 0 || len(db.stillFailing(h, job)) > 0) {
			failed++
		}
		return redone[h]
	})
	for test, failure := range job.failures {
		if job.marks.fails(test) && !next.marks.has(test) &&
			(redone[failure.from] || failure.Synthetic && next.ranIn(db.tests(failure.from.Cycle), test)) {
			job.marks[test] = 0
			delete(job.failures, test)
		}
	}
	return failed
}

// stillFailing lists the failures of an import that stand in a fold.
func (db *records) stillFailing(h *Header, in *fold) []int {
	marks := db.marks(h)
	return lists.Where(slices.Collect(maps.Keys(db.failures(h))), func(test int) bool { return marks.fails(test) && in.marks.fails(test) })
}

// redoes says whether a later attempt ran all that an import did. Names may hold a time or a random number,
// so it is enough that it ran most of the same tests, and no fewer.
func (db *records) redoes(later *fold, earlier *Header) bool {
	if !slices.ContainsFunc(later.standing, func(h *Header) bool {
		return h.mayRepeat(earlier) && !h.Partial && h.execution() != earlier.execution()
	}) {
		return false
	}
	var tests, again int
	marks, failures := db.marks(earlier), db.failures(earlier)
	for test := range marks {
		if marks.has(test) && (!marks.fails(test) || !failures[test].Synthetic) {
			if tests++; later.marks.has(test) {
				again++
			}
		}
	}
	return tests == 0 || 2*again > tests && later.marks.counts().Total >= tests
}

// ranIn says whether any test ran in the package or suite that has the number whole.
func (f *fold) ranIn(ids []identity, whole int) bool {
	return f.marks.any(func(test int) bool { return f.marks.ran(test) && ids[whole].holds(ids[test]) })
}
