package mcp

import (
	"encoding/json"
	"fmt"

	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/validators"
)

// Briefing tells a host how to act as one profile.
type Briefing struct {
	Profile       string          `json:"profile"`
	DisplayName   string          `json:"display_name"`
	Focus         string          `json:"focus"`
	Checklist     string          `json:"checklist,omitempty"`
	DetailsSchema json.RawMessage `json:"details_schema,omitempty"`
	// SharedRules hold for every profile. A session sends them once, at its start.
	SharedRules string `json:"shared_rules,omitempty"`
}

// Offer lists the profiles and bundles that a review can use.
type Offer struct {
	Profiles      []Briefing          `json:"profiles"`
	Bundles       []routing.Bundle    `json:"bundles"`
	BundlesByTask map[string][]string `json:"recommended_bundles_by_task_type"`
}

// offer lists what is built in or installed now, without the checklists.
func (h host) offer() (Offer, error) {
	set, err := h.Catalog.Current()
	if err != nil {
		return Offer{}, err
	}
	offer := Offer{Bundles: routing.Bundles(), BundlesByTask: routing.BundlesByTask()}
	for _, p := range set.Profiles() {
		offer.Profiles = append(offer.Profiles, Briefing{Profile: p.ID, DisplayName: p.DisplayName, Focus: p.Focus})
	}
	return offer, nil
}

// brief returns one profile's briefing, outside any session.
func (h host) brief(id string) (Briefing, error) {
	set, err := h.Catalog.Known()
	if err != nil {
		return Briefing{}, err
	}
	profile, err := set.Lookup(id)
	briefing := briefingOf(profile)
	if !profile.FitsRoute() {
		briefing.Checklist = fmt.Sprintf("This checklist is cut short; `qa-orch profile show %s` prints all of it.\n\n%s", id, briefing.Checklist)
	}
	briefing.SharedRules = validators.SharedRules()
	return briefing, err
}

func briefingOf(p catalog.Profile) Briefing {
	return Briefing{Profile: p.ID, DisplayName: p.DisplayName, Focus: p.Focus, Checklist: p.Checklist, DetailsSchema: p.DetailsSchema}
}
