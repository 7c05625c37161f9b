package names

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

// File is one version of a file, with its secrets masked. It is lexed and parsed once, when that is first needed.
type File struct {
	Path, Folder, Text string
	// Module is the word by which other files import this one.
	Module          string
	Language        *language.Language
	Test, Generated bool

	Lines func() syntax.Lines
	// Code is Lines without comments, docstrings and the text of strings.
	Code    func() syntax.Lines
	Outline func() syntax.Outline

	// version hashes the path and blob id of a file that is from Open or Versions.
	version    uint64
	words      filter
	moduleHash uint64
	declared   func() map[string][]syntax.Symbol
	imports    func() imports
}

// NewFile makes a file that is in no index, such as the base's version of one.
func NewFile(name, text string) *File {
	f := &File{Path: name, Folder: path.Dir(name), Text: text, Module: Stem(name), Language: language.For(name), Test: language.IsTest(name)}
	if f.Module == "index" || f.Module == "__init__" || f.Module == "mod" {
		f.Module = path.Base(f.Folder)
	}
	if f.Language.Family == "go" {
		_, rest, found := strings.Cut("\n"+text[:min(len(text), 4096)], "\npackage ")
		if f.Module = rest[:lex.WordLength(rest)]; !found {
			f.Module = path.Base(f.Folder)
		}
	}
	f.moduleHash = hashOf(f.Module)
	f.Lines = sync.OnceValue(func() syntax.Lines { return syntax.NewLines(text) })
	f.Code = sync.OnceValue(func() syntax.Lines { return syntax.NewLines(f.lex()) })
	f.Outline = sync.OnceValue(func() syntax.Outline { return syntax.ParseOnce(name, text, syntax.Options{Tests: f.Test}) })
	f.declared = sync.OnceValue(f.findDeclared)
	f.imports = sync.OnceValue(f.findImports)
	return f
}

// Stem is a file's name up to its first dot.
func Stem(name string) string {
	before, _, _ := strings.Cut(path.Base(name), ".")
	return before
}

// Key is a symbol's name as a word, without the marks of #private, empty? or ~Destructor.
func Key(name string) string {
	for _, word := range lex.Words(name) {
		return word
	}
	return ""
}

func (f *File) lex() string {
	source := f.Language.Syntax.File(f.Text)
	if f.Language.Family != "python" {
		return source.Code
	}
	code := []byte(source.Code)
	for _, literal := range source.Literals {
		before := strings.TrimRight(source.Code[:literal.Start], " \t\r\nr")
		if literal.Body.Start-literal.Start == len(`"""`) && (before == "" || strings.HasSuffix(before, ":")) && len(literal.Holes) == 0 {
			for i := literal.Start; i < literal.End; i++ {
				code[i] = min(code[i], ' ')
			}
		}
	}
	return string(code)
}

func (f *File) findDeclared() map[string][]syntax.Symbol {
	outline := f.Outline()
	byName := make(map[string][]syntax.Symbol, len(outline.Symbols)+len(outline.Details))
	for _, symbols := range [][]syntax.Symbol{outline.Symbols, outline.Details} {
		for i, symbol := range symbols {
			switch key := Key(symbol.Name); {
			case symbol.Kind == syntax.Block, symbol.Kind == syntax.Group, symbol.Name == syntax.Unnamed:
			case byName[key] == nil:
				byName[key] = symbols[i : i+1 : i+1]
			default:
				byName[key] = append(byName[key], symbol)
			}
		}
	}
	return byName
}

// Definitions are those of one name in the file.
func (f *File) Definitions(name string) (found []Definition) {
	for _, symbol := range f.declared()[name] {
		found = append(found, Definition{f, symbol})
	}
	return found
}

// imports are a file's import statements, and the words in them and in their paths.
type imports struct {
	lines syntax.Spans
	words map[string]bool
}

func (f *File) findImports() imports {
	found, code := imports{words: map[string]bool{}}, f.Code()
	for number, depth := 1, 0; number <= code.Count(); number++ {
		line := strings.TrimSpace(code.Line(number))
		if depth <= 0 && !opensImport(line) {
			continue
		}
		depth = max(depth, 0) + strings.Count(line, "(") + strings.Count(line, "{") - strings.Count(line, ")") - strings.Count(line, "}")
		found.lines = found.lines.Add(syntax.Span{Start: number, End: number})
		for _, word := range lex.Words(f.Lines().Line(number)) {
			found.words[word] = true
		}
	}
	return found
}

func opensImport(line string) bool {
	first, rest, _ := strings.Cut(strings.TrimPrefix(line, "pub "), " ")
	switch first {
	case "import", "use", "require", "require_relative", "require_once", "autoload", "#include", "#import":
		return !strings.HasPrefix(rest, "=")
	case "using":
		return !strings.ContainsAny(rest, "=(")
	case "from":
		return strings.Contains(rest, " import")
	case "export":
		return strings.HasPrefix(rest, "*") || strings.HasPrefix(rest, "{") || strings.HasPrefix(rest, "type {")
	}
	return strings.Contains(line, "= require(")
}

// IsImport says whether a line belongs to an import statement.
func (f *File) IsImport(line int) bool {
	return f.imports().lines.Has(syntax.Span{Start: line, End: line})
}

// Importing returns the lines of the file's imports that hold a word, as a name or in a path.
func (f *File) Importing(word string) (lines []int) {
	for _, span := range f.imports().lines {
		for at := range offsetsOf(f.Lines().Text(span), word) {
			lines = append(lines, f.Lines().At(f.Lines().Offset(span.Start)+at))
		}
	}
	return slices.Compact(lines)
}

// Mentions says whether the file holds a word anywhere.
func (f *File) Mentions(word string) bool {
	if f.words == "" || f.words.has(hashOf(word)) {
		for range offsetsOf(f.Text, word) {
			return true
		}
	}
	return false
}

// offsetsOf yields each place where word stands whole.
func offsetsOf(text, word string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; word != ""; {
			i := strings.Index(text[from:], word)
			if i < 0 {
				return
			}
			at := from + i
			from = at + len(word)
			startsWord := at == 0 || !lex.IsNameByte(text[at-1]) || text[:at] == "\ufeff"
			if startsWord && (from == len(text) || !lex.IsNameByte(text[from])) && !yield(at) {
				return
			}
		}
	}
}

// Nearness is higher the more surely f sees other: itself, what it names, its own folder, and then by the folders that they share.
func (f *File) Nearness(other *File) int {
	if f.Path == other.Path {
		return 1000
	}
	shared := 0
	for shared < min(len(f.Path), len(other.Path)) && f.Path[shared] == other.Path[shared] {
		shared++
	}
	nearness := min(strings.Count(f.Path[:shared], "/"), 20)
	if f.Folder == other.Folder {
		nearness += 100
	}
	if (f.words == "" || f.words.has(other.moduleHash)) && f.Language.Family == other.Language.Family {
		nearness += 200
	}
	if f.Language.Family == "c" && strings.HasPrefix(path.Ext(other.Path), ".h") && f.imports().words[other.Module] {
		nearness += 50
	}
	if other.Generated || other.Test && !f.Test {
		nearness -= 400
	}
	return nearness
}

// maxCommentLines keeps a licence or an essay from coming with the declaration under it.
const maxCommentLines = 8

// Trimmed is a symbol's span without the top of a long comment.
func Trimmed(symbol syntax.Symbol) syntax.Span {
	return syntax.Span{Start: max(symbol.Start, symbol.Line-maxCommentLines), End: symbol.End}
}

// Echoes adds to shown up to room more lines of span: those around the given words, the rarest there first.
func (f *File) Echoes(shown syntax.Spans, span syntax.Span, words []string, margin, room int) syntax.Spans {
	common := max(room/8, 5)
	var echoes [][]int
	text, offset := f.Code().Text(span), f.Code().Offset(span.Start)
	for _, word := range words {
		var lines []int
		for at := range offsetsOf(text, word) {
			lines = append(lines, f.Code().At(offset+at))
		}
		if lines = slices.Compact(lines); len(lines) <= common {
			echoes = append(echoes, lines)
		}
	}
	slices.SortStableFunc(echoes, func(a, b []int) int { return cmp.Compare(len(a), len(b)) })
	for _, line := range slices.Concat(echoes...) {
		window := syntax.Span{Start: max(line-margin, span.Start), End: min(line+margin, span.End)}
		if shown.Has(syntax.Span{Start: line, End: line}) {
			continue
		}
		if room -= window.Len(); room < 0 {
			break
		}
		shown = shown.Add(window)
	}
	return shown
}
