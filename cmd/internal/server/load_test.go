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

	"golang.org/x/sync/errgroup"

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

// filled serves so many projects, of which the shop has ten times as many runs. It gives the path of each kind of page.
func filled(b *testing.B, projects int, small testhistory.Upload, requests [][]byte) (s *site, token string, paths map[string]string) {
	s = serveAt(b, testkit.FreeAddress(b), []string{"--rate", "100000"})
	token = s.token("writer")
	for number := range projects - 1 {
		small.Project = fmt.Sprint("example.com/acme/", number)
		s.expect(200, token, "POST /api/v1/tests/import", numbered(must(json.Marshal(small)), 0))
	}
	var uploads errgroup.Group
	uploads.SetLimit(4)
	for number := range 10 * projects {
		uploads.Go(func() error {
			_, err := s.try(token, "POST /api/v1/tests/import", numbered(requests[number%len(requests)], number))
			return err
		})
	}
	must(0, uploads.Wait())
	contains(b, s.expect(200, token, "POST /api/v1/tests/runs", `{"project": "`+shop+`"}`).body, fmt.Sprint(`"total":`, 10*projects))
	run := fmt.Sprintf("%012x", 10*projects-1)
	name := decode[testhistory.Failures](s.expect(200, token, "POST /api/v1/tests/show", `{"project": "`+shop+`", "run_id": "`+run+`"}`).body).Tests[0].FullName
	return s, token, map[string]string{"projects": "/", "project": shopPage, "run": shopPage + "/runs/" + run, "test": shopPage + "/test?name=" + url.QueryEscape(name)}
}

// BenchmarkPages opens each page on a large server and on one of a tenth the size, in turn: again, and first after a write.
func BenchmarkPages(b *testing.B) {
	var requests [][]byte
	for number := range 5 {
		requests = append(requests, must(json.Marshal(captured(b, reportgen.Run{Tests: 20_000, Number: number}))))
	}
	small := captured(b, reportgen.Run{Tests: 200})
	var timers []func(page string, afterWrite bool) time.Duration
	for _, projects := range []int{10, 100} {
		s, token, paths := filled(b, projects, small, requests)
		timers = append(timers, func(page string, afterWrite bool) time.Duration {
			if afterWrite {
				s.expect(200, token, "POST /api/v1/checkpoints/put", `{"project": "`+shop+`", "key": "k", "answer": "a"}`)
			}
			began := time.Now()
			s.expect(200, token, "GET "+paths[page], "")
			return time.Since(began)
		})
	}
	for _, page := range []string{"projects", "project", "run", "test"} {
		for _, when := range []string{"again", "first"} {
			b.Run(page+"/"+when, func(b *testing.B) {
				var tenth, whole []time.Duration
				for b.Loop() {
					tenth, whole = append(tenth, timers[0](page, when == "first")), append(whole, timers[1](page, when == "first"))
				}
				// The best of each is the one that other work disturbed least.
				b.ReportMetric(float64(slices.Min(whole)), "ns/op")
				b.ReportMetric(float64(slices.Min(whole))/float64(slices.Min(tenth)), "times-the-tenth")
			})
		}
	}
}
