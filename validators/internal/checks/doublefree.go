package checks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/lex"
	"github.com/qa-orch/qa-orch/sdk/match"
	"github.com/qa-orch/qa-orch/sdk/tree"
)

const (
	// cLeaves starts a statement that does not carry on, as far as its name tells. A bare name is a macro, which may do anything.
	cLeaves = `^((std::)?\w*(?i:exit|abort|fatal|panic|longjmp|unreachable|terminate|return|throw|raise|usage)\w*|(\w+_)?(die|DIE|GOTO|FAIL|croak|bail)(_\w+)?|v?errx?)\s*\(|` +
		`^(co_)?return\b|^throw\b|^assert\((0|false)\b|^(error|elog|ereport)\([1E]|^\w+\s*;`
	// cFails is a call that is named for an error, as an interpreter's that unwinds is, and cReports one that only tells of it.
	cFails, cReports = `^\w+_\w*(?i:error|fail)\w*\s*\(`, `^\w*(?i:log|print|report|warn|set|show|str|reply)`
	// maxSteps bounds the statements that are followed from one release.
	maxSteps = 200
)

// doubleFrees finds each release that can follow one of the same pointer. If the change added only the first, it gives that.
func doubleFrees(index *match.Index) (found []tree.Node) {
	for _, function := range slices.Concat(index.Of("function_definition"), index.Of(tree.Error)) { // An #if can break a function.
		if !index.Edited(function) {
			continue
		}
		statements, releases := function.Find("expression_statement"), map[tree.Node]string{}
		for _, statement := range statements {
			if pointer := released(statement.Text()); pointer != "" && !isCompiledOut(statement) {
				releases[statement] = pointer
			}
		}
		locals := slices.DeleteFunc(function.Find("identifier"), func(n tree.Node) bool { return n.Field() != "declarator" })
		for _, first := range slices.DeleteFunc(statements, func(n tree.Node) bool { return releases[n] == "" }) {
			t := trail{pointer: releases[first], names: wordsOf(releases[first]), function: function, releases: releases, seen: map[tree.Node]bool{}}
			t.bind(first, locals)
			for _, second := range t.from(first) {
				if !index.Edited(second) {
					second = first
				}
				found = append(found, second)
			}
		}
	}
	return found
}

// isCompiledOut is true under #if 0, and under the #else of #if 1.
func isCompiledOut(n tree.Node) bool {
	for ; n.Parent().Exists(); n = n.Parent() {
		if parent := n.Parent(); hasPrefix(parent.Kind(), "preproc_if", "preproc_elif") && conditionOf(parent).Exists() &&
			conditionOf(parent).Text() == map[bool]string{false: "0", true: "1"}[n.Field() == "alternative"] {
			return true
		}
	}
	return false
}

// released is the pointer that a statement frees or deletes, without casts and brackets. It is "" for one that is computed.
func released(statement string) string {
	if !contains(statement, "free", "delete") {
		return ""
	}
	parts := compiled(`^(?:std)?(?:::)?(?:delete\b(?:\s*\[\s*\])?|(?:k|kv|v|g_)?free\s*\()` +
		`(?:[\s(]|\([\w\s:]+\*+\s*\)|\w+_cast<[^<>]*>)*(?:this->)?(\**[A-Za-z_]\w*(?:(?:\.|->|::)\w+|\[\w+(?:(?:\.|->)\w+)*\])*)[\s)]*;$`).FindStringSubmatch(statement)
	if parts == nil {
		return ""
	}
	return parts[1]
}

// A trail follows control from a release, for as long as the pointer surely keeps its value.
type trail struct {
	pointer  string
	names    []string
	function tree.Node
	// scope is where the name means this variable, and not one that it shadows.
	scope tree.Node
	// isLocal says that the pointer starts with the function's own variable, which a call can set only if it is given it.
	isLocal  bool
	releases map[tree.Node]string
	// known are the names whose values may decide a later branch: those tested before the release, or set beside it.
	known   []string
	seen    map[tree.Node]bool
	steps   int
	repeats []tree.Node
}

// bind finds which of a function's variables the name in a release means.
func (t *trail) bind(release tree.Node, locals []tree.Node) {
	t.scope = t.function
	for _, n := range locals {
		if n.Text() != t.names[0] || n.Start() > release.Start() {
			continue
		}
		for n != t.function && !isLoop(n) && !slices.Contains([]string{"compound_statement", "if_statement", "catch_clause"}, n.Kind()) {
			n = n.Parent()
		}
		if release.End() <= n.End() {
			t.scope, t.isLocal = n, true
		}
	}
}

// from gives the releases of the pointer that can follow the first.
func (t *trail) from(first tree.Node) []tree.Node {
	for n := first.Parent(); n != t.function; n = n.Parent() {
		if isBranch(n) || n.Kind() == "switch_statement" {
			t.learn(conditionOf(n))
		}
	}
	for n := first.Previous(); n.Exists() && len(t.known) < maxSteps && n.Parent() != t.function.Child("body"); n = n.Previous() {
		t.learnFlag(n)
	}
	t.leave(first)
	return t.repeats
}

// enter runs a statement, and all that can follow it.
func (t *trail) enter(n tree.Node) {
	if t.steps++; !n.Exists() || t.seen[n] || t.steps > maxSteps || n.Start() < t.scope.Start() || n.End() > t.scope.End() {
		return
	}
	t.seen[n] = true
	switch kind, condition := n.Kind(), conditionOf(n); {
	case t.releases[n] == t.pointer:
		t.repeats = append(t.repeats, n)
	case kind == "goto_statement" || kind == "break_statement" || kind == "continue_statement":
		t.jump(n)
	case kind == tree.Error || matches(cLeaves, n.Text()) || matches(cFails, n.Text()) && !matches(cReports, n.Text()):
	case isClosed(n) || t.isDecided(condition) || isLoop(n) && t.isRenewedIn(n):
		if !t.isRenewedIn(n) && !matches(`\b(return|goto|break|continue|throw)\b|(?i:exit|abort|die|fatal|panic)`, n.Text()) {
			t.leave(n)
		}
	case condition.Exists() && t.isRenewedIn(condition):
	case kind == "switch_statement":
		for _, label := range n.Find("case_statement") {
			t.enter(label)
		}
	case isLoop(n) || kind == "try_statement":
		t.enter(n.Child("body"))
	case isBranch(n):
		t.enter(cmp.Or(n.Child("consequence"), n.First()))
		if t.enter(n.Child("alternative")); !n.Child("alternative").Exists() && !t.isRenewedIn(n) {
			t.leave(n)
		}
	case slices.Contains([]string{"compound_statement", "labeled_statement", "case_statement", "else_clause", "preproc_else"}, kind):
		t.enter(n.First())
	case !t.isRenewedIn(n):
		t.learnFlag(n)
		t.leave(n)
	}
}

// jump goes on where a goto, break or continue leads.
func (t *trail) jump(statement tree.Node) {
	if statement.Kind() == "goto_statement" {
		for _, label := range t.function.Find("labeled_statement") {
			if sharesWord(label.First().Text(), wordsOf(statement.Text())) {
				t.enter(label)
			}
		}
		return
	}
	for n, breaks := statement, statement.Kind() == "break_statement"; n != t.function && !isClosed(n); n = n.Parent() {
		if n.Field() == "body" && isLoop(n.Parent()) && !breaks || (isLoop(n) || n.Kind() == "switch_statement") && breaks {
			t.leave(n)
			return
		}
	}
}

// leave goes on from the end of a statement.
func (t *trail) leave(n tree.Node) {
	switch parent, next := n.Parent(), n.Next(); {
	case parent == t.function || parent.Kind() == tree.Error || isClosed(n) && !t.seen[n]:
	case isLoop(parent):
		for part := range parent.Children() {
			if part != n && part.Field() != "initializer" && t.isRenewedIn(part) {
				return
			}
		}
		if !matches(`^do\b(?s:.*)\(\s*(0|false)\s*\)\s*;$`, parent.Text()) && !t.isDecided(parent.Child("condition")) {
			t.enter(n)
		}
		if condition := parent.Child("condition"); condition.Exists() && !matches(`^\(\s*(1|true)\s*\)$`, condition.Text()) {
			t.leave(parent)
		}
	case !next.Exists() || next.Field() == "alternative" || next.Kind() == "catch_clause":
		t.leave(parent)
	default:
		t.enter(next)
	}
}

func isBranch(n tree.Node) bool {
	return hasPrefix(n.Kind(), "if_statement", "preproc_if", "preproc_elif")
}

func conditionOf(n tree.Node) tree.Node { return cmp.Or(n.Child("condition"), n.Child("name")) }

func isLoop(n tree.Node) bool {
	return slices.Contains([]string{"for_statement", "for_range_loop", "while_statement", "do_statement"}, n.Kind())
}

// isClosed is true for a block that control does not simply run through: a function's, a lambda's or a loop macro's.
func isClosed(n tree.Node) bool {
	return n.Kind() == "function_definition" || n.Kind() == "lambda_expression" ||
		n.Named() && n.Field() == "" && n.Previous().Exists() && n.Previous().Field() == "" && strings.HasSuffix(n.Previous().Text(), ")")
}

func (t *trail) learn(n tree.Node) {
	if n.Exists() {
		t.known = append(t.known, slices.DeleteFunc(wordsOf(n.Text()), func(word string) bool {
			return slices.Contains(t.names, word) || word == "NULL" || word == "nullptr"
		})...)
	}
}

func (t *trail) learnFlag(statement tree.Node) {
	if statement.Kind() == "expression_statement" && statement.First().Exists() {
		t.learn(statement.First().Child("left"))
	}
}

// isDecided says whether a condition has a known name, so that only one branch may be possible.
func (t *trail) isDecided(condition tree.Node) bool {
	return condition.Exists() && sharesWord(condition.Text(), t.known)
}

// isRenewedIn says whether code may give the pointer another value, or change which one its name means.
func (t *trail) isRenewedIn(code tree.Node) (is bool) {
	// sets goes by the last name outside subscripts, since job->count leaves job->name alone.
	sets := func(target string) bool {
		return slices.Contains(t.names, lex.LastWord(compiled(`(\[[^\]]*\]|[\s)+-])+$`).ReplaceAllString(target, "")))
	}
	code.Walk(func(n tree.Node) bool {
		switch text := n.Text(); {
		case is:
		case n.Field() == "declarator":
			is = n.Kind() != "init_declarator" && sharesWord(text, t.names)
		case n.Kind() == "assignment_expression":
			is = sets(n.First().Text())
		case n.Kind() == "binary_expression" && n.First().Next().Text() == ">>": // A stream reads into it.
			is = sets(text)
		case n.Kind() == "update_expression", n.Kind() == "pointer_expression" && strings.HasPrefix(text, "&"):
			is = sets(text)
		case n.Kind() == "call_expression" && t.releases[n.Parent()] == "" && !strings.Contains(text, `"`): // A message sets nothing.
			bySetter := code.Kind() == "condition_clause" || matches(`^([A-Z_0-9]+|\S*(?i:swap|for_?each|safe_?free|reset|\btie)\w*)$`, n.First().Text())
			isGiven := slices.Contains(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("(), \t\n", r) }), t.names[0]) || sharesWord(n.First().Text(), t.names[:1])
			is = !t.isLocal || isGiven && (bySetter || t.pointer != t.names[0])
		}
		return !is
	})
	return is
}

func wordsOf(code string) (words []string) {
	for _, word := range lex.Words(code) {
		words = append(words, word)
	}
	return words
}

func sharesWord(code string, words []string) bool {
	return slices.ContainsFunc(wordsOf(code), func(word string) bool { return slices.Contains(words, word) })
}
