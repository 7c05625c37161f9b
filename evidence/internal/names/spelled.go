package names

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// IsRead says whether the lexer tells all of a file's code from the rest. In a template, any text may be code.
func (f *File) IsRead() bool {
	isPage := f.Language.Syntax.Tags && (strings.Contains(f.Path, ".blade.") || !strings.Contains(f.Text[:min(len(f.Text), reach)], "<?php"))
	return f.Language.IsSource() && !f.Language.Syntax.Template && !isPage
}

// mayBeCode is false for data, settings and prose, by a file's name.
func mayBeCode(name string) bool {
	row := language.For(name)
	return row.Role != language.Data && row.Syntax.Keys == nil && !language.IsDocument(name) && !strings.HasPrefix(path.Base(name), ".")
}

// MayBeCode is false for data, settings and prose, and for the likes of NEWS, which has no extension and is no script.
func (f *File) MayBeCode() bool {
	return mayBeCode(f.Path) && (f.Language.Name != "" || path.Ext(f.Path) != "" || strings.HasPrefix(f.Text, "#!"))
}

var commentLine = lazy.Regexp(`^\s*(?:(?:#+|--|\*|;+)\s|//|/\*|<!--|\{\{--)`)

// CodeOn is a line's code. In a file that is not read, that is all of any line that does not start as a comment.
func (f *File) CodeOn(line int) string {
	if f.IsRead() {
		return f.Code().Line(line)
	} else if commentLine().MatchString(f.Lines().Line(line)) {
		return ""
	}
	return f.Lines().Line(line)
}

// declaration has a name after a keyword, or at the start of a line that gives it a body or a type.
var declaration = lazy.Regexp(`(?i)(?:(?:\b(?:function|procedure|def(?:p|n-?|un|macrop?|guardp?|delegate|module)?)[ *]+|` +
	`^\s*(?:(?:public|private|local|export|create|or|replace) +)*(?:sub|proc|fn|func|macro|class|module|struct|type|data|enum|message|rpc|table|view|variable|output) +|` +
	`^(?:let(?: rec)?|cp?def(?: \w+)?|resource "\w+") +|^[-+] *\([\w *]+\) *|^\s*(?:function|macro)\()(?:if not exists +)?"?(?:\w+[.:]+)*([a-z_][\w-]*)|` +
	`^(?:\w+\.)*([a-z_][\w-]*)(?: *\(\)\s*\{| +:: | *(?:<-|=) *(?:function\b|\(.*\) *[-=]>)|\(.*\) *(?:->|= |when )|(?: \w+)+ = ))`)

// DeclaredOn is the name that a line seems to declare, or "".
func (f *File) DeclaredOn(line int) string {
	code := f.CodeOn(line)
	if line < f.Lines().Count() && strings.HasPrefix(f.Lines().Line(line+1), "{") {
		code += "{"
	}
	if match := declaration().FindStringSubmatch(code[:min(len(code), reach)]); match != nil {
		return match[1] + match[2]
	}
	return ""
}

// Spellers are the files that may spell one of some names, and that the index lacks: templates, source that is
// not read, and that of the families. File then knows them too.
func (x *Index) Spellers(ctx context.Context, change *evidence.Change, spellings []string, families map[string]bool) ([]*File, error) {
	entries, _, err := change.Searchable(ctx, func(name string) bool {
		row := language.For(name)
		isFixture := row.Name == "" && language.IsTest(name)
		return (!row.IsSource() || row.Syntax.Template || row.Syntax.Tags || families[row.Family] && !x.wanted(row.Family)) && mayBeCode(name) && !isFixture && x.find(name) == nil
	})
	if err != nil {
		return nil, err
	}
	paths, err := change.Spelling(ctx, nearest(entries, change.Files)[:min(len(entries), PacketFiles/3)], spellings)
	if err != nil {
		return nil, err
	}
	x.outside, err = Versions(ctx, change, report.Head, paths)
	return slices.SortedFunc(maps.Values(x.outside), func(a, b *File) int { return strings.Compare(a.Path, b.Path) }), err
}
