package identity

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

var (
	routine = lazy.Regexp(`(?i)^(?:(?:create|alter)\s(?:\S+\s+){0,4}?)?(?:function|proc|procedure|trigger|view)(?:\s|$)`)
	stage   = lazy.Regexp(`(?i)^FROM\s+(?:--\S+\s+)*([^\s:@]+)\S*(?:\s+AS\s+(\S+))?$`)
	table   = lazy.Regexp(`^(\[.+?\])\s*(?:[#;].*)?$`)
)

// sections finds the declarations whose body is often level with their header: an SQL routine, a Dockerfile's stage,
// and a table of TOML or INI, which goes by too many file names to list.
type sections struct {
	language string
	lines    []string
	bare     func(line string) string
	// elements has the first entry of the latest element of each array of tables.
	elements map[string]string
}

// opens says whether a line is such a header, and gives its name unless that is found as any other's. Lines are asked in order.
func (s *sections) opens(index int) (name string, isHeader bool) {
	line := strings.TrimSpace(s.lines[index])
	switch s.language {
	case "sql":
		return "", routine().MatchString(line)
	case "dockerfile":
		if match := stage().FindStringSubmatch(line); match != nil {
			return "FROM " + cmp.Or(match[2], match[1]), true
		}
	case "toml", "":
		if match := table().FindStringSubmatch(line); match != nil {
			return s.tableName(match[1], s.lines[index+1:]), true
		}
	}
	return "", false
}

// tableName tells the elements of an array, and the tables within each, by the element's first entry, as YAML's `- name: a` does.
func (s *sections) tableName(header string, rest []string) string {
	const deepest = 8
	name := strings.Join(strings.Fields(header), "")
	key := strings.Trim(name, "[]")
	if strings.HasPrefix(name, "[[") {
		if first := slices.IndexFunc(rest, func(line string) bool { return IsCode(strings.TrimSpace(line)) }); first >= 0 {
			s.elements[key] = s.bare(rest[first])
		}
	}
	parts := strings.SplitN(key, ".", deepest)
	for i := range parts {
		name += s.elements[strings.Join(parts[:i+1], ".")]
	}
	return name
}
