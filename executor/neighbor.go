package executor

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/proof"
	"github.com/qa-orch/qa-orch/sdk/language"
)

// neighboringTest is the test in the file's language that is named after it or its folder, or else the nearest.
// Among equals it takes one from the folder with the most tests, which is seldom that of a sample or a benchmark.
func neighboringTest(paths []string, file string) string {
	var tests []string
	perFolder := map[string]int{}
	for _, other := range paths {
		if name := path.Base(other); language.Alike(other, file) && language.IsTest(other) && name != "conftest.py" && name != "__init__.py" {
			tests = append(tests, other)
			perFolder[path.Dir(other)]++
		}
	}
	if len(tests) == 0 {
		return ""
	}
	return slices.MaxFunc(tests, func(a, b string) int {
		return cmp.Or(kinship(a, file)-kinship(b, file), perFolder[path.Dir(a)]-perFolder[path.Dir(b)])
	})
}

func kinship(test, file string) (points int) {
	for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
		if strings.HasPrefix(test, folder+"/") {
			points += 2
		}
	}
	if path.Dir(test) == path.Dir(file) {
		points++
	}
	if name := strings.ToLower(path.Base(test)); strings.Contains(name, "test") || strings.Contains(name, "spec") {
		points += 3
	}
	switch subject := proof.Subject(file); {
	case proof.Subject(test) == subject:
		return points + 4
	case proof.Subject(path.Dir(test)) == subject, proof.Subject(test) == proof.Subject(path.Dir(file)):
		return points + 2
	}
	return points
}
