package fix

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/sdk/tree"
)

// What counts against a way to write an edit. Each outweighs all that come before it.
const (
	bracketCost = 1 << (6 * iota)
	doubtCost
	misreadCost
	flawCost

	mostParts = 31
)

// bracketed holds an edit to one condition: the tree around what it replaces stays as it was, and so does the tree of
// each part that it moves. It returns the text with the fewest round brackets that meet it, and that leave
// no part bare unless it is plain, or is no expression and cannot take them.
func (f *file) bracketed(edit report.Edit) (string, error) {
	original := strings.TrimPrefix(edit.Original, "\ufeff")
	if !areInOrder(edit, original) {
		return "", errors.New("its parts are too many, out of order, or outside its text")
	}
	_, end := f.span(edit)
	name := language.ForText(f.path, f.text).Name
	t := trial{file: f, edit: edit, endsAtNewline: !slices.Contains([]string{"c", "cpp", "java", "php", "rust"}, name), isKotlin: name == "kotlin"}
	if t.before, t.after, t.was = f.around(end-len(original), end); !t.was.root.Exists() {
		return edit.Text, nil
	}
	t.shape = shapeOf(t.was.root)
	var wrapped uint32
	best := t.try(wrapped)
	for improved := best.cost >= doubtCost; improved; {
		improved = false
		for i, p := range edit.Parts {
			if other := t.try(wrapped ^ 1<<i); other.cost < best.cost && p.Start < p.End {
				best, wrapped, improved = other, wrapped^1<<i, true
			}
		}
	}
	return best.text, best.err
}

func areInOrder(edit report.Edit, original string) bool {
	done := 0
	for i, p := range edit.Parts {
		if p.Replaces && (i < len(edit.Parts)-1 || p.Start > edit.Parts[0].Start || done > p.End || p.Start+len(edit.Text)-p.End > len(original)) {
			return false
		} else if p.Replaces {
			done = 0
		}
		if !slices.IsSorted([]int{done, p.Start, p.End, len(edit.Text)}) || !slices.IsSorted([]int{0, p.From, p.To, len(original)}) {
			return false
		}
		done = p.End
	}
	return len(edit.Parts) <= mostParts
}

type trial struct {
	*file
	edit          report.Edit
	before, after string
	was           parsed
	shape         *shape
	// A grammar may not know where a newline ends a statement, so a part of several lines stays within brackets.
	endsAtNewline, isKotlin bool
}

// A wording is one way to write an edit.
type wording struct {
	text string
	cost int
	err  error
}

// try puts brackets around the parts whose bits are set.
func (t trial) try(wrapped uint32) wording {
	text, parts := withBrackets(t.edit, wrapped)
	w := wording{text: text, cost: bits.OnesCount32(wrapped) * bracketCost}
	now := t.parse(t.before + text + t.after)
	if !now.root.Exists() || now.flaws > t.was.flaws {
		return wording{text, w.cost + flawCost*max(now.flaws, 1), fmt.Errorf("%s would no longer parse", t.path)}
	}
	s, at := shapeOf(now.root), len(t.before)
	for i, p := range parts {
		p.Start, p.End = at+p.Start, at+p.End
		brackets := int(wrapped >> i & 1)
		is, what := s.piece(p.Start, p.End), fmt.Sprintf("%.60q", now.root.Source()[p.Start+brackets:p.End-brackets])
		holds := brackets == 0 || isGrouping(is.own())
		was := t.shape.piece(at+p.From, at+p.To)
		if p.Replaces {
			was = t.shape.piece(p.Start, len(t.was.root.Source())-len(now.root.Source())+p.End)
			holds, what = holds && is.replaces(was), "the code around it"
		} else {
			// Brackets that were added make a tuple, and no list.
			isListed := brackets == 0 && is.isInList() && (wrapped == 0 || !isGrouping(is.nodes()[0].Parent()))
			staysInList := p.From == p.To || was.isInList() == isListed || was.isOneNode(t.was.root.Source()[at+p.From:at+p.To])
			holds = holds && staysInList && keeps(is, s.piece(p.Start+brackets, p.End-brackets), was) || t.isPasted(now.root, p)
			holds = holds && (brackets == 1 || !t.endsAtNewline || !is.own().Exists() || !was.isBracketed() || is.isBracketed() || len(is.lineStarters()) == 0)
		}
		if t.isKotlin && (was.hasLooseSign() || is.hasLooseSign()) {
			holds = false
		}
		if own := is.own(); !holds {
			w.cost += misreadCost
		} else if own.Exists() && !isPlain(own, was.own()) {
			w.cost, holds = w.cost+doubtCost, !isExpression(own)
		}
		if !holds {
			w.err = cmp.Or(w.err, fmt.Errorf("it would change how %s is read", what))
		}
	}
	return w
}

// withBrackets also moves the parts, so that each holds its own.
func withBrackets(edit report.Edit, wrapped uint32) (string, []report.Part) {
	text, parts := edit.Text, slices.Clone(edit.Parts)
	for i := range parts {
		if p := parts[i]; wrapped>>i&1 == 1 {
			text = text[:p.Start] + "(" + text[p.Start:p.End] + ")" + text[p.End:]
			for k, other := range parts {
				switch {
				case k == i || other.Replaces:
					parts[k].End += 2
				case p.Replaces:
					parts[k].Start, parts[k].End = other.Start+1, other.End+1
				case k > i:
					parts[k].Start, parts[k].End = other.Start+2, other.End+2
				}
			}
		}
	}
	return text, parts
}

// isGrouping is false for brackets that make a call of what stands before them.
func isGrouping(n tree.Node) bool {
	return n.Exists() && (strings.HasPrefix(n.Kind(), "parenthesized") || n.Kind() == "tuple")
}

// keeps says whether a part, which is inner without its brackets, has the tree that it had.
func keeps(is, inner, was piece) bool {
	if was.first == was.end {
		return !is.isTorn && !is.isFragment()
	}
	if is != inner && isOneOf(is.own(), "tuple") {
		return isOneOf(was.own(), "expression_list")
	}
	return inner.repeats(was)
}

// isPasted says whether a part has no tree, because it is meant for a string, a comment or a macro's arguments, and stays within them.
func (t trial) isPasted(root tree.Node, p report.Part) bool {
	source, holder := root.Source(), holderOf(root, p)
	if holder.Kind() == "token_tree" {
		before, after := strings.TrimSpace(source[:p.Start]), strings.TrimSpace(source[p.End:])
		return holder.Start() == p.Start && holder.End() == p.End ||
			strings.TrimRight(before, ",;([{") != before && strings.TrimLeft(after, ",;)]}") != after
	}
	for n := holder; n.Exists(); n = n.Parent() { // PHP reads a variable in these, and the rest of an expression as text.
		if isOneOf(n, phpTemplates) {
			return false
		}
	}
	named := t.parse(source[:p.Start] + strings.Repeat("x", p.End-p.Start) + source[p.End:])
	isSplit := isOneOf(holder, "concatenated_string chained_string") // Its own quotes have ended the literal, and begun another.
	return isText(holder) && !isSplit && named.root.Exists() && isText(holderOf(named.root, p))
}

// holderOf is the innermost node around a part.
func holderOf(root tree.Node, p report.Part) tree.Node {
	holder := root
	root.Walk(func(n tree.Node) bool {
		holds := n.Start() <= p.Start && p.End <= n.End()
		if holds {
			holder = n
		}
		return holds
	})
	return holder
}

func isText(n tree.Node) bool {
	return slices.ContainsFunc([]string{"string", "heredoc", "text", "regex", "comment"}, func(word string) bool { return strings.Contains(n.Kind(), word) })
}
