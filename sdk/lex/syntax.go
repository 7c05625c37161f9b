package lex

import "slices"

// Syntax is as much of a language as it takes to find its comments and strings.
// The zero value is plain text, which has neither.
type Syntax struct {
	Comments []Comment
	// Quotes are tried in order, so a longer opening comes before its prefix.
	Quotes []Quote
	// Heredoc, such as <<, opens a string that runs from the next line to one that holds only its name.
	Heredoc string
	// Keys make the file YAML.
	Keys *Keys
	// Scripts is the syntax of YAML's commands, and of the heredocs that a Dockerfile runs.
	Scripts *Syntax
	// RegexHole opens an interpolated expression in a /regex/.
	RegexHole string
	// FormatMarks each end a hole's expression and start its format, as in {price:N2}.
	FormatMarks string
	// Member takes a hole with no brackets on to a member, as in $name.member.
	Member string

	// SpacedComments start only at the start of a word, so that $# and a#b are not comments.
	SpacedComments bool
	// NestedComments need a closing for each opening inside them.
	NestedComments bool
	// SplicedComments go on in the next line after a backslash, as C's do.
	SplicedComments bool
	// Preprocessed files have directives, as C's and C#'s do.
	Preprocessed bool
	// Tags are PHP's: ?> also ends a line comment, #[ opens none, and code may follow the name that ends a heredoc.
	Tags bool
	// Regexes are written /like this/.
	Regexes bool
	// PercentLiterals are Ruby's %w[...] and its kin.
	PercentLiterals bool
	// QuestionMarks make a character of the mark after them, as Elixir's ?" does.
	QuestionMarks bool
	// FormatPrefix turns on the holes of a string, as Python's f does.
	FormatPrefix bool
	// Interpolators, the words before a quote as in Scala's s"...", are all that turns on a string's holes.
	Interpolators bool
	// Elements are JSX's, which stand where a value may.
	Elements bool
	// Page files are markup, with code in their scripts and in {holes}, also inside an attribute's quotes.
	Page bool
	// Directives are Vue's way instead: {{holes}} in text, and attributes whose values are code, such as @click and v-if.
	Directives bool
	// Plain pages are HTML, whose only code is in scripts and in handlers such as onclick.
	Plain bool
	// Frontmatter is the script with which an Astro page starts, between two lines of ---.
	Frontmatter bool
	// Characters are all that an apostrophe quotes, so that Rust's 'a and C++'s 1'000 open nothing.
	Characters bool
	// Prose may stand among the code, so an apostrophe inside a word opens no string, and a URL no comment.
	Prose bool
	// CaselessCalls mean the same in capitals, as PHP's do.
	CaselessCalls bool
	// Template files start as text, inside their first quote.
	Template bool
}

// Comment is one way to write a comment. With no closing, it ends with its line.
type Comment struct{ Opening, Closing string }

// Never closes a comment that is meant to run to the end of the file.
const Never = "\x00"

// Quote is one way to write a string.
type Quote struct {
	Opening, Closing string
	// Hole opens an interpolated expression, which ends at the matching bracket.
	Hole string
	// Sigils each make a hole of the name after them, as in $name.
	Sigils []string
	// Expands says that ${a:-"b"} and `commands` may hold the closing, as in the shell.
	Expands bool
	// Raw strings have no backslash escapes.
	Raw bool
	// Doubled strings hold their closing by writing it twice.
	Doubled bool
	// Named strings have a word and a bracket after the opening, and repeat them before the closing: R"sql(...)sql".
	Named bool
	// Names are code where they are one word, as Kotlin's `when` is.
	Names bool
	// Outside is the text around a template's code, which needs no closing.
	Outside bool
	Reach   Reach
}

// Reach says whether a string may hold a line break.
type Reach int

// The reaches. RarelyManyLines is taken for one line where the start of the file is not in view.
const (
	OneLine Reach = iota
	ManyLines
	RarelyManyLines
)

// openers marks each byte that can start something other than plain code.
func (s *Syntax) openers() (marks [256]bool) {
	for _, c := range s.Comments {
		marks[c.Opening[0]] = true
	}
	for _, q := range s.Quotes {
		marks[q.Opening[0]] = true
	}
	marks['\\'] = true
	marks['*'] = slices.Contains(s.Comments, Comment{"/*", "*/"})
	marks['/'] = marks['/'] || s.Regexes
	marks['<'] = marks['<'] || s.Heredoc != "" || s.Elements
	marks['\n'] = s.Heredoc != ""
	marks['%'] = marks['%'] || s.PercentLiterals
	marks['#'] = marks['#'] || s.Preprocessed
	return marks
}
