package badger

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/qa-orch/qa-orch/core/store"
)

// TestMain lets the test program stand in for a process that writes or migrates until it is killed.
func TestMain(m *testing.M) {
	if dir := os.Getenv("STORE_TEST_DIR"); dir != "" {
		fmt.Fprintln(os.Stderr, writeForever(dir, os.Getenv("STORE_TEST_WRITER")))
		os.Exit(1)
	}
	if dir := os.Getenv("STORE_TEST_MIGRATE"); dir != "" {
		s := Open(dir)
		if err := errors.Join(s.Verify(context.Background()), s.Close()); err != nil {
			fmt.Println(err)
		}
		return
	}
	os.Exit(m.Run())
}

// generation is what a writer stores in its nth transaction: small, with a blob, or too large for Badger.
func generation(n int) (keys int, value []byte) {
	switch n % 4 {
	case 1:
		return 2, noise(byte(n), 2*inlineLimit)
	case 2:
		return 400, noise(byte(n), 4000)
	default:
		return 3, noise(byte(n), 100)
	}
}

// writeForever replaces the writer's keys again and again, and prints each acknowledged generation.
func writeForever(dir, writer string) error {
	s := Open(dir)
	for {
		var n int
		err := s.Update(context.Background(), func(tx *store.Tx) (err error) {
			if n, err = wholeGeneration(tx, writer); err != nil {
				return err
			}
			n++
			for key := range tx.Scan(store.Range{Prefix: writer + "/"}) {
				_ = tx.Delete(key)
			}
			keys, value := generation(n)
			for i := range keys {
				_ = tx.Set(fmt.Sprint(writer, "/", i), value)
			}
			return store.PutJSON(tx, writer, n)
		})
		if err != nil {
			return err
		}
		fmt.Println(n)
	}
}

// wholeGeneration returns the writer's latest generation, and an error unless exactly that one is stored.
func wholeGeneration(tx *store.Tx, writer string) (int, error) {
	n, err := store.GetJSON[int](tx, writer)
	missing, want := generation(n)
	if errors.Is(err, store.ErrNotFound) {
		missing, err = 0, nil
	}
	for key := range tx.Scan(store.Range{Prefix: writer + "/"}) {
		if got, err := tx.Get(key); !bytes.Equal(got, want) {
			return n, errors.Join(fmt.Errorf("%s is not of generation %d", key, n), err)
		}
		missing--
	}
	if missing != 0 {
		return n, fmt.Errorf("generation %d of %s lacks %d keys", n, writer, missing)
	}
	return n, err
}

// runAndKill starts a writer, kills it at a random moment, and returns the last generation that it acknowledged.
func runAndKill(t *testing.T, dir, writer string, random *rand.Rand) (acknowledged int) {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), "STORE_TEST_DIR="+dir, "STORE_TEST_WRITER="+writer)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		t.Error(err)
		return 0
	}
	lines := bufio.NewScanner(stdout)
	// Waiting for a commit first puts the kill inside the writer's own turn, on a machine of any speed.
	if random.IntN(3) > 0 && lines.Scan() {
		acknowledged, _ = strconv.Atoi(lines.Text())
	}
	time.Sleep(time.Duration(random.ExpFloat64() * float64(40*time.Millisecond)))
	_ = cmd.Process.Kill()
	for lines.Scan() {
		acknowledged, _ = strconv.Atoi(lines.Text())
	}
	if _ = cmd.Wait(); stderr.Len() > 0 {
		t.Errorf("%s: %s", writer, &stderr)
	}
	return acknowledged
}

func TestKilledProcessesLoseNothing(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	var group sync.WaitGroup
	for i := range uint64(8) {
		group.Go(func() {
			writer, random := fmt.Sprint("writer", i), rand.New(rand.NewPCG(i, i))
			for range scaled(3, 13) {
				acknowledged := runAndKill(t, dir, writer, random)
				stored := 0
				err := s.View(t.Context(), func(tx *store.Tx) (err error) { stored, err = wholeGeneration(tx, writer); return err })
				if err != nil || stored < acknowledged {
					t.Errorf("%s was told of generation %d, and the store has %d: %v", writer, acknowledged, stored, err)
				}
			}
		})
	}
	group.Wait()

	must(t, set(s, "large", noise(1, 2*inlineLimit)))
	if blobs, _ := os.ReadDir(filepath.Join(dir, blobDir)); len(blobs) > 8*2+1 {
		t.Errorf("%d blobs are left", len(blobs))
	}
}

func TestAStuckHolderIsNamed(t *testing.T) {
	dir := t.TempDir()
	holder, waiter := open(t, dir), open(t, dir)
	waiter.waitLimit = 50 * time.Millisecond
	must(t, holder.Update(t.Context(), func(*store.Tx) error {
		wantError(t, set(waiter, "a", nil), fmt.Sprint("locked by process ", os.Getpid()), "resume or end it")

		waiter.waitLimit = time.Hour
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		if err := waiter.View(ctx, nil); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a wait whose context ends gives %v", err)
		}
		return nil
	}))
	must(t, set(waiter, "a", nil))
}

func TestAWaitLastsWhileTheLineMoves(t *testing.T) {
	dir := t.TempDir()
	holder, waiter := open(t, dir), open(t, dir)
	waiter.waitLimit = time.Second
	done := make(chan error, 1)
	must(t, holder.Update(t.Context(), func(*store.Tx) error {
		go func() { done <- set(waiter, "a", nil) }()
		for range 30 { // As if the store changed hands.
			time.Sleep(50 * time.Millisecond)
			must(t, os.Chtimes(filepath.Join(dir, holderFile), time.Time{}, time.Now()))
		}
		return nil
	}))
	must(t, <-done)
}

func TestAStuckWaiterHoldsNobodyUpForLong(t *testing.T) {
	dir := t.TempDir()
	gate := flock.New(filepath.Join(dir, gateFile))
	must(t, gate.Lock())
	defer gate.Close()
	s := open(t, dir)
	s.waitLimit = 50 * time.Millisecond
	must(t, set(s, "a", nil))
}
