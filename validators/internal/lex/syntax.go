package lex

import "slices"

// Syntax is as much of a language as it takes to find its comments and strings.
// The zero value is plain text, which has neither.
type Syntax struct {
	comments []comment
	// quotes are tried in order, so a longer opening comes before its prefix.
	quotes []quote

	// spacedComments start only at the start of a word, so that $# and a#b are not comments.
	spacedComments bool
	// regexes are written /like this/.
	regexes bool
	// heredocs run from the line after <<NAME to a line that holds only NAME.
	heredocs bool
	// percentLiterals are Ruby's %w[...] and its kin.
	percentLiterals bool
	// formatPrefix turns on the holes of a string, as Python's f does.
	formatPrefix bool
	// markup is text among the code, where an apostrophe inside a word opens no string.
	markup bool
	// template files start as text, inside their first quote.
	template bool
}

// A comment with no closing ends with its line.
type comment struct{ opening, closing string }

type quote struct {
	opening, closing string
	// hole opens an interpolated expression, which ends at the matching bracket.
	hole string
	// bareHoles are written $name.
	bareHoles bool
	// raw strings have no backslash escapes.
	raw  bool
	span span
}

// span says whether a string may hold a line break.
type span int

const (
	oneLine span = iota
	manyLines
	// rarelyManyLines are taken for one line where the start of the file is not in view.
	rarelyManyLines
)

var (
	cComments    = []comment{{"//", ""}, {"/*", "*/"}}
	hashComments = []comment{{"#", ""}}
	single       = quote{opening: "'", closing: "'"}
	double       = quote{opening: `"`, closing: `"`}
	rubyQuotes   = []quote{
		{opening: `"`, closing: `"`, hole: "#{", span: rarelyManyLines},
		{opening: "'", closing: "'", span: rarelyManyLines},
		{opening: "`", closing: "`", hole: "#{"},
	}
)

// The syntaxes that the checks know.
var (
	Go = Syntax{
		comments: cComments,
		quotes:   []quote{double, single, {opening: "`", closing: "`", raw: true, span: manyLines}},
	}
	JavaScript = Syntax{
		comments: []comment{{"//", ""}, {"/*", "*/"}, {"<!--", "-->"}},
		quotes:   []quote{double, single, {opening: "`", closing: "`", hole: "${", span: manyLines}},
		regexes:  true, markup: true,
	}
	Python = Syntax{
		comments: hashComments,
		quotes: []quote{
			{opening: `"""`, closing: `"""`, span: manyLines}, {opening: "'''", closing: "'''", span: manyLines},
			double, single,
		},
		formatPrefix: true,
	}
	Ruby = Syntax{
		comments: []comment{{"#", ""}, {"=begin", "\n=end"}},
		quotes:   rubyQuotes,
		regexes:  true, heredocs: true, percentLiterals: true,
	}
	ERB = Syntax{
		comments: []comment{{"#", "%>"}},
		quotes:   []quote{{opening: "%>", closing: "<%", raw: true, span: manyLines}, {opening: `"`, closing: `"`, hole: "#{"}, single},
		template: true,
	}
	Java = Syntax{
		comments: cComments,
		quotes:   []quote{{opening: `"""`, closing: `"""`, span: manyLines}, double, single},
	}
	Kotlin = Syntax{
		comments: cComments,
		quotes: []quote{
			{opening: `"""`, closing: `"""`, hole: "${", bareHoles: true, raw: true, span: manyLines},
			{opening: `"`, closing: `"`, hole: "${", bareHoles: true},
			single, {opening: "`", closing: "`"},
		},
	}
	Swift = Syntax{
		comments: cComments,
		quotes:   []quote{{opening: `"""`, closing: `"""`, hole: `\(`, span: manyLines}, {opening: `"`, closing: `"`, hole: `\(`}},
	}
	Shell = Syntax{
		comments: hashComments,
		quotes: []quote{
			{opening: `"`, closing: `"`, hole: "$(", span: rarelyManyLines},
			{opening: "'", closing: "'", raw: true, span: rarelyManyLines},
		},
		spacedComments: true, heredocs: true,
	}
	// Config fits YAML, Dockerfiles and Makefiles, where prose and shell commands stand unquoted.
	Config = Syntax{
		comments:       hashComments,
		quotes:         []quote{{opening: `"`, closing: `"`, hole: "$("}, {opening: "'", closing: "'", raw: true}},
		spacedComments: true, markup: true,
	}
	XML = Syntax{comments: []comment{{"<!--", "-->"}}}
	// Markdown counts a fenced block as a string: it shows code and does not run it.
	Markdown = Syntax{quotes: []quote{{opening: "```", closing: "```", raw: true, span: manyLines}}}
)

// openers marks each byte that can start something other than plain code.
func (s *Syntax) openers() (marks [256]bool) {
	for _, c := range s.comments {
		marks[c.opening[0]] = true
	}
	for _, q := range s.quotes {
		marks[q.opening[0]] = true
	}
	marks['\\'] = true
	marks['*'] = slices.Contains(s.comments, cComments[1])
	marks['/'] = marks['/'] || s.regexes
	marks['<'] = marks['<'] || s.heredocs
	marks['\n'] = s.heredocs
	marks['%'] = marks['%'] || s.percentLiterals
	return marks
}
