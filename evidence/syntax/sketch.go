package syntax

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

// maxHeadBytes bounds what is read of a statement, and so the work for each brace.
const maxHeadBytes = 2000

// sketcher finds declarations with no grammar, from the words before each brace and semicolon.
type sketcher struct {
	row        *language.Language
	isC        bool
	text, code Lines
	outline    Outline
	open       *brace
	// from is where the statement in hand began.
	from int
	// branches holds what was open at each #if, to which its #else returns.
	branches []*brace
	// closed is the type that has just ended, which a typedef goes on to name.
	closed Symbol
	// nested counts the braces that are open in a constructor's list of initializers.
	nested int
	// bare is the last line of the latest declaration that has no braces.
	bare int
	// bareType is the latest outermost type among those.
	bareType Symbol
}

// brace is an open block. Its symbol has no kind where it declares nothing.
type brace struct {
	Symbol
	outer                               *brace
	owner                               string
	inCode, inType, isEnum, namesItself bool
}

// sketch calls a text Broken where its braces do not match. A component's scripts are parsed, where they can be.
func sketch(row *language.Language, text string) Outline {
	if row.Embedded.Partial {
		text = scriptsIn(text, row.Embedded.Code)
		for _, name := range row.Embedded.Languages {
			if outline := parseTree(name, "", text, Options{}); outline.Unparsed == "" {
				return outline
			}
		}
		row = language.Named(row.Embedded.Languages[0])
	}
	code := row.Syntax.File(strings.Replace(text, "\ufeff", "   ", 1)).Code
	if row.Syntax.Tags {
		code = withoutTags(text, code)
	}
	s := sketcher{row: row, isC: row.Family == "c", text: NewLines(text), code: NewLines(code), open: &brace{}}
	if !slices.Contains(row.Syntax.Comments, lex.Comment{Opening: "//"}) {
		return s.byKeywords()
	}
	for number := 1; number <= s.code.Count(); number++ {
		if line := strings.TrimSpace(s.code.Line(number)); strings.HasPrefix(line, "#") && (s.isC || row.Family == "csharp") {
			number = s.directive(number, line[1:])
			continue
		}
		for at := s.code.Offset(number); at < s.code.Offset(number+1); at++ {
			s.read(at)
		}
		if (row.Name == "kotlin" || row.Name == "scala" || row.Name == "swift") && !s.open.inCode {
			s.braceless(number)
		}
	}
	if s.open.outer != nil || s.nested > 0 {
		s.outline.Unparsed = Broken
	}
	return s.outline
}

var openingTag = lazy.Regexp(`<\?(?i:php\b|xml[^>\n]*\?>)`)

// withoutTags blanks the words of PHP's opening tags, which would pass for a declaration's type.
func withoutTags(text, code string) string {
	blanked := []byte(code)
	for _, at := range openingTag().FindAllStringIndex(text, -1) {
		copy(blanked[at[0]:], strings.Repeat(" ", at[1]-at[0]))
	}
	return string(blanked)
}

var bracelessHead = lazy.Regexp("^[\\w@ \t[\\]]*?\\b(fun|def|class|trait|object|interface|typealias|val|var|let) +(?:<[^(]*?> *)?(?:[\\w<>?, ]+\\.)*(\\w+|`[^`]+`)")

// braceless reads a declaration of Kotlin's, Scala's or Swift's that opens no block. It reaches as far as its lines are indented.
func (s *sketcher) braceless(number int) {
	match, end := bracelessHead().FindStringSubmatch(s.code.Line(number)), number
	if match == nil || match[2] == "interface" {
		return
	}
	for depth := Indent(s.code.Line(number)); end < min(s.code.Count(), number+longType) && (Indent(s.code.Line(end+1)) > depth || strings.HasPrefix(strings.TrimSpace(s.code.Line(end+1)), ")")); {
		end++
	}
	if !strings.Contains(s.code.Text(Span{number, end}), "{") {
		s.bare = end
		kind := cmp.Or(map[string]Kind{"fun": Function, "def": Function, "val": Value, "var": Value, "let": Value}[match[1]], Type)
		owner := s.open.owner
		if s.bareType.End >= number {
			owner = s.bareType.Name
		}
		symbol := Symbol{Name: shorten(match[2]), Owner: owner, Kind: kind, Span: Span{s.withComment(number), end}, Line: number}
		if s.outline.Symbols = append(s.outline.Symbols, symbol); kind == Type && end >= s.bareType.End {
			s.bareType = symbol
		}
	}
}

// scriptsIn blanks a component's markup, where a call before a brace would pass for a declaration. Lines keep their numbers.
func scriptsIn(text, piece string) string {
	code := []byte(strings.ReplaceAll(codeIn(text, piece), "\n", " "))
	for i := range code {
		if text[i] == '\n' {
			code[i] = '\n'
		}
	}
	return string(code)
}

// byKeywords is for languages with no braces. A declaration is taken to reach to the next.
func (s *sketcher) byKeywords() Outline {
	for number, end := s.code.Count(), s.code.Count(); number > 0; number-- {
		keyword, rest, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(s.code.Line(number)), "async "), " ")
		rest = strings.TrimPrefix(rest, "self.")
		kind := map[string]Kind{"def": Function, "defp": Function, "class": Type, "module": Type, "defmodule": Type}[keyword]
		if name := rest[:lex.WordLength(rest)]; kind != "" && name != "" {
			s.outline.Symbols = append(s.outline.Symbols, Symbol{Name: shorten(name), Kind: kind, Span: Span{number, end}, Line: number})
			end = number - 1
		}
	}
	return s.outline
}

// directive reads a preprocessor's line, and returns the number of the last that continues it.
func (s *sketcher) directive(number int, line string) int {
	end := number
	for end < s.code.Count() && strings.HasSuffix(strings.TrimSpace(s.text.Line(end)), `\`) {
		end++
	}
	line = strings.TrimSpace(line)
	keyword, rest := line[:lex.WordLength(line)], strings.TrimSpace(line[lex.WordLength(line):])
	switch last := len(s.branches) - 1; {
	case strings.HasPrefix(keyword, "if"):
		s.branches = append(s.branches, s.open)
	case strings.HasPrefix(keyword, "el") && last >= 0:
		s.open = s.branches[last]
	case keyword == "endif" && last >= 0:
		s.branches = s.branches[:last]
	case keyword == "define" && lex.WordLength(rest) > 0 && !s.open.inCode:
		macro := Symbol{Name: shorten(rest[:lex.WordLength(rest)]), Kind: Value, Span: Span{s.withComment(number), end}, Line: number}
		if strings.HasPrefix(rest[lex.WordLength(rest):], "(") {
			macro.Kind = Function
		}
		s.outline.Symbols = append(s.outline.Symbols, macro)
	}
	if s.from = min(s.from, s.code.Offset(number)); !strings.Contains(s.head(s.code.Offset(number)), "(") {
		s.from = s.code.Offset(end + 1)
	}
	return end
}

func (s *sketcher) head(end int) string {
	if s.from = max(s.from, end-maxHeadBytes); s.isC && !s.open.inCode {
		return plainC(s.code.text[s.from:end])
	}
	return s.code.text[s.from:end]
}

// initializerHead ends where a member's braces open, as in "Box() : size_{0} {}".
var initializerHead = lazy.Regexp(`(?s)\)\s*(?:noexcept\s*)?:(?:[^:].*,)?\s*\w[\w:<>]*\s*$`)

func (s *sketcher) read(at int) {
	switch c := s.code.text[at]; {
	case s.nested > 0, c == '{' && s.isC && !s.open.inCode && initializerHead().MatchString(s.head(at)):
		s.nested += strings.Count(string(c), "{") - strings.Count(string(c), "}")
		return
	case c == '{':
		s.open = s.opening(at)
	case c == '}' && s.open.outer == nil:
		s.outline.Unparsed = Broken
	case c == '}':
		if s.open.isEnum {
			s.statement(at)
		}
		s.closing(at)
	case c == ';', c == ',' && s.open.isEnum && !isInBrackets(s.head(at)):
		s.statement(at)
	default:
		return
	}
	s.from = at + 1
}

func isInBrackets(head string) bool {
	return strings.Count(head, "(")+strings.Count(head, "[") > strings.Count(head, ")")+strings.Count(head, "]")
}

func (s *sketcher) opening(at int) *brace {
	head := s.head(at)
	b := &brace{outer: s.open, owner: s.open.owner, inCode: true}
	if s.open.inCode && (s.isC || !strings.Contains(head, "fun") && !strings.Contains(head, "=>")) {
		return b
	}
	found := declaredBy(head, s.row, s.open)
	b.isEnum, b.namesItself = found.keyword == "enum", strings.Contains(head, "typedef")
	if found.name != "" {
		b.Symbol = s.symbol(found)
	}
	if found.kind == Block {
		b.Name, b.Owner = found.callName(head, s.text.text[s.from:at]), ""
	}
	if b.inCode = found.kind != Type && found.kind != Group; found.kind == Type {
		b.inType, b.owner, b.Start = true, b.Name, s.startOf(found)
	} else if b.inCode {
		b.owner = ""
	}
	return b
}

func (s *sketcher) closing(at int) {
	b := s.open
	s.open, s.closed = b.outer, Symbol{}
	symbol := b.Symbol
	if symbol.End = s.code.At(at); symbol.Kind != "" {
		s.outline.Symbols = append(s.outline.Symbols, symbol)
	}
	if b.namesItself {
		s.closed = symbol
	}
}

// statement reads a declaration that has no block: a field, a variable, a signature or a typedef.
func (s *sketcher) statement(at int) {
	if s.open.inCode {
		return
	}
	head, closed := s.head(at), s.closed
	s.closed = Symbol{}
	found := declaredWithoutBlock(head, s.isC)
	if found.name == "" || found.name == closed.Name || found.keyword == "" && !s.open.isEnum && closed.End == 0 ||
		found.kind == Signature && !s.open.inType && !endsInType(head[:found.at], found.name) {
		return
	}
	symbol := s.symbol(found)
	switch symbol.End = s.code.At(s.from + max(len(strings.TrimRight(head, " \t\r\n"))-1, 0)); {
	case closed.End > 0:
		symbol.Kind, symbol.Start = Type, closed.Start
		s.outline.Details = append(s.outline.Details, symbol)
	case symbol.Kind == Signature:
		s.outline.Details = append(s.outline.Details, symbol)
	case symbol.Kind == Value && s.open.inType:
		symbol.Kind = Field
		s.outline.Details = append(s.outline.Details, symbol)
	default:
		s.outline.Symbols = append(s.outline.Symbols, symbol)
	}
	for _, earlier := range earlierNames(head, found) {
		if symbol.setName(earlier.name); s.isC && symbol.Kind != Signature {
			symbol.Line = s.code.At(s.from + earlier.at)
			s.outline.Details = append(s.outline.Details, symbol)
		}
	}
}

func (s *sketcher) symbol(found declared) Symbol {
	symbol := Symbol{Kind: found.kind, Owner: s.open.owner, Line: s.code.At(s.from + found.at)}
	symbol.setName(s.code.text[s.from+found.at:][:len(found.name)])
	symbol.Start = s.startOf(found)
	return symbol
}

func (s *sketcher) startOf(found declared) int {
	start := s.code.At(s.from + found.start)
	if s.bare < s.code.At(s.from+found.at) {
		start = max(start, s.bare+1)
	}
	return s.withComment(start)
}

// withComment goes up over the lines that hold only a comment.
func (s *sketcher) withComment(number int) int {
	for number > 1 && Indent(s.code.Line(number-1)) < 0 && Indent(s.text.Line(number-1)) >= 0 {
		number--
	}
	return number
}
