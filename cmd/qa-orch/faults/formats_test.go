//go:build unix

package faults_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/store/badger"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/mcp"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// A folder testdata/formatN holds what a release of that format stored. It is never written again.
func TestStoredFormatsOpenWhole(t *testing.T) {
	current := fmt.Sprint("testdata/format", badger.Format)
	if _, err := os.Stat(current); err != nil && *testkit.Update {
		makeFixture(t, current)
	} else if err != nil {
		t.Fatalf("%v; run the test with -update", err)
	}
	fixtures, _ := filepath.Glob("testdata/format*")
	for _, fixture := range fixtures {
		t.Run(filepath.Base(fixture), func(t *testing.T) {
			u := newUser(t)
			u.Git("remote", "add", "origin", origin)
			must(t, os.CopyFS(filepath.Join(u.data, "store"), os.DirFS(filepath.Join(fixture, "store"))))
			file, _ := filepath.Abs(filepath.Join(fixture, "review.json"))
			u.checkReview(file)
			u.checkHistory()
			u.checkCheckpoints()
			u.checkSession()
		})
	}
}

const (
	origin  = "https://example.com/shop.git"
	failure = "connection refused by the database"
	// nowhere stands for the folder of the repository that a fixture was made in.
	nowhere = "/shop"
)

// checkReview wants all that the file holds from the stored review too. A later release may add to it.
func (u *user) checkReview(file string) {
	u.run("verify", file)
	u.start("review", "--commit", "HEAD", "--since", file).expect(1, "1 high finding")
	text, err := os.ReadFile(file)
	must(u.t, err)
	var want map[string]any
	must(u.t, json.Unmarshal(text, &want))
	got := u.run("reviews", "show", want["run_id"].(string), "--json")
	if findings := decode[review.Review](got).Findings; len(findings) != 1 {
		u.t.Errorf("the stored review has %d findings", len(findings))
	}
	checkHolds(u.t, "", want, decode[any](got))
}

func checkHolds(t *testing.T, pointer string, want, got any) {
	switch want := want.(type) {
	case map[string]any:
		object, _ := got.(map[string]any)
		for key, value := range want {
			checkHolds(t, pointer+"/"+key, value, object[key])
		}
	case []any:
		list, _ := got.([]any)
		if len(list) != len(want) {
			t.Fatalf("%s has %d items, want %d", pointer, len(list), len(want))
		}
		for i, value := range want {
			checkHolds(t, fmt.Sprint(pointer, "/", i), value, list[i])
		}
	default:
		if want != got {
			t.Errorf("%s is %v, want %v", pointer, got, want)
		}
	}
}

// checkSession finishes the session that was left after its report.
func (u *user) checkSession() {
	u.replaceInStore(nowhere, u.Git("rev-parse", "--show-toplevel"))
	server := u.serve()
	defer server.Close()
	for _, l := range u.listings() {
		if l.Step == "synthesis" {
			testkit.Expect[mcp.View](server, "renew_qa_orchestration", fmt.Sprintf(`{"run_id": %q}`, l.RunID))
			confirmFinding(server, l.RunID)
			u.run("verify", u.file("review.json", u.start("reviews", "show", l.RunID, "--json").expect(0, "The total is doubled").stdout.String()))
			return
		}
	}
	u.t.Error("the session in progress is lost")
}

func (u *user) checkHistory() {
	if runs := u.testRuns(); len(runs) != 3 {
		u.t.Errorf("the history has %d runs", len(runs))
	}
	u.start("tests", "failing").expect(1, "test_pay", "PPF", failure, "the database starts late")
}

// checkCheckpoints reads them in the store, since a release that changes a prompt has no use for them.
func (u *user) checkCheckpoints() {
	const prefix = "checkpoint/answer/"
	count := 0
	u.inStore(func(tx *store.Tx) error {
		for key := range tx.Scan(store.Range{}) {
			_, record, _ := strings.Cut(key, "/")
			name, isAnswer := strings.CutPrefix(record, prefix)
			if !isAnswer {
				continue
			}
			saved, err := store.GetJSON[struct{ Answer, SHA256 string }](tx, key)
			if count++; err != nil || saved.SHA256 != digest.Bytes(name+saved.Answer) {
				return fmt.Errorf("%s is damaged: %w", key, err)
			}
		}
		return nil
	})
	if count != 2 {
		u.t.Errorf("%d checkpoints are left, want those of the report and the synthesis", count)
	}
}

func (u *user) inStore(use func(*store.Tx) error) {
	s := badger.Open(filepath.Join(u.data, "store"))
	must(u.t, s.Verify(u.t.Context()))
	must(u.t, s.Update(u.t.Context(), use))
	must(u.t, s.Close())
}

// replaceInStore moves the repository's folder, where a session looks for its commits. It makes the store anew,
// so that no old value lingers in a table.
func (u *user) replaceInStore(old, folder string) {
	values := map[string][]byte{}
	u.inStore(func(tx *store.Tx) (err error) {
		for key := range tx.Scan(store.Range{}) {
			value, err := tx.Get(key)
			must(u.t, err)
			values[key] = bytes.ReplaceAll(value, []byte(`"`+old), []byte(`"`+folder))
		}
		return nil
	})
	must(u.t, os.RemoveAll(filepath.Join(u.data, "store")))
	u.inStore(func(tx *store.Tx) error {
		for key, value := range values {
			must(u.t, tx.Set(key, value))
			if text := key + string(value); folder == nowhere && strings.Contains(text, os.TempDir()) {
				return fmt.Errorf("a path of this machine is left in %s", text)
			}
		}
		return nil
	})
}

func makeFixture(t *testing.T, folder string) {
	u := newUser(t)
	u.Git("remote", "add", "origin", origin)
	for day, outcome := range []string{"", "", `<failure message="` + failure + `"/>`} {
		u.Write(testkit.Files{"report.xml": fmt.Sprintf(`<testsuite name="shop"><testcase classname="cart" name="test_add" time="%d"/>
			<testcase classname="cart" name="test_pay">%s</testcase></testsuite>`, day+1, outcome)})
		u.run("tests", "import", "report.xml", "--commit", "HEAD", "--branch", "main")
	}
	u.run("tests", "mark", "--message", failure, "--cause", "environment", "--note", "the database starts late")
	finished := u.run(modelReview(modeltest.NewServer(t, modeltest.Reviewer), "--commit", "HEAD")...)
	server := u.serve()
	testkit.Expect[mcp.View](server, "advance_qa_orchestration", reportFinding(startReview(server)))
	server.Close()

	u.replaceInStore(u.Git("rev-parse", "--show-toplevel"), nowhere)
	must(t, os.CopyFS(filepath.Join(folder, "store"), os.DirFS(filepath.Join(u.data, "store"))))
	// These are made again when the store opens, and one takes a megabyte.
	for _, name := range []string{"lock", "gate", "holder", "badger/DISCARD"} {
		must(t, os.RemoveAll(filepath.Join(folder, "store", name)))
	}
	testkit.WriteFile(t, filepath.Join(folder, "review.json"), finished.stdout.String())
}
