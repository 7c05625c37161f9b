package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/testhistory"
)

// journal is a store on which each change to a project also updates its entry and its audit log, in one transaction.
type journal struct {
	store.Store
	caller          Caller
	project, action string
	// subject says in the log what was written.
	subject string
	// cycle, if set, is the only one whose runs the write can change.
	cycle string
	// admit, if set, may refuse the write or learn from it.
	admit func(*projectEntry) error
}

// isTrusted says that the caller is more than a contributor.
func (j *journal) isTrusted() bool { return j.caller.Grants.In(j.project).Includes(Writer) }

// lane gives a contributor's work on a detached HEAD a branch of its own, which no ref can name.
func (j *journal) lane(branch, commit string) string {
	if branch == "" && commit != "" && j.caller.Grants.In(j.project) == Contributor {
		return fmt.Sprintf("detached:%.12s", commit)
	}
	return branch
}

func (j *journal) keys() store.Project { return store.ProjectNamed(j.project) }

// UpdateProject is a write to the test history. It keeps the project's standing with it, so that no reader works that out.
func (j *journal) UpdateProject(ctx context.Context, _ store.Project, write func(*store.Tx) error) error {
	return j.change(ctx, write, func(tx *store.Tx, p *projectEntry) error {
		scope := testhistory.CycleScope{Scope: testhistory.Scope{Project: p.Name}, Cycle: j.cycle}
		if slices.ContainsFunc(p.Cycles, func(c testhistory.CycleStanding) bool { return c.Cycle != j.cycle && c.Outcome == testhistory.Failed }) {
			scope.Cycle = "" // An upload may change the quarantine, which holds in all.
		}
		fresh, err := testhistory.NewService(within{tx: tx}).Standing(ctx, testhistory.BranchRequest{CycleScope: scope, Branch: p.DefaultBranch})
		p.Cycles = append(slices.DeleteFunc(p.Cycles, func(c testhistory.CycleStanding) bool { return c.Cycle == cmp.Or(scope.Cycle, c.Cycle) }), fresh...)
		slices.SortFunc(p.Cycles, func(a, b testhistory.CycleStanding) int { return strings.Compare(a.Cycle, b.Cycle) })
		return err
	})
}

// within is a store that reads a running transaction.
type within struct {
	store.Store
	tx *store.Tx
}

func (w within) View(_ context.Context, read func(*store.Tx) error) error { return read(w.tx) }

// updateReviews is a write that may add or remove reviews. It keeps their figures with it.
func (j *journal) updateReviews(ctx context.Context, write func(*store.Tx) error) error {
	return j.change(ctx, write, restateReviews)
}

// update is any other write.
func (j *journal) update(ctx context.Context, write func(*store.Tx) error) error {
	return j.change(ctx, write, func(*store.Tx, *projectEntry) error { return nil })
}

func (j *journal) change(ctx context.Context, write func(*store.Tx) error, restate func(*store.Tx, *projectEntry) error) error {
	keys := j.keys()
	return j.Store.UpdateProject(ctx, keys, func(tx *store.Tx) error {
		project, err := store.GetJSON[projectEntry](tx, keys.Entry())
		if errors.Is(err, store.ErrNotFound) {
			project, err = projectEntry{Project: Project{ID: idOf(keys), Name: j.project}}, nil
		}
		if err == nil && j.admit != nil {
			err = j.admit(&project)
		}
		if err == nil {
			err = write(tx)
		}
		if err != nil || !tx.Changed() {
			return err
		}
		if err := restate(tx, &project); err != nil {
			return err
		}
		event := Event{At: time.Now(), By: j.caller.Name, ByID: j.caller.ID, Action: j.action, Project: j.project, Subject: j.subject}
		project.noteNewest(auditPrefix, stamp(event.At.Add(1)))
		return errors.Join(store.PutJSON(tx, keys.Entry(), project), Log(tx, event))
	})
}
