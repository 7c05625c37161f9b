package wasm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/testdata/testkit"
	"github.com/qa-orch/qa-orch/wasm/testdata/guests"
)

func open(t *testing.T, cacheDir string, binary []byte) *Module {
	m := New(cacheDir, digest.Bytes(binary), func() ([]byte, error) { return binary, nil })
	t.Cleanup(m.Close)
	return m
}

func mustCall(t *testing.T, m *Module, request string) string {
	t.Helper()
	reply, err := m.Call(t.Context(), []byte(request))
	if err != nil {
		t.Errorf("%s: %v", request, err)
	}
	return string(reply)
}

func mustFail(t *testing.T, m *Module, request, want string) {
	t.Helper()
	reply, err := m.Call(t.Context(), []byte(request))
	if err == nil || !strings.Contains(err.Error(), want) || len(reply) > 0 {
		t.Errorf("%s: got %.40q and error %v, want only an error with %q", request, reply, err, want)
	}
}

func TestFaultsAreStopped(t *testing.T) {
	printer := guests.Printer("hello")
	for name, c := range map[string]struct {
		binary []byte
		want   string
	}{
		"recursion":     {guests.Assemble("fd_write", guests.Recurse, ""), "stack overflow"},
		"trap":          {guests.Assemble("fd_write", guests.Print+guests.Trap, "{}"), "unreachable"},
		"flood":         {guests.Assemble("fd_write", guests.Flood, strings.Repeat("x", 1000)), "wrote more than 4 MiB"},
		"endless table": {guests.Assemble("fd_write", guests.GrowTable, ""), "too much memory"},
		"socket":        {guests.Assemble("sock_connect", guests.Print, ""), `"sock_connect" is not exported`},
		"truncated":     {printer[:len(printer)-3], "cut short"},
		"no command":    {bytes.Replace(printer, []byte("_start"), []byte("_other"), 1), "no _start"},
	} {
		t.Run(name, func(t *testing.T) {
			m := open(t, t.TempDir(), c.binary)
			m.timeLimit = time.Minute // These must end by another limit, also on a busy machine.
			mustFail(t, m, "", c.want)
		})
	}
}

func TestModuleWorksAfterEachFault(t *testing.T) {
	m := open(t, testkit.CacheDir(), guests.Unruly(t, "unruly"))
	for request, want := range map[string]string{
		"allocate":   "out of memory",
		"shout":      "wrote more than 4 MiB",
		"panic oops": `status 2: "panic: oops`,
		"quit":       "status 7",
	} {
		mustFail(t, m, request, want)
		if got := mustCall(t, m, "print fine"); got != "fine" {
			t.Errorf("after %s: got %q", request, got)
		}
	}
}

func TestGuestSeesNothingOfTheHost(t *testing.T) {
	secret := filepath.Join(t.TempDir(), "secret")
	testkit.WriteFile(t, secret, "text")
	t.Setenv("SOME_TOKEN", "text")
	m := open(t, testkit.CacheDir(), guests.Unruly(t, "unruly"))
	if got := mustCall(t, m, "files "+filepath.ToSlash(secret)); got != "false false false" {
		t.Errorf("could read, list, write: %s", got)
	}
	if got := mustCall(t, m, "environment"); got != "[]" {
		t.Errorf("environment: %s", got)
	}
	first := mustCall(t, m, "senses")
	if second := mustCall(t, m, "senses"); first != second || !strings.HasPrefix(first, "1 16409952") {
		t.Errorf("state, clock or randomness is real: %q, then %q", first, second)
	}
}

func TestSpinningCallDoesNotFailOthers(t *testing.T) {
	m := open(t, testkit.CacheDir(), guests.Unruly(t, "unruly"))
	m.timeLimit = 2 * time.Second
	mustCall(t, m, "print loaded")
	spinning, stop := context.WithCancel(t.Context())
	var calls sync.WaitGroup
	for caller := range 4 {
		calls.Go(func() {
			for i := 0; spinning.Err() == nil; i++ {
				want := fmt.Sprint(caller, i)
				if got := mustCall(t, m, "print "+want); got != want {
					t.Errorf("got %q, want %q", got, want)
					return
				}
			}
		})
	}
	worker := m.worker
	mustFail(t, m, "spin", "ran for more than 2s")
	stop()
	calls.Wait()
	<-worker.exited
}

func TestAbandonedCallIsStillStopped(t *testing.T) {
	m := open(t, t.TempDir(), guests.Assemble("fd_write", guests.Spin, ""))
	m.timeLimit = 300 * time.Millisecond
	worker, err := m.running()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := m.Call(ctx, nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	<-worker.exited
	m.Close()
	mustFail(t, m, "", ErrClosed.Error())
}

func TestDamagedCacheHeals(t *testing.T) {
	binary := guests.Printer("hello")
	for name, damage := range map[string]func([]byte) []byte{
		"empty":     func([]byte) []byte { return nil },
		"truncated": func(entry []byte) []byte { return entry[:len(entry)/2] },
		"function address": func(entry []byte) []byte {
			entry[len("WAZEVO")+1+int(entry[len("WAZEVO")])+4] ^= 0x55
			return entry
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			mustCall(t, open(t, dir, binary), "")
			entries := cacheEntries(cacheFolder(dir, digest.Bytes(binary)))
			if len(entries) != 1 {
				t.Fatalf("cache entries: %v", entries)
			}
			whole, _ := os.ReadFile(entries[0])
			testkit.WriteFile(t, entries[0], string(damage(bytes.Clone(whole))))
			if got := mustCall(t, open(t, dir, binary), ""); got != "hello" {
				t.Errorf("got %q", got)
			}
			if healed, _ := os.ReadFile(entries[0]); !bytes.Equal(healed, whole) {
				t.Error("the entry was not made again")
			}
		})
	}
}

func TestOnlyALiveCompilerIsWaitedFor(t *testing.T) {
	folder := t.TempDir()
	compiler := flock.New(filepath.Join(folder, "0.lock"))
	if err := compiler.Lock(); err != nil {
		t.Fatal(err)
	}
	defer compiler.Close()
	if claim(folder) != nil {
		t.Fatal("two may compile at once")
	}
	if err := os.Chtimes(compiler.Path(), time.Time{}, time.Now().Add(-2*longestSilence)); err != nil {
		t.Fatal(err)
	}
	release := claim(folder)
	if release == nil {
		t.Fatal("a suspended compiler holds the others up")
	}
	defer release()
	if claim(folder) != nil {
		t.Error("two may take its place")
	}
}

func TestCacheIsPrivateAndBounded(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "cache")
	for i := range cachedModules + 2 {
		if _, err := loadCached(guests.Printer(fmt.Sprint(i)), cacheFolder(dir, fmt.Sprint(i))); err != nil {
			t.Fatal(err)
		}
	}
	if kept, _ := os.ReadDir(filepath.Join(dir, "wasm")); len(kept) != cachedModules {
		t.Errorf("%d modules are cached", len(kept))
	}
	if info, err := os.Stat(dir); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o700 {
		t.Errorf("cache folder: %v, %v", info, err)
	}
}

func TestUnusableCacheFolderCostsOnlyTime(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	testkit.WriteFile(t, file, "")
	if got := mustCall(t, open(t, file, guests.Printer("hello")), ""); got != "hello" {
		t.Errorf("got %q", got)
	}
}
