package executor

import (
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/schema"
)

// Probe tries an executor and a model with one tiny job, which holds nothing of the user's. It does not retry.
func Probe(ctx context.Context, e Executor, model Model) error {
	var answer struct {
		OK bool `json:"ok"`
	}
	const limit = 50 * time.Second
	limited, stop := context.WithTimeout(ctx, limit)
	defer stop()
	job := Job{
		Stage: PrimaryReview, Profile: "probe", Attempt: 1, Model: model, HunkIndexes: []int{}, Paths: []string{}, Candidates: []review.Entry{},
		Prompt: `This is a test of the connection. Answer with this JSON object: {"ok": true}`, OutputSchema: schema.Strict(reflect.TypeOf(answer), nil),
	}
	result, err := e.Execute(limited, job)
	switch {
	case err != nil && limited.Err() != nil && ctx.Err() == nil:
		err = Failed.Errorf("no answer came in %v; check the endpoint, or try again once the model has loaded", limit)
	case err == nil && decode(result.Answer, job, &answer) != nil:
		err = Failed.Errorf("the model answered, but not with the JSON that was asked for (%.200q); try another model", result.Answer)
	case err == nil:
		return nil
	}
	return errors.New(forTheRecord(err))
}
