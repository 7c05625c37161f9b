package server_test

import (
	"fmt"
	"maps"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/core/team"
	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/reportgen"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

const suiteSize = 20_000

// sideBySide takes turns, so that other work disturbs both alike. It reports the median of own, and its ratio to the other's.
func sideBySide(b *testing.B, unit string, own, other func() time.Duration) {
	var times [2][]time.Duration
	for b.Loop() {
		times[0], times[1] = append(times[0], own()), append(times[1], other())
	}
	median := func(all []time.Duration) float64 { return float64(slices.Sorted(slices.Values(all))[len(all)/2]) }
	b.ReportMetric(median(times[0]), "ns/op")
	b.ReportMetric(median(times[0])/median(times[1]), unit)
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

// grown is a server with so many projects, of which the shop has ten times as many runs and reviews.
type grown struct {
	*site
	token, review string
	requests      []string
	runs          int
}

func grow(b *testing.B, projects int, env ...string) *grown {
	g := &grown{site: serveAt(b, testkit.FreeAddress(b), []string{"--rate", "100000"}, env...)}
	g.token = g.site.token("admin")
	for number := range 5 { // Few failures leave a page little to do but what grows with the history. One test has never passed.
		first, rest, _ := strings.Cut(junit(reportgen.Run{Tests: suiteSize, Number: number}), "</testsuite>")
		g.requests = append(g.requests, captured(b, first+"</testsuite>"+regexp.MustCompile(`(?s)<failure.*?</failure>`).ReplaceAllString(rest, "")))
	}
	small := numbered(captured(b, junit(reportgen.Run{Tests: 200})), 0)
	for number := range projects - 1 {
		g.post("tests/import", strings.Replace(small, shop, fmt.Sprint("example.com/acme/", number), 1))
	}
	repo := newShop(b)
	plant(repo)
	laptop := newMachine(b, repo.Dir)
	g.review = laptop.run(0, "reviews", "show", laptop.review(modeltest.NewServer(b, modeltest.Reviewer)).RunID, "--json").stdout
	for range 10 * projects {
		g.post("reviews/put", g.request("reviews/put"))
		g.post("tests/import", g.request("tests/import"))
	}
	return g
}

func (g *grown) post(operation, body string) string {
	return g.expect(200, g.token, "POST "+team.APIPath+operation, body).body
}

// request is a usual one for the operation. An upload is of a new run, or of that run's review.
func (g *grown) request(operation string) string {
	latest := runID(g.runs - 1)
	switch operation {
	case "tests/import":
		g.runs++
		return numbered(g.requests[g.runs%len(g.requests)], g.runs-1)
	case "reviews/put":
		return fmt.Sprintf(`{"project": %q, "taken_at": %q, "review": %s}`, shop, time.Now().Format(time.RFC3339Nano),
			regexp.MustCompile(`qar-\w+`).ReplaceAllString(g.review, fmt.Sprintf("qar-%032x", g.runs)))
	case "projects/list", "audit/list", "reviews/list", "reviews/overview":
		return "{}"
	}
	at := fmt.Sprintf(`, "checkout": {"branch": "main", "commit": %q, "ancestors": "%.10s"}`, commitOf(g.runs-1), commitOf(g.runs-2))
	return `{"project": "` + shop + `"` + at + map[string]string{
		"tests/mark": `, "message": "x", "cause": "other"`, "tests/prune": `, "dry_run": true, "keep": 20`, "tests/show": `, "run_id": "` + latest + `"`,
		"tests/history": `, "test": "_19999"`, "tests/compare": fmt.Sprintf(`, "baseline_id": %q, "current_id": %q`, runID(0), latest),
		"tests/for-review": `, "commit": "` + commitOf(g.runs-1) + `"`, "reviews/get": fmt.Sprintf(`, "run_id": "qar-%032x"`, 0),
		"reviews/delete": fmt.Sprintf(`, "run_id": "qar-%032x"`, g.runs), "checkpoints/put": `, "key": "k", "answer": "a"`, "checkpoints/get": `, "key": "k"`,
	}[operation] + "}"
}

func (g *grown) operation(name string) func() time.Duration {
	return func() time.Duration {
		if name == "reviews/delete" {
			g.post("reviews/put", g.request("reviews/put"))
		}
		request := g.request(name)
		return timed(func() { g.post(name, request) })
	}
}

// page times the first view after an upload.
func (g *grown) page(path string) func() time.Duration {
	return func() time.Duration {
		g.post("tests/import", g.request("tests/import"))
		return timed(func() { g.expect(200, g.token, "GET "+strings.Replace(path, "LATEST", runID(g.runs-1), 1), "") })
	}
}

// BenchmarkGrowth times each page and operation on a large server, against one of a tenth the size.
// Each view of a page adds a run, so give it few: -benchtime 7x.
func BenchmarkGrowth(b *testing.B) {
	measure := func(b *testing.B, whole, tenth *grown) {
		broken := decode[testhistory.Failures](tenth.post("tests/show", tenth.request("tests/show"))).Tests[0].FullName
		pages := map[string]string{
			"projects": "/", "project": shopPage, "run": shopPage + "/runs/LATEST", "reviews": "/reviews",
			"broken-test": shopPage + "/test?name=" + url.QueryEscape(broken), "sound-test": shopPage + "/test?name=_19999",
		}
		for _, name := range slices.Sorted(maps.Keys(pages)) {
			b.Run("page/"+name, func(b *testing.B) { sideBySide(b, "times-the-tenth", whole.page(pages[name]), tenth.page(pages[name])) })
		}
		for _, op := range team.Operations() {
			name := op.About().Name
			b.Run(name, func(b *testing.B) { sideBySide(b, "times-the-tenth", whole.operation(name), tenth.operation(name)) })
		}
	}
	b.Run("Badger", func(b *testing.B) { measure(b, grow(b, 100), grow(b, 10)) })
	b.Run("PostgreSQL", func(b *testing.B) {
		const variable = "QA_ORCHESTRATOR_DATABASE_URL="
		database := testkit.StartPostgres(b)
		measure(b, grow(b, 100, variable+database.NewDatabase(b)), grow(b, 10, variable+database.NewDatabase(b)))
	})
}

func BenchmarkRemoteFailing(b *testing.B) {
	s, repo := serve(b), newShop(b)
	remote, local := s.client(repo, s.token("writer")), newMachine(b, repo.Dir)
	for number := range 20 {
		repo.Commit(testkit.Files{"notes.md": fmt.Sprintln(number)})
		for _, m := range []machine{remote, local} {
			m.pipe(0, junit(reportgen.Run{Tests: suiteSize, Number: number}), "tests", "import", "-")
		}
	}
	failing := func(m machine) func() time.Duration {
		return func() time.Duration { return timed(func() { m.run(1, "tests", "failing") }) }
	}
	sideBySide(b, "times-local", failing(remote), failing(local))
}

// BenchmarkReportToPage imports a report and opens its run's page, against Allure generating its pages from the same file.
func BenchmarkReportToPage(b *testing.B) {
	node, allure := testkit.Tool(b, "node22"), testkit.Tool(b, "allure")
	s, repo, results := serve(b), newShop(b), b.TempDir()
	token, report := s.token("writer"), filepath.Join(results, "junit.xml")
	ci := s.client(repo, token)
	testkit.WriteFile(b, report, junit(reportgen.Run{Tests: 20_000}))
	sideBySide(b, "times-Allure", func() time.Duration {
		repo.Commit(testkit.Files{"notes.md": time.Now().String()})
		return timed(func() {
			id := decode[testhistory.Imported](ci.run(0, "tests", "import", report, "--json").stdout).ID
			contains(b, s.expect(200, token, "GET "+shopPage+"/runs/"+id, "").body, "Run failed")
		})
	}, func() time.Duration {
		generate := exec.Command(node, allure, "generate", results)
		generate.Dir = b.TempDir()
		took := timed(func() { must(generate.Output()) })
		if pages := must(filepath.Glob(filepath.Join(generate.Dir, "*", "data", "test-results", "*"))); len(pages) != 20_000 {
			b.Fatalf("Allure wrote %d results", len(pages))
		}
		return took
	})
}
