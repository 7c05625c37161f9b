package core

import (
	"encoding/json"
	"fmt"

	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/validators"
)

// Route tells a host how to act as one profile.
type Route struct {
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
	Profiles      []Route             `json:"profiles"`
	Bundles       []routing.Bundle    `json:"bundles"`
	BundlesByTask map[string][]string `json:"recommended_bundles_by_task_type"`
}

// Offer lists what is built in or installed now, without the checklists.
func (s *Service) Offer() (Offer, error) {
	set, err := s.Catalog.Current()
	if err != nil {
		return Offer{}, err
	}
	offer := Offer{Bundles: routing.Bundles(), BundlesByTask: routing.BundlesByTask()}
	for _, p := range set.Profiles() {
		offer.Profiles = append(offer.Profiles, Route{Profile: p.ID, DisplayName: p.DisplayName, Focus: p.Focus})
	}
	return offer, nil
}

// Route returns one profile's route, outside any session.
func (s *Service) Route(id string) (Route, error) {
	set, err := s.Catalog.Current()
	if err != nil {
		return Route{}, err
	}
	profile, err := set.Lookup(id)
	route := routeOf(profile)
	if !profile.FitsRoute() {
		route.Checklist = fmt.Sprintf("This checklist is cut short; `qa-orch profile show %s` prints all of it.\n\n%s", id, route.Checklist)
	}
	route.SharedRules = validators.SharedRules()
	return route, err
}

func routeOf(p catalog.Profile) Route {
	return Route{Profile: p.ID, DisplayName: p.DisplayName, Focus: p.Focus, Checklist: p.Checklist, DetailsSchema: p.DetailsSchema}
}
