package forges_test

import (
	"testing"

	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestACommentWaivesARewordingAndNoOtherDefect(t *testing.T) {
	eachForge(t, func(_ *testing.T, r *request) {
		retitled := func(title string, wantCode int) {
			r.answer.Store(new(func(a *modeltest.Answer) {
				if a.Report != nil && len(a.Candidates) > 0 {
					a.Candidates[0].Title = title
				}
			}))
			r.finish(r.job("--post", "--no-cache"), wantCode)
		}
		r.push(testkit.Files{"rates.py": planted("alpha")})
		retitled("Defect alpha divides by zero", 1)
		r.say(writer, r.thread("alpha"), "/qa-orch dismiss It is never zero.")
		retitled("ZeroDivisionError", 0)
		r.expect("success", 1, "no findings")
		retitled("Rounds down", 1)
		r.expect("failure", 2, "1 high finding", "Rounds down", "It is never zero")
	})
}
