package server_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/core/team"
	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/testdata/reportgen"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func junit(run reportgen.Run) string {
	var report strings.Builder
	must(0, run.JUnit(&report))
	return report.String()
}

// captured returns the request that the program sends for a report.
func captured(t testing.TB, report string) string {
	var upload testhistory.Upload
	catcher := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		must(0, json.NewDecoder(r.Body).Decode(&upload))
		w.Header().Set(team.OperationHeader, "tests/import")
		fmt.Fprint(w, "{}")
	}))
	defer catcher.Close()
	(&site{machine: machine{t: t}, url: catcher.URL}).client(newShop(t), "any").pipe(0, report, "tests", "import", "-", "--commit", "COMMIT")
	h := &upload.Recording.Header
	h.ID, h.Run, h.Ancestors = "TWELVELETTER", "TWELVEDIGITS", "ANCESTORS"
	return string(must(json.Marshal(upload)))
}

// numbered makes the captured request that of another run, and of the commit after the one before.
func numbered(request string, number int) string {
	var ancestors strings.Builder
	for earlier := number - 1; earlier >= max(0, number-40); earlier-- {
		ancestors.WriteString(commitOf(earlier)[:10])
	}
	for _, pair := range [][2]string{{"TWELVELETTER", runID(number)}, {"TWELVEDIGITS", runID(number)}, {"COMMIT", commitOf(number)}, {"ANCESTORS", ancestors.String()}} {
		request = strings.ReplaceAll(request, `"`+pair[0]+`"`, `"`+pair[1]+`"`)
	}
	return request
}

func runID(number int) string    { return fmt.Sprintf("%012x", number) }
func commitOf(number int) string { return digest.JSON(number)[:40] }

// crowd has clients upload at once, each until it is acknowledged and never after, while the faults strike in turn.
func crowd(t *testing.T, sites []*site, faults ...func()) {
	clients, tests := 20, 2000
	if os.Getenv("QA_ORCH_TOOLS") != "" {
		clients, tests = 200, 20_000
	}
	token, request := sites[0].token("writer"), captured(t, junit(reportgen.Run{Tests: tests}))
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	var resent atomic.Int32
	acknowledged := make(chan struct{}, clients)
	for number := range clients {
		go func() {
			body := numbered(request, number)
			for try := number; ctx.Err() == nil; try++ {
				if got, _ := sites[try%len(sites)].try(token, "POST /api/v1/tests/import", body); got.status == http.StatusOK {
					acknowledged <- struct{}{}
					return
				}
				resent.Add(1)
				time.Sleep(500 * time.Millisecond)
			}
		}()
	}
	for count := 1; count <= clients; count++ {
		select {
		case <-acknowledged:
		case <-ctx.Done():
			t.Fatalf("only %d uploads were acknowledged", count-1)
		}
		if count%(clients/5) == 1 && len(faults) > 0 {
			faults[0]()
			faults = faults[1:]
		}
	}
	for _, s := range sites {
		s.kill()
		s.start()
	}
	stored, ids := sites[0].client(newShop(t), token).runs(), map[string]bool{}
	for _, run := range stored.Runs {
		ids[run.ID] = run.Tests == tests
	}
	for number := range clients {
		if !ids[runID(number)] {
			t.Errorf("run %d is missing, or not whole", number)
		}
	}
	audit := sites[0].run(0, "serve", "audit", "--limit", "1000").stdout
	if logged := strings.Count(audit, "tests/import"); stored.Total != clients || logged != clients {
		t.Errorf("%d uploads made %d runs and %d audit events", clients, stored.Total, logged)
	}
	t.Logf("%d requests were sent again", resent.Load())
}

func (s *site) restart() {
	s.kill()
	s.start()
}

func TestEveryAcknowledgedRunIsThereOnce(t *testing.T) {
	t.Run("Badger", func(t *testing.T) {
		s := serve(t)
		crowd(t, []*site{s}, s.restart, s.restart)
	})
	t.Run("TwoReplicas", func(t *testing.T) {
		database := testkit.StartPostgres(t)
		env := "QA_ORCHESTRATOR_DATABASE_URL=" + database.NewDatabase(t)
		a, b := serve(t, env), serve(t, env)
		crowd(t, []*site{a, b}, a.restart, func() { database.Crash(); database.Start(t) }, b.restart)
	})
}
