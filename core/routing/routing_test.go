package routing

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence"
)

func TestAdvice(t *testing.T) {
	type lines map[string]int
	for name, test := range map[string]struct {
		task  string
		files lines
		want  string
	}{
		"no change":              {"qa_planning", nil, "[[code_explorer] [code_reviewer] [omission_auditor]] of [requirements]"},
		"no suggestion":          {"other", nil, "[[code_reviewer]] of []"},
		"mostly prose":           {"ordinary_review", lines{"a.py": 4, "README.md": 900}, "[[code_reviewer]] of [python_backend ordinary_mr]"},
		"many files, few lines":  {"ordinary_review", lines{"a.go": 2, "b.go": 2, "c.go": 2, "d.go": 2, "e.go": 2}, "[[code_reviewer]] of [ordinary_mr]"},
		"one file, many lines":   {"ordinary_review", lines{"a.rb": 300}, "[[code_reviewer]] of [ruby_backend ordinary_mr]"},
		"small but sensitive":    {"ordinary_review", lines{"src/userAuth.py": 2}, "[[code_reviewer]] of [security python_backend ordinary_mr]"},
		"an author is not auth":  {"ordinary_review", lines{"author.py": 2}, "[[code_reviewer]] of [python_backend ordinary_mr]"},
		"mixed stacks":           {"ordinary_review", lines{"a.py": 5, "b.rb": 4}, "[[code_reviewer]] of [ordinary_mr python_backend ruby_backend]"},
		"paths reorder the task": {"widget_review", lines{"A.jsx": 100, "A.test.js": 400}, "[[code_explorer] [code_reviewer react_reviewer pr_test_analyzer] [omission_auditor]] of [widget_js widget]"},
		"only tests":             {"ordinary_review", lines{"e2e/a.spec.ts": 100}, "[[code_reviewer]] of [autotest ordinary_mr]"},
	} {
		var files []evidence.File
		for path, n := range test.files {
			files = append(files, evidence.File{Path: path, Additions: n})
		}
		advice := Advise(test.task, files, nil)
		if got := fmt.Sprint(advice.First().Groups(), " of ", advice.Bundles); got != test.want {
			t.Errorf("%s: got %s (%s), want %s", name, got, advice.Reason, test.want)
		}
	}
}

func TestExtraProfilesJoinTheGroupBeforeTheAuditor(t *testing.T) {
	route := Route{Bundle: "requirements", Extra: []string{"go_reviewer", explorer, "go_reviewer"}}
	if got, want := fmt.Sprint(route.Groups()), "[[code_explorer] [code_reviewer go_reviewer] [omission_auditor]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSpecialistsFollowThePaths(t *testing.T) {
	for paths, want := range map[string]string{
		"README.md":            "[]",
		"a.go":                 "[security_reviewer]",
		"a.py tests/test_a.py": "[pr_test_analyzer python_reviewer security_reviewer]",
		"A.tsx b.rb":           "[react_reviewer ruby_reviewer security_reviewer typescript_reviewer]",
	} {
		if got := fmt.Sprint(Specialists(strings.Fields(paths))); got != want {
			t.Errorf("%s: got %s, want %s", paths, got, want)
		}
	}
}
