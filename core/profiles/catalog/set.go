package catalog

import (
	"slices"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/glob"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/validators"
)

// Profile is one reviewer, with the module that it comes from.
type Profile struct {
	sdk.Description
	SHA256  string `json:"sha256"`
	BuiltIn bool   `json:"built_in"`

	paths  glob.Set
	module *module
}

// Matches says whether the file at path is one for this profile. With no Paths, every file is.
func (p Profile) Matches(path string) bool {
	return !p.IsRuleset() && (len(p.Paths) == 0 || p.paths.Match(path))
}

// FitsRoute says whether an MCP host gets the whole checklist. A longer one is cut there, and whole in an executor's prompt.
func (p Profile) FitsRoute() bool {
	return len(page.Marshal(p.Description))+len(page.Marshal(validators.SharedRules())) <= page.MaxBytes
}

// Module identifies the profile's code.
func (p Profile) Module() review.Module {
	return review.Module{ID: p.ID, Version: p.Version, SHA256: p.SHA256}
}

// Set is a fixed list of profiles.
type Set struct{ profiles []Profile }

// Profiles lists the set.
func (s *Set) Profiles() []Profile { return slices.Clone(s.profiles) }

// BuiltIn is the set without its installed profiles.
func (s *Set) BuiltIn() *Set {
	return &Set{slices.DeleteFunc(s.Profiles(), func(p Profile) bool { return !p.BuiltIn })}
}

// Profile finds a profile by its id.
func (s *Set) Profile(id string) (Profile, bool) { return find(s.profiles, id) }

// Lookup is Profile for an id that a user gave. Its error names the nearest known one.
func (s *Set) Lookup(id string) (Profile, error) {
	if profile, found := s.Profile(id); found {
		return profile, nil
	}
	ids := lists.Map(s.profiles, func(profile Profile) string { return profile.ID })
	return Profile{}, fault.Errorf("unknown profile %.80q; the nearest known one is %q", id, fault.Nearest(id, ids, 1)[0])
}

// Modules is what Catalog.Pinned needs to give this set again.
func (s *Set) Modules() []review.Module {
	return lists.Map(s.profiles, Profile.Module)
}

func find(profiles []Profile, id string) (Profile, bool) {
	if i := slices.IndexFunc(profiles, func(p Profile) bool { return p.ID == id }); i >= 0 {
		return profiles[i], true
	}
	return Profile{}, false
}
