package forges_test

import (
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestAFixedThreadOpensWhenItsGuardGoes(t *testing.T) {
	eachForge(t, func(t *testing.T, r *request) {
		const caller = "def call(x):\n    return alpha(x)\n"
		r.push(testkit.Files{"rates.py": planted("alpha"), "call.py": caller})
		r.post(1)
		r.answer.Store(new(func(a *modeltest.Answer) {
			for i := range a.Decisions {
				a.Decisions[i].Verdict, a.Decisions[i].Refutation = review.Fixed, review.Refutation{}
			}
		}))
		r.push(testkit.Files{"call.py": "def call(x):\n    return alpha_rate and alpha(x)\n"})
		r.post(0)
		r.answer.Store(nil)
		r.push(testkit.Files{"more.py": "x = 1\n"})
		r.post(0)
		holds(t, r.thread("alpha").Body, "**Fixed**")
		r.push(testkit.Files{"call.py": caller})
		r.post(1)
		r.expect("failure", 1, "1 high finding", "!### Fixed")
		holds(t, r.thread("alpha").Body, "!**Fixed**")
	})
}
