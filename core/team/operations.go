package team

// The operations on test history.
var (
	Import = declare("tests/import", Contributor, spooled|local, (*records).importRun,
		"Store a run, whole or not at all. Sending it again changes nothing.")
	Mark = declare("tests/mark", Writer, 0, (*records).mark,
		"Put a failure, and those like it, down to a cause.")
	Prune = declare("tests/prune", Admin, 0, (*records).prune,
		"Remove old runs, given before, keep or both.")
	Failing = declare("tests/failing", Viewer, local, (*records).failing,
		"What fails at a commit or on a branch, or else on the default branch, and what is new or flaky.")
	Show = declare("tests/show", Viewer, local, (*records).Show,
		"A run and its failures.")
	Flaky = declare("tests/flaky", Viewer, local, (*records).Flaky,
		"The flaky and the broken tests.")
	TestHistory = declare("tests/history", Viewer, local, (*records).TestHistory,
		"A test's results, and where its failures began.")
	Compare = declare("tests/compare", Viewer, local, (*records).Compare,
		"What changed between two runs.")
	Health = declare("tests/health", Viewer, local, (*records).Health,
		"A cycle's score.")
	Runs = declare("tests/runs", Viewer, local, (*records).Runs,
		"A cycle's runs, newest first.")
	Cycles = declare("tests/cycles", Viewer, local, (*records).Cycles,
		"The project's cycles.")
	Export = declare("tests/export", Viewer, 0, (*records).Export,
		"Runs and causes, as an import takes them.")
	ForReview = declare("tests/for-review", Viewer, local|advisory, (*records).ForReview,
		"What the runs of a change's head say.")
	Trouble = declare("tests/trouble", Viewer, 0, (*records).Trouble,
		"A cycle's flakiest and slowest tests, with their owners.")
)

// The operations on projects, reviews and checkpoints.
var (
	ListProjects = declare("projects/list", Viewer, spansProjects, (*records).projects,
		"The projects in which the caller has a role, and how their default branches stand.")
	PutReview = declare("reviews/put", Contributor, spooled, (*records).putReview,
		"Store a finished review, or a later state of it.")
	GetReview = declare("reviews/get", Viewer, spansProjects, (*records).getReview,
		"A review, by its id or the start of that.")
	ListReviews = declare("reviews/list", Viewer, spansProjects|local|advisory, (*records).listReviews,
		"Reviews, newest first.")
	SumReviews = declare("reviews/overview", Viewer, spansProjects, (*records).overview,
		"Open findings, dismissals and tokens, of each project's latest reviews.")
	DeleteReview = declare("reviews/delete", Admin, 0, (*records).deleteReview,
		"Delete a review for good.")
	PutCheckpoint = declare("checkpoints/put", Contributor, spooled, (*records).putCheckpoint,
		"Keep a model's accepted answer.")
	GetCheckpoint = declare("checkpoints/get", Viewer, local|advisory, (*records).getCheckpoint,
		"The answer under a key, if there is one.")
	ReadAudit = declare("audit/list", Admin, spansProjects, (*records).audit,
		"Writes and sign-ins, newest first.")
)
