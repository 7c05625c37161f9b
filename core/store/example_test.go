package store_test

import (
	"context"
	"fmt"
	"os"

	"github.com/qa-orch/qa-orch/core/store"
)

func Example() {
	dir, _ := os.MkdirTemp("", "store")
	defer os.RemoveAll(dir)
	s := store.Open(dir)
	defer s.Close()

	type run struct{ Failed int }
	err := s.Update(context.Background(), func(tx *store.Tx) error {
		if err := store.PutJSON(tx, "run/1", run{Failed: 3}); err != nil {
			return err
		}
		return store.PutJSON(tx, "run/2", run{Failed: 0})
	})
	fmt.Println(err)

	_ = s.View(context.Background(), func(tx *store.Tx) error {
		for newest, err := range store.ScanJSON[run](tx, store.Range{Prefix: "run/", Reverse: true}) {
			fmt.Println(newest.Failed, err)
		}
		return nil
	})
	// Output:
	// <nil>
	// 0 <nil>
	// 3 <nil>
}
