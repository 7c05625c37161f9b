package checks

import (
	"cmp"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// ruleMatches runs the patterns of raise rules on added lines, comments and strings included:
// a team's rule may well be about those.
func ruleMatches(file report.File, rules []report.Rule) []report.Signal {
	var signals []report.Signal
	for _, rule := range rules {
		if rule.Kind != report.Raise || rule.Pattern == "" {
			continue
		}
		pattern := compileRule(rule.Pattern)
		for _, hunk := range file.Hunks {
			if !pattern.mayMatch(hunk.Text) {
				continue
			}
			for line := range sdk.Lines(hunk) {
				if line.Mark == '+' && pattern.mayMatch(line.Text) && pattern.MatchString(line.Text) {
					signals = append(signals, line.Signal(rule.ID, cmp.Or(rule.Level, report.Warning), rule.Text))
				}
			}
		}
	}
	return signals
}

// A rulePattern is a regular expression with a cheap test that spares it most lines.
type rulePattern struct {
	*regexp.Regexp
	// needles holds texts of which every match has one. It is empty where none are known.
	needles []needle
}

type needle struct {
	text string
	// folded needles are in lower case and match in any case.
	folded bool
}

var rulePatterns sync.Map

// compileRule panics on a bad pattern, which the host refuses on reading the rule.
// Should one get here, the module fails: that is never taken for a pass.
func compileRule(pattern string) *rulePattern {
	cached, found := rulePatterns.Load(pattern)
	if !found {
		rule := &rulePattern{Regexp: regexp.MustCompile(pattern)}
		if tree, err := syntax.Parse(pattern, syntax.Perl); err == nil {
			rule.needles = needlesOf(tree)
		}
		cached, _ = rulePatterns.LoadOrStore(pattern, rule)
	}
	return cached.(*rulePattern)
}

func (p *rulePattern) mayMatch(text string) bool {
	var lower string
	for _, n := range p.needles {
		if !n.folded && strings.Contains(text, n.text) {
			return true
		}
		if n.folded && lower == "" {
			lower = fold(text)
		}
		if n.folded && strings.Contains(lower, n.text) {
			return true
		}
	}
	return len(p.needles) == 0
}

// fold lowers a text so that ASCII letters meet all that (?i) takes them for, the long s included.
func fold(text string) string { return strings.ReplaceAll(strings.ToLower(text), "ſ", "s") }

func needlesOf(tree *syntax.Regexp) []needle {
	switch tree.Op {
	case syntax.OpLiteral:
		return literalNeedle(tree)
	case syntax.OpCapture, syntax.OpPlus:
		return needlesOf(tree.Sub[0])
	case syntax.OpConcat:
		var best []needle
		for _, part := range tree.Sub {
			if needles := needlesOf(part); shortest(needles) > shortest(best) {
				best = needles
			}
		}
		return best
	case syntax.OpAlternate:
		var all []needle
		for _, branch := range tree.Sub {
			needles := needlesOf(branch)
			if len(needles) == 0 {
				return nil
			}
			all = append(all, needles...)
		}
		return all
	}
	return nil
}

func literalNeedle(literal *syntax.Regexp) []needle {
	text := string(literal.Rune)
	switch {
	case literal.Flags&syntax.FoldCase == 0 && !slices.Contains(literal.Rune, '\ufffd'):
		return []needle{{text: text}}
	case len(text) == len(literal.Rune):
		return []needle{{fold(text), true}}
	}
	return nil
}

func shortest(needles []needle) int {
	if len(needles) == 0 {
		return 0
	}
	return len(slices.MinFunc(needles, func(a, b needle) int { return len(a.text) - len(b.text) }).text)
}
