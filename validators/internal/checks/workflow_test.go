package checks

import (
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// injectedLines checks a workflow that is written as one whole hunk, in which § is a stranger's text.
func injectedLines(oldPath, hunk string) (lines []int) {
	hunk = strings.ReplaceAll(hunk, "§", "${{ github.event.issue.title }}") + "\n"
	file, sides := change(".github/workflows/a.yml", "top @@\n"+hunk), map[string]string{}
	file.OldPath = oldPath
	for line := range strings.Lines(hunk) {
		for side, other := range map[string]byte{"head": '-', "base": '+'} {
			if line[0] != other {
				sides[side] += line[1:]
			}
		}
	}
	call := &sdk.Call{Resolve: func(ref string) (sdk.Answer, bool) { return sdk.Answer{Text: sides[ref[:4]]}, true }}
	for _, signal := range newInjections(call, file) {
		if signal.Level == report.Error {
			lines = append(lines, signal.Line)
		}
	}
	return lines
}

func TestAnInjectionIsNewUnlessTheBaseHadItInAScript(t *testing.T) {
	for hunk, want := range map[string][]int{
		"-- body: |\n+- run: |\n" + strings.Repeat("     make\n", 9) + "     echo §":   {11},
		"-- with:\n-    body: |\n-      §\n+- run: |\n+    §":                          {2},
		"-- body: |\n-    §\n+- run: |\n+      §\n - run: |\n     §":                   {2},
		"-- run: echo §\n-- body: |\n+- run: |\n     cat §":                            {2},
		" - name: &c echo §\n+  run: *c":                                               {2},
		"-- name: &c echo\n+- name: &c echo §\n   run: *c":                             {1},
		" env:\n   A: &c |\n     make\n \n     echo §\n steps:\n+- {run: *c}":          {7},
		" env:\n   A: &t §\n+  T: *t\n steps:\n - run: echo ${{ env.T }}":              {3},
		" env:\n   T: >\n     §\n steps:\n+- run: echo ${{ env.T }}":                   {5},
		"+- run: |\n+    echo ${{\n+      github.head_ref\n+    }}":                    {3},
		"+- run: echo ${{ inputs.a ||\n+    github.head_ref }}":                        {2},
		"+- run: \"echo ${{ \\\n+    github.head_ref }}\"":                             {2},
		" - run: |\n     echo ${{\n-      github.sha\n+      github.head_ref\n     }}": {3},

		" - run: |\n+    make\n     echo §":                           nil,
		" - run: |\n-    echo §\n+      echo §":                       nil,
		"-- run: |\n+- body: |\n     echo §":                          nil,
		"+- name: &c make\n+  id: &cc §\n+  run: *c":                  nil,
		"+- name: &c §\n+- name: &c make\n+  run: *c":                 nil,
		"+- run: echo ${{ contains(\n+    github.head_ref, 'fix') }}": nil,
	} {
		if got := injectedLines("", hunk); !slices.Equal(got, want) {
			t.Errorf("got lines %v, want %v, in:\n%s", got, want, hunk)
		}
	}
}

func TestAFileThatBecomesAWorkflowHasOnlyNewScripts(t *testing.T) {
	for oldPath, want := range map[string][]int{"drafts/a.yml": {1}, ".github/workflows/b.yml": nil} {
		if got := injectedLines(oldPath, " - run: echo §"); !slices.Equal(got, want) {
			t.Errorf("from %s: got lines %v, want %v", oldPath, got, want)
		}
	}
}
