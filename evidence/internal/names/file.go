package names

import (
	"path"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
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
	// Code is Lines without comments, docstrings and the text of strings, but for the names that stand there.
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
	f := &File{Path: name, Folder: path.Dir(name), Text: text, Module: Stem(name), Language: language.ForText(name, text), Test: language.IsTest(name)}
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

func (f *File) isHeader() bool { return strings.HasPrefix(path.Ext(f.Path), ".h") }

// Of a component's style, only Vue's v-bind(name) refers to the script.
var styleBlock, styleWord = lazy.Regexp(`(?s)<style[\s>].*?</style`), lazy.Regexp(`v-bind\([^)]*\)|\w+`)

func withoutStyleWords(style string) string {
	return styleWord().ReplaceAllStringFunc(style, func(word string) string {
		if strings.HasSuffix(word, ")") {
			return word
		}
		return strings.Repeat(" ", len(word))
	})
}

func (f *File) lex() string {
	source := f.Language.Syntax.File(f.Text)
	if f.Language.Syntax.Page {
		return styleBlock().ReplaceAllStringFunc(source.Code, withoutStyleWords)
	}
	namesIn := quotedNames[f.Language.Family]
	if namesIn == nil {
		return source.Code
	}
	code := []byte(source.Code)
	showQuotedNames(code, source, namesIn)
	if f.Language.Family == "python" {
		blankDocstrings(code, source)
	}
	return string(code)
}

func blankDocstrings(code []byte, source lex.Source) {
	for _, literal := range source.Literals {
		before := strings.TrimRight(source.Code[:literal.Start], " \t\r\nr")
		if literal.Body.Start-literal.Start == len(`"""`) && (before == "" || strings.HasSuffix(before, ":")) && len(literal.Holes) == 0 {
			for i := literal.Start; i < literal.End; i++ {
				code[i] = min(code[i], ' ')
			}
		}
	}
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

// Mentions says whether the file holds a word anywhere.
func (f *File) Mentions(word string) bool {
	if f.words.has(hashOf(word)) {
		for range offsetsOf(f.Text, word) {
			return true
		}
	}
	return false
}
