package store_test

import (
	"context"
	"fmt"
	"os"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/store/badger"
)

func Example() {
	dir, _ := os.MkdirTemp("", "store")
	defer os.RemoveAll(dir)
	s := badger.Open(dir)
	defer s.Close()

	type run struct{ Failed int }
	shop := store.ProjectNamed("example.com/shop")
	err := s.Update(context.Background(), func(tx *store.Tx) error {
		if err := store.PutJSON(tx, shop.Key("run/1"), run{Failed: 3}); err != nil {
			return err
		}
		return store.PutJSON(tx, shop.Key("run/2"), run{Failed: 0})
	})
	fmt.Println(err)

	_ = s.View(context.Background(), func(tx *store.Tx) error {
		for key := range tx.Scan(store.Range{Prefix: shop.Key("run/"), Reverse: true}) {
			newest, err := store.GetJSON[run](tx, key)
			fmt.Println(newest.Failed, err)
		}
		return nil
	})
	// Output:
	// <nil>
	// 0 <nil>
	// 3 <nil>
}
