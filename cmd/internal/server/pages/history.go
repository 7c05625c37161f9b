package pages

import (
	"cmp"
	"embed"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/team"
	th "github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// failures returns a run's, or only one test's, with traces and commands.
func (p *Pages) failures(f *Frame, runID, test, cursor string) (*th.Failures, error) {
	request := th.ShowRequest{Scope: f.scope(), RunID: runID, Test: test}
	request.Traces, request.Grid, request.Cursor = true, true, cursor
	block, err := team.Show.Call(f.request.Context(), p.service, request)
	if err == nil {
		addCommands(block, request.BlockOptions)
	}
	return block, err
}

// addCommands leaves out the advice on flags, which a page has none of.
func addCommands(block *th.Failures, options th.BlockOptions) {
	notes := block.Notes
	block.Finish(embed.FS{}, th.Scope{}, options)
	block.Notes = notes
}

func (p *Pages) run(f *Frame) (err error) {
	f.Title = "Run " + f.request.PathValue("run")
	f.View, err = p.failures(f, f.request.PathValue("run"), "", f.query("cursor"))
	return err
}

func (p *Pages) commit(f *Frame) error {
	request := th.FailingRequest{CycleScope: f.cycle(f.query("cycle")), Branch: f.query("branch"), Commit: f.query("id"), Environment: f.query("environment")}
	request.Traces, request.Grid, request.Cursor = true, true, f.query("cursor")
	block, err := team.Failing.Call(f.request.Context(), p.service, request)
	if f.Title, f.View = "Commit "+request.Commit, block; err == nil {
		addCommands(block, request.BlockOptions)
	}
	return err
}

type testView struct {
	th.TestHistory
	Cycle string
	// Lanes are the rows of the grid, which has every branch. A column holds a commit's results, one for each lane at most.
	Lanes   []string
	Columns []map[string]*th.Point
	// Retried is the latest pass on a retry that has a trace.
	Retried *th.Point
	// Latest, Failure and the history's Break are of one branch.
	Latest  th.Point
	Failure *th.Failures
}

// Newest lists the results, the newest first.
func (v *testView) Newest() []th.Point {
	points := slices.Clone(v.Points)
	slices.Reverse(points)
	return points
}

func (v *testView) layOut() {
	for i, point := range v.Points {
		lane := laneOf(point)
		if i == 0 || point.Commit != v.Points[i-1].Commit || v.Columns[len(v.Columns)-1][lane] != nil {
			v.Columns = append(v.Columns, map[string]*th.Point{})
		}
		v.Columns[len(v.Columns)-1][lane] = &point
		v.Lanes = slices.Insert(slices.DeleteFunc(v.Lanes, func(other string) bool { return other == lane }), 0, lane)
		if point.Trace != "" {
			v.Retried = &point
		}
	}
}

func laneOf(point th.Point) string { return strings.TrimSpace(point.Branch + " " + point.Environment) }

func (p *Pages) test(f *Frame) (err error) {
	view := &testView{Cycle: f.query("cycle")}
	f.Title, f.View = f.query("name"), view
	request := th.TestRequest{CycleScope: f.cycle(view.Cycle), Test: f.query("name"), Paging: th.Paging{Cursor: f.query("cursor")}, ByRuns: true}
	if view.TestHistory, err = team.TestHistory.Call(f.request.Context(), p.service, request); err != nil || len(view.Points) == 0 {
		return err
	}
	view.layOut()
	// Where the test has not run on the branch, all branches stand in.
	request.Branch, request.Cursor, request.Standing = cmp.Or(f.query("branch"), f.Project.DefaultBranch), "", true
	own, err := team.TestHistory.Call(f.request.Context(), p.service, request)
	if err != nil && !errors.Is(err, fault.ErrBad) {
		return err
	} else if len(own.Points) == 0 {
		own = view.TestHistory
	}
	view.Break, view.Latest = own.Break, worstOfLatest(own.Points)
	for _, point := range slices.Backward(slices.Concat(view.Points, own.Points)) {
		if resultOf(point) == "failed" {
			view.Failure, err = p.failures(f, point.RunID, view.Test.FullName, "")
			return err
		}
	}
	return nil
}

// worstOfLatest takes each environment's last result at the latest commit, as a pass in one must not hide a failure in another.
func worstOfLatest(points []th.Point) th.Point {
	latest, seen := points[len(points)-1], map[string]bool{}
	for _, point := range slices.Backward(points) {
		if point.Commit == latest.Commit && point.Branch == latest.Branch && !seen[point.Environment] {
			if seen[point.Environment] = true; resultOf(point) == "failed" {
				return point
			}
		}
	}
	return latest
}

func (p *Pages) mark(w http.ResponseWriter, f *Frame) error {
	form := f.request.PostFormValue
	request := th.MarkRequest{CycleScope: f.cycle(form("cycle")), Message: form("message"), Cause: form("cause"), Note: form("note")}
	_, err := team.Mark.Call(f.request.Context(), p.service, request)
	if err == nil {
		Redirect(w, form("back"))
	}
	return err
}
