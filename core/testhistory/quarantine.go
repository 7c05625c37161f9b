package testhistory

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/qa-orch/qa-orch/core/config"
)

// quarantine lists the tests whose failures fail no gate.
type quarantine []config.Quarantine

// quarantine reads the list in the project's working tree.
func (p *project) quarantine() (quarantine, error) {
	settings, err := config.ReadWorkTree(p.root)
	if err != nil {
		return nil, fmt.Errorf("cannot tell which tests are quarantined: %w", err)
	}
	return settings.Quarantine, nil
}

// reason says why a test is quarantined, or is "". A glob may match its name, its full name,
// its class and name, or its file. Names are not paths, so * also matches a slash.
func (q quarantine) reason(id identity, file string) string {
	if len(q) == 0 {
		return ""
	}
	name, class := strings.TrimSpace(id.name()), id.group().Class
	names := []string{name, id.fullName(), class + "." + name, class + "::" + name}
	if file != "" {
		names = append(names, file, file+"::"+name)
	}
	for _, entry := range q {
		pattern := strings.ReplaceAll(strings.ReplaceAll(entry.Tests, "**/", "*"), "/", fieldEnd)
		if slices.ContainsFunc(names, func(name string) bool {
			matches, _ := doublestar.Match(pattern, strings.ReplaceAll(name, "/", fieldEnd)) // A bad glob may still be a name.
			return matches || name == entry.Tests
		}) {
			return cut(entry.Reason)
		}
	}
	return ""
}
