package testhistory

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/evidence/base/glob"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

// codeOwners is a CODEOWNERS file. In each section, of which only GitLab has several, the last rule that matches counts.
type codeOwners struct {
	sections [][]ownerRule
	// find returns the file that holds a test, or "".
	find func(*Selector) string
}

type ownerRule struct {
	matches func(path string) bool
	owners  []string
}

var ownersFiles = []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS", ".gitea/CODEOWNERS"}

// owners reads the working tree's CODEOWNERS. Without one, no test has an owner.
func (p *project) owners(ctx context.Context) codeOwners {
	for _, file := range ownersFiles {
		if text, err := plaintext.ReadFile(filepath.Join(p.root, file), 3<<20); err == nil {
			return codeOwners{parseOwners(string(text)), testFinder(sync.OnceValue(func() []string { return p.paths(ctx) }))}
		}
	}
	return codeOwners{}
}

var (
	ownersSection = lazy.Regexp(`^\^?\[[^\]]+\](?:\[\d+\])?(?:\s|$)`)
	ownersWord    = lazy.Regexp(`(?:\\.|\S)+`)
)

func parseOwners(text string) [][]ownerRule {
	sections, defaults := [][]ownerRule{nil}, []string(nil)
	for line := range strings.Lines(text) {
		heading := ownersSection().FindString(strings.TrimSpace(line))
		words := ownersWord().FindAllString(strings.TrimPrefix(strings.TrimSpace(line), heading), -1)
		if comment := slices.IndexFunc(words, func(w string) bool { return w[0] == '#' }); comment >= 0 {
			words = words[:comment]
		}
		if heading != "" {
			sections, defaults = append(sections, nil), words
		} else if len(words) > 0 {
			rule := ownerRule{ownerPattern(words[0]), words[1:]}
			if len(rule.owners) == 0 {
				rule.owners = defaults
			}
			sections[len(sections)-1] = append(sections[len(sections)-1], rule)
		}
	}
	return sections
}

// ownerPattern matches as .gitignore does, except that "docs/*" does not reach into folders. A bad pattern matches nothing.
func ownerPattern(text string) func(string) bool {
	if pattern, err := glob.Parse(text); err == nil && strings.HasSuffix(text, "/*") {
		return pattern.MatchFile
	}
	set, _ := glob.Compile([]string{text})
	return set.Match
}

func (c codeOwners) of(test *Selector) (owners []string) {
	if c.find == nil || test == nil {
		return nil
	}
	file := c.find(test)
	for _, rules := range c.sections {
		for _, rule := range slices.Backward(rules) {
			if file != "" && rule.matches(file) {
				owners = union(owners, lists.Map(rule.owners, func(owner string) string { return cut(terminal.Line(owner)) }))
				break
			}
		}
	}
	return owners
}

// ownersOfGroups is empty where git knows of no CODEOWNERS, and nil where there is no telling, as in a sparse checkout.
func (p *project) ownersOfGroups(ctx context.Context, ids []identity) map[string][]string {
	c := p.owners(ctx)
	if c.find == nil {
		if paths := p.paths(ctx); len(paths) > 0 && !slices.ContainsFunc(paths, func(file string) bool { return slices.Contains(ownersFiles, file) }) {
			return map[string][]string{}
		}
	}
	if c.find == nil || len(ids) == 0 {
		return nil
	}
	owners := map[string][]string{}
	for _, id := range ids {
		if _, known := owners[id.prefix()]; !known {
			owners[id.prefix()] = c.of(selectorOf(id, failure{}))
		}
	}
	return owners
}

func (db *records) owners(cycle string) map[string][]string {
	return decode[map[string][]string](db, db.find(ownerPart+shortDigest(cycle)))
}

// saveOwners adds to what is known, as a shard has only some of the groups. An empty map ends it all.
func (in *intake) saveOwners(h *Header, owners map[string][]string) {
	if owners == nil || h.Untrusted || slices.ContainsFunc(in.imports, h.yieldsOwnersTo) {
		return
	}
	known := map[string][]string{}
	if len(owners) > 0 {
		maps.Copy(known, in.owners(h.Cycle))
		maps.Copy(known, owners)
	}
	in.setJSON(ownerPart+shortDigest(h.Cycle), known)
}

// yieldsOwnersTo prefers the default branch, then CI, as a laptop's work may never be pushed, and then the later commit.
func (h *Header) yieldsOwnersTo(other *Header) bool {
	switch {
	case other.Cycle != h.Cycle:
		return false
	case other.Branch != h.Branch:
		return other.isOnTrunk() && !h.isOnTrunk()
	case other.isOfCI() != h.isOfCI():
		return other.isOfCI()
	}
	return other.Commit != h.Commit && !h.CommittedAt.IsZero() &&
		(other.CommittedAt.After(h.CommittedAt) && other.CommittedAt.Before(other.CreatedAt) || strings.Contains(string(other.Ancestors), node(h.Commit)))
}
