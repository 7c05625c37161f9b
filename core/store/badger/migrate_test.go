package badger

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// writeFormat1 makes a store that takes several steps to migrate, and returns the checksums that it must then hold.
func writeFormat1(t *testing.T, dir string) map[string]string {
	want, shop := map[string]string{}, string(store.ProjectNamed("example.com/shop"))
	s := Open(dir)
	must(t, s.Update(t.Context(), func(tx *store.Tx) error {
		add := func(from, to string, value []byte) {
			must(t, tx.Set(from, value))
			want[to] = checksum(value)
		}
		for i := range 600 {
			add(fmt.Sprint("history/1/", shop, "marks/", i), fmt.Sprint(shop, "history/marks/", i), noise(byte(i), 10_000))
			id, project, listing := fmt.Sprint("qar-", i), shop, `{"repository": "git@example.com:shop.git"}`
			if i%100 < 2 {
				project, listing = "-/", []string{"{}", "damaged"}[i%100]
			}
			add("review/list/1/"+id, project+"review/list/1/"+id, []byte(listing))
			add("review/run/"+id, project+"review/run/"+id, bytes.Repeat([]byte(id), 500))
			add("review/binding/"+id, project+"review/binding/"+id, noise(byte(i), 10_000))
			want["-/review/id/"+id] = checksum([]byte(project))
		}
		add("history/1/"+shop+"traces/1", shop+"history/traces/1", noise(1, 2*inlineLimit))
		add("review/leases", "-/review/leases", []byte("{}"))
		add("doctor/probe", "-/doctor/probe", nil)
		add("checkpoint/v1/answer/abc", "-/checkpoint/answer/abc", []byte("answer"))
		add("checkpoint/v1/use/1/6/abc", "-/checkpoint/use/1/6/-/checkpoint/answer/abc", nil)
		return nil
	}))
	must(t, s.Close())
	testkit.WriteFile(t, filepath.Join(dir, formatFile), "1\n")
	return want
}

func checkMigrated(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	must(t, open(t, dir).View(t.Context(), func(tx *store.Tx) error {
		for key := range tx.Scan(store.Range{}) {
			value, err := tx.Get(key)
			must(t, err)
			got[key] = checksum(value)
		}
		return nil
	}))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAKilledMigrationLosesNothing(t *testing.T) {
	dir := t.TempDir()
	want := writeFormat1(t, dir)
	// Each process lives longer than the last, until one gets through.
	for life := 5 * time.Millisecond; ; life += life / 4 {
		ctx, cancel := context.WithTimeout(t.Context(), life)
		cmd := exec.CommandContext(ctx, os.Args[0])
		cmd.Env = append(os.Environ(), "STORE_TEST_MIGRATE="+dir)
		output, err := cmd.CombinedOutput()
		if cancel(); len(output) > 0 {
			t.Fatalf("%s", output)
		} else if err == nil {
			break
		}
	}
	checkMigrated(t, dir, want)
}

func TestAMigrationThatFillsTheDiskGoesOnLater(t *testing.T) {
	dir := t.TempDir()
	want := writeFormat1(t, dir)
	measure, checks := freeBytes, 0
	freeBytes = func(dir string) (uint64, error) {
		if checks++; checks > 6 {
			return 0, nil
		}
		return measure(dir)
	}
	_, err := get(open(t, dir), "a")
	freeBytes = measure
	wantError(t, err, "free some space")
	if format, err := checkFormat(dir); format != 2 {
		t.Errorf("half of a migration has format %d (%v), which an older release would write to", format, err)
	}
	checkMigrated(t, dir, want)
}
