package team

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/testhistory"
)

const checkpointLife = 30 * 24 * time.Hour

// Sweep removes expired checkpoints and, if retain is set, the runs, reviews and audit events that are older.
// Each cycle keeps its latest runs, and the default branch's, whatever their age. Replicas may sweep at once.
func (s Service) Sweep(ctx context.Context, now time.Time, retain time.Duration) error {
	caller := Operator("retention")
	ctx = WithCaller(ctx, caller)
	all, err := ListProjects.Call(ctx, s, testhistory.Scope{})
	oldest := time.Unix(0, 0)
	if retain > 0 {
		oldest = now.Add(-retain)
	}
	for _, project := range all.Projects {
		db := &journal{Store: s.Store, caller: caller, project: project.Name, action: "expire"}
		if retain > 0 {
			scope := testhistory.CycleScope{Scope: testhistory.Scope{Project: project.Name}}
			r := records{testhistory.NewService(db).At(now), db}
			_, pruneErr := r.prune(ctx, testhistory.PruneRequest{CycleScope: scope, Before: oldest, Keep: new(testhistory.DefaultWindow)})
			err = errors.Join(err, pruneErr)
		}
		if db.subject = "old checkpoints"; retain > 0 {
			db.subject += ", and reviews and audit events before " + moment(oldest)
		}
		err = errors.Join(err, db.updateReviews(ctx, func(tx *store.Tx) error {
			return errors.Join(
				expire(tx, project.key(savedPrefix), now.Add(-checkpointLife), project.key(answerPrefix)),
				expire(tx, project.key(summaryPrefix), oldest, project.key(reviewPrefix)),
				expire(tx, project.key(witnessPrefix), oldest, ""),
				expire(tx, project.key(auditPrefix), oldest, ""),
				addWitnesses(tx, project.Project),
			)
		}))
	}
	return errors.Join(err, s.Store.UpdateProject(ctx, store.NoProject, func(tx *store.Tx) error {
		return expire(tx, store.NoProject.Key(auditPrefix), oldest, "")
	}))
}

// expire deletes the keys PREFIX TIME/NAME from before oldest, and the record of each name under named, if that is given.
func expire(tx *store.Tx, prefix string, oldest time.Time, named string) (err error) {
	for key := range tx.Scan(store.Range{Prefix: prefix, After: prefix + stamp(oldest), Reverse: true}) {
		if _, name, _ := strings.Cut(key[len(prefix):], "/"); named != "" {
			err = errors.Join(err, tx.Delete(named+name))
		}
		err = errors.Join(err, tx.Delete(key))
	}
	return err
}
