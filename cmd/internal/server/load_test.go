package server_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/testdata/reportgen"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// captured returns the request that the program sends for a large report.
func captured(t testing.TB, run reportgen.Run) (upload testhistory.Upload) {
	var report strings.Builder
	must(0, run.JUnit(&report))
	catcher := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		must(0, json.NewDecoder(r.Body).Decode(&upload))
		fmt.Fprint(w, "{}")
	}))
	defer catcher.Close()
	(&site{machine: machine{t: t}, url: catcher.URL}).client(newShop(t), "any").pipe(0, report.String(), "tests", "import", "-", "--commit", "COMMIT")
	upload.Recording.Header.ID = "TWELVELETTER"
	return upload
}

// numbered makes the captured request that of another run, and of another commit.
func numbered(request []byte, number int) string {
	return strings.Replace(strings.Replace(string(request), "TWELVELETTER", fmt.Sprintf("%012x", number), 1), "COMMIT", fmt.Sprintf("%040x", number), 1)
}

// crowd has clients upload at once, each until it is acknowledged and never after, while the faults strike in turn.
func crowd(t *testing.T, sites []*site, faults ...func()) {
	clients, tests := 20, 2000
	if os.Getenv("QA_ORCH_TOOLS") != "" {
		clients, tests = 200, 20_000
	}
	token, request := sites[0].token("writer"), must(json.Marshal(captured(t, reportgen.Run{Tests: tests})))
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
		if !ids[fmt.Sprintf("%012x", number)] {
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

// BenchmarkPages opens each page at two sizes: again, and first after an upload.
func BenchmarkPages(b *testing.B) {
	var requests [][]byte
	for number := range 5 {
		requests = append(requests, must(json.Marshal(captured(b, reportgen.Run{Tests: 20_000, Number: number}))))
	}
	small := captured(b, reportgen.Run{Tests: 200})
	for _, projects := range []int{10, 100} {
		s := serveAt(b, testkit.FreeAddress(b), []string{"--rate", "100000"})
		token := s.token("writer")
		for number := range projects - 1 {
			small.Project = fmt.Sprint("example.com/acme/", number)
			s.expect(200, token, "POST /api/v1/tests/import", numbered(must(json.Marshal(small)), 0))
		}
		for number := range 10 * projects {
			s.expect(200, token, "POST /api/v1/tests/import", numbered(requests[number%len(requests)], number))
		}
		run := fmt.Sprintf("%012x", 10*projects-1)
		name := decode[testhistory.Failures](s.expect(200, token, "POST /api/v1/tests/show", `{"project": "`+shop+`", "run_id": "`+run+`"}`).body).Tests[0].FullName
		for _, page := range [][2]string{{"projects", "/"}, {"project", shopPage}, {"run", shopPage + "/runs/" + run}, {"test", shopPage + "/test?name=" + url.QueryEscape(name)}} {
			for _, when := range []string{"again", "first"} {
				b.Run(fmt.Sprint(page[0], "/", when, "/", projects), func(b *testing.B) {
					var times []time.Duration
					for b.Loop() {
						if when == "first" {
							s.expect(200, token, "POST /api/v1/tests/mark", `{"project": "`+shop+`", "message": "x", "cause": "other"}`)
						}
						began := time.Now()
						s.expect(200, token, "GET "+page[1], "")
						times = append(times, time.Since(began))
					}
					slices.Sort(times)
					b.ReportMetric(float64(times[len(times)/2]), "ns/op")
				})
			}
		}
		s.kill()
	}
}
