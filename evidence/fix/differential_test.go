package fix

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
)

// Each fix of a random expression must be withheld, or be read by the language's own parser as it is with every bracket written out.
func TestFixesMeanWhatTheirTemplatesSay(t *testing.T) {
	for _, c := range []struct {
		path, statements, forms string
		trees                   func(t *testing.T, programs []string) []string
	}{
		{"a.go", "x = @ ; if @ {} ; f(@, y) ; return @", "@ + @ ; @ - @ ; @*@ ; @ == @ ; @ && @ ; @ &^ @ ; -@ ; !@ ; *@ ; &@ ; <-@ ; @.v ; @[@] ; @(@) ; @.(T) ; T{@} ; 1", goTrees},
		{"a.py", "x = @ ; @ ; if @: pass ; f(@, k=@) ; assert @, y ; for x in @: pass", "@ + @ ; @ - @ ; @ ** @ ; @ | @ ; @ < @ ; @ is @ ; @ not in @ ; @ or @ ; @ and @ ; not @ ; -@ ; " +
			"@ if @ else @ ; lambda: @ ; @.v ; @[@] ; @(@) ; [@ for x in @] ; {@: @} ; {@} ; 1 ; 'a' ; z := @", pythonTrees},
	} {
		t.Run(c.path, func(t *testing.T) {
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
			for range 1500 {
				a, b, template := written(c.forms), written(c.forms), written(c.forms, "$A", "$B", "$A")
				holes := []string{"\x00", "n"}
				if random.IntN(2) == 0 {
					holes = []string{"n", "\x00"}
				}
				context := written(c.statements, written(c.forms+" ; @ ; @ ; @", holes...)) + "\n"
				code := strings.Replace(context, "\x00", "old("+a+", "+b+")", 1)
				meant := strings.Replace(context, "\x00", "("+strings.NewReplacer("$A", "("+a+")", "$B", "("+b+")").Replace(template)+")", 1)
				if fixed, _ := rewrite(t, c.path, "old($A, $B)", template, code); fixed != code {
					programs = append(programs, code, fixed, meant)
				}
			}
			trees, compared := c.trees(t, programs), 0
			for i := 0; i < len(programs); i += 3 {
				if trees[i] == "" {
					continue
				}
				if compared++; trees[i+1] != trees[i+2] {
					t.Errorf("%q became %q, and not %q", programs[i], programs[i+1], programs[i+2])
				}
			}
			if compared < 500 {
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

func pythonTrees(t *testing.T, programs []string) (trees []string) {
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
	input, _ := json.Marshal(programs)
	cmd.Stdin = strings.NewReader(string(input))
	output, err := cmd.Output()
	if err != nil || json.Unmarshal(output, &trees) != nil {
		t.Fatal(err, string(output))
	}
	return trees
}
