package checks

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/match"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/sdk/tree"
)

// Settings are for `qa-orch rules`. The profile has no schema for them, so no repository can set them.
type Settings struct {
	// OnlyRules leaves out the built-in checks, and gives up to maxScanned matches of a rule in a file.
	OnlyRules bool `json:"only_rules"`
}

const maxScanned = 2000

// limit is the most signals of a rule in a file.
func (s Settings) limit() int {
	if s.OnlyRules {
		return maxScanned
	}
	return maxRepeats
}

// Unparsed is the id of the note that a file's syntax errors can hide a rule's matches.
const Unparsed = "unparsed-code"

// Check runs the built-in checks and the repository's rules on one changed file.
func Check(call *sdk.Call, file report.File) ([]report.Signal, error) {
	var settings Settings
	if err := call.Settings(&settings); err != nil {
		return nil, err
	}
	signals, err := structuralMatches(call, file, settings.limit())
	signals = append(signals, ruleMatches(file, call.Rules)...)
	if endsLinesInCR(file) && (len(call.Rules) > 0 || match.LanguageOf(file).Role == language.Checked) {
		err = cmp.Or(err, fmt.Errorf("%s ends its lines in CR alone, so checks can miss what is in it; convert it to LF", file.Path))
	}
	if settings.OnlyRules {
		return abridge(signals, maxScanned), err
	}
	structure := structure{call: call, file: file, lines: map[*pattern]map[int]bool{}}
	inCode, inDoubt := addedCode(file, structure.find)
	// A hunk that starts inside a comment or string shows text as code, and code as text. So the few files where
	// that matters are checked again with their whole text, which is far cheaper than asking for every file's.
	// Nor can a hunk tell a page's markup from its script.
	if (len(inCode) > 0 || inDoubt || language.For(file.Path).Syntax.Page && sdk.Edited(file) || errors.Is(structure.err, sdk.ErrPending)) && file.Status != report.Added {
		if whole, err := call.Lookup("head:" + file.Path); err == nil {
			file.HeadText = whole.Text
			inCode, _ = addedCode(file, structure.find)
		}
	}
	if structure.err != nil {
		inCode = append(inCode, report.Signal{RuleID: Unparsed, Level: report.Notice, Message: "The checks that need a syntax tree did not run: " + structure.err.Error()})
	}
	signals = slices.Concat(inCode, newInjections(call, file), lostAssertions(file), addedCredentials(file), signals)
	slices.SortStableFunc(signals, func(a, b report.Signal) int { return cmp.Compare(a.Line, b.Line) })
	return abridge(signals, maxRepeats), err
}

// structure serves the built-in checks that are structural rules.
type structure struct {
	call  *sdk.Call
	file  report.File
	lines map[*pattern]map[int]bool
	err   error
}

func (s *structure) find(p *pattern, line int) bool {
	if s.lines[p] == nil {
		s.lines[p] = map[int]bool{}
		nodes, err := s.nodes(p)
		s.err = cmp.Or(s.err, err)
		for _, n := range nodes {
			start, _ := n.Position(n.Start())
			s.lines[p][start] = true
		}
	}
	return s.lines[p][line]
}

func (s *structure) nodes(p *pattern) (nodes []tree.Node, err error) {
	if p.among != nil {
		index, err := s.call.Index(s.file)
		if err != nil {
			return nil, err
		}
		return p.among(index), nil
	}
	matches, err := s.call.Find(s.file, p.is)
	for _, found := range matches {
		nodes = append(nodes, found.Node)
	}
	return nodes, err
}

type structuralRule struct {
	*report.Rule
	*match.Matcher
}

func (rule structuralRule) signals(index *match.Index, limit int) (signals []report.Signal) {
	matches, total := rule.FindSome(index, limit)
	alike := map[int]int{}
	for _, found := range matches {
		signal := sdk.SignalAt(found.Node, rule.ID, cmp.Or(rule.Level, report.Warning), rule.Text)
		if signal.Column == 0 { // After a masked value, only this tells the matches of a line apart.
			if alike[signal.Line]++; alike[signal.Line] > 1 {
				signal.Message += fmt.Sprintf(" (match %d on this line)", alike[signal.Line])
			}
		}
		if rule.Fix != nil {
			signal.Suggest(found.Fix(*rule.Fix))
		}
		signals = append(signals, signal)
	}
	if total > limit {
		signals[limit-1].Message += andMore(total - limit)
	}
	return signals
}

// structuralMatches runs the rules that have a match.
func structuralMatches(call *sdk.Call, file report.File, limit int) (signals []report.Signal, err error) {
	rules, err := structuralRules(call, file)
	if err == nil && len(rules) == 0 {
		return nil, err
	}
	index, treeErr := call.Index(file)
	if err = cmp.Or(treeErr, err); err != nil {
		return nil, err
	}
	for _, rule := range rules {
		signals = append(signals, rule.signals(index, limit)...)
	}
	return append(signals, unparsed(call, file, index, rules)...), nil
}

// endsLinesInCR is true for a file that git, and so every check, takes for one line: its first comment would hide the rest.
func endsLinesInCR(file report.File) bool {
	hasCR := false
	for _, hunk := range file.Hunks {
		for line := range sdk.Lines(hunk) {
			if line.Mark != '-' && line.Number > 1 {
				return false
			}
			hasCR = hasCR || line.Mark == '+' && strings.Contains(line.Text, "\r")
		}
	}
	return hasCR
}

func structuralRules(call *sdk.Call, file report.File) (rules []structuralRule, err error) {
	if !slices.ContainsFunc(call.Rules, func(rule report.Rule) bool { return rule.Match != nil }) || !sdk.Edited(file) {
		return nil, nil
	}
	for i := range call.Rules {
		rule := &call.Rules[i]
		language := match.Dialect(rule.Language, file)
		if rule.Match == nil || language == "" {
			continue
		}
		switch matcher, mistake := call.Matcher(rule.Match, language); {
		case mistake == nil:
			rules = append(rules, structuralRule{rule, matcher})
		// A rule with no language is for those in which it reads. One for TypeScript may read only in .ts, or only in .tsx.
		case len(rule.Language) > 0 && !slices.Contains(rule.Language, "typescript") || errors.Is(mistake, match.ErrNoTree):
			err = cmp.Or(err, mistake)
		}
	}
	return rules, err
}
