package forges_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// handTo makes the summary another account's, and blinds the model, so that only that summary knows the findings.
func (r *request) handTo(account string) {
	summary := r.ours(false)[0]
	for _, c := range append(r.ours(true), summary) {
		r.remove(c)
	}
	r.say(account, nil, summary.Body)
	r.answer.Store(new(func(a *modeltest.Answer) {
		if a.Report != nil {
			a.Candidates = nil
		}
	}))
}

func TestAWritersFindingsAreTakenOverAndAStrangersAreNot(t *testing.T) {
	eachForge(t, func(t *testing.T, r *request) {
		r.push(testkit.Files{"rates.py": planted("alpha")})
		r.post(1)
		r.handTo(writer)
		r.post(1)
		r.expect("failure", 1, "Defect alpha")
		if slices.ContainsFunc(r.comments(), func(c comment) bool { return c.Author == writer }) {
			t.Error("two summaries are left")
		}
		r.handTo(reader)
		r.post(0)
		r.expect("success", 0, "!Defect alpha")
	})
}

func TestCommentsThatMayNotBeChangedHoldUpNoFix(t *testing.T) {
	g := startGitHub(t).(*github)
	r := newRequest(t, g)
	r.push(testkit.Files{"rates.py": planted("alpha")})
	r.post(1)
	for i := range g.all {
		g.all[i].Author = writer
	}
	r.setGate(func(w http.ResponseWriter, call *http.Request) bool {
		refused := call.Method == http.MethodDelete || call.Method == http.MethodPatch && strings.Contains(call.URL.Path, "/pulls/")
		if refused {
			respond(w, http.StatusForbidden, object{"message": "Forbidden"})
		}
		return refused
	})
	r.post(1)
	r.expect("failure", 0, "Defect alpha")
	r.push(testkit.Files{"rates.py": planted()})
	r.post(0)
	r.finish(r.checks(), 0)
	r.expect("success", 0, "Fixed")
}

func (r *request) checks() *job {
	j := r.job()
	j.Args = append(j.Args[:slices.Index(j.Args, "--executor")], "--post", "--executor", "none")
	return j
}

func TestTheChecksAloneFinishNothingThatAModelBegan(t *testing.T) {
	r := newRequest(t, startGitHub(t))
	r.finish(r.checks(), 0)
	working := r.model
	r.model = modeltest.NewServer(t, modeltest.Always(modeltest.Reply{Status: http.StatusUnauthorized, Text: "no key"}))
	r.push(testkit.Files{"rates.py": planted()})
	r.post(3)
	for range 2 {
		r.finish(r.checks(), 3)
		r.expect("error", 0, "has not read all of this commit")
	}
	r.model = working
	r.post(0)
	r.finish(r.checks(), 0)
	r.push(testkit.Files{"rates.py": "rate = 2\n"})
	r.finish(r.checks(), 3)
}
