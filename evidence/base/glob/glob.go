// Package glob matches slash-separated paths against patterns written as in .gitignore.
package glob

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

var literalBraces = strings.NewReplacer("{", `\{`, "}", `\}`)

// Set is a list of patterns in which a later one overrides an earlier one. The zero Set matches nothing.
type Set struct{ patterns []Pattern }

// Compile reads patterns as the lines of a .gitignore file. Beyond git, {a,b} lists alternatives.
func Compile(patterns []string) (Set, error) {
	var set Set
	for _, text := range patterns {
		if strings.TrimSpace(text) == "" || text[0] == '#' {
			continue
		}
		pattern, err := Parse(text)
		if err != nil {
			return Set{}, err
		}
		set.patterns = append(set.patterns, pattern)
	}
	return set, nil
}

// Match says whether the set holds the file at path, or a folder above it.
func (s Set) Match(path string) bool {
	if len(s.patterns) == 0 {
		return false
	}
	for end := range len(path) {
		if path[end] == '/' && s.holds(path[:end], true) {
			return true
		}
	}
	return s.holds(path, false)
}

func (s Set) holds(path string, isFolder bool) bool {
	for _, pattern := range slices.Backward(s.patterns) {
		if (isFolder || !pattern.foldersOnly) && pattern.matches(path) {
			return !pattern.negated
		}
	}
	return false
}

// Pattern is one line of a Set.
type Pattern struct {
	glob                           string
	negated, foldersOnly, anchored bool
	// suffix is the literal text that ends every match. It turns most paths away cheaply.
	suffix string
}

// Parse reads one pattern.
func Parse(text string) (Pattern, error) {
	var p Pattern
	glob := strings.TrimRight(text, " \r")
	if strings.HasSuffix(glob, `\`) && strings.HasPrefix(text[len(glob):], " ") {
		glob += " "
	}
	glob, p.negated = strings.CutPrefix(glob, "!")
	glob, p.foldersOnly = strings.CutSuffix(glob, "/")
	p.anchored = strings.Contains(glob, "/")
	glob = strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/")
	if strings.HasSuffix(glob, "/**") {
		glob += "/*" // What is inside the folder, but not the folder.
	}
	if !strings.Contains(glob, ",") && !strings.Contains(glob, `\`) {
		glob = literalBraces.Replace(glob)
	}
	if glob == "" || !doublestar.ValidatePattern(glob) {
		return p, fault.Errorf(`%q is not a valid glob; write it as in .gitignore, such as "docs/" or "*.snap"`, text)
	}
	p.glob, p.suffix = glob, glob[strings.LastIndexAny(glob, `*?]}\/`)+1:]
	return p, nil
}

// MatchFile says whether the pattern names the file itself, which is how .gitattributes matches.
func (p Pattern) MatchFile(path string) bool {
	return !p.negated && !p.foldersOnly && p.matches(path)
}

func (p Pattern) matches(path string) bool {
	if !p.anchored {
		path = path[strings.LastIndexByte(path, '/')+1:]
	}
	return strings.HasSuffix(path, p.suffix) && doublestar.MatchUnvalidated(p.glob, path)
}
