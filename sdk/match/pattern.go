package match

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/sdk/tree"
)

// A goal is a node of a pattern.
type goal struct {
	form     form
	kind     string
	named    bool
	children []*goal
	// text is a token's code, or a variable's name, which is empty if it binds nothing.
	text string
	// also is the same code read another way, such as a type.
	also *goal
	// field is a variable's role in its parent.
	field string
	// isHead says that the node is not whole without what the frame added.
	isHead bool
}

type form uint8

const (
	branch  form = iota
	token        // Has no children.
	one          // $NAME, for a named node.
	anyNode      // $$NAME, for a keyword or an operator too.
	many         // $$$NAME
)

// sigil stands for a variable's $ while a pattern is parsed. It is a letter in every language.
const sigil = "µ"

// ending makes a statement of a variable. Unlike a pattern's own semicolon, it leaves the statement's kind open.
const ending = "/**/;"

var (
	variables = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\${1,3}[A-Z_][A-Z0-9_]*\b|\$\$\$`) })
	disguised = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`µ{1,3}[A-Z_][A-Z0-9_]*\b|µµµ`) })
	// Go's parser refuses a bare name after defer or go, and as the body of a switch.
	goCall   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)\b((?:defer|go) +µ+\w*)( *(?:$|[;}]))`) })
	goSwitch = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(\b(?:switch|select)\b[^{}]*\{\s*)(µµµ\w*)(\s*\})`)
	})
	// statement is code whose first word is a keyword, which a parser that is stuck takes for the name of a method or a type.
	statement = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)^((for|else)\b|(try|finally)\s*[{µ]|catch\s*\(.*\)\s*[{µ])`)
	})
	// unended finds a variable in a statement's place that a parser would take for a type, as a keyword or another line follows.
	unended = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(µ\w*)(\s+(?:else|if|for|while|return|break|continue|throw|goto)\b)|(?m:^([ \t]+µ+\w*)$)`)
	})
	// Only a string can follow the from of a script's import.
	source = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bfrom (µ\w+)(;?)$`) })
	// phpName finds a variable of the pattern, with what shows it to be a name or a type in PHP.
	phpName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`((?:\b(?:function|class|extends|implements|const) |::|\):)\s*)?µ+\w*(\s+µ\w+)?`)
	})
)

// disguise makes code of a pattern.
func disguise(pattern, language string) string {
	code := variables().ReplaceAllStringFunc(strings.TrimSpace(pattern), func(variable string) string {
		if language == "php" && isSuperglobal(variable) {
			return variable
		}
		return strings.ReplaceAll(variable, "$", sigil)
	})
	if language == "go" && (strings.Contains(code, "defer ") || strings.Contains(code, "go ")) {
		code = goCall().ReplaceAllString(code, "${1}(µ)$2")
	}
	if language == "go" && (strings.Contains(code, "switch") || strings.Contains(code, "select")) {
		code = goSwitch().ReplaceAllString(code, "${1}case ${2}:µ$3")
	}
	if strings.HasPrefix(code, "import ") || strings.HasPrefix(code, "export ") {
		code = source().ReplaceAllString(code, `from "µ:$1"$2`)
	}
	return code
}

// withDollars makes PHP's variables of the pattern's, since an assignment, a parameter or a property can have no other.
func withDollars(code string) string {
	return phpName().ReplaceAllStringFunc(code, func(found string) string {
		last := strings.LastIndex(found, sigil)
		if before := strings.TrimSpace(found[:last]); before != "" && variable(before) == nil || strings.HasSuffix(before, sigil) {
			return found
		}
		return found[:last] + "$" + found[last:]
	})
}

// isSuperglobal knows the names of PHP that look like a pattern's variables.
func isSuperglobal(name string) bool {
	return slices.Contains([]string{"$_GET", "$_POST", "$_REQUEST", "$_COOKIE", "$_FILES", "$_SERVER", "$_SESSION", "$_ENV", "$GLOBALS"}, name)
}

// variable reads disguised code that is nothing but one.
func variable(code string) *goal {
	if name, isCase := strings.CutSuffix(code, ":µ"); isCase {
		code = strings.TrimPrefix(name, "case ")
	}
	if name, isSource := strings.CutPrefix(code, `"µ:`); isSource {
		code = strings.TrimSuffix(name, `"`)
	}
	code = strings.TrimPrefix(strings.TrimSuffix(strings.TrimSuffix(code, ending), "(µ)"), "$")
	name := strings.TrimLeft(code, sigil)
	sigils := (len(code) - len(name)) / len(sigil)
	if sigils == 0 || sigils > 3 || name == "" && sigils < 3 || strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != "" {
		return nil
	}
	if strings.HasPrefix(name, "_") {
		name = ""
	}
	return &goal{form: one + form(sigils-1), text: name}
}

func readPattern(pattern, selector, language string, parse Parser) (g *goal, err error) {
	spellings := []string{disguise(pattern, language)}
	if slices.Contains([]string{"c", "cpp", "java", "php"}, language) && variable(spellings[0]) == nil {
		spellings = slices.Insert(spellings, 0, unended().ReplaceAllString(spellings[0], "${1}${3}"+ending+"$2"))
	}
	for _, code := range slices.Compact(spellings) {
		if g, err = readCode(code, selector, language, parse); language == "php" && errors.Is(err, errSyntax) {
			g, err = readCode(withDollars(code), selector, language, parse)
		}
		if err == nil || errors.Is(err, ErrNoTree) {
			break
		}
	}
	return g, err
}

// readCode tries each frame, even after one that the parser had no answer for, so that a module asks for all at once.
func readCode(code, selector, language string, parse Parser) (*goal, error) {
	var first *goal
	var failure, unanswered error
	for _, f := range framesFor(language, code) {
		if f.Also == "" && first != nil && unanswered == nil || f.Also != "" && selector != "" {
			continue
		}
		root, err := parse(language, f.Before+code+f.After)
		if err != nil {
			unanswered = err
			continue
		}
		g, err := goalIn(root, len(f.Before), len(f.Before)+len(code), selector)
		if err == nil && selector == "" && language != "ruby" && g.firstToken().named && statement().MatchString(code) {
			failure = fmt.Errorf("does not read as a whole `%s`; write each part of it, as in for ($$$; $$$; $$$) or catch ($T $E)", g.firstToken().text)
			continue
		}
		switch {
		case f.Also != "" && (err != nil || !slices.Contains(strings.Fields(f.Also), g.kind)):
		case err == nil && first == nil:
			first = g
		case err == nil && f.Also != "" && g.kind != first.kind:
			g.also, first.also = first.also, g
		case failure == nil || errors.Is(failure, errSyntax):
			failure = cmp.Or(err, failure)
		}
	}
	if unanswered != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoTree, unanswered)
	} else if first != nil {
		return first, nil
	}
	return nil, fmt.Errorf("in %s, it %w", language, failure)
}

var errSyntax = errors.New("is not one whole expression, statement or declaration; write all of it, with $$$ for what may vary")

// goalIn makes a goal of the innermost node that holds the range, or else of the first node of the selector's kind.
func goalIn(root tree.Node, start, end int, selector string) (*goal, error) {
	var inner, selected tree.Node
	broken := false
	root.Walk(func(n tree.Node) bool {
		if n.Start() <= start && end <= n.End() {
			inner = n
		}
		if !selected.Exists() && n.Start() >= start && n.Named() && n.Kind() == selector {
			selected = n
		}
		isMissing := n.Start() == n.End() && n != root && n.Kind() != ";" && n.Kind() != "block" // Python's may be empty.
		isVariable := variable(n.Text()) != nil
		isStray := strings.HasPrefix(n.Source()[n.Start():], ending) && n != root && variable(n.Parent().Text()) == nil
		broken = broken || isMissing || isStray || n.Kind() == tree.Error && !isVariable
		return !isVariable || n.Kind() != tree.Error
	})
	switch {
	case broken || !inner.Exists():
		return nil, errSyntax
	case selected.Exists():
		return convert(selected, end), nil
	case selector != "":
		return nil, fmt.Errorf("has no node of the kind %q; `qa-orch rules tree` shows the kinds", selector)
	case inner == root || inner.Start() != start || inner.Kind() == "statement_list":
		return nil, errors.New("is more than one statement; match one of them, and tie it to the others with follows or precedes")
	}
	g := convert(inner, end)
	if g.form == many {
		return nil, errors.New("is only a list of nodes; put it inside a call, a block or the like")
	}
	return g, nil
}

// convert leaves out what the parser or the frame added. So a variable of which the frame made a statement stands for any.
func convert(n tree.Node, end int) *goal {
	if g := variable(n.Source()[n.Start():min(n.End(), end)]); g != nil {
		g.field = n.Field()
		return g
	}
	g := &goal{kind: n.Kind(), named: n.Named()}
	if !n.First().Exists() || hasOwnText(n) {
		g.form, g.text = token, n.Text()
		if strings.Contains(g.text, sigil) {
			g.text = disguised().ReplaceAllStringFunc(g.text, func(v string) string { return strings.ReplaceAll(v, sigil, "$") })
		}
		return g
	}
	for child := range n.Children() {
		if child.Start() < child.End() && child.Start() < end {
			g.children = append(g.children, convert(child, end))
		} else if child.Start() >= end && child.Kind() != ";" {
			g.isHead = true
		}
	}
	return g
}

func (g *goal) firstToken() *goal {
	for len(g.children) > 0 {
		g = g.children[0]
	}
	return g
}

// each visits the goal and all under it.
func (g *goal) each(visit func(*goal)) {
	visit(g)
	for _, child := range g.children {
		child.each(visit)
	}
}
