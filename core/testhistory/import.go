package testhistory

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/secret"
)

// ImportRequest asks to record the reports of one run, or to merge exported history.
type ImportRequest struct {
	Scope
	Origin
	// Paths are files, folders, globs and zips, from the current folder. "-" is Stdin.
	Paths             []string
	Stdin             io.Reader
	RepeatsAreRetries bool
	Runner            testreport.Runner
}

// Imported says what an import stored.
type Imported struct {
	// RunSummary is nil where the files held only exported history.
	*RunSummary
	// Cases counts the cases as they stand in the files.
	Cases      testreport.Counts       `json:"cases"`
	Unreadable []testreport.Unreadable `json:"unreadable"`
	// Unchanged says that the same import had been made before.
	Unchanged bool    `json:"unchanged,omitempty"`
	Merged    *Merged `json:"merged,omitempty"`
}

// arrival is a run that has been read and not yet stored.
type arrival struct {
	*project
	run     *run
	batch   *testreport.Batch
	tests   *roster
	results *results
	runner  testreport.Runner
	// declaredRetries is the user's word that repeats are retries.
	declaredRetries bool
}

// Import stores all that it could read, in one transaction.
func (s *Service) Import(ctx context.Context, request ImportRequest) (result Imported, err error) {
	var archives []*archive
	a, err := s.receive(ctx, request, testreport.Sources{Paths: request.Paths, Stdin: request.Stdin, Claim: func(in *bufio.Reader) (bool, error) {
		read, err := readArchive(in)
		if read != nil {
			archives = append(archives, read)
		}
		return read != nil, err
	}})
	if err != nil {
		return result, err
	}
	result.Cases, result.Unreadable = testreport.Count(a.batch.Reports...), append([]testreport.Unreadable{}, a.batch.Unreadable...)
	err = s.update(ctx, a.project, func(db *records) error {
		db.linkToRepository(a.project)
		if len(archives) > 0 {
			result.Merged = db.mergeArchives(archives)
		}
		a.run.Unreadable = slices.DeleteFunc(a.run.Unreadable, isArchiveFault)
		if len(a.batch.Reports)+len(a.run.Unreadable) == 0 {
			return nil
		}
		stored, changed := a.record(db, s.now())
		result.RunSummary, result.Unchanged = new(stored.summary()), !changed
		return nil
	})
	return result, err
}

// receive reads the sources while git and the store are being asked.
func (s *Service) receive(ctx context.Context, request ImportRequest, sources testreport.Sources) (*arrival, error) {
	if err := request.check(); err != nil {
		return nil, err
	}
	if err := checkRunner(request.Runner); err != nil {
		return nil, err
	}
	a := &arrival{runner: request.Runner, declaredRetries: request.RepeatsAreRetries}
	var asking sync.WaitGroup
	var projectErr, err error
	asking.Go(func() {
		if a.project, projectErr = openProject(ctx, request.Scope); projectErr == nil {
			a.run = s.describe(ctx, a.project, request.Origin)
		}
	})
	a.batch, err = testreport.Load(ctx, sources)
	if asking.Wait(); projectErr != nil {
		return nil, projectErr
	} else if err != nil {
		return nil, err
	}
	a.run.Unreadable = slices.Clone(a.batch.Unreadable)
	a.run.LastImport = shortDigest(fmt.Sprint(a.files(), a.run.Unreadable, request.Shard, request.Partial,
		request.RepeatsAreRetries, request.Time.UTC(), a.run.exitedBadly(), a.retriesIn(a.run)))
	a.gather()
	return a, ctx.Err()
}

func checkRunner(runner testreport.Runner) error {
	if runner != "" && !slices.Contains(testreport.Runners(), runner) {
		return fault.Errorf("unknown runner %q; give one of %v", runner, testreport.Runners())
	}
	return nil
}

// retriesIn says whether repeats in the run are retries: a runner that exits with 0 has forgiven them.
func (a *arrival) retriesIn(r *run) bool {
	return a.declaredRetries || r.ExitCode != nil && *r.ExitCode == 0
}

// gather merges the reports' cases, and notes in the header what the reports say of themselves.
func (a *arrival) gather() {
	a.run.Millis, a.run.Alarms, a.run.Labels = 0, nil, nil
	var total time.Duration
	for _, report := range a.batch.Reports {
		part := &run{Labels: report.Shards}
		for _, alarm := range report.Alarms {
			part.Alarms = append(part.Alarms, cut(secret.Mask(alarm)))
		}
		total += report.Duration
		if len(part.Alarms)+len(part.Labels) > 0 {
			a.run.join(part)
		}
	}
	a.run.Millis = total.Round(time.Millisecond).Milliseconds()
	a.tests, a.results = a.project.gather(a.batch.Reports, a.retriesIn(a.run), a.runner)
}

func (a *arrival) files() (digests []string) {
	for _, report := range a.batch.Reports {
		digests = append(digests, report.Digest)
	}
	slices.Sort(digests)
	return digests
}

// continues returns the stored run that the arrival is a part or a repeat of, or nil.
func (a *arrival) continues(all runs) *run {
	r := a.run
	if r.Key != "" {
		return all.where(func(other *run) bool { return other.ID == r.ID }).latest()
	}
	last := all.inCycle(r.Cycle).inLane(r.lane()).latest()
	if last == nil || last.Key != "" || !last.hasCodeOf(r) {
		return nil
	}
	isMissingShard := r.ShardCount > 0 && last.ShardCount == r.ShardCount && !slices.Contains(last.Shards, r.Shards[0])
	if isMissingShard || last.LastImport == r.LastImport {
		return last
	}
	return nil
}

// record stores the arrival as a new run, or joins it to the run that it continues.
func (a *arrival) record(db *records, now time.Time) (stored *run, changed bool) {
	all := db.runs()
	stored, results, files := a.continues(all), newResults(), []string(nil)
	if stored == nil {
		stored = a.run
		stored.date(all, now)
	} else {
		files = db.files(stored)
		a.leaveOut(setOf(files))
		before := *stored
		stored.join(a.run)
		if len(a.batch.Reports) == 0 && stored.equals(&before) {
			return stored, false
		}
		stored.LastImport, results = a.run.LastImport, db.results(stored)
	}
	files, a.batch = append(files, a.files()...), nil // The cases are merged, and their memory can serve the store.
	numbers, ids := db.enrol(stored.Cycle, a.tests)
	results.absorbAll(a.results, numbers, a.declaredRetries)
	db.save(stored, results, ids, files)
	return stored, true
}

// leaveOut drops the reports that the run already has.
func (a *arrival) leaveOut(known map[string]bool) {
	count := len(a.batch.Reports)
	a.batch.Reports = slices.DeleteFunc(a.batch.Reports, func(r *testreport.Report) bool { return known[r.Digest] })
	if len(a.batch.Reports) < count {
		a.gather()
	}
}

// date gives a run with no time of its own the present one, kept after the runs before it where clocks are coarse.
func (r *run) date(all runs, now time.Time) {
	if !r.CreatedAt.IsZero() {
		return
	}
	r.CreatedAt = now.UTC()
	if last := all.latest(); last != nil && !r.CreatedAt.After(last.CreatedAt) && last.CreatedAt.Sub(now) < time.Minute {
		r.CreatedAt = last.CreatedAt.Add(time.Microsecond)
	}
}
