package team

import (
	th "github.com/qa-orch/qa-orch/core/testhistory"
)

// The operations on test history.
var (
	Import = &Op[th.Upload, th.Imported]{
		About{"tests/import", "Store a run, whole or not at all. Sending it again changes nothing.", Contributor, spooled | local}, (*records).importRun,
	}
	Mark = &Op[th.MarkRequest, th.Marked]{
		About{"tests/mark", "Put a failure, and those like it, down to a cause.", Writer, 0}, (*records).mark,
	}
	Prune = &Op[th.PruneRequest, th.Pruned]{
		About{"tests/prune", "Remove old runs, given before, keep or both.", Admin, 0}, (*records).prune,
	}
	Failing = &Op[th.FailingRequest, *th.Failures]{
		About{"tests/failing", "What fails at a commit or on a branch, or else on the default branch, and what is new or flaky.", Viewer, local}, (*records).failing,
	}
	Show = &Op[th.ShowRequest, *th.Failures]{
		About{"tests/show", "A run and its failures.", Viewer, local}, (*records).Show,
	}
	Flaky = &Op[th.FlakyRequest, th.Flaky]{
		About{"tests/flaky", "The flaky and the broken tests.", Viewer, local}, (*records).Flaky,
	}
	TestHistory = &Op[th.TestRequest, th.TestHistory]{
		About{"tests/history", "A test's results, and where its failures began.", Viewer, local}, (*records).TestHistory,
	}
	Compare = &Op[th.CompareRequest, th.Comparison]{
		About{"tests/compare", "What changed between two runs.", Viewer, local}, (*records).Compare,
	}
	Health = &Op[th.WindowScope, th.Health]{
		About{"tests/health", "A cycle's score.", Viewer, local}, (*records).Health,
	}
	Runs = &Op[th.RunsRequest, th.Runs]{
		About{"tests/runs", "A cycle's runs, newest first.", Viewer, local}, (*records).Runs,
	}
	Cycles = &Op[th.CyclesRequest, th.Cycles]{
		About{"tests/cycles", "The project's cycles.", Viewer, local}, (*records).Cycles,
	}
	Export = &Op[th.CycleScope, *th.Archive]{
		About{"tests/export", "Runs and causes, as an import takes them.", Viewer, 0}, (*records).Export,
	}
	ForReview = &Op[th.ReviewRequest, *th.ReviewReply]{
		About{"tests/for-review", "What the runs of a change's head say.", Viewer, local | advisory}, (*records).ForReview,
	}
	Trouble = &Op[th.BranchRequest, th.Trouble]{
		About{"tests/trouble", "A cycle's flakiest and slowest tests, with their owners.", Viewer, 0}, (*records).Trouble,
	}
)

// The operations on projects, reviews and checkpoints.
var (
	ListProjects = &Op[th.Scope, Projects]{
		About{"projects/list", "The projects in which the caller has a role, and how their default branches stand.", Viewer, spansProjects}, (*records).projects,
	}
	PutReview = &Op[ReviewUpload, ReviewSummary]{
		About{"reviews/put", "Store a finished review, or a later state of it.", Contributor, spooled}, (*records).putReview,
	}
	GetReview = &Op[ReviewRequest, SharedReview]{
		About{"reviews/get", "A review, by its id or the start of that.", Viewer, spansProjects}, (*records).getReview,
	}
	ListReviews = &Op[ReviewsRequest, Reviews]{
		About{"reviews/list", "Reviews, newest first.", Viewer, spansProjects | local | advisory}, (*records).listReviews,
	}
	SumReviews = &Op[th.Scope, Overview]{
		About{"reviews/overview", "Open findings, dismissals and tokens, of each project's latest reviews.", Viewer, spansProjects}, (*records).overview,
	}
	DeleteReview = &Op[ReviewRequest, ReviewSummary]{
		About{"reviews/delete", "Delete a review for good.", Admin, 0}, (*records).deleteReview,
	}
	PutCheckpoint = &Op[CheckpointUpload, struct{}]{
		About{"checkpoints/put", "Keep a model's accepted answer.", Contributor, spooled}, (*records).putCheckpoint,
	}
	GetCheckpoint = &Op[CheckpointRequest, Checkpoint]{
		About{"checkpoints/get", "The answer under a key, if there is one.", Viewer, local | advisory}, (*records).getCheckpoint,
	}
	ReadAudit = &Op[AuditRequest, Audit]{
		About{"audit/list", "Writes and sign-ins, newest first.", Admin, spansProjects}, (*records).audit,
	}
)

// Operations lists the whole API.
func Operations() []Operation {
	return []Operation{
		Import, Mark, Prune, Failing, Show, Flaky, TestHistory, Compare, Health, Runs, Cycles, Export, ForReview, Trouble,
		ListProjects, PutReview, GetReview, ListReviews, SumReviews, DeleteReview, PutCheckpoint, GetCheckpoint, ReadAudit,
	}
}
