package team

import (
	"context"

	th "github.com/qa-orch/qa-orch/core/testhistory"
)

// History is the test history behind a transport.
func History(via Transport) th.Backend { return history{via} }

type history struct{ via Transport }

func (h history) Import(ctx context.Context, r th.Upload) (th.Imported, error) {
	return Import.Call(ctx, h.via, r)
}

func (h history) Mark(ctx context.Context, r th.MarkRequest) (th.Marked, error) {
	return Mark.Call(ctx, h.via, r)
}

func (h history) Prune(ctx context.Context, r th.PruneRequest) (th.Pruned, error) {
	return Prune.Call(ctx, h.via, r)
}

func (h history) Failing(ctx context.Context, r th.FailingRequest) (*th.Failures, error) {
	return Failing.Call(ctx, h.via, r)
}

func (h history) Show(ctx context.Context, r th.ShowRequest) (*th.Failures, error) {
	return Show.Call(ctx, h.via, r)
}

func (h history) Flaky(ctx context.Context, r th.FlakyRequest) (th.Flaky, error) {
	return Flaky.Call(ctx, h.via, r)
}

func (h history) TestHistory(ctx context.Context, r th.TestRequest) (th.TestHistory, error) {
	return TestHistory.Call(ctx, h.via, r)
}

func (h history) Compare(ctx context.Context, r th.CompareRequest) (th.Comparison, error) {
	return Compare.Call(ctx, h.via, r)
}

func (h history) Health(ctx context.Context, r th.WindowScope) (th.Health, error) {
	return Health.Call(ctx, h.via, r)
}

func (h history) Runs(ctx context.Context, r th.RunsRequest) (th.Runs, error) {
	return Runs.Call(ctx, h.via, r)
}

func (h history) Cycles(ctx context.Context, r th.CyclesRequest) (th.Cycles, error) {
	return Cycles.Call(ctx, h.via, r)
}

func (h history) Export(ctx context.Context, r th.CycleScope) (*th.Archive, error) {
	return Export.Call(ctx, h.via, r)
}

func (h history) ForReview(ctx context.Context, r th.ReviewRequest) (*th.ReviewReply, error) {
	return ForReview.Call(ctx, h.via, r)
}
