package checks

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/match"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/sdk/tree"
)

// unparsed says where the change has code that the rules could not read. That is an error
// where the code has all the words of an error rule, which might otherwise pass unseen.
func unparsed(call *sdk.Call, file report.File, index *match.Index, rules []structuralRule) (signals []report.Signal) {
	mayMatch := func(text string) bool {
		return slices.ContainsFunc(rules, func(rule structuralRule) bool { return rule.MayMatch(text) })
	}
	for _, broken := range index.Of(tree.Error) {
		if !index.Edited(broken) {
			continue
		}
		text := broken.Source()
		rest, _, _ := strings.Cut(text[broken.End():], "\n")
		lines := text[strings.LastIndexByte(text[:broken.Start()], '\n')+1 : broken.End()+len(rest)]
		note := report.Signal{RuleID: Unparsed, Level: report.Notice, Message: "This code did not parse, so structural rules can miss a match in it."}
		note.Line, _ = broken.Position(broken.Start())
		for _, rule := range rules {
			if rule.Level == report.Error && rule.MayMatch(lines) && !rule.MayMatch("") {
				note.Level, note.Message = report.Error, note.Message+" It has the words of "+rule.ID+": mend it, or check it and dismiss this."
				return []report.Signal{note}
			}
		}
		if signals == nil && mayMatch(text) {
			signals = append(signals, note)
		}
	}
	if markup := addedMarkup(call, file); signals == nil && markup != "" && mayMatch(markup) {
		return []report.Signal{{RuleID: Unparsed, Level: report.Notice, Message: "Only this file's scripts are parsed, so structural rules can miss a match in its markup."}}
	}
	return signals
}

// addedMarkup is the added lines that lie outside the parsed code of a file whose markup has code too.
func addedMarkup(call *sdk.Call, file report.File) string {
	if !language.For(file.Path).Embedded.Partial {
		return ""
	}
	root, _ := call.Tree(file.Path) // It has been answered.
	isCode := map[int]bool{}
	for n := range root.Children() {
		last, _ := n.Position(n.End())
		for line, _ := n.Position(n.Start()); line <= last; line++ {
			isCode[line] = true
		}
	}
	var markup strings.Builder
	for line := range sdk.Added(file) {
		if !isCode[line.Number] {
			markup.WriteString(strings.TrimSpace(line.Text))
		}
	}
	return markup.String()
}
