package catalog

import (
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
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

// Rules adds those of the set's rulesets to a repository's own. Their authors do not know of each other,
// so two rules that share only an id both apply.
func (s *Set) Rules(own []report.Rule) []report.Rule {
	rules := slices.Clone(own)
	for _, profile := range s.profiles {
		for _, rule := range profile.module.rules {
			if !slices.ContainsFunc(rules, func(r report.Rule) bool { return r.ID == rule.ID && reflect.DeepEqual(r, rule) }) {
				rules = append(rules, rule)
			}
		}
	}
	return rules
}

// RulesetsAtHand leaves out the required files that are not stored, unless they are rulesets in the working tree at root.
// The error is for one of those that its name does not show to be a module, which has no rules.
func (c *Catalog) RulesetsAtHand(root string, required []config.RequiredProfile) (kept []config.RequiredProfile, lacking error) {
	for _, entry := range required {
		file, err := workingFile(root, entry)
		isModule := file.IsModule() || path.Ext(rulesetID(entry.Source)) == ".wasm"
		if err == nil && !isModule || c.offered(entry.SHA256, entry.Source) != nil {
			kept = append(kept, entry)
		} else if !isModule {
			lacking = notInstalled(entry)
		}
	}
	return kept, lacking
}

func workingFile(root string, entry config.RequiredProfile) (File, error) {
	return readFile(entry.Source, func() (io.ReadCloser, error) { return os.OpenInRoot(root, entry.Source) })
}

// WorkingRules are all the rules of the working tree at root. A ruleset that lies there counts as it is now, whatever its entry's digest.
func (c *Catalog) WorkingRules(root string, settings config.Repository) ([]report.Rule, error) {
	var stored []config.RequiredProfile
	var working []Profile
	for _, entry := range settings.Profiles {
		file, err := workingFile(root, entry)
		if err != nil || file.IsModule() || path.Ext(entry.Source) == ".wasm" {
			stored = append(stored, entry)
			continue
		}
		m := module{sha256: entry.SHA256}
		if err := m.describeRuleset(file); err != nil {
			return nil, err
		}
		working = append(working, m.profiles...)
	}
	set, _, err := c.For(stored)
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(set.profiles, func(p Profile) bool {
		_, isReplaced := find(working, p.ID)
		return isReplaced
	})
	return (&Set{append(working, others...)}).Rules(settings.Rules), nil
}

// IsRuleset says whether the profile stands for a ruleset, and has no code.
func (p Profile) IsRuleset() bool { return p.module != nil && p.module.abi == 0 }

// rulesetID is the last part of a source's name.
func rulesetID(source string) string {
	source, _, _ = strings.Cut(source, "?")
	name, _, _ := strings.Cut(path.Base(filepath.ToSlash(source)), "@")
	return regexp.MustCompile(`(\.(ya?ml|json))?(:.*)?$`).ReplaceAllString(name, "")
}

// named lists the module's profiles, a ruleset's under this id: one stored file may have come under several names.
func (m *module) named(id string) []Profile {
	profiles := slices.Clone(m.profiles)
	if m.abi == 0 && len(profiles) == 1 && CheckID(id) == nil {
		profiles[0].ID, profiles[0].DisplayName = id, id
	}
	return profiles
}

// describeRuleset names a ruleset after its file.
func (m *module) describeRuleset(file File) (err error) {
	if m.rules, err = config.ParseRuleset(file.Name, file.Binary); err != nil {
		return err
	}
	id := rulesetID(file.Name)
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
