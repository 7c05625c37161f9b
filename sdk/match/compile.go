// Package match finds code by its structure. Its patterns are those of ast-grep, to which tests hold it.
package match

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/sdk/tree"
)

// Parser returns the tree of a piece of code.
type Parser func(language, code string) (tree.Node, error)

// ErrNoTree wraps the error of a Parser, which is no mistake of the match.
var ErrNoTree = errors.New("cannot be parsed")

// Error is a mistake in a report.Match.
type Error struct {
	// Pointer is a JSON pointer into the match, such as /has/pattern.
	Pointer string
	Err     error
}

func (e *Error) Error() string { return fmt.Sprintf("match%s: %v", e.Pointer, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

// Matcher is a report.Match, compiled for one language.
type Matcher struct {
	// Steps, if set, counts down for each node that is tried. Once it is below zero, what was found means nothing.
	Steps *int

	pattern                        *goal
	kind, field                    string
	regex                          *regexp.Regexp
	inside, has, follows, precedes *Matcher
	all, any                       []*Matcher
	not, until                     *Matcher
	adjacent                       bool
	constraints                    []constraint
}

type constraint struct {
	name string
	*Matcher
}

// Compile reads the patterns of a match as a language. Its error is an *Error.
func Compile(m report.Match, language string, parse Parser) (*Matcher, error) {
	c := compiler{language: language, parse: parse}
	matcher := c.compile(&m, "")
	names := matcher.Names()
	for _, used := range c.constrained {
		if name := used[strings.LastIndexByte(used, '/')+1:]; !slices.Contains(names, strings.TrimLeft(name, "$")) {
			c.fail(used, fmt.Errorf("no pattern of this match has the variable %s", name))
		}
	}
	return matcher, c.err
}

// A compiler keeps the first error and carries on, so that a module asks for all its patterns at once.
type compiler struct {
	language    string
	parse       Parser
	constrained []string
	err         error
}

func (c *compiler) fail(pointer string, err error) {
	if c.err == nil && err != nil {
		c.err = &Error{pointer, err}
	}
}

func (c *compiler) compile(m *report.Match, at string) *Matcher {
	if m == nil {
		return nil
	}
	matcher := &Matcher{
		kind: m.Kind, field: m.Field, adjacent: m.StopBy == "neighbor",
		inside: c.compile(m.Inside, at+"/inside"), has: c.compile(m.Has, at+"/has"),
		follows: c.compile(m.Follows, at+"/follows"), precedes: c.compile(m.Precedes, at+"/precedes"),
		not: c.compile(m.Not, at+"/not"), until: c.compile(m.Until, at+"/stopBy"),
		all: c.list(m.All, at+"/all"), any: c.list(m.Any, at+"/any"),
	}
	var err error
	if m.Pattern != "" {
		matcher.pattern, err = readPattern(m.Pattern, m.Selector, c.language, c.parse)
		c.fail(at+"/pattern", err)
	}
	if m.Regex != "" {
		matcher.regex, err = regexp.Compile(m.Regex)
		c.fail(at+"/regex", err)
	}
	for _, name := range slices.Sorted(maps.Keys(m.Constraints)) {
		inner, pointer := m.Constraints[name], at+"/constraints/"+name
		matcher.constraints = append(matcher.constraints, constraint{strings.TrimLeft(name, "$"), c.compile(&inner, pointer)})
		c.constrained = append(c.constrained, pointer)
	}
	c.fail(at, misuse(m, at[strings.LastIndexByte(at, '/')+1:]))
	return matcher
}

// misuse finds the keys that would have no effect under this key.
func misuse(m *report.Match, key string) error {
	hasField := key == "inside" || key == "has"
	switch {
	case m.Field != "" && !hasField:
		return errors.New("field belongs right under inside or has")
	case (m.StopBy != "" || m.Until != nil) && !hasField && key != "follows" && key != "precedes":
		return errors.New("stopBy belongs right under inside, has, follows or precedes")
	case m.Selector != "" && m.Pattern == "":
		return errors.New("selector needs a pattern")
	case m.Pattern+m.Kind+m.Regex+m.Field == "" && len(m.All)+len(m.Any) == 0 &&
		m.Inside == nil && m.Has == nil && m.Follows == nil && m.Precedes == nil && m.Not == nil:
		return errors.New("is empty; give a pattern, a kind or a regex")
	}
	return nil
}

func (c *compiler) list(matches []report.Match, at string) (matchers []*Matcher) {
	for i := range matches {
		matchers = append(matchers, c.compile(&matches[i], fmt.Sprintf("%s/%d", at, i)))
	}
	return matchers
}

// required lists the parts that hold in every match.
func (m *Matcher) required() []*Matcher {
	return slices.DeleteFunc(append([]*Matcher{m.inside, m.has, m.follows, m.precedes}, m.all...), func(m *Matcher) bool { return m == nil })
}

// Names lists the variables that a match can bind.
func (m *Matcher) Names() (names []string) {
	if m.pattern != nil {
		m.pattern.each(func(g *goal) {
			if g.form >= one && g.text != "" {
				names = append(names, g.text)
			}
		})
	}
	for _, part := range append(m.required(), m.any...) {
		names = append(names, part.Names()...)
	}
	for _, c := range m.constraints {
		names = append(names, c.Names()...)
	}
	return names
}

// Kinds lists the kinds of node that can match. It is nil where any can.
func (m *Matcher) Kinds() (kinds []string) {
	if m.kind != "" {
		return []string{m.kind}
	}
	if m.pattern != nil && m.pattern.kind != "" {
		for g := m.pattern; g != nil; g = g.also {
			kinds = append(kinds, g.kind)
		}
		return kinds
	}
	for _, part := range m.all {
		if kinds := part.Kinds(); kinds != nil {
			return kinds
		}
	}
	for _, choice := range m.any {
		more := choice.Kinds()
		if more == nil {
			return nil
		}
		kinds = append(kinds, more...)
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// MayMatch is false for a text that lacks a word of the patterns, and so need not be parsed.
func (m *Matcher) MayMatch(text string) bool {
	may := len(m.any) == 0 || slices.ContainsFunc(m.any, func(choice *Matcher) bool { return choice.MayMatch(text) })
	if m.pattern != nil {
		m.pattern.each(func(g *goal) {
			for i, child := range g.children {
				isOptional := slices.ContainsFunc(g.children[:i], func(earlier *goal) bool { return earlier.form == many })
				isOperator := child.form == token && !child.named && strings.Trim(child.text, "=!<>&|?*+-") == ""
				may = may && (isOptional || !isOperator || strings.Contains(text, child.text))
			}
			may = may && (g.form != token || !g.named || strings.Contains(g.text, "\n") || strings.Contains(text, g.text))
		})
	}
	return may && !slices.ContainsFunc(m.required(), func(part *Matcher) bool { return !part.MayMatch(text) })
}
