package identity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/sdk/language"
)

// scopedFile knows the declarations around each line of a file. It goes by indentation and not by a parser, so that
// a fingerprint is the same in every language and build, and stays so when a grammar changes or the file does not parse.
type scopedFile struct {
	lines []scopedLine
	// twins counts the equal lines of each declaration.
	twins  map[inScope]int
	scopes map[scopeName]*scope
	// namesakes counts the signatures of each name, which is given without one.
	namesakes map[scopeName]int
	// Bare is [Bare] for this file.
	Bare func(line string) string
}

type scopedLine struct {
	inScope
	// twin counts the equal lines before this one.
	twin int
	// declares says that the line opens a declaration.
	declares bool
}

type inScope struct {
	scope *scope
	text  string
}

// scope is a declaration. Nil is the file itself.
type scope struct {
	scopeName
	digest string
}

type scopeName struct {
	outer           *scope
	name, signature string
}

// id is shared by namesakes, so that a finding is followed through any change of parameters.
func (s *scope) id() string {
	if s == nil {
		return ""
	}
	return s.digest
}

// exactID adds the signature of each declaration that has a namesake, as an overload or a setter does.
func (f *scopedFile) exactID(s *scope) string {
	id := s.id()
	for ; s != nil; s = s.outer {
		if f.namesakes[scopeName{outer: s.outer, name: s.name}] > 1 {
			id = digest.Bytes(id + s.signature)
		}
	}
	return id
}

func newScopedFile(path, text string) *scopedFile {
	f := &scopedFile{twins: map[inScope]int{}, scopes: map[scopeName]*scope{}, namesakes: map[scopeName]int{}, Bare: Bare(path)}
	type opener struct {
		indent int
		inside func() *scope
	}
	var open []opener
	var current *scope
	row := language.For(path)
	// Neither opens anything: a line that goes on with a header, as `) error {` does, nor a label, which often stands at the margin.
	isInert := func(line string) bool {
		return strings.ContainsAny(line[:1], ")]}") || row.Family != "" && !row.Offside && label().MatchString(line)
	}
	all := slices.Collect(strings.Lines(strings.TrimPrefix(text, "\ufeff")))
	flat := sections{row.Name, all, f.Bare, map[string]string{}}
	for index, raw := range all {
		line := strings.TrimSpace(raw)
		if name, isFlat := flat.opens(index); isFlat || IsCode(line) && !isInert(line) {
			indent := 2 * (len(raw) - len(strings.TrimLeft(raw, " \t")))
			if isFlat { // It stands half a step out.
				indent--
			}
			for len(open) > 0 && open[len(open)-1].indent >= indent {
				open = open[:len(open)-1]
			}
			if current = nil; len(open) > 0 {
				current = open[len(open)-1].inside()
			}
			open = append(open, opener{indent, sync.OnceValue(func() *scope { return f.inside(all, index, name) })})
		}
		key := inScope{current, line}
		f.lines = append(f.lines, scopedLine{inScope: key, twin: f.twins[key]})
		f.twins[key]++
	}
	return f
}

var (
	controlFlow = lazy.Regexp(`^(?:async )?(?:if|else|elif|elsif|elseif|unless|for|foreach|while|until|do|loop|switch|select|match|case|when|` +
		`try|catch|except|finally|begin|rescue|ensure|with|return|default:)(?:[\s({:]|$)`)
	label = lazy.Regexp(`^\w+(?: \w+)?:;?\s*(?:$|/[/*])`)
	// upToParameters keeps a first argument that is a string, which names a test or a route.
	upToParameters = lazy.Regexp("^.*?[\\w>\\]]\\((?:[\"'`][^\"'`]*)?")
)

// inside is the scope of the lines that are indented under the one at index, which is named after that line unless a name is given.
func (f *scopedFile) inside(all []string, index int, given string) *scope {
	const longestName = 200
	header := &f.lines[index]
	name := header.text[:min(len(header.text), longestName)]
	if controlFlow().MatchString(name) {
		return header.scope
	}
	name = cmp.Or(given, upToParameters().FindString(name), name)
	key := scopeName{header.scope, name, f.signature(all, index)}
	if header.declares = true; f.scopes[key] == nil {
		f.scopes[key] = &scope{key, digest.Bytes(header.scope.id() + name)[:16]}
		f.namesakes[scopeName{outer: header.scope, name: name}]++
	}
	return f.scopes[key]
}

// signature is a header with its decorators and all its parameters, in any layout.
func (f *scopedFile) signature(all []string, index int) (text string) {
	const longest = 30
	for i := index - 1; i >= max(0, index-longest) && strings.HasPrefix(f.lines[i].text, "@"); i-- {
		text += f.Bare(all[i])
	}
	for _, line := range all[index:min(len(all), index+longest)] {
		if text += f.Bare(line); strings.Count(text, "(") <= strings.Count(text, ")") || strings.HasSuffix(text, "{") {
			break
		}
	}
	return strings.ReplaceAll(text, ",", "")
}

// keeps says whether a line may be one that stood in a declaration: it still does, or that declaration is gone or renamed.
func (f *scopedFile) keeps(declaration string) func(number int) bool {
	exists := false
	for _, s := range f.scopes {
		exists = exists || s.digest == declaration
	}
	return func(number int) bool {
		s := f.lines[number-1].scope
		for s != nil && s.digest != declaration {
			s = s.outer
		}
		return s != nil || !exists
	}
}

// Declarations says of each line of a text whether it opens one.
func Declarations(path, text string) []bool {
	return lists.Map(newScopedFile(path, text).lines, func(line scopedLine) bool { return line.declares })
}

// Places tells a text's equal lines apart, by their declarations and their order there. The first at the top level has no mark.
func Places(path, text string) func(number int) string {
	f := newScopedFile(path, text)
	lines := f.lines
	return func(number int) string {
		if number < 1 || number > len(lines) || (lines[number-1].scope == nil && lines[number-1].twin == 0) {
			return ""
		}
		return fmt.Sprintln(f.exactID(lines[number-1].scope), lines[number-1].twin)
	}
}
