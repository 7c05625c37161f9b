package catalog

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// A ruleset is installed, required and pinned as a module is. Its one profile checks
// no file: its rules join those of the repository, which the built-in module runs.

// Rules lists those of the set's rulesets.
func (s *Set) Rules() (rules []report.Rule) {
	for _, profile := range s.profiles {
		rules = append(rules, profile.module.rules...)
	}
	return rules
}

// IsRuleset says whether the profile stands for a ruleset, and has no code.
func (p Profile) IsRuleset() bool { return p.module != nil && p.module.abi == 0 }

// describeRuleset names a ruleset after its file, unless it is stored under a name already.
func (c *Catalog) describeRuleset(m *module, file File) (err error) {
	if m.rules, err = config.ParseRuleset(file.Name, file.Binary); err != nil {
		return err
	}
	if stored, err := c.shelf.described(m.sha256); err == nil {
		return m.setProfiles(stored.Profiles)
	}
	name, _, _ := strings.Cut(path.Base(filepath.ToSlash(file.Name)), "@")
	id := regexp.MustCompile(`(\.(ya?ml|json))?(:.*)?$`).ReplaceAllString(name, "")
	if err := CheckID(id); err != nil {
		return fault.Errorf("a ruleset is named after its file: %w", err)
	}
	var checklist strings.Builder
	for _, rule := range m.rules {
		fmt.Fprintf(&checklist, "- %s (%s): %s\n", rule.ID, strings.Join(rule.Paths, " "), rule.Text)
	}
	return m.setProfiles([]sdk.Description{{
		ID: id, Version: m.sha256[:8], DisplayName: id, Focus: "A ruleset of " + terminal.Count(len(m.rules), "rule"),
		Checklist: plaintext.Clip(checklist.String(), 6000),
	}})
}

func (c *Catalog) storedRules(sha256 string) ([]report.Rule, error) {
	text, err := c.shelf.binary(sha256)
	if err != nil {
		return nil, err
	}
	return config.ParseRuleset("the ruleset", text)
}
