package testhistory

import (
	"context"
	"encoding/json"
)

// overJSON stands for a server: every test's requests and replies pass through JSON.
type overJSON struct{ service *Service }

func send[Request, Reply any](ctx context.Context, call func(context.Context, Request) (Reply, error), request Request) (reply Reply, err error) {
	var received Request
	if err := json.Unmarshal(must(json.Marshal(request)), &received); err != nil {
		return reply, err
	}
	answer, err := call(ctx, received)
	if err == nil {
		err = json.Unmarshal(must(json.Marshal(answer)), &reply)
	}
	return reply, err
}

func (o overJSON) Import(ctx context.Context, r Upload) (Imported, error) {
	return send(ctx, o.service.Import, r)
}

func (o overJSON) Mark(ctx context.Context, r MarkRequest) (Marked, error) {
	return send(ctx, o.service.Mark, r)
}

func (o overJSON) Prune(ctx context.Context, r PruneRequest) (Pruned, error) {
	return send(ctx, o.service.Prune, r)
}

func (o overJSON) Failing(ctx context.Context, r FailingRequest) (*Failures, error) {
	return send(ctx, o.service.Failing, r)
}

func (o overJSON) Show(ctx context.Context, r ShowRequest) (*Failures, error) {
	return send(ctx, o.service.Show, r)
}

func (o overJSON) Flaky(ctx context.Context, r FlakyRequest) (Flaky, error) {
	return send(ctx, o.service.Flaky, r)
}

func (o overJSON) TestHistory(ctx context.Context, r TestRequest) (TestHistory, error) {
	return send(ctx, o.service.TestHistory, r)
}

func (o overJSON) Compare(ctx context.Context, r CompareRequest) (Comparison, error) {
	return send(ctx, o.service.Compare, r)
}

func (o overJSON) Health(ctx context.Context, r WindowScope) (Health, error) {
	return send(ctx, o.service.Health, r)
}

func (o overJSON) Runs(ctx context.Context, r RunsRequest) (Runs, error) {
	return send(ctx, o.service.Runs, r)
}

func (o overJSON) Cycles(ctx context.Context, r CyclesRequest) (Cycles, error) {
	return send(ctx, o.service.Cycles, r)
}

func (o overJSON) Export(ctx context.Context, r CycleScope) (*Archive, error) {
	return send(ctx, o.service.Export, r)
}

func (o overJSON) ForReview(ctx context.Context, r ReviewRequest) (*ReviewReply, error) {
	return send(ctx, o.service.ForReview, r)
}
