// Package routing knows the bundles of profiles, and advises which route suits a change.
package routing

import "slices"

const (
	// General is the profile of the default route. It carries the checklists of the specialists that a change needs.
	General = "code_reviewer"
	// Auditor is the profile that ends every bundle.
	Auditor = "omission_auditor"
)

const (
	explorer     = "code_explorer"
	testAnalyzer = "pr_test_analyzer"
	code         = General
	security     = "security_reviewer"
	silent       = "silent_failure_hunter"
	typescript   = "typescript_reviewer"
	react        = "react_reviewer"
	ruby         = "ruby_reviewer"
	python       = "python_reviewer"
	mobile       = "mobile_reviewer"
)

// IsBroad says whether a profile seeks defects of every kind, and so can stand in for [General].
func IsBroad(profile string) bool {
	return slices.Contains([]string{code, typescript, react, ruby, python, mobile}, profile)
}

// Bundle is a route through several profiles. The profiles of a group may run
// at once, and see only the reports of earlier groups.
type Bundle struct {
	Name      string     `json:"bundle"`
	WhenToUse string     `json:"when_to_use"`
	Groups    [][]string `json:"execution_groups"`
}

// Bundles lists every bundle.
func Bundles() []Bundle {
	bundle := func(name, when string, groups ...[]string) Bundle {
		return Bundle{name, when, append(groups, []string{Auditor})}
	}
	explore := []string{explorer}
	return []Bundle{
		bundle("ordinary_mr", "A change in any language, or in several.", explore, []string{code, testAnalyzer}),
		bundle("widget", "React components in TypeScript.", explore, []string{react, typescript, testAnalyzer}),
		bundle("widget_js", "React components in JavaScript.", explore, []string{code, react, testAnalyzer}),
		bundle("ruby_backend", "Ruby or Rails code.", explore, []string{ruby, testAnalyzer}),
		bundle("python_backend", "Python services and libraries.", []string{explorer, python, testAnalyzer}),
		bundle("mobile", "React Native, iOS or Android code.", explore, []string{mobile, testAnalyzer}),
		bundle("security", "Access control, untrusted input or secrets.", explore, []string{security, silent}),
		bundle("autotest", "Automated tests in TypeScript or JavaScript.", []string{code, typescript, testAnalyzer}),
		bundle("requirements", "Requirements or plans, held against the code.", explore, []string{code}),
	}
}

// BundlesByTask gives the bundles that each type of task suggests.
func BundlesByTask() map[string][]string {
	return map[string][]string{
		"ordinary_review":         {"ordinary_mr"},
		"widget_review":           {"widget", "widget_js"},
		"epic_analysis":           {"requirements"},
		"requirements_analysis":   {"requirements"},
		"qa_planning":             {"requirements"},
		"autotest_implementation": {"autotest", "ordinary_mr"},
		"other":                   {},
	}
}

// Route is a choice of one bundle or one profile, and of profiles to add to it.
type Route struct {
	Profile string   `json:"selected_profile,omitempty" doc:"triage: this or selected_bundle."`
	Bundle  string   `json:"selected_bundle,omitempty"`
	Extra   []string `json:"extra_profiles,omitempty"`
}

// Groups lays the route out. Extra profiles join the last group before the auditor.
// It returns nil for an unknown bundle.
func (r Route) Groups() [][]string {
	groups := [][]string{{r.Profile}}
	if r.Bundle != "" {
		bundles := Bundles()
		i := slices.IndexFunc(bundles, func(b Bundle) bool { return b.Name == r.Bundle })
		if i < 0 {
			return nil
		}
		groups = bundles[i].Groups
	}
	last := LastReviewGroup(groups)
	for _, profile := range r.Extra {
		if !slices.Contains(slices.Concat(groups...), profile) {
			groups[last] = append(groups[last], profile)
		}
	}
	return groups
}

// LastReviewGroup is the index of the last group before the auditor, or of the only group.
func LastReviewGroup(groups [][]string) int { return max(0, len(groups)-2) }
