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
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

func (f *Frame) query(name string) string { return f.request.URL.Query().Get(name) }

func scopeOf(project team.Project, cycle string) th.CycleScope {
	return th.CycleScope{Scope: th.Scope{Project: project.Name}, Cycle: cycle}
}

type projectRow struct {
	team.ListedProject
	// Red counts the default branch's failed cycles, and Growth how many more tests are flaky than before.
	Red, Growth int
	// Unclear says that the default branch has no run in a tested project, or that results of its latest commit are missing.
	Unclear bool
}

func rowOf(project team.ListedProject) projectRow {
	row := projectRow{ListedProject: project, Unclear: len(project.Cycles) == 0 && len(project.OtherCycles) > 0}
	for _, cycle := range project.Cycles {
		row.Growth += max(0, cycle.Growth)
		if state := cycle.State(); state == th.Failed {
			row.Red++
		} else if state != th.Passed && state != th.Excused || len(cycle.Problems) > 0 {
			row.Unclear = true
		}
	}
	row.Unclear = row.Unclear && row.Red == 0
	return row
}

// urgency puts the red ones first, then the unclear ones, and then those whose flakiness grows.
func (r projectRow) urgency() int {
	switch {
	case r.Red > 0:
		return 2
	case r.Unclear:
		return 1
	}
	return 0
}

type projectsView struct {
	Rows                         []projectRow
	Total, Red, Unclear, Growing int
	Filter, Origin               string
	// Next is where the next page starts, or 0.
	Next int
}

func (p *Pages) projects(f *Frame) error {
	const pageLength = 15
	all, err := team.ListProjects.Call(f.request.Context(), p.service, th.Scope{})
	if err != nil {
		return err
	}
	view := &projectsView{Total: len(all.Projects), Filter: f.query("q"), Origin: p.origin(f.request)}
	for _, row := range lists.Map(all.Projects, rowOf) {
		if view.Red, view.Growing = view.Red+min(1, row.Red), view.Growing+min(1, row.Growth); row.Unclear {
			view.Unclear++
		}
		if strings.Contains(strings.ToLower(row.Name), strings.ToLower(view.Filter)) {
			view.Rows = append(view.Rows, row)
		}
	}
	slices.SortFunc(view.Rows, func(a, b projectRow) int {
		return cmp.Or(b.urgency()-a.urgency(), b.Growth-a.Growth, strings.Compare(a.Name, b.Name))
	})
	from, _ := strconv.ParseUint(f.query("from"), 10, 20) // Anything else is the start.
	if view.Rows = view.Rows[min(int(from), len(view.Rows)):]; len(view.Rows) > pageLength {
		view.Rows, view.Next = view.Rows[:pageLength], int(from)+pageLength
	}
	f.Title, f.View = "Projects", view
	return nil
}

type projectView struct {
	// Cycle is the one that is shown. It is nil where the project has no run.
	Cycle *th.CycleStanding
	// Headline tells of that cycle, and of each other in which the default branch is red. Worst is their worst state.
	Headline string
	Worst    th.Outcome
	Charts   []chart
	Trouble  th.Trouble
	Runs     th.Runs
}

func (p *Pages) project(f *Frame) error {
	view, name := &projectView{}, f.query("cycle")
	if f.Title, f.View = f.Project.Name, view; len(f.Project.Cycles) == 0 {
		return nil
	}
	// The cycle that is asked for is shown, else the default branch's worst.
	const red = 1
	rank := func(c th.CycleStanding) int {
		isDefault := c.Branch == f.Project.DefaultBranch
		return slices.Index([]bool{c.Cycle == name, isDefault && c.State() == th.Failed, isDefault && c.State() == th.Incomplete, isDefault, true}, true)
	}
	cycles := slices.SortedStableFunc(slices.Values(f.Project.Cycles), func(a, b th.CycleStanding) int { return rank(a) - rank(b) })
	told := cycles[:max(1, lists.Count(cycles, func(c th.CycleStanding) bool { return rank(c) <= red }))]
	view.Cycle, view.Worst = &cycles[0], told[len(told)-1].State()
	view.Headline = plaintext.Join("; ", told, func(c th.CycleStanding) string { return headline(c, len(cycles) > 1) })
	scope, branch := scopeOf(f.Project, cmp.Or(name, view.Cycle.Cycle)), view.Cycle.Branch
	asking, ctx := errgroup.WithContext(f.request.Context())
	asking.Go(func() error {
		trend, err := team.Runs.Call(ctx, p.service, th.RunsRequest{CycleScope: scope, Branch: branch, Limit: 50, Standing: true})
		view.Charts = chartsOf(trend.Runs, view.Cycle.RunSummary)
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
	return asking.Wait()
}

// headline is such as "main failed in e2e on linux, windows".
func headline(c th.CycleStanding, namesCycle bool) string {
	text := c.Branch + " " + string(c.State())
	if c.State() == th.Excused {
		text = c.Branch + " fails only quarantined tests"
	}
	if namesCycle {
		text += " in " + c.Cycle
	}
	if red := c.Shown(); c.State() == th.Failed && (len(red) > 1 || red[0].Environment != "") {
		text += " on " + plaintext.Join(", ", red, func(v th.Verdict) string { return cmp.Or(v.Environment, "an unnamed environment") })
	}
	return text
}

// failures returns a run's, or only one test's, with traces and commands.
func (p *Pages) failures(f *Frame, runID, test, cursor string) (*th.Failures, error) {
	request := th.ShowRequest{Scope: th.Scope{Project: f.Project.Name}, RunID: runID, Test: test}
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
	request := th.FailingRequest{CycleScope: scopeOf(f.Project, f.query("cycle")), Branch: f.query("branch"), Commit: f.query("id"), Environment: f.query("environment")}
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
func (v testView) Newest() []th.Point {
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
	f.Title = f.query("name")
	f.View, err = p.testView(f)
	return err
}

func (p *Pages) testView(f *Frame) (view testView, err error) {
	view.Cycle = f.query("cycle")
	request := th.TestRequest{CycleScope: scopeOf(f.Project, view.Cycle), Test: f.query("name"), Paging: th.Paging{Cursor: f.query("cursor")}, ByRuns: true}
	if view.TestHistory, err = team.TestHistory.Call(f.request.Context(), p.service, request); err != nil || len(view.Points) == 0 {
		return view, err
	}
	view.layOut()
	// Where the test has not run on the branch, all branches stand in.
	request.Branch, request.Cursor, request.Standing = cmp.Or(f.query("branch"), f.Project.DefaultBranch), "", true
	own, err := team.TestHistory.Call(f.request.Context(), p.service, request)
	if err != nil && !errors.Is(err, fault.ErrBad) {
		return view, err
	} else if len(own.Points) == 0 {
		own = view.TestHistory
	}
	view.Break, view.Latest = own.Break, worstOfLatest(own.Points)
	for _, point := range slices.Backward(slices.Concat(view.Points, own.Points)) {
		if resultOf(point) == "failed" {
			view.Failure, err = p.failures(f, point.RunID, view.Test.FullName, "")
			return view, err
		}
	}
	return view, nil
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
