package config

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/glob"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/sdk/match"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const rulesetVersion = 1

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
	return set.Rules, err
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

// MatchingRules returns the rules that apply to at least one of the files, without their examples. It has their languages by path.
func MatchingRules(rules []report.Rule, languages map[string]string) (matching []report.Rule) {
	for _, rule := range rules {
		selects := Selects(rule)
		for path, name := range languages {
			if rule.Examples = nil; selects(path, name) {
				matching = append(matching, rule)
				break
			}
		}
	}
	return matching
}

// Selects returns the test for a file that a rule applies to.
func Selects(rule report.Rule) func(path, language string) bool {
	globs, _ := glob.Compile(rule.Paths) // They were checked when the rule was read.
	return func(path, language string) bool {
		return match.Applies(rule, report.File{Path: path, Language: language}) && globs.Match(path)
	}
}

// FutileGlobs explains each ! glob of the rules that does not do what it seems to.
func FutileGlobs(rules []report.Rule) (remarks []string) {
	for _, rule := range rules {
		for _, remark := range glob.Futile(rule.Paths) {
			remarks = append(remarks, fmt.Sprintf("rule %s: paths: %s", rule.ID, remark))
		}
	}
	return remarks
}

func checkVersion(faults *fault.List, version int) {
	if version != 0 && version != rulesetVersion {
		faults.Add("/schema_version", "is %d, and this qa-orch reads version %d; upgrade it", version, rulesetVersion)
	}
}
