package pages

import (
	"cmp"
	"embed"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/qa-orch/qa-orch/core/team"
	th "github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

func (f *Frame) query(name string) string { return f.request.URL.Query().Get(name) }

func scopeOf(project team.Project, cycle string) th.CycleScope {
	return th.CycleScope{Scope: th.Scope{Project: project.Name}, Cycle: cycle}
}

type projectRow struct {
	*team.Project
	// Red counts the failed cycles, and Growth how many more tests are flaky than before.
	Red, Growth int
}

type projectsView struct {
	Rows                []projectRow
	Total, Red, Growing int
	// Unclear counts the cycles whose latest run was incomplete or empty.
	Unclear        int
	Filter, Origin string
	// Next is where the next page starts, or 0.
	Next int
}

// projects lists the red ones first, and then those whose flakiness grows.
func (p *Pages) projects(f *Frame) error {
	const pageLength = 15
	all, err := team.ListProjects.Call(f.request.Context(), p.service, th.Scope{})
	if err != nil {
		return err
	}
	view := &projectsView{Total: len(all.Projects), Filter: f.query("q"), Origin: p.origin(f.request)}
	for i, project := range all.Projects {
		row := projectRow{Project: &all.Projects[i]}
		for _, cycle := range row.Cycles {
			if row.Growth += max(0, growth(cycle)); cycle.Outcome == th.Failed && cycle.Branch == cmp.Or(project.DefaultBranch, cycle.Branch) {
				row.Red++
			} else if cycle.Outcome == th.Incomplete || cycle.Outcome == th.Empty {
				view.Unclear++
			}
		}
		view.Red, view.Growing = view.Red+min(1, row.Red), view.Growing+min(1, row.Growth)
		if strings.Contains(strings.ToLower(project.Name), strings.ToLower(view.Filter)) {
			view.Rows = append(view.Rows, row)
		}
	}
	slices.SortFunc(view.Rows, func(a, b projectRow) int {
		return cmp.Or(min(1, b.Red)-min(1, a.Red), b.Growth-a.Growth, strings.Compare(a.Name, b.Name))
	})
	from, _ := strconv.ParseUint(f.query("from"), 10, 20) // Anything else is the start.
	if view.Rows = view.Rows[min(int(from), len(view.Rows)):]; len(view.Rows) > pageLength {
		view.Rows, view.Next = view.Rows[:pageLength], int(from)+pageLength
	}
	f.Title, f.View = "Projects", view
	return nil
}

func growth(c th.CycleStanding) int { return c.Flaky - *cmp.Or(c.FlakyBefore, &c.Flaky) }

type projectView struct {
	Cycles []th.CycleStanding
	// Cycle is the one that is shown. It is nil where the project has no run.
	Cycle   *th.CycleStanding
	Charts  []chart
	Trouble th.Trouble
	Runs    th.Runs
}

func (p *Pages) project(f *Frame) (err error) {
	f.Title = f.Project.Name
	f.View, err = remember(&p.memory, f.Project, f.Here, func() (view projectView, err error) {
		if view.Cycles = f.Project.Cycles; len(view.Cycles) == 0 {
			return view, nil
		}
		name := f.query("cycle")
		view.Cycle = &view.Cycles[max(0, slices.IndexFunc(view.Cycles, func(c th.CycleStanding) bool {
			return c.Cycle == name || name == "" && c.Outcome == th.Failed
		}))]
		scope, branch := scopeOf(f.Project, cmp.Or(name, view.Cycle.Cycle)), view.Cycle.Branch
		asking, ctx := errgroup.WithContext(f.request.Context())
		asking.Go(func() error {
			trend, err := team.Runs.Call(ctx, p.service, th.RunsRequest{CycleScope: scope, Branch: branch, Limit: 50})
			view.Charts = chartsOf(trend.Runs)
			return err
		})
		asking.Go(func() (err error) {
			view.Trouble, err = team.Trouble.Call(ctx, p.service, th.BranchRequest{CycleScope: scope, Branch: branch})
			return err
		})
		asking.Go(func() (err error) {
			view.Runs, err = team.Runs.Call(ctx, p.service, th.RunsRequest{CycleScope: scope, Limit: 15, Paging: th.Paging{Cursor: f.query("cursor")}})
			return err
		})
		err = asking.Wait()
		return view, err
	})
	return err
}

// failures returns a run's, or only one test's, with traces and commands.
func (p *Pages) failures(f *Frame, runID, test, cursor string) (*th.Failures, error) {
	request := th.ShowRequest{Scope: th.Scope{Project: f.Project.Name}, RunID: runID, Test: test}
	request.Traces, request.Grid, request.Cursor = true, true, cursor
	block, err := team.Show.Call(f.request.Context(), p.service, request)
	if err == nil {
		block.Finish(embed.FS{}, request.Scope, request.BlockOptions)
	}
	return block, err
}

func (p *Pages) run(f *Frame) (err error) {
	f.Title = "Run " + f.request.PathValue("run")
	f.View, err = remember(&p.memory, f.Project, f.Here, func() (*th.Failures, error) {
		return p.failures(f, f.request.PathValue("run"), "", f.query("cursor"))
	})
	return err
}

type testView struct {
	th.TestHistory
	Cycle string
	// Lanes are the rows of the grid, which has every branch.
	Lanes []string
	// Latest, Failure and the history's Break are of one branch.
	Latest  th.Point
	Failure *th.Failures
}

// Newest lists the results, the newest first.
func (v testView) Newest() []th.Point {
	points := slices.Clone(v.Points)
	slices.Reverse(points)
	return points
}

func laneOf(point th.Point) string { return strings.TrimSpace(point.Branch + " " + point.Environment) }

func (p *Pages) test(f *Frame) (err error) {
	f.Title = f.query("name")
	f.View, err = remember(&p.memory, f.Project, f.Here, func() (testView, error) { return p.testView(f) })
	return err
}

func (p *Pages) testView(f *Frame) (view testView, err error) {
	view.Cycle = f.query("cycle")
	request := th.TestRequest{CycleScope: scopeOf(f.Project, view.Cycle), Test: f.query("name"), Paging: th.Paging{Cursor: f.query("cursor")}, ByRuns: true}
	if view.TestHistory, err = team.TestHistory.Call(f.request.Context(), p.service, request); err != nil || len(view.Points) == 0 {
		return view, err
	}
	for _, point := range view.Newest() {
		if !slices.Contains(view.Lanes, laneOf(point)) {
			view.Lanes = append(view.Lanes, laneOf(point))
		}
	}
	// Where the test has not run on the branch, all branches stand in.
	request.Branch, request.Cursor = cmp.Or(f.query("branch"), f.Project.DefaultBranch), ""
	own, err := team.TestHistory.Call(f.request.Context(), p.service, request)
	if err != nil && !errors.Is(err, fault.ErrBad) {
		return view, err
	} else if len(own.Points) == 0 {
		own = view.TestHistory
	}
	view.Break, view.Latest = own.Break, own.Points[len(own.Points)-1]
	for _, point := range slices.Backward(slices.Concat(view.Points, own.Points)) {
		if resultOf(point) == "failed" {
			view.Failure, err = p.failures(f, point.RunID, view.Test.FullName, "")
			return view, err
		}
	}
	return view, nil
}

func (p *Pages) mark(w http.ResponseWriter, r *http.Request) {
	f, err := p.open(r)
	if err == nil {
		_, err = team.Mark.Call(r.Context(), p.service, th.MarkRequest{
			CycleScope: scopeOf(f.Project, r.PostFormValue("cycle")),
			Message:    r.PostFormValue("message"), Cause: r.PostFormValue("cause"), Note: r.PostFormValue("note"),
		})
	}
	if err != nil {
		p.Fail(w, r, err)
		return
	}
	Redirect(w, r.PostFormValue("back"))
}
