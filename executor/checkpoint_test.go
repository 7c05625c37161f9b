package executor

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/store/badger"
)

func TestPruningKeepsWhatWasUsedLast(t *testing.T) {
	c := checkpoints{store: badger.Open(t.TempDir()), project: store.ProjectNamed("shop"), maxBytes: 35_000}
	answerPrefix := c.project.Key(answerPrefix)
	defer c.store.Close()
	for _, key := range []string{"a", "b", "c", "d", "d", "e"} {
		if err := c.save(t.Context(), key, []byte(strings.Repeat(key, 10_000))); err != nil {
			t.Fatal(err)
		}
	}
	c.load(t.Context(), "a")
	if err := c.prune(t.Context()); err != nil {
		t.Fatal(err)
	}
	var answers, uses []string
	err := c.store.View(t.Context(), func(tx *store.Tx) error {
		answers, uses = slices.Collect(tx.Scan(store.Range{Prefix: answerPrefix})), slices.Collect(tx.Scan(store.Range{Prefix: usePrefix}))
		return nil
	})
	if kept := strings.ReplaceAll(strings.Join(answers, ""), answerPrefix, ""); err != nil || kept != "ade" || len(uses) != 3 {
		t.Errorf("kept %q, with the uses %v: %v", kept, uses, err)
	}
}

func TestAnAnswerServesOnlyItsProject(t *testing.T) {
	db := badger.Open(t.TempDir())
	defer db.Close()
	of := func(project store.Project) *checkpoints { return &checkpoints{store: db, project: project} }
	shop, mill := of(store.ProjectNamed("shop")), of(store.ProjectNamed("mill"))
	if err := errors.Join(shop.save(t.Context(), "own", nil), of(store.NoProject).save(t.Context(), "migrated", nil)); err != nil {
		t.Fatal(err)
	}
	if _, found := mill.load(t.Context(), "own"); found {
		t.Error("another project's answer was reused")
	}
	for _, key := range []string{"own", "migrated"} {
		if _, found := shop.load(t.Context(), key); !found {
			t.Errorf("the %s answer was not reused", key)
		}
	}
}
