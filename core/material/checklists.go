package material

import (
	"strings"

	"github.com/qa-orch/qa-orch/core/routing"
)

// Checklist is what one profile asks a reviewer to look for.
type Checklist struct{ Profile, Title, Text string }

// DefaultChecklists are all that one reviewer of the whole change carries: its own, the specialists' and the required profiles'.
func (m *Material) DefaultChecklists() ([]Checklist, error) {
	set, err := m.Profiles()
	if err != nil {
		return nil, err
	}
	var whole []Checklist
	for _, id := range append([]string{routing.General}, m.Terms.Required...) {
		profile, _ := set.Profile(id) // The terms were made from the set.
		if whole = append(whole, Checklist{id, profile.Focus, profile.Checklist}); profile.DetailsSchema != nil {
			whole[len(whole)-1].Text += "\nA finding's details must fit this schema: " + string(profile.DetailsSchema)
		}
	}
	carried, err := m.Checklists(reviewablePaths(m.FilesToRead()))
	return append(whole, carried...), err
}

// Checklists are those that the general reviewer carries for these paths, beside its own.
// Of each it takes the first paragraph of what to inspect: the rest is for that profile when it works alone.
func (m *Material) Checklists(paths []string) (checklists []Checklist, err error) {
	set, err := m.Profiles()
	if err != nil {
		return nil, err
	}
	for _, id := range routing.Specialists(paths) {
		profile, err := set.Lookup(id)
		if err != nil {
			return nil, err
		}
		_, text, _ := strings.Cut(profile.Checklist, "## Inspect\n")
		text, _, _ = strings.Cut(text, "\n\n")
		checklists = append(checklists, Checklist{id, profile.DisplayName, text})
	}
	return checklists, nil
}
