package executor

import (
	"context"
	"errors"
	"fmt"
	"path"
	"reflect"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/schema"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/pack"
)

// proofAnswer is a test, or the reason why none can show the finding.
type proofAnswer struct {
	lookupRequest
	review.ProofTest
	Reason string `json:"reason,omitempty"`
}

// proofQuestion asks for a test that shows one finding.
type proofQuestion struct{ task *proofTask }

func (q *proofQuestion) label() label { return label{stage: Proof, profile: workflow.Host, slice: -1} }

func (q *proofQuestion) open(ctx context.Context, seen *seen, unasked []string) (Job, error) {
	finding := q.task.finding
	job := jobOn(Proof, []review.Entry{{Source: finding.Sources[0], Candidate: finding.Candidate}})
	job.OutputSchema = schema.Strict(reflect.TypeFor[proofAnswer](), nil, unasked...)
	change, err := q.task.session.Material.Change(ctx)
	if err != nil {
		return job, err
	}
	paths, err := change.HeadPaths(ctx)
	if err != nil {
		return job, err
	}
	var refs []string
	if finding.Untested { // Its lines may be gone.
		if _, isChanged := change.File(job.Paths[0]); isChanged {
			refs = []string{"diff:" + job.Paths[0]}
		}
	} else if refs, err = refsTo(ctx, change, job.Candidates, seen); err != nil {
		return job, err
	}
	var kept *fence
	if finding.NeedsRerun() {
		kept = new(newFence("the earlier test", jsonLines(finding.Proof.ProofTest)+"\n"+finding.Proof.Reason))
	}
	neighbor := neighboringTest(paths, job.Paths[0])
	code, err := seen.offer(ctx, refs, q.task.Lookups.Bytes)
	if err != nil {
		return job, err
	}
	var example string
	if neighbor != "" {
		const exampleBytes = 6000
		example, err = seen.offer(ctx, []string{"head:" + neighbor, "files:" + path.Join(path.Dir(neighbor), "*"+path.Ext(neighbor))}, exampleBytes)
	}
	return job, errors.Join(err, job.add("evidence", newFence("evidence", pack.LegendText+code)), job.add("proof", struct {
		Example, Finding, Runners fence
		HasFix                    bool
		Kept                      *fence
	}{
		newFence("a test to imitate", example), newFence("finding", jsonLines(job.Candidates...)),
		newFence("runners", strings.Join(q.task.lab.Runners(), "\n")), len(finding.Fix) > 0, kept,
	}))
}

func (q *proofQuestion) judge(_ context.Context, answer proofAnswer, _ *seen) (judgement, error) {
	if strings.TrimSpace(answer.Content+answer.Reason) == "" {
		return judgement{faults: fault.Errorf("it has neither a test nor a reason; give path, content and test, or else reason")}, nil
	}
	return judgement{grade: sound, keep: func() { q.task.answer = answer }}, nil
}

// repair is what a model is told of a test that did not reproduce its finding.
type repair struct {
	Test, Result   fence
	Masked, Passed bool
}

func repairOf(answer proofAnswer, result review.Proof) repair {
	parts := []string{result.Reason}
	for i, run := range result.Runs {
		if i == 0 || (run.State != result.Runs[i-1].State && run.Result != review.RunPassed) {
			parts = append(parts, fmt.Sprintf("The output of the run %q:\n%s", run.State, run.Output))
		}
	}
	return repair{
		newFence("your test", jsonLines(answer.ProofTest)), newFence("result", strings.Join(parts, "\n\n")),
		result.Content != "" && result.Content != answer.Content, result.Status == review.NotReproduced && len(result.Runs) == 1,
	}
}
