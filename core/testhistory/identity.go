package testhistory

import (
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/secret"
)

// identity is a test's suite, file, class, browser and name, with fieldEnd between them.
type identity string

// The separators of stored identities. The readers leave no such character in a name.
const (
	fieldEnd    = "\x1f"
	identityEnd = "\x1e"
	fieldCount  = 5
)

// identityPrefix is what the identities in a group start with.
func identityPrefix(g testreport.Group) string {
	return plaintext.Join(fieldEnd, []string{g.Suite, g.File, g.Class, g.Browser, ""}, func(part string) string { return withoutSecrets(part, secret.Echoes{}) })
}

// spells says whether a class is named after a file.
func spells(class, file string) bool {
	return strings.Contains(dotted(class), dotted(withoutExtension(file)))
}

func withoutExtension(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

// holds says whether a test is in the package, file or suite that id stands for.
func (id identity) holds(test identity) bool {
	whole, g := id.group(), test.group()
	switch {
	case whole.File != "":
		return g.File == whole.File && g.Browser == whole.Browser
	case whole.Class != "":
		return g.Class == whole.Class
	case whole.Suite != "":
		return g.Suite == whole.Suite
	}
	return strings.HasPrefix(g.Class+".", id.name()+".") // pytest names the module.
}

// withoutSecrets masks a name. A short digest keeps apart the tests that differ only in what was masked.
func withoutSecrets(name string, echoes secret.Echoes) string {
	if masked := echoes.MaskName(name); masked != name {
		return masked + "~" + shortDigest(name)[:4]
	}
	return name
}

func areValid(ids []identity) bool {
	return !slices.ContainsFunc(ids, func(id identity) bool {
		return strings.Count(string(id), fieldEnd) != fieldCount-1 || strings.Contains(string(id), identityEnd)
	})
}

func (id identity) name() string { return string(id[strings.LastIndex(string(id), fieldEnd)+1:]) }

func (id identity) group() testreport.Group {
	fields := strings.SplitN(string(id), fieldEnd, fieldCount)
	return testreport.Group{Suite: fields[0], File: fields[1], Class: fields[2], Browser: fields[3]}
}

// fullName tells the test from all others. It leaves out a file that the class already spells.
func (id identity) fullName() string {
	g := id.group()
	if spells(g.Class, g.File) {
		g.File = ""
	}
	var full strings.Builder
	for _, part := range []string{g.File, g.Suite, g.Class} {
		if part != "" {
			full.WriteString(part + "::")
		}
	}
	full.WriteString(strings.TrimSpace(id.name()))
	if g.Browser != "" {
		full.WriteString(" [" + g.Browser + "]")
	}
	return full.String()
}

// dotted spells the separators of all runners as a dot.
func dotted(name string) string {
	for _, separator := range []string{".py::", "::", " › ", " > ", "/", `\`, "#"} {
		name = strings.ReplaceAll(name, separator, ".")
	}
	return name
}

// parents yields the Go tests that id is a subtest of.
func (id identity) parents(yield func(identity) bool) {
	const deepest = 50
	for end, depth := len(id)-len(id.name()), 0; end < len(id) && depth < deepest; end++ {
		if id[end] == '/' {
			if depth++; !yield(id[:end]) {
				return
			}
		}
	}
}

// TestName names a test in a result.
type TestName struct {
	Name     string `json:"name"`
	FullName string `json:"full_name"`
}

// shown ends a full name that is too long with its digest, so that it still names one test.
func (id identity) shown() TestName {
	const digits = 8
	full := id.fullName()
	if short := cut(full); short != full {
		full = string([]rune(short)[:maxText-1-digits]) + "…" + shortDigest(full)[:digits]
	}
	return TestName{cut(strings.TrimSpace(id.name())), full}
}

// prefix is what the identities of a group share.
func (id identity) prefix() string { return string(id[:len(id)-len(id.name())]) }

// findTests returns the tests that fit a name best: by full name, by name, by the end of the full name
// in any runner's spelling, or by a part of it.
func findTests(ids []identity, name string) (tests []int, err error) {
	if len(ids) == 0 || strings.TrimSpace(name) == "" {
		return nil, fault.Errorf("unknown test %q; give the name of a test that has run", name)
	}
	isCut, end, part := strings.Contains(name, "…"), "."+dotted(name), strings.ToLower(strings.TrimSuffix(name, "…"))
	for _, fits := range []func(identity) bool{
		func(id identity) bool {
			return strings.Contains(name, strings.TrimSpace(id.name())) && id.fullName() == name || isCut && id.shown().FullName == name
		},
		func(id identity) bool { return strings.TrimSpace(id.name()) == name },
		func(id identity) bool { return strings.HasSuffix("."+dotted(id.fullName()), end) },
		func(id identity) bool { return strings.Contains(strings.ToLower(id.fullName()), part) },
	} {
		for test, id := range ids {
			if fits(id) {
				tests = append(tests, test)
			}
		}
		if tests != nil {
			return tests, nil
		}
	}
	const mostCompared = 50_000
	spelling := identity.name
	if strings.Contains(name, "::") {
		spelling = identity.fullName
	}
	return nil, unknown("test", name, union(nil, lists.Map(ids[max(0, len(ids)-mostCompared):], spelling)))
}
