package match

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/sdk/tree"
)

// NamesIn lists the variables in a template for Fix.
func NamesIn(template string) (names []string) {
	for _, name := range variables().FindAllString(template, -1) {
		if !isSuperglobal(name) {
			names = append(names, strings.TrimLeft(name, "$"))
		}
	}
	return names
}

// Fix is the edit that puts a template, with its variables filled in, in place of the match.
// The template's later lines are indented as the match's first one is, and a variable's as the line that it comes to stand on.
// There is none for lines of over 16 KiB, where the match left one of the variables unbound, where a string's lines would have to move,
// or where a branch, loop or function would lose its whole body.
func (f Found) Fix(template string) []report.Edit {
	source, start, end := f.Source(), f.Start(), f.attempt.end
	before := lastLine(source[:start])
	after, _, _ := strings.Cut(source[end:], "\n")
	if len(before)+end-start+len(after) > 16<<10 || slices.ContainsFunc(NamesIn(template), f.lacks) || strings.TrimSpace(template) == "" && isWholeBody(f.Node) {
		return nil
	}
	template = strings.ReplaceAll(template, "\n", "\n"+indentOf(before))
	var filled strings.Builder
	filled.WriteString(before)
	done := 0
	for _, at := range variables().FindAllStringIndex(template, -1) {
		if variable := template[at[0]:at[1]]; !isSuperglobal(variable) {
			filled.WriteString(template[done:at[0]])
			code, movable := f.indented(strings.TrimLeft(variable, "$"), indentOf(lastLine(filled.String())))
			if !movable {
				return nil
			}
			filled.WriteString(code)
			done = at[1]
		}
	}
	text := filled.String() + template[done:] + after
	edit := report.Edit{Text: text + "\n"}
	if strings.TrimSpace(text) == "" {
		edit.Text = ""
	}
	edit.StartLine, _ = f.Position(start)
	edit.EndLine, _ = f.Position(min(end, len(source)-1))
	return []report.Edit{edit}
}

// isWholeBody says whether a node is all of a body that has no braces. Without it, the next statement would take its place.
func isWholeBody(n tree.Node) bool {
	if n.Parent().Exists() && n.Parent().Kind() == "expression_statement" {
		n = n.Parent()
	}
	parent := n.Parent()
	if !parent.Exists() {
		return false
	}
	if parent.Kind() == "block" && !strings.HasPrefix(parent.Text(), "{") {
		for other := range parent.Children() {
			if other != n && other.Named() && other.Kind() != "comment" {
				return false
			}
		}
		return true
	}
	return slices.Contains([]string{"body", "consequence", "alternative"}, n.Field()) || parent.Kind() == "else_clause"
}

func (f Found) lacks(name string) bool {
	_, isBound := f.attempt.lookup(name)
	return !isBound
}

// indented is a variable's code for a line with this indent. In Python, that decides which block its later lines belong to.
func (f Found) indented(name, indent string) (code string, movable bool) {
	nodes, _ := f.attempt.lookup(name)
	if code, movable = f.Var(name), true; !strings.Contains(code, "\n") {
		return code, true
	}
	old := indentOf(lastLine(f.Source()[:nodes[0].Start()]))
	for _, node := range nodes {
		node.Walk(func(n tree.Node) bool {
			isText := !n.First().Exists() || strings.Contains(n.Kind(), "string")
			movable = movable && (old == indent || !isText || !strings.Contains(strings.TrimSpace(n.Text()), "\n"))
			return movable
		})
	}
	lines := strings.Split(code, "\n")
	for i, line := range lines[1:] {
		if rest, found := strings.CutPrefix(line, old); found && strings.TrimSpace(line) != "" {
			lines[i+1] = indent + rest
		}
	}
	return strings.Join(lines, "\n"), movable
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
