package config

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/glob"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const (
	rulesetVersion = 1
	longestRuleID  = 100
)

type ruleset struct {
	SchemaVersion int           `json:"schema_version,omitempty"`
	Rules         []report.Rule `json:"rules"`
}

// ReadRuleset is ParseRuleset for the file at path.
func ReadRuleset(path string) ([]report.Rule, error) {
	data, err := plaintext.ReadFile(path, largestDocument)
	if err != nil {
		return nil, err
	}
	return ParseRuleset(path, data)
}

// ParseRuleset reads a ruleset in JSON or YAML. Errors speak of name, and give each mistake's line and rule.
func ParseRuleset(name string, data []byte) ([]report.Rule, error) {
	var set ruleset
	err := parseDocument(name, data, &set, func(faults *fault.List) {
		checkVersion(faults, set.SchemaVersion)
		checkRules(faults, set.Rules)
	})
	if err != nil {
		return nil, err
	}
	return set.Rules, nil
}

// MergeRules adds a ruleset's rules to the repository's. It cannot redefine one of them.
func MergeRules(repository, given []report.Rule) ([]report.Rule, error) {
	merged := slices.Clone(repository)
	for _, rule := range given {
		switch i := slices.IndexFunc(repository, func(r report.Rule) bool { return r.ID == rule.ID }); {
		case i < 0:
			merged = append(merged, rule)
		case !reflect.DeepEqual(repository[i], rule):
			return nil, fault.Errorf("rule %s of the ruleset differs from the one in %s; give it another rule_id", rule.ID, RepositoryFile)
		}
	}
	return merged, nil
}

// MatchingRules returns the rules that apply to at least one of the paths.
func MatchingRules(rules []report.Rule, paths []string) []report.Rule {
	return slices.DeleteFunc(slices.Clone(rules), func(rule report.Rule) bool {
		globs, err := glob.Compile(rule.Paths)
		return err == nil && !slices.ContainsFunc(paths, globs.Match)
	})
}

func checkVersion(faults *fault.List, version int) {
	if version != 0 && version != rulesetVersion {
		faults.Add("/schema_version", "is %d, and this qa-orch reads version %d; upgrade it", version, rulesetVersion)
	}
}

func checkRules(faults *fault.List, rules []report.Rule) {
	seen := map[string]bool{}
	for i, rule := range rules {
		at := fmt.Sprintf("/rules/%d/", i)
		if len(rule.ID) > longestRuleID || strings.ContainsFunc(rule.ID, unicode.IsControl) {
			faults.Add(at+"rule_id", "must be one line of at most %d bytes", longestRuleID)
		}
		if seen[rule.ID] && rule.ID != "" {
			faults.Add(at+"rule_id", "an earlier rule has this id; give each its own")
		}
		seen[rule.ID] = true
		if rule.Paths != nil && !slices.ContainsFunc(rule.Paths, selectsFiles) {
			faults.Add(at+"paths", `selects no file; use ["**"] for all`)
		}
		checkGlobs(faults, at+"paths", rule.Paths)
		if rule.Pattern != "" && rule.Kind == report.Guard {
			faults.Add(at+"pattern", "is run only for a raise rule; remove it, or change the kind")
		} else if _, err := regexp.Compile(rule.Pattern); err != nil {
			faults.Add(at+"pattern", "%v; write it in RE2, which has no look-around or back-references", err)
		} else if strings.Contains(rule.Pattern, "\b") {
			faults.Add(at+"pattern", `holds a backspace, which is what \b means in double quotes; write \\b, or use YAML's single quotes`)
		}
	}
}

func selectsFiles(pattern string) bool {
	return !strings.HasPrefix(pattern, "!") && !strings.HasPrefix(pattern, "#")
}
