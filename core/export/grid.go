package export

import (
	"cmp"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

// TestGrid is an answer of the test history, laid out as tests by runs.
type TestGrid struct {
	Title, Tone string
	// Facts describe what was looked at, and Problems qualify it.
	Facts, Problems []string
	Columns         []testhistory.Column
	Rows            []testRow
	// Omitted counts the rows that the page left out.
	Omitted int
	// Code is text to paste, under its heading.
	CodeTitle, Code string
}

type testRow struct {
	Name, History, Place, Message string
	Tags, Owners                  []string
}

func (row *testRow) tag(name string, holds bool) {
	if holds {
		row.Tags = append(row.Tags, name)
	}
}

// caveats tells of local data in the grid itself, which is read without the command's stderr.
func caveats(source testhistory.Offline) []string {
	if source.LocalData == "" {
		return nil
	}
	return []string{source.LocalData}
}

// FailingGrid lays out a failure block that was asked for with Grid.
func FailingGrid(block *testhistory.Failures) *TestGrid {
	tone := cmp.Or(map[testhistory.Outcome]string{testhistory.Passed: "good", testhistory.Failed: "error"}[block.Gate], "warning")
	g := &TestGrid{Title: "Tests " + string(block.Gate), Tone: tone, Columns: block.Columns, Omitted: block.Failing - len(block.Tests)}
	if block.Failing > 0 {
		g.Title += fmt.Sprintf(": %d failing", block.Failing)
		if block.NewFailures != nil {
			g.Title += fmt.Sprintf(", %d new", *block.NewFailures)
		}
	}
	for _, run := range block.States() {
		where := plaintext.OneLine(fmt.Sprintf("%s %s %.8s %s", run.Cycle, run.Branch, run.Commit, run.Environment))
		g.Facts = append(g.Facts, fmt.Sprintf("%s: %s, with %d passed, %d failed and %d skipped", where, run.Outcome, run.Passed, run.Failed, run.Skipped))
		g.Problems = append(g.Problems, run.Problems...)
	}
	g.Problems = slices.Concat(caveats(block.Offline), g.Problems, block.Samples(), block.Notes)
	for _, test := range block.Tests {
		row := testRow{Name: test.FullName, History: test.History, Message: test.Message, Place: test.Place(), Owners: test.Owners}
		row.tag("new", test.New != nil && *test.New)
		row.tag("flaky", test.Flaky)
		row.tag("order-dependent", test.OrderDependent)
		row.tag("broken", test.Broken())
		row.tag("quarantined", test.Quarantined)
		row.tag(test.Environment, test.Environment != "")
		g.Rows = append(g.Rows, row)
	}
	g.CodeTitle, g.Code = "Rerun", strings.Join(block.Commands, "\n")
	return g
}

// FlakyGrid lays out a list of flaky tests that was asked for with Grid.
func FlakyGrid(result testhistory.Flaky) *TestGrid {
	g := &TestGrid{
		Title: fmt.Sprintf("%d flaky and %d broken", result.FlakyTotal, result.BrokenTotal), Tone: "good", Columns: result.Columns,
		Facts:    []string{fmt.Sprintf("The last %s of cycle %s", terminal.Count(result.Window, "run"), result.Cycle)},
		Omitted:  result.FlakyTotal + result.BrokenTotal - len(result.Flaky) - len(result.Broken),
		Problems: caveats(result.Offline),
	}
	add := func(tests []testhistory.FlakyTest, kind, tone string) {
		for _, test := range tests {
			row := testRow{Name: test.FullName, History: test.History, Message: test.Why(), Tags: []string{kind}, Owners: test.Owners}
			row.tag("quarantined", test.Quarantined)
			g.Rows, g.Tone = append(g.Rows, row), tone
		}
	}
	add(result.Flaky, "flaky", "warning")
	add(result.Broken, "broken", "error")
	if result.Advice != nil {
		g.CodeTitle, g.Code = "Quarantine", result.Advice.YAML()
	}
	return g
}

// HasOwners says whether the grid needs a column for them.
func (g *TestGrid) HasOwners() bool {
	return slices.ContainsFunc(g.Rows, func(row testRow) bool { return len(row.Owners) > 0 })
}

// Markdown writes the grid for a job's summary or a comment. Owners are code, so that nobody is notified.
func (g *TestGrid) Markdown(w io.Writer) error {
	parts := []string{"## " + inline(g.Title), plaintext.Join("\n", g.Facts, func(fact string) string { return "- " + inline(fact) })}
	if len(g.Problems) > 0 {
		parts = append(parts, plaintext.Join("\n>\n", g.Problems, func(problem string) string { return "> " + inline(sentence(problem)) }))
	}
	if len(g.Rows) > 0 {
		parts = append(parts, g.markdownTable(), "Runs are oldest first: 🟩 passed, 🟨 passed on a retry, 🟥 failed, ⬜ skipped or absent.")
	}
	if g.Omitted > 0 {
		parts = append(parts, fmt.Sprintf("%d more are left out: add `--all`.", g.Omitted))
	}
	if g.Code != "" {
		parts = append(parts, "### "+g.CodeTitle, fenced("", strings.Split(g.Code, "\n")))
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n\n")+"\n")
	return err
}

func (g *TestGrid) markdownTable() string {
	cell := func(text string) string { return strings.ReplaceAll(code(plaintext.OneLine(text)), "|", `\|`) }
	squares := strings.NewReplacer("P", "🟩", "R", "🟨", "F", "🟥", ".", "⬜")
	rows := [][]string{{"Test", "Runs", "Why", "Owners"}, {"---", "---", "---", "---"}}
	for _, row := range g.Rows {
		name := strings.TrimSpace(cell(row.Name) + " " + plaintext.Join(" ", row.Tags, func(tag string) string { return "**" + inline(tag) + "**" }))
		rows = append(rows, []string{name, squares.Replace(row.History), strings.TrimSpace(cell(row.Place) + " " + cell(row.Message)), plaintext.Join(" ", row.Owners, cell)})
	}
	columns := len(rows[0])
	if !g.HasOwners() {
		columns--
	}
	return plaintext.Join("\n", rows, func(cells []string) string { return "| " + strings.Join(cells[:columns], " | ") + " |" })
}

// HTML writes the grid as one page, which runs no script.
func (g *TestGrid) HTML(w io.Writer) error {
	style := Style()
	return writePage(w, "tests.html", template.FuncMap{
		"style": func() template.CSS { return template.CSS(style) },
		"policy": func() string {
			return "default-src 'none'; base-uri 'none'; form-action 'none'; style-src " + sourceHash(style)
		},
		"cells": func(history string) []string { return strings.Split(history, "") },
		"result": func(letter string) string {
			return map[string]string{"P": "passed", "R": "retried", "F": "failed", ".": "absent"}[letter]
		},
	}, g)
}
