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
// The host adds the brackets that precedence calls for, and withholds a fix whose tree is not the one meant.
func (f Found) Fix(template string) ([]report.Edit, error) {
	source, start, end := f.Source(), f.Start(), f.attempt.end
	if passed := f.attempt.passed; passed.Exists() {
		return nil, fmt.Errorf("the pattern does not account for %.60q", passed.Text())
	}
	if previous := f.Previous(); template == "" && previous.Exists() && previous.Kind() != f.Kind() && slices.Contains([]string{"attribute_item", "decorator"}, previous.Kind()) {
		return nil, fmt.Errorf("%.60q would pass to the next declaration", previous.Text())
	}
	if template == "" && isPositional(f.Node) {
		return nil, errors.New("it is a value in a call or a list, which counts by its place")
	}
	switch {
	case f.attempt.isHead:
	case template == "":
		end = withSeparator(f.Node)
	case end == 0:
		end = f.End()
	default: // A semicolon stays unless the pattern has it.
		end = max(end, start+len(strings.TrimRight(f.Text(), "; \t\r\n")))
	}
	end = start + len(strings.TrimRight(source[start:end], "\r\n"))
	before := lastLine(source[:start])
	after, _, hasEnding := strings.Cut(source[end:], "\n")
	if hasEnding {
		after += "\n"
	}
	if len(before)+end-start+len(after) > 16<<10 {
		return nil, errors.New("its lines are longer than 16 KiB")
	}
	edit := report.Edit{Path: f.Path(), Text: before}
	if err := f.fill(&edit, laidOut(template, indentOf(before), strings.Contains(source, "\n\t")), start-len(before)); err != nil {
		return nil, err
	}
	edit.Parts = append(edit.Parts, report.Part{Start: len(before), End: len(edit.Text), Replaces: true})
	if edit.Text += after; strings.TrimSpace(edit.Text) == "" {
		edit.Text, edit.Parts = "", []report.Part{{Replaces: true}}
	}
	edit.StartLine, _ = f.Position(start)
	edit.EndLine, _ = f.Position(min(end, len(source)-1))
	return []report.Edit{edit}, nil
}

// isPositional is true for an argument or a list's item that has no name.
func isPositional(n tree.Node) bool {
	if first := n.First(); first.Exists() && first.Next().Exists() && slices.Contains([]string{"=", ":", "=>"}, first.Next().Kind()) &&
		!strings.Contains(n.Kind(), "assignment") && n.Kind() != "arrow_function" {
		return false
	}
	const lists = " array list tuple array_expression tuple_expression array_creation_expression initializer_list array_initializer expression_list literal_value collection_literal "
	parent := n.Parent()
	return parent.Exists() && (strings.Contains(parent.Kind(), "argument") || strings.Contains(lists, " "+parent.Kind()+" ") || parent.Text() == n.Text() && isPositional(parent))
}

// withSeparator is where a node ends together with the semicolon or the comma that goes when it does.
func withSeparator(n tree.Node) int {
	switch parent, next := n.Parent(), n.Next(); {
	case parent.Exists() && parent.Text() == n.Text()+";":
		return parent.End()
	case next.Exists() && next.Kind() == ",":
		return len(n.Source()) - len(strings.TrimLeft(n.Source()[next.End():], " "))
	}
	return n.End()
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

// fill adds a template to an edit's text. A variable is a part, unless it is glued to a word, or is a plain name outside braces.
// The edit's first line starts at the offset origin.
func (f Found) fill(edit *report.Edit, template string, origin int) error {
	done := 0
	for _, at := range variables().FindAllStringIndex(template, -1) {
		variable := template[at[0]:at[1]]
		if isSuperglobal(variable) {
			continue
		}
		nodes, err := f.nodesAt(variable, template[:at[0]], template[at[1]:])
		if err != nil {
			return err
		}
		edit.Text += template[done:at[0]]
		if line := lastLine(edit.Text); len(nodes) > 1 && line == indentOf(line) && f.endsALine(nodes[0]) {
			header := strings.TrimRight(edit.Text, " \t\n")
			gap := len(strings.TrimRight(f.Source()[:nodes[0].Start()], " \t"))
			edit.Text = header + strings.TrimRight(f.Source()[gap:nodes[0].End()], "\r") + edit.Text[len(header):]
			nodes = nodes[1:]
		}
		code := f.placed(nodes, lastLine(edit.Text), template[at[1]:])
		isField := strings.HasSuffix(edit.Text, "{") && strings.HasPrefix(template[at[1]:], "}")
		if start := len(edit.Text); code != "" && (isField || !isName(code)) && (at[0] == 0 || !lex.IsWordByte(edit.Text[start-1]) || code[0] == '$') {
			part := report.Part{Start: start, End: start + len(code)}
			if from, to := nodes[0].Start(), nodes[len(nodes)-1].End(); f.Start() <= from && to <= f.End() {
				part.From, part.To = from-origin, to-origin
			} else if strings.Contains(code, "\n") {
				return fmt.Errorf("%s stands for several lines outside the match", variable)
			}
			edit.Parts = append(edit.Parts, part)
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

// nodesAt is what a variable stands for between two texts of a template.
func (f Found) nodesAt(variable, before, after string) ([]tree.Node, error) {
	nodes, isBound := f.attempt.lookup(strings.TrimLeft(variable, "$"))
	if !isBound {
		return nil, fmt.Errorf("this match does not bind %s", variable)
	} else if !slices.ContainsFunc(nodes, func(n tree.Node) bool { return !n.IsComment() }) && !isAmongItems(before, after) {
		return nil, fmt.Errorf("%s holds no code here, and the fix has it outside a list", variable)
	}
	return nodes, nil
}

// isAmongItems says whether the place between two texts is in a list or a block, which may be empty.
func isAmongItems(before, after string) bool {
	before, after = strings.TrimRight(before, " \t"), strings.TrimLeft(after, " \t")
	return strings.TrimRight(before, "{;\n") != before || strings.TrimRight(before, "([<|,") != before && strings.TrimLeft(after+"\n", ")]}>|,\n") != after+"\n" ||
		strings.HasPrefix(after, "\n") || strings.HasPrefix(after, "}")
}

// endsALine is true for a comment that follows code, such as a block's header, and so belongs to that line.
func (f Found) endsALine(n tree.Node) bool {
	before := lastLine(f.Source()[:n.Start()])
	return n.IsComment() && before != indentOf(before) && strings.Contains(f.Source()[n.End()-1:n.Next().Start()], "\n")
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
func (f Found) placed(nodes []tree.Node, line, rest string) string {
	if len(nodes) == 0 {
		return ""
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
	old, indent := indentOf(from), indentOf(line)
	lines := strings.Split(source[start:end], "\n")
	for i, line := range lines[1:] {
		if rest, found := strings.CutPrefix(line, old); found && (strings.TrimSpace(line) != "" || i == len(lines)-2) {
			lines[i+1] = indent + rest
		}
	}
	return strings.Join(lines, "\n")
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
