package main

import (
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/sdk"
)

func TestChecks(t *testing.T) {
	for rule, code := range map[string]struct{ fires, silent string }{
		"lost-cancel": {
			"ctx, _ := context.WithTimeout(ctx, d)",
			"ctx, cancel := context.WithTimeout(ctx, d) // ctx, _ := context.WithCancel(ctx)"},
		"defer-before-check": {
			"r, err := http.Get(u); defer r.Body.Close(); if err != nil { return }",
			"r, err := http.Get(u); if err != nil { return }; defer r.Body.Close()"},
		"missing-return": {
			"if !ok { http.Error(w, s, 403) }; serve(w)",
			"if !ok { http.Error(w, s, 403); return }; if bad { http.Error(w, s, 500) }"},
		"deferred-recover": {"defer recover()", "defer func() { recover() }()"},
		"early-duration":   {"defer log(time.Since(start).Seconds())", "defer run(func() { log(time.Since(start)) })"},
		"break-in-select": {
			"for { select { case <-done: break } }",
			"L: for { select { case <-done: break L; case <-c: if skip { break }; work() } }"},
		"unchecked-rows": {
			"rows, err := db.Query(q); for rows.Next() { rows.Scan(&x) }",
			"rows, err := db.Query(q); for rows.Next() { rows.Scan(&x) }; return rows.Err()"},
		"copied-lock": {"_ = func(wg sync.WaitGroup) {}", "_ = func(wg *sync.WaitGroup) {}"},
		"late-add": {
			"go func() { wg.Add(1); defer wg.Done() }()",
			"wg.Add(1); go func() { count.Add(1); defer wg.Done() }()"},
		"fatal-in-goroutine": {"go func() { t.Fatal(err) }()", "go func() { t.Error(err) }(); t.Fatal(err)"},
		"not-checked":        {"if {", `_ = "if {"`},
	} {
		t.Run(rule, func(t *testing.T) {
			if got := rulesFiredBy(code.fires); got != "go_reviewer/"+rule {
				t.Errorf("%s: fired %q", code.fires, got)
			}
			if got := rulesFiredBy(code.silent); got != "" {
				t.Errorf("%s: fired %q", code.silent, got)
			}
		})
	}
}

func rulesFiredBy(body string) string {
	var rules []string
	for _, signal := range check(sdk.NewFile("a.go", "package a\nfunc f() {\n"+body+"\n}\n"), nil) {
		rules = append(rules, signal.RuleID)
	}
	return strings.Join(rules, " ")
}
