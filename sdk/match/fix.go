package match

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/lex"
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

// Fix is the edit that puts a template, with its variables filled in, in place of the match. Give its results to Signal.Suggest.
// The template's later lines are indented as the match's first one is, and a variable's as the line that it comes to stand on.
// The host adds the brackets that precedence calls for.
func (f Found) Fix(template string) ([]report.Edit, error) {
	source, start := f.Source(), f.Start()
	end := start + len(strings.TrimRight(source[start:f.attempt.end], "\r\n"))
	isWhole := strings.Trim(source[end:max(end, f.End())], "; \r\n") == ""
	if !isWhole && f.Kind() == "comparison_operator" { // In a < b < c, b serves twice.
		return nil, errors.New("the match is only the start of a chain of comparisons")
	}
	if code := f.dropped(template, end); code != "" {
		return nil, fmt.Errorf("it would drop %.60q, which the pattern does not have", code)
	}
	if template == "" && isWhole {
		end = withSeparator(f.Node, end)
	}
	before := lastLine(source[:start])
	after, _, hasEnding := strings.Cut(source[end:], "\n")
	if hasEnding {
		after += "\n"
	}
	if len(before)+end-start+len(after) > 16<<10 {
		return nil, errors.New("its lines are longer than 16 KiB")
	}
	edit := report.Edit{Text: before}
	if err := f.fill(&edit, laidOut(template, indentOf(before), strings.Contains(source, "\n\t"))); err != nil {
		return nil, err
	}
	if isWhole && !isName(edit.Text[len(before):]) {
		edit.Parts = append(edit.Parts, report.Part{Start: len(before), End: len(edit.Text), Kind: f.Kind(), Replaces: true})
	}
	if edit.Text += after; strings.TrimSpace(edit.Text) == "" {
		edit.Text, edit.Parts = "", []report.Part{{Replaces: true}}
	}
	edit.StartLine, _ = f.Position(start)
	edit.EndLine, _ = f.Position(min(end, len(source)-1))
	return []report.Edit{edit}, nil
}

// dropped is code of the match, before end, that the pattern passed over, and that neither a variable nor the template puts back.
func (f Found) dropped(template string, end int) string {
	for _, passed := range f.attempt.bound {
		if passed.name != "" || template == "" {
			continue
		}
		node := passed.nodes[0]
		holds := func(n tree.Node) bool { return n.Start() <= node.Start() && node.End() <= n.End() }
		isBound := slices.ContainsFunc(f.attempt.bound, func(b binding) bool { return b.name != "" && slices.ContainsFunc(b.nodes, holds) })
		if holds(f.Node) && node.Start() < end && !isBound && (node.Named() || !strings.Contains(template, node.Text())) {
			return node.Text()
		}
	}
	return ""
}

// withSeparator is where a node ends together with the semicolon or the comma that goes when it does.
func withSeparator(n tree.Node, end int) int {
	switch parent, next := n.Parent(), n.Next(); {
	case parent.Exists() && parent.Text() == n.Text()+";":
		return parent.End()
	case next.Exists() && next.Kind() == ",":
		return len(n.Source()) - len(strings.TrimLeft(n.Source()[next.End():], " "))
	}
	return end
}

// laidOut indents a template's later lines, in a file of tabs with a tab for each of its own steps.
func laidOut(template, indent string, hasTabs bool) string {
	lines, step := strings.Split(strings.TrimSuffix(template, "\n"), "\n"), 0
	for i, line := range lines[1:] {
		code := strings.TrimLeft(line, " ")
		if spaces := len(line) - len(code); spaces > 0 && hasTabs && !strings.Contains(indent, " ") {
			if step == 0 {
				step = spaces
			}
			line = strings.Repeat("\t", spaces/step) + line[spaces/step*step:]
		}
		if code != "" {
			lines[i+1] = indent + line
		}
	}
	return strings.Join(lines, "\n")
}

// fill adds a template to an edit's text. A variable that stands for one node is a part, unless it is glued to a word.
func (f Found) fill(edit *report.Edit, template string) error {
	done := 0
	for _, at := range variables().FindAllStringIndex(template, -1) {
		variable := template[at[0]:at[1]]
		if isSuperglobal(variable) {
			continue
		}
		name := strings.TrimLeft(variable, "$")
		nodes, isBound := f.attempt.lookup(name)
		if !isBound {
			return fmt.Errorf("this match does not bind %s", variable)
		}
		edit.Text += template[done:at[0]]
		code, movable := f.placed(nodes, lastLine(edit.Text), template[at[1]:])
		if !movable {
			return errors.New("it would indent a string of several lines anew")
		}
		if start := len(edit.Text); len(nodes) == 1 && code != "" && code == strings.TrimSpace(code) && !isName(code) && (at[0] == 0 || !lex.IsWordByte(edit.Text[start-1])) {
			edit.Parts = append(edit.Parts, report.Part{Start: start, End: start + len(code), Kind: nodes[0].Kind()})
		}
		edit.Text, done = edit.Text+code, at[1]
		// A list that is empty, or ends in a comma, needs none after it.
		if rest, hasComma := strings.CutPrefix(template[done:], ","); hasComma && code == "" {
			done = len(template) - len(strings.TrimLeft(rest, " "))
		} else if hasComma && strings.HasSuffix(code, ",") {
			done++
		} else if code == "" {
			edit.Text = strings.TrimSuffix(edit.Text, ", ")
		}
	}
	edit.Text += template[done:]
	return nil
}

// isName is true for the likes of a.b, which no operator can split.
func isName(code string) bool {
	for word := range strings.SplitSeq(code, ".") {
		if word == "" || lex.WordLength(word) < len(word) || '0' <= word[0] && word[0] <= '9' {
			return false
		}
	}
	return true
}

// placed is the code of some nodes as it stands between two texts. Its later lines are indented as the first comes to be,
// which in Python decides their block. A list that fills the same brackets as before keeps the line breaks within them.
func (f Found) placed(nodes []tree.Node, line, rest string) (code string, movable bool) {
	if len(nodes) == 0 {
		return "", true
	}
	source, start, end := f.Source(), nodes[0].Start(), nodes[len(nodes)-1].End()
	opening, closing := strings.TrimRight(source[:start], " \t\r\n"), strings.TrimLeft(source[end:], " \t\r\n")
	from := lastLine(source[:start])
	if beginsLine := from == indentOf(from); beginsLine && line != indentOf(line) {
		from = lastLine(opening)
		if strings.HasSuffix(opening, "(") && strings.HasSuffix(line, "(") && strings.HasPrefix(closing, ")") && strings.HasPrefix(rest, ")") {
			start, end = len(opening), len(source)-len(closing)
		}
	}
	code, movable = source[start:end], true
	old, indent := indentOf(from), indentOf(line)
	for _, node := range nodes {
		node.Walk(func(n tree.Node) bool {
			isText := !n.First().Exists() && !strings.Contains(n.Kind(), "comment") || strings.Contains(n.Kind(), "string") || strings.Contains(n.Kind(), "heredoc")
			movable = movable && (old == indent || !isText || !strings.Contains(strings.TrimSpace(n.Text()), "\n"))
			return movable
		})
	}
	lines := strings.Split(code, "\n")
	for i, line := range lines[1:] {
		if rest, found := strings.CutPrefix(line, old); found && (strings.TrimSpace(line) != "" || i == len(lines)-2) {
			lines[i+1] = indent + rest
		}
	}
	return strings.Join(lines, "\n"), movable
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
