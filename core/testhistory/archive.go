package testhistory

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/secret"
)

const (
	archiveVersion = 1
	// archiveStart tells an archive from a report.
	archiveStart = `{"qa_orch_test_history":`
	archiveFault = "the exported history is "
)

// archive is exported history: one JSON document.
type archive struct {
	Version int            `json:"qa_orch_test_history"`
	Project string         `json:"project"`
	Cycles  []archiveCycle `json:"cycles"`
}

type archiveCycle struct {
	Name   string       `json:"name"`
	Tests  []identity   `json:"tests"`
	Runs   []archiveRun `json:"runs"`
	Causes []Cause      `json:"causes"`
}

type archiveRun struct {
	Header  run      `json:"header"`
	Files   []string `json:"files"`
	Results *results `json:"results"`
}

// Merged counts the runs and causes that were exported, or that an import added or changed.
type Merged struct {
	Runs   int `json:"runs"`
	Causes int `json:"causes"`
}

// Export writes the runs and causes of a cycle, or with none named of the whole project.
func (s *Service) Export(ctx context.Context, scope CycleScope, w io.Writer) (written Merged, err error) {
	b, err := s.openBook(ctx, scope.Scope)
	if err != nil {
		return written, err
	}
	if err := b.requireRuns(); err != nil {
		return written, err
	}
	a := archive{Version: archiveVersion, Project: b.name}
	err = s.view(ctx, b.project, func(db *records) error {
		chosen, err := db.runs().having("cycle", scope.Cycle, cycleOf)
		for _, name := range chosen.names(cycleOf) {
			causes := slices.SortedFunc(maps.Values(db.causes(name)), func(a, b Cause) int { return cmp.Compare(a.Signature, b.Signature) })
			cycle := archiveCycle{Name: name, Tests: db.tests(name), Causes: causes}
			for _, r := range chosen.inCycle(name) {
				cycle.Runs = append(cycle.Runs, archiveRun{*r, db.files(r), db.results(r)})
			}
			a.Cycles, written = append(a.Cycles, cycle), Merged{written.Runs + len(cycle.Runs), written.Causes + len(cycle.Causes)}
		}
		return err
	})
	if err != nil {
		return written, err
	}
	return written, json.MarshalWrite(w, a, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}

// ExportFile is Export into a file, which is replaced only once the export is whole.
func (s *Service) ExportFile(ctx context.Context, scope CycleScope, path string) (Merged, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return Merged{}, fault.Errorf("%s is not a file; name one, or leave it out to write to standard output", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".qa-orch-export-*")
	if err != nil {
		return Merged{}, fault.Errorf("cannot write %s: %w; check its folder", path, errors.Unwrap(err))
	}
	defer os.Remove(file.Name())
	written, err := s.Export(ctx, scope, file)
	if err = cmp.Or(err, file.Close()); err != nil {
		return written, err
	}
	return written, os.Rename(file.Name(), path)
}

// readArchive returns nil, and reads nothing, where in holds something else.
func readArchive(in *bufio.Reader) (*archive, error) {
	head, _ := in.Peek(100) // Whoever reads next meets the same error.
	if !strings.HasPrefix(strings.Join(strings.Fields(string(head)), ""), archiveStart) {
		return nil, nil
	}
	var a archive
	err := json.UnmarshalRead(in, &a)
	switch {
	case a.Version > archiveVersion:
		return nil, errors.New(archiveFault + "of a later format; upgrade qa-orch")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New(archiveFault + "truncated; export it again")
	case err != nil || !a.isValid():
		return nil, errors.New(archiveFault + "damaged; export it again")
	}
	a.mask()
	return &a, nil
}

// isArchiveFault says whether an unreadable file was an archive, which says nothing about any run.
func isArchiveFault(file testreport.Unreadable) bool {
	return strings.HasPrefix(file.Reason, archiveFault)
}

func (a *archive) isValid() bool {
	for _, cycle := range a.Cycles {
		if slices.ContainsFunc(cycle.Tests, func(id identity) bool { return !id.isValid() }) || len(setOf(cycle.Tests)) < len(cycle.Tests) ||
			slices.ContainsFunc(cycle.Causes, func(c Cause) bool { return c.Cycle != cycle.Name || !slices.Contains(Causes(), c.Cause) }) ||
			slices.ContainsFunc(cycle.Runs, func(r archiveRun) bool { return !r.isValid(cycle) }) {
			return false
		}
	}
	return true
}

func (r archiveRun) isValid(cycle archiveCycle) bool {
	const idLength = 12
	results := r.Results
	return len(r.Header.ID) == idLength && r.Header.Cycle == cycle.Name && results != nil &&
		len(results.Marks) == len(results.Millis) && len(results.Marks) <= len(cycle.Tests) &&
		!slices.ContainsFunc(results.Marks, func(m mark) bool {
			return m&statusBits > mark(testreport.Failed) || m != 0 && m&statusBits == 0
		})
}

// mask treats the archive's text like a report's, since anyone may have written it.
func (a *archive) mask() {
	for _, cycle := range a.Cycles {
		for i, cause := range cycle.Causes {
			cycle.Causes[i].Note = cut(secret.Mask(cause.Note))
		}
		for _, r := range cycle.Runs {
			for test, failure := range r.Results.Failures {
				failure.Message = cleanMessage(failure.Message)
				r.Results.Failures[test] = failure
			}
			for test, trace := range r.Results.Traces {
				r.Results.Traces[test] = secret.Mask(trace)
			}
		}
	}
}

func (db *records) mergeArchives(archives []*archive) *Merged {
	merged, known := &Merged{}, map[string]*run{}
	for _, r := range db.runs() {
		known[r.ID] = r
	}
	for _, a := range archives {
		for _, cycle := range a.Cycles {
			numbers, ids := db.enrol(cycle.Name, rosterOf(cycle.Tests))
			for _, incoming := range cycle.Runs {
				if stored := db.mergeRun(known[incoming.Header.ID], incoming, numbers, ids); stored != nil {
					known[stored.ID] = stored
					merged.Runs++
				}
			}
			merged.Causes += db.mergeCauses(cycle)
		}
	}
	return merged
}

// mergeRun returns the run as it was stored, or nil where ours has it all. Two machines may each hold some shards of one run.
func (db *records) mergeRun(ours *run, incoming archiveRun, numbers []int, ids []identity) *run {
	header, results, files := &incoming.Header, newResults(), incoming.Files
	if ours != nil {
		if ours.Cycle != header.Cycle {
			db.note(fmt.Errorf("run %s is in the cycle %q here, and in %q in the exported history", ours.ID, ours.Cycle, header.Cycle))
			return nil
		}
		ourFiles, before := db.files(ours), *ours
		files = union(slices.Clone(ourFiles), incoming.Files)
		ours.join(header)
		switch header = ours; {
		case len(files) == len(ourFiles): // It brings no report, but may know of a bad file or an exit code.
			if ours.Millis = before.Millis; ours.equals(&before) {
				return nil
			}
			db.setJSON(headerPart+ours.ID, ours)
			return ours
		case len(files) == len(incoming.Files):
			ours.Millis = incoming.Header.Millis
		default:
			results = db.results(ours)
		}
	}
	results.absorbAll(incoming.Results, numbers, false)
	db.save(header, results, ids, files)
	return header
}

// mergeCauses keeps the later of two causes for one signature.
func (db *records) mergeCauses(cycle archiveCycle) (changed int) {
	ours := db.causes(cycle.Name)
	for _, cause := range cycle.Causes {
		if cause.MarkedAt.After(ours[cause.Signature].MarkedAt) {
			db.saveCause(cause)
			changed++
		}
	}
	return changed
}
