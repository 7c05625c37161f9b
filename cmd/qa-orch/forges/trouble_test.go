package forges_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestARunKilledAfterAnyWriteIsMendedByTheNext(t *testing.T) {
	eachForge(t, func(t *testing.T, r *request) {
		// The pending status, the summary, two threads, and the summary again.
		for last := range int32(5) {
			for _, c := range r.comments() {
				r.remove(c)
			}
			r.push(testkit.Files{"rates.py": planted("alpha", "beta"), "README.md": fmt.Sprintln(last)})
			j, writes, started := r.job("--post"), new(atomic.Int32), make(chan struct{})
			r.setGate(func(_ http.ResponseWriter, call *http.Request) bool {
				if !isWrite(call) || writes.Add(1) != last+1 {
					return false
				}
				r.ServeHTTP(httptest.NewRecorder(), call)
				<-started
				return j.Process.Kill() == nil
			})
			if err := j.Start(); err != nil {
				t.Fatal(err)
			}
			close(started)
			if _ = j.Wait(); r.status(r.head, "qa-orch") != "pending" {
				t.Errorf("killed after write %d, the status is %q", last+1, r.status(r.head, "qa-orch"))
			}
			r.post(1)
			r.expect("failure", 2, "2 high findings", "!has no thread")
		}
	})
}

func TestTwoRunsAtOnceLeaveOneOfEach(t *testing.T) {
	eachForge(t, func(_ *testing.T, r *request) {
		r.push(testkit.Files{"rates.py": planted("alpha", "beta")})
		meet := meeting(2)
		r.setGate(func(_ http.ResponseWriter, call *http.Request) bool {
			if isWrite(call) && !strings.Contains(call.URL.Path, "/statuses/") {
				meet()
			}
			return false
		})
		r.together(1, r.job("--post"), r.job("--post"))
		r.expect("failure", 2, "2 high findings", "!has no thread")
	})
}

func TestASlowerRunKeepsWhatAFasterOneFound(t *testing.T) {
	r := newRequest(t, startGitHub(t))
	r.push(testkit.Files{"rates.py": planted("alpha")})
	fast, code := r.job("--post"), make(chan int, 1)
	r.answer.Store(new(func(a *modeltest.Answer) {
		r.answer.Store(nil)
		_ = fast.Run()
		code <- fast.ProcessState.ExitCode()
		a.Candidates = nil
	}))
	if r.post(1); <-code != 1 {
		t.Errorf("the faster run found nothing:\n%s", &fast.output)
	}
	r.expect("failure", 1, "Defect alpha")
}

func TestAnOvertakenRunLeavesNoStaleVerdict(t *testing.T) {
	eachForge(t, func(t *testing.T, r *request) {
		old, newer := r.head, r.job("--post")
		r.answer.Store(new(func(*modeltest.Answer) {
			r.answer.Store(nil)
			r.push(testkit.Files{"rates.py": planted("alpha")})
			_ = newer.Run()
		}))
		holds(t, r.post(0), "A newer commit was pushed")
		r.expect("failure", 1, "Defect alpha", "!"+old[:12])

		t.Log("A push between the last look at the head and the write.")
		r.push(testkit.Files{"rates.py": planted()})
		push := sync.OnceFunc(func() { r.push(testkit.Files{"rates.py": planted("beta")}) })
		r.setGate(func(_ http.ResponseWriter, call *http.Request) bool {
			if isWrite(call) && !strings.Contains(call.URL.Path, "/statuses/") {
				push()
			}
			return false
		})
		r.post(0)
		r.expect("", 1, "This is out of date")
		r.post(1)
		r.expect("failure", 2, "Defect beta", "!This is out of date")
	})
}

func TestARefusedThreadMovesIntoTheSummary(t *testing.T) {
	eachForge(t, func(_ *testing.T, r *request) {
		r.push(testkit.Files{"rates.py": planted("alpha", "beta")})
		var threads atomic.Int32
		r.setGate(func(w http.ResponseWriter, call *http.Request) bool {
			refuses := startsThread(call) && threads.Add(1) == 1
			if refuses {
				respond(w, http.StatusUnprocessableEntity, object{"message": "Validation Failed"})
			}
			return refuses
		})
		r.post(1)
		r.expect("failure", 1, "which has no thread</summary>\n\n**High:** Defect alpha", "A planted defect.", "return x / alpha_rate  # mended")
	})
}

func TestRateLimitsAreSatOutAndNoWriteIsRepeatedBlindly(t *testing.T) {
	eachForge(t, func(t *testing.T, r *request) {
		r.push(testkit.Files{"rates.py": planted("alpha", "beta")})
		var threads, reads atomic.Int32
		var limitedAt atomic.Int64
		r.setGate(func(w http.ResponseWriter, call *http.Request) bool {
			if call.Method == http.MethodGet && reads.Add(1) == 1 {
				respond(w, http.StatusServiceUnavailable, nil)
				return true
			} else if !startsThread(call) {
				return false
			}
			switch threads.Add(1) {
			case 1:
				limitedAt.Store(time.Now().UnixMilli())
				w.Header().Set("Retry-After", "1")
				respond(w, http.StatusForbidden, object{"message": "You have exceeded a secondary rate limit."})
			case 2:
				if waited := time.Now().UnixMilli() - limitedAt.Load(); waited < 1000 {
					t.Errorf("the next try came after %d ms", waited)
				}
				r.ServeHTTP(httptest.NewRecorder(), call)
				respond(w, http.StatusBadGateway, nil)
			default:
				return false
			}
			return true
		})
		r.post(1)
		if r.expect("failure", 2, "!has no thread"); threads.Load() != 3 {
			t.Errorf("%d calls started 2 threads", threads.Load())
		}
	})
}

func TestAReviewThatCannotBePostedIsStoredPrintedAndNotGreen(t *testing.T) {
	eachForge(t, func(t *testing.T, r *request) {
		r.setGate(func(w http.ResponseWriter, call *http.Request) bool {
			if isWrite(call) {
				respond(w, http.StatusForbidden, object{"message": "Read only: " + call.Header.Get("Authorization")})
			}
			return isWrite(call)
		})
		j := r.job("--post")
		holds(t, r.finish(j, 3), "no findings", "the review is stored, but posting to request 1", "403 Forbidden: Read only")
		show := r.job()
		show.Args, show.Dir, show.Env = []string{"qa-orch", "reviews", "show", "last"}, j.Dir, j.Env
		holds(t, r.finish(show, 0), "no findings")
		list := r.job()
		list.Args, list.Env = []string{"qa-orch", "reviews", "list", "--branch", "feature"}, j.Env
		holds(t, r.finish(list, 0), "completed")

		t.Log("Nor is one whose model fails.")
		r.gate.Store(nil)
		r.model = modeltest.NewServer(t, modeltest.Always(modeltest.Reply{Status: http.StatusUnauthorized, Text: "no such key"}))
		r.post(3)
		r.expect("error", 0, "The review is incomplete", "### Not read by any reviewer")
	})
}

func TestAFloodOfFindingsFitsInOneComment(t *testing.T) {
	r := newRequest(t, startGitHub(t))
	files := testkit.Files{}
	for n := range 90 {
		files[fmt.Sprintf("rates%d.py", n)] = planted(fmt.Sprint("rate", n))
	}
	r.push(files)
	r.answer.Store(new(func(a *modeltest.Answer) {
		for i := 0; a.Report != nil && i < len(a.Candidates); i++ {
			for c := &a.Candidates[i]; len(c.Description) < 900; {
				c.Description += " " + digest.Bytes(c.Title + c.Description)[:12]
			}
		}
	}))
	for range 2 {
		r.finish(r.job("--post", "--slice-bytes", "8000"), 1)
		r.expect("failure", 50, "90 high findings", "Left out to fit")
	}
}

func TestTheTokenGoesOnlyToItsForge(t *testing.T) {
	r := newRequest(t, startGitHub(t))
	var leaked atomic.Bool
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, call *http.Request) {
		leaked.Store(leaked.Load() || call.Header.Get("Authorization") != "")
		http.NotFound(w, call)
	}))
	defer elsewhere.Close()

	t.Log("A model's program inherits no token.")
	seen := filepath.Join(t.TempDir(), "environment")
	j := r.job("--executor", "command", "--base-url", "", "--", "sh", "-c", `env >"$0"`, seen)
	j.Env = append(j.Env, "GITLAB_TOKEN="+mockToken)
	r.finish(j, 3)
	environment, _ := os.ReadFile(seen)
	holds(t, string(environment), "HOME=", "!"+mockToken)

	t.Log("Nor does a remote on another host get it.")
	j = r.job("--forge-url", r.url)
	r.author.Git("-C", j.Dir, "remote", "set-url", "origin", elsewhere.URL+"/acme/shop.git")
	r.finish(j, 0)

	t.Log("A header that a CI checkout has left is not sent beside ours.")
	j = r.job()
	r.author.Git("-C", j.Dir, "config", "http."+r.url+"/.extraheader", "AUTHORIZATION: basic bGVmdDpvdmVy")
	r.finish(j, 0)

	for redirected, code := range map[string]int{"/api/": 2, ".git/": 3} {
		r.setGate(func(w http.ResponseWriter, call *http.Request) bool {
			if strings.Contains(call.URL.Path, redirected) {
				http.Redirect(w, call, elsewhere.URL+call.URL.String(), http.StatusTemporaryRedirect)
			}
			return strings.Contains(call.URL.Path, redirected)
		})
		r.finish(r.job(), code)
	}
	if leaked.Load() {
		t.Error("another host was sent the token")
	}
}

func TestASlipInAFlagLeavesTheStatusAlone(t *testing.T) {
	r := newRequest(t, startGitHub(t))
	r.push(testkit.Files{"README.md": "Rates.\n"})
	r.post(0)
	holds(t, r.finish(r.job("--post", "--executor", "opnai"), 2), "unknown executor")
	r.expect("success", 0)
}
