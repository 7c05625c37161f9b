package pages

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/qa-orch/qa-orch/core/team"
	th "github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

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
	scope, branch := f.cycle(cmp.Or(name, view.Cycle.Cycle)), view.Cycle.Branch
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
