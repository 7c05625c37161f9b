package catalog_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
	"github.com/qa-orch/qa-orch/wasm/testdata/guests"
)

func open(t testing.TB, dataDir string) *catalog.Catalog {
	settings := config.Defaults(dataDir)
	settings.CacheDir = testkit.CacheDir()
	c := catalog.New(settings)
	t.Cleanup(c.Close)
	return c
}

func current(t testing.TB, c *catalog.Catalog) *catalog.Set {
	t.Helper()
	set, err := c.Current()
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func install(t *testing.T, c *catalog.Catalog, binary []byte) {
	t.Helper()
	if _, err := c.Install(t.Context(), catalog.File{Name: "test.wasm", Binary: binary}); err != nil {
		t.Error(err)
	}
}

// described is a module that can only describe itself. More is further members of its description.
func described(id, more string) []byte {
	return guests.Printer(`{"abi": 1, "profiles": [{"id": "` + id + `", "version": "1", "display_name": "N", "focus": "f", "checklist": "c"` + more + `}]}`)
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func TestSessionKeepsItsModules(t *testing.T) {
	dir := t.TempDir()
	server, cli := open(t, dir), open(t, dir)
	if _, found := current(t, server).Profile("mine"); found {
		t.Fatal("found a profile that is not installed")
	}
	first := described("mine", `, "paths": ["*.sql"]`)
	install(t, cli, first)
	pins := current(t, server).Modules()
	pins[0].SHA256 = digest.Bytes("an earlier release")

	install(t, cli, described("mine", ""))
	if mine, _ := current(t, server).Profile("mine"); !mine.Matches("a.go") {
		t.Error("a running server did not see the new version")
	}
	_, _, err := server.For([]config.RequiredProfile{{Source: "mine.wasm", SHA256: digest.Bytes(first)}})
	wantError(t, err, "profile sync")
	_, err = cli.Remove(t.Context(), "mine")
	if err := errors.Join(err, cli.Prune(t.Context(), pins)); err != nil {
		t.Fatal(err)
	}
	if kept, _ := filepath.Glob(filepath.Join(dir, "profiles", "*.wasm")); len(kept) != 1 {
		t.Errorf("kept %v, want the session's module alone", kept)
	}

	set, err := open(t, dir).Pinned(pins)
	if err != nil {
		t.Fatal(err)
	}
	if mine, _ := set.Profile("mine"); mine.SHA256 != digest.Bytes(first) || mine.Matches("a.go") || !mine.Matches("db/a.sql") {
		t.Errorf("the session got %+v", mine)
	}
	if got, want := set.Modules()[0], current(t, server).Modules()[0]; got != want {
		t.Errorf("built-in module: got %v, want %v", got, want)
	}
}

func TestConcurrentInstallsAreAllKept(t *testing.T) {
	dir := t.TempDir()
	before := len(current(t, open(t, dir)).Profiles())
	var installs sync.WaitGroup
	for i := range 4 {
		installs.Go(func() { install(t, open(t, dir), described(fmt.Sprint("p", i), "")) })
	}
	installs.Wait()
	if got := len(current(t, open(t, dir)).Profiles()) - before; got != 4 {
		t.Errorf("%d profiles are installed", got)
	}
}

func TestRefusedModuleChangesNothing(t *testing.T) {
	good := described("good", "")
	schema := filepath.Join(t.TempDir(), "schema.json")
	testkit.WriteFile(t, schema, "{}")
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a schema reached the network") }))
	defer server.Close()
	refersTo := func(url string) []byte { return described("a", `, "details_schema": {"$ref": "`+url+`"}`) }

	for _, c := range []struct {
		binary []byte
		want   string
	}{
		{nil, "not a WebAssembly file"},
		{[]byte("#!/bin/sh"), "not a WebAssembly file"},
		{good[:len(good)/2], "cut short"},
		{guests.Printer(""), "wrote no reply"},
		{guests.Printer("Hello, world"), "not valid JSON"},
		{guests.Assemble("fd_write", guests.Trap, ""), "unreachable"},
		{guests.Printer(`{"abi": 3, "reviewers": []}`), "speaks ABI 3"},
		{guests.Printer(`{"abi": 1, "profiles": []}`), "describes 0 profiles"},
		{guests.Printer(`{"abi": 1, "profiles": [{"id": "a"}]}`), "/profiles/0/checklist: is missing"},
		{described("code_reviewer", ""), "cannot be replaced"},
		{described("Code_Reviewer", ""), "cannot be replaced"},
		{described("host", ""), "cannot be replaced"},
		{described("a/../b", ""), "not a profile id"},
		{described("a", `, "path": []`), `the nearest known one is "paths"`},
		{described("a", `, "paths": ["[a"]`), "not a valid glob"},
		{described("a", `, "details_schema": {"type": 5}`), "details_schema"},
		{described("a", `, "details_schema": {"title": "`+strings.Repeat("x", 8000)+`"}`), "shorten"},
		{refersTo("file://" + filepath.ToSlash(schema)), "only to its own parts"},
		{refersTo(server.URL), "only to its own parts"},
		{refersTo("#"), "loop"},
	} {
		dir := t.TempDir()
		_, err := catalog.New(config.Defaults(dir)).Install(t.Context(), catalog.File{Name: "bad.wasm", Binary: c.binary})
		wantError(t, err, c.want)
		if !errors.Is(err, fault.ErrBad) {
			t.Errorf("%v is not bad input", err)
		}
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if !entry.IsDir() {
				t.Errorf("%s: left %s", c.want, path)
			}
			return err
		})
	}
}

func TestADescriptionIsTakenInAnyPlainForm(t *testing.T) {
	long := strings.Repeat("Look closely. ", 2000)
	profiles, err := open(t, t.TempDir()).Install(t.Context(), catalog.File{Binary: guests.Printer(`{"abi": 1, "profiles": [
		{"id": "Acme.sql-2", "version": 2, "display_name": "SQL", "focus": "locks,\n  and loss", "checklist": ["One.", "Two."], "paths": null},
		{"id": "long", "version": "1", "display_name": "Long", "focus": "all", "checklist": "` + long + `", "details_schema": null}]}`)})
	if err != nil {
		t.Fatal(err)
	}
	if got := profiles[0]; got.Version != "2" || got.Focus != "locks, and loss" || got.Checklist != "- One.\n- Two." || !got.FitsRoute() {
		t.Errorf("got %+v", got.Description)
	}
	if got := profiles[1]; got.Checklist != long || got.FitsRoute() {
		t.Errorf("a long checklist has %d bytes, and fits a route: %v", len(got.Checklist), got.FitsRoute())
	}
}

func TestFetchOverHTTPS(t *testing.T) {
	binary := described("remote", "")
	plain := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a module was fetched without TLS") }))
	defer plain.Close()
	routes := http.NewServeMux()
	routes.HandleFunc("/a.wasm", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(binary) })
	routes.Handle("/moved", http.RedirectHandler("/a.wasm", http.StatusFound))
	routes.Handle("/plain", http.RedirectHandler(plain.URL, http.StatusFound))
	server := httptest.NewTLSServer(routes)
	defer server.Close()
	sum := digest.Bytes(binary)
	refused := func(source, sum, want string) {
		t.Helper()
		_, err := catalog.Fetch(t.Context(), catalog.Address{Source: source + "?token=hush", SHA256: sum})
		wantError(t, err, want)
		if strings.Contains(fmt.Sprint(err), "hush") {
			t.Errorf("the error shows the URL's token: %v", err)
		}
	}
	refused(server.URL+"/a.wasm", sum, "certificate")

	defer func(usual http.RoundTripper) { http.DefaultTransport = usual }(http.DefaultTransport)
	http.DefaultTransport = server.Client().Transport
	refused(server.URL+"/a.wasm", "", "--sha256")
	refused(server.URL+"/a.wasm", "abc", "64 hexadecimal digits")
	refused(server.URL+"/a.wasm", digest.Bytes("other"), "has the SHA-256 digest "+sum)
	refused(server.URL+"/gone", sum, "404")
	refused(server.URL+"/plain", sum, "away from HTTPS")
	refused(plain.URL, sum, "https://")
	if file, err := catalog.Fetch(t.Context(), catalog.Address{Source: server.URL + "/moved", SHA256: strings.ToUpper(sum)}); err != nil || !bytes.Equal(file.Binary, binary) {
		t.Errorf("got %v, %v", file, err)
	}
}

func TestDamagedShelfSaysHowToMendIt(t *testing.T) {
	dir, binary := t.TempDir(), described("mine", "")
	stored := filepath.Join(dir, "profiles", digest.Bytes(binary))
	install(t, open(t, dir), binary)
	testkit.WriteFile(t, stored+".wasm", string(guests.Printer(`{"diagnostics": []}`)))
	_, err := current(t, open(t, dir)).Validate(t.Context(), "mine", report.Report{}, nil, nil)
	wantError(t, err, "its file has been changed; install it again")

	if err := os.Remove(stored + ".json"); err != nil {
		t.Fatal(err)
	}
	_, err = open(t, dir).Current()
	wantError(t, err, "profile remove mine")
	install(t, open(t, dir), binary)
	current(t, open(t, dir))

	testkit.WriteFile(t, filepath.Join(dir, "profiles", "installed.json"), `{"format_version": 2}`)
	_, err = open(t, dir).Remove(t.Context(), "mine")
	wantError(t, err, "newer qa-orch")
}
