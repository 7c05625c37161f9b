package server_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/qa-orch/qa-orch/cmd/internal/server"
	"github.com/qa-orch/qa-orch/cmd/internal/server/access"
	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/store/badger"
	"github.com/qa-orch/qa-orch/core/team"
	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func (m machine) runs(flags ...string) testhistory.Runs {
	m.t.Helper()
	return decode[testhistory.Runs](m.run(0, append([]string{"tests", "runs", "--all", "--json"}, flags...)...).stdout)
}

func TestALaptopGetsTheAnswersThatLocalDataWouldGive(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	ci, alone := s.client(repo, s.token("writer")), newMachine(t, repo.Dir)
	for i, failing := range []string{"", "test_tax", "", "test_tax", "", "test_refund"} {
		repo.Commit(testkit.Files{"cart.py": strings.Repeat("\n", i)})
		for _, m := range []machine{ci, alone} {
			m.send(0, failing, "--run-key", "k", "--time", time.Date(2026, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
		}
	}
	for _, m := range []machine{ci, alone} {
		m.run(0, "tests", "mark", "--message", "got 42 <b>", "--cause", "product_bug")
	}
	laptop, runs := s.client(repo, s.token("viewer")), alone.runs().Runs
	for command, code := range map[string]int{
		"failing": 1, "flaky": 0, "history test_refund": 0, "health": 0, "runs": 0, "cycles": 0, "show " + runs[0].ID: 0,
		"compare " + runs[1].ID + " " + runs[0].ID: 0, "history nonsense": 2,
	} {
		args := append([]string{"tests", "--json"}, strings.Fields(command)...)
		if diff := cmp.Diff(alone.run(code, args...), laptop.run(code, args...), cmp.AllowUnexported(output{})); diff != "" {
			t.Errorf("%s: %s", command, diff)
		}
	}
	tools := testkit.Serve(t, "test", laptop.env, "-C", repo.Dir)
	contains(t, tools.Call("failing_tests", "{}").Text(), "test_refund", "product_bug", "@acme/cart")
	contains(t, laptop.with("QA_ORCHESTRATOR_SERVER=").run(2, "tests", "failing").stderr, "no test run")
}

func TestAnUploadOutlastsAnOutage(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	ci, contributor := s.client(repo, s.token("writer")), "QA_ORCHESTRATOR_TOKEN="+s.token("contributor")
	s.kill()
	for _, command := range []string{"failing", "runs", "cycles"} {
		contains(t, ci.run(3, "tests", command).stderr, "out of reach", "the local data has no answer")
	}
	contains(t, ci.run(3, "reviews", "list").stderr, "out of reach", "the local data has no answer")
	contains(t, ci.run(3, "reviews", "show", "last").stderr, "the local data has no answer")
	kept := ci.send(0, "test_tax", "--json")
	contains(t, kept.stdout, `"local_data"`)
	contains(t, ci.run(1, "tests", "failing", "--json").stdout, "test_tax", "this answer is from local data")
	contains(t, ci.run(1, "tests", "failing").stderr, "this answer is from local data")
	ci.with(contributor).send(0, "test_total", "--branch", "main")
	ci.run(3, "tests", "mark", "--message", "x", "--cause", "other")
	file := must(filepath.Glob(regexp.MustCompile(`kept in (.*), and`).FindStringSubmatch(kept.stderr)[1] + "/*"))[0]
	body, sent := must(os.ReadFile(file)), time.Now()

	s.start()
	if runs := ci.runs(); runs.Total != 1 || runs.LocalData != "" || runs.Runs[0].CreatedAt.After(sent) {
		t.Errorf("got %+v", runs)
	}
	testkit.WriteFile(t, file, string(body)) // As if the answer had been lost.
	contains(t, ci.with(contributor).run(0, "tests", "runs").stderr, "refused the kept upload")
	if runs := ci.runs(); runs.Total != 1 || len(must(filepath.Glob(file))) > 0 {
		t.Errorf("got %+v", runs)
	}
}

func TestALocalAnswerKnowsLaterUploadsOfItsCommit(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	ci := s.client(repo, s.token("writer"))
	s.kill()
	ci.send(0, "")
	contains(t, ci.run(3, "tests", "failing").stdout, "only the server knows the commit's other runs")
	ci.pipe(0, `<testsuite name="unit"><testcase name="test_total"/></testsuite>`, "tests", "failing", "-")
	for _, format := range []string{"markdown", "html"} {
		contains(t, ci.run(3, "tests", "failing", "--format", format).stdout, "Tests incomplete", "this answer is from local data")
		contains(t, ci.run(0, "tests", "flaky", "--format", format).stdout, "this answer is from local data")
	}
	s.start()
	ci.send(0, "test_tax")
	ci.send(0, "", "--commit", strings.Repeat("a", 40), "--branch", "topic")
	s.kill()
	contains(t, ci.run(1, "tests", "failing").stdout, "test_tax")
	contains(t, ci.run(0, "tests", "runs").stdout, "!topic")
}

func TestAnImportLeavesOneTokenToAName(t *testing.T) {
	t.Parallel()
	from, to := serve(t), serve(t)
	from.token("writer", "--name", "ci")
	to.token("admin", "--name", "ci")
	backup := from.run(0, "serve", "export").stdout
	contains(t, to.pipe(2, backup, "serve", "import").stderr, `"ci" names a token of the backup and another here`, "token revoke")
	to.run(0, "token", "revoke", "ci")
	to.pipe(0, backup, "serve", "import")
	to.pipe(0, backup, "serve", "import")
	from.run(0, "token", "revoke", "ci")
	from.token("viewer", "--name", "ci")
	to.pipe(0, from.run(0, "serve", "export").stdout, "serve", "import")
	contains(t, to.run(0, "token", "list").stdout, "viewer", "!writer", "!admin")
}

func TestAPruneTakesADate(t *testing.T) {
	t.Parallel()
	s := serve(t)
	token := s.token("admin")
	ci := s.client(newShop(t), token)
	ci.send(0, "", "--branch", "topic", "--time", "2019-01-01")
	ci.send(0, "")
	prune := func(status int, field string) string {
		return s.expect(status, token, "POST /api/v1/tests/prune", `{"project": "`+shop+`", `+field+"}").body
	}
	for _, field := range []string{`"older_than": 90`, `"before": 90`, `"before": "2999-01-01T00:00:00Z"`} {
		prune(400, field)
	}
	contains(t, ci.run(0, "tests", "prune", "--older-than", "90d", "--dry-run").stdout, "Would remove 1 run and keep 1")
	contains(t, prune(200, `"before": "2020-01-01T00:00:00Z"`), `"removed":1,"kept":1`)
}

func TestABackupMovesARunningServer(t *testing.T) {
	t.Parallel()
	from, repo := serve(t), newShop(t)
	token, leaked := from.token("writer"), from.token("admin")
	early := from.run(0, "serve", "export").stdout
	from.client(repo, token).send(0, "test_tax")
	want, backup := from.client(repo, token).run(1, "tests", "failing", "--json"), from.run(0, "serve", "export").stdout
	moveTo := func(t *testing.T, env ...string) {
		to := serve(t, env...)
		contains(t, to.pipe(2, backup[:len(backup)-5], "serve", "import").stderr, "nothing was imported")
		contains(t, to.pipe(2, "{}", "serve", "import").stderr, "not a backup")
		contains(t, to.run(2, "serve", "export").stderr, "empty")
		to.pipe(0, early, "serve", "import")
		to.run(0, "token", "revoke", leaked)
		to.pipe(0, backup, "serve", "import")
		contains(t, to.client(repo, leaked).run(2, "tests", "runs").stderr, "revoked")
		contains(t, to.run(0, "serve", "export", "-o", "again.gz").stdout, "Wrote")
		contains(t, to.run(2, "serve", "export", "-o", ".").stderr, "is not a file")
		contains(t, to.run(2, "serve", "export", "a.gz", "-o", "b.gz").stderr, "give one file")
		contains(t, to.run(2, "serve", "--listen", "127.0.0.1:-1", "--oidc-client-id", "x").stderr, "--oidc-issuer")
		contains(t, to.run(2, "serve", "--listen", "127.0.0.1:-1", "--rate", "0").stderr, "--rate is 0")
		contains(t, to.run(2, "serve", "import", "again.gz").stderr, "already holds projects")
		if got := to.client(repo, token).run(1, "tests", "failing", "--json"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	t.Run("Badger", func(t *testing.T) { moveTo(t) })
	t.Run("PostgreSQL", func(t *testing.T) {
		moveTo(t, "QA_ORCHESTRATOR_DATABASE_URL="+testkit.StartPostgres(t).NewDatabase(t))
	})
}

func TestABackupGivesBackNoRoleOrSignIn(t *testing.T) {
	t.Parallel()
	ctx, db := t.Context(), badger.OpenResident(t.TempDir())
	defer db.Close()
	registry := access.Registry{Store: db}
	cookie := must(registry.SignInWithAccount(ctx, "https://git.example.com", "7", "ana"))
	must(registry.Grant(ctx, "ana", team.Admin, nil))
	var backup bytes.Buffer
	must(server.Export(ctx, db, &backup))
	must(registry.Grant(ctx, "ana", "none", nil))
	must(0, registry.SignOut(ctx, cookie))

	fresh := badger.OpenResident(t.TempDir())
	defer fresh.Close()
	for want, into := range map[string]access.Registry{"no role": registry, "admin in every project": {Store: fresh}} {
		must(server.Import(ctx, into.Store, bytes.NewReader(backup.Bytes())))
		if got := must(into.Accounts(ctx))[0].Roles(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if _, err := into.Identify(ctx, "", cookie); !errors.Is(err, access.ErrUnknown) {
			t.Errorf("a cookie that was signed out gives %v", err)
		}
	}
}

func TestAReportCountsOnceWhoeverSendsIt(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	var took []float64
	for _, role := range []string{"contributor", "writer"} {
		ci := s.client(repo, s.token(role))
		ci.send(0, "test_tax", "--branch", "topic", "--run-key", "k")
		took = append(took, ci.runs().Runs[0].Duration)
	}
	if took[0] == 0 || took[1] != took[0] {
		t.Errorf("the run took %v", took)
	}
}

func TestRetention(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	token := s.token("writer")
	ci := s.client(repo, token)
	ci.send(0, "test_tax", "--time", "2019-01-01")
	for day := range testhistory.DefaultWindow + 2 {
		ci.send(0, "", "--branch", "topic", "--time", time.Date(2020, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
	}
	ci.run(0, "review", "--uncommitted")
	const checkpoint = `{"project": "` + shop + `", "key": "k"`
	s.expect(200, token, "POST /api/v1/checkpoints/put", checkpoint+`, "answer": "paid for"}`)
	_, dataDir, _ := strings.Cut(s.env[slices.IndexFunc(s.env, func(v string) bool { return strings.Contains(v, "DATA_DIR") })], "=")
	sweep := func(days, retain time.Duration) {
		db := badger.Open(filepath.Join(dataDir, "server"))
		must(0, errors.Join(team.Service{Store: db}.Sweep(t.Context(), time.Now().Add(days*24*time.Hour), retain*24*time.Hour), db.Close()))
	}
	sweep(29, 0)
	contains(t, s.expect(200, token, "POST /api/v1/checkpoints/get", checkpoint+"}").body, "paid for")
	sweep(31, 0)
	contains(t, s.expect(200, token, "POST /api/v1/checkpoints/get", checkpoint+"}").body, "!paid for")
	before := ci.runs().Total
	sweep(9, 10)
	contains(t, s.expect(200, token, "POST /api/v1/reviews/list", "{}").body, "qar-")
	sweep(11, 10)
	contains(t, s.expect(200, token, "POST /api/v1/reviews/list", "{}").body, "!qar-")
	contains(t, s.run(0, "serve", "audit").stdout, "retention", "!tests/import", "!token/create")
	if after := ci.runs().Total; before != testhistory.DefaultWindow+3 || after != testhistory.DefaultWindow+1 {
		t.Errorf("%d runs became %d", before, after)
	}
	contains(t, s.expect(200, token, "GET /", "").body, "1 of 1 project red")
}

func TestAStopLetsARequestFinish(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no signal to send")
	}
	t.Parallel()
	s := serve(t)
	token, conn := s.token("viewer"), must(net.Dial("tcp", strings.TrimPrefix(s.url, "http://")))
	defer conn.Close()
	fmt.Fprintf(conn, "POST /api/v1/projects/list HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n", token)
	must(conn.Read(make([]byte, 100)))
	must(0, s.process.Process.Signal(os.Interrupt))
	for _, err := s.try("", "GET /healthz", ""); err == nil; _, err = s.try("", "GET /healthz", "") {
		time.Sleep(10 * time.Millisecond)
	}
	fmt.Fprint(conn, "{}")
	contains(t, string(must(io.ReadAll(conn))), "200 OK", `"projects"`)
	if err := s.process.Wait(); err != nil {
		t.Error(err)
	}
	contains(t, s.log.String(), `"msg":"request"`, `"msg":"stopping"`, "!"+token)
}

func TestAContributorOnADetachedHead(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	writer, job := s.client(repo, s.token("writer")), s.client(repo, s.token("contributor"))
	writer.send(0, "test_tax")
	repo.Git("checkout", "-q", "--detach")
	job.send(0, "")
	job.run(0, "tests", "failing")
	writer.run(1, "tests", "failing")
	commit := repo.Commit(testkit.Files{"a": "1"})
	job.send(0, "test_tax test_refund")
	contains(t, job.run(1, "tests", "failing", "--json").stdout, `"new_failures": 1`, "detached:"+commit[:12])
	contains(t, writer.run(3, "tests", "failing").stdout, "a contributor's", "test_refund")
	writer.run(1, "tests", "failing", "--branch", "detached:"+commit[:12])
	repo.Git("checkout", "-q", "main")
	contains(t, writer.run(1, "tests", "failing").stdout, "!test_refund")
}

func TestARefusedRunIsStillJudged(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	s.client(repo, s.token("writer")).send(0, "")
	report := filepath.Join(t.TempDir(), "junit.xml")
	line := []string{"tests", "run", "--report", report, "--", "git", "log", "-1", "--output", report,
		`--format=tformat:<testsuite><testcase classname="c" name="test_new"><failure message="wrong"/></testcase></testsuite>`}
	for token, why := range map[string]string{s.token("viewer"): "needs the role contributor", "qao_writer_GONE": "revoked or expired"} {
		got := s.client(repo, token).run(2, line...)
		contains(t, got.stdout, "test_new", "wrong")
		contains(t, got.stderr, "the run was not recorded", why)
	}
}

func TestDoctorTriesTheServer(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	says := func(m machine, parts ...string) {
		t.Helper()
		report, _ := m.command("doctor").Output() // Other checks may fail too.
		contains(t, regexp.MustCompile(`(?m)^\w+ +server .*`).FindString(string(report)), parts...)
	}
	ci := s.client(repo, s.token("writer"))
	says(s.client(repo, "qao_writer_GONE"), "failed", "revoked or expired")
	says(s.client(repo, s.token("writer", "--project", "other")), "failed", "no role")
	s.kill()
	ci.send(0, "")
	says(ci, "failed", "out of reach")
	s.start()
	says(ci, "warning", "1 upload")
	ci.run(0, "reviews", "list")
	says(ci, "ok ", "writer's token for "+shop)
}

func TestAnAnswerThatIsNotTheServersLosesNoUpload(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	var status atomic.Int32
	forward := httputil.NewSingleHostReverseProxy(must(url.Parse(s.url)))
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if status.Load() != 0 {
			http.Error(w, `{"error": "maintenance"}`, int(status.Load()))
		} else {
			forward.ServeHTTP(w, r)
		}
	}))
	defer proxy.Close()
	ci := s.client(repo, s.token("writer")).with("QA_ORCHESTRATOR_SERVER=" + proxy.URL)
	codes := map[int32]int{200: 0, 302: 2, 401: 0, 403: 0, 404: 0}
	for answer, code := range codes {
		status.Store(answer)
		contains(t, ci.send(code, "", "--run-key", fmt.Sprint(answer)).stderr, "not as qa-orch", "the upload is kept")
	}
	status.Store(0)
	if runs := ci.runs(); runs.Total != len(codes) || runs.LocalData != "" {
		t.Errorf("got %+v", runs)
	}
	contains(t, ci.with("QA_ORCHESTRATOR_SERVER="+s.url+"/wrong").run(2, "tests", "runs").stderr, "check QA_ORCHESTRATOR_SERVER")
}

func TestAProxysLimitHoldsUpNoOtherRequest(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	var refusal atomic.Int32
	forward := httputil.NewSingleHostReverseProxy(must(url.Parse(s.url)))
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "import") && refusal.Load() != 0 {
			http.Error(w, "{}", int(refusal.Load()))
		} else {
			forward.ServeHTTP(w, r)
		}
	}))
	defer proxy.Close()
	ci := s.client(repo, s.token("writer", "--project", "Example.com/Acme/Shop")).with("QA_ORCHESTRATOR_SERVER=" + proxy.URL)
	for status, code := range map[int32]int{http.StatusBadGateway: 0, http.StatusRequestTimeout: 2} {
		refusal.Store(status)
		contains(t, ci.send(code, "").stderr, "the upload is kept")
	}
	refusal.Store(http.StatusRequestEntityTooLarge)
	said := ci.run(0, "tests", "runs").stderr
	contains(t, said, "stays kept", "raise its limit")
	if err := os.Truncate(regexp.MustCompile(`upload (.*) stays`).FindStringSubmatch(said)[1], team.MaxBodyBytes+1); err != nil {
		t.Fatal(err)
	}
	contains(t, ci.run(0, "tests", "runs").stderr, "refused the kept upload", "send it in parts")
	contains(t, ci.send(2, "test_tax").stderr, "raise its limit")
	refusal.Store(0)
	if ci.runs().Total != 1 {
		t.Error("what was kept is not sent once the limit is raised")
	}
}

func TestARateLimitIsNoOutage(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	var after atomic.Value
	var calls atomic.Int32
	forward := httputil.NewSingleHostReverseProxy(must(url.Parse(s.url)))
	opens := sync.OnceValue(func() time.Time { return time.Now().Add(2 * time.Second) })
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1); after.Load() == "2" && time.Now().After(opens()) {
			forward.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Retry-After", after.Load().(string))
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	defer proxy.Close()
	ci := s.client(repo, s.token("writer")).with("QA_ORCHESTRATOR_SERVER=" + proxy.URL)
	for failing, pause := range map[string]string{"test_tax": "3600", "test_total": time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)} {
		after.Store(pause)
		contains(t, ci.send(2, failing).stderr, "over the rate limit", "the upload is kept", "!out of reach")
	}
	after.Store("2")
	contains(t, ci.send(0, "").stderr, "!kept")
	if made, stored := calls.Load(), ci.runs().Total; made != 6 || stored != 3 {
		t.Errorf("%d calls stored %d runs", made, stored)
	}
}

func TestTheHealthCheckReadsTheStore(t *testing.T) {
	t.Parallel()
	database := testkit.StartPostgres(t).NewDatabase(t)
	s := serve(t, "QA_ORCHESTRATOR_DATABASE_URL="+database)
	s.expect(200, "", "GET /healthz", "")
	testkit.SQL(t, database, "DROP TABLE qa_orch_records")
	s.expect(503, "", "GET /healthz", "")
}

func TestAFailedHandshakeIsNoOutage(t *testing.T) {
	t.Parallel()
	s, outdated := serve(t), httptest.NewUnstartedServer(nil)
	outdated.TLS = &tls.Config{MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS10}
	outdated.StartTLS()
	defer outdated.Close()
	ci := s.client(newShop(t), s.token("writer"))
	contains(t, ci.with("QA_ORCHESTRATOR_SERVER="+outdated.URL).send(2, "").stderr, "TLS settings", "the upload is kept")
	contains(t, ci.with("QA_ORCHESTRATOR_SERVER="+strings.Replace(s.url, "http", "https", 1)).send(2, "").stderr, "check the scheme", "!kept")
	cut := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		w.WriteHeader(http.StatusBadRequest)
	}))
	defer cut.Close()
	contains(t, ci.with("QA_ORCHESTRATOR_SERVER="+cut.URL).send(2, "").stderr, "400 Bad Request", "!kept")
}

func TestEachBranchsRunHasItsOwnID(t *testing.T) {
	t.Parallel()
	s := serve(t)
	ci := s.client(newShop(t), s.token("writer"))
	for range 2 {
		ci.send(0, "test_tax", "--run-key", "k", "--branch", "main")
		ci.send(0, "", "--run-key", "k", "--branch", "topic")
	}
	runs := ci.runs().Runs
	if len(runs) != 2 {
		t.Fatalf("got %+v", runs)
	}
	contains(t, ci.run(0, "tests", "show", runs[0].ID).stdout, "topic at", "!test_tax")
	contains(t, ci.run(0, "tests", "show", runs[1].ID).stdout, "main at", "test_tax")
}

func TestRedSinceIgnoresDiscardedCommits(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	token := s.token("writer")
	ci := s.client(repo, token)
	push := func(text, failing string) string {
		commit := repo.Commit(testkit.Files{"cart.py": text})
		ci.send(0, failing, "--job", "unit")
		return commit
	}
	redSince := func(want string) {
		t.Helper()
		got := decode[team.Projects](s.expect(200, token, "POST /api/v1/projects/list", "{}").body).Projects[0].Cycles[0].RedSince
		if got == nil || got.Commit != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
	push("good", "")
	push("discarded failure", "test_tax")
	repo.Git("reset", "-q", "--hard", "HEAD~")
	broken := push("broken", "test_tax")
	push("still broken", "test_tax")
	redSince(broken)
	push("discarded pass", "")
	repo.Git("reset", "-q", "--hard", "HEAD~")
	push("broken yet", "test_tax")
	push("broken to the last", "test_tax")
	redSince(broken)
}

func TestAClientSaysThatItWaits(t *testing.T) {
	t.Parallel()
	frozen := must(net.Listen("tcp", "127.0.0.1:0"))
	defer frozen.Close()
	client := team.NewClient(config.Settings{Server: "http://" + frozen.Addr().String(), Token: "qao_writer_x", DataDir: t.TempDir()}, nil)
	ctx, cancel := context.WithCancelCause(t.Context())
	client.Notify = func(text string) { cancel(errors.New(text)) }
	_, _ = team.Mark.Call(ctx, client, testhistory.MarkRequest{})
	contains(t, fmt.Sprint(context.Cause(ctx)), "has not answered yet; waiting up to 120 seconds")
}

// The backup is of version 1, and its review has no witness.
func TestAnEarlierBackupOpens(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.run(0, "serve", "import", must(filepath.Abs("testdata/backup1.gz")))
	contains(t, s.run(0, "token", "list").stdout, "fixture")
	token := s.token("viewer")
	contains(t, s.expect(200, token, "POST /api/v1/tests/failing", `{"project": "`+shop+`", "branch": "main"}`).body, "test_tax")
	contains(t, s.expect(200, token, "GET /reviews", "").body, "<b>1</b>high", "d.py:1")
}

func TestASweepGoesByTheTimeThatItIsGiven(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	s := serve(t)
	ci := s.client(newShop(t), s.token("writer"))
	for i := range testhistory.DefaultWindow + 1 {
		ci.send(0, "", "--run-key", fmt.Sprint(i), "--time", time.Now().Add(-5*day).Format(time.RFC3339))
	}
	_, dataDir, _ := strings.Cut(s.env[slices.IndexFunc(s.env, func(v string) bool { return strings.Contains(v, "DATA_DIR") })], "=")
	for _, c := range []struct {
		ahead, retain time.Duration
		left          int
	}{{-4 * day, 2 * day, testhistory.DefaultWindow + 1}, {20 * day, 10 * day, testhistory.DefaultWindow}} {
		db := badger.Open(filepath.Join(dataDir, "server"))
		must(0, errors.Join(team.Service{Store: db}.Sweep(t.Context(), time.Now().Add(c.ahead), c.retain), db.Close()))
		if left := ci.runs().Total; left != c.left {
			t.Errorf("%+v leaves %d runs", c, left)
		}
	}
}

func TestCredentialsAreOnlyThoseOfTheServerThatIsNamed(t *testing.T) {
	t.Parallel()
	s, other := serve(t), serve(t)
	named := "QA_ORCHESTRATOR_SERVER=" + s.url
	for _, command := range []string{"token create --role admin", "token list", "token revoke ci", "account list", "account grant ana --role admin"} {
		got := other.with(named).run(2, strings.Fields(command)...)
		contains(t, got.stdout+got.stderr, "does not use the store", s.url, "!qao_")
	}
	contains(t, other.run(0, "token", "list").stdout, "!never", "!expired", "!no role")
	token := s.with(named).run(0, "token", "create", "--role", "viewer").stdout
	s.expect(200, strings.TrimSpace(token), "GET /", "")
	s.kill()
	got := s.with(named).run(0, "token", "list")
	contains(t, got.stdout, "viewer", "!no role")
	contains(t, got.stderr, "out of reach", "may be another server's")
}
