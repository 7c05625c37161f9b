package coverage

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// measure reads reports, by their paths, against a change that adds lines 2 to 5 of each source file.
func measure(t testing.TB, reports testkit.Files) (string, error) {
	const source = "one\ntwo\n} /* no code */\nfour\nfive\nsix\n"
	root, _ := filepath.EvalSymlinks(t.TempDir())
	change := Change{Root: root, Paths: []string{"api/go.mod"}, Added: map[string][]int{}}
	change.Read = func(path string) string {
		return map[bool]string{true: "module example.test/mill\n", false: source}[path == "api/go.mod"]
	}
	for _, path := range []string{"a.go", "api/a.go", "web/src/a.js", "admin/src/a.js", "src/mill/a.py", "notes.md"} {
		change.Paths, change.Added[path] = append(change.Paths, path), []int{2, 3, 4, 5}
	}
	var files []string
	for _, name := range slices.Sorted(maps.Keys(reports)) {
		files = append(files, filepath.Join(root, name))
		testkit.WriteFile(t, filepath.Join(root, name), reports[name])
	}
	result, err := Read(files, change)
	return fmt.Sprint(result), err
}

const (
	lcov      = "TN:\nSF:src/a.js\nDA:1,0\nDA:2,0\nDA:4,3,sum\nDA:5,0\nend_of_record\n"
	profile   = "mode: set\nexample.test/mill/a.go:1.5,2.9 1 1\nexample.test/mill/a.go:2.9,4.2 2 0\nexample.test/mill/a.go:5.1,5.2 0 0\n"
	cobertura = `<?xml version="1.0" encoding="UTF-16"?><coverage><sources><source>C:\ci\src</source></sources>
		<class filename="mill/a.py"><line number="2" hits="0"/><line number="4" hits="1"/></class></coverage>`
)

func TestReports(t *testing.T) {
	for want, reports := range map[string]testkit.Files{
		"{[{api/a.go 1 [4]}] [a.go] []}":                 {"cover.out": profile},
		"{[{web/src/a.js 1 [2 5]}] [admin/src/a.js] []}": {"web/coverage/lcov.info": "\ufeff" + strings.ReplaceAll(lcov, "\n", "\r\n")},
		"{[{web/src/a.js 2 [5]}] [admin/src/a.js] []}":   {"web/1.info": lcov, "2.info": "SF:/ci/web/src/a.js\nDA:2,1\nDA:4,0\nend_of_record"},
		"{[{src/mill/a.py 1 [2]}] [] []}":                {"coverage.xml": cobertura},
		"{[] [admin/src/a.js] [web/src/a.js]}":           {"web/lcov.info": strings.Replace(lcov, "DA:5", "DA:50", 1)},
		"{[{admin/src/a.js 1 [2 5]}] [web/src/a.js] []}": {"admin/lcov.info": lcov},
	} {
		if got, err := measure(t, reports); got != want || err != nil {
			t.Errorf("got %s, %v, want %s", got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"": "empty", "{}": "not a coverage report", "<report/>": "not a coverage report", "<coverage><project/></coverage>": "not a coverage report",
		lcov: "measures no file", lcov[:30]: "truncated", profile[:40]: "line 2", cobertura[:150]: "truncated",
	} {
		if _, err := measure(t, testkit.Files{"report": text}); !errors.Is(err, fault.ErrBad) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q gave %v, want %q", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{lcov, profile, cobertura} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := measure(t, testkit.Files{"web/report": text}); err != nil && !errors.Is(err, fault.ErrBad) {
			t.Error(err)
		}
	})
}
