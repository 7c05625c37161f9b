package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/match"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const longestRuleID = 100

// CheckRules is for rules that come from no file. It gives each its defaults.
func CheckRules(rules []report.Rule) error {
	var faults fault.List
	checkRules(&faults, rules)
	for i, f := range faults {
		faults[i] = fault.Fault{Message: path.Base(f.Pointer) + ": " + f.Message}
	}
	return faults.Err()
}

// checkRules also gives each rule its defaults.
func checkRules(faults *fault.List, rules []report.Rule) {
	seen := map[string]bool{}
	for i := range rules {
		rule, at := &rules[i], fmt.Sprintf("/rules/%d", i)
		if len(rule.ID) > longestRuleID || strings.ContainsFunc(rule.ID, unicode.IsControl) {
			faults.Add(at+"/rule_id", "must be one line of at most %d bytes", longestRuleID)
		}
		if seen[rule.ID] && rule.ID != "" {
			faults.Add(at+"/rule_id", "an earlier rule has this id; give each its own")
		}
		seen[rule.ID], rule.Kind = true, cmp.Or(rule.Kind, report.Raise)
		checkScope(faults, at, rule)
		checkPattern(faults, at, rule)
		// A mistake in a match's keys would be told again as one in its meaning.
		if rule.Match != nil && !slices.ContainsFunc(*faults, func(f fault.Fault) bool { return strings.HasPrefix(f.Pointer, at+"/") }) {
			checkMatch(faults, at, rule)
		}
	}
}

func checkScope(faults *fault.List, at string, rule *report.Rule) {
	if rule.Paths == nil {
		if rule.Paths = []string{"**"}; rule.Pattern == "" && rule.Match == nil && rule.Language == nil {
			faults.Add(at, "has nothing to match; give it a match, a pattern, or the paths that its advice is for")
		}
	}
	if !slices.ContainsFunc(rule.Paths, selectsFiles) {
		faults.Add(at+"/paths", `selects no file; use ["**"] for all`)
	}
	checkGlobs(faults, at+"/paths", rule.Paths)
	for i, spelling := range rule.Language {
		switch rule.Language[i] = language.Named(spelling).Name; {
		case rule.Language[i] == "":
			faults.Add(at+"/language", "%.40q is unknown; the nearest known one is %q", spelling, fault.Nearest(spelling, language.Names(func(*language.Language) bool { return true }), 1)[0])
		case rule.Match != nil && language.Named(spelling).Embedded.Partial:
			faults.Add(at+"/language", "the scripts of %s files are matched as javascript; name that, and choose the files by their paths", spelling)
		case rule.Match != nil && !slices.Contains(match.Languages(), rule.Language[i]):
			faults.Add(at+"/language", "%s is not parsed, as %s are; use pattern, which takes a regular expression", spelling, strings.Join(match.Languages(), ", "))
		}
	}
}

func selectsFiles(pattern string) bool {
	return !strings.HasPrefix(pattern, "!") && !strings.HasPrefix(pattern, "#")
}

func checkPattern(faults *fault.List, at string, rule *report.Rule) {
	_, err := regexp.Compile(rule.Pattern)
	switch {
	case rule.Kind == report.Guard && (rule.Pattern != "" || rule.Match != nil):
		faults.Add(at+"/kind", "a pattern or a match is run only for a raise rule; remove it, or change the kind")
	case rule.Pattern != "" && rule.Match != nil:
		faults.Add(at+"/pattern", "cannot stand beside match; move it into the match, as regex")
	case rule.Fix != nil && rule.Match == nil:
		faults.Add(at+"/fix", "needs a match, which it replaces")
	case rule.Examples != nil && len(rule.Examples.Fixed) > 0 && (rule.Fix == nil || len(rule.Examples.Fixed) != len(rule.Examples.Fires)):
		faults.Add(at+"/examples/fixed", "needs a fix, and one result for each of fires")
	case err != nil:
		faults.Add(at+"/pattern", "%v; write it in RE2, which has no look-around or back-references", err)
	case strings.Contains(rule.Pattern, "\b"):
		faults.Add(at+"/pattern", backspace)
	case codeVariable().MatchString(rule.Pattern):
		faults.Add(at+"/pattern", `is a regular expression, in which $ ends the line, so this never matches; write code as match, or \$ for a dollar sign`)
	}
}

const backspace = `holds a backspace, which is what \b means in double quotes; write \\b, or use YAML's single quotes`

// codeVariable finds a $NAME outside a character class.
var codeVariable = lazy.Regexp(`^([^\[\\|]|\\[^Q])*\$(\$\$|[A-Z])[^|]*$`)

// checkMatch requires a match to read in each of its languages, or in some language if it names none.
func checkMatch(faults *fault.List, at string, rule *report.Rule) {
	for _, name := range rule.Language {
		if mistakes := matchFaults(at, rule, name); mistakes != nil {
			*faults = append(*faults, mistakes...)
			return
		}
	}
	reads := func(name string) bool { return matchFaults(at, rule, name) == nil }
	if len(rule.Language) == 0 && !slices.ContainsFunc([]string{"python", "go"}, reads) && ReadsIn(*rule) == nil { // The first two spare most rules the rest.
		for _, f := range matchFaults(at, rule, "python") {
			faults.Add(f.Pointer, "%s (the rule names no language, and reads in none)", f.Message)
		}
	}
}

// ReadsIn lists the languages in which a rule's match has a meaning. One that this program cannot parse counts.
func ReadsIn(rule report.Rule) []string {
	return lists.Where(match.Languages(), func(name string) bool { return matchFaults("", &rule, name) == nil })
}

// MayMatch is false for a file that lacks the words of a rule's patterns, and so need not be parsed.
func MayMatch(rule report.Rule) func(path, text string) bool {
	tests := map[string]func(text string) bool{}
	return func(path, text string) bool {
		name := match.Dialect(rule.Language, report.File{Path: path, Language: language.ForText(path, text).Name})
		if tests[name] == nil {
			tests[name] = func(string) bool { return true }
			if rule.Match != nil {
				if matcher, err := match.Compile(*rule.Match, name, syntax.Root); err == nil {
					tests[name] = matcher.MayMatch
				}
			}
		}
		return tests[name](text)
	}
}

func matchFaults(at string, rule *report.Rule, language string) (faults fault.List) {
	matcher, err := match.Compile(*rule.Match, language, syntax.Root)
	if err != nil && language == "typescript" && matchFaults(at, rule, "javascript") == nil {
		return nil // It has elements, and so is for .tsx files.
	}
	if errors.Is(err, match.ErrNoTree) {
		return nil // A review that needs this parser says so.
	}
	if mistake, ok := errors.AsType[*match.Error](err); ok {
		faults.Add(at+"/match"+mistake.Pointer, "%v", mistake.Err)
		return faults
	}
	eachMatch(at+"/match", rule.Match, func(at string, m *report.Match) {
		if m.Kind != "" && syntax.Kinds(language) != nil && !slices.Contains(syntax.Kinds(language), m.Kind) {
			faults.Add(at+"/kind", "%s has no node of the kind %.60q; the nearest is %q", language, m.Kind, fault.Nearest(m.Kind, syntax.Kinds(language), 1)[0])
		}
		if m.Field != "" && syntax.Kinds(language) != nil && !slices.Contains(syntax.Fields(language), m.Field) {
			faults.Add(at+"/field", "%s has no field %.60q; the nearest is %q", language, m.Field, fault.Nearest(m.Field, syntax.Fields(language), 1)[0])
		}
		if m.Any != nil && len(m.Any) == 0 {
			faults.Add(at+"/any", "is empty, so nothing fits it; list a match, or remove it")
		}
		if strings.Contains(m.Regex, "\b") {
			faults.Add(at+"/regex", backspace)
		}
	})
	if matcher.Kinds() == nil && rule.Match.Regex == "" && rule.Match.Pattern == "" && len(rule.Match.All)+len(rule.Match.Any) == 0 {
		faults.Add(at+"/match", "would match nearly every node; give it a pattern or a kind")
	}
	if rule.Fix != nil {
		for _, name := range match.NamesIn(*rule.Fix) {
			if !slices.Contains(matcher.Names(), name) {
				faults.Add(at+"/fix", "the match has no variable $%s; name it in a pattern, as $NAME or $$$NAME", name)
			}
		}
	}
	return faults
}

func eachMatch(at string, m *report.Match, visit func(at string, m *report.Match)) {
	visit(at, m)
	parts := map[string]*report.Match{"inside": m.Inside, "has": m.Has, "follows": m.Follows, "precedes": m.Precedes, "not": m.Not, "stopBy": m.Until}
	for i := range m.All {
		parts[fmt.Sprint("all/", i)] = &m.All[i]
	}
	for i := range m.Any {
		parts[fmt.Sprint("any/", i)] = &m.Any[i]
	}
	for name, part := range m.Constraints {
		parts["constraints/"+name] = &part
	}
	for _, key := range slices.Sorted(maps.Keys(parts)) {
		if parts[key] != nil {
			eachMatch(at+"/"+key, parts[key], visit)
		}
	}
}
