package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/store/badger"
	"github.com/qa-orch/qa-orch/core/store/postgres"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// Every back end passes the same suite.

func TestBadger(t *testing.T) {
	runSuite(t, func(t *testing.T) func() store.Store {
		dir := t.TempDir()
		return func() store.Store { return badger.Open(dir) }
	})
}

func TestPostgreSQL(t *testing.T) {
	server := testkit.StartPostgres(t)
	create := func(t *testing.T) func() store.Store {
		url := server.NewDatabase(t)
		return func() store.Store {
			s, err := postgres.Open(t.Context(), url)
			must(t, err)
			return s
		}
	}
	runSuite(t, create)

	t.Run("AWriteHoldsUpOnlyItsProject", func(t *testing.T) {
		s, busy, other := create(t)(), store.ProjectNamed("busy"), store.ProjectNamed("other")
		defer s.Close()
		var writers sync.WaitGroup
		defer writers.Wait()
		release, holding := make(chan struct{}), make(chan struct{}, 50)
		defer close(release)
		for range cap(holding) { // More than there are connections.
			writers.Go(func() {
				_ = s.UpdateProject(t.Context(), busy, func(tx *store.Tx) error {
					holding <- struct{}{}
					<-release
					return tx.Set(busy.Key("a"), nil)
				})
			})
		}
		<-holding
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		must(t, s.UpdateProject(ctx, other, func(tx *store.Tx) error { return tx.Set(other.Key("a"), nil) }))
		must(t, s.View(ctx, func(tx *store.Tx) error { _, err := tx.Get(other.Key("a")); return err }))
	})
	t.Run("ACurrentSchemaOpensWithoutTheRightToChangeIt", func(t *testing.T) {
		url := server.NewDatabase(t)
		s, err := postgres.Open(t.Context(), url)
		must(t, err)
		must(t, errors.Join(set(s, "a", []byte("kept")), s.Close()))
		for _, option := range []string{"default_transaction_read_only=on", "role=pg_read_all_data"} {
			t.Setenv("PGOPTIONS", "-c "+option)
			s, err := postgres.Open(t.Context(), url)
			must(t, err)
			if got, err := get(s, "a"); string(got) != "kept" || set(s, "a", nil) == nil {
				t.Errorf("with %s, got %q, %v, or a write went through", option, got, err)
			}
			must(t, s.Close())
		}
	})
	t.Run("ANewerSchemaIsRefused", func(t *testing.T) {
		url := server.NewDatabase(t)
		s, err := postgres.Open(t.Context(), url)
		must(t, err)
		must(t, s.Close())
		testkit.SQL(t, url, "INSERT INTO qa_orch_migrations VALUES (99)")
		if _, err := postgres.Open(t.Context(), url); err == nil || !strings.Contains(err.Error(), "newer") {
			t.Errorf("got %v", err)
		}
	})
}

// runSuite tests a back end. For each test, create makes empty storage and returns a function that opens it,
// as often as separate processes might. A store may be closed twice.
func runSuite(t *testing.T, create func(*testing.T) (open func() store.Store)) {
	for name, test := range map[string]func(*testing.T, func() store.Store){
		"BehavesLikeASortedMap":      behavesLikeASortedMap,
		"HugeTransaction":            hugeTransaction,
		"UpdatesNeverConflict":       updatesNeverConflict,
		"ViewsAreConsistent":         viewsAreConsistent,
		"APanicLeavesTheStoreUsable": aPanicLeavesTheStoreUsable,
		"Limits":                     limits,
		"ProjectsAreListed":          projectsAreListed,
	} {
		t.Run(name, func(t *testing.T) {
			open := create(t)
			test(t, func() store.Store {
				s := open()
				t.Cleanup(func() { must(t, s.Close()) })
				return s
			})
		})
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func set(s store.Store, key string, value []byte) error {
	return s.Update(context.Background(), func(tx *store.Tx) error { return tx.Set(key, value) })
}

func get(s store.Store, key string) (value []byte, err error) {
	err = s.View(context.Background(), func(tx *store.Tx) (err error) { value, err = tx.Get(key); return err })
	return value, err
}

func behavesLikeASortedMap(t *testing.T, open func() store.Store) {
	s := open()
	model := map[string]string{}
	key := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]byte{0, 'a', 'b', 0xff}), 1, 3), func(b []byte) string { return string(b) })
	bound := rapid.OneOf(rapid.Just(""), key)
	rollback := errors.New("rollback")
	rapid.Check(t, func(t *rapid.T) {
		draft := maps.Clone(model)
		err := s.Update(t.Context(), func(tx *store.Tx) error {
			t.Repeat(map[string]func(*rapid.T){
				"set": func(t *rapid.T) {
					k, v := key.Draw(t, "key"), strings.Repeat("xy", rapid.IntRange(0, 600).Draw(t, "size"))
					draft[k], _ = v, tx.Set(k, []byte(v))
				},
				"delete": func(t *rapid.T) {
					k := key.Draw(t, "key")
					delete(draft, k)
					_ = tx.Delete(k)
				},
				"get": func(t *rapid.T) {
					k := key.Draw(t, "key")
					got, err := tx.Get(k)
					if want, exists := draft[k]; string(got) != want || exists == errors.Is(err, store.ErrNotFound) {
						t.Fatalf("got %q, %v; want %q", got, err, want)
					}
				},
				"scan": func(t *rapid.T) {
					r := store.Range{Prefix: bound.Draw(t, "prefix"), After: bound.Draw(t, "after"), Reverse: rapid.Bool().Draw(t, "reverse")}
					want := slices.DeleteFunc(slices.Sorted(maps.Keys(draft)), func(k string) bool {
						return !strings.HasPrefix(k, r.Prefix) || r.After != "" && (k == r.After || k < r.After != r.Reverse)
					})
					if r.Reverse {
						slices.Reverse(want)
					}
					limit := rapid.IntRange(1, 40).Draw(t, "limit")
					var got []string
					for k := range tx.Scan(r) {
						if got = append(got, k); len(got) == limit {
							break
						}
					}
					if diff := cmp.Diff(want[:min(limit, len(want))], got, cmpopts.EquateEmpty()); diff != "" {
						t.Fatal(diff)
					}
				},
			})
			return rapid.SampledFrom([]error{nil, nil, rollback}).Draw(t, "end")
		})
		if err == nil {
			model = draft
		} else if !errors.Is(err, rollback) {
			t.Fatal(err)
		}
	})
}

func hugeTransaction(t *testing.T, open func() store.Store) {
	s := open()
	large := make([]byte, 20<<20)
	if os.Getenv("QA_ORCH_TOOLS") != "" {
		large = make([]byte, 200<<20)
	}
	_, _ = rand.NewChaCha8([32]byte{}).Read(large)
	const keys = 50_000
	must(t, s.Update(t.Context(), func(tx *store.Tx) error {
		for i := range keys {
			must(t, store.PutJSON(tx, fmt.Sprintf("n/%05d", i), i))
		}
		return tx.Set("large", large)
	}))
	must(t, s.Close())

	s = open()
	if got, err := get(s, "large"); !bytes.Equal(got, large) {
		t.Errorf("the large value came back with %d bytes, %v", len(got), err)
	}
	next := 0
	must(t, s.View(t.Context(), func(tx *store.Tx) error {
		for key := range tx.Scan(store.Range{Prefix: "n/"}) {
			if n, err := store.GetJSON[int](tx, key); n != next || err != nil {
				t.Fatalf("got %d, %v; want %d", n, err, next)
			}
			next++
		}
		return nil
	}))
	if next != keys {
		t.Errorf("got %d keys, want %d", next, keys)
	}
}

func updatesNeverConflict(t *testing.T, open func() store.Store) {
	stores := []store.Store{open(), open(), open()}
	project := store.ProjectNamed("shop")
	key := project.Key("count")
	const workers, each = 9, 20
	var group sync.WaitGroup
	for i := range workers {
		s := stores[i%len(stores)]
		update := s.Update
		if i%2 == 0 {
			update = func(ctx context.Context, write func(*store.Tx) error) error {
				return s.UpdateProject(ctx, project, write)
			}
		}
		group.Go(func() {
			for range each {
				_, _ = get(s, key)
				if err := update(t.Context(), func(tx *store.Tx) error {
					count, _ := store.GetJSON[int](tx, key)
					return store.PutJSON(tx, key, count+1)
				}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	if got, err := get(stores[0], key); string(got) != fmt.Sprint(workers*each) {
		t.Errorf("got %s, %v; want %d", got, err, workers*each)
	}
}

func aPanicLeavesTheStoreUsable(t *testing.T, open func() store.Store) {
	s := open()
	func() {
		defer func() { _ = recover() }()
		_ = s.Update(t.Context(), func(tx *store.Tx) error { panic(tx.Set("a", nil)) })
	}()
	if _, err := get(s, "a"); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("got %v, want ErrNotFound", err)
	}
}

func viewsAreConsistent(t *testing.T, open func() store.Store) {
	writer, reader := open(), open()
	var group sync.WaitGroup
	defer group.Wait()
	for i := range byte(20) {
		group.Go(func() {
			if err := writer.Update(t.Context(), func(tx *store.Tx) error {
				return errors.Join(tx.Set("a", []byte{i}), tx.Set("b", []byte{i}))
			}); err != nil {
				t.Error(err)
			}
		})
		must(t, reader.View(t.Context(), func(tx *store.Tx) error {
			a, _ := tx.Get("a")
			time.Sleep(time.Millisecond)
			if b, _ := tx.Get("b"); !bytes.Equal(a, b) {
				return fmt.Errorf("one view saw the updates %v and %v", a, b)
			}
			return nil
		}))
	}
}

func limits(t *testing.T, open func() store.Store) {
	s, longest := open(), strings.Repeat("\xff", store.MaxKeyBytes)
	must(t, set(s, longest, nil))
	if value, err := get(s, longest); len(value) != 0 || err != nil {
		t.Errorf("an empty value under the longest key reads as %q, %v", value, err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	write := func(tx *store.Tx) error { return tx.Set("a", nil) }
	for what, err := range map[string]error{
		"an empty key":     set(s, "", nil),
		"too long a key":   set(s, longest+"x", nil),
		"a write in View":  s.View(t.Context(), write),
		"another's key":    s.UpdateProject(t.Context(), store.ProjectNamed("shop"), write),
		"an ended context": s.Update(ended, write),
	} {
		if err == nil {
			t.Errorf("%s is accepted", what)
		}
	}
	must(t, s.Verify(t.Context()))
	must(t, s.View(t.Context(), func(tx *store.Tx) error {
		if keys := slices.Collect(tx.Scan(store.Range{Reverse: true})); !slices.Equal(keys, []string{longest}) {
			t.Errorf("the store holds %.20q", keys)
		}
		return nil
	}))
}

func projectsAreListed(t *testing.T, open func() store.Store) {
	s, want := open(), []store.Project{store.NoProject, store.ProjectNamed("a"), store.ProjectNamed("b")}
	slices.Sort(want)
	for _, project := range want {
		must(t, errors.Join(set(s, project.Key("history/1"), nil), set(s, project.Key("review/1"), nil)))
	}
	must(t, s.View(t.Context(), func(tx *store.Tx) error {
		if got := slices.Collect(store.Projects(tx)); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		return nil
	}))
}
