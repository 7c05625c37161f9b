package fix

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/testdata/testkit"

	"github.com/qa-orch/qa-orch/sdk/tree"
)

const (
	commonForms      = "@ + @ ; @ - @ ; @ * @ ; @ == @ ; @ < @ ; @ && @ ; @ || @ ; -@ ; !@ ; @[@] ; g(@) ; 1"
	cForms           = commonForms + " ; @.v ; @ << @ ; @ & @ ; @ ? @ : @ ; z = @ ; z++"
	scriptStatements = "x = @ ; @ ; l: @ ; if (@) {} ; f(@, y) ; x = () => @ ; g()\n@ ; x = {k: @} ; x = [...@] ; class A extends @ {}"
	scriptForms      = cForms + " ; @ > @ ; @ ?? @ ; @ ** @ ; @ in @ ; @?.v ; @?.(@) ; @(@) ; new @() ; await @ ; typeof @ ; () => @ ; {k: @} ; {} ; function () {} ; class {}"
)

// Each fix of a random expression must be withheld, or be read as it is with every bracket written out.
// The judge is a parser other than ours for Go, Python and the scripts.
func TestFixesMeanWhatTheirTemplatesSay(t *testing.T) {
	for _, c := range []struct {
		path, statements, forms string
		trees                   func(t *testing.T, programs []string) []string
	}{
		{"a.go", "x = @ ; if @ {} ; f(@, y) ; return @", "@ + @ ; @ - @ ; @*@ ; @ == @ ; @ && @ ; @ &^ @ ; -@ ; !@ ; *@ ; &@ ; <-@ ; @.v ; @[@] ; @(@) ; @.(T) ; T{@} ; 1", goTrees},
		{"a.py", "x = @ ; @ ; if @: pass ; f(@, k=@) ; assert @, y ; for x in @: pass", "@ + @ ; @ - @ ; @ ** @ ; @ | @ ; @ < @ ; @ is @ ; @ not in @ ; @ or @ ; @ and @ ; not @ ; -@ ; " +
			"@ if @ else @ ; lambda: @ ; @.v ; @[@] ; @(@) ; [@ for x in @] ; {@: @} ; {@} ; 1 ; 'a' ; z := @", pythonTrees},
		{"a.js", scriptStatements, scriptForms, scriptTrees},
		{"a.ts", scriptStatements, scriptForms + " ; @ as T ; @ satisfies T ; <T>@ ; @! ; @<T>(@)", scriptTrees},
		{"a.c", "void f() { x = @; } ; void f() { @; } ; void f() { g(@, y); }", cForms + " ; *@ ; &@ ; @->v ; (int) @ ; sizeof @", nil},
		{"a.cpp", "void f() { x = @; } ; void f() { return @; } ; void f() { g(@, y); }", cForms + " ; *@ ; @->v ; (int) @ ; new T ; [] { return @; }", nil},
		{"A.java", "class A { int x = @; } ; class A { int f() { return g(@, y); } }", cForms + " ; (int) @ ; @ instanceof T ; x -> @ ; new T()", nil},
		{"a.kt", "val x = @ ; val x = g(@, y)", commonForms + " ; @.v ; @?.v ; @!! ; @ ?: @ ; @ as T ; @..@ ; @ to @ ; if (@) @ else @", nil},
		{"a.php", "<?php $x = @; ; <?php @; ; <?php g(@, $y);", commonForms + " ; @->v ; @?->v ; @ . @ ; @ ?? @ ; @ ? @ : @ ; @ and @ ; (int) @ ; $z = @", nil},
		{"a.rb", "x = @ ; @ ; g(@, y) ; return @", commonForms + " ; @.v ; @&.v ; @ ** @ ; @ ? @ : @ ; @ and @ ; not @ ; @..@ ; {k: @} ; z = @", nil},
		{"a.rs", "fn f() { let x = @; } ; fn f() { @; } ; fn f() { if @ {} }", commonForms + " ; @.v() ; @? ; *@ ; &@ ; @ as T ; @..@ ; |x| @ ; match @ {}", nil},
	} {
		t.Run(c.path, func(t *testing.T) {
			if c.trees == nil {
				c.trees = grammarTrees(c.path)
			}
			random := rand.New(rand.NewPCG(1, 2))
			// written picks a form, and fills its holes.
			written := func(forms string, holes ...string) string {
				all := strings.Split(forms, " ; ")
				form := all[random.IntN(len(all))]
				for _, hole := range holes {
					form = strings.Replace(form, "@", hole, 1)
				}
				return strings.ReplaceAll(form, "@", "n")
			}
			var programs []string
			for range 400 {
				a, b, template := written(c.forms), written(c.forms), written(c.forms, "$A", "$B", "$A")
				holes := []string{"\x00", "n"}
				if random.IntN(2) == 0 {
					holes = []string{"n", "\x00"}
				}
				context := written(c.statements, written(c.forms+" ; @ ; @ ; @", holes...)) + "\n"
				code := strings.Replace(context, "\x00", "old("+a+", "+b+")", 1)
				meant := "((" + strings.NewReplacer("$A", "(("+a+"))", "$B", "(("+b+"))").Replace(template) + "))" // One pair can be a cast.
				meant = strings.NewReplacer("\n\x00", ";"+meant, "\x00", meant).Replace(context)
				if fixed, _ := rewrite(t, c.path, "old($A, $B)", template, code); fixed != code {
					programs = append(programs, code, fixed, meant)
				}
			}
			trees, compared := c.trees(t, programs), 0
			for i := 0; i < len(programs); i += 3 {
				if trees[i] == "" || trees[i+2] == "" {
					continue
				}
				if compared++; trees[i+1] != trees[i+2] {
					t.Errorf("%q became %q, and not %q", programs[i], programs[i+1], programs[i+2])
				}
			}
			if compared < 120 {
				t.Errorf("only %d fixes were given", compared)
			}
		})
	}
}

// goTrees lists the nodes of each program but its brackets. It has "" for one that does not parse.
func goTrees(_ *testing.T, programs []string) (trees []string) {
	for _, program := range programs {
		var nodes strings.Builder
		if file, err := parser.ParseFile(token.NewFileSet(), "", "package p; func _() {"+program+"}", parser.SkipObjectResolution); err == nil {
			var inBrackets []bool
			ast.Inspect(file, func(n ast.Node) bool {
				if n == nil {
					if !inBrackets[len(inBrackets)-1] {
						nodes.WriteString(")")
					}
					inBrackets = inBrackets[:len(inBrackets)-1]
					return true
				}
				_, isBrackets := n.(*ast.ParenExpr)
				if inBrackets = append(inBrackets, isBrackets); !isBrackets {
					fmt.Fprintf(&nodes, "%T(", n)
				}
				return true
			})
		}
		trees = append(trees, nodes.String())
	}
	return trees
}

func pythonTrees(t *testing.T, programs []string) []string {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip(err)
	}
	// Python flattens a and b and c, which means what (a and b) and c does.
	cmd := exec.Command("python3", "-W", "ignore", "-c", `
import ast, json, sys
def tree(program: str) -> str:
    try: root = ast.parse(program)
    except SyntaxError: return ""
    for n in ast.walk(root):
        while isinstance(n, ast.BoolOp) and isinstance(n.values[0], ast.BoolOp) and n.values[0].op == n.op:
            n.values[:1] = n.values[0].values
    return ast.dump(root)
json.dump([tree(p) for p in json.load(sys.stdin)], sys.stdout)`)
	return treesFrom(t, cmd, programs)
}

// scriptTrees asks Babel, which comes with Jest.
func scriptTrees(t *testing.T, programs []string) []string {
	jest, _ := filepath.EvalSymlinks(testkit.Tool(t, "jest"))
	return treesFrom(t, exec.Command("node", "-e", `
const {parse} = require("module").createRequire(process.argv[1])("@babel/parser")
const bare = (key, value) => ["start", "end", "loc", "extra"].includes(key) ? undefined : value
console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0)).map(program => {
  try { return JSON.stringify(parse(program, {sourceType: "module", plugins: process.argv[2].endsWith(".ts") ? ["typescript"] : []}), bare) } catch { return "" }
})))`, jest, t.Name()), programs)
}

// grammarTrees lists the nodes that our own parser finds, but for brackets.
func grammarTrees(path string) func(*testing.T, []string) []string {
	return func(_ *testing.T, programs []string) (trees []string) {
		for _, program := range programs {
			var nodes strings.Builder
			if p := newFile(path, program).whole(); p.flaws == 0 {
				writeTree(&nodes, p.root)
			}
			trees = append(trees, nodes.String())
		}
		return trees
	}
}

func writeTree(nodes *strings.Builder, n tree.Node) {
	if !isGrouping(n) && !isOneOf(n, "expression_statement empty_statement ;") {
		nodes.WriteString(" <" + n.Kind())
		defer nodes.WriteString(">")
	}
	for child := range n.Children() {
		if !isGrouping(n) || child.Named() {
			writeTree(nodes, child)
		}
	}
}

func treesFrom(t *testing.T, cmd *exec.Cmd, programs []string) (trees []string) {
	input, _ := json.Marshal(programs)
	cmd.Stdin = strings.NewReader(string(input))
	output, err := cmd.Output()
	if err != nil || json.Unmarshal(output, &trees) != nil {
		t.Fatal(err, string(output))
	}
	return trees
}
