package fix

import (
	"errors"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/sdk/tree"
)

// What counts against a way to write an edit. Each outweighs all that come before it.
const (
	bracketCost = 1 << (5 * iota)
	// doubtCost is for a part that may be read as it is meant, but that brackets would settle.
	doubtCost
	// misreadCost is for a part that the code around it tears apart, or that swallows that code.
	misreadCost
	flawCost

	mostParts = 31
)

// bracketed is an edit's text with the fewest round brackets by which each of its parts is read as one piece.
// It asks the parser, and so needs no table of any language's operators.
func (f *file) bracketed(edit report.Edit) (string, error) {
	done := 0
	for i, p := range edit.Parts {
		if p.Replaces && i == len(edit.Parts)-1 && p.Start <= edit.Parts[0].Start && done <= p.End {
			done = 0
		}
		if i >= mostParts || p.Start < done || p.End < p.Start || p.End > len(edit.Text) || p.Replaces && i < len(edit.Parts)-1 {
			return "", errors.New("its parts are too many, out of order, or outside its text")
		}
		done = p.End
	}
	t := trial{file: f, edit: edit}
	if t.before, t.after, t.was = f.around(f.span(edit)); !t.was.root.Exists() {
		return edit.Text, nil
	}
	var wrapped uint32
	text, cost := t.try(wrapped)
	for improved := cost >= doubtCost; improved; {
		improved = false
		for i, p := range edit.Parts {
			if p.Start == p.End {
				continue
			}
			if other, less := t.try(wrapped ^ 1<<i); less < cost {
				text, cost, wrapped, improved = other, less, wrapped^1<<i, true
			}
		}
	}
	if misreadCost <= cost && cost < flawCost {
		return "", errors.New("it would change how the code around it is read")
	}
	return text, nil
}

type trial struct {
	*file
	edit          report.Edit
	before, after string
	was           parsed
}

// try puts brackets around the parts whose bits are set.
func (t trial) try(wrapped uint32) (text string, cost int) {
	text, parts := t.edit.Text, slices.Clone(t.edit.Parts)
	for i := range parts {
		if p := parts[i]; wrapped>>i&1 == 1 {
			text, cost = text[:p.Start]+"("+text[p.Start:p.End]+")"+text[p.End:], cost+bracketCost
			for k, other := range parts {
				switch {
				case other.Start >= p.End && k != i:
					parts[k].Start, parts[k].End = other.Start+2, other.End+2
				case k == i || other.Replaces:
					parts[k].End += 2
				case p.Replaces:
					parts[k].Start, parts[k].End = other.Start+1, other.End+1
				}
			}
		}
	}
	now := t.parse(t.before + text + t.after)
	if !now.root.Exists() || now.flaws > t.was.flaws {
		return text, cost + flawCost*max(now.flaws, 1)
	}
	for _, p := range parts {
		p.Start, p.End = len(t.before)+p.Start, len(t.before)+p.End
		if rest := len(now.root.Source()) - p.End; p.Replaces && (swallows(t.was.root, now.root, rest) || joins(t.was.root, now.root, p.Start)) {
			cost += misreadCost
		}
		cost += costOf(now.root, p)
	}
	return text, cost
}

// costOf says how well a part stands in a tree: as a node, as several children of one, or across nodes.
func costOf(root tree.Node, p report.Part) int {
	own := tokens(root, p.Start, p.End)
	if len(own) == 0 || own[0] == root {
		return 0
	}
	start, end, holder := own[0].Start(), own[len(own)-1].End(), own[0]
	for holder.End() < end {
		holder = holder.Parent()
	}
	isAcross := func(n tree.Node) bool {
		return n.End() > start && n.Start() < end && len(tokens(n, n.Start(), start))+len(tokens(n, end, n.End())) > 0
	}
	isOperator := func(n tree.Node) bool {
		return start <= n.Start() && n.End() <= end && !n.Named() && n.Kind() != "," && n.Kind() != ";"
	}
	children := slices.Collect(holder.Children())
	opens, isArrowBody := own[0].Parent().Kind(), strings.HasSuffix(strings.TrimSpace(root.Source()[:start]), "=>")
	switch {
	case breaksField(root.Source(), p, holder):
		return misreadCost
	case isText(holder):
		return 0
	case start < p.Start || end > p.End || slices.ContainsFunc(children, isAcross),
		own[0].Kind() == "(" && strings.HasPrefix(opens, "argument") && holder.Kind() != p.Kind: // What stands before it is called.
		return misreadCost
	case isAcross(holder) && (!p.Replaces || slices.ContainsFunc(children, isOperator)):
		return doubtCost
	case isArrowBody && (opens == "object" || opens == "statement_block" && p.Kind != opens): // An object would be run as a block.
		return doubtCost
	}
	return 0
}

// breaksField says whether a part spoils the f-string's field that it opens: a second brace escapes the first, and a colon starts the format.
func breaksField(source string, p report.Part, holder tree.Node) bool {
	if !strings.HasSuffix(source[:p.Start], "{") || source[p.Start] == '(' {
		return false
	}
	return source[p.Start] == '{' && isText(holder) || !p.Replaces && (p.Kind == "lambda" || p.Kind == "named_expression")
}

// isText is true for a string and its contents, into which a part is only pasted.
func isText(n tree.Node) bool {
	return slices.ContainsFunc([]string{"string", "heredoc", "text", "regex"}, func(word string) bool { return strings.Contains(n.Kind(), word) })
}

// tokens lists those that meet a range, but for comments and semicolons, which may stand on either side of its ends.
func tokens(within tree.Node, start, end int) (found []tree.Node) {
	within.Walk(func(n tree.Node) bool {
		meets := max(n.Start(), start) < min(n.End(), end) && !strings.Contains(n.Kind(), "comment") && n.Kind() != ";"
		if meets && !n.First().Exists() {
			found = append(found, n)
		}
		return meets
	})
	return found
}

// swallows says whether the code in the last bytes of a text has slipped into a comment, or into
// what comes before it, as a statement does when the body of a branch with no braces is deleted.
func swallows(was, now tree.Node, bytes int) bool {
	first := func(root tree.Node) (fromEnd, depth int) {
		size := len(root.Source())
		if rest := tokens(root, size-bytes, size); len(rest) > 0 {
			return size - rest[0].End(), depthOf(rest[0])
		}
		return 0, 0
	}
	wasAt, wasDepth := first(was)
	at, depth := first(now)
	return at != wasAt || depth > wasDepth || depth == 0 && wasDepth > 0
}

// joins says whether the code from an offset on now continues the statement before it, as one
// does that starts with a bracket or a backtick after a line with no semicolon.
func joins(was, now tree.Node, offset int) bool {
	last := func(root tree.Node) int {
		if before := tokens(root, 0, min(offset, len(root.Source()))); len(before) > 0 {
			return depthOf(before[len(before)-1])
		}
		return 0
	}
	return last(now) > last(was)
}

func depthOf(n tree.Node) (depth int) {
	for ; n.Exists(); n = n.Parent() {
		depth++
	}
	return depth
}
