package catalog

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Checks says whether the profile is called for a change of these paths and excluded files.
func (p Profile) Checks(paths []string, excluded []report.File) bool {
	return slices.ContainsFunc(paths, p.Matches) || p.WantsChange && slices.ContainsFunc(excluded, func(f report.File) bool { return p.Matches(f.Path) })
}

// Configured sets apart the profiles that cannot run without settings, and that a repository neither requires nor has any for.
func (s *Set) Configured(settings map[string]json.RawMessage, required []config.RequiredProfile) (set *Set, idle []Profile) {
	set = &Set{}
	for _, p := range s.profiles {
		isNamed := settings[p.ID] != nil || slices.ContainsFunc(required, func(r config.RequiredProfile) bool { return r.SHA256 == p.SHA256 })
		if !isNamed && len(p.SettingsSchema) > 0 && (&Set{[]Profile{p}}).CheckSettings(map[string]json.RawMessage{p.ID: []byte("{}")}, nil) != nil {
			idle = append(idle, p)
		} else {
			set.profiles = append(set.profiles, p)
		}
	}
	return set, idle
}

// CheckSettings holds a repository's settings, by profile id, to each profile's schema.
// A profile that has none there is checked as if it had {}, if it checks one of the files.
func (s *Set) CheckSettings(settings map[string]json.RawMessage, paths []string, excluded ...report.File) error {
	var faults fault.List
	add := func(place, format string, args ...any) {
		faults.Add("", "%s: settings.%s: %s", config.RepositoryFile, place, fmt.Sprintf(format, args...))
	}
	for _, id := range slices.Sorted(maps.Keys(settings)) {
		if profile, err := s.Lookup(id); err != nil {
			add(id, "%v; if it is the right one, install it, or list it under profiles", err)
		} else if len(profile.SettingsSchema) == 0 {
			add(id, "this profile takes no settings; remove them")
		}
	}
	for _, profile := range s.profiles {
		given := settings[profile.ID]
		if len(profile.SettingsSchema) == 0 || given == nil && !profile.Checks(paths, excluded) {
			continue
		}
		schema, err := compileSchema(profile.SettingsSchema)
		if err != nil {
			return err
		}
		mistakes, err := schema.check(profile.ID, given, "`qa-orch profile show "+profile.ID+"` prints its schema")
		if err != nil {
			add(profile.ID, "the profile %v", err)
		}
		for _, mistake := range mistakes {
			add(strings.ReplaceAll(mistake.Pointer, "/", "."), "%s", mistake.Message)
		}
	}
	return faults.Err()
}

// Emptied is after, with {} for each profile that takes settings and had some only before.
func (s *Set) Emptied(before, after map[string]json.RawMessage) map[string]json.RawMessage {
	settings := map[string]json.RawMessage{}
	for _, profile := range s.profiles {
		if len(profile.SettingsSchema) > 0 && before[profile.ID] != nil {
			settings[profile.ID] = json.RawMessage("{}")
		}
	}
	maps.Copy(settings, after)
	return settings
}
