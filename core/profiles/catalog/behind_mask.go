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

// behindMasks adds to the built-in module's reply the matches that a marker hid from it. The real text stays on the host.
func (c *check) behindMasks(ctx context.Context, b batch, r *reply) error {
	shown, plain := c.callOn(ctx, b), batch{}
	for _, file := range b.files {
		isMasked := mask.In(b.texts[headOf(file)]) || slices.ContainsFunc(file.Hunks, func(h report.Hunk) bool { return mask.In(h.Text) })
		if len(b.rules) == 0 || !isMasked || !hasSource(file) || slices.Contains(r.Again, file.Path) {
			continue
		}
		text, err := c.Source.Unmasked(ctx, report.Head, file.Path)
		if err != nil {
			return err
		}
		plain.texts = map[version]string{headOf(file): strings.TrimPrefix(text, byteOrderMark)}
		r.Signals = slices.DeleteFunc(r.Signals, func(s report.Signal) bool { return s.Path == file.Path && validators.IsUnsure(s) })
		call := c.callOn(ctx, plain)
		for i := range b.rules {
			rule := &b.rules[i]
			hidden, err := hiddenMatches(rule, file, shown, call)
			if err != nil && r.Error == "" {
				r.Error = fmt.Sprintf("rule %s was not held against the masked words of %s: %v", rule.ID, file.Path, err)
			}
			for _, s := range append(hidden, hiddenLines(rule, file, plain.texts[headOf(file)])...) {
				s.RuleID, s.Level, s.Path, s.Message = rule.ID, rule.Level, file.Path, rule.Text
				if rule.Fix != nil {
					s.Suggest(nil, fix.ErrHidden)
				}
				r.Signals = append(r.Signals, s)
			}
		}
	}
	return nil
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

// hiddenLines are the added lines that a pattern matches only in the real text.
func hiddenLines(rule *report.Rule, file report.File, text string) (signals []report.Signal) {
	pattern, err := regexp.Compile(rule.Pattern)
	if err != nil || rule.Pattern == "" || rule.Kind != report.Raise { // The module reports a bad one.
		return nil
	}
	lines := strings.Split(text, "\n")
	for line := range sdk.Added(file) {
		if line.Number <= len(lines) && mask.In(line.Text) && pattern.MatchString(strings.TrimSuffix(lines[line.Number-1], "\r")) && !pattern.MatchString(line.Text) {
			signals = append(signals, report.Signal{Line: line.Number})
		}
	}
	return signals
}

// hiddenMatches are the lines of a structural rule's matches in the real text, less those that the module was sure of.
func hiddenMatches(rule *report.Rule, file report.File, shown, plain *sdk.Call) (signals []report.Signal, err error) {
	language := match.Dialect(rule.Language, file)
	if rule.Match == nil || language == "" {
		return nil, nil
	}
	matcher, mistake := shown.Matcher(rule.Match, language)
	if head, _ := plain.Lookup("head:" + file.Path); mistake != nil || !matcher.MayMatch(head.Text) { // The module reports a mistake.
		return nil, nil //nolint:nilerr // As above.
	}
	matcher.Steps = new(hostSteps)
	surplus := map[[2]int]int{}
	for _, call := range []*sdk.Call{shown, plain} {
		index, err := call.Index(file)
		if err != nil {
			return nil, err
		}
		for _, found := range matcher.Find(index) {
			s := sdk.SignalAt(found.Node, "", "", "")
			if at := [2]int{s.Line, s.EndLine}; call == plain {
				if surplus[at]++; surplus[at] == 1 {
					signals = append(signals, report.Signal{Line: s.Line, EndLine: s.EndLine})
				}
			} else if !found.IsDoubtful() {
				surplus[at]--
			}
		}
	}
	if *matcher.Steps < 0 {
		return nil, errors.New("it takes too long")
	}
	return signals, nil
}
