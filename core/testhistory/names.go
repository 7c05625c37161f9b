package testhistory

import (
	"context"
	"errors"
	"slices"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/evidence/git"
)

// What this machine remembers of its repositories' names. None of it is a Backend's business.

// lastNameKey holds the name that a git folder's runs were last recorded under, where that is not the folder's own.
func lastNameKey(p *project) string {
	return store.NoProject.Key("history-name/" + shortDigest(p.folderName))
}

func (s *Service) lastName(ctx context.Context, p *project) (name string, err error) {
	err = s.store.View(ctx, func(tx *store.Tx) (err error) {
		if name, err = store.GetJSON[string](tx, lastNameKey(p)); errors.Is(err, store.ErrNotFound) {
			name, err = p.folderName, nil
		}
		return err
	})
	return name, err
}

func (s *Service) saveLastName(ctx context.Context, p *project) error {
	return s.store.Update(ctx, func(tx *store.Tx) error { return store.PutJSON(tx, lastNameKey(p), p.ownName) })
}

// followRename copies a repository's history, once, when an origin is added, changed or removed.
// A folder that now holds another repository, as on a CI runner, has none of the recorded commits and takes nothing.
func (s *Service) followRename(ctx context.Context, p *project) error {
	former, err := s.lastName(ctx, p)
	if err != nil || former == p.ownName {
		return err
	}
	latest, err := read(ctx, s, Scope{Project: former}, func(b *book) ([]string, error) {
		return b.recent.last(DefaultWindow).names(func(r *run) string { return r.Commit }), nil
	})
	if err != nil || len(latest) == 0 {
		return err
	}
	if slices.ContainsFunc(latest, func(commit string) bool {
		return !git.IsID(commit) && former == p.folderName || git.IsID(commit) && p.resolve(ctx, commit) != ""
	}) {
		archive, err := s.Export(ctx, CycleScope{Scope: Scope{Project: former}})
		if err == nil {
			_, err = s.Import(ctx, Upload{Scope: Scope{Project: p.ownName}, Archives: []*Archive{archive}})
		}
		if err != nil {
			return err
		}
	}
	return s.saveLastName(ctx, p)
}

// remember notes the name that a repository's runs are recorded under. One that the user gave lets a review find them.
func (s *Service) remember(ctx context.Context, p *project) error {
	if p.repo == nil {
		return nil
	}
	if p.name != p.ownName {
		return s.update(ctx, p.ownName, func(db *records) error {
			db.setJSON(aliasPart+shortDigest(p.name), p.name)
			return nil
		})
	}
	if last, err := s.lastName(ctx, p); err != nil || last == p.name {
		return err
	}
	return s.saveLastName(ctx, p)
}

func (s *Service) aliases(ctx context.Context, p *project) (names []string, err error) {
	err = s.view(ctx, p.ownName, func(db *records) error {
		for _, key := range db.keys(aliasPart) {
			names = append(names, getJSON[string](db, key))
		}
		return nil
	})
	return names, err
}

// hasHistory says whether any project has a run, without asking git anything.
func (s *Service) hasHistory(ctx context.Context) (found bool, err error) {
	err = s.store.View(ctx, func(tx *store.Tx) error {
		for project := range store.Projects(tx) {
			if _, found = tx.First(store.Range{Prefix: project.Key(keyPrefix)}); found {
				break
			}
		}
		return nil
	})
	return found, err
}
