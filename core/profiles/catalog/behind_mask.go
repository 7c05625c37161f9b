package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/fix"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/mask"
	"github.com/qa-orch/qa-orch/sdk/match"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/validators"
)

// hostSteps bounds a rule's work on one file, where no sandbox does.
const hostSteps = 5_000_000

// behindMasks has the real text decide the rules' matches in the built-in module's reply, as a marker can hide one or make one. That text stays on the host.
func (c *check) behindMasks(ctx context.Context, b batch, r *reply) error {
	for _, file := range b.files {
		isMasked := mask.In(b.texts[headOf(file)]) || slices.ContainsFunc(file.Hunks, func(h report.Hunk) bool { return mask.In(h.Text) })
		if len(b.rules) == 0 || !isMasked || !hasSource(file) || slices.Contains(r.Again, file.Path) {
			continue
		}
		text, err := c.Source.Unmasked(ctx, report.Head, file.Path)
		if err != nil {
			return err
		}
		if text == "" { // It is not served.
			continue
		}
		text = strings.TrimPrefix(text, byteOrderMark)
		call := c.callOn(ctx, batch{texts: map[version]string{headOf(file): text}})
		for i := range b.rules {
			rule := &b.rules[i]
			if places, err := realMatches(rule, file, text, call); err == nil {
				r.Signals = c.settleMatches(r.Signals, rule, file.Path, append(places, realLines(rule, file, text)...))
			} else if r.Error == "" {
				r.Error = fmt.Sprintf("rule %s was not held against the masked words of %s: %v", rule.ID, file.Path, err)
			}
		}
	}
	return nil
}

// A place is the range of a match.
type place struct{ line, column, endLine, endColumn int }

func placeOf(s report.Signal) place { return place{s.Line, s.Column, s.EndLine, s.EndColumn} }

// settleMatches leaves a rule one signal for each of its places in a file. Only the module's own have columns
// and a fix, since the host's could tell of a secret.
func (c *check) settleMatches(signals []report.Signal, rule *report.Rule, path string, places []place) (others []report.Signal) {
	given := map[place][]report.Signal{}
	for _, s := range signals {
		if s.Path == path && s.RuleID == rule.ID && strings.HasPrefix(s.Message, rule.Text) { // A built-in check may have the same id.
			given[placeOf(s)] = append(given[placeOf(s)], s)
		} else {
			others = append(others, s)
		}
	}
	settled := make([]report.Signal, len(places))
	for i, at := range places {
		if len(given[at]) == 0 {
			at.column, at.endColumn = 0, 0
		}
		if own := given[at]; len(own) > 0 {
			settled[i], given[at] = own[0], own[1:]
			continue
		}
		settled[i] = report.Signal{RuleID: rule.ID, Level: rule.Level, Path: path, Line: at.line, EndLine: at.endLine, Message: rule.Text}
		if rule.Fix != nil {
			settled[i].Suggest(nil, fix.ErrHidden)
		}
	}
	return append(others, validators.Relist(settled, c.Settings)...)
}

// callOn serves a batch's texts as they are served to a module, and any other file unmasked.
func (c *check) callOn(ctx context.Context, b batch) *sdk.Call {
	return &sdk.Call{Resolve: func(ref string) (sdk.Answer, bool) {
		var err error
		from := b
		if v, isFile := fileOf(ref); isFile && b.texts[v] == "" {
			var text string
			text, err = c.Source.Unmasked(ctx, v.side, v.path)
			from.texts = map[version]string{v: strings.TrimPrefix(text, byteOrderMark)}
		}
		answer, other := c.answer(ctx, from, ref)
		if err = cmp.Or(err, other); err != nil {
			answer.Error = err.Error()
		}
		return answer, true
	}}
}

// realLines are the added lines that a pattern matches in the real text.
func realLines(rule *report.Rule, file report.File, text string) (places []place) {
	pattern, err := regexp.Compile(rule.Pattern)
	if err != nil || rule.Pattern == "" || rule.Kind != report.Raise { // The module reports a bad one.
		return nil
	}
	lines := strings.Split(text, "\n")
	for line := range sdk.Added(file) {
		if line.Number <= len(lines) && mask.In(line.Text) {
			line.Text = strings.TrimSuffix(lines[line.Number-1], "\r")
		}
		if pattern.MatchString(line.Text) {
			places = append(places, place{line: line.Number})
		}
	}
	return places
}

// realMatches are a structural rule's matches in the real text, which the call serves.
func realMatches(rule *report.Rule, file report.File, text string, call *sdk.Call) (places []place, err error) {
	language := match.Dialect(rule.Language, file)
	if rule.Match == nil || language == "" {
		return nil, nil
	}
	matcher, mistake := call.Matcher(rule.Match, language)
	if mistake != nil || !matcher.MayMatch(text) {
		return nil, nil //nolint:nilerr // The module reports a mistake.
	}
	index, err := call.Index(file)
	if err != nil {
		return nil, err
	}
	matcher.Steps = new(hostSteps)
	for _, found := range matcher.Find(index) {
		places = append(places, placeOf(sdk.SignalAt(found.Node, "", "", "")))
	}
	if *matcher.Steps < 0 {
		return nil, errors.New("it takes too long")
	}
	return places, nil
}
