package material

import (
	"strings"

	"github.com/qa-orch/qa-orch/core/routing"
)

// Checklist is what one profile asks a reviewer to look for.
type Checklist struct{ Profile, Title, Text string }

// Checklists are those that the general reviewer carries for these paths, beside its own.
// Of each it takes what to inspect: the rest says how that profile reports when it works alone.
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
		checklists = append(checklists, Checklist{id, profile.Focus, text})
	}
	return checklists, nil
}
