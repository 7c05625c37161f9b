package names

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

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
		depth = max(depth, 0)
		for _, pair := range []string{"()", "[]", "{}"} {
			depth += strings.Count(line, pair[:1]) - strings.Count(line, pair[1:])
		}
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
	return strings.Contains(line, "= require(") || strings.HasPrefix(line, "__all__")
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

// IsThroughImport says whether a use's qualifier is a name that its file imports, and not a variable or a field.
func (u Use) IsThroughImport() bool {
	at := u.offset - len(u.Qualifier) - len(".")
	if !u.dotted || !u.imports().words[u.Qualifier] || at < 0 || !strings.HasPrefix(u.Code().Whole()[at:], u.Qualifier) {
		return false
	}
	qualifier, isUse := u.useAt(at, u.Qualifier)
	return isUse && qualifier.Qualifier == "" && qualifier.BoundAt() == 0
}
