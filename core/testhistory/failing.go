package testhistory

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/git"
)

// BlockOptions shapes a failure block.
type BlockOptions struct {
	Runner testreport.Runner `json:"runner,omitempty" doc:"For rerun commands, where a note asks for it: go, pytest, jest, maven, ..."`
	Paging
	// Traces adds each failure's trace, and Grid the runs that its history is of.
	Traces bool `json:"traces,omitempty" schema:"-"`
	Grid   bool `json:"grid,omitempty" schema:"-"`
}

// ShowRequest asks for one run.
type ShowRequest struct {
	Scope
	RunID string `json:"run_id"`
	BlockOptions
	// Test, if set, keeps only the failures that it names, and adds their traces.
	Test string `json:"test,omitempty" schema:"-"`
}

// Show returns a run and its failures.
func (s *Service) Show(ctx context.Context, request ShowRequest) (*Failures, error) {
	request.Traces = request.Traces || request.Test != ""
	return read(ctx, s, request.Scope, func(b *book) (*Failures, error) {
		r, err := b.run(request.RunID)
		if err != nil {
			return nil, err
		}
		block, err := trial{book: b, states: runs{r}, options: request.BlockOptions, only: request.Test}.judge()
		if err == nil && block.Gate == Passed && b.checkout.NoClone {
			block.Run.Problems = append(block.Run.Problems, b.commitAgainst(r)...)
		}
		return block, err
	})
}

// commitAgainst tells why a run's commit does not pass, though the run does.
func (b *book) commitAgainst(r *run) []string {
	holding, _ := b.quarantine()
	states := b.all.inCycle(r.Cycle).inBranch(r.Branch).withCode(r.code()).preferringCI().byEnvironment()
	if commit, _ := (trial{book: b, states: states, isGate: true}).weigh(holding); commit.Gate != Passed {
		return append([]string{fmt.Sprintf("the verdict above is of this run alone; that of its commit is %s", commit.Gate)}, commit.Run.Problems...)
	}
	return nil
}

// FailingRequest asks what fails at a commit, or in reports that are not to be stored.
type FailingRequest struct {
	CycleScope
	Branch      string   `json:"branch,omitempty" doc:"Default: the current one."`
	Commit      string   `json:"commit,omitempty"`
	Environment string   `json:"environment,omitempty"`
	Paths       []string `json:"paths,omitempty" doc:"Report files, folders, globs or zips to judge against the history. They are not stored."`
	BlockOptions
	// Recording is what a Client has read from Paths.
	Recording *Recording `json:"recording,omitempty" schema:"-"`
	// IsNewCycle says that the recording is a run that is being stored. Its own cycle counts, though it may have no runs yet.
	IsNewCycle bool `json:"is_new_cycle,omitempty" schema:"-"`

	// The rest is for the Client. Paths start from Dir.
	BaseBranch        string    `json:"-"`
	Dir               string    `json:"-"`
	Stdin             io.Reader `json:"-"`
	ExitCode          *int      `json:"-"`
	RepeatsAreRetries bool      `json:"-"`
}

// Failing returns the state of the code that is asked about, in each environment, and its failures.
func (s *Service) Failing(ctx context.Context, request FailingRequest) (*Failures, error) {
	if request.Recording != nil {
		return s.failingInRecording(ctx, request)
	}
	if len(request.Paths) > 0 {
		return nil, fault.Errorf("no files can be read here; import the reports, and ask about their commit")
	}
	return readCycle(ctx, s, request.CycleScope, func(b *book, cycle runs) (*Failures, error) {
		candidates, err := cycle.having("environment", request.Environment, environmentOf)
		if err == nil {
			candidates, err = candidates.ofBranch(request.Branch)
		}
		t := trial{book: b, options: request.BlockOptions, isGate: true, environment: request.Environment}
		if err == nil {
			candidates, err = t.choose(candidates, request)
		}
		if err != nil {
			return nil, err
		}
		if !b.checkout.ByHand {
			candidates = candidates.preferringCI()
		}
		t.doubtContributor(candidates.latest())
		t.states = candidates.byEnvironment()
		block, err := t.judge()
		if err == nil && t.stale == "" {
			block.Unrun = t.unrun()
		}
		return block, err
	})
}

// choose returns the runs of the code that is asked about. Where there are none it takes the nearest, and says so in t.stale.
func (t *trial) choose(rs runs, request FailingRequest) (runs, error) {
	at := t.checkout
	checkedOut := rs.where(func(r *run) bool { return r.Commit == at.Commit || r.Commit == at.Merge && at.Merge != "" })
	switch {
	case request.Commit != "":
		found := rs.where(func(r *run) bool {
			return r.Tree == "" && (r.Commit == request.Commit || len(request.Commit) >= 7 && strings.HasPrefix(r.Commit, request.Commit))
		})
		if len(found) == 0 {
			return nil, fault.Errorf("no run is recorded for the commit %q; the latest is of %q", cut(request.Commit), rs.latest().Commit)
		}
		return found.ownOrTrusted(at.Branch), nil
	case request.Branch != "" || at.Commit == "":
		if rs = rs.ownOrTrusted(at.Branch); request.Branch != "" {
			rs = rs.upToCI(t.lineage.upFrom(at.Commit))
		}
		if latest := rs.latest(); latest.Commit != at.Commit && t.lineage.upFrom(at.Commit)(latest) {
			t.tellStale(latest)
		}
		return t.ofCode(rs, rs.latest()), nil
	case len(checkedOut) > 0:
		found := checkedOut.prefer(func(r *run) bool { return r.Commit == at.Commit }).ownOrTrusted(at.Branch)
		return t.ofCode(found, found.latest()), nil
	}
	onBranch := rs.where(func(r *run) bool { return r.Branch == at.Branch || at.Branch == "" })
	isBefore := t.lineage.upFrom(at.Commit)
	nearest := cmp.Or(onBranch.where(isBefore).latest(), onBranch.latest(), rs.where(isBefore).latest())
	if nearest == nil {
		return nil, fault.Errorf("no run is recorded for %q, which is checked out; import one, or ask for another branch: the latest run is of %q",
			at.Branch, cmp.Or(rs.latest().Branch, rs.latest().Commit))
	}
	if git.IsID(nearest.Commit) || nearest.Commit == "" {
		t.tellStale(nearest)
	} else {
		t.notes = append(t.notes, fmt.Sprintf("git does not know %q, so these runs may not be of the code that is checked out", cut(nearest.Commit)))
	}
	return rs.inBranch(nearest.Branch).withCode(nearest.code()), nil
}

func (t *trial) tellStale(nearest *run) {
	t.stale = fmt.Sprintf("no run is recorded for %.12s; these results are of the commit %.12s", t.checkout.Commit, cmp.Or(nearest.Commit, "(none)"))
}

// doubtContributor keeps a contributor's run, which may name any commit, from deciding the gate of a base branch, or of a detached HEAD, which may be on one.
func (t *trial) doubtContributor(chosen *run) {
	branch := t.checkout.Branch
	mayBeBase := t.checkout.Commit != ""
	if branch != "" {
		mayBeBase = slices.ContainsFunc(t.all, func(r *run) bool { return r.BaseBranch == branch })
	}
	if chosen.Untrusted && chosen.Branch != branch && mayBeBase {
		t.stale = fmt.Sprintf("only a contributor's run is recorded for this commit; to go by it, ask for its branch %q", chosen.Branch)
	}
}

// ofCode keeps the runs of the latest one's commit: with the edits that are checked out, else with none, else with its own.
func (t *trial) ofCode(rs runs, latest *run) runs {
	at := t.checkout
	with := func(tree string) runs {
		return rs.where(func(r *run) bool { return r.Commit == latest.Commit && r.Tree == tree })
	}
	isCheckedOut := latest.Commit == at.Commit || latest.Commit == at.Merge
	switch {
	case latest.Commit == "":
	case isCheckedOut && len(with(at.Tree)) > 0:
		return with(at.Tree)
	case len(with("")) > 0 && (at.Tree == "" || !isCheckedOut || latest.Tree == ""):
		if isCheckedOut {
			t.otherEdits = "these results are of the commit, without the uncommitted edits; run the tests again, or ask with --commit HEAD"
		}
		return with("")
	case t.stale == "":
		t.otherEdits = "these results are of uncommitted edits that are not the ones checked out; run the tests again"
	}
	return rs.withCode(latest.code())
}

// failingInRecording judges a recording by itself, as if it had been imported just now.
func (s *Service) failingInRecording(ctx context.Context, request FailingRequest) (block *Failures, err error) {
	recording := request.Recording
	if err := recording.check(); err != nil {
		return nil, err
	}
	err = s.view(ctx, request.Project, func(db *records) error {
		h, in := recording.Header, &intake{db, db.headers()}
		if stored := db.book(request.Scope, in.imports); len(stored.all) > 0 && !request.IsNewCycle {
			cycle, err := stored.cycle(request.Cycle)
			if err != nil {
				return err
			}
			h.Cycle = cycle[0].Cycle
		}
		// Reports that have just been imported must not count twice.
		last := latestIn(in.imports, &h)
		in.imports = slices.DeleteFunc(in.imports, func(other *Header) bool {
			return other.ID == h.ID || other == last && other.Commit == h.Commit && other.Tree == h.Tree &&
				len(recording.Files) > 0 && isSubset(recording.Files, db.files(other))
		})
		in.place(&h)
		numbers, ids := recording.roster.enrol(db.tests(h.Cycle))
		db.identities[h.Cycle], h.held, h.Run, h.Shards, h.ShardCount = ids, recording.Results.renumbered(numbers), "", nil, 0
		h.settle(h.held, ids)
		b := db.book(request.Scope, append(in.imports, &h))
		judged := b.all.where(func(r *run) bool { return r.Header == &h })
		judged[0].ID = ""
		block, err = trial{book: b, states: judged, options: request.BlockOptions}.judge()
		if err == nil && request.IsNewCycle && !h.Partial && max(recording.Header.ShardCount, h.Nodes) <= 1 {
			b.answerForLeftOut(block, judged[0])
		}
		return err
	})
	return block, err
}
