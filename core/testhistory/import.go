package testhistory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// Upload is one import, as a Client has read and masked it. It is stored whole or not at all, and sending it again changes nothing.
type Upload struct {
	Scope
	// Recording is nil where the files held only exported history.
	Recording *Recording `json:"recording,omitempty"`
	Archives  []*Archive `json:"archives,omitempty"`
	// Owners are those of the recording's groups of tests, for a server, which cannot read CODEOWNERS. They are empty where there is none.
	Owners map[string][]string `json:"owners,omitzero"`
	// Quarantine is the base branch's, which a server cannot read either. It is nil where the sender could not.
	Quarantine []config.Quarantine `json:"quarantine,omitzero"`
	// Placed, if set, is told inside the transaction which run the recording has joined.
	Placed func(runID string) `json:"-"`
}

// Recording is the reports of one import, merged. Its results are numbered by its own list of tests.
type Recording struct {
	Entry
	Tests []identity `json:"tests"`

	// roster is Tests with an index, where it is at hand.
	roster *roster
}

// Entry is an import with its results.
type Entry struct {
	Header Header `json:"header"`
	// Files are the digests of its reports.
	Files   []string `json:"files"`
	Results *results `json:"results"`
}

// Imported says what an import stored.
type Imported struct {
	Offline
	// RunSummary is nil where the files held only exported history.
	*RunSummary
	// Cases counts the cases as they stand in the files.
	Cases      testreport.Counts       `json:"cases"`
	Unreadable []testreport.Unreadable `json:"unreadable"`
	// Unchanged says that the same import had been made before.
	Unchanged bool    `json:"unchanged,omitempty"`
	Merged    *Merged `json:"merged,omitempty"`
	// Unrun is for a Client that gave a Checkout, and removes it.
	Unrun []Unrun `json:"unrun,omitempty" schema:"-"`
}

func (r *Recording) check() error {
	if r.roster == nil {
		r.roster = rosterOf(r.Tests)
	}
	if len(r.roster.ids) < len(r.Tests) || !areValid(r.Tests) || !r.Results.isValid(len(r.Tests)) {
		return fault.Errorf("the recording's results do not fit its tests")
	}
	return r.Header.check()
}

// Import stores an upload.
func (s *Service) Import(ctx context.Context, upload Upload) (result Imported, err error) {
	if slices.ContainsFunc(upload.Archives, func(a *Archive) bool { return !a.isValid() }) {
		return result, fault.Errorf(archiveFault + "damaged; export it again")
	}
	recording := upload.Recording
	if recording != nil {
		if err := recording.check(); err != nil {
			return result, err
		}
	}
	err = s.update(ctx, upload.Project, func(db *records) error {
		in := &intake{db, db.headers()}
		if len(upload.Archives) > 0 {
			result.Merged = in.mergeArchives(upload.Archives)
		}
		if recording == nil {
			return nil
		}
		entry := recording.Entry
		in.place(&entry.Header)
		stored, isNew := in.add(entry, func() []int { return db.enrol(entry.Header.Cycle, recording.roster) })
		if isNew {
			in.saveOwners(stored, upload.Owners)
		}
		if isNew && upload.Quarantine != nil && !stored.Untrusted {
			db.setJSON(quarantinePart+stored.ID, upload.Quarantine)
		}
		if upload.Checkout != nil && stored.Untrusted == entry.Header.Untrusted {
			result.Unrun = db.book(upload.Scope, in.imports).settleUnrun(stored)
		}
		ofCode := slices.DeleteFunc(in.imports, func(h *Header) bool { return h.code() != stored.code() })
		joined := db.book(upload.Scope, ofCode).all.where(func(r *run) bool { return slices.Contains(r.imports, stored) })
		result.RunSummary, result.Unchanged = new(joined[0].summary()), !isNew
		if upload.Placed != nil {
			upload.Placed(result.ID)
		}
		return nil
	})
	return result, err
}

// Outdates says that the store has runs of an upload's commit, which without it would give a stale answer.
func (s *Service) Outdates(ctx context.Context, upload Upload) bool {
	found, _ := read(ctx, s, upload.Scope, func(b *book) (bool, error) { // A store that cannot be read gives no answer.
		return upload.Recording != nil && slices.ContainsFunc(b.all, func(r *run) bool { return r.Commit == upload.Recording.Header.Commit }), nil
	})
	return found
}

// intake adds imports to a project's.
type intake struct {
	*records
	imports []*Header
}

// latestIn returns the latest of the imports in a header's cycle and lane, or nil.
func latestIn(imports []*Header, h *Header) (latest *Header) {
	for _, other := range imports {
		if other.Cycle == h.Cycle && other.lane() == h.lane() && (latest == nil || byTime(other, latest) > 0) {
			latest = other
		}
	}
	return latest
}

// place dates an import, and finds the run that it belongs to where it has no key to say so: that of
// its job's latest import in the lane, if it repeats that import or is a shard that the run lacks.
// An import that repeats an earlier one's date too may repeat any.
func (in *intake) place(h *Header) {
	if h.CreatedAt.IsZero() || h.CreatedAt.Sub(in.now) > time.Minute { // A date to come would keep it among the latest runs.
		h.CreatedAt = in.now.UTC()
		for _, other := range in.imports {
			if !h.CreatedAt.After(other.CreatedAt) && other.CreatedAt.Sub(in.now) < time.Minute {
				h.CreatedAt = other.CreatedAt.Add(time.Microsecond) // The clock is coarse.
			}
		}
	}
	namesakes := lists.Where(in.imports, func(other *Header) bool { return other.runID() == h.Run })
	if len(namesakes) > 0 && !slices.ContainsFunc(namesakes, func(other *Header) bool { return other.Branch == h.Branch }) {
		h.Run = shortDigest(h.Run, h.Branch)[:idLength] // Its key and commit have named another branch's run.
	}
	ofJob := lists.Where(in.imports, func(other *Header) bool { return other.Job == h.Job })
	twins := lists.Where(ofJob, func(other *Header) bool {
		return other.CreatedAt.Equal(h.CreatedAt) && other.Commit == h.Commit && h.repeats(other)
	})
	if last := cmp.Or(latestIn(twins, h), latestIn(ofJob, h)); last != nil && in.continues(h, last) {
		h.Run, h.Amends = last.runID(), last.Amends
	} else if last := latestIn(in.imports, h); last != nil && h.Partial && cmp.Or(h.Commit, h.Tree, last.Commit, last.Tree) == "" {
		h.Amends = last.code()
	}
	if h.Run == "" {
		h.Run = in.newRunID(h)
	}
}

// newRunID follows from what an import holds, so that it is the same in every store. A later run of the same reports gets the next one.
func (in *intake) newRunID(h *Header) string {
	isTaken := lists.Set(lists.Map(in.imports, (*Header).runID))
	id := shortDigest(h.Cycle, h.Commit, h.Tree, h.Branch, h.Environment, h.Job, fmt.Sprint(h.Attempt, h.exitCode()), h.Digest)[:idLength]
	for isTaken[id] {
		id = shortDigest(id)[:idLength]
	}
	return id
}

// continues says whether an import with no key repeats another, or is a shard that the other's run lacks.
func (in *intake) continues(h, last *Header) bool {
	if h.Key != "" || last.Key != "" || last.Commit != h.Commit || last.Tree != h.Tree || last.Attempt != h.Attempt {
		return false
	}
	return h.repeats(last) || h.ShardCount > 0 && last.ShardCount == h.ShardCount && !slices.ContainsFunc(in.imports, func(other *Header) bool {
		return other.runID() == last.runID() && isSubset(h.Shards, other.Shards)
	})
}

// add stores an entry unless its run has all that it tells. It returns the header that stands for it.
func (in *intake) add(entry Entry, numbers func() []int) (stored *Header, isNew bool) {
	h, taken := &entry.Header, false
	var known Header
	var knownFiles []string
	for _, other := range in.imports {
		isSibling := other.Cycle == h.Cycle && other.Branch == h.Branch && other.execution() == h.execution() && other.Job == h.Job && other.Node == h.Node
		if other.ID != h.ID && !isSibling {
			continue
		}
		files := in.files(other)
		if len(files) > 0 && isSubset(files, entry.Files) {
			h.Millis = max(0, h.Millis-other.Millis) // A file counts once in a run.
		}
		if taken = taken || other.ID == h.ID; other.Untrusted && !h.Untrusted { // A contributor's import cannot stand for a writer's.
			continue
		}
		stored, knownFiles = other, append(knownFiles, files...)
		known.Alarms, known.Unreadable, known.Shards = union(known.Alarms, other.faults()), union(known.Unreadable, other.Unreadable), union(known.Shards, other.Shards)
	}
	if stored != nil && isSubset(entry.Files, knownFiles) && isSubset(h.faults(), known.Alarms) && isSubset(h.Unreadable, known.Unreadable) && isSubset(h.Shards, known.Shards) {
		return stored, false
	}
	if taken { // Two machines may each hold some shards of a run that has only its own id.
		h.Run, h.ID = h.runID(), shortDigest(fmt.Sprint(h.ID, entry.Files, h.faults(), h.Unreadable, h.Shards))[:idLength]
	}
	results := entry.Results.renumbered(numbers())
	h.settle(results, in.tests(h.Cycle))
	in.save(h, results, entry.Files)
	in.imports = append(in.imports, h)
	return h, true
}

// settle fills in what the header says about the results.
func (h *Header) settle(results *results, ids []identity) {
	results.settleSubtests(func() []identity { return ids })
	h.Counts = results.Marks.counts()
	for _, failure := range results.Failures {
		h.Unbuilt = cmp.Or(h.Unbuilt, failure.Synthetic)
	}
}
