package names

import (
	"regexp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

func writes(before, after string) bool {
	for strings.HasPrefix(after, "[") && strings.Contains(after, "]") {
		after = strings.TrimLeft(after[strings.IndexByte(after, ']')+1:], " ")
	}
	operator := after[:len(after)-len(strings.TrimLeft(after, "+-*/%&|^<>?:=."))]
	if method, isMethod := strings.CutPrefix(strings.Replace(after, "->", ".", 1), "."); isMethod && operator != ".=" {
		method = strings.ToLower(method[:lex.WordLength(method)])
		return strings.HasPrefix(method, "set") || slices.Contains(mutators, method)
	}
	target := withoutReceiver(before)
	return strings.HasSuffix(operator, "=") && !slices.Contains([]string{"==", "===", "<=", ">=", "?==", "..="}, operator) && !strings.HasPrefix(after, "=~ ") ||
		operator == "++" || operator == "--" ||
		slices.ContainsFunc([]string{"++", "--", "del ", "delete ", "delete(", "&mut "}, func(s string) bool { return strings.HasSuffix(target, s) })
}

var (
	earlierTargets = lazy.Regexp(`(?:^|[{;] )(?:(?:if|for|var|let|const) )?[(\[]?(?:[\w.$@*>\[\]-]+, *)*[\w.$@*>-]*$`)
	laterTargets   = lazy.Regexp(`^(?:, *[\w.$@*>\[\]-]+)*[)\]]? :?= `)
	patternValue   = lazy.Regexp(`(?::|\.\.\.) *[\w$.#]*$`)
	patternEnd     = lazy.Regexp(`^\s*(?:,(?:[^{}();]|\{[^{}]*\})*)?(?:\}[\s,]*)*\} *= `)
	annotation     = lazy.Regexp(`^: [^=]+ = `)
)

// isAmongTargets knows the assignments whose sign does not follow the name: "a.name, err = f()" and "self.name: int = 1".
func (u Use) isAmongTargets(before, after string) bool {
	isListed := !u.Language.TypeFirst && strings.IndexAny(after, ",)]") == 0 && laterTargets().MatchString(after) &&
		(u.Language.Family != "javascript" && u.Language.Family != "php" || strings.Contains(before, "["))
	isAnnotated := u.Qualifier != "" && u.Language.Family == "python" && !strings.Contains(before, " ") && annotation().MatchString(after)
	return (isListed || isAnnotated) && earlierTargets().MatchString(before)
}

// bindings are the other forms in which a language gives a name a value. In each, § is the name with its receiver.
var bindings = map[string]func() *regexp.Regexp{
	"python":     lazy.Regexp(`\bas (?:[(\[][\w., *]*)?§(?:[,:)\]]|$)|\bfor [(\[]?(?:[\w.*]+, *)*§(?:, *[\w.*]+)*[)\]]? ?in\b`),
	"javascript": lazy.Regexp(`\bfor (?:await )?\(§(?:of|in) |§! = |(?:^|[{;] ?)\(§as [^()]+\) = `),
	"php":        lazy.Regexp(`\bforeach ?\(.* as (?:[^()]*[ &\[])?§(?:[,)\]]|=>)|\b(?:list|unset) ?\((?:[^()]*, *)?§[,)\[]`),
	"ruby":       lazy.Regexp(`\brescue .*=> §$|\bfor §in `),
}

func (u Use) isBound(before, after string) bool {
	binding := bindings[u.Language.Family]
	if binding == nil || !strings.HasPrefix(after, "! = ") && !strings.HasPrefix(after, "as ") && !slices.ContainsFunc(binders, func(word string) bool { return strings.Contains(before, word) }) {
		return false
	}
	return binding().MatchString(withoutReceiver(before) + "§" + after)
}

// binders spare most lines the patterns of bindings.
var binders = []string{"as ", "for ", "list", "unset", "rescue "}

// initializes knows the members in a C++ constructor's list, as in "Box() : size_(1), next_{}". A capital is taken for a base class.
func (u Use) initializes(before, after string) bool {
	before = strings.TrimRight(before, " ")
	if u.Language.Family != "c" || u.Qualifier != "" || strings.IndexAny(after, "({") != 0 || isCapitalised(u.Name) || before != "" && strings.IndexByte(":,", before[len(before)-1]) < 0 {
		return false
	}
	around := u.Outline().At(u.Line)
	if !(Definition{u.File, around}).IsConstructor() {
		return false
	}
	head := u.Code().Whole()[min(u.Code().Offset(around.Line), u.offset):u.offset]
	return strings.Contains(head, ")") && strings.Count(head, "(")+strings.Count(head, "{") == strings.Count(head, ")")+strings.Count(head, "}")
}

func withoutReceiver(before string) string {
	return strings.TrimRightFunc(strings.ReplaceAll(strings.ReplaceAll(before, "->", "."), "::", "."), func(r rune) bool {
		return r > 0x7f || lex.IsWordByte(byte(r)) || strings.ContainsRune(".$#@", r)
	})
}

// isInPattern knows the targets of JavaScript's "({key: this.name} = value)".
func (u Use) isInPattern(before, after string) bool {
	if u.Language.Family != "javascript" || after != "" && after[0] != ',' && after[0] != '}' || isCapitalised(u.Name) {
		return false
	}
	rest := u.Code().Whole()[u.offset+len(u.Name):]
	rest = rest[:min(len(rest), 2*reach)]
	return strings.Contains(rest, "} =") && patternValue().MatchString(before) && patternEnd().MatchString(rest)
}

// mutators are the methods that change a container, in any language.
var mutators = []string{
	"add", "addall", "append", "clear", "delete", "emplace_back", "erase", "extend", "insert", "pop", "pop_back", "push", "push_back",
	"put", "remove", "reset", "resize", "shift", "splice", "store", "swap", "take", "truncate", "unshift", "update",
}

func (u Use) calls(before, after string) bool {
	if strings.HasPrefix(after, "$") { // The name goes on.
		after = strings.TrimLeftFunc(after, isInName)
	}
	switch isCapital := isCapitalised(u.Name); {
	case strings.HasPrefix(strings.TrimLeft(after, "!?."), "("), strings.HasSuffix(before, "new "), strings.HasPrefix(after, "::<"):
		return true
	case u.Language.BareCalls:
		return isCapital == strings.HasPrefix(after, ".new") && !strings.HasSuffix(before, "@")
	case u.Language.Family == "javascript":
		return isCapital && strings.HasSuffix(before, "<") && lex.LastWord(before[:len(before)-1]) == ""
	}
	return false
}
